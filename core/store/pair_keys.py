"""A document's id and a label's as one number, so that numpy can sort and match such pairs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement

from rubricator.core.store.id_arrays import Ids

_LABEL_IDS = 2**24


def key_column(document: ColumnElement[Any], label: ColumnElement[Any]) -> ColumnElement[int]:
    return document * _LABEL_IDS + label


def joined(documents: Ids | int, labels: Ids | int) -> Ids:
    return np.asarray(documents * _LABEL_IDS + labels, np.int64)


def parted(keys: Ids) -> tuple[Ids, Ids]:
    return keys // _LABEL_IDS, keys % _LABEL_IDS


def places_in(ordered: Ids, keys: Ids) -> tuple[Ids, NDArray[np.bool_]]:
    """Where those of the keys stand that are among the ordered ones, and which they are."""
    places = np.searchsorted(ordered, keys)
    found: NDArray[np.bool_] = np.append(ordered, -1)[places] == keys
    return places[found], found
