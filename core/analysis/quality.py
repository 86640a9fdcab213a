"""How suggestions compare with people's decisions. Each figure keeps the documents behind it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from rubricator.core.analysis.intervals import Estimate, share
from rubricator.core.analysis.metrics import MIN_SUPPORT, Outcomes, Tally
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.suggestion import Suggestion

FEWEST_DOCUMENTS = 30  # for an overall figure
_BINS = 10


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


@dataclass(frozen=True)
class Bin:
    confidence: float
    right: Estimate
    document_ids: list[int]


def tally_of(examples: Sequence[HeldOutExample]) -> Tally:
    tally = Tally(_unlearned(examples))
    for example in examples:
        tally.add(example.given, example.suggested, example.unknown, example.document_id)
    return tally


def headline(examples: Sequence[HeldOutExample], single_label: bool) -> Estimate | None:
    """Accuracy, or micro-F1 for a multi-label project, on the random sample alone."""
    sampled = [example for example in examples if example.is_random_sample]
    if len(sampled) < FEWEST_DOCUMENTS:
        return None
    tally = tally_of(sampled)
    return tally.overall.for_the_model(share(tally.exact, tally.documents)) if single_label else tally.overall.f1


def by_label(examples: Sequence[HeldOutExample], tree: LabelTree) -> dict[int, Outcomes]:
    """A parent stands for its branch: any label under it counts as a hit."""
    tally = Tally(_unlearned(examples))
    for example in examples:
        given, suggested = tree.with_ancestors(example.given), tree.with_ancestors(example.suggested)
        tally.add(given, suggested, document_id=example.document_id)
    return {label.id: tally.by_label[label.id] for label in tree}


def confusion_matrix(examples: Sequence[HeldOutExample]) -> dict[tuple[int | None, int | None], list[int]]:
    """The documents by a label that was given and one that was suggested. None stands for no label.

    Of a document with several labels, each that was missed is paired with each that was wrongly suggested.
    """
    cells: dict[tuple[int | None, int | None], list[int]] = defaultdict(list)
    for example in examples:
        missed, extra = example.given - example.suggested, example.suggested - example.given
        pairs: list[tuple[int | None, int | None]] = [(each, each) for each in example.given & example.suggested]
        if missed or extra or not pairs:
            pairs += product(missed or [None], extra or [None])
        for pair in pairs:
            cells[pair].append(example.document_id)
    return dict(cells)


def confusions(examples: Sequence[HeldOutExample]) -> list[tuple[int, int, list[int]]]:
    """A label that was given, the one suggested in its place, and the documents; the commonest first."""
    cells = confusion_matrix(examples).items()
    pairs = ((given, other, ids) for (given, other), ids in cells if given and other and given != other)
    return sorted(pairs, key=lambda each: (-len(each[2]), each[:2]))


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
