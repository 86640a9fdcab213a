"""A stopped run's state, from which the same job goes on."""

import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from rubricator.core.training.job import CHECKPOINT_FOLDER
from rubricator.core.util.files import replacing
from rubricator.trainer import distributed


@dataclass
class RunState:
    step: int = 0
    held_out_errors: list[float] = field(default_factory=list)  # before training, and after each epoch
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    mean_weights: dict[str, Tensor] = field(default_factory=dict)  # a running average, in a run that keeps one


class Checkpoint:
    """A project keeps one, in its cache. It holds tensors and JSON, and nothing pickled. One process writes it."""

    def __init__(self, cache_folder: Path, job_digest: str) -> None:
        self._path = cache_folder / CHECKPOINT_FOLDER / f"{job_digest}.safetensors"

    def save(self, model: nn.Module, optimiser: torch.optim.Optimizer, state: RunState) -> None:
        if distributed.rank():
            return
        tensors = {f"model/{name}": value for name, value in model.state_dict().items()}
        tensors |= {f"best/{name}": value for name, value in state.best_weights.items()}
        tensors |= {f"mean/{name}": value for name, value in state.mean_weights.items()}
        for number, moments in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{number}/{name}": value for name, value in moments.items()}
        notes = {"run": json.dumps([state.step, state.held_out_errors])}
        try:
            if not self._path.exists():
                shutil.rmtree(self._path.parent, ignore_errors=True)  # another job's
                for folder in (self._path.parents[1], self._path.parent):  # and not the folder of a moved project
                    folder.mkdir(exist_ok=True)
            with replacing(self._path) as draft:
                save_file(
                    {name: value.detach().cpu().contiguous().clone() for name, value in tensors.items()}, draft, notes
                )
        except (OSError, SafetensorError):
            return  # a full disk costs the chance to resume, and not the run

    def restore(self, model: nn.Module, optimiser: torch.optim.Optimizer) -> RunState:
        """A fresh state if there is nothing to resume."""
        parts: dict[str, dict[str, Tensor]] = {"model": {}, "best": {}, "mean": {}, "optimiser": {}}
        try:
            with safe_open(self._path, "pt") as file:
                step, errors = json.loads(file.metadata()["run"])
                for key in file.keys():  # noqa: SIM118 (it is no dict)
                    part, _, name = key.partition("/")
                    parts[part][name] = file.get_tensor(key).clone()
        except (OSError, SafetensorError):
            return RunState()
        model.load_state_dict(parts["model"])
        moments: dict[int, dict[str, Tensor]] = {}
        for key, value in parts["optimiser"].items():
            number, _, name = key.partition("/")
            moments.setdefault(int(number), {})[name] = value
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        return RunState(step, errors, parts["best"], parts["mean"])
