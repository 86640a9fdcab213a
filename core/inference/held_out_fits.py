"""The weights of the fits behind a quick model's held-out scores, with which those scores can be explained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.inference.held_out_scores import HeldOutScores, Ids
from rubricator.core.inference.manifest import Manifest

FITS_NAME = "folds.npz"
_HELD_OUT = "documents"


@dataclass(frozen=True)
class HeldOutFit:
    documents: Ids  # those of the model's examples that it did not learn from
    weights: Mapping[str, NDArray[Any]]  # those that differ from the model's, by their names in its graph


def save_fits(folder: Path, fits: Sequence[HeldOutFit]) -> None:
    """At half precision, which moves a score by about a thousandth."""
    arrays: dict[str, Any] = {
        f"{number}/{name}": each.astype(np.float16) if each.dtype == np.float32 else each
        for number, fit in enumerate(fits)
        for name, each in {_HELD_OUT: fit.documents, **fit.weights}.items()
    }
    if arrays:
        np.savez(folder / FITS_NAME, allow_pickle=False, **arrays)


def has_fit_without(folder: Path, document_id: int) -> bool:
    held_out = HeldOutScores.load(folder) if (folder / FITS_NAME).is_file() else None
    return held_out is not None and document_id in held_out.examples[held_out.rows]


def fit_without(folder: Path, document_id: int) -> HeldOutFit | None:
    """None if no fit held that document out, or if the model keeps no fits."""
    if not has_fit_without(folder, document_id):
        return None
    Manifest.load(folder).verify(folder, FITS_NAME)
    with np.load(folder / FITS_NAME, allow_pickle=False) as stored:
        key = next(each for each in stored.files if each.endswith(f"/{_HELD_OUT}") and document_id in stored[each])
        prefix = key.removesuffix(_HELD_OUT)
        own = {each.removeprefix(prefix): stored[each] for each in stored.files if each.startswith(prefix)}
    return HeldOutFit(own.pop(_HELD_OUT), own)
