"""The log: one rotating file on this computer, which the window, the commands and the trainer share.

It holds no document's text. An exception's message may quote one, so a traceback has only its frames and its type.
"""

import logging
import os
import platform
import sys
import threading
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from platformdirs import user_log_path

from rubricator.core.util.errors import Cancelled, is_expected

FOLDER_VARIABLE = "RUBRICATOR_LOG_FOLDER"
_LARGEST = 1_000_000  # bytes
_OLDER_FILES = 3
_QUOTING_NO_DATA = (ImportError, MemoryError, NameError, RecursionError, ZeroDivisionError)

_ours = logging.getLogger("rubricator")


def log_path() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or user_log_path("rubricator", appauthor=False)) / "rubricator.log"


def start_logging(program: str) -> None:
    """For a program of ours. A script that uses `core` sets up logging as it likes."""
    handler = _SharedFile(log_path(), maxBytes=_LARGEST, backupCount=_OLDER_FILES, encoding="utf-8", delay=True)
    handler.errors = "backslashreplace"
    handler.setFormatter(_WithoutText("%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"))
    _ours.handlers = [handler]
    _ours.setLevel(logging.INFO)
    _ours.propagate = False
    threading.excepthook = _thread_failed
    _ours.info("%s started, with Python %s on %s", program, platform.python_version(), sys.platform)


def log_failure(log: logging.Logger, what: str, error: BaseException) -> None:
    if not isinstance(error, Cancelled):
        log.log(logging.INFO if is_expected(error) else logging.ERROR, "%s failed", what, exc_info=error)


def _thread_failed(failure: threading.ExceptHookArgs) -> None:
    if failure.exc_value:
        log_failure(_ours, "A thread", failure.exc_value)
    threading.__excepthook__(failure)


class _SharedFile(RotatingFileHandler):
    def emit(self, record: logging.LogRecord) -> None:
        """The file is closed between records, so that another process can rotate it."""
        with suppress(OSError):
            Path(self.baseFilename).parent.mkdir(parents=True, exist_ok=True)
            super().emit(record)
            self.close()

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk must not fill the terminal with tracebacks."""


class _WithoutText(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # another handler may have cached the whole traceback
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        chain: list[BaseException] = []
        error = ei[1]
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\n".join(
            f"Traceback (most recent call last):\n{''.join(traceback.format_tb(each.__traceback__))}{_summary(each)}"
            for each in reversed(chain)
        )


def _summary(error: BaseException) -> str:
    safe = error if isinstance(error, _QUOTING_NO_DATA) else None
    detail = safe or getattr(error, "strerror", None) or getattr(error, "sqlite_errorname", None)
    return f"{type(error).__qualname__}: {detail}" if detail else type(error).__qualname__
