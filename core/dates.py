"""Dates as people's files write them, and the periods that they fall in."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime, timedelta
from enum import StrEnum

from rubricator.core.errors import Remedy, RubricatorError

DAY_FIRST = "day_first"  # a setting: by column, what a person said of its dates

_TIME = re.compile(r"(?:(?<=\d)t|[ ,] ?)\d\d?:\d\d.*", re.IGNORECASE)
_TIME_BEFORE_YEAR = re.compile(r" \d\d:\d\d:\d\d(?: [a-z]+| [-+]\d{4})?(?= \d{4}$)", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(?!\d+\.\d+$)(\d{4})(?:[-/.年년] ?(\d\d?)(?:[-/.月월] ?(\d\d?))?[.月日월일]?|(\d\d)(\d\d))")
# 1.2.10 is a version.
_YEAR_LAST = re.compile(r"(?!(?:\d\.\d+|\d+\.\d)\.\d\d$)(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_WITH_WORD = re.compile(r"(?=.*[a-z]{3})(?=.*\d\d).{6,40}", re.IGNORECASE)
_YEARS = range(1000, 2200)


class Period(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"

    def start_of(self, day: date) -> date:
        if self in (Period.DAY, Period.WEEK):
            return day - timedelta(day.weekday() if self is Period.WEEK else 0)
        months = {Period.MONTH: 1, Period.QUARTER: 3, Period.YEAR: 12}[self]
        return date(day.year, day.month - (day.month - 1) % months, 1)

    def after(self, start: date) -> date:
        """The start of the next one."""
        longest = {Period.DAY: 1, Period.WEEK: 7, Period.MONTH: 31, Period.QUARTER: 92, Period.YEAR: 366}[self]
        return self.start_of(start + timedelta(longest))

    def name_of(self, day: date) -> str:
        """Weeks are ISO weeks, which begin on Monday."""
        match self:
            case Period.WEEK:
                return "{}-W{:02}".format(*day.isocalendar())
            case Period.QUARTER:
                return f"{day.year}-Q{(day.month + 2) // 3}"
        return day.isoformat()[: {Period.DAY: 10, Period.MONTH: 7, Period.YEAR: 4}[self]]


class AmbiguousDates(RubricatorError):
    def __init__(self, column: str, example: str) -> None:
        self.column, self.example = column, example
        self.finding = f"The dates in '{column}', such as {example}, may have the day or the month first."
        super().__init__(f"{self.finding} Say which comes first.", remedy=Remedy.NAME_DAY_ORDER)


def without_times(written: str) -> str:
    return _TIME.sub("", _TIME_BEFORE_YEAR.sub("", written))


def read_dates(values: Collection[str], column: str, day_first: bool | None = None) -> dict[str, date]:
    """For those that are dates. Unless told, the values must show whether 03/04/2026 has its day first."""
    bare = {value: without_times(value).strip() for value in values}
    days = set(bare.values())
    day_first = _has_day_first(days, column) if day_first is None else day_first
    read = {each: _date(each, day_first) for each in days}
    return {value: day for value, each in bare.items() if (day := read[each])}


def _has_day_first(days: Collection[str], column: str) -> bool:
    found = [each for written in sorted(days) if (each := _YEAR_LAST.fullmatch(written))]
    day_first = any(int(each[1]) > 12 or each[2] == "." for each in found)
    month_first = any(int(each[3]) > 12 for each in found)
    if day_first == month_first and (unclear := next((each for each in found if int(each[1]) != int(each[3])), None)):
        raise AmbiguousDates(column, unclear[0])
    return day_first


def _date(written: str, day_first: bool) -> date | None:
    """A month with no day stands for its first day."""
    day = None
    with suppress(ValueError, OverflowError):
        if found := _YEAR_FIRST.fullmatch(written):
            day = date(int(found[1]), int(found[2] or found[4]), int(found[3] or found[5] or 1))
        elif found := _YEAR_LAST.fullmatch(written):
            year = datetime.strptime(found[4], "%y").year if len(found[4]) == 2 else int(found[4])
            day = date(year, *map(int, found.group(3, 1) if day_first else found.group(1, 3)))
        elif _WITH_WORD.fullmatch(written):
            from dateutil.parser import parse

            day = parse(written, default=datetime(4, 1, 1), dayfirst=True, ignoretz=True).date()  # 4: it has no year
    return day if day and day.year in _YEARS else None
