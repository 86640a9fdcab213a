"""Each label's documents by their sentiment, overall or in each group, as figures, tables and sentences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from rubricator.core.analysis.quality import FEWEST_DOCUMENTS
from rubricator.core.domain.sentiment import SENTIMENTS, Sentiment
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.estimation.label_matrices import Counts
from rubricator.core.estimation.sentiment_counts import SentimentCounts, count_sentiments
from rubricator.core.estimation.unlabelled_sample import FEWEST_ANSWERS
from rubricator.core.project import Project
from rubricator.core.results.counts import LabelledBy, Results, count_results
from rubricator.core.results.tables import FEWEST_FOR_SHARE, ResultTable
from rubricator.core.scoring.scorer import Score
from rubricator.core.store.id_arrays import Ids
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

# Blue against vermilion, and yellow beside grey, stay apart in every kind of colour blindness.
COLOURS = {
    Sentiment.NEGATIVE: "#e0662b",
    Sentiment.POSITIVE: "#2f9bdb",
    Sentiment.MIXED: "#e8c832",
    Sentiment.NEUTRAL: "#9a9791",
}
NET_HEADINGS = ("Net", "Net, low", "Net, high")
_ENDS = ("", "_low", "_high")
NET = "Net sentiment is the positive share of a label's documents, less the negative share."


@dataclass(frozen=True, eq=False)
class SentimentResults(SentimentCounts):
    results: Results  # the labels' own counts

    @property
    def is_empty(self) -> bool:
        return not len(self.mentions.documents)

    @property
    def is_unchecked(self) -> bool:
        """Whether some are the model's, and too few were checked at random to tell how far it errs."""
        return bool((~self.mentions.is_given).any()) and self.random_answers < FEWEST_DOCUMENTS

    def has_net(self, group: int, at: int) -> bool:
        """As with shares, a handful of documents get no estimate."""
        net, low, high = (each[group, at] for each in self.net)
        is_small = bool(self.results.breakdown.heading) and self.results.sizes[group] < FEWEST_FOR_SHARE
        return not math.isnan(net) and not (is_small and high - low > 1e-8)

    def documents(
        self, label_place: int, group: int | None, sentiment: Sentiment | None, whose: LabelledBy = LabelledBy.ANY
    ) -> Ids:
        """Without `sentiment`, all that have one."""
        found = self.mentions
        chosen = found.labels == label_place
        if group is not None:
            chosen &= self.results.groups.of[found.documents] == group
        if sentiment:
            chosen &= found.sentiments == SENTIMENTS.index(sentiment)
        if whose is not LabelledBy.ANY:
            chosen &= found.is_counted & (found.is_given == (whose is LabelledBy.PEOPLE))
        return np.asarray(found.documents[chosen])


