"""Many ids into and out of SQL at once, with no Python object for each."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, CompoundSelect, Connection, Select, func, select

Ids = NDArray[np.int64]

FEW = 20_000  # looking up this many rows one by one is quicker than a pass over an index of a million


def id_array(connection: Connection, query: Select[Any] | CompoundSelect[Any]) -> Ids:
    """The query's one column, in its order."""
    return parse_ids(connection.scalar(select(func.group_concat(query.subquery().c[0]))))


def parse_ids(joined: str | None) -> Ids:
    return np.fromstring(joined, np.int64, sep=",") if joined else np.zeros(0, np.int64)


def among(column: ColumnElement[int], ids: Ids | Sequence[int]) -> ColumnElement[bool]:
    listed = json.dumps(np.asarray(ids, np.int64).tolist())
    return column.in_(select(func.json_each(listed).table_valued("value").c.value))


def without_repeats(ids: Ids) -> Ids:
    """Each stays where it first was."""
    return ids[np.sort(np.unique(ids, return_index=True)[1])]
