"""How the documents of each label were rated, and how much the label goes with a higher or a lower rating."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.estimation.grouping import Groups
from rubricator.core.estimation.label_matrices import Counts, lineage, sparse_ones, stand_ins
from rubricator.core.estimation.labelling import LabelCounts, Labelling

FEWEST_RATED = 10  # documents of a label, for any figure
_FEWEST_PAIRS = 0.05  # of labels in one document, for each document; with fewer, there is no company to allow for
_FEWEST_APART = 2  # documents that tell any labels from the others, or else a regression has no solution

Vector = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class RatingEffects:
    """By label, in the tree's order. A figure that cannot be told is NaN."""

    documents: Vector  # estimated, among those with a rating
    mean: Vector
    mean_error: Vector  # its standard error
    effect: Vector  # only of leaves
    effect_error: Vector
    is_adjusted: bool  # an effect holds the other labels equal; or else it is against all other documents


def rating_effects(labelling: Labelling, groups: Groups, counts: LabelCounts, ratings: Vector) -> RatingEffects:
    """`ratings` is by document id, and NaN where there is none. `groups` divide the documents by it.

    Each rating has its own estimate of each label, so the model's errors do not pull a label's mean to the middle.
    """
    rated = labelling.ids[~np.isnan(ratings[labelling.ids])]
    sizes = np.bincount(groups.of[rated], minlength=len(groups.names))
    kept, whole = sizes > 0, max(1, len(rated))
    overall = ratings[rated].sum() / whole
    level = np.bincount(groups.of[rated], ratings[rated] - overall, len(sizes)) / sizes.clip(1)
    apart = np.nan_to_num(ratings - overall - level[groups.of])  # from its band's mean; zero on a short scale
    within, together = _by_document(labelling, groups, counts, kept, apart)
    estimate, level = counts.estimate[kept], level[kept]
    own, shared = counts.own_variance[kept], np.sqrt((counts.variance - counts.own_variance)[kept].clip(0))
    documents, sums = estimate.sum(0), level @ estimate + within
    above = sums / documents.clip(1e-9)
    gaps, spread = level[:, None] - above, ((ratings[rated] - overall) ** 2).sum() / whole
    # One document with the usual spread is added, so that a label with a single rating is not taken for certain.
    own_spread = ((gaps**2 * estimate).sum(0) + spread) / (documents - 1).clip(1) + (apart[rated] ** 2).sum() / whole
    of_model = ((gaps**2 * own).sum(0) + (gaps * shared).sum(0) ** 2) / documents.clip(1) ** 2
    mean_error = np.sqrt(own_spread / documents.clip(1) + of_model)
    is_told = counts.is_known & (documents >= FEWEST_RATED)
    is_leaf = np.array([labelling.tree.is_leaf(label.id) for label in labelling.tree], bool)
    used = is_told & is_leaf & (whole - documents >= FEWEST_RATED)
    effect, effect_error = np.full((2, len(documents)), np.nan)
    inverse = None if labelling.single_label else _inverse_scatter(together[np.ix_(used, used)], documents[used], whole)
    if inverse is None:
        scale = whole / (whole - documents[used])
        effect[used] = scale * above[used]
        effect_error[used] = np.sqrt(
            (own_spread / documents.clip(1))[used] + scale**2 * of_model[used] + spread / (whole - documents[used])
        )
    else:
        effect[used] = inverse @ sums[used]
        left = max(0, spread * whole - effect[used] @ sums[used]) / max(1, whole - used.sum() - 1)
        # A label's own documents may be rated less alike than the others.
        noise = left * np.maximum(1, own_spread[used] / max(spread, 1e-12))
        effect_error[used] = np.sqrt(noise * inverse.diagonal() + inverse**2 @ (of_model * documents**2)[used])
    mean, mean_error = (np.where(is_told, each, np.nan) for each in (overall + above, mean_error))
    return RatingEffects(documents, mean, mean_error, effect, effect_error, inverse is not None)


def _by_document(
    labelling: Labelling, groups: Groups, counts: LabelCounts, kept: NDArray[np.bool_], values: Vector
) -> tuple[Vector, Counts]:
    """Over the groups that are kept: each label's sum of those values, and the documents that each two share."""
    sample, ids = labelling.sample, labelling.ids[kept[groups.of[labelling.ids]]]
    carried = labelling.by_people if sample else labelling.by_people + labelling.by_machine
    rows = sparse_ones(np.arange(len(ids)), ids, (len(ids), carried.shape[0]))
    given = (rows @ carried @ lineage(labelling.tree) > 0).astype(float)
    sums, together = values[ids] @ given, (given.T @ given).toarray()
    if sample:
        weights, chances = kept @ stand_ins(groups, sample.ids, sample.population), labelling.chances(groups, counts)
        with_given = (chances.T * weights) @ sample.by_people
        sums += (weights * values[sample.ids]) @ chances
        together += (chances.T * weights) @ chances + with_given + with_given.T
    return sums, together


def _inverse_scatter(together: Counts, documents: Vector, whole: int) -> Counts | None:
    """Of the labels as the predictors of a least-squares regression, if they allow one."""
    together = np.minimum(together, np.minimum.outer(documents, documents))
    np.fill_diagonal(together, documents)
    if (together.sum() - documents.sum()) / 2 < _FEWEST_PAIRS * whole:
        return None
    values, vectors = np.linalg.eigh(together - np.outer(documents, documents) / whole)
    return np.asarray((vectors / values) @ vectors.T) if values.min() >= _FEWEST_APART else None
