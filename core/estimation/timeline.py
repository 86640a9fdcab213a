"""Laying dates out over periods, without the empty ones that a placeholder or a mistyped year would add."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rubricator.core.store.id_arrays import Ids
from rubricator.core.util.errors import RubricatorError
from rubricator.core.values.dates import Dates, Period

MOST_PERIODS = 4000
NO_DATE = "(no date)"
# Day zero of Windows, SQL Server, Excel, the Mac, Unix and DOS, and some days that are typed for "none".
_PLACEHOLDERS = np.array(
    [
        *("1601-01-01", "1753-01-01", "1800-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01"),
        *("1904-01-01", "1969-12-31", "1970-01-01", "1980-01-01", "1111-11-11"),
    ],
    "datetime64[D]",
)
_YEAR, _FAR = np.timedelta64(366, "D"), np.timedelta64(3653, "D")
_MOST_EMPTY, _LONG_GAP = 100, timedelta(2 * 366)  # a gap is left out if it is over both


@dataclass(frozen=True, eq=False)
class Timeline:
    names: list[str]
    places: Ids  # each value's period, or -1
    note: str


def lay_out(dates: Dates, values: Sequence[str], column: str, period: Period) -> Timeline:
    """Periods with no document are kept, so that time runs evenly."""
    if dates.question:
        raise dates.question
    if not dates.is_date.any():
        raise RubricatorError(f"The column '{column}' holds no dates such as 2026-03-31, 31/03/2026 or 31 March 2026.")
    days, is_coarse = dates.moments.astype("datetime64[D]"), dates.is_date & (dates.precisions > period.rank)
    if (is_coarse == dates.is_date).all():
        raise RubricatorError(
            f"The dates in '{column}', such as {values[int(is_coarse.argmax())].strip()}, do not say which {period} "
            f"they are in. Count every {dates.precision} instead."
        )
    usable = dates.is_date & ~is_coarse
    is_stray = usable & _strays(days, usable, dates.precisions == Period.DAY.rank)
    usable &= ~is_stray
    starts, gaps = _starts(_distinct(days[usable]).tolist(), column, period)
    places = np.where(usable, np.array(starts, "datetime64[D]").searchsorted(days, "right") - 1, -1)
    left_out = {
        "could not be read as a date": ~dates.is_date & np.fromiter(map(bool, values), bool, len(values)),
        f"does not say which {period} it is": is_coarse,
        "seems to hold a placeholder or a mistyped year": is_stray,
    }
    notes = [
        f"'{column}' {why} in {which.sum():,} of the documents, such as '{values[int(which.argmax())].strip()}'."
        for why, which in left_out.items()
        if which.any()
    ]
    if notes:
        notes.append(f"Those are counted under {NO_DATE}.")
    if gaps:
        between = " and ".join(map(period.name_of, gaps[0]))
        others = ", and so are those of other long gaps" if gaps[1:] else ""
        notes.append(f"The empty {period}s between {between} are left out{others}.")
    return Timeline(list(map(period.name_of, starts)), places, " ".join(filter(None, [dates.note, *notes])))


def _distinct(days: NDArray[np.datetime64]) -> NDArray[np.datetime64]:
    """In order, and quicker than sorting them."""
    first = days.min()
    return np.asarray(first + np.flatnonzero(np.bincount((days - first).astype(np.int64))))


def _strays(days: NDArray[np.datetime64], usable: NDArray[np.bool_], is_day: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A placeholder far from every other date, and a few dates in the future that are far beyond all the others."""
    is_listed = is_day & np.isin(days.view(np.int64), _PLACEHOLDERS.view(np.int64))
    if not (usable & ~is_listed).any():
        return np.zeros(len(days), bool)
    others = _distinct(days[usable & ~is_listed])
    alone = _PLACEHOLDERS[[np.abs(others - each).min() > _FAR for each in _PLACEHOLDERS]]
    leaps = others[1:][(np.diff(others) > _FAR) & (others[1:] > np.datetime64(date.today()) + _YEAR)]
    beyond = next((each for each in leaps if 2 * (others >= each).sum() <= len(others)), others[-1] + 1)
    return np.asarray(
        (is_listed & np.isin(days.view(np.int64), alone.view(np.int64))) | (~is_listed & (days >= beyond))
    )


def _starts(days: list[date], column: str, period: Period) -> tuple[list[date], list[tuple[date, date]]]:
    """The first day of each period, and the periods on either side of each gap that is left out."""
    filled = list(dict.fromkeys(map(period.start_of, days)))
    starts, gaps = filled[:1], []
    for before, after in pairwise(filled):
        empty, following = list[date](), period.after(before)
        most = _MOST_EMPTY if after - before > _LONG_GAP else MOST_PERIODS
        while following < after and len(empty) <= most:
            empty.append(following)
            following = period.after(following)
        gaps += [(before, after)] * (len(empty) > most)
        starts += [*(empty if len(empty) <= most else ()), after]
        if len(starts) > MOST_PERIODS:
            raise RubricatorError(
                f"The dates in '{column}' run from {days[0]} to {days[-1]}, which is over {MOST_PERIODS:,} {period}s. "
                "Choose a longer period."
            )
    return starts, gaps
