"""How many documents each label has: by people's answers, by machine labels, and as an estimate of the truth."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.differences import against_the_rest, beyond_chance
from rubricator.core.domain.documents import State
from rubricator.core.domain.filters import ColumnFilter, Filter, Show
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
SMALL_BASE = 30  # documents; the shares of a smaller group are flagged


class LabelledBy(Enum):
    PEOPLE = auto()
    MACHINE = auto()
    ANY = auto()  # and for a document that has neither, the model's suggestion


class Differs(StrEnum):
    """From all other documents, or from the earlier period, by more than chance."""

    HIGHER = "higher"
    LOWER = "lower"

    @classmethod
    def of(cls, sign: float) -> "Differs | None":
        return None if not sign else cls.HIGHER if sign > 0 else cls.LOWER


@dataclass(frozen=True)
class PeriodChange:
    label_id: int
    before: float  # its estimated share
    after: float
    differs: Differs | None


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
    ids: Ids  # the documents that pass the filter
    where: tuple[ColumnFilter, ...]
    with_the_rest: tuple[Groups, LabelCounts]  # what the filter leaves out is a further group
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
    def whole(self) -> int:
        """The documents of all groups together. Another question's labels may overlap."""
        return len(self.crossing.own.ids) if self.crossing else int(self.sizes.sum())

    @property
    def totals(self) -> LabelCounts:
        """Counts whose groups add up to those of all the documents that are covered."""
        return LabelCounts(**self.crossing.own.counts.of_first(1)) if self.crossing else self

    @cached_property
    def differs(self) -> NDArray[np.int8]:
        """[groups, labels]: 1 or -1 where a share is above or below that of all other groups beyond chance."""
        own = np.where(self.is_known, self.own_variance, np.inf)
        if self.crossing:  # what one side of the comparison gains, the other loses
            variances = own * (self.whole / (self.whole - self.sizes).clip(1))[:, None] ** 2, np.zeros(own.shape)
        else:
            variances = own, (self.own_variance.sum(0) - self.own_variance).clip(0)
        totals = self.totals.estimate.sum(0)
        return against_the_rest(self.estimate, self.sizes.astype(float), np.stack(variances), totals, self.whole)

    @cached_property
    def short_names(self) -> list[str]:
        return self.tree.short_names()

    @property
    def is_small(self) -> NDArray[np.bool_]:
        return (self.sizes > 0) & (self.sizes < SMALL_BASE)

    @property
    def is_plotted(self) -> NDArray[np.bool_]:
        """By group. A share of a few documents would spike a chart, unless all groups are about as small."""
        return np.asarray(self.sizes >= np.clip(self.sizes.max(initial=0) / 2, 1, SMALL_BASE))

    @property
    def largest_leaves(self) -> list[int]:
        """Their places in the tree, the largest first."""
        totals = self.estimate.sum(0)
        return sorted(
            (at for at, each in enumerate(self.tree) if self.tree.is_leaf(each.id)), key=lambda at: -totals[at]
        )

    @property
    def largest_first(self) -> list[int]:
        """All places in the tree. A parent comes before the labels under it, and larger siblings come first."""
        tree, totals = self.tree, self.totals.estimate.sum(0)
        rank = {label.id: (-totals[at], at) for at, label in enumerate(tree)}
        lines = [[rank[each] for each in (*tree.ancestors(label.id), label.id)] for label in tree]
        return sorted(range(len(tree)), key=lines.__getitem__)

    @property
    def latest_two(self) -> list[int]:
        """The last two periods or imports that have documents, or none."""
        filled = np.flatnonzero(self.sizes[: self.groups.in_time])[-2:].tolist()
        return filled if len(filled) == 2 else []

    def periods(self, names: Sequence[str] | None = None) -> list[int]:
        """The two of those names, if both have documents. Or else the last two that have a large enough base."""
        filled = {self.groups.names[each]: each for each in np.flatnonzero(self.sizes[: self.groups.in_time]).tolist()}
        if names and len(set(names) & set(filled)) == 2:
            return [filled[name] for name in names]
        large = [each for each in filled.values() if self.is_plotted[each]]
        return large[-2:] if len(large) > 1 else self.latest_two

    def changes(self, between: Sequence[int] | None = None, *, every: bool = False) -> list[PeriodChange]:
        """Those that are beyond chance, or `every` one that has an estimate, the largest first.

        By default they are between the latest two.
        """
        if not (both := list(self.latest_two if between is None else between)):
            return []
        sizes = self.sizes[both].astype(float)
        before, after = self.estimate[both] / sizes[:, None]
        is_real = beyond_chance(self.estimate[both], sizes, np.where(self.is_known, self.own_variance[both], np.inf))
        found = [
            PeriodChange(label.id, before[at], after[at], Differs.of(is_real[at] * (after[at] - before[at])))
            for at, label in enumerate(self.tree)
            if is_real[at] or (every and self.is_known[at])
        ]
        return sorted(found, key=lambda each: (not each.differs, -abs(each.after - each.before)))

    def pairs(self) -> list[LabelPair]:
        """Labels that the same documents carry, from people or from the machine. The commonest come first."""
        carried, ids = (self.by_people + self.by_machine)[self.ids], [label.id for label in self.tree]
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
            return np.intersect1d(ids, self.ids) if group is None else ids[self.groups.of[ids] == group]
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
        return np.intersect1d(np.flatnonzero((self.by_people + self.by_machine) @ both == 2), self.ids)


