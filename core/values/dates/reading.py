"""Reading a whole column as dates, in one way."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from rubricator.core.util.progress import Progress, Step, silent
from rubricator.core.values.dates.layouts import DateKind, DateLayout, Fields, layout_of
from rubricator.core.values.dates.month_names import languages_of, month_names
from rubricator.core.values.dates.order import (
    AmbiguousDates,
    DateOrder,
    Moments,
    likely_orders,
    possible_orders,
    years_of,
)
from rubricator.core.values.dates.periods import Period
from rubricator.core.values.dates.shapes import STAGE, ShapeGroup, Span, by_shape

NO_DATE = np.datetime64("NaT", "s")
YEARS_AHEAD = 5  # a year of two digits is no further in the future
_FIRST_YEAR, _FIRST_BARE_YEAR, _LAST_YEAR = 1000, 1500, 2199
_LONG_AGO = 1970
_DAY = 86_400
_CENTURY = np.timedelta64(36_525, "D")
_EXCEL_DAY_OF_1970 = 25_569
_READ_AS = {
    DateKind.EXCEL: "Excel's day numbers",
    DateKind.UNIX: "Unix times, in UTC",
    DateKind.SHORT_MONTH: "months and years",
}


@dataclass(frozen=True, eq=False)
class Dates:
    """The arrays have a place for each value."""

    moments: Moments  # as written, whatever the time zone; a month or a year stands at its start
    precisions: NDArray[np.int8]  # a `Period.rank`
    kinds: NDArray[np.int8]  # a `DateKind.value`
    order: DateOrder | None  # if it matters
    is_assumed: bool  # the values allow another order, which is unlikely
    question: AmbiguousDates | None  # until it is answered, `order` is only the first of those that are possible
    note: str  # what was assumed

    @property
    def is_date(self) -> NDArray[np.bool_]:
        return ~np.isnat(self.moments)

    @property
    def precision(self) -> Period:
        """The shortest period that at least half of the dates can be counted by."""
        ranks = np.sort(self.precisions[self.is_date])
        return list(Period)[ranks[(len(ranks) - 1) // 2] if len(ranks) else 0]

    def are(self, *kinds: DateKind) -> NDArray[np.bool_]:
        return np.isin(self.kinds, [each.value for each in kinds]) & self.is_date


def read_dates(
    values: Sequence[str], column: str, stated: DateOrder | None = None, progress: Progress = silent
) -> Dates:
    """Reads whatever can be a date. Whether the column is meant to hold dates is for `looks_like_dates` to say."""
    groups, size = list(by_shape(values, progress)), len(values)
    languages = tuple(languages_of(dict.fromkeys(group.shape for group in groups)))
    readings: dict[DateOrder, Moments] = {order: np.full(size, NO_DATE) for order in DateOrder}
    precisions, kinds = np.zeros((2, size), np.int8)
    is_open, is_dotted, has_short_year = np.zeros((3, size), bool)
    done = size
    for number, group in enumerate(groups):
        if number % 50 == 0:
            progress(Step(STAGE, done, 2 * size))
        rows, done = group.rows, done + len(group.rows)
        if layout := layout_of(group.shape, languages):
            for order, moments in _moments(group, layout).items():
                readings[order][rows] = moments
            precisions[rows], kinds[rows] = layout.precision.rank, layout.kind.value
            is_open[rows], is_dotted[rows] = layout.is_open, layout.is_dotted
            has_short_year[rows] = any(_length(each.year) == 2 for each in layout.fields.values())
    if (is_short_month := kinds == DateKind.SHORT_MONTH.value).any() and _name_days(values, readings, is_short_month):
        for moments in readings.values():
            moments[is_short_month] = NO_DATE
    rows = np.flatnonzero(is_open)
    open_readings = {order: moments[rows] for order, moments in readings.items()}
    orders, is_assumed = _orders(open_readings, stated, is_dotted=bool(is_dotted[rows].all()))
    moments = readings[orders[0]]
    differing = rows[_differing([open_readings[order] for order in orders])]
    question = AmbiguousDates(column, values[differing[0]].strip(), orders) if len(differing) else None
    for order in orders[1:] if question else ():  # where the values contradict one another, all are dates even so
        moments = np.where(np.isnat(moments), readings[order], moments)
    _move_back_a_century(moments, has_short_year)
    assumed = {
        **{what: kinds == kind.value for kind, what in _READ_AS.items()},
        f"dates with the {orders[0]} first": is_open & (is_assumed and not question),
    }
    notes = [
        _example(column, what, values[at], moments[at], precisions[at])
        for what, which in assumed.items()
        for at in np.flatnonzero(which & ~np.isnat(moments))[:1]
    ]
    return Dates(moments, precisions, kinds, orders[0] if len(rows) else None, is_assumed, question, " ".join(notes))


def _example(column: str, what: str, value: str, moment: np.datetime64, precision: int) -> str:
    day = date.fromisoformat(np.datetime_as_string(moment, "D"))
    return f"'{column}' is read as {what}, so {value.strip()} is {list(Period)[precision].name_of(day)}."


def _name_days(values: Sequence[str], readings: dict[DateOrder, Moments], is_short_month: NDArray[np.bool_]) -> bool:
    """Whether Mar 26 is a day with no year: if Mar 4 stands beside it, or a space precedes numbers that vary widely."""
    unread = dict.fromkeys(values[at] for at in np.flatnonzero(np.isnat(readings[DateOrder.DAY]))[:200])
    if any(sum(map(str.isdigit, each)) == 1 and each[-1].isdigit() and month_names(each.casefold()) for each in unread):
        return True
    moments = readings[DateOrder.DAY][is_short_month]
    years = years_of(moments[~np.isnat(moments)])
    example = values[int(is_short_month.argmax())].strip()
    is_loose = example[-3:-2] == " " or example[0].isdigit()
    return is_loose and bool(len(years)) and years.min() < date.today().year - YEARS_AHEAD


def _orders(
    readings: dict[DateOrder, Moments], stated: DateOrder | None, *, is_dotted: bool
) -> tuple[list[DateOrder], bool]:
    """Those that remain for the values whose order is open, and whether a possible one was passed over as unlikely."""
    if stated and (stated is not DateOrder.YEAR or not len(readings[stated]) or not np.isnat(readings[stated]).all()):
        return [stated], False
    possible = possible_orders(readings, is_dotted=is_dotted)
    likely = likely_orders(readings, possible)
    return likely, likely != possible


def _differing(readings: list[Moments]) -> NDArray[np.int64]:
    """First the places that several orders read differently, and then those that only some can read."""
    first, *others = readings
    differs = np.zeros(len(first), bool)
    for other in others:
        differs |= other.view(np.int64) != first.view(np.int64)
    places = np.flatnonzero(differs)
    return places[np.argsort(sum(np.isnat(each[places]).astype(int) for each in readings), kind="stable")]


def _move_back_a_century(moments: Moments, has_short_year: NDArray[np.bool_]) -> None:
    """Beside 14/03/58, as in dates of birth, 14/03/29 is in the past too."""
    own = moments[has_short_year]
    if (own < np.datetime64(str(_LONG_AGO))).any():
        own[own > np.datetime64(date.today()) + 1] -= _CENTURY
        moments[has_short_year] = own


def _length(span: Span) -> int:
    return span[1] - span[0]


def _moments(group: ShapeGroup, layout: DateLayout) -> dict[DateOrder, Moments]:
    if not layout.fields:
        seconds = group.number(layout.count[0])
        if layout.kind is DateKind.EXCEL:
            time = sum(group.number(each) * _DAY // 10 ** _length(each) for each in layout.count[1:])
            seconds = (seconds - _EXCEL_DAY_OF_1970) * _DAY + time
        counted = seconds.astype("datetime64[s]")
        return dict.fromkeys(DateOrder, np.where(counted < np.datetime64("2100"), counted, NO_DATE))
    time = _time_of_day(group, layout)
    read = {fields: _days(group, layout, fields) + time for fields in set(layout.fields.values())}
    return {order: read[fields] for order, fields in layout.fields.items()}


def _days(group: ShapeGroup, layout: DateLayout, fields: Fields) -> Moments:
    year, month, day = (
        np.full(len(group.rows), each) if isinstance(each, int) else group.number(each) for each in fields
    )
    if _length(fields.year) == 2:
        latest = date.today().year + YEARS_AHEAD
        year = latest - (latest - year) % 100
    if layout.precision is Period.QUARTER:
        month = 3 * month - 2
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    first_year = _FIRST_BARE_YEAR if layout.kind in (DateKind.YEAR, DateKind.COMPACT) else _FIRST_YEAR
    exists = (
        (first_year <= year) & (year <= _LAST_YEAR) & (month >= 1) & (month <= 12) & (day >= 1) & (days < months + 1)
    )
    for fraction in layout.count:  # a data frame writes a year as 2019.0
        exists &= group.number(fraction) == 0
    return np.where(exists, days, NO_DATE)


def _time_of_day(group: ShapeGroup, layout: DateLayout) -> NDArray[np.timedelta64]:
    """It only orders the values of one day, and never moves one to the next."""
    parts = [group.number(span) for span in layout.clock]
    if parts and layout.half_day is not None:
        parts[0] = np.where(parts[0] > 12, parts[0], parts[0] % 12 + layout.half_day)
    seconds = sum((part * unit for part, unit in zip(parts, (3600, 60, 1), strict=False)), np.zeros(1, np.int64))
    return seconds.clip(max=_DAY - 1).astype("timedelta64[s]")
