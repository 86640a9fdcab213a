"""What comes next."""

import heapq
import random
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from itertools import islice
from typing import Any

import numpy as np

from rubricator.core.analysis.queue_order import doubt, most_telling
from rubricator.core.browsing import find_documents, fit_to_name
from rubricator.core.documents import State
from rubricator.core.filters import Filter, Order, Show
from rubricator.core.inference.names import NameMatcher
from rubricator.core.progress import Progress, Step, silent
from rubricator.core.project import Project
from rubricator.core.store.database import chunks

RANDOM_EVERY = 5
POOL = 2000  # the unseen documents that the default queue chooses from
_SPREAD_UNTIL = 40  # answers; before that, a model's doubt says more about the labels' names than about the documents
SMALLEST_POOL = 20


class Kind(StrEnum):
    MIXED = "mixed"
    FILE = "file"
    CONFIDENT = "confident"
    LABEL = "label"
    SKIPPED = "skipped"
    FLAGGED = "flagged"
    RANDOM = "random"
    SUSPECTS = "suspects"
    FILTER = "filter"
    LIST = "list"


_FILTERS = {
    Kind.FILE: Filter(show=Show.OPEN),
    Kind.CONFIDENT: Filter(show=Show.OPEN, order=Order.CONFIDENCE, descending=True),
    Kind.SKIPPED: Filter(show=Show.SKIPPED),
    Kind.FLAGGED: Filter(show=Show.FLAGGED),
}


@dataclass(frozen=True)
class Queue:
    kind: str = Kind.MIXED
    label_id: int | None = None  # whose likely members it serves, or that a list is to be checked for
    filter: Filter | None = None
    ids: tuple[int, ...] = ()
    rivals: tuple[int | None, ...] = ()  # for each suspect, the label that it may deserve

    @property
    def is_detour(self) -> bool:
        """At its end, the queue before it goes on."""
        return self.kind in (Kind.LIST, Kind.RANDOM, Kind.SUSPECTS)

    def checks(self, document_id: int) -> bool:
        return self.kind == Kind.SUSPECTS and document_id in self.ids

    def asks_about(self, document_id: int) -> int | None:
        return self.rivals[self.ids.index(document_id)] if self.rivals and document_id in self.ids else self.label_id

    @property
    def follows_model(self) -> bool:
        return self.kind in (Kind.MIXED, Kind.CONFIDENT, Kind.LABEL)

    @property
    def serves_unseen(self) -> bool:
        """And no others."""
        return self.follows_model or self.kind == Kind.FILE

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Queue":
        return cls(
            saved["kind"],
            saved["label_id"],
            saved["filter"] and Filter(**saved["filter"]),
            tuple(saved["ids"]),
            tuple(saved["rivals"]),
        )


@dataclass(frozen=True)
class Pick:
    document_id: int
    drawn_at_random: bool = False


@dataclass(frozen=True)
class Plan:
    picks: list[Pick]
    left: int  # in the whole queue, these included


def random_draws(project: Project, count: int) -> Queue:
    unseen = project.documents.ids(State.UNSEEN)
    return Queue(Kind.RANDOM, ids=tuple(random.sample(unseen, min(count, len(unseen)))))


def plan_queue(
    project: Project,
    queue: Queue,
    count: int,
    *,
    passed: Collection[int] = frozenset(),
    ahead: Sequence[int] = (),
    position: int = 0,
    chance: random.Random | None = None,
    names: NameMatcher | None = None,
    progress: Progress = silent,
) -> Plan:
    """The next documents, without those `passed` and those `ahead`, which are on screen or next in line.

    `position` counts the documents that come before the first pick, so that every fifth can be drawn at random.
    """
    ids = _members(project, queue, progress)
    if queue.kind == Kind.FILE and ahead:
        ids.sort(key=lambda each: each < ahead[-1])  # on from here, and then from the top
    ids = [each for each in ids if each not in passed and each not in ahead]
    if queue.kind == Kind.MIXED:
        return Plan(_mixed(project, ids, count, passed, ahead, position, chance or random.Random()), len(ids))
    if queue.kind == Kind.LABEL:
        return Plan(list(map(Pick, _likeliest(project, ids, queue.label_id or 0, count, names, progress))), len(ids))
    return Plan([Pick(each, queue.kind == Kind.RANDOM) for each in ids[:count]], len(ids))


