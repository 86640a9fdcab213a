"""A model folder at work: scores, suggestions, attention, and each word's contribution."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rubricator.core.domain.context import context_of
from rubricator.core.domain.label_remapping import LabelRemapper
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.inference.attribution import Attribution, Contributions, Reals
from rubricator.core.inference.decoding import Decoder
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.evidence import WordWeight, weigh_words
from rubricator.core.inference.manifest import GRAPH_NAME, Manifest, damaged, own_encoder_files
from rubricator.core.inference.runtime import device_of, open_session, run
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.inference.tokens import EncodedText, Floats, group_by_length, head_inputs
from rubricator.core.inference.view_encoder import ViewEncoder
from rubricator.core.inference.word_removal import Outputs, by_occlusion, calibrated_logits, inside_the_head
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.priority import thread_pool
from rubricator.core.util.progress import Progress, silent

_BATCH_TOKENS = 4096
_ATTENTION_DETAILS = ("global_attention", "local_attention", "cosines")


class Row(Protocol):
    """A project's document, or a file's record."""

    @property
    def text(self) -> str: ...

    @property
    def meta(self) -> Mapping[str, Any]: ...


@dataclass(frozen=True)
class Prediction:
    suggestion: Suggestion
    output_scores: Floats  # [outputs]
    attention: Floats  # [outputs, tokens]
    word_spans: NDArray[np.int32]  # [tokens, 2]
    outputs_under: dict[int, list[int]]
    reached_limit: bool  # of the tokens that the model reads
    vector: Floats = field(default_factory=lambda: np.zeros(0, np.float32))  # the text's, from the encoder
    attribution: Attribution | None = None
    details: Mapping[str, Floats] = field(default_factory=dict)  # what else the head lays open, each [outputs, ...]

    @property
    def read_up_to(self) -> int:
        """The end of the last word that the model read."""
        return int(self.word_spans[:, 1].max())

    def remapped(self, remapper: LabelRemapper) -> "Prediction":
        if remapper.changes_nothing:
            return self
        outputs_under = remapper.outputs_under(self.outputs_under)
        return replace(self, suggestion=remapper.suggestion(self.suggestion), outputs_under=outputs_under)

    def contributions(self, label_id: int, rival_id: int | None = None) -> Contributions | None:
        """To the label's logit, or to its lead over the rival. None if the model has not learned both."""
        outputs, rivals = self.outputs_under.get(label_id), self.outputs_under.get(rival_id or 0, [])
        if not (self.attribution and outputs) or (rival_id and not rivals):
            return None
        return self.attribution.contributions(outputs, rivals)

    def evidence(self, label_id: int) -> list[WordWeight]:
        """Its attention, heaviest first. A parent's is that of the labels under it, each counting by its score."""
        outputs = self.outputs_under.get(label_id)
        if not outputs or not len(self.attention):
            return []
        attention = np.average(self.attention[outputs], axis=0, weights=self.output_scores[outputs] + 1e-12)
        return weigh_words(attention, self.word_spans)


def open_head(folder: Path, *, allow_cuda: bool) -> Any:
    try:
        with thread_pool(1, "opening") as pool:  # the session's own threads take this one's priority
            return pool.submit(open_session, folder / GRAPH_NAME, allow_cuda=allow_cuda).result()
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise damaged(folder, GRAPH_NAME) from error


