"""Locks on a project's folder. The operating system holds them, so one ends with its process and is never stale."""

import contextlib
import getpass
import os
import platform
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from rubricator.core.util.errors import ProjectInUse, explain_os_errors
from rubricator.core.util.files import replacing

LOCKS_FOLDER = "locks"
WINDOW = "window"
LONG_EDIT = "long-edit"  # an import, a merge, or an edit to many documents
BACKUP = "backup"
DRAFT_LOCK = "in-use.lock"  # in the folder that a model is made in
_ADVICE = {WINDOW: "Use that window, or close it."}


@contextlib.contextmanager
def holding(project_folder: Path, name: str, holder: str, patience: float = 0) -> Iterator[None]:
    """`holder` is what others are told has the project, such as "an import"."""
    path = project_folder / LOCKS_FOLDER / f"{name}.lock"
    lock, note = FileLock(path, thread_local=False), path.with_suffix(".txt")
    with explain_os_errors(f"write to {project_folder}"):
        path.parent.mkdir(exist_ok=True)
        try:
            lock.acquire(timeout=patience)
        except Timeout:
            advice = _ADVICE.get(name, "Try again when that is done.")
            raise ProjectInUse(f"{project_folder.name} is held by {_holder_in(note)}. {advice}") from None
    try:
        who = f"{login_name()} on {platform.node()}, process {os.getpid()}, since {datetime.now():%H:%M}"
        with contextlib.suppress(OSError), replacing(note, follow_link=False, durable=False) as draft:
            draft.write_text(f"{holder} ({who})", encoding="utf-8", errors="replace")
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def holding_every_lock(project_folder: Path, holder: str) -> Iterator[None]:
    """For work that replaces the database's file. It waits for a backup to end."""
    with (
        holding(project_folder, WINDOW, holder),
        holding(project_folder, LONG_EDIT, holder),
        holding(project_folder, BACKUP, holder, patience=60),
    ):
        yield


def is_held(lock: Path) -> bool:
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


def login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container may run under a user id that has no name
        return "me"


def _holder_in(note: Path) -> str:
    try:
        return note.read_text(encoding="utf-8", errors="replace")[:300]
    except OSError:
        return "another program"
