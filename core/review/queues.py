"""What comes next."""

import random
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from itertools import islice
from typing import Any

import numpy as np

from rubricator.core.analysis.query_strategies import most_informative, uncertainty
from rubricator.core.analysis.similarity import Vectors
from rubricator.core.domain.deciders import Status
from rubricator.core.domain.documents import State
from rubricator.core.domain.filters import Filter, Order, Show
from rubricator.core.domain.suggestion import ACTIVE_LEARNING, SOUGHT
from rubricator.core.inference.zero_shot import NameMatcher
from rubricator.core.project import Project
from rubricator.core.screening.decisions import MOST_SCREENED, decisions_on
from rubricator.core.screening.ranking import rank_undecided
from rubricator.core.search.document_search import find_many, fit_to_name
from rubricator.core.store.id_arrays import Ids
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, in_steps, silent

RANDOM_EVERY = 5
POOL = 2000  # the unseen documents that the default queue chooses from
_SPREAD_UNTIL = 40  # answers; before that, a model's doubt says more about the labels' names than about the documents
SMALLEST_POOL = 20
_SCORES_A_STEP = 500
NO_RANDOM_SAMPLE = (
    "Colleagues have documents that the model left unlabelled, so a draw from the rest is no fair sample. "
    "Merge the colleagues' answers, or take the documents back."
)


class QueueKind(StrEnum):
    MIXED = "mixed"
    FILE = "file"
    CONFIDENT = "confident"
    LABEL = "label"
    PARTIAL = "partial"
    SKIPPED = "skipped"
    FLAGGED = "flagged"
    DISPUTES = "disputes"
    RANDOM = "random"
    SUSPECTS = "suspects"
    FILTER = "filter"
    LIST = "list"
    SHUFFLED = "shuffled"


_FILTERS = {
    QueueKind.FILE: Filter(show=Show.OPEN),
    QueueKind.CONFIDENT: Filter(show=Show.OPEN, order=Order.CONFIDENCE, descending=True),
    QueueKind.PARTIAL: Filter(show=Show.PARTIAL),
    QueueKind.SKIPPED: Filter(show=Show.SKIPPED),
    QueueKind.FLAGGED: Filter(show=Show.FLAGGED),
    QueueKind.DISPUTES: Filter(show=Show.DISPUTED),
}


@dataclass(frozen=True)
class Queue:
    kind: str = QueueKind.MIXED
    label_id: int | None = None  # whose likely members it serves, or that a list is to be checked for
    filter: Filter | None = None
    ids: tuple[int, ...] = ()
    rivals: tuple[int | None, ...] = ()  # for each suspect, the label that it may deserve

    @property
    def is_detour(self) -> bool:
        """At its end, the queue before it goes on."""
        return self.kind in (QueueKind.LIST, QueueKind.RANDOM, QueueKind.SUSPECTS)

    def checks(self, document_id: int) -> bool:
        return self.kind == QueueKind.SUSPECTS and document_id in self.ids

    def asks_about(self, document_id: int) -> int | None:
        return self.rivals[self.ids.index(document_id)] if self.rivals and document_id in self.ids else self.label_id

    def as_shown(self, suggestion: dict[str, Any] | None) -> dict[str, Any] | None:
        """What the journal keeps beside the answer to a document that this queue served."""
        if self.kind == QueueKind.MIXED and suggestion:
            return suggestion | {ACTIVE_LEARNING: True}
        return (suggestion or {}) | {SOUGHT: self.label_id} if self.kind == QueueKind.LABEL else suggestion

    @property
    def follows_model(self) -> bool:
        return self.kind in (QueueKind.MIXED, QueueKind.CONFIDENT, QueueKind.LABEL)

    @property
    def shows_model(self) -> bool:
        """Whether a document's place in it tells what a model thinks of it."""
        by_filter = self.filter is not None and self.filter != self.filter.without_model()
        return (
            by_filter
            or self.label_id is not None
            or self.kind in (QueueKind.CONFIDENT, QueueKind.LABEL, QueueKind.SUSPECTS)
        )

    @property
    def serves_unseen(self) -> bool:
        """And no others."""
        return self.follows_model or self.kind in (QueueKind.FILE, QueueKind.SHUFFLED)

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
class QueuePlan:
    picks: list[Pick]
    left: int  # in the whole queue, these included
    handed_out: int = 0  # the project's documents that are with colleagues, if this queue passes over them
    dropped: frozenset[int] = frozenset()  # those of them that were `ahead`


