"""How many of each label's documents have each sentiment, where the labels are uncertain as well."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.intervals import Z
from rubricator.core.analysis.quality import FEWEST_DOCUMENTS
from rubricator.core.analysis.sentiment_errors import FIGURES, Cells, Corrected, Mentions, correct_chances, pooled
from rubricator.core.domain.sentiment import SENTIMENTS, Sentiment
from rubricator.core.estimation.grouping import Groups
from rubricator.core.estimation.label_matrices import Counts, label_columns, lineage
from rubricator.core.estimation.labelling import LabelCounts, Labelling, count_interval
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.sentiments import SentimentArrays

_POSITIVE, _NEGATIVE, _NEUTRAL, _MIXED = map(SENTIMENTS.index, Sentiment)
# How far the documents that lack a sentiment may be from those that have one, in deviations of one document.
_UNLIKE = 0.35
_UNSEEN_KIND = 0.02  # the share that a sentiment may have among them, though no other document has it
_USUAL_PRECISION = 0.7  # of a label that the sample does not hold

Ranged = tuple[Counts, Counts, Counts]  # with the low and the high end of the interval


@dataclass(frozen=True, eq=False)
class CountedMentions:
    """Each document's labels that have a sentiment, with their ancestors."""

    documents: Ids
    labels: Ids  # places in the tree
    sentiments: Ids  # a person's, or else the likeliest
    is_given: NDArray[np.bool_]
    is_counted: NDArray[np.bool_]  # as people's or the machine's; or else the model only suggested its label


@dataclass(frozen=True, eq=False)
class SentimentCounts:
    """[groups, labels, sentiments], or [groups, labels]."""

    people: Counts
    machine: Counts
    estimate: Counts
    low: Counts
    high: Counts
    shares: Ranged  # of the label's documents; NaN if unknown
    net: Ranged  # the positive share less the negative
    unknown: Counts  # documents that carry the label, and have no sentiment for it
    random_answers: int
    mentions: CountedMentions

    def of_first(self, groups: int, ids: Ids) -> "SentimentCounts":
        """For so many of the first groups, which hold those documents."""
        is_kept = np.isin(self.mentions.documents, ids)
        counts = (each[:groups] for each in (self.people, self.machine, self.estimate, self.low, self.high))
        shares, net = ((value[:groups], low[:groups], high[:groups]) for value, low, high in (self.shares, self.net))
        mentions = CountedMentions(*(each[is_kept] for each in vars(self.mentions).values()))
        people, machine, estimate, low, high = counts
        return SentimentCounts(
            people, machine, estimate, low, high, shares, net, self.unknown[:groups], self.random_answers, mentions
        )


def count_sentiments(
    labelling: Labelling, groups: Groups, labels: LabelCounts, pairs: SentimentArrays, copies: tuple[Ids, Ids]
) -> SentimentCounts:
    """`copies` are documents that have some, and for each the first of them."""
    tree = labelling.tree
    documents, columns, given, chances, is_random = _by_document(pairs, labelling)
    weights, is_carried = _label_chances(labelling, groups, labels, documents, columns)
    is_given = given >= 0  # a person who gave a label's sentiment has seen that the label fits
    is_leaf = np.array([tree.is_leaf(label.id) for label in tree], bool)
    cells = Cells(groups.of[documents], columns, len(groups.names), is_leaf)
    mentions = Mentions(cells, np.where(is_given, 1, weights), given, chances, is_random)
    sentiments = np.where(is_given, given, np.nan_to_num(chances).argmax(1))
    said = np.eye(len(SENTIMENTS))[sentiments]
    people, machine = (cells.sums(said * each[:, None]) for each in (is_given, ~is_given & is_carried))
    counts, shares = _estimate(mentions, labels, people, machine, _copies_in_cell(documents, cells.places, copies))
    value, low, high = shares
    return SentimentCounts(
        people,
        machine,
        *counts,
        shares=(value[..., :-1], low[..., :-1], high[..., :-1]),
        net=(value[..., -1], low[..., -1], high[..., -1]),
        unknown=(labels.people + labels.machine - cells.sums(is_carried)[..., 0]).clip(0),
        random_answers=int((pairs.drawn_at_random & (pairs.given >= 0)).sum()),
        mentions=CountedMentions(documents, columns, sentiments, is_given, is_carried | is_given),
    )


