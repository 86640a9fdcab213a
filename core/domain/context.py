"""The columns that a text must be read with, such as the question that it answers."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

CONTEXT_COLUMNS = "context_columns"  # a setting


def context_of(meta: Mapping[str, Any], columns: Sequence[str]) -> str:
    """The values of those columns, one a line. A row gives the same from a CSV file, a workbook and the project."""
    return "\n".join(filter(None, (_written(_value(meta, name)) for name in columns)))


def _value(meta: Mapping[str, Any], name: str) -> Any:
    """A later file may spell the heading in another case."""
    if name in meta:
        return meta[name]
    return next((value for key, value in meta.items() if key.strip().casefold() == name.strip().casefold()), None)


def _written(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value.strip() if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
