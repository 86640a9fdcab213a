"""A file as text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TextIO

from rubricator.core.formats.encoding_guess import guess_encoding
from rubricator.core.formats.input_file import InputFile
from rubricator.core.util.errors import Message, Remedy, RubricatorError, remedy_of

MAX_LINE_CHARACTERS = 20_000_000
_SAMPLE_BYTES = 1_000_000
_UNDECODED = re.compile("[\udc80-\udcff]")


class TextFile:
    def __init__(self, file: InputFile, encoding: str | None = None) -> None:
        self._file = file
        self.name = file.name
        with file.open() as content:
            sample = content.read(_SAMPLE_BYTES)
        if not sample.removeprefix(codecs.BOM_UTF8).strip():
            raise RubricatorError(f"{file.name} is empty.")
        encoding = encoding or guess_encoding(sample)
        if encoding is None:
            raise RubricatorError(
                f"{file.name} is not a text file. Check its ending, or name its format.", remedy=Remedy.NAME_FORMAT
            )
        try:
            "".join(io.TextIOWrapper(io.BytesIO(), encoding))
        except LookupError as error:
            raise RubricatorError(f"There is no encoding named '{encoding}'. Try utf-8, utf-16 or cp1252.") from error
        self.encoding = "utf-8" if encoding == "ascii" else encoding  # accents may follow the sample

    def lines(self) -> Iterator[str]:
        """With their line ends as they stand in the file. `fault_in` tells of bytes that could not be decoded."""
        with self.open() as text:
            line = text.readline(MAX_LINE_CHARACTERS).removeprefix("\ufeff")
            while line:
                if len(line) >= MAX_LINE_CHARACTERS - 1:
                    raise RubricatorError(f"{self.name} has a line of over {MAX_LINE_CHARACTERS:,} characters.")
                yield line
                line = text.readline(MAX_LINE_CHARACTERS)

    def read(self, limit: int) -> str:
        with self.open() as text:
            whole = text.read(limit + 1).removeprefix("\ufeff")
        if len(whole) > limit:
            raise RubricatorError(f"{self.name} has over {limit:,} characters, the most for a file of its kind.")
        if fault := self.fault_in(whole):
            raise RubricatorError(f"{self.name} has {fault}.", remedy=remedy_of(fault))
        return whole.replace("\r\n", "\n").replace("\r", "\n")

    def fault_in(self, text: str) -> str | None:
        if text.isascii() or not _UNDECODED.search(text):
            return None
        return Message(
            f"bytes that are not {self.encoding}; save the file as UTF-8, or name its encoding", Remedy.NAME_ENCODING
        )

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        with self._file.open() as content, io.TextIOWrapper(content, self.encoding, "surrogateescape", "") as text:
            try:
                yield text
            except UnicodeError as error:
                raise RubricatorError(
                    f"{self.name} is not {self.encoding} text throughout. Save it as UTF-8, or name its encoding.",
                    remedy=Remedy.NAME_ENCODING,
                ) from error


def write_text(out: IO[bytes], pieces: Iterator[str]) -> None:
    out.writelines(piece.encode() for piece in pieces)
