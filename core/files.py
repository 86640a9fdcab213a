"""Writing a file so that nobody ever sees half of it."""

import errno
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yields a path to write to, which takes the target's place if the block succeeds."""
    target = target.resolve()  # a link keeps pointing at it
    if target.exists() and not target.is_file():
        raise OSError(errno.EINVAL, "it is not a plain file")
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
