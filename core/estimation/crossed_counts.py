"""How many rows have a label of one question and a label of another, where both may be uncertain."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.association import RowChances, count_together
from rubricator.core.analysis.intervals import Z
from rubricator.core.analysis.quality import FEWEST_DOCUMENTS
from rubricator.core.estimation.group_shares import given_and_scored
from rubricator.core.estimation.grouping import Groups
from rubricator.core.estimation.label_matrices import Counts, lineage, sparse_ones
from rubricator.core.estimation.labelling import LabelCounts, Labelling, count_interval
from rubricator.core.estimation.unfamiliar import shuffled
from rubricator.core.store.id_arrays import Ids
from rubricator.core.util.progress import Progress, silent

_MOST_CERTAIN = 5000  # rows; they only tell the association, since they are all counted anyway
_MATCHING_STEPS = 4
_WORDING = 0.25  # the deviation in log-odds by which a label's scores are off in the rows of one other label
_UNSEEN = 1.0  # the variance that stands for rows which the scores rule out wrongly

Vector = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Side:
    """One question's documents, a row for each row that answers both."""

    labelling: Labelling
    ids: Ids

    @cached_property
    def groups(self) -> Groups:
        """The rows that answer both questions may differ from the others, so they have shares of their own."""
        of = np.ones(self.labelling.ids.max(initial=0) + 1, np.int64)
        of[self.ids] = 0
        return Groups(["", ""] if of[self.labelling.ids].any() else [""], of)

    @cached_property
    def counts(self) -> LabelCounts:
        return self.labelling.count(self.groups)

    @cached_property
    def by_people(self) -> Any:
        """Sparse [rows, labels], with ancestors."""
        return self._by_row(self.labelling.by_people)

    @cached_property
    def carried(self) -> Any:
        """From people or the machine."""
        return self._by_row(self.labelling.by_people + self.labelling.by_machine)

    @cached_property
    def possible(self) -> tuple[Any, Any]:
        """Two sparse factors of [rows, labels], which is 1 unless people ruled the label out."""
        from scipy.sparse import csr_array, eye_array, hstack, vstack

        sets = self.labelling.open_labels()
        place = np.full(len(self.groups.of), -1)
        for at, (ids, _, _) in enumerate(sets):
            place[ids[ids < len(place)]] = at
        rows = np.flatnonzero(place[self.ids] >= 0)
        members = sparse_ones(rows, place[self.ids[rows]], (len(self.ids), len(sets)))
        left = csr_array(np.array([each for _, each, _ in sets], float))
        return hstack([self.by_people, members]).tocsr(), vstack([eye_array(left.shape[1]), left]).tocsr()

    @cached_property
    def is_open(self) -> NDArray[np.bool_]:
        """By row: whether the model's scores stand in for some of its labels."""
        return np.isin(self.ids, self.labelling.uncertain if self.labelling.sample else [])

    @property
    def is_available(self) -> NDArray[np.bool_]:
        return ~self.is_open | np.isin(self.ids, self.labelling.sample.ids if self.labelling.sample else [])

    def chances(self, rows: Ids) -> RowChances:
        """With no scores, the machine's labels stand."""
        sample, ids = self.labelling.sample, self.ids[rows]
        now = (self.by_people if sample else self.carried)[rows].toarray().astype(np.float32)
        if not sample:
            return RowChances(now, now)
        is_open = self.is_open[rows]
        scored = self.labelling.chances(self.groups, self.counts)[sample.ids.searchsorted(ids[is_open])]
        now[is_open] = np.maximum(now[is_open], scored)
        wanted = set(ids[~is_open].tolist())
        examples = {each.document_id: each for each in sample.answers.held_out if each.document_id in wanted}
        answered = np.flatnonzero(np.isin(ids, list(examples)))
        before = now.copy()
        scores = given_and_scored([examples[each] for each in ids[answered].tolist()], sample.tree)[1]
        before[answered] = np.where(scores > 0, scores.clip(max=1), now[answered])
        return RowChances(now, before)

    def bias(self, doubt: Vector) -> Vector:
        """By label, the variance of the log-odds by which all its chances are off. `doubt` is their own variance."""
        return np.asarray((self.counts.variance[0] - doubt).clip(0) / (doubt + 1e-3) ** 2)

    def _by_row(self, labels: Any) -> Any:
        return (labels[self.ids] @ lineage(self.labelling.tree) > 0).astype(np.int32)


@dataclass(frozen=True, eq=False)
class CrossedCounts(LabelCounts):
    """A group is a label of the second question, and its size is an estimate too.

    `own_variance` is that of each count, less the group's size times its share.
    """

    shares: tuple[Counts, Counts, Counts]  # of each group, with the low and the high end
    is_group_known: NDArray[np.bool_]


