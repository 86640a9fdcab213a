"""A training job: everything that the trainer needs, in a folder."""

import hashlib
import json
import shutil
import uuid
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from rubricator.core.analysis.similarity import Vectors
from rubricator.core.domain.labels import Label
from rubricator.core.inference.encoder_files import unpinned
from rubricator.core.inference.training_record import TrainingRecord
from rubricator.core.inference.views import View
from rubricator.core.training.options import TrainOptions

MODEL_FOLDER = "model"  # where the trainer leaves its result, inside the job's folder
BASE_FOLDER = "base"  # inside a saved job's folder
CHECKPOINT_FOLDER = "checkpoint"  # inside the cache's folder
_JOB_NAME = "job.json"
_VECTORS_NAME = "corpus.npy"


def new_model_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:6]}"


@dataclass(frozen=True)
class Example:
    text: str
    yes: list[int]
    unknown: list[int] = field(default_factory=list)  # every other label is a no
    document_id: int = 0
    is_partial: bool = False  # a person picked `yes` and did not go through the other labels
    precedence: int = 0  # of several copies, the one with the highest measures the model
    is_inherited: bool = False  # the base model may have learned it, though its text was altered since
    context: str = ""


@dataclass(frozen=True)
class TaughtWord:
    label_id: int
    phrase: str
    is_evidence: bool


@dataclass(frozen=True)
class BaseOutput:
    column: int  # of the base model's scores
    label_id: int | None  # the label that stands for it today; None is "no label fits"
    was_leaf: bool


@dataclass(frozen=True)
class Base:
    """The model that a quick job learns on from."""

    folder: str
    examples: int
    width: int  # of its scores
    outputs: list[BaseOutput]  # without those of removed labels
    threshold: float
    at_least_one: bool
    views: list[View] = field(default_factory=list)
    context_columns: list[str] = field(default_factory=list)

    def record(self) -> TrainingRecord:
        return TrainingRecord.load(Path(self.folder)) or TrainingRecord.unrecorded(self.examples)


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
    seeds: list[Example] = field(default_factory=list)  # texts of the topics that labels were made from; no answers
    words: list[TaughtWord] = field(default_factory=list)
    # Unit vectors of a larger sample. They are no part of the digest, since they grow while the project is encoded.
    corpus_vectors: Vectors = field(default_factory=lambda: np.zeros(0, np.float32), compare=False)
    base: Base | None = None
    languages: list[str] = field(default_factory=lambda: ["en"])
    context_columns: list[str] = field(default_factory=list)
    corpus_contexts: list[str] = field(default_factory=list)  # one for each text of the corpus, or none at all
    entry_id: int | None = None  # the journal entry of its newest answer, in the project that trains it

    @property
    def head(self) -> str:
        return self.options.head_for(self.single_label)

    @property
    def all_examples(self) -> int:
        """With those that its base model learned from."""
        return len(self.examples) + (self.base.examples if self.base else 0)

    @property
    def checkpoint_folder(self) -> Path:
        """It holds the job that was stopped last, and that job's checkpoint, whose name begins with its digest."""
        return Path(self.cache_folder) / CHECKPOINT_FOLDER

    def with_base_in(self, folder: str | Path) -> "Job":
        return replace(self, base=self.base and replace(self.base, folder=str(folder)))

    def digest(self) -> str:
        """The same for two jobs that would train the same model, so that one can resume the other."""
        anywhere = replace(
            self.with_base_in(""), options=replace(self.options, device="auto", force=False), entry_id=None
        )
        essence = anywhere._as_json() | {"model_id": "", "cache_folder": "", "encoder": unpinned(self.encoder)[0]}
        return hashlib.sha256(json.dumps(essence).encode()).hexdigest()[:24]

    def record(self) -> tuple[str, str, int, str | None]:
        """The head, the recipe, the number of examples, and the digest of a cross-validation."""
        return (
            self.head,
            self.options.recipe,
            self.all_examples,
            self.digest() if self.options.cross_validated else None,
        )

    def discard_checkpoint(self) -> None:
        """Once its model is published. Until then, the same job can make that model again without training."""
        if self.options.recipe != "quick":
            shutil.rmtree(self.checkpoint_folder, ignore_errors=True)

    def save(self, folder: Path) -> None:
        (folder / _JOB_NAME).write_text(json.dumps(self._as_json(), ensure_ascii=False), encoding="utf-8")
        if len(self.corpus_vectors):
            np.save(folder / _VECTORS_NAME, self.corpus_vectors)

    @classmethod
    def load(cls, folder: Path) -> "Job":
        fields = json.loads((folder / _JOB_NAME).read_text(encoding="utf-8"))
        fields["options"] = TrainOptions.from_json(fields["options"])
        fields["labels"] = [Label(**label) for label in fields["labels"]]
        for name in ("examples", "seeds"):
            fields[name] = [Example(**example) for example in fields.get(name, ())]
        fields["words"] = [TaughtWord(**word) for word in fields.get("words", ())]
        if base := fields.get("base"):
            base["views"] = [View(**each) for each in base.get("views", ())]
            fields["base"] = Base(**base | {"outputs": [BaseOutput(**each) for each in base["outputs"]]})
        if (folder / _VECTORS_NAME).is_file():
            fields["corpus_vectors"] = np.load(folder / _VECTORS_NAME, allow_pickle=False)
        return cls(**fields)

    def _as_json(self) -> dict[str, Any]:
        fields = asdict(self) | {
            "options": self.options.as_json(),
            "labels": [label.for_models() for label in self.labels],
        }
        return {name: value for name, value in fields.items() if name != "corpus_vectors" and value is not None}
