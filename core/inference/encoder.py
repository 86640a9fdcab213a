"""An encoder at work: text to one vector a token."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rubricator.core.inference.encoder_files import EncoderFiles
from rubricator.core.inference.middle_layer import cut_at_middle_layer
from rubricator.core.inference.runtime import core_count, cuda_is_plausible, device_of, open_session, run
from rubricator.core.inference.splitter import MAX_TOKENS, Ids, Splitter, SplitText
from rubricator.core.inference.tokens import EncodedText, Floats, group_by_length
from rubricator.core.util.errors import EncoderUnavailable, first_line
from rubricator.core.util.priority import thread_pool

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_BATCH_TOKENS = 512
_STATE_NAMES = ("last_hidden_state", "token_embeddings")


class Encoder:
    """With no graph it only tokenizes, for a model that has its own word vectors."""

    def __init__(
        self,
        files: EncoderFiles,
        *,
        allow_cuda: bool = True,
        max_tokens: int = MAX_TOKENS,
        int8: bool = True,
        middle: bool = False,
    ) -> None:
        """With `int8`, a CPU runs the quantised graph, if that has been made. With `middle`, it stops part way."""
        self.files, settings = files, files.settings

        def opened(graph: Path, **options: Any) -> "InferenceSession":
            return open_session(cut_at_middle_layer(graph) if middle else graph, **options)

        try:
            if settings.problem:
                raise ValueError(settings.problem)
            self.fingerprint = files.fingerprint() + "-middle" * middle
            self.splitter = Splitter(
                files.tokenizer, max_tokens, files.window_tokens(), settings.prefix, lower_case=settings.lower_case
            )
            self._pool = (settings.for_tuning() if middle else settings).pooler(len(self.splitter.opening))
            quantised = files.int8_graph() if int8 else None
            self._session: InferenceSession | None = None
            self.is_int8 = False
            if files.graph and (not quantised or (allow_cuda and cuda_is_plausible())):
                self._session = opened(files.graph, allow_cuda=allow_cuda)
            if self.device == "cuda":
                self.encode(["a"])  # a card that is too old fails only at its first operation
            if quantised and self.device != "cuda":
                self._session, self.is_int8 = opened(quantised, allow_cuda=False, threads=1), True
            self.width = self.encode(["a"])[0].width
        except Exception as error:  # both libraries raise bare exceptions
            reason = first_line(error)
            raise EncoderUnavailable(f"Cannot load the encoder {files.name} ({reason}). Choose another.") from error

    @property
    def device(self) -> str | None:
        return device_of(self._session) if self._session else None

    def encode(self, texts: Sequence[str]) -> list[EncodedText]:
        if not self.is_int8:
            split = [self.splitter.split(text) for text in texts]
            states = iter(self._run([ids for text in split for ids in text.windows]))
            return [self._packed(text, [next(states) for _ in text.windows]) for text in split]
        # The graph scales a whole batch alike, so a text's states would depend on its neighbours. One window to a core
        # is also quicker than one batch over all cores. This thread splits and packs while the others run the graph.
        with thread_pool(core_count(), "encoding") as pool:
            started = [(text, pool.map(self._run_alone, text.windows)) for text in map(self.splitter.split, texts)]
            return [self._packed(text, list(running)) for text, running in started]

    def _run_alone(self, window: Ids) -> Floats:
        return self._run_graph(window[None], np.ones_like(window)[None])[0]  # type: ignore[no-any-return]

    def _run(self, windows: Sequence[Ids]) -> list[Floats]:
        if self._session is None:
            return [np.zeros((len(window), 1), np.float32) for window in windows]
        states: dict[int, Floats] = {}
        for group in group_by_length([len(window) for window in windows], _BATCH_TOKENS):
            states.update(zip(group, self._run_batch([windows[position] for position in group]), strict=True))
        return [states[position] for position in range(len(windows))]

    def _run_batch(self, windows: Sequence[Ids]) -> list[Floats]:
        lengths = np.array([len(window) for window in windows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(windows)
        padded = self._run_graph(ids, mask.astype(np.int64))
        return [states[:length] for states, length in zip(padded, lengths, strict=True)]

    def _run_graph(self, ids: Ids, mask: Ids) -> Floats:
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states: Floats = run(self._session, inputs, self._states_output)[0]
        if states.shape[:-1] != ids.shape:
            raise ValueError(f"its graph gives {self._states_output[0]}, and no vector for each token")
        return states

    @cached_property
    def _states_output(self) -> list[str]:
        names = [output.name for output in self._session.get_outputs()] if self._session else []
        name = next((each for each in (*_STATE_NAMES, *names) if each in names and "logits" not in each), None)
        if name is None:
            raise ValueError("its graph gives a classifier's logits, and no vector for each token")
        return [name]

    def _packed(self, text: SplitText, states: Sequence[Floats]) -> EncodedText:
        return EncodedText.pack(
            np.concatenate(text.windows), text.word_spans, np.concatenate([*map(self._pool, states)])
        )
