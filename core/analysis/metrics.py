"""How well suggested label sets match given ones."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Set
from dataclasses import dataclass, field, replace

from rubricator.core.analysis.intervals import Estimate, f1, share

MIN_SUPPORT = 5  # for one label's figure, or one point of a plot
_FASTEST_LEARNING = 0.5  # a model's errors fall as this power of its examples, at best


@dataclass
class Outcomes:
    """Of one label, or of all. Each is counted by document id."""

    unlearned: float = 0  # the share of the model's examples that the fits behind the suggestions lacked
    hits: Counter[int] = field(default_factory=Counter)
    extra: Counter[int] = field(default_factory=Counter)
    missed: Counter[int] = field(default_factory=Counter)

    @property
    def support(self) -> int:
        return self.hits.total() + self.missed.total()

    @property
    def suggested(self) -> int:
        return self.hits.total() + self.extra.total()

    @property
    def precision(self) -> Estimate | None:
        return self._share_of_hits(self.suggested)

    @property
    def recall(self) -> Estimate | None:
        return self._share_of_hits(self.support)

    @property
    def f1(self) -> Estimate | None:
        if self.support < MIN_SUPPORT:
            return None
        errors = self.extra + self.missed
        documents = self.hits | errors
        return self.for_the_model(f1(*([counts[each] for each in documents] for counts in (self.hits, errors))))

    def for_the_model(self, of_fits: Estimate) -> Estimate:
        """The model learned from more examples than the fits that were measured, so it may be better than they are."""
        return replace(of_fits, high=1 - (1 - of_fits.high) * (1 - self.unlearned) ** _FASTEST_LEARNING)

    def _share_of_hits(self, among: int) -> Estimate | None:
        return self.for_the_model(share(self.hits.total(), among)) if among >= MIN_SUPPORT else None


class Tally:
    def __init__(self, unlearned: float = 0) -> None:
        self.documents = self.exact = 0
        self.overall = Outcomes(unlearned)
        self.by_label = defaultdict[Hashable, Outcomes](lambda: Outcomes(unlearned))
        self._undecided = Counter[Hashable]()

    def add(
        self, given: Set[Hashable], suggested: Set[Hashable], unknown: Set[Hashable] = frozenset(), document_id: int = 0
    ) -> None:
        """The `unknown` labels are neither right nor wrong. Without ids, any number of documents fits in memory."""
        suggested = suggested - unknown
        self._undecided.update(unknown - given)
        self.documents += 1
        self.exact += given == suggested
        for label in given | suggested:
            for own in (self.overall, self.by_label[label]):
                (own.missed if label not in suggested else own.hits if label in given else own.extra)[document_id] += 1

    def metrics(self, possible: Set[Hashable]) -> dict[str, float]:
        """Macro-F1 averages the labels that were given or suggested; Hamming loss counts the possible ones too."""
        hits, given, suggested = self.overall.hits.total(), self.overall.support, self.overall.suggested
        each_f1 = [_share(2 * own.hits.total(), own.support + own.suggested) for own in self.by_label.values()]
        decisions = sum(self.documents - self._undecided[label] for label in self.by_label.keys() | possible)
        return {
            "documents": self.documents,
            "accuracy": _share(self.exact, self.documents),
            "micro_f1": _share(2 * hits, given + suggested),
            "macro_f1": _share(sum(sorted(each_f1)), len(each_f1)),
            "precision": _share(hits, suggested),
            "recall": _share(hits, given),
            "hamming_loss": _share(given + suggested - 2 * hits, decisions),
        }


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
