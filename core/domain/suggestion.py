"""What a model says about one document."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

SOUGHT = "sought"  # in what the journal keeps beside an answer: the label that the queue was searching for
ACTIVE_LEARNING = "active_learning"  # there too: the queue that chooses by what the model would learn had served it


@dataclass(frozen=True)
class Suggestion:
    model_id: str
    scores: dict[int, float]  # every label that the model knows, parents too
    labels: tuple[int, ...]  # the most specific ones that it suggests, surest first

    @classmethod
    def ranked(cls, model_id: str, scores: dict[int, float], labels: Iterable[int]) -> "Suggestion":
        return cls(model_id, scores, tuple(sorted(labels, key=lambda label_id: (-scores[label_id], label_id))))

    @property
    def confidence(self) -> float | None:
        """The score of the least sure label that it suggests."""
        return self.scores[self.labels[-1]] if self.labels else None

    def as_shown(self, label_ids: Sequence[int]) -> dict[str, Any]:
        """What the journal keeps of it beside an answer."""
        scores = [round(self.scores[label_id], 4) for label_id in label_ids]
        return {"model": self.model_id, "labels": list(label_ids), "scores": scores}


def any_of(scores: Sequence[float], single_label: bool) -> float:
    """The chance that at least one applies, which is never below the highest."""
    if len(scores) == 1:
        return scores[0]
    chance = sum(scores) if single_label else 1 - math.prod(1 - score for score in scores)
    return min(1.0, max(chance, *scores))
