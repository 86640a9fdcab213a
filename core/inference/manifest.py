"""How a model folder describes itself."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from rubricator.core.domain.labels import Label, LabelTree
from rubricator.core.inference.encoder_files import (
    EncoderFiles,
    cached_revisions,
    find_encoder,
    is_folder,
    pinned,
)
from rubricator.core.inference.encoder_settings import EncoderSettings
from rubricator.core.inference.splitter import MAX_TOKENS
from rubricator.core.inference.views import View
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.files import digest_of, flush_to_disk

MANIFEST_NAME = "manifest.json"
GRAPH_NAME = "head.onnx"
OWN_ENCODER = "encoder"
FORMAT = 4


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
    int8: bool = False  # its encoder may run quantised; a model of the first format keeps its exact scores
    files: dict[str, str] = field(default_factory=dict)  # the SHA-256 of each of its other files
    encoder_revision: str | None = None  # the commit on the hub that its encoder's files are from
    follows_settings: bool = False  # it reads its encoder as the makers meant, which no earlier format did
    views: list[View] = field(default_factory=list)  # what it reads beside its encoder's last layer
    context_columns: list[str] = field(default_factory=list)

    def as_trained(self, files: EncoderFiles) -> EncoderFiles:
        """Nor does it take up settings that were downloaded after its training."""
        if not self.follows_settings:
            return files.without_settings()
        return files if "-" in self.encoder_fingerprint else replace(files, settings=EncoderSettings())

    def was_trained_with(self, files: EncoderFiles) -> bool:
        """One commit's weights give another graph with each version of torch that converts them.

        Before format 3, a fingerprint ended before the part for a graph's external weights.
        """
        digest = self.encoder_fingerprint.partition("-")[0]
        is_same = files.digest().startswith(digest) or (files.revision or "") == self.encoder_revision
        return is_same and self.encoder_fingerprint == digest + files.settings.digest()

    def ran_quantised(self, files: EncoderFiles) -> bool:
        """Before format 3, a graph with external weights was never quantised, whatever `int8` allowed."""
        return self.int8 and len(files.fingerprint()) == len(self.encoder_fingerprint)

    def pinned_encoder(self, reference: str | None = None) -> str:
        """Its encoder, at the commit that it was trained with. `reference` says where that is now, if it has moved."""
        if reference not in (None, self.encoder) or is_folder(self.encoder):
            return reference or self.encoder
        # Another commit may hold the same files, and a model of an earlier format names none.
        revisions = sorted(cached_revisions(self.encoder), key=lambda revision: revision != self.encoder_revision)
        for cached in (pinned(self.encoder, revision) for revision in revisions):
            if (files := find_encoder(cached)) and self.was_trained_with(self.as_trained(files)):
                return cached
        return pinned(self.encoder, self.encoder_revision)

    def sealed(self, folder: Path) -> "Manifest":
        """With the files that the folder now holds."""
        paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.name != MANIFEST_NAME]
        for path in paths:
            flush_to_disk(path)
        return replace(self, files={path.relative_to(folder).as_posix(): digest_of(path) for path in paths})

    def verify(self, folder: Path, only: str | None = None) -> None:
        for name in self.files if only is None else self.files.keys() & {only}:
            path = folder / name
            if (
                not (path.resolve().is_relative_to(folder.resolve()) and path.is_file())
                or digest_of(path) != self.files[name]
            ):
                raise damaged(folder, name)

    def save(self, folder: Path) -> None:
        labels = {"labels": [label.for_models() for label in self.labels]}
        content = json.dumps({"format": FORMAT} | asdict(self) | labels, ensure_ascii=False, indent=1)
        (folder / MANIFEST_NAME).write_text(content, encoding="utf-8")
        flush_to_disk(folder / MANIFEST_NAME)

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        try:
            fields = json.loads((folder / MANIFEST_NAME).read_text(encoding="utf-8"))
            if fields.pop("format") > FORMAT:
                raise RubricatorError(
                    f"The model in {folder} was made by a newer Rubricator. Update Rubricator to use it."
                )
            fields["labels"] = [Label(**label) for label in fields["labels"]]
            manifest = cls(**fields | {"views": [View(**view) for view in fields.get("views", ())]})
            LabelTree(manifest.labels).with_ancestors(filter(None, manifest.outputs))
            if not isinstance(manifest.files, dict):
                raise TypeError
            return manifest
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise damaged(folder, MANIFEST_NAME) from error


def own_encoder_files(folder: Path) -> EncoderFiles:
    return EncoderFiles.in_folder(folder / OWN_ENCODER)


def is_model(folder: Path) -> bool:
    return (folder / MANIFEST_NAME).is_file()


def damaged(folder: Path, file_name: str) -> RubricatorError:
    remedy = "Train again to replace it." if folder.parent.name == "models" else "Get a fresh copy of it."
    return RubricatorError(f"The model in {folder} has a missing or damaged {file_name}. {remedy}")
