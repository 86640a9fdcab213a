"""A file's bytes, wherever they are: on disk, gzipped, in a zip archive, or pasted."""

import gzip
import io
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from rubricator.core.util.errors import RubricatorError, explain_os_errors, first_line

MAX_UNPACKED_BYTES = 20 * 10**9
MAX_PACKING = 200  # times its packed size; text packs 3 to 20 times...
_ANY_PACKING_UP_TO = 100 * 10**6  # ...but a small file may be as repetitive as it likes
MAX_WHOLE_BYTES = 200 * 10**6  # of a file that cannot be read piece by piece
_PIECE = 2**20


class InputFile:
    def __init__(
        self, name: str, size: int, opener: Callable[[], AbstractContextManager[IO[bytes]]], *, gzipped: bool = False
    ) -> None:
        self.name = name.encode(errors="replace").decode()  # a file's name may be any bytes
        self.size = size  # as it is stored
        self.position = 0  # how much of that the current pass has read
        self._opener = opener
        self._gzipped = gzipped or name.lower().endswith(".gz")
        self.suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> "InputFile":
        with explain_os_errors(f"read {path}"):
            size = path.stat().st_size
            if not path.is_file():
                raise RubricatorError(f"{path} is not a plain file. Save its content in one.")
        return cls(name or path.name, size, lambda: path.open("rb"))

    @classmethod
    def holding(cls, name: str, content: bytes) -> "InputFile":
        return cls(name, len(content), lambda: io.BytesIO(content))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its content, to be read once from the start."""
        with explain_os_errors(f"read {self.name}"):
            try:
                with self._opener() as stored:
                    if self._gzipped:
                        self._refuse_a_bomb(stored)
                    yield io.BufferedReader(_Counted(self, stored, self._gzipped), 2**16)
            except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
                kind = "gzip file" if self._gzipped else "file"
                raise RubricatorError(f"{self.name} is not a whole {kind}. Get a fresh copy of it.") from error

    @contextmanager
    def open_to_seek(self) -> Iterator[IO[bytes]]:
        """For formats that are read from the end. What is packed is first unpacked into a nameless temporary file."""
        with explain_os_errors(f"read {self.name}"), self._opener() as stored:
            if not self._gzipped and not isinstance(stored, zipfile.ZipExtFile):
                yield stored
                return
            with self.open() as content, tempfile.TemporaryFile() as unpacked:
                shutil.copyfileobj(content, unpacked)
                unpacked.seek(0)
                yield unpacked

    def read_whole(self, limit: int = MAX_WHOLE_BYTES) -> bytes:
        if self.size <= limit:
            with self.open() as content:
                if len(whole := content.read(limit + 1)) <= limit:
                    return whole
        raise RubricatorError(f"{self.name} is over {limit // 10**6:,} MB, the most for a file of its kind.")

    def _refuse_a_bomb(self, stored: IO[bytes]) -> None:
        """Unpacking alone is quick, so a bomb is found before any of it is parsed."""
        content = _Counted(self, stored, gzipped=True)
        while content.read(_PIECE) and self.position < _ANY_PACKING_UP_TO / MAX_PACKING:
            pass
        stored.seek(0)


class _Counted(io.RawIOBase):
    def __init__(self, file: InputFile, stored: IO[bytes], gzipped: bool) -> None:
        self._file, self._stored = file, stored
        self._content = gzip.GzipFile(fileobj=stored) if gzipped else stored
        self.unpacked = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._content.read(len(buffer))
        buffer[: len(piece)] = piece
        self.unpacked += len(piece)
        self._file.position = self._stored.tell()
        if self._content is not self._stored:
            check_unpacked_size(self._file.name, self.unpacked, self._file.position)
        return len(piece)


def check_unpacked_size(name: str, unpacked: int, packed: int, limit: int = MAX_UNPACKED_BYTES) -> None:
    if unpacked > limit:
        raise RubricatorError(f"{name} unpacks to over {limit // 10**6:,} MB, the most for a file of its kind.")
    if unpacked > max(_ANY_PACKING_UP_TO, MAX_PACKING * packed):
        raise RubricatorError(
            f"{name} unpacks to over {MAX_PACKING} times its size, which no real documents do. "
            "If you trust it, unpack it yourself."
        )


def open_zip(name: str, stored: IO[bytes], limit: int = MAX_UNPACKED_BYTES) -> zipfile.ZipFile:
    """A member never yields more than it declares, so the declared sizes can be trusted."""
    try:
        archive = zipfile.ZipFile(stored)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise RubricatorError(f"{name} is damaged, locked with a password, or not what its name says.") from error
    check_unpacked_size(
        name, sum(member.file_size for member in archive.infolist()), stored.seek(0, io.SEEK_END), limit
    )
    return archive


@contextmanager
def unreadable_as(kind: str, file: InputFile) -> Iterator[None]:
    """For a parser whose errors share no narrower base."""
    try:
        yield
    except RubricatorError:
        raise
    except Exception as error:
        reason = first_line(error)[:200].rstrip(".") or type(error).__name__
        raise RubricatorError(f"{file.name} cannot be read as {kind} ({reason}).") from error
