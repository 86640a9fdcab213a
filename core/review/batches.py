"""Batch review: choosing one label, and the documents to be shown under it together."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rubricator.core.domain.documents import Review, State
from rubricator.core.domain.filters import Filter, Order, Show
from rubricator.core.domain.labels import LabelTree
from rubricator.core.project import Project
from rubricator.core.review.batch_turns import labels_done, note_turn
from rubricator.core.review.spot_check import SpotCheck, current_spot_check

BATCH_SIZE = 20
ALTERNATIVES = 9
_FEWEST_ROWS = 10  # of a label's first batch, which is filled up with documents that are unlikely to have it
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
    unlikely: frozenset[int] = frozenset()  # documents that are shown only because none is likelier to have the label

    def labels_of(self, document_id: int) -> frozenset[int]:
        """Those that the person is asked to confirm."""
        return self.checked.drawn[document_id] if self.checked else frozenset([self.label_id])


@dataclass(frozen=True)
class BatchHistory:
    """What the person did that the store does not hold."""

    refused: frozenset[tuple[int, int]] = frozenset()  # a document, and a label that is not its own
    ruled_out: frozenset[tuple[int, int]] = frozenset()  # the same, where the model had not expected it to be
    later: frozenset[int] = frozenset()  # documents
    shown_at: Mapping[int, int] = field(default_factory=dict)  # by label, when it last had its turn
    asked_for: int | None = None  # the label that is to come next, out of turn

    def after(self, batch: Batch, refused: Collection[int], later: Collection[int]) -> "BatchHistory":
        return replace(
            self,
            refused=self.refused | {(each, batch.label_id) for each in refused if each not in batch.unlikely},
            ruled_out=self.ruled_out | {(each, batch.label_id) for each in refused if each in batch.unlikely},
            later=self.later | set(later),
            shown_at={**self.shown_at, batch.label_id: max(self.shown_at.values(), default=0) + 1},
            asked_for=None,
        )


def plan_batch(
    project: Project, source: BatchSource, history: BatchHistory, score: Callable[[list[int]], object] = lambda _: None
) -> Batch | None:
    """None if no document is left that has a score for a label which is still open for it.

    `score` is to store the active model's scores for documents that lack some, so that no batch waits for the backlog.
    """
    tree = project.tree()
    label_id = source.label_id and tree.replacement(source.label_id)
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
    if not label_id:
        return planner.plan(_open_documents(project))
    wanted = Filter(suggested=label_id, order=Order.CONFIDENCE, descending=True)
    shows = (Show.UNSEEN, Show.PARTIAL)
    pool = [each for show in shows for each in documents.matching(replace(wanted, show=show))[:_POOL]]
    return planner.plan(
        project.handed_out.without(pool), spare=_open_documents(project) if planner.is_due.any() else ()
    )


def save_batch(project: Project, batch: Batch, given: Mapping[int, frozenset[int] | None]) -> int:
    """`given` has each document's labels, or None if the person only refused the batch's. Returns how many changed."""
    if batch.checked:
        whole = {each: labels or frozenset() for each, labels in given.items()}
        return project.bulk.answer_spot_check(whole, drawn_at_random=batch.checked.is_random_sample)
    count = project.bulk.answer_batch(batch.label_id, given)
    if given:
        note_turn(project, batch.label_id)
    return count


def _open_documents(project: Project) -> list[int]:
    documents = project.documents
    pool = [*project.handed_out.without(documents.sample(_POOL, State.UNSEEN)), *documents.awaiting_label(_POOL)]
    return pool if project.single_label else pool + documents.matching(Filter(show=Show.PARTIAL))[-_POOL:]


def _spot_check_batch(project: Project, tree: LabelTree, history: BatchHistory) -> Batch | None:
    """In a multi-label project, a document's own labels head its alternatives, so that a key can take one off."""
    check = current_spot_check(project)
    if not check or check.is_void:
        return None
    if not (ids := project.copies.one_of_each(check.waiting, BATCH_SIZE, history.later)):
        return None
    leaves, alternatives = [label.id for label in tree if tree.is_leaf(label.id)], {}
    for each, scores in zip(ids, project.models.scores(ids, leaves), strict=True):
        others = [leaves[place] for place in np.argsort(-scores) if leaves[place] not in check.drawn[each]]
        alternatives[each] = [*(() if project.single_label else sorted(check.drawn[each])), *others][:ALTERNATIVES]
    return Batch(0, tuple(ids), alternatives, checked=check)


