"""How suggestions compare with people's decisions. Each figure keeps the documents behind it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rubricator.core.analysis.intervals import Estimate, f1, ratio, share
from rubricator.core.analysis.metrics import Tally
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.suggestion import Suggestion

FEWEST_DOCUMENTS = 30  # for an overall figure
MIN_SUPPORT = 5  # for one label's figure, or one point of a plot
_BINS = 10
_FASTEST_LEARNING = 0.5  # a model's errors fall as this power of its examples, at best


@dataclass(frozen=True)
class HeldOutExample:
    """A reviewed document, and what a model that had not seen it suggested."""

    document_id: int
    given: frozenset[int]  # the most specific labels
    unknown: frozenset[int]
    suggestion: Suggestion
    is_random_sample: bool = True  # it was not chosen for being hard, or for being anything else
    unlearned: float = 0  # the share of the model's examples that the fit behind the suggestion lacked

    @property
    def suggested(self) -> frozenset[int]:
        return frozenset(self.suggestion.labels) - self.unknown

    @property
    def is_right(self) -> bool:
        return self.suggested == self.given


@dataclass
class Outcomes:
    """Document ids, once for each label concerned."""

    hits: list[int] = field(default_factory=list)
    extra: list[int] = field(default_factory=list)
    missed: list[int] = field(default_factory=list)
    unlearned: float = 0  # the mean over its examples

    @property
    def support(self) -> int:
        return len(self.hits) + len(self.missed)

    @property
    def precision(self) -> Estimate | None:
        suggested = len(self.hits) + len(self.extra)
        return self.for_the_model(share(len(self.hits), suggested)) if suggested >= MIN_SUPPORT else None

    @property
    def recall(self) -> Estimate | None:
        return self.for_the_model(share(len(self.hits), self.support)) if self.support >= MIN_SUPPORT else None

    @property
    def f1(self) -> Estimate | None:
        """The labels of one document tend to be right or wrong together, so they count as one case."""
        if self.support < MIN_SUPPORT:
            return None
        hits, errors = Counter(self.hits), Counter(self.extra + self.missed)
        if len(documents := hits | errors) == hits.total() + errors.total():
            return self.for_the_model(f1(hits.total(), errors.total()))
        right = [2 * hits[each] for each in documents]
        return self.for_the_model(ratio(right, [2 * hits[each] + errors[each] for each in documents]))

    def for_the_model(self, of_fits: Estimate) -> Estimate:
        """The model learned from more examples than the fits that were measured, so it may be better than they are."""
        return replace(of_fits, high=1 - (1 - of_fits.high) * (1 - self.unlearned) ** _FASTEST_LEARNING)


@dataclass(frozen=True)
class Bin:
    confidence: float
    right: Estimate
    document_ids: list[int]


def overall(examples: Sequence[HeldOutExample]) -> Outcomes:
    total = Outcomes(unlearned=_unlearned(examples))
    for example in examples:
        total.hits += [example.document_id] * len(example.given & example.suggested)
        total.extra += [example.document_id] * len(example.suggested - example.given)
        total.missed += [example.document_id] * len(example.given - example.suggested)
    return total


def headline(examples: Sequence[HeldOutExample], single_label: bool) -> Estimate | None:
    """Accuracy, or micro-F1 for a multi-label project, on the random sample alone."""
    sampled = [example for example in examples if example.is_random_sample]
    if len(sampled) < FEWEST_DOCUMENTS:
        return None
    total = overall(sampled)
    return (
        total.for_the_model(share(sum(example.is_right for example in sampled), len(sampled)))
        if single_label
        else total.f1
    )


def by_label(examples: Sequence[HeldOutExample], tree: LabelTree) -> dict[int, Outcomes]:
    """A parent stands for its branch: any label under it counts as a hit."""
    unlearned = _unlearned(examples)
    outcomes = {label.id: Outcomes(unlearned=unlearned) for label in tree}
    for example in examples:
        given, suggested = tree.with_ancestors(example.given), tree.with_ancestors(example.suggested)
        for label_id in given | suggested:
            own = outcomes[label_id]
            (own.missed if label_id not in suggested else own.hits if label_id in given else own.extra).append(
                example.document_id
            )
    return outcomes


def hamming_loss(examples: Sequence[HeldOutExample], tree: LabelTree) -> float:
    """The share of decisions on single labels that the model has wrong, as `evaluate` reports it."""
    tally = Tally()
    for example in examples:
        tally.add(example.given, example.suggested, example.unknown)
    return tally.metrics({label.id for label in tree if tree.is_leaf(label.id)})["hamming_loss"]


def confusions(examples: Sequence[HeldOutExample]) -> list[tuple[int, int, list[int]]]:
    """A label that was given, the one suggested in its place, and the documents; the commonest first."""
    pairs: dict[tuple[int, int], list[int]] = defaultdict(list)
    for example in examples:
        for missed in example.given - example.suggested:
            for extra in example.suggested - example.given:
                pairs[missed, extra].append(example.document_id)
    return sorted(((*pair, ids) for pair, ids in pairs.items()), key=lambda each: (-len(each[2]), each[:2]))


def calibration(examples: Sequence[HeldOutExample]) -> list[Bin]:
    """How often suggested labels are right, by how sure the model was."""
    bins: dict[int, list[tuple[float, bool, int]]] = defaultdict(list)
    for example in examples:
        for label_id in example.suggested:
            score = example.suggestion.scores[label_id]
            bins[min(int(score * _BINS), _BINS - 1)].append((score, label_id in example.given, example.document_id))
    filled = (tuple(zip(*rows, strict=True)) for _, rows in sorted(bins.items()) if len(rows) >= MIN_SUPPORT)
    return [Bin(sum(scores) / len(scores), share(sum(right), len(right)), list(ids)) for scores, right, ids in filled]


def _unlearned(examples: Sequence[HeldOutExample]) -> float:
    return sum(example.unlearned for example in examples) / max(1, len(examples))
