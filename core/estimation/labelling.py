"""What is decided of one question's documents, what is still open, and the counts that follow from that."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.intervals import Z
from rubricator.core.analysis.recalibration import shifted
from rubricator.core.domain.deciders import Status, awaiting_sub_label
from rubricator.core.domain.documents import Review, State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.estimation.count_estimates import doubt_of_later_labels, estimate_counts
from rubricator.core.estimation.finish_line import has_evidence
from rubricator.core.estimation.grouping import Groups
from rubricator.core.estimation.label_matrices import (
    Counts,
    count_in_groups,
    group_sizes,
    group_totals,
    label_matrix,
    lineage,
)
from rubricator.core.estimation.unlabelled_sample import UnlabelledSample, sample_unlabelled
from rubricator.core.inference.tokens import Floats
from rubricator.core.project import Project
from rubricator.core.scoring.scorer import Score
from rubricator.core.store.id_arrays import Ids
from rubricator.core.util.progress import Progress

_MATCHING_STEPS = 6


@dataclass(frozen=True, eq=False)
class LabelCounts:
    """A parent counts each document under it once."""

    sizes: Ids  # documents in each group
    people: Counts
    machine: Counts
    estimate: Counts
    low: Counts
    high: Counts
    variance: Counts
    own_variance: Counts  # from the errors that another group does not share
    is_known: NDArray[np.bool_]  # by label; or else its interval allows it for each document in which it is unknown

    def of_first(self, groups: int) -> dict[str, Any]:
        """The fields, for so many of the first groups."""
        return {each.name: getattr(self, each.name)[:groups] for each in fields(LabelCounts)} | {
            "is_known": self.is_known
        }


@dataclass(frozen=True, eq=False)
class Labelling:
    tree: LabelTree
    single_label: bool
    ids: Ids
    unreviewed: Ids
    partly_known: dict[Review, list[int]]
    by_people: Any  # sparse [document ids, labels], without ancestors
    by_machine: Any
    sample: UnlabelledSample | None = None  # of the uncertain documents
    has_scores: bool = False  # and enough answers to estimate from them
    could_score_more: bool = False

    @classmethod
    def of(cls, project: Project, unreviewed: Ids, ids: Ids) -> "Labelling":
        """With no sample yet."""
        tree, partly_known = project.tree(), project.documents.partly_known()
        return cls(tree, project.single_label, ids, unreviewed, partly_known, *carried_labels(project, ids, tree))

    @property
    def uncertain(self) -> Ids:
        return np.concatenate([self.unreviewed, *self.partly_known.values()])

    def sampled(
        self, project: Project, score: Score | None, progress: Progress, keys: Ids | None = None
    ) -> "Labelling":
        """Without `score`, it uses only the scores that are stored. `keys` are as for `sample_unlabelled`."""
        uncertain = self.uncertain
        sample = sample_unlabelled(project, score, progress, uncertain, keys)
        if sample and not (list(sample.tree) == list(self.tree) and np.array_equal(sample.mix.ids, np.sort(self.ids))):
            sample = None  # the labels were edited meanwhile, or documents were imported
        could_score_more = bool(len(uncertain) and project.models.active() and not (sample and sample.is_complete))
        has_scores = sample is not None and has_evidence(project)
        return replace(self, sample=sample, has_scores=has_scores, could_score_more=could_score_more)

    def count(self, groups: Groups) -> LabelCounts:
        sample, sizes = self.sample, group_sizes(groups, self.ids)
        people, machine = count_both(self.by_people, self.by_machine, groups, self.tree)
        unknown, predating = self._count_unknown(groups)
        gain, own_variance, from_model = (0 * people,) * 3
        if sample:
            gain, own_variance, from_model = estimate_counts(sample, groups, people, machine)
            own_variance += doubt_of_later_labels(sample, groups, predating, people + machine + gain, sizes)
        most, variance = np.minimum(people + unknown, sizes[:, None]), own_variance + from_model
        estimate = (people + machine + gain).clip(people, most)
        for below, above in zip(*lineage(self.tree).nonzero(), strict=True):  # each was estimated apart
            estimate[:, above] = np.maximum(estimate[:, above], np.minimum(estimate[:, below], most[:, above]))
        is_known = (_is_learned(sample) if sample and self.has_scores else False) | (unknown.sum(0) == 0)
        low, high = count_interval(estimate, np.where(is_known, variance, np.inf), people, most)
        return LabelCounts(sizes, people, machine, estimate, low, high, variance, own_variance, is_known)

    def chances(self, groups: Groups, counts: LabelCounts) -> Floats:
        """[sampled, labels]: of the labels that people left open, shifted to add up to each group's estimates."""
        sample = self.sample
        assert sample
        scores, of = sample.chances(), groups.of[sample.ids]
        chances, log_odds = scores, np.zeros(counts.estimate.shape)
        for _ in range(_MATCHING_STEPS):
            total, doubt = (
                group_totals(groups, sample.ids, sample.population, each)[0]
                for each in (chances, chances * (1 - chances))
            )
            log_odds += ((counts.estimate - counts.people - total) / (doubt + 1e-3)).clip(-0.7, 0.7)
            chances = shifted(scores, log_odds[of])
        return chances

    def open_labels(self) -> list[tuple[Ids, NDArray[np.bool_], NDArray[np.bool_]]]:
        """Sets of documents, with the labels that they may yet have, and those of them that postdate a whole answer."""
        tree, label_ids = self.tree, [label.id for label in self.tree]
        found = [(self.unreviewed, np.ones(len(tree), bool), np.zeros(len(tree), bool))]
        for review, ids in self.partly_known.items():
            if not all(each in tree for each in review.yes):  # the labels were edited meanwhile
                continue
            left = tree.with_ancestors(filter(tree.is_leaf, review.unknown_labels(tree)))
            left -= tree.with_ancestors(review.yes)
            split = frozenset[int]().union(*map(tree.branch, awaiting_sub_label(review, tree)))
            later = () if review.is_partial else left - split
            found.append((np.array(ids), np.isin(label_ids, list(left)), np.isin(label_ids, list(later))))
        return found

    def _count_unknown(self, groups: Groups) -> tuple[Counts, Counts]:
        unknown, predating = np.zeros((2, len(groups.names), len(self.tree)))
        for ids, left, later in self.open_labels():
            sizes = group_sizes(groups, ids)[:, None]
            unknown[:, left] += sizes
            predating[:, later] += sizes
        return unknown, predating


