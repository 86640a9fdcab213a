"""How many of each label's documents have each sentiment, where the labels are uncertain as well."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.intervals import Z
from rubricator.core.analysis.quality import FEWEST_DOCUMENTS
from rubricator.core.analysis.sentiment_errors import FIGURES, Mentions, cell_sums, correct_chances, pooled
from rubricator.core.domain.sentiment import SENTIMENTS, Sentiment
from rubricator.core.estimation.grouping import Groups
from rubricator.core.estimation.label_matrices import Counts, label_columns, lineage
from rubricator.core.estimation.labelling import LabelCounts, Labelling, count_interval
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.sentiments import SentimentArrays

_POSITIVE, _NEGATIVE, _NEUTRAL, _MIXED = (SENTIMENTS.index(Sentiment[each.name]) for each in Sentiment)
# How far the documents that lack a sentiment may be from those that have one, in deviations of one document.
_UNLIKE = 0.35
_USUAL_PRECISION = 0.7  # of a label that the sample does not hold


@dataclass(frozen=True, eq=False)
class CountedMentions:
    """Each document's labels that have a sentiment, with their ancestors."""

    documents: Ids
    labels: Ids  # places in the tree
    sentiments: Ids  # a person's, or else the likeliest
    is_given: NDArray[np.bool_]
    is_carried: NDArray[np.bool_]  # its label is not only suggested


@dataclass(frozen=True, eq=False)
class SentimentCounts:
    """[groups, labels, sentiments], or [groups, labels]."""

    people: Counts
    machine: Counts
    estimate: Counts
    low: Counts
    high: Counts
    shares: tuple[Counts, Counts, Counts]  # of the label's documents, with the low and the high end; NaN if unknown
    net: tuple[Counts, Counts, Counts]  # the positive share less the negative
    unknown: Counts  # documents that carry the label, and have no sentiment for it
    random_answers: int
    mentions: CountedMentions


def count_sentiments(
    labelling: Labelling, groups: Groups, labels: LabelCounts, pairs: SentimentArrays, copies: tuple[Ids, Ids]
) -> SentimentCounts:
    """`copies` are documents that have some, and for each the first of them."""
    tree, shape = labelling.tree, labels.estimate.shape
    is_leaf = np.array([tree.is_leaf(label.id) for label in tree], bool)
    documents, columns, given, chances, is_random = _by_document(pairs, labelling)
    weights, is_sure, is_carried = _label_chances(labelling, groups, labels, documents, columns)
    mentions = Mentions(columns, groups.of[documents], weights, given, chances, is_random)
    corrected, cells = correct_chances(mentions, (shape[0], shape[1]), is_leaf), mentions.groups * shape[1] + columns

    def total(values: NDArray[np.generic]) -> Counts:
        return cell_sums(cells, np.column_stack([values]).astype(float), (shape[0], shape[1]))

    is_given = given >= 0
    sentiments = np.where(is_given, given, np.nan_to_num(chances).argmax(1))
    said = np.eye(len(SENTIMENTS))[sentiments]
    people, machine, sure = (
        total(said * each[:, None]) for each in (is_given & is_carried, ~is_given & is_carried, is_given & is_sure)
    )
    whole, found = labels.estimate[..., None], total(corrected.chances * weights[:, None])
    read = found.sum(2, keepdims=True)
    overall = (found[:, is_leaf].sum((0, 1)) + 1) / (found[:, is_leaf].sum() + len(SENTIMENTS))
    usual = pooled(found.sum(0), overall)
    usual = np.broadcast_to(pooled(found, usual) if shape[0] > 1 else usual, found.shape)
    # Corrections alone are no fair sample of the rest.
    is_fair = (total(~is_given).sum(0) > 0) | (is_random[is_leaf[columns]].sum() >= FEWEST_DOCUMENTS)
    unread, certain = (whole - read).clip(0), sure.sum(2, keepdims=True)
    left = labels.high[..., None] - certain
    is_known = (read > 0) & (is_fair | (left == 0))
    kept = ((whole - certain) / (read - certain).clip(1e-9)).clip(0, 1)
    estimate = np.where(is_known, sure + kept * (found - sure) + unread * usual, people + machine)
    mix = estimate / whole.clip(1e-9) @ FIGURES

    # The variance of each figure's sum, less its share of the label's count.
    means, squares = corrected.chances @ FIGURES, corrected.chances @ FIGURES**2
    alike = _copies_in_cell(documents, cells, copies)[:, None]  # they are right or wrong together
    of_sentiments = total(
        alike * weights[:, None] * np.maximum(squares - means**2, corrected.error / 2 * ~is_given[:, None])
    )
    of_labels = total(alike * (weights * (1 - weights))[:, None] * (means - mix.reshape(-1, mix.shape[2])[cells]) ** 2)
    spread = (usual + 0.02) @ FIGURES**2 - (usual @ FIGURES) ** 2
    unseen = np.where(labels.is_known[:, None], unread, whole * left / labels.high.clip(1)[..., None])
    unseen = np.maximum(unseen, unread)
    wrong = total(1 - weights)
    of_unseen = spread * (unseen + unseen**2 / (read + 1) + _UNLIKE**2 * (unseen**2 + wrong**2))
    variance = np.where(is_known, of_sentiments + of_labels + of_unseen + corrected.bias, np.inf)

    of_whole = np.where(labels.is_known[:, None], usual**2 * labels.variance[..., None], np.inf)
    low, high = count_interval(estimate, variance[..., :-1] + of_whole, sure, sure + left)
    half, at_most = (Z * np.sqrt(variance) + 0.5) / whole.clip(1), labels.high.clip(1)[..., None]
    least, most = ((sure @ FIGURES + left * each) / at_most for each in (FIGURES.min(0), FIGURES.max(0)))
    ends = (mix, np.minimum(mix, (mix - half).clip(least)), np.maximum(mix, (mix + half).clip(max=most)))
    value, lowest, highest = (np.where(is_known, each, np.nan) for each in ends)
    return SentimentCounts(
        *(people, machine, estimate, low, high),
        shares=(value[..., :-1], lowest[..., :-1], highest[..., :-1]),
        net=(value[..., -1], lowest[..., -1], highest[..., -1]),
        unknown=(labels.people + labels.machine - (people + machine).sum(2)).clip(0),
        random_answers=int((pairs.drawn_at_random & (pairs.given >= 0)).sum()),
        mentions=CountedMentions(documents, columns, sentiments, is_given, is_carried),
    )


