"""What the tools' readers share."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rubricator.core.errors import RubricatorError
from rubricator.core.formats.jsonl_format import decode
from rubricator.core.formats.record import Row, RowProblem, Rows

Cells = dict[str, Any]


def converted(rows: Rows, tool: str, convert: Callable[[Cells], Cells]) -> Rows:
    """A row of another shape than the tool writes is a bad row, and no more."""
    for row in rows:
        try:
            yield replace(row, cells=convert(row.cells)) if isinstance(row, Row) else row
        except RubricatorError as error:
            yield RowProblem(_number(row), str(error))
        except (AttributeError, KeyError, TypeError, ValueError):
            yield RowProblem(_number(row), f"not what {tool} writes")


def without(cells: Cells, names: Collection[str]) -> Cells:
    return {name: cell for name, cell in cells.items() if name not in names}


def structured(cell: Any) -> Any:
    """A CSV export holds lists and objects as JSON."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with suppress(ValueError):
            return decode(cell)
    return cell


def _number(row: Row | RowProblem) -> int:
    return row.number if isinstance(row, Row) else row.row
