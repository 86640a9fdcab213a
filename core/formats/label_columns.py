"""How a row's label columns are read: as lists of labels, as levels of one path, or as a 0 or 1 for each label."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rubricator.core.documents import State
from rubricator.core.errors import Message, Remedy, RubricatorError
from rubricator.core.formats.cells import ErrorValue, as_text, path_of, split_labels, split_names
from rubricator.core.formats.columns import Layout, ReadOptions, level_columns
from rubricator.core.formats.record import Table, Verdict, Verdicts
from rubricator.core.labels import LabelPath, parse_path

_YES = {"1", "1.0", "true", "yes", "y", "x", "✓"}
_NO = {"0", "0.0", "false", "no", "n"}
_Cells = dict[str, Any]


class LabelColumns:
    def __init__(self, table: Table, names: tuple[str, ...], options: ReadOptions) -> None:
        self._table, self._names, self._options = table, names, options
        self.layout = Layout(options.label_layout) if options.label_layout else self._guess_layout()
        # In a sheet where people only put crosses, a blank is a no. Beside zeros, it is unknown.
        self._blank_is_no = self.layout is Layout.FLAGS and not any(
            _mark(cells.get(name)) in _NO for cells in table.sample for name in names
        )

    def verdicts(self, cells: _Cells) -> list[Verdict]:
        """One for each person who has any, those who reviewed before those who skipped."""
        plain = [name for name in self._names if not isinstance(cells.get(name), Verdicts)]
        read = {Layout.CELLS: self._from_cells, Layout.LEVELS: self._from_levels, Layout.FLAGS: self._from_flags}
        own = read[self.layout](cells, plain) if plain else None
        if len(plain) == len(self._names):
            return [own] if own else []
        by_person = {None: own} if own else {}
        for name in self._names:
            latest = (
                {each.annotator: each for each in sorted(cells[name], key=_was_reviewed)} if name not in plain else {}
            )
            for who, verdict in latest.items():
                earlier = by_person.get(who)
                both = earlier and earlier.state is verdict.state is State.REVIEWED
                by_person[who] = (
                    replace(verdict, labels=earlier.labels + verdict.labels) if earlier and both else verdict
                )
        return sorted(by_person.values(), key=_was_reviewed, reverse=True)

    @property
    def notes(self) -> list[str]:
        listed = ", ".join(map(repr, self._names[:4])) + (" and others" if len(self._names) > 4 else "")
        if len(self._names) > 1 and not self._options.label_layout and not self._table.tool:
            meaning = {
                Layout.CELLS: "each hold labels of their own",
                Layout.LEVELS: "are the levels of one label",
                Layout.FLAGS: "are each a label, with a yes or a no",
            }
            return [
                Message(
                    f"The columns {listed} {meaning[self.layout]}. If not, name their layout.", Remedy.NAME_LABEL_LAYOUT
                )
            ]
        if self._names and not self._options.label_separator and self.layout is Layout.CELLS:
            return [
                Message(
                    f"Labels in {listed} look joined by '{sign}', and are kept whole. "
                    "To split them, name that separator.",
                    Remedy.NAME_LABEL_SEPARATOR,
                )
                for sign in ",#"
                if self._looks_joined(sign)
            ]
        return []

    def _from_cells(self, cells: _Cells, names: Sequence[str]) -> Verdict | None:
        separator = self._options.label_separator
        labels = tuple(dict.fromkeys(path for name in names for path in split_labels(cells.get(name), separator)))
        return Verdict(labels) if labels else None

    def _from_levels(self, cells: _Cells, names: Sequence[str]) -> Verdict | None:
        """The deepest level may hold several names."""
        levels = [split_names(cells.get(name), self._options.label_separator) for name in names]
        while levels and not levels[-1]:
            levels.pop()
        for name, level in zip(names, levels[:-1], strict=False):
            if len(level) != 1:
                raise RubricatorError(f"{'several labels' if level else 'no label'} in '{name}', above a deeper level")
        return (
            Verdict(tuple(path_of([*(level[0] for level in levels[:-1]), last]) for last in levels[-1]))
            if levels
            else None
        )

    def _from_flags(self, cells: _Cells, names: Sequence[str]) -> Verdict | None:
        """The file says nothing of labels that have no column in it."""
        marks = {name: _mark(cells.get(name)) for name in names}
        for name, mark in marks.items():
            if mark and mark not in _YES and mark not in _NO:
                raise RubricatorError(f"'{mark[:40]}' in '{name}', which takes 1 or 0")
        yes = [name for name, mark in marks.items() if mark in _YES]
        no = [name for name, mark in marks.items() if mark in _NO or (self._blank_is_no and not mark)]
        labels, refused = (tuple(filter(None, map(parse_path, each))) for each in (yes, no))
        return Verdict(labels, no=refused) if any(marks.values()) else None

    def all_labels(self) -> list[LabelPath]:
        """Those that the header names, whether or not any row has them."""
        return list(filter(None, map(parse_path, self._names))) if self.layout is Layout.FLAGS else []

    def _guess_layout(self) -> Layout:
        if len(self._names) < 2 or self._table.tool:
            return Layout.CELLS
        if len(flag_columns(self._table, self._names, tolerance=0.1)) == len(self._names):
            return Layout.FLAGS
        return Layout.LEVELS if level_columns(self._names) or self._looks_like_levels() else Layout.CELLS

    def _looks_like_levels(self) -> bool:
        """Most deeper names stand under one parent only, and no name is in two columns."""
        for upper, lower in zip(self._names, self._names[1:], strict=False):
            parents: dict[str, set[str]] = defaultdict(set)
            for cells in self._table.sample:
                if child := _mark(cells.get(lower)):
                    parents[child].add(_mark(cells.get(upper)))
            above = {_mark(cells.get(upper)) for cells in self._table.sample}
            odd = [child for child, found in parents.items() if len(found) > 1 or "" in found or child in above - found]
            if not parents or len(odd) > len(parents) / 5:
                return False
        return True

    def _looks_joined(self, sign: str) -> bool:
        """Some part of a cell is also a label elsewhere."""
        written = {
            cell.strip()
            for cells in self._table.sample
            for name in self._names
            if isinstance(cell := cells.get(name), str)
        }
        split = [[part.strip() for part in cell.split(sign)] for cell in written if not cell.startswith("[")]
        parts = [part for each in split if all(each) for part in set(each)]
        return len(parts) > len(set(parts))


def flag_columns(table: Table, names: Sequence[str], tolerance: float = 0) -> list[str]:
    """Those that hold a yes, a no or nothing, in all but that share of their rows."""
    allowed, sample = _YES | _NO | {""}, table.sample
    found = [
        name
        for name in names
        if sum(_mark(cells.get(name)) not in allowed for cells in sample) <= tolerance * len(sample)
    ]
    return found if any(_mark(cells.get(name)) in _YES for cells in sample for name in found) else []


def _mark(cell: Any) -> str:
    return str(cell) if isinstance(cell, list | dict | tuple | ErrorValue) else as_text(cell).strip().casefold()


def _was_reviewed(verdict: Verdict) -> bool:
    return verdict.state is State.REVIEWED