@dataclass(frozen=True)
class DivergingBars:
    """Blame runs left from zero, and praise right. Mixed and neutral stand apart, on the same scale."""

    starts: Counts  # [labels, sentiments]
    ends: Counts
    whiskers: dict[Sentiment, tuple[Counts, Counts]]  # each label's left and right end
    left: float
    aside: float  # where the mixed and the neutral begin
    right: float

    @classmethod
    def of(cls, found: SentimentResults, places: Sequence[int]) -> "DivergingBars":
        """For the labels at those places in the tree, in the first group."""
        estimate, low, high = (each[0, list(places)] for each in (found.estimate, found.low, found.high))
        negative, positive, mixed, neutral = (SENTIMENTS.index(each) for each in COLOURS)
        is_known = found.results.is_known[list(places)] & ~np.isnan(found.net[0][0, list(places)])
        low, high = (np.where(is_known[:, None], each, estimate) for each in (low, high))
        blame, praise = (float(high[:, each].max(initial=1)) for each in (negative, positive))
        starts, aside = np.zeros(estimate.shape), praise + 0.08 * (blame + praise)
        starts[:, negative], starts[:, mixed] = -estimate[:, negative], aside
        starts[:, neutral] = aside + estimate[:, mixed]
        whiskers = {
            Sentiment.NEGATIVE: (-high[:, negative], -low[:, negative]),
            Sentiment.POSITIVE: (low[:, positive], high[:, positive]),
        }
        ends = starts + estimate
        return cls(starts, ends, whiskers, -blame, aside, float(ends.max(initial=aside)))

    @property
    def ticks(self) -> list[tuple[float, int]]:
        """Places on the axis, with their counts."""
        rough = max(1, (self.right - self.left) / 7)
        unit = 10 ** math.floor(math.log10(rough))
        step = next(each * unit for each in (1, 2, 5, 10) if each * unit >= rough)
        main = range(-step * int(-self.left // step), math.ceil(self.aside - step / 2), step)
        apart = range(0, int(self.right - self.aside) + 1, step)
        return [*((each, abs(each)) for each in main), *((self.aside + each, each) for each in apart)]


def count_by_sentiment(
    project: Project, breakdown: Breakdown | None = None, score: Score | None = None, progress: Progress = silent
) -> SentimentResults:
    """It takes the sentiments that are stored, and reads no further ones."""
    if breakdown and breakdown.question is not None:
        raise RubricatorError("Sentiment is counted by a column, a period or the imports, and not by another question.")
    return with_sentiments(project, count_results(project, breakdown, score, progress), progress)


def with_sentiments(project: Project, results: Results, progress: Progress = silent) -> SentimentResults:
    progress(Step("Counting the sentiments"))
    pairs, copies = project.sentiments.arrays(), project.arrays.copies()
    found = count_sentiments(results.labelling, *results.with_the_rest, pairs, copies)
    return SentimentResults(**vars(found.of_first(len(results.sizes), results.ids)), results=results)


def sentiment_records(found: SentimentResults) -> list[dict[str, Any]]:
    """One for each group, label and sentiment, as `results --sentiment --json` prints them."""
    results = found.results
    paths, is_grouped = [results.tree.path(label.id) for label in results.tree], bool(results.breakdown.heading)
    return [
        {
            "label": paths[at],
            "group": str(SENTIMENTS[kind]),
            "by": results.groups.names[group] if is_grouped else None,
            "people": round(found.people[group, at, kind]),
            "machine": round(found.machine[group, at, kind]),
            "estimate": round(float(found.estimate[group, at, kind]), 1),
            "low": round(found.low[group, at, kind]),
            "high": round(found.high[group, at, kind] + 0.499),
            **{f"share{end}": _fraction(each[group, at, kind]) for end, each in zip(_ENDS, found.shares, strict=True)},
            "documents": round(results.estimate[group, at]),
            "unknown": round(found.unknown[group, at]),
            **{f"net{end}": _fraction(each[group, at]) for end, each in zip(_ENDS, found.net, strict=True)},
        }
        for group, at, kind in product(*map(range, found.estimate.shape))
    ]


def _fraction(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), 4) + 0.0


def sentiment_table(found: SentimentResults) -> ResultTable:
    """A row for each group, label and sentiment, with all its figures."""
    heading = found.results.breakdown.heading
    columns = {"by": heading} if heading else {}
    columns |= {"label": "Label", "group": "Sentiment", "people": "People", "machine": "Machine"}
    columns |= {"estimate": "Estimate", "low": "Low", "high": "High", "share": "Share"}
    columns |= dict(zip((f"net{end}" for end in _ENDS), NET_HEADINGS, strict=True))
    rows = [
        [round(each[key]) if key == "estimate" else each[key] for key in columns] for each in sentiment_records(found)
    ]
    return ResultTable("Sentiment", list(columns.values()), rows, frozenset(range(len(columns) - 4, len(columns))))


def summary_table(found: SentimentResults) -> ResultTable:
    """A row for each group and label, with its estimated documents of each sentiment."""
    results, heading = found.results, found.results.breakdown.heading
    paths = [results.tree.path(label.id) for label in results.tree]
    rows = [
        [
            *[results.groups.names[group]] * bool(heading),
            paths[at],
            *found.estimate[group, at].round().astype(int).tolist(),
            *(_fraction(each[group, at]) for each in found.net),
        ]
        for group, at in product(*map(range, found.unknown.shape))
    ]
    headings = [*[heading] * bool(heading), "Label", *(each.capitalize() for each in SENTIMENTS), *NET_HEADINGS]
    return ResultTable("Sentiment", headings, rows, frozenset(range(len(headings) - 3, len(headings))))


def net_table(found: SentimentResults) -> ResultTable:
    """A row for each label, and a column for each group."""
    results = found.results
    rows = [
        [
            results.tree.path(label.id),
            *(_fraction(net) if found.has_net(group, at) else None for group, net in enumerate(found.net[0][:, at])),
        ]
        for at, label in enumerate(results.tree)
    ]
    shares = frozenset(range(1, len(results.sizes) + 1))
    return ResultTable(f"Net sentiment by {results.breakdown.title}", ["Label", *results.groups.names], rows, shares)


def net_text(found: SentimentResults, group: int, at: int) -> tuple[str, str]:
    """The net sentiment in points, and its interval, which is rounded outwards. Either may be empty."""
    if not found.has_net(group, at):
        return "", ""
    net, low, high = (100 * float(each[group, at]) for each in found.net)
    value, least, most = (
        f"{each:+d}".replace("-", "−") if each else "0"
        for each in (round(net), math.floor(low + 1e-6), math.ceil(high - 1e-6))
    )
    return value, f"({least} to {most})" * (high - low > 1e-6)


def describe_sentiments(found: SentimentResults) -> str:
    """Whose they are, and what would narrow the intervals."""
    if found.is_empty:
        return "No label has a sentiment yet."
    tree = found.results.tree
    is_leaf = np.array([tree.is_leaf(label.id) for label in tree])
    mentions = found.mentions
    given, guessed = (int((is_leaf[mentions.labels] & each).sum()) for each in (mentions.is_given, ~mentions.is_given))
    unknown = round(found.unknown[:, is_leaf].sum())
    suggested = int((is_leaf[mentions.labels] & ~mentions.is_counted).sum())
    of_suggested = f" Of the model's, {suggested:,} belong to labels that are only suggested." * bool(suggested)
    sentences = [f"People gave {given:,} of the sentiments, and the model {guessed:,}.{of_suggested}"]
    if unknown:
        sentences.append(f"The sentiment of {unknown:,} further label{'s' * (unknown > 1)} is unknown.")
    if guessed and found.random_answers < FEWEST_DOCUMENTS:
        checked = "Too few were" if found.random_answers else "None was"
        sentences.append(
            f"{checked} checked at random, so the intervals allow for an "
            "unknown bias of the model. Checking 50 or more would narrow them."
        )
    elif guessed:
        sentences.append(f"The {found.random_answers:,} that were checked at random correct the model's bias.")
    elif np.isnan(found.net[0][found.people.sum(2) > 0]).any():
        sentences.append(
            f"An estimate for the rest takes the model's sentiments, or {FEWEST_DOCUMENTS} that were given at random."
        )
    if not found.results.is_estimated:
        sentences.append(f"The intervals of the counts are wide until {FEWEST_ANSWERS} documents have your labels.")
    return " ".join(sentences)
