"""Rows of cells as a table: finding the header, and naming the columns. CSV and Excel share it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from rubricator.core.errors import Message, Remedy, RubricatorError
from rubricator.core.formats.columns import ReadOptions, column_key

HEADER_WITHIN = 20
_NUMBER_OR_DATE = re.compile(r"-?\d[\d\s.,:/TZ+-]*([AP]M)?")
Line = tuple[int, Sequence[Any] | str]  # a row's number, with its cells or the reason that it has none


def is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def filled_rows(lines: Iterable[Line]) -> list[tuple[int, list[str]]]:
    usable = ((number, cells) for number, cells in lines if not isinstance(cells, str) and any(map(is_filled, cells)))
    return [(number, ["" if cell is None else str(cell) for cell in cells]) for number, cells in usable]


def find_header(rows: list[tuple[int, list[str]]], options: ReadOptions) -> tuple[int, list[str]]:
    """Its row and its cells. Row 0 stands for none."""
    if options.header_row == 0:
        return 0, [""] * max(len(cells) for _, cells in rows)
    if options.header_row is None:
        return rows[_header_place([cells for _, cells in rows[:HEADER_WITHIN]], options.expected_keys)]
    for number, cells in rows:
        if number == options.header_row:
            return number, cells
    raise RubricatorError(
        f"Row {options.header_row} has no headings. Name another row, or 0 for none.", remedy=Remedy.NAME_HEADER_ROW
    )


def further_headers(
    rows: list[tuple[int, list[str]]], header_row: int, options: ReadOptions, file_name: str
) -> tuple[int, tuple[str, ...]]:
    """The header's last row, and a note if that is not its first. Survey tools write two or three."""
    header, below = dict(rows).get(header_row), [row for row in rows if row[0] > header_row]
    last, data = header_row, [cells for _, cells in below[2:]] if options.header_row is None else []
    for place, (number, cells) in enumerate(below[:2] if header else ()):
        if cells[0].startswith('{"ImportId"') or (not place and _continues_header(header or [], cells, data)):
            last = number
    said = f"The header of {file_name} goes on to row {last}, so the documents begin below that."
    return last, (Message(said, Remedy.NAME_HEADER_ROW),) if last > header_row else ()


def distinct(names: Sequence[str]) -> list[str]:
    columns: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        name = name.strip() or f"column {place}"
        columns[f"{name} ({place})" if name in columns else name] = None
    return list(columns)


def _continues_header(header: list[str], cells: list[str], data: list[list[str]]) -> bool:
    """It repeats headings, or has words or gaps where every later row has a number or a date."""
    keys = [[re.sub(r"[\W_]", "", cell.casefold()) for cell in pair] for pair in zip(header, cells, strict=False)]
    if sum(above == below != "" for above, below in keys) > 1:
        return True
    if not cells[0].strip() and {"Response", "Open-Ended Response"} & set(cells):  # SurveyMonkey
        return True
    counted = [
        cell.strip()
        for place, cell in enumerate(cells)
        if len(data) > 2 and all(_NUMBER_OR_DATE.fullmatch("".join(row[place : place + 1])) for row in data)
    ]
    words = {cell for cell in counted if cell and not _NUMBER_OR_DATE.fullmatch(cell)}
    return len(counted) > 2 and (len(words) == len(counted) or not any([*counted, cells[0]]))


def _header_place(rows: list[list[str]], wanted: set[str]) -> int:
    """Titles may stand above the header. A row is passed over only if it plainly is one."""
    filled = [[column_key(cell) for cell in cells if cell.strip()] for cells in rows]
    candidates = []
    for place, keys in enumerate(filled):
        known = sum(key in wanted for key in keys)
        if known and all(
            len(above) < len(keys) and (len(above) == 1 or known > 1 or len(cells) < len(rows[place]))
            for above, cells in zip(filled[:place], rows, strict=False)
        ):
            candidates.append((known, -place))
    if candidates:
        return -max(candidates)[1]
    usual = Counter(map(len, filled)).most_common(1)[0][0]
    return next(place for place, keys in enumerate(filled) if len(keys) >= min(usual, 2))
