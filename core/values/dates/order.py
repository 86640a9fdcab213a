"""Whether a column's dates have the day, the month or the year first."""

from collections.abc import Mapping, Sequence
from datetime import date
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from rubricator.core.util.errors import Remedy, RubricatorError

Moments = NDArray[np.datetime64]  # in seconds, and NaT for a value that is no date

DAY_FIRST = "day_first"  # a setting: by column, what a person said of its dates
_RECENT_YEARS, _TIMES_AS_MANY_YEARS = 10, 3


class DateOrder(StrEnum):
    DAY = "day"
    MONTH = "month"
    YEAR = "year"


Stated = Mapping[str, bool | str]
_STORED: dict[DateOrder, bool | str] = {DateOrder.DAY: True, DateOrder.MONTH: False, DateOrder.YEAR: "year"}


def stated_order(setting: Stated | None, column: str) -> DateOrder | None:
    return next((order for order, stored in _STORED.items() if stored == (setting or {}).get(column)), None)


def with_order(setting: Stated | None, column: str, order: DateOrder) -> Stated:
    return {**(setting or {}), column: _STORED[order]}


class AmbiguousDates(RubricatorError):
    def __init__(self, column: str, example: str, orders: Sequence[str]) -> None:
        self.example, self.orders = example, [DateOrder(each) for each in orders]
        choices = f"{', '.join(f'the {each}' for each in orders[:-1])} or the {orders[-1]}"
        self.finding = f"The dates in '{column}', such as {example}, may have {choices} first."
        super().__init__(f"{self.finding} Say which comes first.", remedy=Remedy.NAME_DAY_ORDER)


def possible_orders(readings: Mapping[DateOrder, Moments], *, is_dotted: bool) -> list[DateOrder]:
    """Those that read every value that any order reads. If the values contradict one another, all that read some."""
    is_read = {order: ~np.isnat(moments) for order, moments in readings.items()}
    by_any = np.logical_or.reduce(list(is_read.values()))
    orders = [order for order, read in is_read.items() if (read == by_any).all()]
    if is_dotted and DateOrder.DAY in orders:  # no country writes 03.14.2026
        return [order for order in orders if order is not DateOrder.MONTH]
    most = max(read.sum() for read in is_read.values())
    return orders or [
        order
        for order, read in is_read.items()
        if read.any() and (order is not DateOrder.YEAR or 2 * read.sum() > most)
    ]


def likely_orders(readings: Mapping[DateOrder, Moments], orders: list[DateOrder]) -> list[DateOrder]:
    """Taking the day for the year scatters a few recent years over decades."""
    years = {order: np.unique(years_of(readings[order][~np.isnat(readings[order])])) for order in orders}
    fewest, now = min(years.values(), key=len), date.today().year
    if not (len(fewest) and now - _RECENT_YEARS <= fewest[-1] <= now + 1):
        return orders
    return [order for order in orders if len(years[order]) < _TIMES_AS_MANY_YEARS * len(fewest)]


def years_of(moments: Moments) -> NDArray[np.int64]:
    return moments.astype("datetime64[Y]").astype(np.int64) + 1970
