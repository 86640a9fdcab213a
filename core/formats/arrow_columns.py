"""Arrow's columns as stored cells, and stored cells as Arrow's columns again."""

import base64
import math
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

import pyarrow as arrow
from pyarrow import types

from rubricator.core.formats.stored_cells import Cell, CellType, as_written

_TYPES = {
    CellType.DATE: types.is_date,
    CellType.DATETIME: types.is_timestamp,
    CellType.TIME: types.is_time,
    CellType.DURATION: types.is_duration,
    CellType.DECIMAL: types.is_decimal,
}
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_LONG_INTEGER, _INEXACT_AS_FLOAT, _TEXTS = "long", "inexact", "texts"
_INFERRED: list[tuple[set[object], Any]] = [
    ({str}, arrow.string()),
    ({bool}, arrow.bool_()),
    ({int, _INEXACT_AS_FLOAT}, arrow.int64()),
    ({int, float}, arrow.float64()),
    ({date}, arrow.date32()),
    ({date, datetime}, arrow.timestamp("us")),
    ({time}, arrow.time64("us")),
    ({timedelta}, arrow.duration("us")),
    ({_TEXTS}, arrow.list_(arrow.string())),
]


def schema_as_text(schema: Any) -> str:
    return base64.b64encode(schema.serialize().to_pybytes()).decode()


def schema_from_text(written: str) -> Any:
    return arrow.ipc.read_schema(arrow.py_buffer(base64.b64decode(written)))


def exact_type(kind: Any) -> Any:
    """One whose values Python holds without loss, and which casts back. Python's own times have no nanoseconds."""
    if isinstance(kind, arrow.BaseExtensionType):
        return exact_type(kind.storage_type)
    if types.is_dictionary(kind):
        return exact_type(kind.value_type)
    if types.is_duration(kind) or types.is_time(kind):
        return arrow.int32() if types.is_time32(kind) else arrow.int64()
    if types.is_temporal(kind) or types.is_decimal(kind):
        return arrow.string()
    if types.is_map(kind):
        return arrow.map_(exact_type(kind.key_type), exact_type(kind.item_type))
    if types.is_struct(kind):
        return arrow.struct([field.with_type(exact_type(field.type)) for field in kind])
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        return arrow.list_(exact_type(kind.value_type))
    return arrow.float64() if types.is_floating(kind) else kind


def cell_type(kind: Any) -> str | None:
    return next((name.value for name, is_such in _TYPES.items() if is_such(kind)), None)


def clock_text(count: int, kind: Any) -> str:
    """Of a duration or a time of day, from its number of units."""
    length = timedelta(microseconds=count * 10**6 // _PER_SECOND[kind.unit])
    return str(length if types.is_duration(kind) else (datetime.min + length).time())


def as_json(value: Any) -> Any:
    """What JSON lacks becomes an object whose only key names it."""
    if isinstance(value, list):
        return list(map(as_json, value))
    if isinstance(value, dict):
        return {"struct": {key: as_json(item) for key, item in value.items()}}
    if isinstance(value, tuple):
        return {"pair": list(map(as_json, value))}
    if isinstance(value, bytes):
        return {"bytes": base64.b64encode(value).decode()}
    return {"float": str(value)} if isinstance(value, float) and not math.isfinite(value) else value


def _from_json(value: Any) -> Any:
    match value:
        case list():
            return list(map(_from_json, value))
        case {"struct": items}:
            return {key: _from_json(item) for key, item in items.items()}
        case {"pair": pair}:
            return tuple(map(_from_json, pair))
        case {"bytes": written}:
            return base64.b64decode(written)
        case {"float": written}:
            return float(written)
    return value


class ColumnBuilder:
    """It sees all of a column's cells before it builds any part, since one late value may change the type."""

    def __init__(self, original: Any = None) -> None:
        """`original` is the type that the column had in the Parquet file that it came from."""
        self._original = original
        self._kinds: set[object] = set()

    def see(self, cells: Sequence[Any]) -> None:
        self._kinds.update(_kind_of(value) for cell in cells if (value := _native(cell)) not in (None, ""))
        try:
            if self._original is not None:
                self.array(cells)
        except (arrow.ArrowException, OverflowError, TypeError):  # another file gave it other values
            self._original = None

    @property
    def type(self) -> Any:
        if self._original is not None:
            return self._original
        return next((kind for allowed, kind in _INFERRED if self._kinds <= allowed), arrow.string())

    def array(self, cells: Sequence[Any]) -> Any:
        kind = self.type
        if self._original is not None:
            exact = arrow.array(list(map(_exact, cells)), exact_type(kind))
            return (exact.cast(kind.value_type) if types.is_dictionary(kind) else exact).cast(kind)
        if kind == arrow.string():
            return arrow.array([None if cell is None else as_written(cell) for cell in cells], kind)
        values = [None if value == "" else value for value in map(_native, cells)]
        if types.is_timestamp(kind):
            values = [datetime.combine(value, time()) if type(value) is date else value for value in values]
        return arrow.array(values, kind)


def _native(cell: Any) -> Any:
    return cell.native if isinstance(cell, Cell) else cell


def _exact(cell: Any) -> Any:
    if isinstance(cell, Cell):
        return cell.value if cell.arrow is None else _from_json(cell.arrow)
    return cell


def _kind_of(value: Any) -> object:
    if type(value) is int and value.bit_length() > 53:
        return _LONG_INTEGER if value.bit_length() > 63 else _INEXACT_AS_FLOAT
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return _TEXTS
    return type(value)
