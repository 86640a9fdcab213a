"""Batch review: choosing one label, and the documents to be shown under it together."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rubricator.core.documents import Review, State
from rubricator.core.filters import Filter, Order, Show
from rubricator.core.labels import LabelTree
from rubricator.core.project import Project
from rubricator.core.spot_check import SpotCheck, current_spot_check

BATCH_SIZE = 20
ALTERNATIVES = 9
_POOL = 4000
_ENOUGH_SCORED = 300  # to choose a batch from
_MOST_REFUSALS = 3  # after which a document is better reviewed alone
_MANY_WAITING = 600  # while there are more, the doubtful ones wait for a better model
_LIKELY = 0.5  # a score


@dataclass(frozen=True)
class BatchSource:
    """By default: documents that await a sub-label, and then all others, each under its likeliest label."""

    label_id: int | None = None  # only that label, or those under it
    document_ids: tuple[int, ...] | None = None  # only those, in that order; under a leaf, whatever their scores
    caption: str = ""
    is_spot_check: bool = False  # its waiting documents instead, each with its machine labels


@dataclass(frozen=True)
class Batch:
    label_id: int  # 0 in a spot check
    document_ids: tuple[int, ...]
    alternatives: Mapping[int, Sequence[int]]  # by document: its other likely labels, the likeliest first
    sorts_parent: int | None = None  # these documents already have that label
    checked: SpotCheck | None = None

    def labels_of(self, document_id: int) -> frozenset[int]:
        """Those that the person is asked to confirm."""
        return self.checked.drawn[document_id] if self.checked else frozenset([self.label_id])


@dataclass(frozen=True)
class BatchHistory:
    """What the person did that the store does not hold."""

    refused: frozenset[tuple[int, int]] = frozenset()  # a document, and a label that is not its own
    later: frozenset[int] = frozenset()  # documents
    shown_at: Mapping[int, int] = field(default_factory=dict)  # by label, when it last had its turn

    def after(self, batch: Batch, refused: Collection[int], later: Collection[int]) -> "BatchHistory":
        return replace(
            self,
            refused=self.refused | {(each, batch.label_id) for each in refused},
            later=self.later | set(later),
            shown_at={**self.shown_at, batch.label_id: max(self.shown_at.values(), default=0) + 1},
        )


def plan_batch(
    project: Project, source: BatchSource, history: BatchHistory, score: Callable[[list[int]], object] = lambda _: None
) -> Batch | None:
    """None if no document is left that has a score for a label which is still open for it.

    `score` is to store the active model's scores for documents that lack some, so that no batch waits for the backlog.
    """
    tree = project.tree()
    label_id = source.label_id and tree.successor(source.label_id)
    if not tree or (source.label_id and not label_id):
        return None
    if source.is_spot_check:
        return _spot_check_batch(project, tree, history)
    planner = _Planner(project, tree, history, label_id, score)
    if source.document_ids is not None:
        return planner.plan(source.document_ids, forced=label_id if label_id and tree.is_leaf(label_id) else None)
    documents = project.documents
    if unsorted := planner.plan(documents.awaiting_sub_label(tree, _POOL), only_sorting=True):
        return unsorted
    if label_id:
        wanted = Filter(suggested=label_id, order=Order.CONFIDENCE, descending=True)
        shows = (Show.UNSEEN,) if project.single_label else (Show.UNSEEN, Show.REVIEWED)
        pool = [each for show in shows for each in documents.matching(replace(wanted, show=show))[:_POOL]]
    else:
        pool = documents.sample(_POOL, State.UNSEEN)
        if not project.single_label:
            pool += [*documents.awaiting_label(_POOL), *documents.matching(Filter(show=Show.PARTIAL))[-_POOL:]]
    return planner.plan(pool)


def _spot_check_batch(project: Project, tree: LabelTree, history: BatchHistory) -> Batch | None:
    """In a multi-label project, a document's own labels head its alternatives, so that a key can take one off."""
    check = current_spot_check(project)
    if (
        not check
        or check.is_void
        or not (ids := [each for each in check.waiting if each not in history.later][:BATCH_SIZE])
    ):
        return None
    leaves, alternatives = [label.id for label in tree if tree.is_leaf(label.id)], {}
    for each, scores in zip(ids, project.models.scores(ids, leaves), strict=True):
        others = [leaves[place] for place in np.argsort(-scores) if leaves[place] not in check.drawn[each]]
        alternatives[each] = [*(() if project.single_label else sorted(check.drawn[each])), *others][:ALTERNATIVES]
    return Batch(0, tuple(ids), alternatives, checked=check)


