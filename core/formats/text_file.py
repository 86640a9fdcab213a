"""A text file, gzipped or not, read a line at a time."""

import codecs
import gzip
import io
import locale
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

import chardet

from rubricator.core.errors import RubricatorError, explain_os_errors

MAX_LINE_CHARACTERS = 20_000_000
_SAMPLE_BYTES = 1_000_000
# One code page a script, and this computer's own: a few accents cannot tell the Latin ones apart.
_COMMON_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "ascii"),
    *("cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "cp949", "gb18030", "big5hkscs"),
    *(page for page in ("cp1250", "cp1254", "cp1257", "cp1258") if page == locale.getencoding()),
)


class TextFile:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        self.position = 0  # bytes of the stored file that the current pass has read
        with self._open() as (stored, content):
            sample = content.read(_SAMPLE_BYTES)
            self.size = stored.seek(0, io.SEEK_END)
        if not sample.removeprefix(codecs.BOM_UTF8).strip():
            raise RubricatorError(f"{path.name} is empty.")
        encoding = (
            encoding or chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_COMMON_ENCODINGS)["encoding"]
        )
        if encoding is None:
            raise RubricatorError(f"{path.name} is not a text file. Save it as CSV or JSONL, in UTF-8.")
        try:
            "".join(io.TextIOWrapper(io.BytesIO(), encoding))
        except LookupError as error:
            raise RubricatorError(f"There is no encoding named '{encoding}'. Try utf-8, utf-16 or cp1252.") from error
        self.encoding = "utf-8" if encoding == "ascii" else encoding  # accents may follow the sample

    def lines(self) -> Iterator[str]:
        """With their line ends as they stand in the file."""
        with self._open() as (stored, content), io.TextIOWrapper(content, self.encoding, newline="") as text:
            line = text.readline(MAX_LINE_CHARACTERS).removeprefix("\ufeff")
            while line:
                if len(line) >= MAX_LINE_CHARACTERS - 1:
                    raise RubricatorError(f"{self.path.name} has a line of over {MAX_LINE_CHARACTERS:,} characters.")
                self.position = stored.tell()
                yield line
                line = text.readline(MAX_LINE_CHARACTERS)

    @contextmanager
    def _open(self) -> Iterator[tuple[BinaryIO, BinaryIO]]:
        """The file as it is stored, and its content."""
        with explain_os_errors(f"read {self.path}"), self.path.open("rb") as stored:
            try:
                yield (
                    stored,
                    cast(BinaryIO, gzip.GzipFile(fileobj=stored)) if self.path.suffix.lower() == ".gz" else stored,
                )
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise RubricatorError(f"{self.path.name} is not a whole gzip file. Get a fresh copy of it.") from error
            except UnicodeError as error:
                raise RubricatorError(
                    f"{self.path.name} is not {self.encoding} text throughout. "
                    "Name its encoding (--encoding), or save it as UTF-8."
                ) from error
