"""A stopped run's state, from which the same job goes on."""

import json
import shutil
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from rubricator.core.training.job import Job
from rubricator.core.util.files import digest_of, replacing
from rubricator.trainer import distributed


@dataclass
class RunState:
    step: int = 0
    held_out_errors: list[float] = field(default_factory=list)  # before training, and after each epoch
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    mean_weights: dict[str, Tensor] = field(default_factory=dict)  # a running average, in a run that keeps one


class Checkpoint:
    """A project keeps one, with its job. It holds tensors and JSON, and nothing pickled. One process writes it."""

    def __init__(self, job: Job, held_out: Tensor, tokenizer: Path) -> None:
        """Weights that learned with other held-out rows or another vocabulary are not resumed."""
        setting = zlib.crc32(repr((held_out.tolist(), digest_of(tokenizer))).encode())
        self._job, self._path = job, job.checkpoint_folder / f"{job.digest()}-{setting:08x}.safetensors"

    def save(self, model: nn.Module, optimiser: torch.optim.Optimizer, state: RunState) -> None:
        if distributed.rank():
            return
        tensors = {f"model/{name}": value for name, value in model.state_dict().items()}
        tensors |= {f"best/{name}": value for name, value in state.best_weights.items()}
        tensors |= {f"mean/{name}": value for name, value in state.mean_weights.items()}
        for number, moments in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{number}/{name}": value for name, value in moments.items()}
        tensors = {name: value.detach().to("cpu", copy=True).contiguous() for name, value in tensors.items()}
        run = json.dumps([state.step, state.held_out_errors])
        try:
            if not self._path.exists():
                shutil.rmtree(self._path.parent, ignore_errors=True)  # another job's
                for folder in (self._path.parents[1], self._path.parent):  # and not the folder of a moved project
                    folder.mkdir(exist_ok=True)
                self._job.save(self._path.parent)
            with replacing(self._path) as draft:
                save_file(tensors, draft, {"run": run, "checksum": _checksum(model, tensors, run)})
        except (OSError, SafetensorError):
            return  # a full disk costs the chance to resume, and not the run

    def restore(self, model: nn.Module, optimiser: torch.optim.Optimizer) -> RunState:
        """A fresh state if there is nothing to resume. A checkpoint that is damaged or does not fit is discarded."""
        try:
            with safe_open(self._path, "pt") as file:
                notes = file.metadata()
                tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118 (it is no dict)
            if notes["checksum"] != _checksum(model, tensors, notes["run"]):
                raise ValueError("another checksum")
        except (OSError, SafetensorError, KeyError, TypeError, ValueError):
            with suppress(OSError):
                self._path.unlink()
            return RunState()
        parts: dict[str, dict[str, Tensor]] = {"model": {}, "best": {}, "mean": {}, "optimiser": {}}
        for key, value in tensors.items():
            part, _, name = key.partition("/")
            parts[part][name] = value
        model.load_state_dict(parts["model"])
        moments: dict[int, dict[str, Tensor]] = {}
        for key, value in parts["optimiser"].items():
            number, _, name = key.partition("/")
            moments.setdefault(int(number), {})[name] = value
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        step, errors = json.loads(notes["run"])
        return RunState(step, errors, parts["best"], parts["mean"])


def _checksum(model: nn.Module, tensors: dict[str, Tensor], run: str) -> str:
    """It covers the model's layout too, so a checkpoint that matches is whole and fits."""
    layout = [(name, *value.shape) for name, value in model.state_dict().items()]
    checksum = zlib.crc32(repr((layout, run)).encode())
    for name, value in sorted(tensors.items()):
        checksum = zlib.crc32(repr((name, value.dtype, *value.shape)).encode(), checksum)
        checksum = zlib.crc32(value.numpy().data, checksum)
    return str(checksum)
