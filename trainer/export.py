"""Writing a head as ONNX, and checking that the file computes what torch does."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from rubricator.core.errors import RubricatorError
from rubricator.core.inference.runtime import open_session
from rubricator.core.inference.tokens import EncodedText, TokenBatch

TOLERANCE = 1e-3


def export_head(head: nn.Module, traced: Sequence[EncodedText], path: Path) -> None:
    axes = {name: {0: "texts", 1: "tokens"} for name in TokenBatch._fields}
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        # The tracing exporter is called deprecated, but the newer one takes many seconds on every retrain.
        torch.onnx.export(
            head,
            tuple(map(torch.from_numpy, TokenBatch.pad(traced))),
            path,
            dynamo=False,
            opset_version=17,
            input_names=list(TokenBatch._fields),
            output_names=["scores", "attention"],
            dynamic_axes=axes | {"scores": {0: "texts"}, "attention": {0: "texts", 2: "tokens"}},
        )


def check_export(head: nn.Module, texts: Sequence[EncodedText], path: Path) -> None:
    """Give it other texts than were traced, so that a shape frozen into the graph shows."""
    batch = TokenBatch.pad(texts)
    with torch.no_grad():
        expected = head(*map(torch.from_numpy, batch))
    found = open_session(path, allow_cuda=False).run(["scores", "attention"], batch._asdict())
    gap = np.max([np.abs(ours.numpy() - theirs).max() for ours, theirs in zip(expected, found, strict=True)])
    if not gap <= TOLERANCE:  # written so that NaN fails too
        raise RubricatorError(f"The exported model differs from the trained one by {gap:.2g}, so it was not kept.")