def cross(first: Side, second: Side, progress: Progress = silent) -> CrossedCounts:
    people = (second.by_people.T @ first.by_people).toarray().astype(float)
    carried = (second.carried.T @ first.carried).toarray().astype(float)
    (own_rows, own_labels), (other_rows, other_labels) = first.possible, second.possible
    most = (other_labels.T @ (other_rows.T @ own_rows) @ own_labels).toarray()
    estimate, sizes = carried, np.asarray(second.carried.sum(0), float)
    variance = of_share = 0 * people
    is_open = first.is_open | second.is_open
    # Of a large project, the samples may hold hardly any of the rows that answer both.
    is_sampled = (is_open & first.is_available & second.is_available).sum() >= min(is_open.sum(), FEWEST_DOCUMENTS)
    if is_open.any() and is_sampled and people.size:
        estimate, sizes, variance, of_share = _estimate(first, second, people, most, progress)
    estimate = estimate.clip(people, most)
    least_size, most_size = second.by_people.sum(0)[:, None], (other_rows.sum(0) @ other_labels)[:, None]
    sizes = np.maximum(sizes[:, None], estimate.max(1, keepdims=True, initial=0)).clip(least_size, most_size)
    is_known = second.counts.is_known[:, None] & first.counts.is_known & is_sampled
    low, high = count_interval(estimate, np.where(is_known, variance, np.inf), people, most)
    # At the extremes, every row that is open in the second question goes the way that moves the share.
    surely_other = least_size - (second.by_people.T @ own_rows @ own_labels).toarray()
    maybe_other = most_size - (other_labels.T @ (other_rows.T @ first.by_people)).toarray()
    least_share, most_share = people / (people + maybe_other).clip(1), most / (most + surely_other).clip(1)
    share, half = estimate / sizes.clip(1e-9), np.where(is_known, Z * np.sqrt(of_share) + 0.5, np.inf) / sizes.clip(1)
    share = share.clip(least_share, most_share)
    shares = share, (share - half).clip(least_share), (share + half).clip(max=most_share)
    figures = (people, carried - people, estimate, low, high, variance, np.where(is_known, of_share, np.inf))
    whole = sizes[:, 0].round().astype(np.int64)
    return CrossedCounts(whole, *figures, first.counts.is_known, shares, second.counts.is_known)


def _estimate(
    first: Side, second: Side, people: Counts, most: Counts, progress: Progress
) -> tuple[Counts, Vector, Counts, Counts]:
    """The counts, the groups' sizes, the counts' variance, and that of each count less its share of the group."""
    rows, weights = _sample_rows(first, second)
    own, other = first.chances(rows), second.chances(rows)
    found = count_together(own, other, weights, progress)
    # Labels that are carried are counted in every row, so the sample need only say how far off they are.
    a, b = (each.carried[rows].toarray().astype(np.float32) for each in (first, second))
    estimate = (second.carried.T @ first.carried).toarray() + found.count - (b.T * weights) @ a
    totals, sizes = (
        side.carried.sum(0) + weights @ (chances.now - carried)
        for side, chances, carried in ((first, own, a), (second, other, b))
    )
    estimate = estimate.clip(people, most)
    for _ in range(_MATCHING_STEPS):
        estimate = _matched(estimate.T, people.T, first, own, weights, sizes, other).T
        estimate = _matched(estimate, people, second, other, weights, totals, own)
    unsampled = weights * (weights - 1) * (first.is_open | second.is_open)[rows]
    sampling = sum(
        factor * (two.T * unsampled) @ one
        for factor, one, two in ((1, own.now**2, other.now**2), (-2, own.now * a, other.now * b), (1, a, b))
    )
    own_doubt, other_doubt = (weights @ (each.now * (1 - each.now)) for each in (own, other))
    share, other_bias = estimate / sizes.clip(1e-9)[:, None], second.bias(other_doubt)[:, None]
    common = found.of_association + found.of_chance + found.with_first**2 * first.bias(own_doubt)
    common += _WORDING**2 * (found.with_first**2 + found.with_second**2)
    common += np.clip(sampling, 0, None) + _UNSEEN * weights.max() ** 2
    with_size = share * other_doubt[:, None]
    of_share = share * (with_size - 2 * found.with_second) + (found.with_second - with_size) ** 2 * other_bias
    return estimate, sizes, common + found.with_second**2 * other_bias, (common + of_share).clip(0)


def _sample_rows(first: Side, second: Side) -> tuple[Ids, Vector]:
    """Those whose chances are at hand, with how many rows each stands for among those that are open in the same way."""
    kinds, is_available = first.is_open + 2 * second.is_open, first.is_available & second.is_available
    certain = shuffled(np.flatnonzero(kinds == 0), _MOST_CERTAIN)
    rows = np.concatenate([certain, np.flatnonzero(is_available & (kinds > 0))])
    sizes, seen = np.bincount(kinds, minlength=4), np.bincount(kinds[rows], minlength=4)
    return rows, (sizes / seen.clip(1))[kinds[rows]]


def _matched(
    estimate: Counts,
    people: Counts,
    side: Side,
    chances: RowChances,
    weights: Vector,
    totals: Vector,
    other: RowChances,
) -> Counts:
    """[the side's labels, the other's]. Pairs are estimated one by one, and must add up where a row has one label."""
    tree = side.labelling.tree
    if not (side.labelling.single_label and side.counts.is_known.all()):
        return estimate
    is_leaf, under = np.array([tree.is_leaf(label.id) for label in tree]), lineage(tree).T
    without = (weights * (1 - chances.now @ is_leaf).clip(0)) @ other.now
    free = (estimate - people) * is_leaf[:, None]
    wanted = (totals - is_leaf @ people).clip(0)
    return np.asarray(under @ (people * is_leaf[:, None] + free * wanted / (free.sum(0) + without).clip(1e-9))).clip(
        people
    )
