"""An encoded text, and batches of them as the heads take them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.similarity import unit

Floats = NDArray[np.float32]

PADDING, OTHER, WORD = 0, 1, 2


def row_type(width: int) -> np.dtype[np.void]:
    return np.dtype([("id", "<i4"), ("word", "<i4", 2), ("scale", "<f4"), ("state", "i1", (width,))])


@dataclass(frozen=True)
class EncodedText:
    """One row a token. States are held at one byte a value, so cached and fresh ones are the same."""

    rows: NDArray[Any]
    # For a model that reads them.
    views: Floats | None = (
        None  # [1 + clauses, width]: unit vectors of the whole text and its clauses, view beside view
    )
    clause_of: NDArray[np.intp] | None = None  # [tokens]
    context: Floats | None = None  # a unit vector, or zeros where the text has no context
    view_tokens: tuple[Sequence["EncodedText"], ...] = ()  # if asked for: the tokens behind each of a view's vectors

    @classmethod
    def pack(cls, ids: NDArray[np.int64], word_spans: NDArray[np.int32], states: Floats) -> "EncodedText":
        rows = np.empty(len(ids), row_type(states.shape[1]))
        rows["id"], rows["word"] = ids, word_spans
        rows["scale"] = np.maximum(np.abs(states).max(axis=1), 1e-12) / 127
        rows["state"] = np.rint(states / rows["scale"][:, None])
        return cls(rows)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return int(self.rows["state"].shape[1])

    @property
    def ids(self) -> NDArray[np.int32]:
        return self.rows["id"]

    @property
    def word_spans(self) -> NDArray[np.int32]:
        """[tokens, 2]: the whole word around each token, or (0, 0) where there is none."""
        return self.rows["word"]

    @property
    def is_word(self) -> NDArray[np.bool_]:
        return self.word_spans[:, 1] > 0

    @property
    def states(self) -> Floats:
        states: Floats = self.rows["state"] * self.rows["scale"][:, None]
        return states

    @property
    def vector(self) -> Floats:
        """The direction of the mean state."""
        return unit(self.rows["scale"] @ self.rows["state"])

    def shifted(self, offset: int) -> "EncodedText":
        """As a part of a longer text, in which it starts at that offset."""
        rows = self.rows.copy()
        rows["word"][self.is_word] += offset
        return EncodedText(rows)

    def clause_numbers(self, starts: Sequence[int]) -> NDArray[np.intp]:
        """[tokens], given where each clause but the first begins."""
        return np.searchsorted(starts, self.word_spans[:, 0], "right")

    def clause_vectors(self, starts: Sequence[int]) -> Floats:
        """The direction of each clause's mean state, or zeros for a clause of which no word was read."""
        holds = (self.clause_numbers(starts) == np.arange(len(starts) + 1)[:, None]) & self.is_word
        return unit((holds * self.rows["scale"]) @ self.rows["state"].astype(np.float32))


class TokenBatch(NamedTuple):
    """The inputs of a head, under the names that its ONNX graph uses."""

    states: Floats  # [texts, tokens, width]
    ids: NDArray[np.int64]  # [texts, tokens]
    kinds: NDArray[np.int64]  # [texts, tokens]: PADDING, OTHER or WORD
    repeats: Floats  # [texts, tokens]: how often each token occurs in its text
    pieces: Floats  # [texts, tokens]: how many tokens its word is split into

    @classmethod
    def pad(cls, texts: Sequence[EncodedText]) -> "TokenBatch":
        shape = (len(texts), max(map(len, texts)))
        batch = cls(
            states=np.zeros((*shape, texts[0].width), np.float32),
            ids=np.zeros(shape, np.int64),
            kinds=np.full(shape, PADDING, np.int64),
            repeats=np.ones(shape, np.float32),
            pieces=np.ones(shape, np.float32),
        )
        for row, text in enumerate(texts):
            own = (row, slice(len(text)))
            np.multiply(text.rows["state"], text.rows["scale"][:, None], out=batch.states[own])
            batch.ids[own] = text.ids
            batch.kinds[own] = np.where(text.is_word, WORD, OTHER)
            batch.repeats[own] = _occurrences(text.ids)
            batch.pieces[own] = _occurrences(text.word_spans[:, 1])
        return batch


def head_inputs(texts: Sequence[EncodedText]) -> dict[str, NDArray[Any]]:
    """The padded tokens, and the views and contexts of texts that have them."""
    inputs = TokenBatch.pad(texts)._asdict()
    for name in ("views", "clause_of", "context"):
        if getattr(texts[0], name) is not None:
            arrays = [getattr(text, name) for text in texts]
            inputs[name] = np.zeros((len(texts), max(map(len, arrays)), *arrays[0].shape[1:]), arrays[0].dtype)
            for row, array in zip(inputs[name], arrays, strict=True):
                row[: len(array)] = array
    return inputs


def _occurrences(values: NDArray[np.int32]) -> NDArray[np.intp]:
    ordered = np.sort(values)
    return ordered.searchsorted(values, "right") - ordered.searchsorted(values, "left")


def group_by_length(lengths: Sequence[int], token_budget: int) -> Iterator[list[int]]:
    """Positions of similar length, as many a group as fit the budget once padded. No group is empty."""
    group: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        if group and (len(group) + 1) * lengths[position] > token_budget:
            yield group
            group = []
        group.append(position)
    if group:
        yield group
