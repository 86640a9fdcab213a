"""What a training run scored for examples that it had held out. It is kept in the model's folder, and holds no text."""

import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rubricator.core.inference.tokens import Floats

HELD_OUT_NAME = "trial.npz"
Ids = NDArray[np.int64]
FOLDS, CROSS_VALIDATION_FOLDS = 4, 8  # of `quick`, whose model is then fitted to every example


def _nothing() -> Floats:
    return np.zeros(0, np.float32)


@dataclass(frozen=True)
class HeldOutScores:
    examples: Ids  # the documents that the model learned from
    rows: Ids  # the places of those that were held out
    scores: Floats  # [rows, outputs], each from a fit that had not seen that example
    countable: NDArray[np.bool_]  # [rows]: that fit had seen no copy of it either, and no copy is counted too
    fewest_holders: int = 1  # the model lists no word that fewer documents hold
    # [outputs], from `quick`: how far the model's mean score for unlabelled texts lies above that of those fits
    drift: Floats = field(default_factory=_nothing)
    # The rest is only in a cross-validation, which holds out every example in turn.
    vectors: Floats = field(default_factory=_nothing)  # [examples, width]
    curve_sizes: Ids = field(default_factory=lambda: np.zeros(0, np.int64))
    curve_rows: Ids = field(default_factory=lambda: np.zeros(0, np.int64))
    # [sizes, curve rows, outputs], from fits on that many others
    curve_scores: Floats = field(default_factory=_nothing)

    def save(self, folder: Path) -> None:
        np.savez(folder / HELD_OUT_NAME, allow_pickle=False, **vars(self))

    @classmethod
    def load(cls, folder: Path) -> "HeldOutScores | None":
        """None for a model of the first format, and for one that was pruned or is damaged."""
        try:
            with np.load(folder / HELD_OUT_NAME, allow_pickle=False) as stored:
                return cls(**{name: stored[name] for name in stored.files})
        except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile):
            return None
