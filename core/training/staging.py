"""The folder that a model is made in, before it is published by renaming."""

import contextlib
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from rubricator.core.util.locks import DRAFT_LOCK, is_held

_PREFIX = ".draft-"
_YOUNG_SECONDS = 5  # its maker may not have locked it yet


@contextlib.contextmanager
def draft_folder(models_folder: Path) -> Iterator[Path]:
    """It also clears away those that a killed program left."""
    models_folder.mkdir(exist_ok=True)
    for other in models_folder.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            is_old = not other.is_symlink() and time.time() - other.stat().st_mtime > _YOUNG_SECONDS
            if is_old and not is_held(other / DRAFT_LOCK):
                shutil.rmtree(other)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, dir=models_folder, ignore_cleanup_errors=True) as draft,
        FileLock(Path(draft) / DRAFT_LOCK),
    ):
        yield Path(draft)
