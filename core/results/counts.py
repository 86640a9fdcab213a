"""How many documents each label has: by people's answers, by machine labels, and as an estimate of the truth."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, replace
from enum import Enum, auto
from typing import Any

import numpy as np

from rubricator.core.analysis.trends import beyond_chance
from rubricator.core.domain.documents import State
from rubricator.core.domain.filters import Filter, Show
from rubricator.core.domain.labels import LabelTree
from rubricator.core.estimation.crossed_counts import CrossedCounts, Side, cross
from rubricator.core.estimation.grouping import Breakdown, Groups, divide, resolved
from rubricator.core.estimation.label_matrices import Counts
from rubricator.core.estimation.labelling import LabelCounts, Labelling, carried_labels, count_both, document_ids
from rubricator.core.estimation.unfamiliar import NewFile
from rubricator.core.project import Project
from rubricator.core.scoring.scorer import Score, scoring_here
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
class Crossing:
    """The other question, whose labels are the groups."""

    own: Side
    other: Side
    counts: CrossedCounts


@dataclass(frozen=True, eq=False)
class Results(LabelCounts):
    labelling: Labelling
    breakdown: Breakdown
    groups: Groups
    rows: RowCounts
    counts: DocumentCounts
    crossing: Crossing | None = None

    @property
    def tree(self) -> LabelTree:
        return self.labelling.tree

    @property
    def by_people(self) -> Any:
        return self.labelling.by_people

    @property
    def by_machine(self) -> Any:
        return self.labelling.by_machine

    @property
    def has_scores(self) -> bool:
        return self.labelling.has_scores

    @property
    def could_score_more(self) -> bool:
        return self.labelling.could_score_more or bool(self.crossing and self.crossing.other.labelling.could_score_more)

    @property
    def unfamiliar(self) -> Sequence[NewFile]:
        return self.labelling.sample.unfamiliar if self.labelling.sample and self.has_scores else ()

    @property
    def is_estimated(self) -> bool:
        return self.has_scores or bool(self.is_known.all())

    @property
    def shares(self) -> tuple[Counts, Counts, Counts]:
        """Of each group, with the low and the high end of their intervals."""
        if self.crossing:
            return self.crossing.counts.shares
        whole = self.sizes.clip(1)[:, None]
        return self.estimate / whole, self.low / whole, self.high / whole

    @property
    def largest_leaves(self) -> list[int]:
        """Their places in the tree, the largest first."""
        totals = self.estimate.sum(0)
        return sorted(
            (at for at, each in enumerate(self.tree) if self.tree.is_leaf(each.id)), key=lambda at: -totals[at]
        )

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
        if not self.crossing:
            ids = _having(project, self.labelling, label_id, whose)
            return ids if group is None else ids[self.groups.of[ids] == group]
        own, other = self.crossing.own, self.crossing.other
        if whose is not LabelledBy.ANY and group is not None:
            at = [label.id for label in self.tree].index(label_id)
            given = (own.by_people[:, [at]] * other.by_people[:, [group]]).nonzero()[0]
            carried = (own.carried[:, [at]] * other.carried[:, [group]]).nonzero()[0]
            return np.unique(own.ids[given if whose is LabelledBy.PEOPLE else np.setdiff1d(carried, given)])
        rows = np.isin(own.ids, _having(project, own.labelling, label_id, whose))
        if group is not None:
            question, label = project.question(self.breakdown.heading), list(other.labelling.tree)[group]
            rows &= np.isin(other.ids, _having(question, other.labelling, label.id, whose))
        return np.unique(own.ids[rows])

    def documents_with(self, pair: LabelPair) -> Ids:
        both = np.isin([label.id for label in self.tree], [pair.first, pair.second]).astype(np.int32)
        return np.flatnonzero((self.by_people + self.by_machine) @ both == 2)


def count_results(
    project: Project,
    breakdown: Breakdown | None = None,
    score: Score | None = None,
    progress: Progress = silent,
    scoring_of: Callable[[Project], Score] | None = None,
) -> Results:
    """Without `score`, the estimates use only the scores that are stored.

    With it, a question that is crossed is scored too: by what `scoring_of` gives for that question, or else here.
    """
    breakdown = resolved(project, breakdown or Breakdown(), progress)
    progress(Step("Counting"))
    unreviewed, ids = document_ids(project)
    with ThreadPoolExecutor(1) as other_core:  # both halves mostly wait for SQLite
        dividing = other_core.submit(divide, project, ids, breakdown, progress)
        labelling, rows = Labelling.of(project, unreviewed, ids).sampled(project, None, progress), project.rows.counts()
    groups, crossing = dividing.result(), None
    other = None if breakdown.question is None else project.question(breakdown.question)
    _refuse_too_many(len(other.tree() if other else groups.names), len(labelling.tree), is_crossed=bool(other))
    if score and labelling.could_score_more:
        labelling = labelling.sampled(project, score, progress)
    progress(Step("Counting"))
    if other:
        score = score and (scoring_of(other) if scoring_of else scoring_here(other, progress))
        crossing = _cross(project, labelling, other, score, progress)
        tree = crossing.other.labelling.tree
        groups = replace(groups, names=[tree.path(label.id) for label in tree])
    counted = crossing.counts if crossing else labelling.count(groups)
    figures = {each.name: getattr(counted, each.name) for each in fields(LabelCounts)}
    counts = project.documents.counts()
    return Results(
        **figures, labelling=labelling, breakdown=breakdown, groups=groups, rows=rows, counts=counts, crossing=crossing
    )


def branch_counts(project: Project, tree: LabelTree) -> tuple[dict[int, int], dict[int, int]]:
    """How many documents have each label, or one under it: from people, and from the machine."""
    ids = project.arrays.ids(*State)
    groups, label_ids = divide(project, ids, Breakdown()), [label.id for label in tree]
    people, machine = (
        dict(zip(label_ids, each[0].astype(int).tolist(), strict=True))
        for each in count_both(*carried_labels(project, ids, tree), groups, tree)
    )
    return people, machine


def _refuse_too_many(groups: int, labels: int, *, is_crossed: bool) -> None:
    if groups * labels > MOST_COUNTS:
        remedy = "a question with fewer labels" if is_crossed else "a longer period, or a column with fewer values"
        raise RubricatorError(
            f"{groups:,} groups of {labels:,} labels are over the limit of {MOST_COUNTS:,} counts. Choose {remedy}."
        )


def _cross(project: Project, own: Labelling, question: Project, score: Score | None, progress: Progress) -> Crossing:
    other = Labelling.of(question, *document_ids(question))
    ids, other_ids = project.rows.partners(question)
    is_present = np.isin(ids, own.ids) & np.isin(other_ids, other.ids)  # or else it was imported meanwhile
    ids, other_ids, keys = ids[is_present], other_ids[is_present], np.arange(other.ids.max(initial=0) + 1)
    keys[other_ids] = ids
    sides = Side(own, ids), Side(other.sampled(question, score, progress, keys), other_ids)
    return Crossing(*sides, cross(*sides, progress))


def _having(project: Project, labelling: Labelling, label_id: int, whose: LabelledBy) -> Ids:
    tree, both = labelling.tree, [labelling.by_people, labelling.by_machine]
    branch = np.isin([label.id for label in tree], list(tree.branch(label_id))).astype(np.int32)
    sources = {LabelledBy.PEOPLE: both[:1], LabelledBy.MACHINE: both[1:]}.get(whose, both)
    ids = np.flatnonzero(sum(each @ branch for each in sources))
    if whose is not LabelledBy.ANY:
        return ids
    suggested = project.documents.matching_array(Filter(show=Show.OPEN, suggested=label_id))
    return np.union1d(ids, suggested[suggested < both[0].shape[0]])
