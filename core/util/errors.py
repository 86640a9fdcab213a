"""Failures that a person can act on."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum, auto
from pathlib import Path
from typing import Self

_ADVICE: dict[int | None, str] = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), " Free some space, and try again."),
    errno.EROFS: " Use a copy in a folder that can be written to.",
}


class Remedy(StrEnum):
    """The next step that a message ends with. The window names its control for it, and the command line its flag."""

    NAME_FORMAT = auto()
    NAME_SHEET = auto()
    NAME_ENCODING = auto()
    NAME_HEADER_ROW = auto()
    NAME_TEXT_COLUMN = auto()
    SEPARATE_QUESTIONS = auto()
    NAME_OR_SEPARATE = auto()
    NAME_LABEL_COLUMN = auto()
    NAME_ID_COLUMN = auto()
    READ_NO_LABELS = auto()
    READ_AS_LINES = auto()
    NAME_LABEL_LAYOUT = auto()
    NAME_LABEL_SEPARATOR = auto()
    NAME_DAY_ORDER = auto()
    SAY_NEW_OR_UPDATE = auto()
    IMPORT = auto()
    NAME_IMPORT = auto()
    TRAIN = auto()
    LABEL_THE_REST = auto()
    CHOOSE_RECIPE = auto()
    CHOOSE_DEVICE = auto()
    CHECK_COMPUTER = auto()
    CHOOSE_ENCODER = auto()
    SAVE_JOB = auto()
    EXPORT_MODEL = auto()
    RESTORE_BACKUP = auto()


class Message(str):
    """A note or a reason that has a remedy."""

    remedy: Remedy | None

    def __new__(cls, text: str, remedy: Remedy | None = None) -> Self:
        made = super().__new__(cls, text)
        made.remedy = remedy
        return made


def remedy_of(problem: object) -> Remedy | None:
    return getattr(problem, "remedy", None)


class RubricatorError(Exception):
    """Its message names the cause and the next step, and no flag or control."""

    def __init__(self, *message: object, remedy: Remedy | None = None) -> None:
        super().__init__(*message)
        self.remedy = remedy


class EncoderUnavailable(RubricatorError):
    """The encoder cannot be downloaded or loaded. Labelling by hand still works."""


class ProjectInUse(RubricatorError):
    """Its message says who holds the project."""


class DamagedProject(RubricatorError):
    def __init__(self, folder: Path, cause: str) -> None:
        self.folder, self.cause = folder, cause
        self.finding = f"The database of {folder} is damaged ({cause})."
        super().__init__(f"{self.finding} Restore one of its backups.", remedy=Remedy.RESTORE_BACKUP)


class ProjectMoved(RubricatorError):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"The project is no longer at {folder}: it was moved, renamed or replaced while it was open. "
            "Close it, and open it from where it is now."
        )


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def is_expected(error: BaseException) -> bool:
    """Whether showing its message is enough. A bug is not expected, and neither is a damaged database."""
    return isinstance(error, RubricatorError | Cancelled) and not isinstance(error, DamagedProject)


@contextmanager
def explain_os_errors(attempt: str) -> Iterator[None]:
    """Words a file system failure as 'Cannot <attempt>: <reason>.'"""
    try:
        yield
    except OSError as error:
        raise RubricatorError(f"Cannot {attempt}: {error.strerror or error}.{_ADVICE.get(error.errno, '')}") from error


def first_line(error: BaseException) -> str:
    """Of a library's error, for quoting in a message of ours."""
    return str(error).strip().partition("\n")[0]
