"""Writing a module as ONNX, and checking that the file computes what torch does."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rubricator.core.inference.runtime import open_session, run
from rubricator.core.inference.tokens import EncodedText, head_inputs
from rubricator.core.util.errors import RubricatorError
from rubricator.trainer.calibration import CalibratedHead
from rubricator.trainer.joined_graphs import BASE_INPUTS, join_graphs

TOLERANCE = 1e-3
_NOT_BY_TOKEN = ("blank_logits", "calibration")
Inputs = Mapping[str, NDArray[Any]]  # each [texts, ...]
_BY_OUTPUT = ({0: "texts"}, {0: "texts", 2: "tokens"})  # the axes of scores and of attention


class _LaidOpen(nn.Module):
    """A head with its logits and its inner workings as further outputs.

    The workings are those of a batch's first text only, so that they cost little.
    """

    def __init__(self, head: CalibratedHead) -> None:
        super().__init__()
        self.head = head.eval()

    def details(self, *inputs: Tensor) -> dict[str, Tensor]:
        found: dict[str, Tensor] = self.head.head.details(*(each[:1] for each in inputs))  # type: ignore[operator]
        rule = self.head.calibration
        calibration = torch.tensor([float(each) for each in (rule.slope, rule.rivalry, rule.shift)])
        return {name: detail[0] for name, detail in found.items()} | {"calibration": calibration}

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        logits, attention = self.head.head(*inputs)
        return self.head.calibration.probabilities(logits), attention, logits, *self.details(*inputs).values()


def export_head(head: CalibratedHead, traced: Sequence[EncodedText], path: Path, base: Path | None = None) -> None:
    """`base` is the graph of the model that the head corrects."""
    laid_open, inputs = _LaidOpen(head), _inputs(traced, base)
    with torch.no_grad():
        details = laid_open.details(*map(torch.from_numpy, inputs.values()))
    axes = {name: {} if name in _NOT_BY_TOKEN else {detail.dim() - 1: "tokens"} for name, detail in details.items()}
    by_label, by_token = _BY_OUTPUT
    axes = {"scores": by_label, "attention": by_token, "logits": by_label} | axes
    # The weights keep their names and values, so that a held-out fit's can take their place. ONNX Runtime folds them.
    export(laid_open, inputs, axes, path, do_constant_folding=False, keep_initializers_as_inputs=True)
    graph = onnx.load(path, load_external_data=False)
    del graph.graph.input[len([each for each in graph.graph.input if each.name in inputs]) :]
    onnx.save(graph, path)


def differing_weights(head: CalibratedHead, other: CalibratedHead) -> dict[str, NDArray[Any]]:
    """Those of the other head that are not the same in the first, under their names in its graph."""
    own, others = (_LaidOpen(each.cpu()).state_dict() for each in (head, other))
    return {name: weight.numpy() for name, weight in others.items() if not torch.equal(weight, own[name])}


def check_export(head: CalibratedHead, texts: Sequence[EncodedText], path: Path, base: Path | None = None) -> None:
    check(_LaidOpen(head), _inputs(texts, base), path)


def join_base(head: CalibratedHead, texts: Sequence[EncodedText], path: Path, base: Path) -> None:
    """The head's file then holds the base model too, and takes the same inputs as any other head."""
    join_graphs(base, path)
    check(head, _inputs(texts, base), path)


def _inputs(texts: Sequence[EncodedText], base: Path | None) -> Inputs:
    batch = head_inputs(texts)
    if base is None:
        return batch
    return batch | dict(zip(BASE_INPUTS, run(open_session(base, allow_cuda=False), batch, outputs=2), strict=True))


def export(
    module: nn.Module, inputs: Inputs, output_axes: dict[str, dict[int, str]], path: Path, **options: Any
) -> None:
    axes = dict(zip(BASE_INPUTS, _BY_OUTPUT, strict=True)) | {
        "views": {0: "texts", 1: "clauses"},
        "context": {0: "texts"},
    }
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        # The tracing exporter is called deprecated, but the newer one takes many seconds on every retrain.
        torch.onnx.export(
            module.eval(),
            tuple(map(torch.from_numpy, inputs.values())),
            str(path),  # or it cannot put the weights of a model over 2 GiB into files of their own
            dynamo=False,
            opset_version=17,
            input_names=list(inputs),
            output_names=list(output_axes),
            dynamic_axes={name: axes.get(name, {0: "texts", 1: "tokens"}) for name in inputs} | output_axes,
            **options,
        )


def check(module: nn.Module, inputs: Inputs, path: Path) -> None:
    """Give it other shapes than were traced, so that a size frozen into the graph shows."""
    with torch.no_grad():
        expected = module(*map(torch.from_numpy, inputs.values()))
    found = run(open_session(path, allow_cuda=False), inputs, outputs=len(expected))
    gap = np.max([np.abs(ours.numpy() - theirs).max() for ours, theirs in zip(expected, found, strict=True)])
    if not gap <= TOLERANCE:  # written so that NaN fails too
        raise RubricatorError(f"The exported model differs from the trained one by {gap:.2g}, so it was not kept.")
