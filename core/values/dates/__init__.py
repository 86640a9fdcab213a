"""Dates as people's files write them, and the periods that they fall in."""

from rubricator.core.values.dates.order import DAY_FIRST, AmbiguousDates, DateOrder, stated_order, with_order
from rubricator.core.values.dates.periods import Period
from rubricator.core.values.dates.reading import Dates, read_dates
from rubricator.core.values.dates.recognising import looks_like_dates

__all__ = [
    "DAY_FIRST",
    "AmbiguousDates",
    "DateOrder",
    "Dates",
    "Period",
    "looks_like_dates",
    "read_dates",
    "stated_order",
    "with_order",
]
