"""What a model says about one document."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suggestion:
    model_id: str
    scores: dict[int, float]  # every label that the model knows, parents too
    labels: tuple[int, ...]  # the most specific ones that it suggests, surest first
