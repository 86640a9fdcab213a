"""Ranges of numbers and of dates, over values as people's files write them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rubricator.core.domain.filters import ColumnFilter
from rubricator.core.util.errors import RubricatorError
from rubricator.core.values.dates import DateOrder, Dates, Period, read_dates
from rubricator.core.values.dates.layouts import DateKind
from rubricator.core.values.sort_keys import TEXT, sort_keys
from rubricator.core.values.written_numbers import Numbers, read_numbers


def in_range(
    values: Sequence[str], wanted: ColumnFilter, stated: DateOrder | None = None, *, as_dates: bool | None = None
) -> NDArray[np.bool_]:
    """For each value. The column is read as it is for sorting, and its text is in no range."""
    found = sort_keys(values, wanted.column, stated, as_dates=as_dates)
    if (found.keys == TEXT).all():
        raise RubricatorError(
            f"The column '{wanted.column}' holds no numbers such as 1250.5, and no dates such as 2026-03-31."
        )
    ends = [wanted.value.strip(), wanted.upper.strip()]
    if isinstance(found.reading, Dates):
        return _dates_between(found.reading, ends, wanted.column)
    if read_dates(ends, wanted.column).are(DateKind.WRITTEN).any():  # the person knows that these numbers are dates
        dates = read_dates(values, wanted.column, stated)
        if dates.is_date.any():
            return _dates_between(dates, ends, wanted.column)
    low, high = (_number(each, found.reading, wanted.column) if each else None for each in ends)
    return (found.keys < TEXT) & (low is None or found.keys >= low) & (high is None or found.keys <= high)


def _number(written: str, like: Numbers, column: str) -> float:
    found = read_numbers([written, "0,5" if like.has_decimal_comma else "0.5"], column)
    if not found.is_whole[0]:
        raise _cannot_compare(written, column, "numbers. Write one such as 1250.5")
    return float(found.values[0])


def _dates_between(dates: Dates, ends: list[str], column: str) -> NDArray[np.bool_]:
    """An end of 2026-03 takes in all of March. A value such as 2026 is inside only if all of that year is."""
    if dates.question:
        raise dates.question
    inside, (low, high) = dates.is_date, ends
    if low:
        inside &= dates.moments >= _first_and_last_day(low, dates.order, column)[0]
    if high:
        inside &= _last_days(dates) <= _first_and_last_day(high, dates.order, column)[1]
    return inside


def _first_and_last_day(written: str, order: DateOrder | None, column: str) -> tuple[np.datetime64, np.datetime64]:
    found = read_dates([written], column, order)
    if found.question or not found.is_date[0]:
        raise _cannot_compare(written, column, "dates. Write a date year first, such as 2026-03-31")
    return found.moments.astype("datetime64[D]")[0], _last_days(found)[0]


def _last_days(dates: Dates) -> NDArray[np.datetime64]:
    days = dates.moments.astype("datetime64[D]")
    for period, months in ((Period.MONTH, 1), (Period.QUARTER, 3), (Period.YEAR, 12)):
        own = dates.precisions == period.rank
        days[own] = (days[own].astype("datetime64[M]") + months).astype("datetime64[D]") - 1
    return days


def _cannot_compare(written: str, column: str, kind: str) -> RubricatorError:
    return RubricatorError(f"'{written}' cannot be compared with '{column}', which holds {kind}.")
