"""A variable of an SPSS or Stata file, which says what its stored codes mean."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from rubricator.core.formats.cells import DateText

_SPSS_EPOCH = datetime(1582, 10, 14)
_STATA_EPOCH = datetime(1960, 1, 1)
_LARGEST_WHOLE = 2**53  # above it, a double's last digits mean nothing


def _moment(epoch: datetime, seconds: float) -> str:
    return str(epoch + timedelta(seconds=round(seconds, 3)))


def _clock(seconds: float) -> str:
    """A time of day, or a duration, which may be longer than a day."""
    minutes, milliseconds = divmod(round(abs(seconds) * 1000), 60_000)
    return f"{'-' * (seconds < 0)}{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}".removesuffix(".000")


def _period(count: float, a_year: int, *, months: int = 0, days: int = 0) -> str:
    """Stata counts weeks, months, quarters and half-years from 1960. Each is given as its first day."""
    years, place = divmod(int(count), a_year)
    return str(datetime(_STATA_EPOCH.year + years, 1 + place * months, 1).date() + timedelta(days=place * days))


# By how a variable's display format starts. The first that fits is taken.
_DATES: dict[str, Callable[[float], str]] = {
    r"DATETIME|YMDHMS": lambda seconds: _moment(_SPSS_EPOCH, seconds),
    r"[AEJS]?DATE|MOYR|QYR|WKYR": lambda seconds: _moment(_SPSS_EPOCH, seconds)[:10],
    r"[DM]?TIME": _clock,
    r"%-?t[cC][Hh][HhMSs:.+_!AaPm]*$": lambda milliseconds: _moment(_STATA_EPOCH, milliseconds / 1000)[11:],
    r"%-?t[cC]": lambda milliseconds: _moment(_STATA_EPOCH, milliseconds / 1000),
    r"%-?t?d": lambda days: str(_STATA_EPOCH.date() + timedelta(days=days)),
    r"%-?tw": lambda weeks: _period(weeks, 52, days=7),
    r"%-?tm": lambda months: _period(months, 12, months=1),
    r"%-?tq": lambda quarters: _period(quarters, 4, months=3),
    r"%-?th": lambda halves: _period(halves, 2, months=6),
}


class Variable:
    def __init__(self, described: dict[str, Any]) -> None:
        self.name: str = described["name"]
        wording = " ".join(described["wording"].split())
        self.heading = self.name if wording in ("", self.name) else f"{self.name}: {wording}"
        self._storage = described["storage"]
        self.labels = dict(described["labels"])
        self._missing = described["missing"]
        self._date = next((each for start, each in _DATES.items() if re.match(start, described["format"])), None)
        self.is_string = self._storage == "string"

    def cell(self, code: Any) -> Any:
        """A missing code keeps its label, such as Refused, unless it stands in place of a written answer."""
        if code is None or code == "":
            return None
        is_missing = self._missing and any(
            isinstance(low, str) == isinstance(code, str) and low <= code <= high for low, high in self._missing
        )
        if self.is_string:
            return None if is_missing else self.labels.get(code) or code
        if label := self.labels.get(code):
            return label
        if is_missing or isinstance(code, str) or not math.isfinite(code):  # Stata's .a to .z come as letters
            return None
        if self._date:
            with suppress(OverflowError, ValueError):  # a placeholder beyond the calendar stays a number
                return DateText(self._date(code))
        if code == int(code) and abs(code) <= _LARGEST_WHOLE:
            return int(code)
        return _as_typed(code) if self._storage == "float" else code


def _as_typed(single: float) -> float:
    """Stata's default type has four bytes, in which 0.1 is 0.10000000149."""
    import numpy as np

    return float(str(np.float32(single)))