def _by_document(pairs: SentimentArrays, labelling: Labelling) -> tuple[Ids, Ids, Ids, Counts, NDArray[np.bool_]]:
    """A mention for each document and each label or ancestor, where it has a sentiment.

    Under one parent, praise and blame together are mixed, and a neutral label changes neither.
    """
    tree, columns = labelling.tree, label_columns(pairs.labels, labelling.tree)
    has_sentiment = (pairs.given >= 0) | ~np.isnan(pairs.chances[:, 0])
    kept = np.flatnonzero(has_sentiment & (columns >= 0) & np.isin(pairs.documents, labelling.ids))
    spread = lineage(tree)[columns[kept]].tocoo()
    sources = kept[spread.row]
    keys, first, places, sizes = np.unique(
        pairs.documents[sources] * len(tree) + spread.col, return_index=True, return_inverse=True, return_counts=True
    )
    given, chances = pairs.given[sources[first]].astype(np.int64), pairs.chances[sources[first]].astype(float)
    if (is_joined := sizes > 1).any():
        parts, places = sources[is_joined[places]], (is_joined.cumsum() - 1)[places[is_joined[places]]]
        is_given = pairs.given[parts] >= 0
        each = np.where(is_given[:, None], np.eye(len(SENTIMENTS))[pairs.given[parts]], pairs.chances[parts])
        joined = np.ones((is_joined.sum(), len(SENTIMENTS)))
        np.multiply.at(joined, places, each + each[:, [_NEUTRAL]] * (np.arange(len(SENTIMENTS)) != _NEUTRAL))
        joined[:, [_POSITIVE, _NEGATIVE]] -= joined[:, [_NEUTRAL]]
        joined[:, _MIXED] = (1 - joined[:, [_POSITIVE, _NEGATIVE, _NEUTRAL]].sum(1)).clip(0)
        is_answered = np.bincount(places, ~is_given) == 0
        given[is_joined] = np.where(is_answered, joined.argmax(1), -1)
        chances[is_joined] = np.where(is_answered[:, None], np.nan, joined)
    documents, columns = np.divmod(keys, max(1, len(tree)))
    return documents, columns, given, chances, pairs.drawn_at_random[sources[first]] & (given >= 0) & ~is_joined


def _label_chances(
    labelling: Labelling, groups: Groups, counts: LabelCounts, documents: Ids, columns: Ids
) -> tuple[Counts, NDArray[np.bool_], NDArray[np.bool_]]:
    """That each mention's label truly applies; whether people gave it; and whether they or the machine did."""
    if not len(documents):
        return np.zeros(0), np.zeros(0, bool), np.zeros(0, bool)
    is_sure, is_carried = (
        (each @ lineage(labelling.tree)).tocsr()[documents, columns] > 0
        for each in (labelling.by_people, labelling.by_people + labelling.by_machine)
    )
    if not (sample := labelling.sample):
        return is_carried.astype(float), is_sure, is_carried
    is_sampled, labels = np.isin(documents, sample.ids) & ~is_sure, len(labelling.tree)
    scored = labelling.chances(groups, counts)[sample.ids.searchsorted(documents[is_sampled]), columns[is_sampled]]
    sums, sizes = (np.bincount(columns[is_sampled], each, labels) for each in (scored, None))
    chances = ((sums + _USUAL_PRECISION) / (sizes + 1))[columns]  # outside the sample
    chances[is_sampled] = scored
    return np.where(is_sure, 1, chances), is_sure, is_carried


def _copies_in_cell(documents: Ids, cells: Ids, copies: tuple[Ids, Ids]) -> Ids:
    """For each mention, how many of its label and group have its text, itself included."""
    first = np.zeros(max(documents.max(initial=0), copies[0].max(initial=0)) + 1, np.int64)
    first[copies[0]] = copies[1]
    found, has_copies = np.ones(len(documents), np.int64), first[documents] > 0
    keys = (cells * len(first) + first[documents])[has_copies]
    _, places, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    found[has_copies] = sizes[places]
    return found
