"""Rows as a few hashes each, so that a million can be compared with another million in memory."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rubricator.core.formats.stored_cells import as_written
from rubricator.core.store.id_arrays import Ids

Hashes = NDArray[np.int64]
Mask = NDArray[np.bool_]

_FEWEST_DISTINCT = 30


@dataclass(frozen=True)
class SharedColumns:
    """Those that a file and the earlier rows both have, beside the text."""

    key: str | None = None  # it tells rows apart, as an id or a timestamp does
    dates: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Fingerprints:
    """One entry for each row, in the table's order. A text or a key that is missing has the hash 0."""

    text: Hashes
    key: Hashes
    dates: Hashes
    cells: Hashes  # the dates and the other columns
    labels: Hashes

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, which: Ids | Mask) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    @cached_property
    def content(self) -> Hashes:
        return mixed(self.text, self.cells)


class FingerprintMaker:
    def __init__(self, columns: SharedColumns) -> None:
        self._columns = columns
        self._hashes = array("q")

    def add(self, text_hash: int, key: str, cells: Mapping[str, Any]) -> None:
        columns = self._columns
        dates, others = _hash_of(cells, columns.dates), _hash_of(cells, columns.others)
        self._hashes.extend((text_hash, hash(key), dates, hash((dates, others)), _hash_of(cells, columns.labels)))

    def finish(self) -> Fingerprints:
        return Fingerprints(*np.frombuffer(self._hashes, np.int64).reshape(-1, 5).T)


def long_or_distinct(texts: Hashes, long: Mask) -> Mask:
    """A large table with hardly a repeat has no stock answers, so its short texts count as long."""
    once = occurring_once(texts)
    return long | once if once.sum() >= max(_FEWEST_DISTINCT, 0.95 * np.count_nonzero(texts)) else long


def keys_of_documents(rows: Fingerprints) -> Hashes:
    """Where a document has a row for each label, only the first row has its key."""
    keys = np.zeros(len(rows), np.int64)
    firsts = np.unique(rows.key + rows.text, return_index=True)[1]
    keys[firsts] = rows.key[firsts]
    return keys


def mixed(*hashes: Hashes) -> Hashes:
    made = hashes[0]
    for each in hashes[1:]:
        made = made * np.int64(1_099_511_628_211) + each  # it wraps round
    return made


def occurring_once(hashes: Hashes) -> Mask:
    """And not missing."""
    _, inverse, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    return np.asarray((counts[inverse] == 1) & (hashes != 0))


def equal_pairs(one: Hashes, other: Hashes) -> tuple[Ids, Ids]:
    """The places of equal values, in the order of `one`. The second of a value is paired with the second, and so on."""
    _, here, there = np.intersect1d(_numbered(one), _numbered(other), assume_unique=True, return_indices=True)
    order = np.argsort(here)
    return here[order], there[order]


def unique_pairs(one: Hashes, other: Hashes) -> tuple[Ids, Ids]:
    """The same for values that occur once on each side."""
    here, there = np.flatnonzero(occurring_once(one)), np.flatnonzero(occurring_once(other))
    found_here, found_there = equal_pairs(one[here], other[there])
    return here[found_here], there[found_there]


def _numbered(hashes: Hashes) -> Hashes:
    order = np.argsort(hashes, kind="stable")
    ascending, earlier = hashes[order], np.empty(len(hashes), np.int64)
    earlier[order] = np.arange(len(hashes)) - np.searchsorted(ascending, ascending)
    return mixed(hashes, earlier)


def _hash_of(cells: Mapping[str, Any], names: Sequence[str]) -> int:
    """Python's own, which holds within one process only."""
    return hash(tuple([as_written(cells.get(name)) for name in names])) if names else 0