def _members(project: Project, queue: Queue, progress: Progress) -> list[int]:
    if queue.is_detour:
        return list(filter(set(project.documents.ids()).__contains__, queue.ids))
    if wanted := queue.filter or _FILTERS.get(Kind(queue.kind)):
        return find_documents(project, wanted, progress)
    return project.documents.matching(Filter(show=Show.OPEN))


def _mixed(
    project: Project,
    unseen: list[int],
    count: int,
    passed: Collection[int],
    ahead: Sequence[int],
    position: int,
    chance: random.Random,
) -> list[Pick]:
    """While too little of the corpus has been read to choose from, every document is drawn at random."""
    count = min(count, len(unseen))
    # Draws take in what the machine has labelled, or they would be of the hard documents alone.
    drawable = [each for each in project.documents.ids(State.UNSEEN) if each not in passed and each not in ahead]
    drawn, chosen = chance.sample(drawable, min(2 * count, len(drawable))), _telling(project, set(unseen), ahead, count)
    picks: dict[int, Pick] = {}

    def first_free(ids: Iterable[int]) -> int | None:
        return next((each for each in ids if each not in picks), None)

    for place in range(position + 1, position + count + 1):
        telling = first_free(chosen) if place % RANDOM_EVERY else None
        if document_id := telling or first_free(drawn):
            picks[document_id] = Pick(document_id, drawn_at_random=telling is None)
    return list(picks.values())


def _telling(project: Project, unseen: set[int], ahead: Sequence[int], count: int) -> list[int]:
    sample = list(islice(filter(unseen.__contains__, project.models.sample(2 * POOL, State.UNSEEN)), POOL))
    if not sample or len(sample) < min(SMALLEST_POOL, len(unseen)):
        return []
    tree, suggestions = project.tree(), project.models.suggestions(sample)
    leaves = [label.id for label in tree if tree.is_leaf(label.id)]
    answered = project.models.sample(POOL, State.REVIEWED)
    encoder = project.vectors.encoder_of(sample[0])
    vectors = project.vectors.many([each for each in sample if each in suggestions], encoder)
    sample = list(vectors or suggestions)
    weights = np.ones(len(sample), np.float32)
    if leaves and (len(answered) >= _SPREAD_UNTIL or not vectors):
        scores = [[suggestions[each].scores.get(leaf, 0) for leaf in leaves] for each in sample]
        weights = doubt(np.array(scores, np.float32).reshape(-1, len(leaves)), project.single_label)
    if not vectors:  # a model with its own word vectors leaves none
        return [sample[place] for place in np.argsort(-weights)[:count]]
    candidates = np.array(list(vectors.values()))
    known = np.array(list(project.vectors.many([*answered, *ahead], encoder).values()), np.float32)
    return [sample[place] for place in most_telling(candidates, weights, known.reshape(-1, candidates.shape[1]), count)]


def _likeliest(
    project: Project, ids: list[int], label_id: int, count: int, names: NameMatcher | None, progress: Progress
) -> list[int]:
    """By its name, if the model has not learned it. Documents that are not scored yet come last."""
    successor, done = project.tree().successor(label_id), 0
    scores, model = dict.fromkeys(ids, -1.0), project.models.active()
    if names and successor in names.leaves and model and successor not in model.label_ids:
        return heapq.nlargest(
            count, scores := scores | fit_to_name(project, names, successor, ids), key=scores.__getitem__
        )
    for some in chunks(ids, 2000):
        progress(Step("Ranking documents", done, len(ids)))
        scores |= {each: made.scores.get(successor or 0, -1) for each, made in project.models.suggestions(some).items()}
        done += len(some)
    return heapq.nlargest(count, scores, key=scores.__getitem__)
