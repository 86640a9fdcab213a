"""What every recipe is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from rubricator.core.domain.labels import LabelTree
from rubricator.core.inference.encoder_files import find_weights, weights_reference
from rubricator.core.inference.view_encoder import ViewEncoder
from rubricator.core.training.job import Job
from rubricator.core.training.options import MOST_EPOCHS
from rubricator.core.util.errors import EncoderUnavailable
from rubricator.core.util.progress import Progress
from rubricator.trainer.calibration import CalibratedHead
from rubricator.trainer.splits import CopyGroups
from rubricator.trainer.targets import Targets


@dataclass(frozen=True)
class TrainContext:
    job: Job
    tree: LabelTree
    outputs: list[int | None]
    targets: Targets
    device: torch.device
    model_folder: Path
    progress: Progress

    @property
    def texts(self) -> list[str]:
        return [example.text for example in self.job.examples]

    @cached_property
    def copies(self) -> CopyGroups:
        return CopyGroups.among(self.job.examples, self.job.options.seed)

    @property
    def epochs(self) -> int:
        return self.job.options.epochs or MOST_EPOCHS[self.job.options.recipe]

    def encoder_weights(self) -> Path:
        if folder := find_weights(weights_reference(self.job.encoder)):
            return folder
        raise EncoderUnavailable(f"The weights of the encoder {self.job.encoder} have not been downloaded.")


@dataclass(frozen=True)
class Trained:
    head: CalibratedHead
    encoder: ViewEncoder  # over the shared one, or one that the recipe wrote into the model's folder
    held_out: Tensor  # rows of the examples
    held_out_logits: Tensor  # for those, from fits that had not seen them
    extras: dict[str, Any] = field(default_factory=dict)  # further parts of its HeldOutScores
    held_out_fits: Sequence[tuple[Tensor, CalibratedHead]] = ()  # each with the rows that it had not seen
