"""Writing a pretrained DeBERTa entailment model as the graph that `rubricator.core.inference.entailment` runs."""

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

Outputs = tuple[Tensor, Tensor, Tensor]


def convert_entailment_model(weights: Path, target: Path, progress: Progress) -> None:
    from transformers import AutoModelForSequenceClassification

    progress(Step("Converting the sentiment model"))
    model = load_pretrained(AutoModelForSequenceClassification, weights)
    if model.config.model_type != "deberta-v2" or not model.config.relative_attention:
        raise RubricatorError("It is not a DeBERTa model of the second or third version.")
    published = _Published(model)
    target.mkdir()
    for name in (TOKENIZER, CONFIG):
        shutil.copyfile(weights / name, target / name)
    _halve_word_vectors(model.deberta.embeddings.word_embeddings)
    axes: list[dict[int, str]] = [{}, {1: "tokens"}, {1: "tokens", 2: "tokens"}]
    export(_Lean(model), _made_up(9), dict(zip(OUTPUTS, axes, strict=True)), target / GRAPH)
    for tokens in (14, WINDOW_TOKENS):
        check(published, _made_up(tokens), target / GRAPH)


class _Published(nn.Module):
    """The model as transformers runs it. It reads one premise with its hypothesis, so nothing is padded."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model, classes = model, [str(name).lower() for _, name in sorted(model.config.id2label.items())]
        if "entailment" not in classes:
            raise RubricatorError("It was not trained for entailment.")
        self._yes = classes.index("entailment")
        self._others = [place for place in range(len(classes)) if place != self._yes]

    def forward(self, input_ids: Tensor) -> Outputs:
        output = self.model(input_ids=input_ids, output_hidden_states=True, output_attentions=True)
        return self._outputs(output.logits, output.hidden_states, output.attentions)

    def _outputs(self, logits: Tensor, states: list[Tensor], attentions: list[Tensor]) -> Outputs:
        """The middle layers match the premise's words with the hypothesis's. The last keep little but the verdict."""
        first, last = len(attentions) // 4, 3 * len(attentions) // 4
        log_odds = logits[:, self._yes] - logits[:, self._others].logsumexp(1)
        return log_odds, states[last], torch.cat(attentions[first:last], 1).mean(1)


class _Lean(_Published):
    """The same sums with less work, which matters on texts as short as a clause."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        encoder = model.deberta.encoder
        self.attentions = nn.ModuleList(
            _Attention(layer.attention.self, encoder.get_rel_embedding()) for layer in encoder.layer
        )

    def forward(self, input_ids: Tensor) -> Outputs:
        encoder, states, attentions = self.model.deberta.encoder, [self.model.deberta.embeddings(input_ids)], []
        distances, own = encoder.get_rel_pos(states[0]), encoder.layer[0].attention.self
        # Transformers scores each token against all 512 distances, of which a short text has few.
        reach = distances.max()
        used = torch.arange(own.pos_ebd_size - reach, own.pos_ebd_size + reach + 1)
        places = (distances + reach).expand(1, own.num_attention_heads, -1, -1)
        for layer, attend in zip(encoder.layer, self.attentions, strict=True):
            (mixed, attention), before = attend(states[-1], used, places), states[-1]
            if layer is encoder.layer[-1]:  # the verdict reads only the first token
                mixed, before = mixed[:, :1], before[:, :1]
            attended = layer.attention.output(mixed, before)
            states.append(layer.output(layer.intermediate(attended), attended))
            attentions.append(attention)
        return self._outputs(self.model.classifier(self.model.pooler(states[-1])), states, attentions)


class _Attention(nn.Module):
    """DeBERTa's disentangled attention, with the distances' keys and queries worked out beforehand."""

    def __init__(self, published: Any, distances: Tensor) -> None:
        super().__init__()
        self._shape = (published.num_attention_heads, published.attention_head_size)
        self._scale = (3 * published.attention_head_size) ** -0.5
        self.query, self.key, self.value = published.query_proj, published.key_proj, published.value_proj
        with torch.no_grad():
            self._keys, self._queries = (self._by_head(each(distances)) for each in (self.key, self.query))

    def forward(self, states: Tensor, used: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
        queries, keys, values = (self._by_head(each(states)) for each in (self.query, self.key, self.value))
        to_distance = (queries @ self._keys.index_select(2, used).transpose(2, 3)).gather(3, places)
        from_distance = (self._queries.index_select(2, used) @ keys.transpose(2, 3)).gather(2, places)
        attention = ((queries @ keys.transpose(2, 3) + to_distance + from_distance) * self._scale).softmax(3)
        return (attention @ values).transpose(1, 2).reshape(1, -1, self.value.out_features), attention

    def _by_head(self, vectors: Tensor) -> Tensor:
        return vectors.reshape(1, -1, *self._shape).transpose(1, 2).contiguous()


def _halve_word_vectors(words: Any) -> None:
    """They are most of the model, and are published at half precision."""
    if torch.equal(words.weight.half().float(), words.weight):
        words.half().register_forward_hook(lambda _module, _inputs, vectors: vectors.float())


def _made_up(tokens: int) -> Inputs:
    return {"input_ids": 5 + np.arange(tokens, dtype=np.int64)[None] % 7}
