"""JSON: a list of objects, read one at a time, or the shapes that data frames are saved in."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import IO, Any

from rubricator.core.formats import jsonl_format
from rubricator.core.formats.headings import column_key
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.json_lists import ListChoice
from rubricator.core.formats.jsonl_format import (
    DECODER,
    TOO_DEEP,
    decode,
    json_line,
    later_keys,
    native_object,
    storable,
)
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import ExportLayout, Record, Row, RowProblem, Rows, Table, columns_of, sample_of
from rubricator.core.formats.text_file import MAX_LINE_CHARACTERS, TextFile, write_text
from rubricator.core.util.errors import RubricatorError

MAX_OBJECT_CHARACTERS = 100_000_000  # of a file that is one object, and so must be read whole
_BODIES = ("text", "body", "content", "abstract", "message")  # an object with one is itself the document
_PIECE = 2**20
_KEY_LENGTH = 100
_BETWEEN = re.compile(r"[\s,]*")


def read(file: InputFile, options: ReadOptions) -> Table:
    """Goes by the content, since `.json` and `.jsonl` are each used for the other."""
    text = TextFile(file, options.encoding)
    with text.open() as content:
        opening = content.read(_PIECE).lstrip("\ufeff \t\r\n")
    if _is_lines(opening, by_name=file.suffix != ".json"):
        return jsonl_format.read_text(text, options)
    choice = ListChoice(options)

    def rows() -> Rows:
        for number, value in enumerate(_values(text, options, choice), 1):
            if isinstance(value, dict | str):
                yield Row(number, value if isinstance(value, dict) else {"text": value})
            else:
                yield RowProblem(number, str(value) if isinstance(value, ValueError) else "not a JSON object")

    columns = dict.fromkeys(columns_of(sample_of(rows())))
    with text.open() as content:
        pieces = pairwise(chain([""], iter(lambda: content.read(_PIECE), "")))
        overlapping = (before[-_KEY_LENGTH:] + piece for before, piece in pieces)
        wanted = {key for _, keys in later_keys(overlapping, columns, options) for key in keys}
    for row in rows() if wanted else ():  # they may be keys of inner objects
        columns |= {name: None for name in row.cells if name in wanted} if isinstance(row, Row) else {}
    if not columns:
        raise RubricatorError(f'{file.name} holds no documents. It should be a list of objects: [{{"text": "..."}}].')
    return Table(list(columns), rows, encoding=text.encoding, sheets=choice.names, notes=choice.notes(file.name))


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    write_list(out, (native_object(record, layout) for record in records))


def write_list(out: IO[bytes], values: Iterable[Any]) -> None:
    out.write(b"[")
    write_text(out, (f"{',' if place else ''}\n{json_line(value)}" for place, value in enumerate(values)))
    out.write(b"\n]\n")


def _is_lines(opening: str, *, by_name: bool) -> bool:
    first, _, rest = opening.replace("\r", "\n").partition("\n")
    if by_name:
        return first.strip() not in ("{", "[") and not re.match(r"\[\s*\{", first)
    with suppress(ValueError):
        return bool(rest.strip()) and isinstance(decode(first), dict)
    return False


def _values(text: TextFile, options: ReadOptions, choice: ListChoice) -> Iterator[Any]:
    """The items of the outer list, or of each outer object. One that cannot be stored comes as a ValueError.

    Streaming parsers such as ijson refuse a whole file for one NaN, which Python writes, or for one bad byte.
    """
    with text.open() as content:
        buffer = content.read(_PIECE).lstrip("\ufeff \t\r\n")
        in_list = buffer.startswith("[")
        place, count, ended = int(in_list), 0, False
        limit = MAX_LINE_CHARACTERS if in_list else MAX_OBJECT_CHARACTERS
        while True:
            place = _BETWEEN.match(buffer, place).end()  # type: ignore[union-attr]
            if in_list and buffer.startswith("]", place):
                if (buffer[place + 1 :] + content.read(_PIECE)).strip():
                    raise RubricatorError(f"{text.name} goes on after its list ends. Keep one list in a file.")
                return
            if ended and place == len(buffer) and not in_list:
                return
            try:
                value, end = DECODER.raw_decode(buffer, place)
            except RecursionError as error:
                raise RubricatorError(f"{text.name} has {TOO_DEEP}.") from error
            except ValueError as error:
                if not ended and len(buffer) - place <= limit:  # the rest of the item may not have been read yet
                    more = content.read(max(_PIECE, min(len(buffer) - place, limit // 4)))
                    buffer, place, ended = buffer[place:] + more, 0, not more
                    continue
                fault = getattr(error, "msg", "a number that is too long")
                too_long = "" if ended else f", or that item has over {limit:,} characters"
                raise RubricatorError(
                    f"{text.name} is not valid JSON in item {count + 1} ({fault}){too_long}."
                ) from error
            if end - place > limit:
                raise RubricatorError(f"{text.name} has an item of over {limit:,} characters. Save it as JSON Lines.")
            written, place, count = buffer[place:end], end, count + 1
            try:
                if fault := text.fault_in(written):
                    raise ValueError(fault)
                value = storable(value, written)
            except ValueError as error:
                yield error
            else:
                yield from [value] if in_list else _unwrapped(value, options, choice)


def _unwrapped(value: Any, options: ReadOptions, choice: ListChoice) -> Iterable[Any]:
    """An outer object may be one document, or hold them: in a list, by column, or by id."""
    if not isinstance(value, dict) or not value:
        return [value]
    expected = {name: part for name, part in value.items() if column_key(name) in options.expected_keys}
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return (
            dict(zip(map(str, value["columns"]), row, strict=False)) if isinstance(row, list) else row
            for row in value["data"]
        )
    if all(isinstance(part, dict) for part in parts):
        if expected:
            return (
                {name: part.get(key) for name, part in value.items()}
                for key in dict.fromkeys(key for part in parts for key in part)
            )
        return ({"id": key} | part for key, part in value.items())
    lists = {
        name: part for name, part in value.items() if isinstance(part, list) and part and isinstance(part[0], dict)
    }
    if (
        lists
        and not any(isinstance(part, str) for name, part in expected.items() if column_key(name) in _BODIES)
        and "annotations" not in value
    ):
        return choice.items(lists)
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return (dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True))
    return [value]
