"""The sentiments that people gave, and what becomes of them when labels change."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import astuple, dataclass, replace
from typing import Any

from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.sentiment import Sentiment


@dataclass(frozen=True)
class GivenSentiment:
    sentiment: Sentiment
    drawn_at_random: bool = False
    imported: bool = False  # it speaks for its own document, and not for the copies
    entry_id: int = 0  # the journal entry that gave it, or 0 if it was given in another copy of the project


@dataclass(frozen=True)
class SentimentAnswer:
    """One annotator's sentiments in one document."""

    annotator: str
    made_at: str  # of the latest edit
    by_label: Mapping[int, GivenSentiment]

    def as_json(self) -> dict[str, Any]:
        labels = [[label_id, *astuple(given)] for label_id, given in sorted(self.by_label.items())]
        return {"made_at": self.made_at, "labels": labels}

    def relabelled(self, replacement: Callable[[int], int | None]) -> "SentimentAnswer":
        """Each sentiment goes to the label that took its label's documents, if any did."""
        gathered: dict[int, list[GivenSentiment]] = {}
        for label_id, given in self.by_label.items():
            if new_id := replacement(label_id):
                gathered.setdefault(new_id, []).append(given)
        return replace(self, by_label={label_id: _as_one(several) for label_id, several in gathered.items()})


def combined(sentiments: Collection[Sentiment]) -> Sentiment:
    """Of a label that covers them all: praise beside blame is mixed, and either outweighs what is neutral."""
    felt = set(sentiments) - {Sentiment.NEUTRAL}
    return Sentiment.MIXED if len(felt) > 1 else next(iter(felt), Sentiment.NEUTRAL)


def inheritor(label_id: int, labels: Collection[int], tree: LabelTree) -> int | None:
    """A document that was sorted into exactly one sub-label keeps there the sentiment that it had in the label."""
    below = [each for each in labels if label_id in tree.ancestors(each)]
    return below[0] if len(below) == 1 else None


def _as_one(several: list[GivenSentiment]) -> GivenSentiment:
    latest = max(several, key=lambda given: given.entry_id)
    drawn = any(given.drawn_at_random for given in several)
    return replace(latest, sentiment=combined([given.sentiment for given in several]), drawn_at_random=drawn)
