"""What the tools' readers share."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rubricator.core.formats.jsonl_format import decode
from rubricator.core.formats.record import Row, RowProblem, Rows
from rubricator.core.util.errors import RubricatorError

Cells = dict[str, Any]


def converted(rows: Rows, tool: str, convert: Callable[[Cells], Cells]) -> Rows:
    """A row of another shape than the tool writes is a bad row, and no more."""

    def checked(row: Row) -> Row | RowProblem:
        try:
            return replace(row, cells=convert(row.cells))
        except RubricatorError as error:
            reason = str(error)
        except (AttributeError, KeyError, TypeError, ValueError):
            reason = f"not what {tool} writes"
        return RowProblem(row.number, reason, cells=None if row.stored is None else list(row.stored))

    return (checked(row) if isinstance(row, Row) else row for row in rows)


def without(cells: Cells, names: Collection[str]) -> Cells:
    return {name: cell for name, cell in cells.items() if name not in names}


def structured(cell: Any) -> Any:
    """A CSV export holds lists and objects as JSON."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with suppress(ValueError):
            return decode(cell)
    return cell
