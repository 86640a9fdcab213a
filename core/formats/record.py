"""What every format is turned into, and written from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from rubricator.core.domain.deciders import LabelSource
from rubricator.core.domain.documents import State
from rubricator.core.domain.labels import LabelPath, LabelTree
from rubricator.core.domain.sentiment import Sentiment
from rubricator.core.util.errors import Remedy, remedy_of

MAX_DOCUMENT_CHARACTERS = 5_000_000
META_PREFIX = "meta."  # in a flat export, before a column of the user's whose name is taken
# An export has these only where some document needs them.
MARK_COLUMNS = ("flagged_for_review", "reviewer_note", "drawn_at_random")
SUGGESTION_COLUMNS = ("suggested_labels", "confidence")
DISPUTED_COLUMN = "disputed_labels"
BULK_COLUMN, OPEN_COLUMN, NO_LABEL_COLUMN = "decided_in_bulk", "open_labels", "machine_gave_no_label"
# Many tables have a column "sentiment", so it is an export's own only beside the machine's.
SENTIMENT, MACHINE_SENTIMENT, DRAWN_SENTIMENTS = "sentiment", "machine_sentiment", "sentiment_drawn_at_random"
# The columns that an export has beside the user's own.
OWN_COLUMNS = (
    *("id", "text", "labels", "machine_labels", "state", "unknown_labels", "annotator"),
    *SUGGESTION_COLUMNS,
    *MARK_COLUMNS,
    *(DISPUTED_COLUMN, BULK_COLUMN, OPEN_COLUMN, NO_LABEL_COLUMN),
    *(MACHINE_SENTIMENT, DRAWN_SENTIMENTS),
)
_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 10_000_000

StoredCells = list[Any] | dict[str, Any]  # a row's, by place or by name; see `stored_cells`


class RowKind(StrEnum):
    ANSWER = "answer"  # it has a document
    BLANK = "blank"  # it has no text
    EMPTY = "empty"  # it has no value at all, and only keeps the other rows in their places
    REJECTED = "rejected"


@dataclass(frozen=True)
class Annotation:
    """What one person decided about one document."""

    labels: tuple[LabelPath, ...] = ()
    state: State = State.REVIEWED
    annotator: str | None = None
    unknown: tuple[LabelPath, ...] = ()
    no: tuple[LabelPath, ...] | None = None  # None: every label that is neither given nor unknown


class Annotations(tuple[Annotation, ...]):
    """A cell that holds other tools' decisions, where a plain file has labels' names."""


class Assigned(NamedTuple):
    """What a row says in the columns that were added when its table was given back."""

    labels: tuple[LabelPath, ...]
    source: LabelSource | None
    by_machine: tuple[LabelPath, ...]  # of those labels, if the source is both
    own_labels: tuple[LabelPath, ...] = ()  # in the person's own columns, beside a model's in ours
    is_source_missing: bool = False  # its column was deleted, and the labels are taken for a model's
    is_non_answer: bool = False


class StatedSentiments(NamedTuple):
    given: Mapping[LabelPath, Sentiment]  # by people
    by_machine: Mapping[LabelPath, Sentiment]
    drawn_at_random: tuple[LabelPath, ...] = ()  # of those given

    def __bool__(self) -> bool:
        return bool(self.given or self.by_machine)


@dataclass  # a frozen one takes three times as long to make, which shows in a million rows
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
    no_labels: tuple[LabelPath, ...] | None = None  # None: every label that is neither given nor unknown
    colleagues: tuple[Annotation, ...] = ()  # what further people decided
    disputed_labels: tuple[LabelPath, ...] = ()  # written, and read back as unknown
    cells: StoredCells | None = field(default=None, compare=False)  # of its row, if that is of a person's own table
    shared_as: int = 0  # the same number for all the rows of a document that has several
    is_further_row: bool = False  # the first of those rows has the labels of all
    bulk_labels: tuple[LabelPath, ...] | None = ()  # given or refused in bulk; None: all that are decided
    machine_answered: bool = False  # even if it has no machine label
    open_labels: tuple[LabelPath, ...] = ()  # that a model's answer leaves open, and people too
    is_unfinished: bool = False  # written: people left some label open, or disagree on it
    assigned: Assigned | None = None
    sentiments: StatedSentiments | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Record, tuple(self.__dict__.values())

    @property
    def annotations(self) -> tuple[Annotation, ...]:
        if self.state is State.UNSEEN:
            return ()
        own = Annotation(self.labels, self.state, self.annotator, self.unknown_labels, self.no_labels)
        return own, *self.colleagues

    @property
    def is_decided(self) -> bool:
        """Only then may a format that cannot say "unknown" have its labels."""
        return self.state is State.REVIEWED and not self.is_unfinished

    def without_annotations(self) -> "Record":
        return replace(self, labels=(), state=State.UNSEEN, unknown_labels=(), no_labels=None, colleagues=())

    def as_machines(self) -> "Record":
        """Its labels as a model's, and their sentiments too."""
        sentiments = self.sentiments and StatedSentiments({}, {**self.sentiments.by_machine, **self.sentiments.given})
        if self.state is not State.REVIEWED:
            return replace(self.without_annotations(), sentiments=sentiments)
        return replace(
            self.without_annotations(),
            sentiments=sentiments,
            machine_labels=tuple(dict.fromkeys([*self.labels, *self.machine_labels])),
            machine_answered=True,
            open_labels=self.unknown_labels,
            no_labels=self.no_labels,
        )

    @property
    def every_label(self) -> Iterator[LabelPath]:
        yield from (*self.machine_labels, *self.open_labels, *(self.bulk_labels or ()))
        for annotation in self.annotations:
            yield from (*annotation.labels, *annotation.unknown, *(annotation.no or ()))

    @property
    def marks(self) -> dict[str, bool | str]:
        """Those that are set, by column."""
        values: tuple[bool | str, ...] = (self.flagged, self.note, self.drawn_at_random)
        return {name: value for name, value in zip(MARK_COLUMNS, values, strict=True) if value}


