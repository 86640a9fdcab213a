"""The training loop of the deep and paper recipes: epochs, early stopping and checkpoints."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor

from rubricator.core.util.errors import Cancelled, RubricatorError
from rubricator.core.util.progress import Progress, Step
from rubricator.trainer import distributed
from rubricator.trainer.checkpoint import Checkpoint, RunState
from rubricator.trainer.stepping import Stepper
from rubricator.trainer.token_store import buckets

_CHECKPOINT_SECONDS = 60
_STEPS_AN_AVERAGE = 8
_AVERAGED_SHARE = 0.2  # roughly, of the steps so far
_REPORT_SECONDS = 0.25  # reading a loss makes the CPU wait for the GPU


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    patience: int  # epochs without a better held-out error
    seed: int
    decay: bool = False  # warm up over a tenth of the run, and then fall to zero
    averages: bool = False  # judge and keep a running average of the weights, which is steadier than the last step's


def held_out_logits(stepper: Stepper, rows: Tensor, batch_size: int, progress: Progress) -> Tensor:
    order = stepper.store.lengths[rows].argsort(stable=True)
    logits: list[Tensor] = []
    for batch in rows[order].split(batch_size):
        progress(Step("Checking on held-out examples", len(logits) * batch_size, len(rows)))
        logits.append(stepper.logits(batch))
    return torch.cat(logits)[order.argsort()]


class Run:
    """Leaves the model with the weights of its best epoch. Resuming gives the same model as never stopping."""

    def __init__(self, stepper: Stepper, schedule: Schedule, checkpoint: Checkpoint, progress: Progress) -> None:
        self._stepper, self._schedule, self._checkpoint, self._progress = stepper, schedule, checkpoint, progress
        self._rates = [group["lr"] for group in stepper.optimiser.param_groups]
        self._saved_at = self._reported_at = time.monotonic()
        self._losses: list[Tensor] = []

    def train(self, rows: Tensor, held_out: Tensor, error_of: Callable[[Tensor], float]) -> None:
        """`error_of` takes the logits of the held-out rows."""
        model, schedule = self._stepper.model, self._schedule
        state = self._checkpoint.restore(model, self._stepper.optimiser)
        if round(distributed.all_reduce_mean(state.step), 3) != state.step:
            raise RubricatorError("Only some machines have the checkpoint. Copy the job's cache folder to the others.")
        steps_an_epoch = math.ceil(len(rows) / schedule.batch_size)
        total, stage = steps_an_epoch * schedule.epochs, "Resuming" if state.step else "Training"
        try:
            while True:
                epoch, place = divmod(state.step, steps_an_epoch)
                if len(state.held_out_errors) <= epoch:
                    with self._averaged(state):
                        logits = held_out_logits(self._stepper, held_out, schedule.batch_size, self._progress)
                        self._judge(state, distributed.all_reduce_mean(error_of(logits)))
                errors = state.held_out_errors
                if epoch == schedule.epochs or errors[::-1].index(min(errors)) >= schedule.patience:
                    break
                order = torch.Generator().manual_seed(schedule.seed + epoch)
                for batch in buckets(self._stepper.store.lengths, rows, schedule.batch_size, order)[place:]:
                    self._step(state, batch, total, stage)
        except Cancelled:  # which comes only between steps; a KeyboardInterrupt may leave half of one
            self._save(state)
            raise
        self._save(state)  # in case the model cannot be exported or published
        model.load_state_dict(state.best_weights)

    def _trained_weights(self) -> dict[str, Tensor]:
        return {name: value.detach() for name, value in self._stepper.model.named_parameters() if value.requires_grad}

    def _add_to_average(self, state: RunState) -> None:
        share = min(1.0, _STEPS_AN_AVERAGE / (_AVERAGED_SHARE * state.step))
        state.mean_weights = {
            name: state.mean_weights.get(name, value).to(value.device).lerp(value, share)
            for name, value in self._trained_weights().items()
        }

    @contextmanager
    def _averaged(self, state: RunState) -> Iterator[None]:
        model = self._stepper.model
        latest = {name: value.clone() for name, value in self._trained_weights().items() if name in state.mean_weights}
        model.load_state_dict(state.mean_weights, strict=False)
        try:
            yield
        finally:
            model.load_state_dict(latest, strict=False)

    def _judge(self, state: RunState, error: float) -> None:
        state.held_out_errors.append(error if math.isfinite(error) else math.inf)
        if state.held_out_errors[-1] <= min(state.held_out_errors):
            state.best_weights = {
                name: value.to("cpu", copy=True) for name, value in self._stepper.model.state_dict().items()
            }

    def _step(self, state: RunState, batch: Tensor, total: int, stage: str) -> None:
        done = (state.step + 0.5) / total
        for group, rate in zip(self._stepper.optimiser.param_groups, self._rates, strict=True):
            group["lr"] = rate * min(done / 0.1, (1 - done) / 0.9) if self._schedule.decay else rate
        # Dropout then differs from process to process, and depends on nothing that a checkpoint lacks.
        torch.manual_seed(self._schedule.seed + state.step + distributed.rank() * total)
        self._losses.append(self._stepper.step(batch))
        state.step += 1
        if self._schedule.averages and not state.step % _STEPS_AN_AVERAGE:
            self._add_to_average(state)
        if time.monotonic() - self._saved_at > _CHECKPOINT_SECONDS:
            self._save(state)
        if time.monotonic() - self._reported_at > _REPORT_SECONDS:
            loss, self._losses, self._reported_at = float(torch.stack(self._losses).mean()), [], time.monotonic()
            self._progress(Step(stage, state.step, total, loss))

    def _save(self, state: RunState) -> None:
        self._checkpoint.save(self._stepper.model, self._stepper.optimiser, state)
        self._saved_at = time.monotonic()
