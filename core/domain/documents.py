"""Documents, and what people decided about them."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from rubricator.core.domain.labels import LabelTree

MAX_NOTE_LENGTH = 10_000
DECISIONS = ("yes", "no", "unknown")
NEWEST_LABEL_KEY = "horizon"  # what the journal and share files call `newest_label_id`


class State(StrEnum):
    UNSEEN = "unseen"
    SKIPPED = "skipped"
    REVIEWED = "reviewed"


class Origin(StrEnum):
    APP = "app"
    BULK = "bulk"  # one edit to many documents, which the person may not have read
    CHECKED = "checked"  # a person looked again, because the answer was suspect
    COPY = "copy"  # a person read the same text in another document
    CORRECTED = "corrected"  # in a table that was given back
    IMPORT = "import"
    SETTLED = "settled"  # of a disagreement, under a name of its own, so that the settler's first answer is kept


@dataclass(frozen=True)
class Review:
    """One annotator's decisions on one document.

    A label in none of the three sets is a no if it existed at the time (its id is at most `newest_label_id`), and
    unknown if it came later. That spares storing a row for every unticked label.
    """

    annotator: str
    state: State
    origin: Origin
    entry_id: int  # the journal entry that made it
    newest_label_id: int = 0
    yes: frozenset[int] = frozenset()
    no: frozenset[int] = frozenset()
    unknown: frozenset[int] = frozenset()
    drawn_at_random: bool = False  # by the queue; only such documents measure a model fairly
    came_labelled: bool = False  # its first answer was imported, and so it was chosen by no queue
    made_at: str = field(default="", compare=False)
    merged: bool = False  # it was made in another copy of the project
    in_bulk: frozenset[int] = frozenset()  # those of `yes` and `no` that were decided in bulk

    @property
    def is_partial(self) -> bool:
        """It was made for single labels, and leaves all the others unknown."""
        return self.state is State.REVIEWED and not self.newest_label_id

    @property
    def is_bulk(self) -> bool:
        """Nobody has gone through the document, so the noes that it leaves unsaid were decided in bulk."""
        return self.origin is Origin.BULK and not self.came_labelled

    @property
    def is_whole(self) -> bool:
        """A person read this text, here or in a copy, and went through its labels."""
        return self.state is State.REVIEWED and not (self.is_partial or self.is_bulk)

    @property
    def is_answer(self) -> bool:
        """A person read this document and went through its labels. Only such reviews can measure a model."""
        return self.is_whole and self.origin is not Origin.COPY

    def is_random_sample(self, imports_are_random: bool = False) -> bool:
        """It is an answer, and its document was not chosen for being hard, or for being anything else."""
        return self.is_answer and (self.drawn_at_random or (imports_are_random and self.came_labelled))

    def as_json(self) -> dict[str, Any]:
        fields = vars(self) | {value: sorted(getattr(self, value)) for value in (*DECISIONS, "in_bulk")}
        return {NEWEST_LABEL_KEY if name == "newest_label_id" else name: value for name, value in fields.items()}

    def apart_from(self, labels: frozenset[int]) -> "Review":
        """With those unknown."""
        if not labels:
            return self
        kept = {name: getattr(self, name) - labels for name in ("yes", "no", "in_bulk")}
        return replace(self, unknown=self.unknown | labels, **kept)

    def decides(self, label_id: int, tree: LabelTree) -> bool:
        """Whether it says yes or no to that label."""
        may_be_unknown = label_id in self.unknown or label_id > self.newest_label_id
        return self.state is State.REVIEWED and not (may_be_unknown and label_id in self.unknown_labels(tree))

    def says_no_to(self, label_id: int, tree: LabelTree) -> bool:
        return self.decides(label_id, tree) and label_id not in tree.with_ancestors(self.yes)

    def unknown_labels(self, tree: LabelTree) -> frozenset[int]:
        """A no to a label that had no sub-labels then is a no to those that it was split into."""
        if tree.newest_id <= self.newest_label_id and not self.unknown:
            return frozenset()
        given = tree.with_ancestors(self.yes)
        later = {label.id for label in tree if label.id > self.newest_label_id} - self.no - given
        for parent_id in {tree[each].parent_id for each in later} - later - given - self.unknown:
            if parent_id and all(child.id in later for child in tree.children(parent_id)):
                later -= tree.branch(parent_id)
        return (self.unknown - self.no - given) | later


def in_bulk_of(saved: dict[str, Any]) -> list[int]:
    """Of a review as JSON. Earlier formats said only whether the whole review was made in bulk."""
    is_bulk = saved["origin"] == Origin.BULK and not saved.get("came_labelled")
    return list(saved.get("in_bulk", [*saved["yes"], *saved["no"]] if is_bulk else ()))


@dataclass(frozen=True)
class MachineAnswer:
    """A model's labels for a document. It says no to each other label up to `newest_label_id` that people left open."""

    labels: frozenset[int]
    newest_label_id: int

    def as_json(self) -> dict[str, Any]:
        return {"labels": sorted(self.labels), NEWEST_LABEL_KEY: self.newest_label_id}


@dataclass(frozen=True)
class Document:
    id: int  # the project's own number, in import order
    external_id: str  # the user's id, or that number if the file had none
    text: str
    meta: dict[str, Any] = field(default_factory=dict)
    review: Review | None = None  # the effective one, if several people reviewed it
    machine: MachineAnswer | None = None
    flagged: bool = False
    note: str = ""
    rival_answers: tuple[Review, ...] = ()  # everyone's, while they disagree...
    disputed: frozenset[int] = frozenset()  # ...on these labels
    is_set_aside: bool = False  # as a non-answer

    @property
    def state(self) -> State:
        return self.review.state if self.review else State.UNSEEN

    @property
    def labels(self) -> frozenset[int]:
        return self.review.yes if self.review else frozenset()

    @property
    def machine_labels(self) -> frozenset[int]:
        return self.machine.labels if self.machine else frozenset()


@dataclass(frozen=True)
class AnswerSources:
    """How many answered documents were chosen in each way."""

    coders: int  # who answered documents that did not come labelled
    imported: int = 0
    at_random: int = 0
    by_active_learning: int = 0
    otherwise: int = 0  # or in a way that was not recorded
