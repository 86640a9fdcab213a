"""Where the files that were imported are, so that nothing is ever written over one."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, exists, or_, select
from sqlalchemy.dialects.sqlite import insert

from rubricator.core.store.schema import imported_files

_DIGESTED_BYTES = 2**20
_MOST_DIGESTED = 200  # files of one import; more are known by their paths alone


def note_imported_files(connection: Connection, files: Iterable[Path]) -> None:
    known = []
    for count, file in enumerate(files):
        with suppress(OSError):  # it has gone since it was read
            known.append({"path": _key(file), "digest": _digest(file) if count < _MOST_DIGESTED else ""})
    if known:
        connection.execute(insert(imported_files).on_conflict_do_nothing(), known)


def was_imported(connection: Connection, file: Path) -> bool:
    """By its path, or by its content if it was moved. Older formats kept only the names of imported files."""
    same = or_(imported_files.c.path == _key(file), imported_files.c.digest == _digest(file))
    by_name = exists().where(imported_files.c.path == file.name)
    return bool(connection.scalar(select(exists().where(same) | by_name)))


def _key(file: Path) -> str:
    return os.path.normcase(file.resolve()).encode(errors="replace").decode()


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return f"{file.stat().st_size}:{hashlib.sha256(content.read(_DIGESTED_BYTES)).hexdigest()}"