class _Planner:
    def __init__(
        self,
        project: Project,
        tree: LabelTree,
        history: BatchHistory,
        label_id: int | None,
        score: Callable[[list[int]], object],
    ) -> None:
        self._score = score
        self._project, self._tree, self._history, self._single_label = project, tree, history, project.single_label
        self._leaves = [label.id for label in tree if tree.is_leaf(label.id)]
        self._column = {each: place for place, each in enumerate(self._leaves)}
        self._allowed = np.isin(self._leaves, list(tree.branch(label_id)) if label_id else self._leaves)

    def plan(self, pool: Sequence[int], *, forced: int | None = None, only_sorting: bool = False) -> Batch | None:
        present = self._project.documents.states(pool)
        ids = [each for each in dict.fromkeys(pool) if each in present and each not in self._history.later]
        scores, reviews = self._scores(ids), self._project.documents.reviews(ids)
        offered = np.tile(self._allowed, (len(ids), 1))
        rows = {each: row for row, each in enumerate(ids)}
        refusals = np.zeros(scores.shape, bool)
        for each, label_id in self._history.refused:
            if each in rows and label_id in self._column:
                refusals[rows[each], self._column[label_id]] = True
        for each, review in reviews.items():
            if review.state is State.REVIEWED:
                offered[rows[each]] &= self._open_labels(review, scores[rows[each]], bool(forced), only_sorting)
                refusals[rows[each], [self._column[no] for no in review.no if no in self._column]] = True
        # In a multi-label project, a refusal is an answer, and takes the document out of Review's queue.
        is_left_for_review = self._single_label & (refusals.sum(1, keepdims=True) >= _MOST_REFUSALS)
        offered &= ~refusals & (bool(forced) | (scores > 0) & ~is_left_for_review)
        best, is_waiting = np.where(offered, scores, -1).argmax(1), offered.any(1)
        if not is_waiting.any():
            return None
        if not forced and is_waiting.sum() > _MANY_WAITING:
            confidence = scores[np.arange(len(ids)), best]
            is_waiting &= confidence >= min(_LIKELY, np.median(confidence[is_waiting]))
        column = self._next_column(np.bincount(best[is_waiting], minlength=len(self._leaves)))
        chosen = np.flatnonzero(is_waiting & (best == column))
        chosen = (chosen if forced else chosen[np.argsort(-scores[chosen, column], kind="stable")])[:BATCH_SIZE]
        label_id, others = self._leaves[column], np.where(refusals, 0, scores)
        others[:, column] = 0
        alternatives = {
            ids[row]: [self._leaves[each] for each in np.argsort(-others[row])[:ALTERNATIVES] if others[row, each] > 0]
            for row in chosen
        }
        parent = self._tree[label_id].parent_id if only_sorting else None
        return Batch(label_id, tuple(alternatives), alternatives, parent)

    def _scores(self, ids: list[int]) -> np.ndarray:
        scores = self._project.models.scores(ids, self._leaves)
        lacking = np.flatnonzero(~scores.all(1))
        if len(lacking) and len(ids) - len(lacking) < _ENOUGH_SCORED:
            self._score(some := [ids[row] for row in lacking[:_ENOUGH_SCORED]])
            scores[lacking[:_ENOUGH_SCORED]] = self._project.models.scores(some, self._leaves)
        return scores

    def _next_column(self, counts: np.ndarray) -> int:
        """The labels take turns, so that the model learns them all. Small batches wait until they have grown."""
        sizes = counts.clip(max=BATCH_SIZE)
        large = np.flatnonzero(2 * sizes > sizes.max())
        return int(min(large, key=lambda each: (self._history.shown_at.get(self._leaves[each], 0), -counts[each])))

    def _open_labels(self, review: Review, scores: np.ndarray, forced: bool, only_sorting: bool) -> np.ndarray:
        """Of a document that has an answer: the sub-labels that it awaits, or else other labels that it may need."""
        tree, unknown = self._tree, review.unknown_labels(self._tree)
        below = {each for given in tree.most_specific(review.yes) for each in tree.branch(given)} & unknown
        if only_sorting or (self._single_label and review.yes):
            return np.isin(self._leaves, list(below))
        is_open = np.isin(self._leaves, list(unknown))
        if forced or not review.yes:
            return is_open
        for place in np.flatnonzero(is_open := is_open & (scores >= _LIKELY)):
            is_open[place] = not any(review.says_no_to(each, tree) for each in tree.ancestors(self._leaves[place]))
        return is_open
