"""How many documents each label has: by people's answers, by machine labels, and as an estimate of the truth."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.intervals import Z
from rubricator.core.analysis.trends import beyond_chance
from rubricator.core.domain.deciders import Status, awaiting_sub_label
from rubricator.core.domain.documents import Review, State
from rubricator.core.domain.filters import Filter, Show
from rubricator.core.domain.labels import LabelTree
from rubricator.core.estimation.count_estimates import doubt_of_later_labels, estimate_counts
from rubricator.core.estimation.finish_line import has_evidence
from rubricator.core.estimation.grouping import Breakdown, Groups, divide, resolved
from rubricator.core.estimation.label_matrices import Counts, count_in_groups, group_sizes, label_matrix
from rubricator.core.estimation.unfamiliar import NewFile
from rubricator.core.estimation.unlabelled_sample import UnlabelledSample, sample_unlabelled
from rubricator.core.project import Project
from rubricator.core.scoring.scorer import Score
from rubricator.core.store.counters import Counts as DocumentCounts
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.source_rows import RowCounts
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

MOST_COUNTS = 500_000  # groups times labels


class LabelledBy(Enum):
    PEOPLE = auto()
    MACHINE = auto()
    ANY = auto()  # and for a document that has neither, the model's suggestion


@dataclass(frozen=True)
class PeriodChange:
    label_id: int
    before: float  # its estimated share
    after: float


@dataclass(frozen=True)
class LabelPair:
    first: int
    second: int
    documents: int
    lift: float  # how many times more often than by chance


@dataclass(frozen=True, eq=False)
class Results:
    """A parent counts each document under it once."""

    tree: LabelTree
    breakdown: Breakdown
    groups: Groups
    sizes: Ids  # documents in each group
    people: Counts
    machine: Counts
    estimate: Counts
    low: Counts
    high: Counts
    own_variance: Counts  # from the errors that another group does not share
    is_known: NDArray[np.bool_]  # by label; or else its interval allows it for each document in which it is unknown
    has_scores: bool  # and enough answers to estimate from them
    could_score_more: bool
    by_people: Any  # sparse [document ids, labels], without ancestors
    by_machine: Any
    rows: RowCounts
    counts: DocumentCounts
    unfamiliar: Sequence[NewFile] = ()

    @property
    def is_estimated(self) -> bool:
        return self.has_scores or bool(self.is_known.all())

    @property
    def latest_two(self) -> list[int]:
        """The last two periods or imports that have documents, or none."""
        filled = np.flatnonzero(self.sizes[: self.groups.in_time])[-2:].tolist()
        return filled if len(filled) == 2 else []

    def changes(self) -> list[PeriodChange]:
        """Those between the latest two that are beyond chance, the largest first."""
        if not (both := self.latest_two):
            return []
        sizes = self.sizes[both].astype(float)
        before, after = self.estimate[both] / sizes[:, None]
        is_real = beyond_chance(self.estimate[both], sizes, self.own_variance[both]) & self.is_known
        found = [PeriodChange(label.id, before[at], after[at]) for at, label in enumerate(self.tree) if is_real[at]]
        return sorted(found, key=lambda each: -abs(each.after - each.before))

    def pairs(self) -> list[LabelPair]:
        """Labels that the same documents carry, from people or from the machine. The commonest come first."""
        carried, ids = self.by_people + self.by_machine, [label.id for label in self.tree]
        together, labelled = (carried.T @ carried).tocoo(), np.count_nonzero(np.diff(carried.indptr))
        alone = together.diagonal().astype(float)
        found = [
            LabelPair(ids[one], ids[other], count, float(count * labelled / (alone[one] * alone[other])))
            for one, other, count in zip(together.row, together.col, together.data.tolist(), strict=True)
            if one < other and ids[one] not in self.tree.ancestors(ids[other])
        ]
        return sorted(found, key=lambda each: (-each.documents, each.first, each.second))

    def documents(
        self, project: Project, label_id: int, group: int | None = None, whose: LabelledBy = LabelledBy.ANY
    ) -> Ids:
        branch = np.isin([label.id for label in self.tree], list(self.tree.branch(label_id))).astype(np.int32)
        sources = {LabelledBy.PEOPLE: [self.by_people], LabelledBy.MACHINE: [self.by_machine]}
        ids = np.flatnonzero(sum(each @ branch for each in sources.get(whose, [self.by_people, self.by_machine])))
        if whose is LabelledBy.ANY:
            suggested = project.documents.matching_array(Filter(show=Show.OPEN, suggested=label_id))
            ids = np.union1d(ids, suggested[suggested < len(self.groups.of)])
        return ids if group is None else ids[self.groups.of[ids] == group]

    def documents_with(self, pair: LabelPair) -> Ids:
        both = np.isin([label.id for label in self.tree], [pair.first, pair.second]).astype(np.int32)
        return np.flatnonzero((self.by_people + self.by_machine) @ both == 2)


def count_results(
    project: Project, breakdown: Breakdown | None = None, score: Score | None = None, progress: Progress = silent
) -> Results:
    """Without `score`, the estimates use only the scores that are stored."""
    breakdown, tree = resolved(project, breakdown or Breakdown(), progress), project.tree()
    progress(Step("Counting"))
    unreviewed, partly_known = project.arrays.ids(State.UNSEEN, State.SKIPPED), project.documents.partly_known()
    ids = np.append(unreviewed, project.arrays.ids(State.REVIEWED))
    uncertain = np.concatenate([unreviewed, *partly_known.values()])
    with ThreadPoolExecutor(1) as other_core:  # both halves mostly wait for SQLite
        dividing = other_core.submit(divide, project, ids, breakdown, progress)
        by_people, by_machine = _carried(project, ids, tree)
        sample, rows = sample_unlabelled(project, None, progress, uncertain), project.rows.counts()
    groups = dividing.result()
    if len(groups.names) * len(tree) > MOST_COUNTS:
        raise RubricatorError(
            f"{len(groups.names):,} groups of {len(tree):,} labels are over the limit of {MOST_COUNTS:,} counts. "
            "Choose a longer period, or a column with fewer values."
        )
    if score and not (sample and sample.is_complete):
        sample = sample_unlabelled(project, score, progress, uncertain)
    progress(Step("Counting"))
    people, machine = _count_both(by_people, by_machine, groups, tree)
    sizes, left = (group_sizes(groups, each) for each in (ids, uncertain))
    unknown, predating = _count_unknown(partly_known, groups, tree)
    unknown += group_sizes(groups, unreviewed)[:, None]
    sample = sample if sample and list(sample.tree) == list(tree) else None  # the labels were edited meanwhile
    gain, own_variance, from_model = (0 * people,) * 3
    if sample and np.array_equal(sample.mix.ids, np.sort(ids)):  # or else documents were imported meanwhile
        gain, own_variance, from_model = estimate_counts(sample, groups, people, machine)
        own_variance += doubt_of_later_labels(sample, groups, predating, people + machine + gain, sizes)
    else:
        sample = None
    most = np.minimum(people + unknown, sizes[:, None])
    estimate = (people + machine + gain).clip(people, most)
    has_scores = sample is not None and has_evidence(project)
    is_known = (_is_learned(sample) if sample and has_scores else False) | (unknown.sum(0) == 0)
    half = np.where(is_known, Z * np.sqrt(own_variance + from_model), np.inf)
    low, high = np.floor(estimate - half + 0.5).clip(people), np.ceil(estimate + half - 1e-3).clip(max=most)
    could_score_more = bool(left.any() and project.models.active() and not (sample and sample.is_complete))
    figures = (people, machine, estimate, np.minimum(low, np.floor(estimate)), np.maximum(high, estimate), own_variance)
    known = (is_known, has_scores, could_score_more)
    about = (rows, project.documents.counts(), sample.unfamiliar if sample and has_scores else ())
    return Results(tree, breakdown, groups, sizes, *figures, *known, by_people, by_machine, *about)


def branch_counts(project: Project, tree: LabelTree) -> tuple[dict[int, int], dict[int, int]]:
    """How many documents have each label, or one under it: from people, and from the machine."""
    ids = project.arrays.ids(*State)
    groups, label_ids = divide(project, ids, Breakdown()), [label.id for label in tree]
    people, machine = (
        dict(zip(label_ids, each[0].astype(int).tolist(), strict=True))
        for each in _count_both(*_carried(project, ids, tree), groups, tree)
    )
    return people, machine


def _carried(project: Project, ids: Ids, tree: LabelTree) -> tuple[Any, Any]:
    both = (project.arrays.answers(), project.arrays.machine_labels().among(project.arrays.having(Status.MACHINE)))
    by_people, by_machine = (label_matrix(pairs.among(ids), ids.max(initial=0) + 1, tree) for pairs in both)
    return by_people, by_machine


def _count_both(by_people: Any, by_machine: Any, groups: Groups, tree: LabelTree) -> tuple[Counts, Counts]:
    """A parent that a document has from both counts as people's."""
    people = count_in_groups(by_people, groups, tree)
    return people, count_in_groups(by_people + by_machine, groups, tree) - people


