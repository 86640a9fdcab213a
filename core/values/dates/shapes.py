"""Values grouped by their shape, which is their text with each digit as 0. A million dates have a few hundred."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from rubricator.core.util.progress import Progress, Step

LONGEST = 120  # characters; a longer value is prose
STAGE = "Reading dates"
_AT_ONCE, _ZERO, _PLANE = 50_000, ord("0"), 2**16

Span = tuple[int, int]


@dataclass(frozen=True)
class ShapeGroup:
    shape: str
    rows: NDArray[np.int64]  # places among the values
    starts: NDArray[np.int64]  # and in `digits`
    digits: NDArray[np.uint8]

    def number(self, span: Span) -> NDArray[np.int64]:
        """What each value has at that place of the shape."""
        number = np.zeros(len(self.rows), np.int64)
        for place in range(*span):
            number = 10 * number + self.digits[self.starts + place]
        return number


def by_shape(values: Sequence[str], progress: Progress) -> Iterator[ShapeGroup]:
    """Of the values that could be dates. A shape may come more than once."""
    for done in range(0, len(values), _AT_ONCE):
        progress(Step(STAGE, done, 2 * len(values)))
        some = [each if len(each) <= LONGEST and "\0" not in each else "" for each in values[done : done + _AT_ONCE]]
        joined = unicodedata.normalize("NFKC", "\0".join(some)).casefold()
        points = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
        digits = _digit_values().take(points, mode="clip")
        shapes = np.where(digits < 10, np.uint32(_ZERO), points).tobytes().decode("utf-32-le").split("\0")
        starts = np.append(0, np.flatnonzero(points == 0) + 1)
        distinct, numbers = numbered(shapes)
        members = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
        for shape, rows in zip(distinct, members, strict=True):
            if "00" in shape:
                yield ShapeGroup(shape, rows + done, starts[rows], digits)


def numbered(values: Sequence[str]) -> tuple[list[str], NDArray[np.int64]]:
    """The distinct values, and each value's place among them."""
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    return list(places), np.fromiter(map(places.__getitem__, values), np.int64, len(values))


@cache
def _digit_values() -> NDArray[np.uint8]:
    """By code point, in any script. It is 10 for what is no digit."""
    return np.array([unicodedata.decimal(chr(point), 10) for point in range(_PLANE)], np.uint8)