def random_draws(project: Project, count: int, among: Ids | None = None, chance: random.Random | None = None) -> Queue:
    if not project.handed_out.leaves_random_sample():
        raise RubricatorError(NO_RANDOM_SAMPLE)
    away = project.handed_out.ids()
    if among is not None:
        away = np.union1d(away, np.setdiff1d(project.arrays.ids(State.UNSEEN), among))
    return Queue(QueueKind.RANDOM, ids=tuple(_draw(project, count, away, chance or random.Random())))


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
) -> QueuePlan:
    """The next documents, without those `passed` and those `ahead`, which are on screen or next in line.

    `position` counts the documents that come before the first pick, so that every fifth can be drawn at random. The
    default queue goes on with machine-labelled documents once no others are left.

    A queue that chooses unreviewed documents passes over those that are with colleagues.

    Of several copies it picks one, but it counts them all as left.
    """
    away = project.handed_out.ids() if queue.serves_unseen or queue.kind == QueueKind.RANDOM else np.zeros(0, np.int64)
    seen = np.array([*passed, *ahead], np.int64)
    taken = set(seen[~np.isin(seen, away)].tolist())
    if queue.kind in (QueueKind.MIXED, QueueKind.SHUFFLED):
        is_random = queue.kind == QueueKind.SHUFFLED or project.is_blind
        place, chance = None if is_random else position, chance or random.Random()
        plan = _mixed(project, count, taken, away, ahead, place, chance, progress)
        if queue.kind == QueueKind.MIXED:
            plan = _then_partly_reviewed(project, plan, count, {*passed, *ahead}, ahead)
    elif queue.kind == QueueKind.LABEL:
        plan = _likeliest(project, queue.label_id or 0, count, np.concatenate([seen, away]), ahead, names, progress)
    else:
        ids = _members(project, queue, progress)
        if queue.kind == QueueKind.FILE and ahead:
            ids = np.roll(ids, -ids.searchsorted(ahead[-1]))  # on from here, and then from the top
        ids = ids[~np.isin(ids, np.concatenate([seen, away]))]
        if queue.kind == QueueKind.FLAGGED:  # a flag and its note are about one row
            picked = ids[:count].tolist()
        else:
            ids = ids if queue.serves_unseen else ids[~np.isin(ids, project.copies.answered_with(passed))]
            picked = project.copies.one_of_each(ids, count, ahead)
        plan = QueuePlan([Pick(each, queue.kind == QueueKind.RANDOM) for each in picked], len(ids))
    if not plan.picks:  # any that are left are copies of those ahead
        plan = replace(plan, left=0)
    if len(away) and not project.handed_out.leaves_random_sample():
        plan = replace(plan, picks=[Pick(pick.document_id) for pick in plan.picks])
    return replace(plan, handed_out=len(away), dropped=frozenset(ahead) - taken)


def _draw(
    project: Project,
    count: int,
    away: Ids,
    chance: random.Random,
    taken: Collection[int] = (),
    ahead: Sequence[int] = (),
) -> list[int]:
    """Each document has the same chance, so a text with many copies comes early, and then only once.

    A share is a random part of the documents, so those that stayed are one too.
    """
    here = np.setdiff1d(project.arrays.ids(State.UNSEEN), away, assume_unique=True) if len(away) else None
    size = count + len(taken)
    while True:
        if here is None:
            drawn = project.documents.draw(size, State.UNSEEN, chance)
        else:
            drawn = here[chance.sample(range(len(here)), min(size, len(here)))].tolist()
        found = project.copies.one_of_each([each for each in drawn if each not in taken], count, ahead)
        if len(found) >= count or len(drawn) < size:
            return found
        size *= 4


def _then_partly_reviewed(
    project: Project, plan: QueuePlan, count: int, taken: set[int], ahead: Sequence[int]
) -> QueuePlan:
    """Those with labels that nobody has decided come before those that the model has finished."""
    is_open, partial = (project.arrays.having(Status.UNKNOWN | each) for each in (Status.OPEN, Status.UNFINISHED))
    ids = np.append(is_open, np.setdiff1d(partial, is_open))
    ids = ids[~np.isin(ids, list(taken))]
    room = 0 if plan.left > len(plan.picks) else count - len(plan.picks)
    more = project.copies.one_of_each(ids, room, [*ahead, *(pick.document_id for pick in plan.picks)])
    return QueuePlan([*plan.picks, *map(Pick, more)], plan.left + len(ids))


def _members(project: Project, queue: Queue, progress: Progress) -> Ids:
    if queue.is_detour:
        ids = np.array(queue.ids, np.int64)
        return ids[np.isin(ids, find_many(project, Filter(only=queue.ids), progress))]
    return find_many(project, queue.filter or _FILTERS.get(QueueKind(queue.kind), Filter(show=Show.OPEN)), progress)