def _count_unknown(partly_known: dict[Review, list[int]], groups: Groups, tree: LabelTree) -> tuple[Counts, Counts]:
    """The reviewed documents that may yet have each label, and those of them whose whole answer is older than it."""
    column = {label.id: place for place, label in enumerate(tree)}
    unknown, predating = np.zeros((2, len(groups.names), len(tree)))
    for review, ids in partly_known.items():
        if not all(each in tree for each in review.yes):  # the labels were edited meanwhile
            continue
        given, sizes = tree.with_ancestors(review.yes), group_sizes(groups, np.array(ids))[:, None]
        left = tree.with_ancestors(filter(tree.is_leaf, review.unknown_labels(tree))) - given
        unknown[:, [column[each] for each in left]] += sizes
        split = frozenset[int]().union(*map(tree.branch, awaiting_sub_label(review, tree)))
        predating[:, [column[each] for each in left - split]] += sizes * (not review.is_partial)
    return unknown, predating


def _is_learned(sample: UnlabelledSample) -> NDArray[np.bool_]:
    tree = sample.tree
    learned = tree.replacements(sample.model.label_ids)
    lacking = tree.with_ancestors(label.id for label in tree if tree.is_leaf(label.id) and label.id not in learned)
    return np.array([label.id not in lacking for label in tree])
