"""A training job: everything that the trainer needs, in a folder."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from rubricator.core.labels import Label

HEADS = {"glen": "GLEN", "lguided": "LguidedLearn"}
DEVICES = ("auto", "cpu", "cuda")
MODEL_FOLDER = "model"  # where the trainer leaves its result, inside the job's folder
_JOB_NAME = "job.json"


@dataclass(frozen=True)
class TrainOptions:
    head: str | None = None  # None: GLEN for a multi-label project, LguidedLearn for a single-label one
    recipe: str = "quick"
    device: str = "auto"
    seed: int = 0
    names_only: bool = False  # leaves the examples out, for a first model that need not wait for them to be encoded


@dataclass(frozen=True)
class Example:
    text: str
    yes: list[int]
    unknown: list[int] = field(default_factory=list)  # every other label is a no


@dataclass(frozen=True)
class Job:
    model_id: str
    options: TrainOptions
    single_label: bool
    labels: list[Label]
    examples: list[Example]
    corpus: list[str]  # a random sample of the project's texts, labelled or not
    encoder: str
    cache_folder: str

    @property
    def head(self) -> str:
        return self.options.head or ("lguided" if self.single_label else "glen")

    def save(self, folder: Path) -> None:
        (folder / _JOB_NAME).write_text(json.dumps(asdict(self), ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Job":
        fields = json.loads((folder / _JOB_NAME).read_text(encoding="utf-8"))
        fields["options"] = TrainOptions(**fields["options"])
        fields["labels"] = [Label(**label) for label in fields["labels"]]
        fields["examples"] = [Example(**example) for example in fields["examples"]]
        return cls(**fields)
