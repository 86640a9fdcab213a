"""What an import did."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from rubricator.core.domain.labels import LabelPath
from rubricator.core.formats.record import RowProblem


class FileKind(StrEnum):
    """What a file is to the project."""

    NEW = "new"
    SAME = "same"
    CUMULATIVE = "cumulative"
    CORRECTED = "corrected"


@dataclass
class FileOutcome:
    """Of one table. Its counts leave out rows that are empty throughout."""

    name: str
    was_compared: bool  # the project had rows before it
    earlier_names: list[str]  # of the imports whose rows it repeats
    left_out: int  # rows of those imports that it lacks, and that stay
    copied_texts: int  # long texts of its new rows that the project has in other rows
    new: int = 0
    known: int = 0
    changed: int = 0  # of those that are known
    corrected_texts: int = 0
    replaced_texts: int = 0

    @property
    def kind(self) -> FileKind:
        if not self.known:
            return FileKind.NEW
        return FileKind.CORRECTED if self.changed else FileKind.CUMULATIVE if self.new else FileKind.SAME

    def summary(self) -> dict[str, Any]:
        rows = {"new_rows": self.new, "known_rows": self.known, "changed_rows": self.changed}
        return {"file": self.name, "as": self.kind.value} | rows


@dataclass
class QuestionOutcome:
    """For a question after the first."""

    name: str
    is_new: bool = False
    added: int = 0
    updated: int = 0  # in their text or their columns
    replaced: int = 0  # documents that are gone, because their rows have another text or none
    labelled: int = 0  # documents for which the file had new labels or marks
    copies: int = 0
    id_range: tuple[int, int] | None = None

    def summary(self) -> dict[str, Any]:
        return {"name": self.name, "added": self.added, "updated": self.updated, "labelled": self.labelled}


@dataclass
class ImportReport:
    """Its counts of documents are the first question's."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: list[RowProblem] = field(default_factory=list)
    conflicts: list[RowProblem] = field(default_factory=list)
    new_labels: int = 0
    blank: int = 0  # rows with no text, which are kept
    blank_with_labels: int = 0
    erased: int = 0  # rows that were erased from the project before, and are left out
    id_range: tuple[int, int] | None = None  # the first and last document added
    joined: int = 0  # rows that only gave a further label to an earlier row's document
    copies: int = 0  # new documents that took the answer to an earlier one with their text
    entry_id: int | None = None  # in the journal, unless it changed nothing
    files: list[FileOutcome] = field(default_factory=list)
    later_labels: dict[LabelPath, str] = field(default_factory=dict)  # unknown before the file that is named
    questions: dict[int, QuestionOutcome] = field(default_factory=dict)  # by id
    notes: list[str] = field(default_factory=list)  # on what a question could not read

    def summary(self) -> dict[str, Any]:
        return (
            {
                "added": self.added,
                "updated": self.updated,
                "unchanged": self.unchanged,
                "blank": self.blank,
                "rejected": [problem.summary() for problem in self.rejected],
                "conflicts": [problem.summary() for problem in self.conflicts],
                "new_labels": self.new_labels,
                "files": [each.summary() for each in self.files],
            }
            | {
                name: count
                for name, count in (("joined", self.joined), ("erased", self.erased), ("copies", self.copies))
                if count
            }
            | ({"questions": [each.summary() for each in self.questions.values()]} if self.questions else {})
        )