def _once_each(
    ids: Sequence[int], keys: Mapping[int, int], reviews: Mapping[int, Review], later: Collection[int]
) -> list[int]:
    """The first of the copies that are decided alike, unless one of them was left for later."""
    put_off, firsts = {keys.get(each) for each in later}, dict[object, int]()
    for each in (each for each in ids if keys[each] not in put_off):
        review = reviews.get(each)
        firsts.setdefault(
            (keys[each], review and (review.yes, review.no, review.unknown, review.newest_label_id)), each
        )
    return list(firsts.values())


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
        self._asked_for = history.asked_for if history.asked_for in self._column else None
        had_turn = labels_done(project, tree) | tree.replacements(history.shown_at)
        due = [self._asked_for] if self._asked_for else [each for each in self._leaves if each not in had_turn]
        self.is_due = self._allowed & np.isin(self._leaves, due)  # these come first, whatever their scores

    def plan(
        self, pool: Sequence[int], *, spare: Sequence[int] = (), forced: int | None = None, only_sorting: bool = False
    ) -> Batch | None:
        """The `spare` documents serve only to fill the batch of a label that is due."""
        present = self._project.documents.states(listed := list(dict.fromkeys([*pool, *spare])))
        listed, history = [each for each in listed if each in present], self._history
        reviews = self._project.documents.reviews(listed)
        keys = self._project.copies.keys(
            [*listed, *history.later, *(each for each, _ in history.refused | history.ruled_out)]
        )
        ids = _once_each(listed, keys, reviews, history.later)
        scores, rows = self._scores(ids), {each: row for row, each in enumerate(ids)}
        is_open, refusals = np.tile(self._allowed, (len(ids), 1)), self._marked(history.refused, ids, keys)
        is_labelled, is_given = np.zeros((len(ids), 1), bool), np.zeros(scores.shape, bool)
        for each, review in reviews.items():
            if each in rows and review.state is State.REVIEWED:
                is_open[rows[each]] &= self._open_labels(review, only_sorting)
                is_labelled[rows[each]] = bool(review.yes)
                refusals[rows[each], self._columns(review.no)] = True
                is_given[rows[each], self._columns(review.yes)] = True
        ruled_out = self._marked(history.ruled_out, ids, keys)
        is_left_for_review = self._single_label & ((refusals & ~ruled_out).sum(1, keepdims=True) >= _MOST_REFUSALS)
        refusals |= ruled_out
        is_open &= ~refusals & (bool(forced) | (scores > 0) & ~is_left_for_review)
        offered = is_open & np.isin(ids, pool)[:, None]
        if not (forced or only_sorting or self._single_label):
            offered &= ~is_labelled | (scores >= _LIKELY)
        best, is_waiting = np.where(offered, scores, -1).argmax(1), offered.any(1)
        if not forced and is_waiting.sum() > _MANY_WAITING:
            confidence = scores[np.arange(len(ids)), best]
            is_waiting &= confidence >= min(_LIKELY, np.median(confidence[is_waiting]))
        counts = np.bincount(best[is_waiting], minlength=len(self._leaves))
        due = np.flatnonzero(self.is_due & is_open.any(0))
        if not len(due) and (self._asked_for or not is_waiting.any()):
            return None
        column = int(due[counts[due].argmax()]) if len(due) else self._next_column(counts)
        is_likely, fewest = is_waiting & (best == column), 0
        if len(due) and not (only_sorting and is_likely.any()):
            is_likely, fewest = is_likely | is_open[:, column] & (scores[:, column] >= _LIKELY), _FEWEST_ROWS
        order = np.arange(len(ids)) if forced else np.argsort(-scores[:, column], kind="stable")
        order = np.concatenate([order[is_likely[order]], order[(is_open[:, column] & ~is_likely)[order]]])
        order = order[np.sort(np.unique([keys[ids[row]] for row in order], return_index=True)[1])]
        likely = order[is_likely[order]][:BATCH_SIZE]
        unlikely = order[~is_likely[order]][: max(0, fewest - len(likely))]
        label_id, others = self._leaves[column], np.where(refusals | is_given, 0, scores)
        others[:, column] = 0
        alternatives = {
            ids[row]: [self._leaves[each] for each in np.argsort(-others[row])[:ALTERNATIVES] if others[row, each] > 0]
            for row in (*likely, *unlikely)
        }
        parent = self._tree[label_id].parent_id if only_sorting else None
        unticked = frozenset(ids[row] for row in unlikely)
        return Batch(label_id, tuple(alternatives), alternatives, parent, unlikely=unticked)

    def _columns(self, label_ids: Collection[int]) -> list[int]:
        return [self._column[each] for each in label_ids if each in self._column]

    def _marked(self, pairs: Collection[tuple[int, int]], ids: Sequence[int], keys: Mapping[int, int]) -> np.ndarray:
        """What was said of a document holds for its copies."""
        labels = defaultdict(list)
        for each, label_id in pairs:
            labels[keys.get(each)].append(label_id)
        marks = np.zeros((len(ids), len(self._leaves)), bool)
        for row, each in enumerate(ids):
            if keys[each] in labels:
                marks[row, self._columns(labels[keys[each]])] = True
        return marks

    def _scores(self, ids: list[int]) -> np.ndarray:
        scores = self._project.models.scores(ids, self._leaves)
        lacking = np.flatnonzero(~scores.all(1))
        if len(lacking) and len(ids) - len(lacking) < _ENOUGH_SCORED:
            self._score(some := [ids[row] for row in lacking[:_ENOUGH_SCORED]])
            scores[lacking[:_ENOUGH_SCORED]] = self._project.models.scores(some, self._leaves)
        return scores

    def _next_column(self, counts: np.ndarray) -> int:
        """Once every label has had a batch, they take turns, and small batches wait until they have grown."""
        sizes = counts.clip(max=BATCH_SIZE)
        large = np.flatnonzero(2 * sizes > sizes.max())
        return int(min(large, key=lambda each: (self._history.shown_at.get(self._leaves[each], 0), -counts[each])))

    def _open_labels(self, review: Review, only_sorting: bool) -> np.ndarray:
        """Of a document that has an answer: the sub-labels that it awaits, or else other labels that it may need."""
        tree, unknown = self._tree, review.unknown_labels(self._tree)
        if only_sorting or (self._single_label and review.yes):
            unknown &= {each for given in tree.most_specific(review.yes) for each in tree.branch(given)}
        is_open = np.zeros(len(self._leaves), bool)
        is_open[self._columns(unknown)] = True
        return is_open
