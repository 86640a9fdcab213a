"""A cell as the project stores it: JSON that keeps its value, its type and its number format.

A text, a number, a truth value, a list or nothing stands for itself. Any other cell is an object with some of the keys
`value`, `type`, `format` and `arrow`. One with no `value` is the document's text, or the `span` of it.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import Any

from rubricator.core.formats.cells import DateText, ErrorValue, WrittenNumber

_PLAIN_DIGITS = re.compile(r"(0+)(?:\.(0+))?")
_DURATION = re.compile(r"(?:(-?\d+) days?, )?(\d+):(\d\d):([\d.]+)")
_NO_FRACTION = re.compile(r"(?<=:\d\d)\.0+(?!\d)")


class CellType(StrEnum):
    """Of a value that JSON holds as text."""

    DATE = "date"
    DATETIME = "datetime"
    TIME = "time"
    DURATION = "duration"
    DECIMAL = "decimal"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class Cell:
    """What a writer is given for a cell that is more than a plain value."""

    value: Any  # as JSON holds it
    type: str | None = None
    number_format: str = ""
    arrow: Any = None  # the value in a Parquet file, where `value` does not tell it exactly

    @property
    def native(self) -> Any:
        """As a Python object. A time with a zone stays text, as does whatever Python cannot hold."""
        with suppress(ValueError, ArithmeticError):
            made = _FROM_TEXT[self.type](self.value) if self.type else self.value
            if getattr(made, "tzinfo", None) is None:
                return made
        return self.value


def _duration(written: str) -> timedelta:
    if not (found := _DURATION.fullmatch(written)):
        raise ValueError(written)
    return timedelta(int(found[1] or 0), hours=int(found[2]), minutes=int(found[3]), seconds=float(found[4]))


_FROM_TEXT: dict[str, Callable[[str], Any]] = {
    CellType.DATE: date.fromisoformat,
    CellType.DATETIME: datetime.fromisoformat,
    CellType.TIME: time.fromisoformat,
    CellType.DURATION: _duration,
    CellType.DECIMAL: Decimal,
    CellType.ERROR: ErrorValue,
}
_TYPES: dict[type, str] = {
    date: CellType.DATE.value,
    datetime: CellType.DATETIME.value,
    time: CellType.TIME.value,
    timedelta: CellType.DURATION.value,
    ErrorValue: CellType.ERROR.value,
}
_PLAIN = {str, int, float, bool, list, type(None)}


def stored(value: Any, number_format: str = "") -> Any:
    kind = type(value)
    if kind in _PLAIN and not number_format:
        return value
    cell = {"value": value}
    if kind in _TYPES:
        cell = {"value": str(value), "type": _TYPES[kind]}
    elif kind is DateText:
        is_day = len(value) == len("2026-03-31")
        cell = {"value": str(value), "type": _TYPES[time if value[2:3] == ":" else date if is_day else datetime]}
    elif kind is WrittenNumber:
        padded = "0." + "0" * len(value.written.partition(".")[2])
        if value.written == repr(float(value)) or as_shown(value, padded) != value.written:
            return float(value)
        cell, number_format = {"value": float(value)}, padded
    elif kind is not dict and not number_format:
        return value
    return cell | {"format": number_format} if number_format else cell


def with_text(cell: Any, text: str) -> Any:
    """The cell, no longer referring to its document's text."""
    if type(cell) is not dict or "value" in cell:
        return cell
    return stored(text[slice(*cell["span"])] if "span" in cell else text, cell.get("format", ""))


def for_writing(cell: Any) -> Any:
    if type(cell) is not dict:
        return cell
    return Cell(cell["value"], cell.get("type"), cell.get("format", ""), cell.get("arrow"))


def as_value(cell: Any) -> Any:
    """As a document's column holds it."""
    if type(cell) is not dict:
        return "" if cell is None else cell
    if "type" in cell:
        return as_written(cell)
    shown = as_shown(cell["value"], cell.get("format", ""))
    return shown if shown and "." not in shown and shown != str(cell["value"]) else cell["value"]


def as_written(cell: Any) -> str:
    """As a CSV file holds it. Two cells are the same if this is, whichever formats they came in."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, dict):
        cell = for_writing(cell)
    if not isinstance(cell, Cell):
        return _plain_text(cell)
    if cell.type in (CellType.DATETIME, CellType.TIME):
        return _NO_FRACTION.sub("", cell.value).removesuffix(" 00:00:00")
    return as_shown(cell.value, cell.number_format) or _plain_text(cell.value)


def as_shown(value: Any, number_format: str) -> str | None:
    """A number's spelling, if its format only pads it with zeros, as in 007 and 1.10."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    shown = _PLAIN_DIGITS.fullmatch(number_format)
    written = shown and f"{value:0{len(shown[0])}.{len(shown[2] or '')}f}"
    return written if written and float(written) == value else None


def _plain_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        value = int(value)
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
