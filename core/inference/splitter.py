"""Cutting a text into tokens, and those into the windows that an encoder reads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, normalizers

from rubricator.core.domain.words import widen_to_words

WINDOW_TOKENS = 256
MAX_TOKENS = 4096
_CHARACTERS_A_TOKEN = 16  # at most; it spares tokenizing a book to keep its first pages

Ids = NDArray[np.int64]
_UNKNOWN = ("[UNK]", "<unk>")


@dataclass(frozen=True)
class SplitText:
    windows: list[Ids]  # each with the encoder's opening and closing tokens
    word_spans: NDArray[np.int32]  # for every token of every window


class Splitter:
    def __init__(
        self,
        tokenizer: Path,
        max_tokens: int = MAX_TOKENS,
        window_tokens: int = WINDOW_TOKENS,
        prefix: str = "",
        *,
        lower_case: bool = False,
    ) -> None:
        """The prefix opens each window, and is no part of the text."""
        self.max_tokens = max_tokens
        self._window_tokens = window_tokens
        self.tokenizer = Tokenizer.from_file(str(tokenizer))
        if lower_case:
            self.tokenizer.normalizer = normalizers.Sequence(
                [normalizers.Lowercase(), *filter(None, [self.tokenizer.normalizer])]
            )
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a document is just text
        self.vocabulary_size = int(self.tokenizer.get_vocab_size())
        self.unknown_id = next(
            (found for name in _UNKNOWN if (found := self.tokenizer.token_to_id(name)) is not None), None
        )
        probe = self.tokenizer.encode("a")
        own = np.flatnonzero(np.array(probe.special_tokens_mask) == 0)
        ids = np.array(probe.ids, np.int64)
        first, end = (own[0], own[-1] + 1) if len(own) else (0, 0)  # a tokenizer that cleans texts drops the "a"
        prefixed = np.array(self.token_ids([prefix.rstrip()])[0], np.int64)
        self.opening, self._closing = np.concatenate([ids[:first], prefixed]), ids[end:]

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Tokenizing alone, which is cheap enough for corpus statistics."""
        clipped = [text[: self.max_tokens * _CHARACTERS_A_TOKEN] for text in texts]
        tokenized = self.tokenizer.encode_batch_fast(clipped, add_special_tokens=False)
        return [tokens.ids[: self.max_tokens] for tokens in tokenized]

    def split(self, text: str) -> SplitText:
        """The text's first tokens, in windows of equal length. There is always at least one token."""
        text = text[: self.max_tokens * _CHARACTERS_A_TOKEN]
        (tokens,) = self.tokenizer.encode_batch([text], add_special_tokens=False)  # this call lets other threads run
        margins = (len(self.opening), len(self._closing))
        if not len(tokens) and not sum(margins):
            return SplitText([np.zeros(1, np.int64)], np.zeros((1, 2), np.int32))
        ids = np.array(tokens.ids[: self.max_tokens], np.int64)
        spans = widen_to_words(text, np.array(tokens.offsets[: self.max_tokens], np.int32).reshape(-1, 2))
        count = max(1, math.ceil(len(ids) / (self._window_tokens - sum(margins))))
        before, after = (np.zeros((size, 2), np.int32) for size in margins)
        parts = (
            list(zip(np.array_split(ids, count), np.array_split(spans, count), strict=True))
            if count > 1
            else [(ids, spans)]
        )
        return SplitText(
            [np.concatenate([self.opening, own, self._closing]) for own, _ in parts],
            np.concatenate([each for _, own in parts for each in (before, own, after)]),
        )