@dataclass(frozen=True)
class RowProblem:
    """A row that gives no document."""

    row: int  # 0 for a whole file in a folder or an archive
    reason: str
    file: str = ""
    kind: RowKind = RowKind.REJECTED
    cells: StoredCells | None = field(default=None, compare=False)  # None if they cannot be told, and so not kept
    has_labels: bool = False

    def __str__(self) -> str:
        if not self.row:
            return self.reason if self.file in self.reason else f"{self.file}: {self.reason}"
        return f"{self.file}, row {self.row}: {self.reason}"

    @property
    def remedy(self) -> Remedy | None:
        return remedy_of(self.reason)

    def summary(self) -> dict[str, str | int]:
        return {"row": self.row, "reason": self.reason, "file": self.file}


@dataclass
class Row:
    number: int  # as an editor shows it: the line of a JSONL file, the spreadsheet row of a CSV file
    cells: dict[str, Any]
    file: str = ""  # if the table is made of several
    stored: Sequence[Any] | None = None  # by place, in formats whose columns have places


Rows = Iterator[Row | RowProblem]


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: Callable[[], Rows]  # each call reads the file from its start
    header_row: int | None = None  # in formats that have one
    encoding: str | None = None
    delimiter: str | None = None
    sheets: tuple[str, ...] = ()  # the one that is read comes first
    length: int = 0  # in rows, if that is known
    tool: str = ""  # whose export it is
    # Where the format itself says which columns play a part.
    text_columns: tuple[str, ...] | None = None
    label_columns: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()
    foreign_ids: bool = False  # its ids are a tool's own numbers, and not the user's
    blank_is_absent: bool = False  # it cannot tell an empty value from none
    headings: Sequence[Any] = ()  # as the file has them, if `columns` had to tell some apart or name empty ones
    arrow_schema: str | None = None  # a Parquet file's
    by_machine: bool = False  # its labels are a model's
    has_sure_ids: bool = False  # the reader made them, from the names of files
    added_columns: dict[str, str] = field(default_factory=dict)  # not in the file; each with the column it came from

    @cached_property
    def sample(self) -> list[dict[str, Any]]:
        return sample_of(self.rows())


def sample_of(rows: Rows) -> list[dict[str, Any]]:
    """The cells of the first rows."""
    sample, characters = [], 0
    for row in islice((row for row in rows if isinstance(row, Row) or row.kind is RowKind.REJECTED), _SAMPLE_ROWS):
        if isinstance(row, Row):
            sample.append(row.cells)
            characters += sum(len(cell) for cell in row.cells.values() if isinstance(cell, str))
            if characters > _SAMPLE_CHARACTERS:
                break
    return sample


def columns_of(sample: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for cells in sample for name in cells))


@dataclass(frozen=True)
class ExportLayout:
    meta_columns: dict[str, set[str]]  # each with the JSON types of its values
    predictions: bool
    marks: bool = False
    tree: LabelTree = field(default_factory=LabelTree)
    single_label: bool = False
    in_use: frozenset[int] = frozenset()  # the labels that some document carries directly
    disputes: bool = False
    deciders: tuple[str, ...] = ()  # those of the columns on who decided that some document needs
    sentiments: bool = False
