"""Writing any rows under their headings, in the format that a file's name asks for."""

import gzip
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, cast

from rubricator.core.errors import RubricatorError, explain_os_errors
from rubricator.core.files import replacing
from rubricator.core.formats import (
    WRITERS,
    csv_format,
    excel_format,
    json_format,
    jsonl_format,
    parquet_format,
    writer_for,
)
from rubricator.core.formats.native import flat_cells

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
    number_formats: Mapping[int, str] | None = None,
) -> None:
    """The first row holds the headings. The target is replaced only by a whole table."""
    name = table_format(target, format_name)
    with explain_os_errors(f"write {target}"), replacing(target) as draft, ExitStack() as files:
        out: IO[bytes] = files.enter_context(draft.open("wb"))
        if target.suffix.lower() == ".gz":
            out = cast(IO[bytes], files.enter_context(gzip.GzipFile("", "wb", fileobj=out)))
        match name:
            case "csv" | "tsv":
                csv_format.write_rows(out, map(flat_cells, rows), "\t" if name == "tsv" else delimiter)
            case "excel":
                excel_format.write_rows(
                    out, map(flat_cells, rows), title=title, widths=widths, number_formats=number_formats
                )
            case "parquet":
                parquet_format.write_rows(out, rows)
            case "jsonl":
                jsonl_format.write_lines(out, _objects(rows))
            case _:
                json_format.write_list(out, _objects(rows))


def _objects(rows: Iterable[Sequence[Any]]) -> Iterator[dict[str, Any]]:
    rows = iter(rows)
    headings = next(rows)
    return (dict(zip(headings, row, strict=True)) for row in rows)
