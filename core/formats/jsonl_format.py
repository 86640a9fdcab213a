"""JSON Lines: one object a line."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TextIO

from rubricator.core.errors import RubricatorError
from rubricator.core.formats.cells import WrittenNumber
from rubricator.core.formats.record import ExportLayout, Record, Row, RowProblem, Table
from rubricator.core.formats.text_file import TextFile
from rubricator.core.labels import format_path

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SAMPLE_ROWS = 1000


def _number(written: str) -> WrittenNumber | str:
    """One too large for a float stays text, since JSON has no infinity to write it back as."""
    return number if math.isfinite(number := WrittenNumber(written)) else written


_DECODER = json.JSONDecoder(parse_float=_number, parse_constant=lambda _: None, strict=False)


def read(file: TextFile, expected: Sequence[str]) -> Table:
    def rows() -> Iterator[Row | RowProblem]:
        return (_parse(number, line) for number, line in enumerate(file.lines(), 1) if line.strip())

    sample = list(islice(rows(), _SAMPLE_ROWS))
    columns = list(dict.fromkeys(key for row in sample if isinstance(row, Row) for key in row.cells))
    if not columns:
        raise RubricatorError(f"{file.path.name} is not JSON Lines: each line must hold one whole object, {{...}}.")
    if len(sample) == _SAMPLE_ROWS:
        # Labels may begin far down a file. Looking for the key is many times quicker than parsing every line.
        missing = re.compile('"(' + "|".join(map(re.escape, expected)) + r')"\s*:', re.IGNORECASE)
        seen = set(columns)
        for number, line in enumerate(file.lines(), 1):
            if new := set(missing.findall(line)) - seen:
                seen |= new
                if isinstance(row := _parse(number, line), Row):
                    columns += sorted(new & set(row.cells))
    return Table(columns, rows)


def write(out: TextIO, records: Iterable[Record], layout: ExportLayout) -> None:
    for record in records:
        line: dict[str, Any] = {
            "id": record.id,
            "text": record.text,
            "labels": list(map(format_path, record.labels)),
            "machine_labels": list(map(format_path, record.machine_labels)),
            "state": record.state,
            "meta": record.meta,
        }
        if record.unknown_labels:
            line["unknown_labels"] = list(map(format_path, record.unknown_labels))
        if record.annotator:
            line["annotator"] = record.annotator
        if layout.predictions:
            line["suggested_labels"] = list(map(format_path, record.suggested))
            line["confidence"] = [round(score, 4) for score in record.suggested.values()]
        out.write(json_line(line | record.marks) + "\n")


def json_line(value: Any) -> str:
    """Readable in any script, with the characters escaped that some readers take for line ends."""
    return re.sub("[\x85\u2028\u2029]", lambda end: f"\\u{ord(end[0]):04x}", json.dumps(value, ensure_ascii=False))


def _parse(number: int, line: str) -> Row | RowProblem:
    try:
        value = _DECODER.decode(line)
        if _SURROGATE_ESCAPE.search(line):
            value = _without_half_characters(value)
    except RecursionError:
        return RowProblem(number, "JSON nested too deeply")
    except ValueError as error:
        return RowProblem(number, f"not valid JSON ({getattr(error, 'msg', error)})")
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
