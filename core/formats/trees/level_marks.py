"""Codebooks that mark levels in a way of their own: MAXQDA and NVivo with a backslash, and QualCoder with >>."""

import re
from collections import Counter
from collections.abc import Sequence

from rubricator.core.formats.cells import ARROW

_BACKSLASH = re.compile(r"(?<!\\)\\(?![\\/>])")  # before those signs, it makes them part of a name
_BACKSLASHES = re.compile(r"\\+(?![/\\])")
_ARROWS = re.compile(r"(?<=[^\s\\>]) ?>> ?(?=[^\s>])")
_NOTE = "A backslash in a label is read as the mark between two levels."


def with_arrows(paths: Sequence[str], notes: list[str]) -> list[str]:
    """A backslash marks levels only where some parent recurs, or is listed itself. Elsewhere it is part of a name."""
    parents = Counter(parts[0].strip() for path in paths if len(parts := _BACKSLASH.split(path)) > 1)
    listed = set(paths)
    if any(parent and (count > 1 or parent in listed) for parent, count in parents.items()):
        notes += [_NOTE] * (_NOTE not in notes)
        return [_BACKSLASHES.sub(ARROW, path) for path in paths]
    return [_ARROWS.sub(ARROW, path) for path in paths]
