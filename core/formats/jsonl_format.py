"""JSON Lines: one object a line."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

from rubricator.core.formats.cells import WrittenNumber
from rubricator.core.formats.column_guess import TOOL_KEYS
from rubricator.core.formats.native import own_cells
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import ExportLayout, Record, Row, RowProblem, Rows, Table, columns_of, sample_of
from rubricator.core.formats.text_file import TextFile, write_text
from rubricator.core.util.errors import RubricatorError

MAX_NESTING = 100
TOO_DEEP = f"JSON nested over {MAX_NESTING} levels deep"
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def _number(written: str) -> WrittenNumber | str:
    """One too large for a float stays text, since JSON has no infinity to write it back as."""
    return number if math.isfinite(number := WrittenNumber(written)) else written


DECODER = json.JSONDecoder(parse_float=_number, parse_constant=lambda _: None, strict=False)


def read_text(text: TextFile, options: ReadOptions) -> Table:
    def rows() -> Rows:
        return (_parse(text, number, line) for number, line in enumerate(text.lines(), 1) if line.strip())

    columns = columns_of(sample := sample_of(rows()))
    if not columns:
        first = next(rows(), None)
        fault = f" Row {first.row}: {first.reason}." if isinstance(first, RowProblem) else ""
        raise RubricatorError(f"{text.name} is not JSON Lines: each line must hold one whole object, {{...}}.{fault}")
    if any(islice(text.lines(), len(sample), None)):
        for line, keys in later_keys(text.lines(), columns, options):
            if isinstance(row := _parse(text, 0, line), Row):
                columns += sorted(keys & set(row.cells))
    return Table(columns, rows, encoding=text.encoding)


def later_keys(pieces: Iterable[str], known: Iterable[str], options: ReadOptions) -> Iterator[tuple[str, set[str]]]:
    """Labels may begin far down a file. Looking for their key is many times quicker than parsing all of it."""
    sought = re.compile('"((?i:' + "|".join(map(re.escape, (*options.expected_keys, *TOOL_KEYS))) + r'))"\s*:')
    seen = set(known)
    for piece in pieces:
        if new := set(sought.findall(piece)) - seen:
            seen |= new
            yield piece, new


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    write_lines(out, (native_object(record, layout) for record in records))


def native_object(record: Record, layout: ExportLayout) -> dict[str, Any]:
    cells = own_cells(record, layout)
    return dict(islice(cells.items(), 5)) | {"meta": record.meta} | cells


def write_lines(out: IO[bytes], values: Iterable[Any]) -> None:
    write_text(out, (json_line(value) + "\n" for value in values))


def json_line(value: Any) -> str:
    """Readable in any script, with the characters escaped that some readers take for line ends."""
    return re.sub("[\x85\u2028\u2029]", lambda end: f"\\u{ord(end[0]):04x}", json.dumps(value, ensure_ascii=False))


def decode(written: str) -> Any:
    """Raises ValueError with a reason that can be shown."""
    try:
        return storable(DECODER.decode(written), written)
    except RecursionError as error:
        raise ValueError(TOO_DEEP) from error
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON ({error.msg})") from error


def storable(value: Any, written: str) -> Any:
    if written.count("[") + written.count("{") > MAX_NESTING:
        level = [value]
        for _ in range(MAX_NESTING):
            inner = (
                each.values() if isinstance(each, dict) else each for each in level if isinstance(each, list | dict)
            )
            level = [item for items in inner for item in items if isinstance(item, list | dict)]
        if level:
            raise ValueError(TOO_DEEP)
    return _without_half_characters(value) if _SURROGATE_ESCAPE.search(written) else value


def _parse(text: TextFile, number: int, line: str) -> Row | RowProblem:
    if fault := text.fault_in(line):
        return RowProblem(number, fault)
    try:
        value = decode(line)
    except ValueError as error:
        return RowProblem(number, str(error))
    return Row(number, value) if isinstance(value, dict) else RowProblem(number, "not a JSON object")


def _without_half_characters(value: Any) -> Any:
    """Half of an emoji, left by a tool that cut a text short, can be neither stored nor tokenized."""
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, list):
        return [_without_half_characters(item) for item in value]
    if isinstance(value, dict):
        return {_without_half_characters(key): _without_half_characters(item) for key, item in value.items()}
    return value