def _mixed(
    project: Project,
    count: int,
    taken: set[int],
    away: Ids,
    ahead: Sequence[int],
    position: int | None,
    chance: random.Random,
    progress: Progress,
) -> QueuePlan:
    """With no `position`, or too little of the corpus read to choose from, every document is drawn at random."""
    documents = project.documents
    open_away = len(project.handed_out.ids(only_open=True)) if len(away) else 0
    left, is_open = documents.count_open_beyond(list(taken)) - open_away, True
    if not (left or documents.still_open(list(taken))):
        counts, waiting = documents.counts(), list(documents.states(list(taken)).values()).count(State.UNSEEN)
        left, is_open = counts.documents - counts.reviewed - counts.skipped - waiting - len(away), False
    count = min(count, left)
    # Draws take in what the machine has labelled, or they would be of the hard documents alone.
    drawn = _draw(project, 2 * count, away, chance, taken, ahead)
    chosen = [] if position is None else _informative(project, taken, left, ahead, count, progress, only_open=is_open)
    chosen = project.copies.one_of_each(chosen, count, ahead)
    keys = project.copies.keys([*drawn, *chosen])
    picks: dict[int, Pick] = {}  # by the key of its copies

    def first_free(ids: Iterable[int]) -> int | None:
        return next((each for each in ids if keys[each] not in picks), None)

    for place in range(1, count + 1):
        informative = first_free(chosen) if ((position or 0) + place) % RANDOM_EVERY else None
        if document_id := informative or first_free(drawn):
            picks[keys[document_id]] = Pick(document_id, drawn_at_random=informative is None)
    return QueuePlan(list(picks.values()), left if picks else 0)


def _informative(
    project: Project,
    taken: set[int],
    left: int,
    ahead: Sequence[int],
    count: int,
    progress: Progress,
    *,
    only_open: bool,
) -> list[int]:
    answered, model = project.models.sample(POOL, State.REVIEWED), project.models.active()
    answered = project.copies.one_of_each(answered, POOL)
    # A fixed sample alone would run out of hard documents, while the rest of the corpus kept all of its own.
    unsure = project.models.least_sure(model.id, POOL // 2) if model and len(answered) >= _SPREAD_UNTIL else []
    scored = list(dict.fromkeys([*unsure, *project.models.sample(2 * POOL, State.UNSEEN)]))
    eligible = project.documents.matching(Filter(show=Show.OPEN if only_open else Show.UNSEEN, only=tuple(scored)))
    sample = list(islice(filter((set(project.handed_out.without(eligible)) - taken).__contains__, scored), POOL))
    if not sample or len(sample) < min(SMALLEST_POOL, left):
        return []
    tree = project.tree()
    leaves = [label.id for label in tree if tree.is_leaf(label.id)]
    encoder = project.vectors.encoder_of(sample[0])
    vectors = project.vectors.many(sample, encoder)
    sample = list(vectors or sample)
    weights = np.ones(len(sample), np.float32)
    if leaves and (len(answered) >= _SPREAD_UNTIL or not vectors):
        weights = uncertainty(_scores(project, sample, leaves, progress), project.single_label)
    if not vectors:  # a model with its own word vectors leaves none
        return [sample[place] for place in np.argsort(-weights)]
    candidates = np.array(list(vectors.values()))
    known = np.array(list(project.vectors.many([*answered, *ahead], encoder).values()), np.float32)
    return [
        sample[place] for place in most_informative(candidates, weights, known.reshape(-1, candidates.shape[1]), count)
    ]


def _likeliest(
    project: Project,
    label_id: int,
    count: int,
    taken: Ids,
    ahead: Sequence[int],
    names: NameMatcher | None,
    progress: Progress,
) -> QueuePlan:
    """Of the documents in which people have not decided the label. Once one has it, their answers rank the rest."""
    replacement = project.tree().replacement(label_id)
    if replacement and project.documents.counts().documents <= MOST_SCREENED:
        decisions = decisions_on(project, replacement)
        ids = np.setdiff1d(decisions.undecided, np.append(taken, decisions.skipped))
        if len(ids) and decisions.is_relevant.any():
            ranked = rank_undecided(project, decisions, ids, progress)
            return QueuePlan(list(map(Pick, project.copies.one_of_each(ranked, count, ahead))), len(ids))
    else:
        ids = np.setdiff1d(project.arrays.ids(State.UNSEEN), taken)
    ranked = _by_scores(project, ids, label_id, names, progress)
    return QueuePlan(list(map(Pick, project.copies.one_of_each(ranked, count, ahead))), len(ids))


def _by_scores(project: Project, ids: Ids, label_id: int, names: NameMatcher | None, progress: Progress) -> Ids:
    """By its name, if the model has not learned it. Documents that are not scored yet come last."""
    replacement, model = project.tree().replacement(label_id), project.models.active()
    is_scored = np.isin(ids, project.models.scored())
    scored: list[int] = ids[is_scored].tolist()
    if names and replacement in names.leaves and model and replacement not in model.label_ids:
        scores = fit_to_name(project, names, replacement, scored)
    else:
        scores = dict(zip(scored, _scores(project, scored, [replacement or 0], progress)[:, 0].tolist(), strict=True))
    order = np.argsort([-scores.get(each, -1) for each in scored], kind="stable")
    return np.concatenate([ids[is_scored][order], ids[~is_scored]])


def _scores(project: Project, ids: Sequence[int], label_ids: Sequence[int], progress: Progress) -> Vectors:
    """[ids, labels], with a zero where there is none."""
    parts = [np.zeros((0, len(label_ids)), np.float32)]
    for some in in_steps(ids, "Ranking documents", progress, _SCORES_A_STEP):
        parts.append(project.models.scores(some, label_ids))
    return np.concatenate(parts)
