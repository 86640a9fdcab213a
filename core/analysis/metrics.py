"""How well suggested label sets match given ones."""

from collections import Counter
from collections.abc import Hashable, Set
from dataclasses import dataclass, field


@dataclass
class Tally:
    """Counts matches one document at a time, so that a file of any length can be scored."""

    documents: int = 0
    exact: int = 0
    hits: Counter[Hashable] = field(default_factory=Counter)
    given: Counter[Hashable] = field(default_factory=Counter)
    suggested: Counter[Hashable] = field(default_factory=Counter)
    undecided: Counter[Hashable] = field(default_factory=Counter)

    def add(self, given: Set[Hashable], suggested: Set[Hashable], unknown: Set[Hashable] = frozenset()) -> None:
        """Nobody decided on the `unknown` labels, so they are neither right nor wrong."""
        suggested = suggested - unknown
        self.undecided.update(unknown - given)
        self.documents += 1
        self.exact += given == suggested
        self.hits.update(given & suggested)
        self.given.update(given)
        self.suggested.update(suggested)

    def metrics(self, possible: Set[Hashable]) -> dict[str, float]:
        """Macro-F1 averages the labels that were given or suggested; Hamming loss counts the possible ones too."""
        hits, given, suggested = self.hits.total(), self.given.total(), self.suggested.total()
        seen = self.given | self.suggested
        f1 = [_share(2 * self.hits[label], self.given[label] + self.suggested[label]) for label in seen]
        decisions = sum(self.documents - self.undecided[label] for label in seen.keys() | possible)
        return {
            "documents": self.documents,
            "accuracy": _share(self.exact, self.documents),
            "micro_f1": _share(2 * hits, given + suggested),
            "macro_f1": _share(sum(sorted(f1)), len(f1)),
            "precision": _share(hits, suggested),
            "recall": _share(hits, given),
            "hamming_loss": _share(given + suggested - 2 * hits, decisions),
        }


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