def document_ids(project: Project) -> tuple[Ids, Ids]:
    """The unreviewed ones, and all."""
    unreviewed = project.arrays.ids(State.UNSEEN, State.SKIPPED)
    return unreviewed, np.append(unreviewed, project.arrays.ids(State.REVIEWED))


def count_interval(estimate: Counts, variance: Counts, least: Counts, most: Counts) -> tuple[Counts, Counts]:
    half = Z * np.sqrt(variance)
    low, high = np.floor(estimate - half + 0.5).clip(least), np.ceil(estimate + half - 1e-3).clip(max=most)
    return np.minimum(low, np.floor(estimate)), np.maximum(high, estimate)


def carried_labels(project: Project, ids: Ids, tree: LabelTree) -> tuple[Any, Any]:
    """From people, and from the machine."""
    both = (project.arrays.answers(), project.arrays.machine_labels().among(project.arrays.having(Status.MACHINE)))
    by_people, by_machine = (label_matrix(pairs.among(ids), ids.max(initial=0) + 1, tree) for pairs in both)
    return by_people, by_machine


def count_both(by_people: Any, by_machine: Any, groups: Groups, tree: LabelTree) -> tuple[Counts, Counts]:
    """A parent that a document has from both counts as people's."""
    people = count_in_groups(by_people, groups, tree)
    return people, count_in_groups(by_people + by_machine, groups, tree) - people


def _is_learned(sample: UnlabelledSample) -> NDArray[np.bool_]:
    tree = sample.tree
    learned = tree.replacements(sample.model.label_ids)
    lacking = tree.with_ancestors(label.id for label in tree if tree.is_leaf(label.id) and label.id not in learned)
    return np.array([label.id not in lacking for label in tree])