def count_results(
    project: Project,
    breakdown: Breakdown | None = None,
    score: Score | None = None,
    progress: Progress = silent,
    scoring_of: Callable[[Project], Score] | None = None,
    where: Sequence[ColumnFilter] = (),
    labelling: Labelling | None = None,
) -> Results:
    """Without `score`, the estimates use only the scores that are stored. An earlier count's `labelling` saves time.

    With `score`, a question that is crossed is scored too: by what `scoring_of` gives for that question, or else here.
    """
    breakdown = resolved(project, breakdown or Breakdown(), progress)
    where = tuple(
        each._replace(column=resolved(project, Breakdown(each.column), progress).column or "") for each in where
    )
    progress(Step("Counting"))
    unreviewed, ids = (labelling.unreviewed, labelling.ids) if labelling else document_ids(project)
    with ThreadPoolExecutor(1) as other_core:  # both halves mostly wait for SQLite
        dividing = other_core.submit(divide, project, ids, breakdown, progress)
        labelling = labelling or Labelling.of(project, unreviewed, ids).sampled(project, None, progress)
        rows = project.rows.counts()
    groups, crossing = dividing.result(), None
    inside = np.intersect1d(ids, project.documents.matching_array(Filter(columns=where), progress)) if where else ids
    other = None if breakdown.question is None else project.question(breakdown.question)
    _refuse_too_many(len(other.tree() if other else groups.names), len(labelling.tree), is_crossed=bool(other))
    if score and labelling.could_score_more:
        labelling = labelling.sampled(project, score, progress)
    progress(Step("Counting"))
    names, groups = groups.names, groups.only(ids, inside)
    if other:
        score = score and (scoring_of(other) if scoring_of else scoring_here(other, progress))
        crossing = _cross(project, labelling, inside, other, score, progress)
        tree = crossing.other.labelling.tree
        names = [tree.path(label.id) for label in tree]
    counted = crossing.counts if crossing else labelling.count(groups)
    return Results(
        **counted.of_first(len(names)),
        labelling=labelling,
        breakdown=breakdown,
        groups=replace(groups, names=names),
        rows=rows,
        counts=project.documents.counts(),
        ids=inside,
        where=where,
        with_the_rest=(groups, counted),
        crossing=crossing,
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


def _cross(
    project: Project, own: Labelling, inside: Ids, question: Project, score: Score | None, progress: Progress
) -> Crossing:
    other = Labelling.of(question, *document_ids(question))
    ids, other_ids = project.rows.partners(question)
    is_present = np.isin(ids, inside) & np.isin(other_ids, other.ids)  # or filtered out, or imported meanwhile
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
