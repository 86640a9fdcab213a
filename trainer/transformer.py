"""A pretrained transformer in torch: loading it, and writing it as an encoder folder."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from rubricator.core.inference.encoder_files import CONFIG, GRAPH, TOKENIZER
from rubricator.core.util.errors import RubricatorError, first_line
from rubricator.trainer.export import Inputs, check, export


def load_pretrained(kind: Any, weights: Path) -> Any:
    """`kind` is one of transformers' automatic classes."""
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        model, loaded = kind.from_pretrained(
            weights,
            output_loading_info=True,
            trust_remote_code=False,
            use_safetensors=True,
            local_files_only=True,
            dtype=torch.float32,
        )
    except Exception as error:  # transformers raises many unrelated types
        reason = first_line(error)
        if "trust_remote_code" in str(error):
            reason = "it needs code of its own, which Rubricator never runs"
        raise RubricatorError(f"Cannot load the weights in {weights}: {reason.rstrip('.')}.") from error
    if missing := sorted(name for name in loaded["missing_keys"] if "pooler" not in name):  # which nothing reads
        raise RubricatorError(
            f"The weights in {weights} lack {len(missing)} of the tensors that its {CONFIG} calls for, such as "
            f"{missing[0]}, so those would be random."
        )
    return model


class Transformer(nn.Module):
    """Gives each token's states in the last layers, side by side."""

    def __init__(self, weights: Path, layers: int = 1) -> None:
        from transformers import AutoModel  # takes seconds, so the quick recipe does without

        super().__init__()
        self._weights, self._layers = weights, layers
        self.model = load_pretrained(AutoModel, weights)
        config = self.model.config
        if getattr(config, "is_encoder_decoder", False) or config.num_hidden_layers < layers:
            raise RubricatorError(f"The model in {weights} is not a plain encoder of at least {layers} layers.")

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor]:
        output = self.model(input_ids=input_ids, attention_mask=attention_mask, output_hidden_states=self._layers > 1)
        return (
            torch.cat(output.hidden_states[-self._layers :], dim=-1) if self._layers > 1 else output.last_hidden_state,
        )

    def tune_only(self, is_tuned: Tensor) -> None:
        """The other tokens' embeddings get no gradient, or a comparison with the public weights would list them."""
        weight = self.model.get_input_embeddings().weight
        kept = pad(is_tuned.to(weight), (0, len(weight) - len(is_tuned)))[:, None]
        weight.register_hook(lambda gradient: gradient * kept)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for name in (TOKENIZER, CONFIG):
            shutil.copyfile(self._weights / name, folder / name)
        self.cpu().model.set_attn_implementation("eager")  # the fused kernels skip the mask when nothing is padded
        export(self, _made_up([9, 5]), {"states": {0: "texts", 1: "tokens"}}, folder / GRAPH)
        check(self, _made_up([4, 14, 11]), folder / GRAPH)


def _made_up(lengths: list[int]) -> Inputs:
    mask = (np.arange(max(lengths)) < np.array(lengths)[:, None]).astype(np.int64)
    return {"input_ids": (5 + np.arange(mask.size).reshape(mask.shape) % 7) * mask, "attention_mask": mask}
