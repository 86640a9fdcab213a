"""A model folder at work: scores, suggestions and word evidence from one ONNX call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.decide import suggest_outputs
from rubricator.core.errors import RubricatorError
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.evidence import WordWeight, weigh_words
from rubricator.core.inference.following import Follower
from rubricator.core.inference.manifest import GRAPH_NAME, Manifest, damaged, own_encoder_files
from rubricator.core.inference.runtime import device_of, open_session, run
from rubricator.core.inference.suggestion import Suggestion, any_of
from rubricator.core.inference.tokens import EncodedText, Floats, TokenBatch, group_by_length
from rubricator.core.labels import LabelTree

_BATCH_TOKENS = 4096


@dataclass(frozen=True)
class Prediction:
    suggestion: Suggestion
    output_scores: Floats  # [outputs]
    attention: Floats  # [outputs, tokens]
    word_spans: NDArray[np.int32]  # [tokens, 2]
    outputs_under: dict[int, list[int]]
    reached_limit: bool  # of the tokens that the model reads
    vector: Floats = field(default_factory=lambda: np.zeros(0, np.float32))  # the text's, from the encoder

    @property
    def read_up_to(self) -> int:
        """The end of the last word that the model read."""
        return int(self.word_spans[:, 1].max())

    def followed(self, follower: Follower) -> "Prediction":
        if follower.changes_nothing:
            return self
        outputs_under = follower.outputs_under(self.outputs_under)
        return replace(self, suggestion=follower.suggestion(self.suggestion), outputs_under=outputs_under)

    def evidence(self, label_id: int) -> list[WordWeight]:
        """Heaviest first. A parent's is that of the labels under it, each counting by its score."""
        outputs = self.outputs_under.get(label_id)
        if not outputs:
            return []
        attention = np.average(self.attention[outputs], axis=0, weights=self.output_scores[outputs] + 1e-12)
        return weigh_words(attention, self.word_spans)


class Predictor:
    def __init__(self, folder: Path, shared_encoder: Callable[[], Encoder]) -> None:
        """`shared_encoder` is called only for a model that has no encoder of its own."""
        self.manifest = Manifest.load(folder)
        if self.manifest.own_encoder:
            encoder = Encoder(own_encoder_files(folder), max_tokens=self.manifest.max_tokens)
        else:
            encoder = shared_encoder()
        if encoder.fingerprint != self.manifest.encoder_fingerprint:
            raise RubricatorError(
                f"The model was trained with other encoder files than {encoder.files.name} now holds. Train again."
            )
        self.encoder = encoder
        self.tree = self._own_tree = LabelTree(self.manifest.labels)
        self.follow(self.tree)
        try:
            self._session = open_session(folder / GRAPH_NAME, allow_cuda=encoder.device != "cpu")
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise damaged(folder, GRAPH_NAME) from error
        self.device = device_of(self._session)
        self._outputs_under: dict[int, list[int]] = {label.id: [] for label in self.tree}
        for output, label_id in enumerate(self.manifest.outputs):
            for each in self.tree.with_ancestors([label_id] if label_id else []):
                self._outputs_under[each].append(output)

    def follow(self, tree: LabelTree) -> None:
        """From now on it answers in the terms of that tree, which is its own after renames, moves and merges."""
        parents = {label.id: label.parent_id for label in self._own_tree}
        self.tree, self._follower = tree, Follower(parents, tree, self.manifest.single_label)

    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        return self.predict_encoded(self.encoder.encode(texts))

    def predict_encoded(self, texts: Sequence[EncodedText]) -> list[Prediction]:
        found = {}
        for group in group_by_length([len(text) for text in texts], _BATCH_TOKENS):
            batch = TokenBatch.pad([texts[position] for position in group])
            scores, attention = run(self._session, batch._asdict())
            for row, position in enumerate(group):
                text = texts[position]
                found[position] = Prediction(
                    self._suggestion(scores[row]),
                    scores[row],
                    attention[row, :, : len(text)],
                    text.word_spans.copy(),  # a view would keep the token states alive
                    self._outputs_under,
                    len(text) >= self.manifest.max_tokens,
                    text.vector,
                )
        return [found[position].followed(self._follower) for position in range(len(texts))]

    def _suggestion(self, output_scores: Floats) -> Suggestion:
        manifest, listed = self.manifest, output_scores.tolist()
        scores = {
            label_id: any_of([listed[each] for each in under], manifest.single_label)
            for label_id, under in self._outputs_under.items()
        }
        threshold = np.inf if manifest.single_label else manifest.threshold
        chosen = np.flatnonzero(suggest_outputs(output_scores, threshold, manifest.at_least_one))
        labels = self._own_tree.most_specific(label_id for output in chosen if (label_id := manifest.outputs[output]))
        return Suggestion.ranked(manifest.id, scores, labels)
