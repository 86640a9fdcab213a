"""What every format is turned into, and written from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from rubricator.core.documents import State
from rubricator.core.labels import LabelPath

META_PREFIX = "meta."  # in a flat export, before a column of the user's whose name is taken
# An export has these only where some document needs them.
MARK_COLUMNS = ("flagged_for_review", "reviewer_note", "drawn_at_random")
# The columns that an export has beside the user's own.
OWN_COLUMNS = (
    "id",
    "text",
    "labels",
    "machine_labels",
    "state",
    "unknown_labels",
    "annotator",
    "suggested_labels",
    "confidence",
    *MARK_COLUMNS,
)


@dataclass(frozen=True)
class Record:
    text: str
    id: str | None = None
    labels: tuple[LabelPath, ...] = ()
    state: State = State.UNSEEN
    meta: dict[str, Any] = field(default_factory=dict)
    machine_labels: tuple[LabelPath, ...] = ()
    unknown_labels: tuple[LabelPath, ...] = ()
    annotator: str | None = None
    suggested: dict[LabelPath, float] = field(default_factory=dict)  # written, and never read back as decisions
    row: int = 0
    file: str = ""
    flagged: bool = False
    note: str = ""
    drawn_at_random: bool = False

    @property
    def marks(self) -> dict[str, bool | str]:
        """Those that are set, by column."""
        values: tuple[bool | str, ...] = (self.flagged, self.note, self.drawn_at_random)
        return {name: value for name, value in zip(MARK_COLUMNS, values, strict=True) if value}


@dataclass(frozen=True)
class RowProblem:
    row: int
    reason: str
    file: str = ""

    def __str__(self) -> str:
        return f"{self.file}, row {self.row}: {self.reason}"

    def summary(self) -> dict[str, str | int]:
        return {"row": self.row, "reason": self.reason, "file": self.file}


@dataclass(frozen=True)
class Row:
    number: int  # as an editor shows it: the line of a JSONL file, the spreadsheet row of a CSV file
    cells: dict[str, Any]


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: Callable[[], Iterator[Row | RowProblem]]  # each call reads the file from its start
    header_row: int = 0


@dataclass(frozen=True)
class ExportLayout:
    meta_columns: list[str]
    predictions: bool
    marks: bool = False
