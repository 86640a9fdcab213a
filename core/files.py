"""Writing a file so that nobody ever sees half of it."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yields a path to write to, which takes the target's place if the block succeeds."""
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
