"""The frozen pretrained encoder: text to one vector a token."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from rubricator.core.errors import EncoderUnavailable
from rubricator.core.inference.encoder_files import EncoderFiles
from rubricator.core.inference.runtime import device_of, open_session
from rubricator.core.inference.tokens import EncodedText, Floats, group_by_length
from rubricator.core.inference.words import widen_to_words

WINDOW_TOKENS = 256
MAX_TOKENS = 4096
_MAX_CHARACTERS = MAX_TOKENS * 16  # spares tokenizing a book to keep its first pages
_BATCH_TOKENS = 512

Ids = NDArray[np.int64]


class Encoder:
    def __init__(self, files: EncoderFiles, *, allow_cuda: bool = True) -> None:
        self.files = files
        try:
            self.fingerprint = files.fingerprint()
            self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.no_truncation()
            self._tokenizer.encode_special_tokens = True  # "[SEP]" in a document is just text
            self._opening, self._closing = self._special_tokens()
            self._session = open_session(files.graph, allow_cuda=allow_cuda)
            self.width = self.encode(["a"])[0].width
        except Exception as error:  # both libraries raise bare exceptions
            reason = str(error).strip().partition("\n")[0]
            raise EncoderUnavailable(f"Cannot load the encoder {files.name} ({reason}). Choose another.") from error
        self.device = device_of(self._session)
        self.vocabulary_size = int(self._tokenizer.get_vocab_size())

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Tokenizing alone, which is cheap enough for corpus statistics."""
        clipped = [text[:_MAX_CHARACTERS] for text in texts]
        return [
            tokens.ids[:MAX_TOKENS] for tokens in self._tokenizer.encode_batch_fast(clipped, add_special_tokens=False)
        ]

    def encode(self, texts: Sequence[str]) -> list[EncodedText]:
        """Reads each text's first MAX_TOKENS tokens, in windows of equal length."""
        split = [self._windows(text) for text in texts]
        states = iter(self._run([ids for windows, _ in split for ids in windows]))
        return [
            EncodedText.pack(np.concatenate(windows), spans, np.concatenate([next(states) for _ in windows]))
            for windows, spans in split
        ]

    def _special_tokens(self) -> tuple[Ids, Ids]:
        probe = self._tokenizer.encode("a")
        own = np.flatnonzero(np.array(probe.special_tokens_mask) == 0)
        ids = np.array(probe.ids, np.int64)
        return ids[: own[0]], ids[own[-1] + 1 :]

    def _windows(self, text: str) -> tuple[list[Ids], NDArray[np.int32]]:
        """The ids of each window, and the word span of every token in them."""
        text = text[:_MAX_CHARACTERS]
        tokens = self._tokenizer.encode(text, add_special_tokens=False)
        ids = np.array(tokens.ids[:MAX_TOKENS], np.int64)
        spans = widen_to_words(text, np.array(tokens.offsets[:MAX_TOKENS], np.int32).reshape(-1, 2))
        margins = (len(self._opening), len(self._closing))
        count = max(1, math.ceil(len(ids) / (WINDOW_TOKENS - sum(margins))))
        return (
            [np.concatenate([self._opening, part, self._closing]) for part in np.array_split(ids, count)],
            np.concatenate([np.pad(part, (margins, (0, 0))) for part in np.array_split(spans, count)]),
        )

    def _run(self, windows: Sequence[Ids]) -> list[Floats]:
        wanted = [graph_input.name for graph_input in self._session.get_inputs()]
        states: dict[int, Floats] = {}
        for group in group_by_length([len(window) for window in windows], _BATCH_TOKENS):
            ids = np.zeros((len(group), len(windows[group[-1]])), np.int64)
            mask = np.zeros_like(ids)
            for row, position in enumerate(group):
                ids[row, : len(windows[position])] = windows[position]
                mask[row, : len(windows[position])] = 1
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            output = self._session.run(None, {name: inputs[name] for name in wanted})[0]
            states.update({position: output[row, : len(windows[position])] for row, position in enumerate(group)})
        return [states[position] for position in range(len(windows))]
