"""Ranges of numbers and of dates, over values as people's files write them."""

import math
import re
from collections.abc import Callable, Collection

from rubricator.core.dates import read_dates
from rubricator.core.errors import RubricatorError
from rubricator.core.filters import ColumnFilter

Key = tuple[float, ...]  # a number, or as much as is known of a year, a month and a day

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)
_DECORATION = re.compile(r"[\s$€£¥%'’]")
_WITH_COMMA = re.compile(r"[-+]?\d[\d.]*,\d[\d.,]*")
_COMMA_GROUPS, _COMMA_IS_POINT = re.compile(r",\d{3}[.,]|\.(\d\d?|\d{4,})$"), re.compile(r"\.\d{3},|,(\d\d?|\d{4,})$")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](0?[1-9]|1[0-2])(?:[-/.](0?[1-9]|[12]\d|3[01]))?(?:$|[ t])", re.IGNORECASE)


def values_in_range(values: Collection[str], wanted: ColumnFilter, day_first: bool | None = None) -> set[str]:
    """The column holds numbers or dates, whichever more of its values are. Its other values are in no range."""
    as_number = _number_reader(values, wanted.column)
    numbers = {value: key for value in values if (key := as_number(value))}
    days = read_dates([value for value in values if value not in numbers], wanted.column, day_first)
    dates: dict[str, Key] = {value: (day.year, day.month, day.day) for value, day in days.items()}
    if not (numbers or dates):
        raise RubricatorError(
            f"The column '{wanted.column}' holds no numbers such as 1250.5, and no dates such as 2026-03-31."
        )
    are_dates = len(dates) > len(numbers)
    low, high = (_bound(written.strip(), wanted.column, are_dates) for written in (wanted.value, wanted.upper))
    # A bound of "2026-03" takes in all of March.
    return {
        value for value, key in (dates if are_dates else numbers).items() if low <= key and key[: len(high)] <= high
    }


def _bound(written: str, column: str, is_date: bool) -> Key:
    if not written:
        return ()
    key = _number(written) if not is_date or re.fullmatch(r"\d{4}", written) else _year_first(written)
    if key is None:
        kind = "dates. Write a date year first, such as 2026-03-31" if is_date else "numbers. Write one such as 1250.5"
        raise RubricatorError(f"'{written}' cannot be compared with '{column}', which holds {kind}.")
    return key


def _number(written: str) -> Key | None:
    return (number,) if _NUMBER.fullmatch(written) and math.isfinite(number := float(written)) else None


def _number_reader(values: Collection[str], column: str) -> Callable[[str], Key | None]:
    """The column's own values say what the comma in 6,200 means. If they cannot, nothing is guessed."""
    bare = [each for value in values if _WITH_COMMA.fullmatch(each := _DECORATION.sub("", value)) or _number(each)]
    groups, is_point = (any(map(sign.search, bare)) for sign in (_COMMA_GROUPS, _COMMA_IS_POINT))
    if groups == is_point and (unclear := next((each for each in bare if "," in each), None)):
        raise RubricatorError(
            f"In the numbers of '{column}', such as {unclear}, a comma may mark thousands or decimals. "
            "Write them like 1250.5 in your file, and import it again."
        )
    plain = str.maketrans({".": "", ",": "."} if is_point else {",": ""})

    def read(written: str) -> Key | None:
        digits = _DECORATION.sub("", written)
        return _number(digits.translate(plain)) if _NUMBER.fullmatch(digits) or _WITH_COMMA.fullmatch(digits) else None

    return read


def _year_first(written: str) -> Key | None:
    found = _YEAR_FIRST.match(written)
    return tuple(int(part) for part in found.groups() if part) if found else None
