"""When to retrain without a click. It is pure: it reads no project, no clock and no screen."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

from rubricator.core.domain.labels import LabelTree
from rubricator.core.store.models import ModelInfo

RETRAIN_EVERY = (0, 5, 10, 25, 50)  # corrections; 0 switches it off
USUALLY_EVERY = 10
_MOST_UNASKED = 10_000  # examples

_Meaning = tuple[tuple[int, int | None, str, str, str, str], ...]


class Urgency(Enum):
    ZERO_SHOT = auto()  # from the labels' names, so that the first suggestions need not wait for any encoding
    AT_ONCE = auto()  # the person is waiting for it
    IN_BACKGROUND = auto()


@dataclass(frozen=True)
class TrainingState:
    tree: LabelTree
    documents: int
    model: ModelInfo | None
    every: int = USUALLY_EVERY
    model_learned_undone_answers: bool = False


@dataclass(frozen=True)
class RetrainPolicy:
    """What has happened since the last training began. Each event gives a new value."""

    tried_tree: _Meaning  # that of the last training, or the one that the project opened with
    corrections: int = 0
    has_tried: bool = False
    needs_replacing: bool = False  # the active model lacks the project's answers, or its encoder
    kept_despite_undo: str | None = None  # a model's id

    @classmethod
    def on_opening(cls, tree: LabelTree) -> Self:
        return cls(_meaning(tree))

    def due(self, now: TrainingState) -> Urgency | None:
        """A training that failed or was cancelled is not due again for the same reason."""
        model, reshaped = now.model, _meaning(now.tree) != self.tried_tree
        if not (now.documents and now.tree):
            return None
        if model is None:
            return Urgency.ZERO_SHOT if reshaped or not self.has_tried else None
        if self.needs_replacing:
            return Urgency.AT_ONCE
        if model.has_own_encoder:  # it took minutes to train
            return None
        undone = now.model_learned_undone_answers and model.id != self.kept_despite_undo
        lacks_labels = not self.has_tried and set(model.label_ids) != {label.id for label in now.tree}
        routine = now.every and (reshaped or lacks_labels or self.corrections >= now.every)
        return Urgency.IN_BACKGROUND if undone or routine else None

    def most_examples(self, model: ModelInfo | None) -> int:
        """Of a large import's labels it takes a sample, since nobody chose to wait while all are encoded."""
        return max(_MOST_UNASKED, model.examples + self.corrections if model else 0)

    def corrected(self, count: int) -> Self:
        return replace(self, corrections=self.corrections + count)

    def started(self, now: TrainingState) -> Self:
        undone = now.model.id if now.model and now.model_learned_undone_answers else None
        return type(self)(_meaning(now.tree), has_tried=True, kept_despite_undo=undone)

    def failed(self, now: TrainingState) -> Self:
        return replace(self, tried_tree=_meaning(now.tree))

    def outdated(self) -> Self:
        """The active model lacks the answers, or labels that a person waits for, or has another encoder."""
        return replace(self, needs_replacing=True)

    def chosen(self, model: ModelInfo) -> Self:
        """A person went back to it, knowing that it had learned answers which are undone."""
        return replace(self, kept_despite_undo=model.id)


def _meaning(tree: LabelTree) -> _Meaning:
    """All that a model reads of a tree."""
    return tuple(
        (label.id, label.parent_id, label.name, label.description, label.evidence_words, label.ignored_words)
        for label in tree
    )
