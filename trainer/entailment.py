"""Writing a pretrained entailment model as the graph that `rubricator.core.inference.entailment` runs."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rubricator.core.inference.encoder_files import CONFIG, GRAPH, TOKENIZER
from rubricator.core.inference.entailment import OUTPUTS, WINDOW_TOKENS
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step
from rubricator.trainer.export import Inputs, check, export
from rubricator.trainer.transformer import load_pretrained


def convert_entailment_model(weights: Path, target: Path, progress: Progress) -> None:
    from transformers import AutoModelForSequenceClassification

    progress(Step("Converting the sentiment model"))
    published, quicker = (_Entailment(load_pretrained(AutoModelForSequenceClassification, weights)) for _ in range(2))
    _fix_position_keys(quicker.model.deberta.encoder)
    _finish_first_token_only(quicker.model.deberta.encoder)
    _halve_word_vectors(quicker.model.deberta.embeddings)
    target.mkdir()
    for name in (TOKENIZER, CONFIG):
        shutil.copyfile(weights / name, target / name)
    axes: list[dict[int, str]] = [{}, {1: "tokens"}, {1: "tokens", 2: "tokens"}]
    export(quicker, _made_up(9), dict(zip(OUTPUTS, axes, strict=True)), target / GRAPH)
    for tokens in (14, WINDOW_TOKENS):
        check(published, _made_up(tokens), target / GRAPH)


class _Entailment(nn.Module):
    """Reads one premise with its hypothesis, so nothing is padded."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model, classes = model, [str(name).lower() for _, name in sorted(model.config.id2label.items())]
        if model.config.model_type != "deberta-v2" or "entailment" not in classes:
            raise RubricatorError("It is not a DeBERTa model that was trained for entailment.")
        self._yes = classes.index("entailment")
        self._others = [place for place in range(len(classes)) if place != self._yes]

    def forward(self, input_ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        output = self.model(input_ids=input_ids, output_hidden_states=True, output_attentions=True)
        log_odds = output.logits[:, self._yes] - output.logits[:, self._others].logsumexp(1)
        depth = len(output.attentions)
        # The middle layers match the premise's words with the hypothesis's. The last ones keep little but the verdict.
        first, last = depth // 4, depth - depth // 4
        return log_odds, output.hidden_states[last], torch.cat(output.attentions[first:last], 1).mean(1)


def _finish_first_token_only(encoder: Any) -> None:
    """The verdict reads no other token of the last layer."""
    if len(encoder.layer) >= 4:
        encoder.layer[-1].attention.register_forward_hook(lambda _module, _inputs, out: (out[0][:, :1], *out[1:]))


def _fix_position_keys(encoder: Any) -> None:
    """DeBERTa scores each token against all 512 distances. Only those that the text has are a quarter quicker."""
    for layer in encoder.layer:
        attention = layer.attention.self
        if attention.relative_attention and attention.share_att_key and len(attention.pos_att_type) == 2:
            attention.disentangled_attention_bias = _PositionScores(attention, encoder.get_rel_embedding()).scores


class _PositionScores:
    def __init__(self, attention: Any, distances: Tensor) -> None:
        self._heads, self._zero = attention.num_attention_heads, attention.pos_ebd_size
        with torch.no_grad():
            self._keys, self._queries = (
                attention.transpose_for_scores(project(distances[None]), self._heads)
                / (3 * attention.attention_head_size) ** 0.5
                for project in (attention.key_proj, attention.query_proj)
            )

    def scores(self, queries: Tensor, keys: Tensor, distances: Tensor, *_: object) -> Tensor:
        reach = distances.max()
        used = slice(self._zero - reach, self._zero + reach + 1)
        places = (distances + reach).expand(self._heads, -1, -1)
        to_position = torch.gather(queries @ self._keys[:, used].transpose(1, 2), 2, places)
        from_position = torch.gather(keys @ self._queries[:, used].transpose(1, 2), 2, places.transpose(1, 2))
        return to_position + from_position.transpose(1, 2)


def _halve_word_vectors(embeddings: Any) -> None:
    """They are most of the model, and are published at half precision."""
    words = embeddings.word_embeddings
    if torch.equal(words.weight.half().float(), words.weight):
        words.half().register_forward_hook(lambda _module, _inputs, vectors: vectors.float())


def _made_up(tokens: int) -> Inputs:
    return {"input_ids": 5 + np.arange(tokens, dtype=np.int64)[None] % 7}
