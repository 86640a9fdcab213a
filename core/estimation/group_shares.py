"""Shifting a sample's scores to each group's own share of each label."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.quality import HeldOutExample
from rubricator.core.analysis.quantification import GroupScores, PriorShift, fit_prior_shift, shift_prior
from rubricator.core.domain.labels import LabelTree
from rubricator.core.estimation.grouping import Groups
from rubricator.core.estimation.label_matrices import (
    Counts,
    count_in_groups,
    group_sizes,
    group_totals,
    lineage,
    stand_ins,
)
from rubricator.core.estimation.training_mix import TrainingMix
from rubricator.core.inference.tokens import Floats
from rubricator.core.store.id_arrays import Ids

_HELD_OUT_DRIFT = 0.1  # how far a label's mean held-out score may be from the model's own, as a share of it
_LABEL_BIAS, _EXAMPLES_FOR_HALF = 0.7, 5  # a deviation in log-odds, and the examples with which it is halved
_STEPS = 8
_DRIFT_OF_ONE = 0.5  # and how much further, for a label with one example
# Deviations in log-odds of a group's scores, by its wording: for a label with no example, and in an unfamiliar file.
_WORDING_WITHOUT_EXAMPLES, _UNFAMILIAR_WORDING = 0.8, 1.0


@dataclass(frozen=True, eq=False)
class ScoredSample:
    """Its matrices have a row for each sampled document, and a column for each label in the tree's order."""

    tree: LabelTree
    single_label: bool
    population: Ids  # all that it stands for
    ids: Ids
    scores: Floats  # zero for a label that a person has decided, or that the model does not know
    is_reviewed: NDArray[np.bool_]  # by document; what people decided there says more than its group does
    predates: NDArray[np.bool_]  # a person went through the document before that label existed

    @property
    def weight(self) -> float:
        return len(self.population) / len(self.ids)

    @cached_property
    def rivals(self) -> NDArray[np.bool_]:
        return np.array([self.single_label and self.tree.is_leaf(label.id) for label in self.tree])

    def shifted(self, log_odds: NDArray[np.floating]) -> Floats:
        """A parent follows the labels under it."""
        found = shift_prior(self.scores, log_odds * ~self.is_reviewed[:, None], self.rivals)
        if self.single_label:
            found = self.scores + (found - self.scores) @ lineage(self.tree)
            return np.asarray(found.clip(1e-30, 1) * (self.scores > 0), np.float32)
        for below, above in zip(*lineage(self.tree).nonzero(), strict=True):
            found[:, above] = np.maximum(found[:, above], found[:, below]) * (self.scores[:, above] > 0)
        return found


def prior_shift(
    sample: ScoredSample,
    mix: TrainingMix,
    held_out: list[HeldOutExample],
    groups: Groups,
    misfits: NDArray[np.float64],
    is_unfamiliar: NDArray[np.bool_],
    scored: tuple[Counts, Counts] | None = None,
) -> PriorShift:
    """`misfits` are the sampled documents' highest chances of being on a new subject, and `is_unfamiliar` says whether
    their file is. `scored` has the sum of the scores in each group and its variance, where they are known better than
    from the sample alone."""
    weights, tree = mix.weights(groups), sample.tree
    bias, surplus = _bias_of_labels(held_out, sample, mix.drift)
    scores, surplus = sample.shifted(bias[None]), surplus * mix.distinct_share
    of_sampled, of_examples = weights[sample.ids] * sample.weight, weights[mix.examples].sum()
    reference = weights @ (mix.by_people @ lineage(tree) > 0) - surplus * of_examples + of_sampled @ scores
    total, sampling = scored or group_totals(groups, sample.ids, sample.population, sample.scores)
    total = total + count_in_groups(mix.by_people, groups, tree) - surplus * group_sizes(groups, mix.examples)[:, None]
    sizes, members = group_sizes(groups, mix.ids)[:, None], stand_ins(groups, sample.ids, sample.population)
    # The reference is uncertain too, and that matters as far as the group lies outside it.
    overlap = np.bincount(groups.of[mix.ids], weights[mix.ids], len(groups.names))[:, None]
    by_chance = sample.scores.var(0) * sizes * (sizes * (weights**2).sum() - overlap).clip(0)
    outside = (1 - overlap * len(mix.ids) / sizes.clip(1)).clip(0)
    usual = np.sqrt(_HELD_OUT_DRIFT**2 + _DRIFT_OF_ONE**2 / (1 + reference.clip(0) * len(mix.examples)))
    drift = (usual * of_examples * outside + of_sampled @ sample.predates) * sizes * reference
    noise = sampling + by_chance + drift**2 + (members @ (misfits[:, None] * sample.scores) / 2) ** 2
    free, total = scores * ~sample.is_reviewed[:, None], total + members @ (scores - sample.scores)
    examples = (mix.by_people[mix.examples] @ lineage(tree) > 0).sum(0) * mix.distinct_share
    unfamiliar = (members @ is_unfamiliar / members.sum(1).clip(1))[:, None]
    wording = _WORDING_WITHOUT_EXAMPLES**2 / (1 + examples) + (_UNFAMILIAR_WORDING * unfamiliar) ** 2
    in_groups = GroupScores(free, groups.of[sample.ids], members, total, sizes, noise, wording, sample.rivals)
    found = fit_prior_shift(in_groups, reference)
    variance = (found.variance * sample.rivals) @ lineage(tree) if sample.single_label else found.variance
    return PriorShift(found.log_odds + bias, variance)


def _bias_of_labels(
    held_out: list[HeldOutExample], sample: ScoredSample, drift: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each label, the log-odds by which the model's scores are too low, and by how much the answers still exceed
    their held-out scores after that, on average.

    Answers stand in for the scores of their documents. Without the second, a model that is a little off for a label
    would make every unanswered group seem to differ from the answered ones.
    """
    given, scores = given_and_scored(held_out, sample.tree)
    # A rare label is underrated in the fits that held its examples out, and not in the model.
    weight = given.sum(0) / (given.sum(0) + _EXAMPLES_FOR_HALF)
    variance = (_LABEL_BIAS * weight) ** 2
    bias, chances = np.zeros(len(sample.tree)), scores.astype(np.float32)
    for _ in range(_STEPS):
        slope, information = (given - chances).sum(0), (chances * (1 - chances)).sum(0)
        bias += (variance * slope - bias) / (variance * information + 1) / 2
        chances = shift_prior(scores, bias[None], sample.rivals)
    bias -= weight * (drift / (sample.scores * (1 - sample.scores)).mean(0).clip(0.005)).clip(-1, 1)
    return bias, np.asarray((given - chances).sum(0) / max(1, len(held_out)))


def given_and_scored(examples: list[HeldOutExample], tree: LabelTree) -> tuple[Counts, Counts]:
    """[examples, labels]. A label that the answer left unknown is zero in both."""
    ids, column = [label.id for label in tree], {label.id: place for place, label in enumerate(tree)}
    given, scores = np.zeros((2, len(examples), len(ids)))
    for row, example in enumerate(examples):
        given[row, [column[each] for each in tree.with_ancestors(example.given)]] = 1
        scores[row] = [example.suggestion.scores.get(each, 0) for each in ids]
        scores[row, [column[each] for each in example.unknown]] = 0
    return given, scores
