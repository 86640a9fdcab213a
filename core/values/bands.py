"""Grouping numbers in bands, such as ages."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rubricator.core.util.errors import RubricatorError

_BANDS, _MOST_BANDS = 5, 50


def round_cuts(numbers: NDArray[np.float64]) -> tuple[float, ...]:
    """Round numbers that divide those into about five bands of like size."""
    cuts = np.quantile(numbers, np.arange(1, _BANDS) / _BANDS, method="higher")
    gaps = np.diff([numbers.min(), *cuts, numbers.max()])
    rounded = set[float]()
    for cut, before, after in zip(cuts.tolist(), gaps, gaps[1:], strict=False):
        if room := min(filter(None, (before, after)), default=0):
            unit = 10.0 ** math.floor(math.log10(room))
            step = unit * (5 if room >= 5 * unit else 1)
            rounded.add(float(f"{round(cut / step) * step:.12g}"))
    return tuple(sorted(each for each in rounded if numbers.min() < each <= numbers.max()))


def read_cuts(text: str) -> tuple[float, ...]:
    """As a person types them: 18, 40, 65."""
    try:
        cuts = sorted({float(each) for each in text.replace(",", " ").replace(";", " ").split()})
    except ValueError:
        cuts = [math.nan]
    if not all(map(math.isfinite, cuts)) or len(cuts) >= _MOST_BANDS:
        raise RubricatorError(
            f"Give the number at which each band begins, such as 18, 40, 65. The limit is {_MOST_BANDS} bands."
        )
    return tuple(cuts)


def write_cuts(cuts: Sequence[float]) -> str:
    return ", ".join(map(_written, cuts))


def band_names(cuts: Sequence[float], *, are_whole: bool) -> list[str]:
    """A band begins at its cut. `are_whole` says that no number has a fraction."""

    def between(start: float, end: float) -> str:
        if not (are_whole and start.is_integer() and end.is_integer()):
            return f"{_written(start)} to under {_written(end)}"
        return _written(start) + f" to {_written(end - 1)}" * (end - start > 1)

    if not cuts:
        return ["any number"]
    inner = (between(float(start), float(end)) for start, end in pairwise(cuts))
    return [f"under {_written(cuts[0])}", *inner, f"{_written(cuts[-1])} or more"]


def _written(number: float) -> str:
    return f"{number:.12g}"
