"""Ordering a column by value: its numbers by size, or its dates in time, and then its text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.util.progress import Progress, silent
from rubricator.core.values.dates import DateOrder, Dates, read_dates
from rubricator.core.values.dates.layouts import DateKind
from rubricator.core.values.dates.recognising import is_meant_as_dates, telling_values
from rubricator.core.values.written_numbers import Numbers, read_numbers

TEXT = float("inf")  # the key of what is neither
_LOOKED_AT = 60


@dataclass(frozen=True, eq=False)
class SortKeys:
    keys: NDArray[np.float64]  # for dates, seconds since 1970
    reading: Dates | Numbers


def sort_keys(
    values: Sequence[str],
    column: str,
    stated: DateOrder | None = None,
    progress: Progress = silent,
    *,
    as_dates: bool | None = None,
) -> SortKeys:
    """`as_dates` is what `holds_dates` said, if it was asked already."""
    if holds_dates(values, column) if as_dates is None else as_dates:
        dates = read_dates(values, column, stated, progress)
        return SortKeys(np.where(dates.is_date, dates.moments.astype(np.int64), TEXT), dates)
    numbers = read_numbers(values, column, progress)
    return SortKeys(np.where(np.isnan(numbers.values), TEXT, numbers.values), numbers)


def holds_dates(values: Sequence[str], column: str) -> bool:
    """Words such as 'unknown' do not count, however many they are."""
    distinct = [each for each in dict.fromkeys(values[:: len(values) // 50_000 + 1]) if any(map(str.isdigit, each))]
    sample = telling_values(distinct[:: len(distinct) // _LOOKED_AT + 1])
    dates = read_dates(sample, column)
    return bool(2 * dates.are(DateKind.WRITTEN).sum() > len(sample)) or is_meant_as_dates(sample, dates, column)
