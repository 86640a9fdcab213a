"""Parquet, with the class names that Hugging Face keeps in its metadata."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

from rubricator.core.formats.cells import DateText, OneLabel
from rubricator.core.formats.columns import ReadOptions, is_own_export
from rubricator.core.formats.input_file import InputFile, check_unpacked_size, unreadable_as
from rubricator.core.formats.jsonl_format import decode
from rubricator.core.formats.native import heading, own_cells, own_columns
from rubricator.core.formats.record import DISPUTED_COLUMN, ExportLayout, Record, Row, RowProblem, Rows, Table

_READ_ROWS = 16
_GROUP_ROWS = 2000
_AS_JSON = {b"rubricator": b"json"}  # marks a column whose values are of several types


def read(file: InputFile, options: ReadOptions) -> Table:
    with _opened(file) as stored:
        schema, length = stored.schema_arrow, stored.metadata.num_rows
        groups = map(stored.metadata.row_group, range(stored.num_row_groups))
        check_unpacked_size(file.name, sum(group.total_byte_size for group in groups), file.size)
        features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    columns = [name for name in schema.names if not name.startswith("__index_level_")]
    in_json, own = {field.name for field in schema if field.metadata == _AS_JSON}, is_own_export(columns)
    times = {field.name for field in schema if str(field.type).startswith(("date", "timestamp"))}
    names = {column: found for column in columns if (found := _class_names(features.get(column)))}

    def row(number: int, values: dict[str, Any]) -> Row | RowProblem:
        try:
            cells = {
                name: decode(value) if name in in_json and value else _plain(value, names.get(name), own)
                for name, value in values.items()
                if value is not None or not own
            }
        except ValueError as error:
            return RowProblem(number, str(error))
        return Row(number, cells | {name: DateText(cells[name]) for name in times if cells.get(name)})

    def rows() -> Rows:
        with _opened(file) as stored:
            batches = stored.iter_batches(_READ_ROWS, columns=columns, use_threads=False)
            for number, values in enumerate(
                (each for batch in batches for each in _with_times_as_text(batch).to_pylist()), 1
            ):
                yield row(number, values)

    return Table(columns, rows, length=length)


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    import pyarrow as arrow
    from pyarrow.parquet import ParquetWriter

    types = dict.fromkeys(
        ("labels", "machine_labels", "unknown_labels", "suggested_labels", DISPUTED_COLUMN),
        arrow.list_(arrow.string()),
    )
    types |= {
        "confidence": arrow.list_(arrow.float64()),
        "flagged_for_review": arrow.bool_(),
        "drawn_at_random": arrow.bool_(),
    }
    plain = {"str": arrow.string(), "int": arrow.int64(), "float": arrow.float64(), "bool": arrow.bool_()}
    typed = {name: plain.get("+".join(kinds)) for name, kinds in layout.meta_columns.items()}
    schema = arrow.schema(
        [arrow.field(name, types.get(name, arrow.string())) for name in own_columns(layout)]
        + [
            arrow.field(heading(name), arrow.string(), metadata=_AS_JSON)
            if kind is None
            else arrow.field(heading(name), kind)
            for name, kind in typed.items()
        ]
    )

    def row(record: Record) -> dict[str, Any]:
        meta = {
            heading(name): json.dumps(value, ensure_ascii=False) if typed[name] is None else value
            for name, value in record.meta.items()
        }
        return own_cells(record, layout) | meta

    rows = map(row, records)
    with ParquetWriter(out, schema) as writer:
        while group := list(islice(rows, _GROUP_ROWS)):
            writer.write_table(arrow.Table.from_pylist(group, schema))


def write_rows(out: IO[bytes], rows: Iterable[Sequence[Any]]) -> None:
    """The first row holds the headings. A column whose values are of several types becomes text."""
    import pyarrow as arrow
    from pyarrow.parquet import write_table

    def array(values: Sequence[Any]) -> Any:
        try:
            return arrow.array([None if value == "" else value for value in values])
        except (arrow.ArrowException, OverflowError):
            return arrow.array([None if value is None else str(value) for value in values])

    write_table(arrow.table({name: array(values) for name, *values in zip(*rows, strict=True)}), out)


@contextmanager
def _opened(file: InputFile) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    with file.open_to_seek() as stored, unreadable_as("Parquet", file):
        yield ParquetFile(stored, buffer_size=2**20, pre_buffer=False)


def _with_times_as_text(batch: Any) -> Any:
    """Python's own times cannot hold nanoseconds."""
    import pyarrow as arrow

    times = (
        field.with_type(arrow.string()) if arrow.types.is_timestamp(field.type) else field for field in batch.schema
    )
    return batch.cast(arrow.schema(times))


def _class_names(feature: Any) -> list[str] | None:
    while isinstance(feature, list | dict) and feature:
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
            return list(map(str, feature.get("names") or ()))
        feature = feature[0] if isinstance(feature, list) else feature.get("feature")
    return None


def _plain(value: Any, class_names: list[str] | None, exact: bool) -> Any:
    """As JSON can hold it."""
    if isinstance(value, list | tuple):
        return [_plain(item, class_names, exact) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item, None, exact) for key, item in value.items()}
    if class_names and isinstance(value, int):
        if not -1 <= value < len(class_names):
            raise ValueError(f"the class {value}, where the file names only {len(class_names)}")
        return None if value == -1 else OneLabel(class_names[value])
    if isinstance(value, float):
        # pandas turns a column of whole numbers into floats if it has a gap.
        return None if not math.isfinite(value) else int(value) if value.is_integer() and not exact else value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value if value is None or isinstance(value, str | int) else str(value)
