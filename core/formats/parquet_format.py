"""Parquet, with the class names that Hugging Face keeps in its metadata."""

import json
import math
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, starmap
from tempfile import TemporaryFile
from typing import IO, Any

from rubricator.core.formats.cells import DateText, OneLabel
from rubricator.core.formats.grid import distinct
from rubricator.core.formats.input_file import InputFile, check_unpacked_size, unreadable_as
from rubricator.core.formats.jsonl_format import decode
from rubricator.core.formats.native import is_own_export, meta_headings, own_cells, own_columns
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import (
    BULK_COLUMN,
    DISPUTED_COLUMN,
    DRAWN_SENTIMENTS,
    MACHINE_SENTIMENT,
    NO_LABEL_COLUMN,
    OPEN_COLUMN,
    SENTIMENT,
    ExportLayout,
    Record,
    Row,
    RowProblem,
    Table,
)
from rubricator.core.formats.stored_cells import CellType

_READ_ROWS = 16
_GROUP_ROWS = 2000
_FEATURES = b"huggingface"
_AS_JSON = {b"rubricator": b"json"}  # marks a column whose values are of several types


def read(file: InputFile, options: ReadOptions) -> Table:
    import pyarrow as arrow

    from rubricator.core.formats.arrow_columns import exact_type, schema_as_text

    with _opened(file) as stored:
        whole, length = stored.schema_arrow, stored.metadata.num_rows
        groups = map(stored.metadata.row_group, range(stored.num_row_groups))
        check_unpacked_size(file.name, sum(group.total_byte_size for group in groups), file.size)
        features = json.loads((whole.metadata or {}).get(_FEATURES, "{}")).get("info", {}).get("features", {})
    places = [place for place, name in enumerate(whole.names) if not name.startswith("__index_level_")]
    fields = list(map(whole.field, places))
    columns = [field.name for field in fields]
    columns, own = columns if len(set(columns)) == len(columns) else distinct(columns), is_own_export(columns)
    readers = [_cell_reader(field, _class_names(features.get(field.name)), own) for field in fields]
    exact_types = [exact_type(field.type) for field in fields]
    described = {key: value for key, value in (whole.metadata or {}).items() if key == _FEATURES}
    schema = arrow.schema(map(arrow.Field.with_name, fields, columns), described)

    def row(number: int, values: Sequence[Any]) -> Row | RowProblem:
        try:
            pairs = [read(value) for read, value in zip(readers, values, strict=True)]
        except ValueError as error:
            return RowProblem(number, str(error), cells=[_plain(value, None, True) for value in values])
        named = zip(columns, values, pairs, strict=True)
        cells = {name: pair[0] for name, value, pair in named if value is not None or not own}
        return Row(number, cells, "", [pair[1] for pair in pairs])

    def values() -> Iterator[Sequence[Any]]:
        with _opened(file) as stored:
            for batch in stored.iter_batches(_READ_ROWS, use_threads=False):
                arrays = zip(map(batch.column, places), exact_types, strict=True)
                lists = ((each if each.type == kind else each.cast(kind)).to_pylist() for each, kind in arrays)
                yield from zip(*lists, strict=True)

    return Table(
        columns, lambda: starmap(row, enumerate(values(), 1)), length=length, arrow_schema=schema_as_text(schema)
    )


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    import pyarrow as arrow
    from pyarrow.parquet import ParquetWriter

    types = dict.fromkeys(
        ("labels", "machine_labels", "unknown_labels", "suggested_labels", DISPUTED_COLUMN, BULK_COLUMN, OPEN_COLUMN),
        arrow.list_(arrow.string()),
    )
    types |= {
        NO_LABEL_COLUMN: arrow.bool_(),
        "confidence": arrow.list_(arrow.float64()),
        "flagged_for_review": arrow.bool_(),
        "drawn_at_random": arrow.bool_(),
    }
    types |= dict.fromkeys((SENTIMENT, MACHINE_SENTIMENT), arrow.map_(arrow.string(), arrow.string()))
    types[DRAWN_SENTIMENTS], headings = arrow.list_(arrow.string()), meta_headings(layout)
    plain = {"str": arrow.string(), "int": arrow.int64(), "float": arrow.float64(), "bool": arrow.bool_()}
    typed = {name: plain.get("+".join(kinds)) for name, kinds in layout.meta_columns.items()}
    schema = arrow.schema(
        [arrow.field(name, types.get(name, arrow.string())) for name in own_columns(layout)]
        + [
            arrow.field(headings[name], arrow.string(), metadata=_AS_JSON)
            if kind is None
            else arrow.field(headings[name], kind)
            for name, kind in typed.items()
        ]
    )

    def row(record: Record) -> dict[str, Any]:
        meta = {
            headings[name]: json.dumps(value, ensure_ascii=False) if typed[name] is None else value
            for name, value in record.meta.items()
        }
        return own_cells(record, layout) | meta

    rows = map(row, records)
    with ParquetWriter(out, schema) as writer:
        while group := list(islice(rows, _GROUP_ROWS)):
            writer.write_table(arrow.Table.from_pylist(group, schema))