class Predictor:
    def __init__(self, folder: Path, shared_encoder: Callable[[], Encoder]) -> None:
        """`shared_encoder` is called only for a model that has no encoder of its own."""
        self.folder = folder
        self.manifest = manifest = Manifest.load(folder)
        shared = None if manifest.own_encoder else shared_encoder()
        files = manifest.as_trained(shared.files if shared else own_encoder_files(folder))
        if not manifest.was_trained_with(files):
            raise RubricatorError(
                f"The model was trained with other encoder files than {files.name} now holds. Train again."
            )
        if shared is None:
            self.encoder = Encoder(files, max_tokens=manifest.max_tokens, int8=manifest.int8)
        else:
            int8 = manifest.ran_quantised(files) and files.int8_graph() is not None
            fits = files.settings == shared.files.settings and (int8 or not shared.is_int8)
            self.encoder = shared if fits else Encoder(files, allow_cuda=shared.device == "cuda", int8=int8)
        self.view_encoder = self._view_encoder(StateCache(None, self.encoder))
        self._decoder = Decoder(self.manifest)
        self.follow(self._decoder.tree)
        self.manifest.verify(folder, GRAPH_NAME)
        self._session = open_head(folder, allow_cuda=self.encoder.device != "cpu")

    @property
    def device(self) -> str:
        """That of the encoder, which does most of the work, if the model has one."""
        return self.encoder.device or device_of(self._session)

    def follow(self, tree: LabelTree) -> None:
        """From now on it answers in the terms of that tree, which is its own after renames, moves and merges."""
        self.tree, self._remapper = tree, self._decoder.remapper(tree)

    def cached_in(self, folder: Path, size_limit: int, size: int | None = None) -> "Predictor":
        """The states of a model's own encoder would be of no use to the next model, so they are never kept."""
        cached = copy(self)
        if not self.manifest.own_encoder:
            cached.view_encoder = self._view_encoder(StateCache(folder, self.encoder, size_limit, size))
        return cached

    def context_of(self, meta: Mapping[str, Any]) -> str:
        """From a row's other columns."""
        return context_of(meta, self.manifest.context_columns)

    def encode(self, rows: Sequence[Row]) -> list[EncodedText]:
        return self.view_encoder.encode([row.text for row in rows], [self.context_of(row.meta) for row in rows])

    def predict(self, texts: Sequence[str], contexts: Sequence[str] = ()) -> list[Prediction]:
        return self.predict_encoded(self.view_encoder.encode(texts, contexts))

    def predict_encoded(self, texts: Sequence[EncodedText], *, attention: bool = True) -> list[Prediction]:
        """The attention is a number for each label and token. Without it, the predictions have no evidence."""
        found = dict(self.predict_lazily(texts, attention=attention))
        return [found[position] for position in range(len(texts))]

    def predict_lazily(self, texts: Sequence[EncodedText], *, attention: bool) -> Iterator[tuple[int, Prediction]]:
        """Each with its text's position, shortest first, so that the caller need hold only one batch's attention."""
        for group in group_by_length([len(text) for text in texts], _BATCH_TOKENS):
            batch = head_inputs([texts[position] for position in group])
            scores, *weights = run(self._session, batch, outputs=1 + attention)
            for row, position in enumerate(group):
                own = weights[0][row] if attention else np.zeros((0, 0), np.float32)
                yield position, self._prediction(texts[position], scores[row], own)

    @property
    def needs_occlusion(self) -> bool:
        """Whether attributing a text's scores to its words takes a run of the encoder for each word."""
        return "token_terms" not in self._output_names or self.manifest.recipe != "quick"

    def explain(
        self, text: str, context: str = "", progress: Progress = silent, *, keep: bool = False, occlude: bool = True
    ) -> Prediction:
        """With its attribution, unless that needs occlusion and `occlude` is off. `keep` is as for the cache."""
        (encoded,) = self.view_encoder.encode([text], [context], keep=keep, view_tokens=True)
        return self.explain_encoded(text, context, encoded, progress, occlude=occlude)

    def explain_all(self, rows: Sequence[Row], progress: Progress = silent) -> Iterator[Prediction]:
        """In their order. They are encoded together, which is quicker."""
        texts, contexts = [row.text for row in rows], [self.context_of(row.meta) for row in rows]
        encoded = self.view_encoder.encode(texts, contexts, view_tokens=True)
        for each in zip(texts, contexts, encoded, strict=True):
            yield self.explain_encoded(*each, progress)

    def explain_encoded(
        self, text: str, context: str, encoded: EncodedText, progress: Progress = silent, *, occlude: bool = True
    ) -> Prediction:
        """The text must have been encoded with its views' tokens."""
        found, single_label, attribution = self._outputs(encoded), self.manifest.single_label, None

        def logits_of(texts: Sequence[str]) -> Reals:
            shortened = self.view_encoder.uncached().encode(texts, [context] * len(texts))
            return np.concatenate([calibrated_logits(self._outputs(each), single_label) for each in shortened])

        if not self.needs_occlusion:
            attribution = inside_the_head(
                encoded, found, single_label, lambda batch: run(self._session, batch, ["logits"])[0]
            )
        elif occlude:
            attribution = by_occlusion(text, encoded, found, single_label, logits_of, progress)
        details = {name: found[name] for name in _ATTENTION_DETAILS if name in found}
        made = self._prediction(encoded, found["scores"][0], found["attention"][0])
        return replace(made, attribution=attribution, details=details)

    def with_weights(self, weights: Mapping[str, NDArray[Any]]) -> "Predictor":
        """With those in place of its head's own, by name."""
        import onnx  # it takes a second

        graph = onnx.load(self.folder / GRAPH_NAME, load_external_data=False)
        for each in graph.graph.initializer:
            if each.name in weights:
                own_type = onnx.helper.tensor_dtype_to_np_dtype(each.data_type)
                each.CopyFrom(onnx.numpy_helper.from_array(weights[each.name].astype(own_type), each.name))
        other = copy(self)
        other._session = open_session(graph.SerializeToString(), allow_cuda=False)
        return other

    @property
    def _output_names(self) -> list[str]:
        return [output.name for output in self._session.get_outputs()]

    def _outputs(self, text: EncodedText) -> Outputs:
        return dict(zip(self._output_names, run(self._session, head_inputs([text])), strict=True))

    def _view_encoder(self, cache: StateCache) -> ViewEncoder:
        manifest = self.manifest
        return ViewEncoder(
            cache, manifest.views, by_clause=not manifest.single_label, with_context=bool(manifest.context_columns)
        )

    def _prediction(self, text: EncodedText, scores: Floats, attention: Floats) -> Prediction:
        return Prediction(
            self._decoder.suggestion(scores),
            scores,
            attention[:, : len(text)],
            text.word_spans.copy(),  # a view would keep the token states alive
            self._decoder.outputs_under,
            len(text) >= self.manifest.max_tokens,
            text.vector,
        ).remapped(self._remapper)
