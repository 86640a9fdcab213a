"""How a model folder describes itself."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from rubricator.core.errors import RubricatorError
from rubricator.core.inference.encoder_files import GRAPH, TOKENIZER, EncoderFiles
from rubricator.core.inference.splitter import MAX_TOKENS
from rubricator.core.labels import Label

MANIFEST_NAME = "manifest.json"
GRAPH_NAME = "head.onnx"
OWN_ENCODER = "encoder"
FORMAT = 1


@dataclass(frozen=True)
class Manifest:
    id: str
    head: str
    recipe: str
    seed: int
    trained_on: str  # the device
    examples: int
    encoder: str
    encoder_fingerprint: str
    single_label: bool
    labels: list[Label]
    # The label behind each column of the graph's scores: every leaf, every parent that a person stopped at, and None
    # for "no label fits" in a single-label model that has seen that answer.
    outputs: list[int | None]
    threshold: float  # a multi-label model suggests the outputs that reach it...
    at_least_one: bool  # ...and, if this is set, the highest one in any case
    own_encoder: bool = False  # it is in the model's folder, and `encoder` names at most where it came from
    max_tokens: int = MAX_TOKENS  # how much of a text it reads
    variant: str | None = None

    def save(self, folder: Path) -> None:
        content = json.dumps({"format": FORMAT} | asdict(self), ensure_ascii=False, indent=1)
        (folder / MANIFEST_NAME).write_text(content, encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        try:
            fields = json.loads((folder / MANIFEST_NAME).read_text(encoding="utf-8"))
            if fields.pop("format") > FORMAT:
                raise RubricatorError(
                    f"The model in {folder} was made by a newer Rubricator. Update Rubricator to use it."
                )
            return cls(**fields | {"labels": [Label(**label) for label in fields["labels"]]})
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise damaged(folder, MANIFEST_NAME) from error


def own_encoder_files(folder: Path) -> EncoderFiles:
    own = folder / OWN_ENCODER
    return EncoderFiles(str(own), own / GRAPH if (own / GRAPH).is_file() else None, own / TOKENIZER)


def is_model(folder: Path) -> bool:
    return (folder / MANIFEST_NAME).is_file()


def damaged(folder: Path, file_name: str) -> RubricatorError:
    return RubricatorError(f"The model in {folder} has a missing or damaged {file_name}. Train again to replace it.")
