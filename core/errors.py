"""Failures that a person can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class RubricatorError(Exception):
    """Its message names the cause and the next step, and is shown as it stands."""


class EncoderUnavailable(RubricatorError):
    """The encoder cannot be downloaded or loaded. Labelling by hand still works."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


@contextmanager
def explain_os_errors(attempt: str) -> Iterator[None]:
    """Words a file system failure as 'Cannot <attempt>: <reason>.'"""
    try:
        yield
    except OSError as error:
        raise RubricatorError(f"Cannot {attempt}: {error.strerror or error}.") from error


def first_line(error: BaseException) -> str:
    """Of a library's error, for quoting in a message of ours."""
    return str(error).strip().partition("\n")[0]
