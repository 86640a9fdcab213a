"""Documents, and what people decided about them."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from rubricator.core.labels import LabelTree

MAX_NOTE_LENGTH = 10_000
DECISIONS = ("yes", "no", "unknown")


class State(StrEnum):
    UNSEEN = "unseen"
    SKIPPED = "skipped"
    REVIEWED = "reviewed"


class Origin(StrEnum):
    APP = "app"
    BULK = "bulk"  # one edit to many documents, which the person may not have read
    CHECKED = "checked"  # a person looked again, because the answer was suspect
    IMPORT = "import"
    SETTLED = "settled"  # of a disagreement, under a name of its own, so that the settler's first answer is kept


@dataclass(frozen=True)
class Review:
    """One annotator's decisions on one document.

    A label in none of the three sets is a no if it existed at the time (its id is at most `horizon`), and unknown if
    it came later. That spares storing a row for every unticked label.
    """

    annotator: str
    state: State
    origin: Origin
    entry_id: int  # the journal entry that made it
    horizon: int = 0
    yes: frozenset[int] = frozenset()
    no: frozenset[int] = frozenset()
    unknown: frozenset[int] = frozenset()
    drawn_at_random: bool = False  # by the queue; only such documents measure a model fairly
    came_labelled: bool = False  # its first answer was imported, and so it was chosen by no queue
    made_at: str = field(default="", compare=False)
    merged: bool = False  # it was made in another copy of the project

    @property
    def is_partial(self) -> bool:
        """It was made in the window for single labels, and leaves all the others unknown."""
        return self.state is State.REVIEWED and not self.horizon and self.origin is not Origin.IMPORT

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {value: sorted(getattr(self, value)) for value in DECISIONS}

    def apart_from(self, labels: frozenset[int]) -> "Review":
        """With those unknown."""
        return (
            replace(self, yes=self.yes - labels, no=self.no - labels, unknown=self.unknown | labels) if labels else self
        )

    def decides(self, label_id: int, tree: LabelTree) -> bool:
        """Whether it says yes or no to that label."""
        is_open = label_id in self.unknown or label_id > self.horizon
        said = label_id in self.no or label_id in tree.with_ancestors(self.yes)
        return self.state is State.REVIEWED and (said or not is_open)

    def says_no_to(self, label_id: int, tree: LabelTree) -> bool:
        return self.decides(label_id, tree) and label_id not in tree.with_ancestors(self.yes)

    def unknown_labels(self, tree: LabelTree) -> frozenset[int]:
        later = {label.id for label in tree if label.id > self.horizon} if tree.newest_id > self.horizon else set()
        return (self.unknown | later) - self.no - tree.with_ancestors(self.yes)


@dataclass(frozen=True)
class Document:
    id: int  # the project's own number, in import order
    external_id: str  # the user's id, or that number if the file had none
    text: str
    meta: dict[str, Any] = field(default_factory=dict)
    review: Review | None = None  # the one that stands, if several people reviewed it
    machine_labels: frozenset[int] = frozenset()
    flagged: bool = False
    note: str = ""
    rival_answers: tuple[Review, ...] = ()  # everyone's, while they disagree...
    disputed: frozenset[int] = frozenset()  # ...on these labels

    @property
    def state(self) -> State:
        return self.review.state if self.review else State.UNSEEN

    @property
    def labels(self) -> frozenset[int]:
        return self.review.yes if self.review else frozenset()