def write_rows(out: IO[bytes], rows: Iterable[Sequence[Any]], schemas: Sequence[str] = ()) -> None:
    """The first row holds the headings. A column has its type from the first of `schemas` that names it, if it fits.

    Otherwise its values give its type, and it is text if they are of several.
    """
    import pyarrow as arrow
    from pyarrow.parquet import ParquetWriter

    from rubricator.core.formats.arrow_columns import ColumnBuilder, schema_from_text

    rows, originals = iter(rows), list(map(schema_from_text, schemas))
    headings, types = next(rows), {field.name: field.type for schema in reversed(originals) for field in schema}
    builders, groups = [ColumnBuilder(types.get(name)) for name in headings], 0
    with TemporaryFile() as spool:
        while group := list(zip(*islice(rows, _GROUP_ROWS), strict=True)):
            for builder, cells in zip(builders, group, strict=True):
                builder.see(cells)
            pickle.dump(group, spool)
            groups += 1
        spool.seek(0)
        fields = [(name, builder.type) for name, builder in zip(headings, builders, strict=True)]
        schema = arrow.schema(fields, originals[0].metadata if len(set(schemas)) == 1 else None)
        with ParquetWriter(out, schema) as writer:
            for _ in range(groups):
                arrays = list(map(ColumnBuilder.array, builders, pickle.load(spool)))
                writer.write_table(arrow.Table.from_arrays(arrays, schema=schema))


@contextmanager
def _opened(file: InputFile) -> Iterator[Any]:
    """Spark's INT96 times are read in microseconds, since in nanoseconds the year 9999 would wrap round to 1816."""
    from pyarrow.parquet import ParquetFile

    with file.open_to_seek() as stored, unreadable_as("Parquet", file):
        yield ParquetFile(stored, buffer_size=2**20, pre_buffer=False, coerce_int96_timestamp_unit="us")


def _cell_reader(field: Any, class_names: list[str] | None, own: bool) -> Callable[[Any], tuple[Any, Any]]:
    """From a value of the column's exact type to the cell as it is read, and as it is stored."""
    from rubricator.core.formats.arrow_columns import as_json, cell_type, clock_text

    kind, in_json = cell_type(field.type), field.metadata == _AS_JSON

    def read(value: Any) -> tuple[Any, Any]:
        if value is None:
            return None, None
        if kind in (CellType.DURATION, CellType.TIME):
            return (written := clock_text(value, field.type)), {"value": written, "type": kind, "arrow": value}
        if kind:
            return (value if kind == CellType.DECIMAL else DateText(value)), {"value": value, "type": kind}
        cell = decode(value) if in_json and value else _plain(value, class_names, own)
        if cell == value and not isinstance(value, list | dict):
            return cell, value
        return cell, {"value": cell, "arrow": as_json(value)}

    return read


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
