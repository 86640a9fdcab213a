"""The file that unexpected errors go to. It stays on this computer."""

import contextlib
import logging
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_log_path


def log_path() -> Path:
    return user_log_path("rubricator", appauthor=False) / "errors.log"


def log_error(error: BaseException) -> bool:
    """Returns whether it could be written."""
    with contextlib.suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True)
        with contextlib.closing(
            RotatingFileHandler(
                log_path(), maxBytes=1_000_000, backupCount=1, encoding="utf-8", errors="backslashreplace"
            )
        ) as file:
            file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            file.handle(logging.makeLogRecord({"msg": "".join(traceback.format_exception(error))}))
        return True
    return False
