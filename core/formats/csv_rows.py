"""Lines of CSV as rows of cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rubricator.core.formats.grid import Line
from rubricator.core.formats.grid_rows import FaultyLine
from rubricator.core.formats.missing_value import NA, MissingValue
from rubricator.core.formats.text_file import MAX_LINE_CHARACTERS

ESCAPED_QUOTE = '\\"'
_ESCAPE = re.compile(r'\\(["\\])')
_MISSING = MissingValue(NA)

csv.field_size_limit(MAX_LINE_CHARACTERS)


@dataclass(frozen=True)
class CsvDialect:
    delimiter: str = ","
    quote: str = '"'
    is_headerless: bool = False
    is_spaced: bool = False  # a space follows each delimiter
    backslashes: bool | None = None  # whether they escape quotes; None: only in a row that cannot be read otherwise
    quotes_strings: bool = False  # as R does, so that a bare NA is no string

    def parse(self, lines: Iterable[str], *, trust_quotes: bool = True) -> Iterator[Line]:
        parsed = self._rows(map(_unescaped, lines) if self.backslashes else lines, trust_quotes)
        return ((number, self._rejoined(cells)) for number, cells in parsed) if self.is_headerless else parsed

    def _rows(self, lines: Iterable[str], trust_quotes: bool) -> Iterator[Line]:
        """A row with a stray quote costs only its own first line: the lines that it swallowed are read again."""
        source, again, taken = iter(lines), deque[str](), list[str]()
        doubts_quotes, marks_missing = self.delimiter == "\t" and not trust_quotes, self.quotes_strings

        def feed() -> Iterator[str]:
            while line := again.popleft() if again else next(source, ""):
                taken.append(line)
                yield line

        def with_backslashes() -> list[str] | None:
            again.extendleft(reversed(taken))
            taken.clear()
            try:
                return next(self._reader(map(_unescaped, feed())))
            except csv.Error:
                return None

        reader, number = self._reader(feed()), 0
        while True:
            number += 1
            taken.clear()
            try:
                cells = next(reader)
                if doubts_quotes and _are_whole_rows(taken, len(cells)):
                    raise csv.Error  # two stray quotes, with whole rows between them
                yield number, self._with_missing(cells, taken) if marks_missing and NA in cells else cells
            except StopIteration:
                return
            except csv.Error:
                may_escape = self.backslashes is None and any(ESCAPED_QUOTE in line for line in taken)
                if may_escape and (escaped := with_backslashes()):
                    yield number, escaped
                else:
                    yield number, self._with_stray_quote(taken[0])
                    again.extendleft(reversed(taken[1:]))
                reader = self._reader(feed())

    def _reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines, delimiter=self.delimiter, quotechar=self.quote, skipinitialspace=self.is_spaced, strict=True
        )

    def _with_stray_quote(self, line: str) -> list[str] | str:
        cells = line.rstrip("\r\n").split(self.delimiter)
        if self.delimiter == "\t":  # programs write tabs with no quoting, so a quote there is only a quote
            return cells
        reason = "a stray quote; inside a quoted cell, a quote must be doubled, and the cell closed"
        return FaultyLine(reason).holding(cells)

    def _with_missing(self, cells: list[str], lines: list[str]) -> list[str]:
        """The library does not say which cells had quotes, so a row with a quoted NA is read again without it."""
        bare, quoted = cells, f'"{NA}"'
        if quoted in "".join(lines):
            bare = next(self._reader(line.replace(quoted, '"-"') for line in lines))
        return [_MISSING if written == NA else cell for cell, written in zip(cells, bare, strict=True)]

    def _rejoined(self, cells: Sequence[str] | str) -> Sequence[str] | str:
        """With no header to count the cells by, a sign before a space is punctuation, unless the first one is too."""
        if isinstance(cells, str) or len(cells) < 3 or cells[1].startswith(" ") or self.delimiter == "\t":
            return cells
        joined = list(cells[:2])
        for cell in cells[2:]:
            joined.append(joined.pop() + self.delimiter + cell if cell.startswith(" ") else cell)
        return joined


def _unescaped(line: str) -> str:
    """The library's own `escapechar` would also drop the backslash of a path."""
    return _ESCAPE.sub(lambda found: '""' if found[1] == '"' else "\\", line) if "\\" in line else line


def _are_whole_rows(lines: list[str], width: int) -> bool:
    split = [line.split("\t") for line in lines]
    return len(lines) > 2 and width > 1 and all(len(cells) == width and cells[0].strip('" ') for cells in split)
