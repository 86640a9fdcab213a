"""Checked rows, kept in a nameless file until they are stored, so that an import parses its files once."""

import pickle
from collections.abc import Iterator
from typing import IO

from rubricator.core.formats.record import Record, RowProblem

_CHARACTERS_A_BLOCK = 500_000
_CHARACTERS_BESIDE_THE_TEXT = 500


class Spool:
    """One table's rows. Several spools may share a file, if all are filled before any is read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._block: list[Record | RowProblem] = []
        self._characters = self.count = 0
        self._starts: list[int] = []

    def add(self, row: Record | RowProblem) -> None:
        self._block.append(row)
        self._characters += _CHARACTERS_BESIDE_THE_TEXT + (len(row.text) if isinstance(row, Record) else 0)
        if self._characters > _CHARACTERS_A_BLOCK:
            self.flush()

    def flush(self) -> None:
        self._starts.append(self._file.tell())
        pickle.dump(self._block, self._file, pickle.HIGHEST_PROTOCOL)
        self.count += len(self._block)
        self._block, self._characters = [], 0

    def rows(self) -> Iterator[Record | RowProblem]:
        for start in self._starts:
            self._file.seek(start)
            yield from pickle.load(self._file)