def _estimate(
    mentions: Mentions, labels: LabelCounts, people: Counts, machine: Counts, copies: Ids
) -> tuple[Ranged, Ranged]:
    """The count of each sentiment, and each of the five figures as a share of its label's documents."""
    cells, corrected = mentions.cells, correct_chances(mentions)
    found = cells.sums(corrected.chances * mentions.weights[:, None])
    certain, read, usual = people.sum(2, keepdims=True), found.sum(2, keepdims=True), _usual_mix(found, cells.is_leaf)
    whole, at_most = (np.maximum(each[..., None], certain) for each in (labels.estimate, labels.high))
    unread, left = (whole - read).clip(0), at_most - certain
    # Corrections alone are no fair sample of the rest.
    has_sample = mentions.is_random[cells.is_leaf[cells.labels]].sum() >= FEWEST_DOCUMENTS
    is_known = (read > 0) & (has_sample | (cells.sums(mentions.given < 0).sum(0) > 0) | (left == 0))
    kept = ((whole - certain) / (read - certain).clip(1e-9)).clip(0, 1)
    estimate = np.where(is_known, people + kept * (found - people) + unread * usual, people + machine)
    share = estimate / whole.clip(1e-9) @ FIGURES

    # The variance of each figure's sum, less its share of the label's count.
    unseen = np.maximum(unread, ~labels.is_known[:, None] * whole * left / at_most.clip(1))
    wrong, spread = cells.sums(1 - mentions.weights), (usual + _UNSEEN_KIND) @ FIGURES**2 - (usual @ FIGURES) ** 2
    of_unseen = spread * (unseen + unseen**2 / (read + 1) + _UNLIKE**2 * (unseen**2 + wrong**2))
    variance = np.where(is_known, _by_chance(mentions, corrected, share, copies) + of_unseen + corrected.bias, np.inf)

    of_whole = np.where(labels.is_known[:, None], usual**2 * labels.variance[..., None], np.inf)
    counts = estimate, *count_interval(estimate, variance[..., :-1] + of_whole, people, people + left)
    half = (Z * np.sqrt(variance) + 0.5) / whole.clip(1)
    least, most = ((people @ FIGURES + left * each) / at_most.clip(1) for each in (FIGURES.min(0), FIGURES.max(0)))
    ends = share, np.minimum(share, (share - half).clip(least)), np.maximum(share, (share + half).clip(max=most))
    value, low, high = (np.where(is_known, each, np.nan) for each in ends)
    return counts, (value, low, high)


def _usual_mix(found: Counts, is_leaf: NDArray[np.bool_]) -> Counts:
    """Each cell's mix of sentiments, drawn towards its label's, and that towards the mix of all labels."""
    overall = (found[:, is_leaf].sum((0, 1)) + 1) / (found[:, is_leaf].sum() + len(SENTIMENTS))
    of_labels = pooled(found.sum(0), overall)
    return pooled(found, of_labels) if len(found) > 1 else of_labels[None]


def _by_chance(mentions: Mentions, corrected: Corrected, shares: Counts, copies: Ids) -> Counts:
    """The variance from each mention's sentiment, and from whether its label applies. Copies go together."""
    means, weights = corrected.chances @ FIGURES, mentions.weights[:, None]
    own = np.maximum(corrected.chances @ FIGURES**2 - means**2, corrected.error / 2 * (mentions.given < 0)[:, None])
    apart = means - shares[mentions.cells.groups, mentions.cells.labels]
    return mentions.cells.sums(copies[:, None] * weights * (own + (1 - weights) * apart**2))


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
) -> tuple[Counts, NDArray[np.bool_]]:
    """That each mention's label truly applies, and whether people or the machine gave it."""
    if not len(documents):
        return np.zeros(0), np.zeros(0, bool)
    is_sure, is_carried = (
        (each @ lineage(labelling.tree)).tocsr()[documents, columns] > 0
        for each in (labelling.by_people, labelling.by_people + labelling.by_machine)
    )
    if not (sample := labelling.sample):
        return is_carried.astype(float), is_carried
    is_sampled, labels = np.isin(documents, sample.ids) & ~is_sure, len(labelling.tree)
    scored = labelling.chances(groups, counts)[sample.ids.searchsorted(documents[is_sampled]), columns[is_sampled]]
    sums, sizes = (np.bincount(columns[is_sampled], each, labels) for each in (scored, None))
    chances = ((sums + _USUAL_PRECISION) / (sizes + 1))[columns]  # outside the sample
    chances[is_sampled] = scored
    return np.where(is_sure, 1, chances), is_carried


def _copies_in_cell(documents: Ids, cells: Ids, copies: tuple[Ids, Ids]) -> Ids:
    """For each mention, how many of its label and group have its text, itself included."""
    first = np.zeros(max(documents.max(initial=0), copies[0].max(initial=0)) + 1, np.int64)
    first[copies[0]] = copies[1]
    found, has_copies = np.ones(len(documents), np.int64), first[documents] > 0
    keys = (cells * len(first) + first[documents])[has_copies]
    _, places, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    found[has_copies] = sizes[places]
    return found
