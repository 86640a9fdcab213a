"""An encoder at work: text to one vector a token."""

from collections.abc import Sequence

import numpy as np

from rubricator.core.errors import EncoderUnavailable, first_line
from rubricator.core.inference.encoder_files import EncoderFiles
from rubricator.core.inference.runtime import device_of, open_session, run
from rubricator.core.inference.splitter import MAX_TOKENS, Ids, Splitter
from rubricator.core.inference.tokens import EncodedText, Floats, group_by_length

_BATCH_TOKENS = 512


class Encoder:
    """With no graph it only tokenizes, for a model that has its own word vectors."""

    def __init__(self, files: EncoderFiles, *, allow_cuda: bool = True, max_tokens: int = MAX_TOKENS) -> None:
        self.files = files
        try:
            self.fingerprint = files.fingerprint()
            self.splitter = Splitter(files.tokenizer, max_tokens, files.window_tokens())
            self._session = open_session(files.graph, allow_cuda=allow_cuda) if files.graph else None
            self.width = self.encode(["a"])[0].width
        except Exception as error:  # both libraries raise bare exceptions
            reason = first_line(error)
            raise EncoderUnavailable(f"Cannot load the encoder {files.name} ({reason}). Choose another.") from error
        self.device = device_of(self._session) if self._session else None

    def encode(self, texts: Sequence[str]) -> list[EncodedText]:
        split = [self.splitter.split(text) for text in texts]
        states = iter(self._run([ids for text in split for ids in text.windows]))
        return [
            EncodedText.pack(
                np.concatenate(text.windows), text.word_spans, np.concatenate([next(states) for _ in text.windows])
            )
            for text in split
        ]

    def _run(self, windows: Sequence[Ids]) -> list[Floats]:
        if self._session is None:
            return [np.zeros((len(window), 1), np.float32) for window in windows]
        states: dict[int, Floats] = {}
        for group in group_by_length([len(window) for window in windows], _BATCH_TOKENS):
            ids = np.zeros((len(group), len(windows[group[-1]])), np.int64)
            mask = np.zeros_like(ids)
            for row, position in enumerate(group):
                ids[row, : len(windows[position])] = windows[position]
                mask[row, : len(windows[position])] = 1
            output = run(
                self._session, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            )[0]
            states.update({position: output[row, : len(windows[position])] for row, position in enumerate(group)})
        return [states[position] for position in range(len(windows))]
