"""Writing any rows under their headings, in the format that a file's name asks for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rubricator.core.formats import WRITERS, csv_format, json_format, jsonl_format, parquet_format, writer_for
from rubricator.core.formats.grid import distinct
from rubricator.core.formats.native import flat_cells
from rubricator.core.formats.stored_cells import Cell, as_written
from rubricator.core.formats.workbook_writer import Sheet, write_workbook
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.files import writing

TABLE_FORMATS = ("csv", "excel", "jsonl", "json", "tsv", "parquet")


def table_format(target: Path, named: str | None = None) -> str:
    writer = writer_for(target, named)
    for name in TABLE_FORMATS:
        if WRITERS[name] is writer:
            return name
    raise RubricatorError(f"{writer.title}'s format has no columns. Choose CSV, TSV, Excel, JSON, JSONL or Parquet.")


def save_table(
    target: Path,
    rows: Iterable[Sequence[Any]],
    format_name: str | None = None,
    *,
    title: str = "Table",
    delimiter: str = ",",
    widths: Mapping[int, int] | None = None,
    arrow_schemas: Sequence[str] = (),
    further_sheets: Sequence[Sheet] = (),
) -> None:
    """The first row holds the headings. A cell may be a `Cell`. The target is replaced only by a whole table."""
    name = table_format(target, format_name)
    with writing(target) as out:
        match name:
            case "csv" | "tsv":
                csv_format.write_rows(
                    out, (list(map(as_written, row)) for row in rows), "\t" if name == "tsv" else delimiter
                )
            case "excel":
                write_workbook(out, Sheet(title, map(flat_cells, rows), widths or {}), *further_sheets)
            case "parquet":
                parquet_format.write_rows(out, _with_distinct_headings(rows), arrow_schemas)
            case "jsonl":
                jsonl_format.write_lines(out, _objects(rows))
            case _:
                json_format.write_list(out, _objects(rows))


def _with_distinct_headings(rows: Iterable[Sequence[Any]]) -> Iterator[Sequence[Any]]:
    """For formats that know a column by its name."""
    rows = iter(rows)
    headings = list(map(as_written, next(rows)))
    yield headings if len(set(headings)) == len(headings) and all(headings) else distinct(headings)
    yield from rows


def _objects(rows: Iterable[Sequence[Any]]) -> Iterator[dict[str, Any]]:
    rows = _with_distinct_headings(rows)
    headings = next(rows)
    return (
        {name: cell.value if isinstance(cell, Cell) else cell for name, cell in zip(headings, row, strict=True)}
        for row in rows
    )
