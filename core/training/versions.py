"""The project's models over time: comparing two, going back to one, and pruning the old."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from rubricator.core.analysis.intervals import sign_test_p
from rubricator.core.analysis.quality import FEWEST_DOCUMENTS, HeldOutExample
from rubricator.core.inference.manifest import Manifest, is_model, own_encoder_files
from rubricator.core.inference.views import further_reading
from rubricator.core.project import Project
from rubricator.core.store.models import ACTIVE_MODEL, ModelInfo
from rubricator.core.training.base_model import base_model, inherited, reads
from rubricator.core.training.held_out import held_out_examples
from rubricator.core.util.errors import RubricatorError

VERSIONS_KEPT = 10
_CLEAR_GAP = 0.05
_BY_CHANCE = 0.01


class InactiveReason(Enum):
    """Why a new model was not activated."""

    LOSES_BASE = auto()
    WORSE = auto()
    ANOTHER_CHOSEN = auto()


@dataclass(frozen=True)
class ModelComparison:
    """On the documents that neither model was fitted on."""

    documents: int
    both_right: list[int]
    first_only: list[int]
    second_only: list[int]
    neither: list[int]

    @classmethod
    def of(cls, first: Sequence[HeldOutExample], second: Sequence[HeldOutExample]) -> "ModelComparison":
        others = {example.document_id: example.is_right for example in second}
        groups: dict[tuple[bool, bool], list[int]] = {
            (one, other): [] for one in (True, False) for other in (True, False)
        }
        for example in first:
            if example.document_id in others:
                groups[example.is_right, others[example.document_id]].append(example.document_id)
        return cls(sum(map(len, groups.values())), *groups.values())

    @property
    def clear_winner(self) -> int | None:
        """1 or 2, if the gap is both large and unlikely to be chance."""
        fewer, more = sorted((len(self.first_only), len(self.second_only)))
        if self.documents < FEWEST_DOCUMENTS or more - fewer < _CLEAR_GAP * self.documents:
            return None
        return None if sign_test_p(fewer, more) > _BY_CHANCE else 1 if more == len(self.first_only) else 2

    def describe(self, first: ModelInfo, second: ModelInfo) -> str:
        if self.documents < FEWEST_DOCUMENTS:
            return f"The models cannot be compared, as only {self.documents} reviewed documents are new to both."
        one, other = (len(self.both_right) + len(only) for only in (self.first_only, self.second_only))
        better = {1: f"Model {first.number} is clearly better.", 2: f"Model {second.number} is clearly better."}
        return (
            f"Of {self.documents:,} documents that neither model was trained on, model {first.number} has "
            f"{one:,} wholly right, "
            f"and model {second.number} has {other:,}. "
            f"{better.get(self.clear_winner or 0, 'The gap is small, or may be chance.')}"
        )


def is_clearly_worse(project: Project, model: ModelInfo, *, than: ModelInfo) -> bool:
    """Only if the other could stand in for it. Answers given since the other do not count, as it suggested them."""
    if project.models.learned_undone_answers(than):
        return False
    try:
        own, other = (Manifest.load(project.models_folder / each.id) for each in (model, than))
    except RubricatorError:  # it is damaged
        return False
    same_encoder = other.encoder == own.encoder or other.encoder_fingerprint == own.encoder_fingerprint
    if not set(model.label_ids) <= set(than.label_ids) or not (other.own_encoder or same_encoder):
        return False
    return (
        ModelComparison.of(*(held_out_examples(project, each, since=False) for each in (than, model))).clear_winner == 1
    )


def loses_base(project: Project, model: ModelInfo, before: ModelInfo) -> bool:
    """Whether `before` holds what the base model learned, and can still run, while the model started from scratch."""
    if inherited(project, model).examples or not inherited(project, before).examples:
        return False
    return before.has_own_encoder or reads(project, before, project.pinned_encoder)


def inactive_reason(project: Project, model: ModelInfo) -> InactiveReason:
    active = project.models.active()
    if active and active != model:
        if loses_base(project, model, active):
            return InactiveReason.LOSES_BASE
        if is_clearly_worse(project, model, than=active):
            return InactiveReason.WORSE
    return InactiveReason.ANOTHER_CHOSEN


def is_kept(project: Project, model: ModelInfo) -> bool:
    return is_model(project.models_folder / model.id)


def also_read_by(project: Project, model: ModelInfo) -> list[str]:
    """Beside its encoder's last layer. Nothing is known of a model that was pruned or damaged."""
    try:
        manifest = Manifest.load(project.models_folder / model.id)
    except RubricatorError:
        return []
    return further_reading(manifest.views, manifest.context_columns)


def activate(project: Project, model: ModelInfo) -> None:
    """A quick model brings its encoder back with it."""
    if not is_kept(project, model):
        raise RubricatorError(f"Model {model.number} was pruned. Pin a model to keep it.")
    manifest, active = Manifest.load(project.models_folder / model.id), project.models.active()
    same_encoder = active and is_kept(project, active) and _fingerprint(project, active) == manifest.encoder_fingerprint
    if not manifest.own_encoder and not same_encoder:
        carried = own_encoder_files(project.folder)  # from an exported model; the project may have moved since
        is_carried = carried.graph and manifest.was_trained_with(carried)
        project.use_encoder(carried.name if is_carried else manifest.encoder)
    project.set_setting(ACTIVE_MODEL, model.id)


def prune(project: Project) -> None:
    """Only the folder goes. The history keeps its line, and stored suggestions stay until they are replaced."""
    needed = (project.models.active(), base_model(project))
    for model in project.models.all()[VERSIONS_KEPT:]:
        folder = project.models_folder / model.id
        if not model.pinned and model not in needed and folder.resolve().parent == project.models_folder.resolve():
            shutil.rmtree(folder, ignore_errors=True)


def _fingerprint(project: Project, model: ModelInfo) -> str | None:
    try:
        return Manifest.load(project.models_folder / model.id).encoder_fingerprint
    except RubricatorError:
        return None
