"""How a row's label columns are read, in each `LabelLayout`."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from rubricator.core.domain.documents import State
from rubricator.core.domain.labels import LabelPath, parse_path
from rubricator.core.formats.cells import ErrorValue, as_text, path_of, split_labels, split_names
from rubricator.core.formats.column_guess import headed_alike, level_columns, name_and_truth
from rubricator.core.formats.headings import column_key, listed
from rubricator.core.formats.missing_value import NA, MissingValue
from rubricator.core.formats.read_options import LabelLayout, ReadOptions
from rubricator.core.formats.record import Annotation, Annotations, Table
from rubricator.core.util.errors import Message, Remedy, RubricatorError

_YES = {"1", "1.0", "true", "yes", "y", "x", "✓"}
_NO = {"0", "0.0", "false", "no", "n"}
_CODE = re.compile(r"\w+([._-]\w+)+")  # cs.CL, late_delivery
_Cells = dict[str, Any]


class LabelColumns:
    def __init__(self, table: Table, names: tuple[str, ...], options: ReadOptions) -> None:
        self._table, self._names, self._options = table, names, options
        self.layout = LabelLayout(options.label_layout) if options.label_layout else self._guess_layout()
        if self.layout is LabelLayout.PAIR and len(names) != 2:
            raise RubricatorError(
                "A name beside true or false takes two label columns.", remedy=Remedy.NAME_LABEL_COLUMN
            )
        # In a sheet where people only put crosses, a blank is a no. Beside zeros, it is unknown.
        self._blank_is_no = self.layout is LabelLayout.FLAGS and not any(
            _mark(cells.get(name)) in _NO for cells in table.sample for name in names
        )

    def annotations(self, cells: _Cells) -> list[Annotation]:
        """One for each person who has any, those who reviewed before those who skipped."""
        plain = [name for name in self._names if not isinstance(cells.get(name), Annotations)]
        read = {
            LabelLayout.CELLS: self._from_cells,
            LabelLayout.LEVELS: self._from_levels,
            LabelLayout.FLAGS: self._from_flags,
            LabelLayout.PAIR: self._from_pair,
        }
        if missing := [name for name in plain if cells.get(name) == NA and self._is_missing(cells[name])]:
            cells = cells | dict.fromkeys(missing)
        own = read[self.layout](cells, plain) if plain else None
        if len(plain) == len(self._names):
            return [own] if own else []
        by_person = {None: own} if own else {}
        for name in [name for name in self._names if name not in plain]:
            latest = {each.annotator: each for each in sorted(cells[name], key=_was_reviewed)}
            for who, annotation in latest.items():
                earlier = by_person.get(who)
                if earlier and earlier.state is annotation.state is State.REVIEWED:
                    annotation = replace(annotation, labels=earlier.labels + annotation.labels)
                by_person[who] = annotation
        return sorted(by_person.values(), key=_was_reviewed, reverse=True)

    @property
    def notes(self) -> list[str]:
        notes: list[str] = []
        if len(self._names) > 1 and not self._options.label_layout and not self._table.tool:
            meaning = {
                LabelLayout.CELLS: "each hold labels of their own",
                LabelLayout.LEVELS: "are the levels of one label",
                LabelLayout.FLAGS: "are each a label, with a yes or a no",
                LabelLayout.PAIR: "name a label, and say whether it applies",
            }
            said = f"The columns {self._listed(self._names)} {meaning[self.layout]}. If not, name their layout."
            notes.append(Message(said, Remedy.NAME_LABEL_LAYOUT))
        if found := [name for name in self._names if self._cells_with_na(name)] if not self._table.tool else []:
            empty = [name for name in found if any(map(self._is_missing, self._cells_with_na(name)))]
            notes.append(
                f"'{NA}' in {self._listed(empty)} is read as an empty cell, since that is how R writes one."
                if empty
                else f"'{NA}' in {self._listed(found)} is read as a label. If it means no label, empty those cells."
            )
        if self._names and not self._options.label_separator and self.layout is LabelLayout.CELLS:
            signs = [f"'{sign}'" for sign in ",#" if self._looks_joined(sign)]
            notes += [
                Message(
                    f"Labels in {self._listed(self._names)} look joined by {sign}, and are kept whole. "
                    "To split them, name that separator.",
                    Remedy.NAME_LABEL_SEPARATOR,
                )
                for sign in signs or ["a space"] * self._looks_joined_by_spaces()
            ]
        return notes

    def _is_missing(self, na: str) -> bool:
        return isinstance(na, MissingValue) or self.layout is LabelLayout.FLAGS or self._na_fills_spare_columns

    @cached_property
    def _na_fills_spare_columns(self) -> bool:
        """In a file whose quotes do not tell the label NA from a missing one, its place does."""
        found = [na for name in self._names[1:] for na in self._cells_with_na(name)]
        return bool(found) and not any(isinstance(na, MissingValue) for na in found)

    def _cells_with_na(self, name: str) -> list[str]:
        return [cells[name] for cells in self._table.sample if cells.get(name) == NA]

    def _listed(self, names: Sequence[str]) -> str:
        return listed(names, among=self._table.columns)

    def _from_cells(self, cells: _Cells, names: Sequence[str]) -> Annotation | None:
        separator = self._options.label_separator
        labels = tuple(dict.fromkeys(path for name in names for path in split_labels(cells.get(name), separator)))
        return Annotation(labels) if labels else None

    def _from_levels(self, cells: _Cells, names: Sequence[str]) -> Annotation | None:
        """The deepest level may hold several names."""
        levels = [split_names(cells.get(name), self._options.label_separator) for name in names]
        while levels and not levels[-1]:
            levels.pop()
        for name, level in zip(names, levels[:-1], strict=False):
            if len(level) != 1:
                raise RubricatorError(f"{'several labels' if level else 'no label'} in '{name}', above a deeper level")
        above = [level[0] for level in levels[:-1]]
        return Annotation(tuple(path_of([*above, last]) for last in levels[-1])) if levels else None

    def _from_flags(self, cells: _Cells, names: Sequence[str]) -> Annotation | None:
        """The file says nothing of labels that have no column in it."""
        marks = {name: _mark(cells.get(name)) for name in names}
        for name, mark in marks.items():
            if mark and mark not in _YES and mark not in _NO:
                raise RubricatorError(f"'{mark[:40]}' in '{name}', which takes 1 or 0")
        yes = [name for name, mark in marks.items() if mark in _YES]
        no = [name for name, mark in marks.items() if mark in _NO or (self._blank_is_no and not mark)]
        labels, refused = (tuple(filter(None, map(parse_path, each))) for each in (yes, no))
        return Annotation(labels, no=refused) if any(marks.values()) else None

    def _from_pair(self, cells: _Cells, names: Sequence[str]) -> Annotation | None:
        truth, name = sorted(names, key=lambda each: each not in self._truths)
        label = as_text(cells.get(name))
        return self._from_flags({label: cells.get(truth)}, [label]) if label.strip() else None

    @cached_property
    def _truths(self) -> list[str]:
        return flag_columns(self._table, self._names, tolerance=0.5) or [self._names[-1]]

    def all_labels(self) -> list[LabelPath]:
        """Those that the header names, whether or not any row has them."""
        return list(filter(None, map(parse_path, self._names))) if self.layout is LabelLayout.FLAGS else []

    def _guess_layout(self) -> LabelLayout:
        if len(self._names) < 2 or self._table.tool or headed_alike(self._names[0], self._table.columns):
            return LabelLayout.CELLS
        if len(self._names) == 2 and name_and_truth(self._names, self._table.sample):
            return LabelLayout.PAIR
        if len(flag_columns(self._table, self._names, tolerance=0.1)) == len(self._names):
            return LabelLayout.FLAGS
        return LabelLayout.LEVELS if level_columns(self._names) or self._looks_like_levels() else LabelLayout.CELLS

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
        return any(count > 1 for count in Counter(part for parts in self._split_at(sign) for part in parts).values())

    def _looks_joined_by_spaces(self) -> bool:
        """Names of several words share some too, so the words must be codes, or tags, or mostly recur."""
        split = self._split_at(" ")
        counts = Counter(word for words in split for word in words)
        are_tags = column_key(self._names[0]) == "tags" and all(word == word.lower() for word in counts)
        several = [words for words in split if len(words) > 1]
        joined = sum(are_tags or all(counts[word] > 1 or _CODE.fullmatch(word) for word in words) for words in several)
        return joined > len(several) / 2

    def _split_at(self, sign: str) -> list[set[str]]:
        """The parts of each different label, as it is read now."""
        cells = (cells.get(name) for cells in self._table.sample for name in self._names)
        plain = (cell for cell in cells if isinstance(cell, str) and not cell.startswith("["))
        written = {name.strip() for cell in plain for name in split_names(cell)}
        return [parts for name in written if all(parts := {part.strip() for part in name.split(sign)})]


def flag_columns(table: Table, names: Sequence[str], tolerance: float = 0) -> list[str]:
    """Those that hold a yes, a no or nothing, in all but that share of their rows."""
    allowed, sample = _YES | _NO | {"", NA.casefold()}, table.sample
    found = [
        name
        for name in names
        if sum(_mark(cells.get(name)) not in allowed for cells in sample) <= tolerance * len(sample)
    ]
    return found if any(_mark(cells.get(name)) in _YES for cells in sample for name in found) else []


def likely_flag_columns(table: Table, names: Sequence[str]) -> tuple[list[str], bool]:
    """Those that show a yes or a no, and whether they are all the columns that hold anything."""
    found = flag_columns(table, names)
    marks = {name: {_mark(cells.get(name)) for cells in table.sample} for name in found}
    has_only_crosses = not any(each & (_NO | {"1"}) for each in marks.values())
    if found == list(names) and has_only_crosses:  # a label that nobody has crossed yet
        return found, True
    is_all = found == list(names)
    return [name for name in found if marks[name] != {""} and (is_all or len(marks[name]) > 1)], is_all


def _mark(cell: Any) -> str:
    if isinstance(cell, MissingValue):
        return ""
    return str(cell) if isinstance(cell, list | dict | tuple | ErrorValue) else as_text(cell).strip().casefold()


def _was_reviewed(annotation: Annotation) -> bool:
    return annotation.state is State.REVIEWED
