"""The columns of 1 and 0 that a table may be given back with, one for each label, and the sheet that adds them up."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from rubricator.core.domain.labels import LabelTree
from rubricator.core.formats.assigned_columns import COUNTS_HEADINGS, COUNTS_SHEET, indicator_heading
from rubricator.core.formats.stored_cells import Cell
from rubricator.core.formats.workbook_writer import Sheet

_NOTE = "These are plain counts. Estimates in Results and in the report also correct for the model's errors."


class Indicators:
    """It counts the cells that it makes."""

    def __init__(self, tree: LabelTree) -> None:
        self._tree = tree
        self._by_people, self._by_machine, self._unknown, self._rows = Counter[int](), Counter[int](), Counter[int](), 0
        self.headings = [indicator_heading(tree.names(label.id)) for label in tree]

    def cells(self, given: frozenset[int], guessed: frozenset[int], unknown: frozenset[int]) -> list[int | None]:
        """A parent has a 1 if a label under it has, and nothing if none has and one of them is unknown."""
        given, guessed = (self._tree.with_ancestors(each) for each in (given, guessed))
        unknown = self._tree.with_ancestors(unknown) - given - guessed
        self._by_people.update(given)
        self._by_machine.update(guessed - given)
        self._unknown.update(unknown)
        self._rows += 1
        return [None if each.id in unknown else int(each.id in given or each.id in guessed) for each in self._tree]

    def counts(self) -> Iterator[list[Any]]:
        for label in self._tree:
            people, machine = self._by_people[label.id], self._by_machine[label.id]
            known = self._rows - self._unknown[label.id]
            share = Cell(round((people + machine) / known, 4), None, "0.0%") if known else None
            yield ["/".join(self._tree.names(label.id)), people + machine, people, machine, known, share]


def counts_sheet(by_question: Mapping[str, Indicators]) -> Sheet:
    """Its rows are made only when they are written, which is after the table's."""
    has_several = len(by_question) > 1

    def rows() -> Iterator[list[Any]]:
        yield [*["Question"] * has_several, *COUNTS_HEADINGS, _NOTE]
        for question, each in by_question.items():
            yield from ([*[question] * has_several, *row] for row in each.counts())

    return Sheet(COUNTS_SHEET, rows(), dict(enumerate([*[45] * (1 + has_several), 14, 14, 14, 14, 10, 50])))
