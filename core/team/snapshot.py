"""Reading another project without writing to its folder.

SQLite leaves files beside a database that it only reads, and an older format must be upgraded. So a copy is opened.
"""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rubricator.core.project import DATABASE_NAME, Project, require_project
from rubricator.core.util.errors import DamagedProject, RubricatorError, explain_os_errors
from rubricator.core.util.files import scratch_folder
from rubricator.core.util.progress import Progress, Step

_ATTEMPTS = 5
_LOGS = (f"{DATABASE_NAME}-wal", f"{DATABASE_NAME}-journal")
_LOG_HEADER = 32  # bytes, which change whenever SQLite starts the log afresh


@contextmanager
def snapshot_of(folder: Path, within: Path, progress: Progress) -> Iterator[Project]:
    """The project as it was at one moment, even if a window has it open. It has no models.

    The copy lies `within` the reader's own project, which clears it away even after a kill.
    """
    with scratch_folder(within) as scratch:
        copy = scratch / folder.name
        try:
            with explain_os_errors(f"copy {folder} to {scratch}"):
                require_project(folder)
                copy.mkdir(parents=True)
                _copy_database(folder, copy, progress)
            with _opened(copy, folder) as project:
                yield project
        except DamagedProject as error:
            if error.folder not in (folder, copy):
                raise
            raise RubricatorError(f"{DamagedProject(folder, error.cause).finding} Ask for a fresh copy.") from error


def _opened(copy: Path, folder: Path) -> Project:
    try:
        return Project.open(copy)
    except DamagedProject:
        raise
    except RubricatorError as error:
        raise RubricatorError(str(error).replace(str(copy), str(folder))) from error


def _copy_database(folder: Path, copy: Path, progress: Progress) -> None:
    """A log that only grows meanwhile does no harm, because SQLite reads it up to its last whole transaction."""
    for _ in range(_ATTEMPTS):
        progress(Step(f"Reading {folder.name}"))
        before = _fingerprint(folder)
        _copy_keeping_locks(folder / DATABASE_NAME, copy / DATABASE_NAME)
        for name in _LOGS:
            (copy / name).unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(folder / name, copy / name)
        if _fingerprint(folder) == before:
            return
    raise RubricatorError(f"Another program is in the middle of a long edit to {folder}. Try again when it is done.")


def _fingerprint(folder: Path) -> tuple[int, int, bytes]:
    header = b""
    with suppress(FileNotFoundError), (folder / _LOGS[0]).open("rb") as log:
        header = log.read(_LOG_HEADER)
    status = (folder / DATABASE_NAME).stat()
    return status.st_size, status.st_mtime_ns, header


def _copy_keeping_locks(source: Path, target: Path) -> None:
    """On POSIX, closing a file drops all of a process's locks on it, and a script may have that project open too."""
    if os.name != "posix":
        shutil.copyfile(source, target)
        return
    with target.open("wb") as out:
        done = subprocess.run(["cat", source], stdout=out, stderr=subprocess.PIPE, check=False)
    if done.returncode:
        raise OSError(done.stderr.decode(errors="replace").strip().rpartition(": ")[2])
