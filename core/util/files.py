"""Writing a file or a folder so that nobody ever sees half of it."""

import errno
import functools
import gzip
import hashlib
import os
import platform
import re
import shutil
import sys
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from rubricator.core.util.errors import RubricatorError, explain_os_errors

_HOST = f"{zlib.crc32(platform.node().encode(errors='replace')):08x}"
_DRAFT = re.compile(r"\.[0-9a-f]{32}(?:-(?P<host>[0-9a-f]{8})-(?P<pid>\d{1,9}))?\.part(?:-wal|-shm|-journal)?")
_ABANDONED_AFTER = 24 * 3600  # seconds
_PAUSES = (0.02, 0.08, 0.2, 0.7, 1.0, 1.0, 2.0)  # seconds, before each further attempt to rename
_KNOWN_ENDINGS = {
    *(".csv", ".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".xml", ".zip"),
    *(".html", ".pdf", ".docx", ".png", ".jpg", ".jpeg", ".svg"),
}


@contextmanager
def replacing(target: Path, *, follow_link: bool = True, durable: bool = True) -> Iterator[Path]:
    """Yields a path to write to, which takes the target's place if the block succeeds.

    A link that a person named keeps pointing at the file. One in a project may be a stranger's, and is replaced.
    """
    target = target.resolve() if follow_link else target
    if follow_link and target.exists() and not target.is_file():
        raise OSError(errno.EINVAL, "it is not a plain file")
    if durable:  # the others are the cache's, whose folder is far too large to list for each
        remove_abandoned_drafts(target.parent)
    draft = _draft_of(target)
    try:
        yield draft
        if durable:
            flush_to_disk(draft)
        if follow_link and target.exists():
            shutil.copymode(target, draft)
        rename_with_retries(draft, target) if durable else draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing(target: Path) -> Iterator[IO[bytes]]:
    """A file that a person asked for. It is gzipped if its name says so, and replaces the target only when whole."""
    with (
        explain_os_errors(f"write {target}"),
        replacing(target) as draft,
        draft.open("wb") as stored,
        gzip.GzipFile("", "wb", fileobj=stored) if target.suffix.lower() == ".gz" else stored as out,
    ):
        yield cast(IO[bytes], out)


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Yields a folder to fill, which becomes the target if the block succeeds. The target must be absent or empty."""
    target = target.resolve()
    refuse_occupied(target)
    remove_abandoned_drafts(target.parent)
    with scratch_folder(target.parent) as draft:
        draft.mkdir(parents=True)
        yield draft
        if target.exists():
            target.rmdir()
        rename_with_retries(draft, target)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yields the name of a folder to make, which is a draft that goes afterwards."""
    draft = _draft_of(parent / "scratch")
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def rename_with_retries(source: Path, target: Path) -> Path:
    """Windows refuses while another program, such as a virus scanner, has the file or anything in the folder open."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return source.replace(target)
        time.sleep(pause)
    return source.replace(target)


def publish_folder(draft: Path, target: Path) -> None:
    """For work that took long to make. A folder that stays open in another program can still be copied."""
    try:
        rename_with_retries(draft, target)
    except PermissionError:
        target.mkdir()
        try:
            shutil.copytree(draft, target, dirs_exist_ok=True)
        except OSError:
            shutil.rmtree(target, ignore_errors=True)
            raise


def remove(path: Path) -> None:
    """A file or a whole folder. A link goes, and what it leads to stays."""
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)


def remove_abandoned_drafts(folder: Path) -> None:
    """Those that a killed program left there, with SQLite's files beside them."""
    for path in folder.glob(".*.part*"):
        with suppress(OSError):
            if (named := _DRAFT.fullmatch(path.name)) and _is_abandoned(path, named["host"], named["pid"]):
                remove(path)


def _draft_of(target: Path) -> Path:
    return target.with_name(f".{uuid.uuid4().hex}-{_HOST}-{os.getpid()}.part")


def _is_abandoned(draft: Path, host: str | None, pid: str | None) -> bool:
    """Only age tells, if it is another computer's or its name does not say whose it is."""
    import psutil

    if host == _HOST and pid:
        return not psutil.pid_exists(int(pid))
    return time.time() - draft.lstat().st_mtime > _ABANDONED_AFTER


def refuse_wrong_ending(target: Path, ending: str) -> None:
    """For a file that is written in one format only. An ending that means nothing in particular is let be."""
    if (typed := target.suffix.lower()) in _KNOWN_ENDINGS and typed != ending:
        raise RubricatorError(
            f"Nothing was saved, because this is not a {typed} file. Choose a name that ends in {ending}."
        )


def refuse_occupied(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise RubricatorError(f"{folder} already exists and is not an empty folder. Choose another name.")


def flush_to_disk(path: Path) -> None:
    """Before it is renamed into place, or a power cut could leave it there empty."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())
        if sys.platform == "darwin":  # where fsync leaves the data in the drive's own cache
            import fcntl

            with suppress(OSError):  # some network drives cannot do this
                fcntl.fcntl(file, fcntl.F_FULLFSYNC)


def digest_of(path: Path) -> str:
    status = path.stat()
    return _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@functools.lru_cache(maxsize=32)
def _digest(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
