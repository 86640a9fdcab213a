"""What a document feels about one of its labels."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray


class Sentiment(StrEnum):
    POSITIVE = "positive"
    NEGATIVE = "negative"
    NEUTRAL = "neutral"
    MIXED = "mixed"


SENTIMENTS = tuple(Sentiment)  # the order of a model's chances


@dataclass(frozen=True, eq=False)
class Reading:
    """What a pretrained model made of one label in one text. The sentiment model learns from it."""

    features: NDArray[np.float32]
    clause: tuple[int, int]  # the part of the text that speaks of the label, in code points
