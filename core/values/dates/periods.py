"""The periods that dates fall in."""

from datetime import date, timedelta
from enum import StrEnum


class Period(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"

    @property
    def rank(self) -> int:
        """A longer period has a higher one."""
        return list(Period).index(self)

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
