"""Rows of cells as a table: finding the header, and naming the columns. CSV and Excel share it."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from statistics import median_high
from typing import Any

from rubricator.core.formats.headings import column_key
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.text_headings import asks, names_text
from rubricator.core.util.errors import Message, Remedy, RubricatorError

HEADER_WITHIN = 20
_NUMBER_OR_DATE = re.compile(r"-?\d[\d\s.,:/TZ+-]*([AP]M)?")
_SURVEY_MONKEY = {"Response", "Open-Ended Response"}  # in its second row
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
        place = _header_place([cells for _, cells in rows[:HEADER_WITHIN]], options.expected_keys)
        return _under_groups(rows[place:], options.expected_keys)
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
    last = header_row
    for place, (number, cells) in enumerate(below[:2] if header else ()):
        data = [] if place else [cells for _, cells in below[1:] if not _is_import_ids(cells)]
        if _is_import_ids(cells) or (not place and _continues_header(header or [], cells, data, options)):
            last = number
    said = f"The header of {file_name} goes on to row {last}, so the documents begin below that."
    return last, (Message(said, Remedy.NAME_HEADER_ROW),) if last > header_row else ()


def distinct(names: Sequence[str]) -> list[str]:
    columns: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        name = name.strip() or f"column {place}"
        columns[f"{name} ({place})" if name in columns else name] = None
    return list(columns)


def _is_import_ids(cells: list[str]) -> bool:
    return cells[0].startswith('{"ImportId"')  # Qualtrics


def _continues_header(header: list[str], cells: list[str], data: list[list[str]], options: ReadOptions) -> bool:
    """It repeats headings, or has words where every later row has a number or a date. Gaps alone prove nothing."""
    if not cells[0].strip() and _SURVEY_MONKEY & set(cells):
        return True
    counted = _over_numbers(cells, data)
    if any(map(_NUMBER_OR_DATE.fullmatch, counted)):
        return False
    keys = [[re.sub(r"[\W_]", "", cell.casefold()) for cell in pair] for pair in zip(header, cells, strict=False)]
    repeated = [place for place, (above, below) in enumerate(keys) if above == below != ""]
    # A box to tick holds its own heading, and nothing else.
    if sum(bool(set(_column(data, place)) - {cells[place].strip()}) for place in repeated) > 1:
        return True
    if options.header_row is not None or len(data) < 3 or len(counted) < 3:
        return False
    names_gaps = any(cell.strip() and not above.strip() for above, cell in zip(header, cells, strict=False))
    return len(set(counted) - {""}) == len(counted) or (names_gaps and not any([*counted, cells[0]]))


def _under_groups(rows: list[tuple[int, list[str]]], wanted: set[str]) -> tuple[int, list[str]]:
    """The first row, or the header below it if that row only names groups of columns."""
    (number, header), grid = rows[0], [cells for _, cells in rows]
    for place in range(1, min(len(grid), HEADER_WITHIN)):
        if sum(map(is_filled, grid[place])) < 2:
            continue
        if not _holds_groups(header, grid[place:], wanted):
            break
        # A heading that is merged across both rows stands in the upper one. A title is no heading.
        pairs = list(zip_longest(header if sum(map(is_filled, header)) > 1 else [], grid[place], fillvalue=""))
        width = max(len(grid[place]), *(count for count, pair in enumerate(pairs, 1) if any(pair)))
        number, header = rows[place][0], [cell if cell.strip() else above for above, cell in pairs[:width]]
    return number, header


def _holds_groups(cells: list[str], below: list[list[str]], wanted: set[str]) -> bool:
    """It is a sparse row that names groups of columns, and the next row has their headings."""
    if len(below) < 2 or _SURVEY_MONKEY & set(below[0]):
        return False
    pairs = [(above.strip(), cell.strip()) for above, cell in zip_longest(cells, below[0], fillvalue="")]
    in_gaps = [cell for above, cell in pairs if cell and not above]
    if 3 * len(in_gaps) < sum(map(any, pairs)) or _is_data(below[0], below[1:]):
        return False
    may_be_header = any(column_key(above) in wanted and cell for above, cell in pairs)
    heads_numbers = len(below) > 3 and any(_over_numbers(below[0], below[1:]))
    if len(in_gaps) < 2:  # one heading is often left empty, but then not the last
        return heads_numbers and not may_be_header and not pairs[-1][0]
    later = {cell.strip() for cells in below[1:] for cell in cells}
    is_heading = (column_key(cell) in wanted or asks(cell) or names_text(cell) for cell in set(in_gaps) - later)
    return heads_numbers or (any(is_heading) and not may_be_header)


def _is_data(cells: list[str], later: list[list[str]]) -> bool:
    """It holds a number or a date, or a value that recurs among others in its column."""
    columns = ((cell.strip(), set(_column(later, place))) for place, cell in enumerate(cells))
    return any(_NUMBER_OR_DATE.fullmatch(cell) or {cell} < values for cell, values in columns)


def _over_numbers(cells: list[str], data: list[list[str]]) -> list[str]:
    """Those of a row's cells under which the later rows have only numbers and dates."""
    columns = ((cell, _column(data, place)) for place, cell in enumerate(cells))
    return [cell.strip() for cell, values in columns if len(values) > 1 and all(map(_NUMBER_OR_DATE.fullmatch, values))]


def _column(rows: list[list[str]], place: int) -> list[str]:
    return [value for cells in rows if place < len(cells) and (value := cells[place].strip())]


def _header_place(rows: list[list[str]], wanted: set[str]) -> int:
    """Titles may stand above the header. A row is passed over only if it plainly is one."""
    filled = [[column_key(cell) for cell in cells if cell.strip()] for cells in rows]
    candidates = []
    for place, keys in enumerate(filled):
        later = [cells for cells in rows[place + 1 :] if cells != rows[place]]
        # Below the first row, a word such as 'Comment' that recurs in its column is a value.
        once = (cell for at, cell in enumerate(rows[place]) if not place or cell.strip() not in _column(later, at))
        known = len(wanted.intersection(map(column_key, once)))
        if known and all(
            len(above) < len(keys) and (len(above) == 1 or known > 1 or len(cells) < len(rows[place]))
            for above, cells in zip(filled[:place], rows, strict=False)
        ):
            candidates.append((known, -place))
    if candidates:
        return -max(candidates)[1]
    usual = median_high(map(len, filled))
    return next(place for place, keys in enumerate(filled) if len(keys) >= min(usual, 2))
