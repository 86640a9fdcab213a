"""The guess at how a CSV file is written: its delimiter, its quotes and its spaces."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Any

from rubricator.core.formats.csv_rows import ESCAPED_QUOTE, CsvDialect
from rubricator.core.formats.grid import Line, filled_rows, find_header
from rubricator.core.formats.headings import column_key
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.text_file import TextFile

_SAMPLE = 200  # lines, or rows
_QUOTED = re.compile(r'"[^"]*(?:"|\Z)')
_WORD = re.compile(r"[^\W\d]{2,}")
_WORDS_OF_R = {"NA", "NaN", "Inf", "TRUE", "FALSE"}


def guess_dialect(text: TextFile, delimiters: Iterable[str], options: ReadOptions) -> CsvDialect:
    lines = list(islice(text.lines(), _SAMPLE + (options.header_row or 0)))
    dialects = [
        CsvDialect(delimiter, quote, options.header_row == 0, _is_spaced(lines, delimiter), backslashes=False)
        for delimiter in delimiters
        for quote in ("'\"" if _is_single_quoted(lines, delimiter) else '"')
    ]
    best = max(dialects, key=lambda each: _fit(first_rows(text, each, options), options))
    escaped = replace(best, backslashes=True)
    if any(ESCAPED_QUOTE in line for line in lines) and _faults(text, escaped, options) < _faults(text, best, options):
        best = escaped
    else:
        best = replace(best, backslashes=None)
    return replace(best, quotes_strings=_quotes_strings(lines))


def first_rows(text: TextFile, dialect: CsvDialect, options: ReadOptions) -> list[Line]:
    """Whole rows, since a number of lines may end inside a cell."""
    return list(islice(dialect.parse(text.lines()), _SAMPLE + (options.header_row or 0)))


def dialect_notes(text: TextFile, dialect: CsvDialect, options: ReadOptions) -> tuple[str, ...]:
    """Wherever the cells are not those of ordinary CSV."""
    said = []
    if dialect.is_spaced:
        said.append(f"the space after each '{dialect.delimiter}' is not taken as part of a cell")
    if dialect.backslashes:
        said.append(f"{ESCAPED_QUOTE} is read as a quote inside a cell")
    plain = replace(dialect, quote='"', is_headerless=False)
    if plain != dialect and first_rows(text, plain, options) != first_rows(text, dialect, options):
        kept = "inside single quotes" if dialect.quote == "'" else "before a space"
        said.append(f"a '{dialect.delimiter}' {kept} is taken as part of the text")
    return tuple(f"In {text.name}, {each}." for each in said)


def _fit(lines: list[Line], options: ReadOptions) -> tuple[Any, ...]:
    """How well a dialect explains the file's first rows."""
    rows = filled_rows(lines)
    if not rows or (options.header_row and options.header_row not in dict(rows)):
        return ()
    header_row, header = find_header(rows, options)
    widths = [len(cells) for number, cells in rows if number >= header_row]
    share = widths.count(len(header)) / len(widths)
    named = bool(options.expected_keys & set(map(column_key, header)))
    return named, len(header) > 1 and share > 0.5, len(widths) - len(rows), share


def _faults(text: TextFile, dialect: CsvDialect, options: ReadOptions) -> int:
    """The first rows that cannot be read, or are wider than the header."""
    lines = first_rows(text, dialect, options)
    width = len(find_header(rows, options)[1]) if _fit(lines, options) and (rows := filled_rows(lines)) else 0
    return sum(isinstance(cells, str) or len(cells) > width for _, cells in lines)


def _is_single_quoted(lines: list[str], delimiter: str) -> bool:
    """Apostrophes are common, so single quotes count only where they enclose a delimiter and double ones never do."""
    sign = re.escape(delimiter)
    encloses = {
        quote: re.compile(f"(^|{sign}){quote}[^{sign}]*[^{sign}{quote}]{sign}.*{quote}({sign}|\\s*$)")
        for quote in "'\""
    }
    return [any(found.search(line[:10_000]) for line in lines) for found in encloses.values()] == [True, False]


def _is_spaced(lines: list[str], delimiter: str) -> bool:
    """Every delimiter outside quotes has a space after it, and most lines have as many as the header does."""
    outside = _QUOTED.sub('"', "".join(lines).replace(ESCAPED_QUOTE, "")).splitlines()
    counts = [line.count(delimiter) for line in outside if line.strip()]
    rows = [line for line in outside if delimiter in line]
    rows[1:] = [row.removesuffix(delimiter) for row in rows[1:]]  # editors trim the space before an empty last cell
    # A header typed without spaces is no objection if quoted cells follow them, since no other reading fits.
    checked = rows[1:] if any(f'{delimiter} "' in row for row in rows) else rows
    if delimiter in "\t " or len(rows) < 2 or any(row.count(delimiter) > row.count(f"{delimiter} ") for row in checked):
        return False
    return 2 * counts.count(next(filter(None, counts))) > len(counts)


def _quotes_strings(lines: list[str]) -> bool:
    """No word stands outside quotes, but for R's own."""
    return (
        any(line.startswith('"') for line in lines[:1])
        and set(_WORD.findall(_QUOTED.sub('"', "".join(lines)))) <= _WORDS_OF_R
    )
