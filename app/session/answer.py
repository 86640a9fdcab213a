"""The answer that a person is about to give for one document."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from rubricator.core.domain.deciders import best_guess
from rubricator.core.domain.documents import Document, State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.suggestion import Suggestion

SHORTLIST_LENGTH = 9


class Mark(Enum):
    NONE = auto()
    IMPLIED = auto()  # by a ticked descendant
    SUGGESTED = auto()
    TICKED = auto()  # by the person, and not yet confirmed
    CONFIRMED = auto()


@dataclass(frozen=True)
class Rival:
    """One side of a disagreement."""

    labels: frozenset[int]
    people: tuple[str, ...]


@dataclass(frozen=True)
class Answer:
    tree: LabelTree
    document: Document | None = None
    suggestion: Suggestion | None = None
    edited: frozenset[int] | None = None  # the ticks, once the person has touched them
    pinned: tuple[int, ...] = ()  # the shortlist as it was then, so that a new model cannot change what a digit means
    asked: int | None = None  # the label that the queue is about
    single_label: bool = False

    @property
    def is_reviewed(self) -> bool:
        return self.document is not None and self.document.state is State.REVIEWED

    @property
    def suggested(self) -> list[int]:
        return [label_id for label_id in self.suggestion.labels if label_id in self.tree] if self.suggestion else []

    @cached_property
    def rivals(self) -> list[Rival]:
        """The commonest first. They take the first digits, and the shortlist's follow."""
        people: dict[frozenset[int], list[str]] = {}
        for each in self.document.rival_answers if self.document else ():
            people.setdefault(self.tree.most_specific(self.tree.replacements(each.yes)), []).append(each.annotator)
        return sorted((Rival(labels, tuple(who)) for labels, who in people.items()), key=lambda each: -len(each.people))

    @cached_property
    def proposed(self) -> frozenset[int]:
        """The ticks that it starts with: people's labels, and the model's for the labels that they left open."""
        if not (self.document and self.is_reviewed):
            return frozenset(self.suggested)
        given = self.document.labels
        if not self.suggestion or self.asked or self.rivals or not all(each in self.tree for each in given):
            return given
        guessed = best_guess(self.suggestion, self.document.review, self.tree, self.single_label)
        return (given - self.tree.with_ancestors(guessed)) | guessed

    @cached_property
    def ticks(self) -> frozenset[int]:
        ticks = self.proposed if self.edited is None else self.edited
        return frozenset(label_id for label_id in ticks if label_id in self.tree)

    @property
    def is_correction(self) -> bool:
        """Whether confirming it would correct the model, or change an earlier answer."""
        return self.ticks != self.proposed

    def under(self, tree: LabelTree, suggestion: Suggestion | None) -> "Answer":
        edited = None if self.edited is None else tree.most_specific(tree.replacements(self.edited))
        return replace(self, tree=tree, suggestion=suggestion, edited=edited)

    def score(self, label_id: int) -> float | None:
        return self.suggestion.scores.get(label_id) if self.suggestion else None

    def mark(self, label_id: int) -> Mark:
        if label_id not in self.ticks:
            return Mark.IMPLIED if label_id in self.tree.with_ancestors(self.ticks) else Mark.NONE
        if self.document and label_id in self.document.labels:
            return Mark.CONFIRMED
        return Mark.SUGGESTED if label_id in self.proposed else Mark.TICKED

    @cached_property
    def shortlist(self) -> list[int]:
        """The asked, given and suggested labels, the next likeliest, then other ticks. Ticking never reorders it."""
        if self.pinned:
            return [each for each in dict.fromkeys([*self.pinned, *sorted(self.ticks)]) if each in self.tree]
        scores = self.suggestion.scores if self.suggestion else {label.id: 0.0 for label in self.tree}
        stored = sorted(self.document.labels if self.document else (), key=lambda each: (-scores.get(each, 0), each))
        others = [label_id for rival in self.rivals for label_id in sorted(rival.labels)]
        named = dict.fromkeys([self.asked or 0, *stored, *others, *self.suggested])
        first = [label_id for label_id in named if label_id in self.tree]
        leaves = [each for each in scores if each in self.tree and self.tree.is_leaf(each) and each not in first]
        likely = sorted(leaves, key=lambda each: -scores[each])[: max(0, SHORTLIST_LENGTH - len(first))]
        return list(dict.fromkeys(first + likely + sorted(self.ticks)))

    def toggled(self, label_id: int) -> "Answer":
        """Ticking a label unticks the others on its branch: ticking a parent means stopping there."""
        pinned = self.pinned or tuple(self.shortlist)
        if label_id in self.ticks:
            return replace(self, edited=self.ticks - {label_id}, pinned=pinned)
        others = (
            frozenset()
            if self.single_label
            else self.ticks - {*self.tree.ancestors(label_id), *self.tree.branch(label_id)}
        )
        return replace(self, edited=others | {label_id}, pinned=pinned)
