"""The base model: the exported one that a project started from, and that its quick models learn on from."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from rubricator.core.domain.labels import LabelTree
from rubricator.core.inference.encoder_files import DEFAULT_ENCODER, ENCODERS_ON_OFFER, find_encoder
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.manifest import GRAPH_NAME, OWN_ENCODER, Manifest
from rubricator.core.inference.training_record import TrainingRecord
from rubricator.core.project import Project
from rubricator.core.store.database import chunks
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.job import Base, BaseOutput
from rubricator.core.util.errors import RubricatorError

UNKNOWN_TEXTS = (
    "The model that this project started from has no record of its training texts, so no document is known to be new "
    "to it. A spot check can still measure its labels here. For held-out figures, export that model again with this "
    "version of Rubricator, and start a project from the new folder."
)


def base_model(project: Project) -> ModelInfo | None:
    return next((model for model in project.models.all()[-1:] if model.is_base(project.models_folder)), None)


def inherited(project: Project, model: ModelInfo) -> TrainingRecord:
    """What the model learned in other projects."""
    try:
        record = TrainingRecord.load(project.models_folder / model.id)
    except RubricatorError:  # it is damaged
        base = base_model(project)
        return TrainingRecord.unrecorded(base.examples) if base else TrainingRecord()
    if model.is_base(project.models_folder):
        return record or TrainingRecord.unrecorded(model.examples)
    return TrainingRecord(record.generations[:-1] if record else ())


def maybe_learned_elsewhere(project: Project, model: ModelInfo, document_ids: Collection[int]) -> set[int]:
    """Those whose text the model may have been trained on in another project. With no record, that is all of them."""
    record = inherited(project, model)
    if not record.is_complete:
        return set(document_ids)
    pages = (project.documents.texts(some) for some in chunks(list(document_ids) if record.examples else []))
    return {each for page in pages for each, text in page.items() if record.matches(text)}


def whole_record(project: Project, model: ModelInfo) -> TrainingRecord:
    """For a model of an earlier release it is made now, if the project still has all of its examples."""
    folder = project.models_folder / model.id
    if record := TrainingRecord.load(folder):
        return record
    held_out = HeldOutScores.load(folder)
    pages = map(project.documents.texts, chunks(held_out.examples.tolist() if held_out else []))
    texts = [text for page in pages for text in page.values()]
    is_whole = len(texts) == model.examples
    return TrainingRecord().followed_by(texts) if is_whole else TrainingRecord.unrecorded(model.examples)


def base_for(project: Project, encoder: str) -> Base | None:
    """What a quick job on that encoder learns on from. The base model's graph can read only its own encoder."""
    model = base_model(project)
    if model is None or not reads(project, model, encoder):
        return None
    return described_base(project.models_folder / model.id, project.tree())


def described_base(folder: Path, tree: LabelTree) -> Base | None:
    """In the terms of today's tree. None if none of its labels is left."""
    manifest = Manifest.load(folder)
    own_tree = LabelTree(manifest.labels)
    outputs = [
        BaseOutput(column, each and tree.replacement(each), bool(each and own_tree.is_leaf(each)))
        for column, each in enumerate(manifest.outputs)
        if each is None or tree.replacement(each)
    ]
    if not any(each.label_id for each in outputs):
        return None
    return Base(
        str(folder),
        manifest.examples,
        len(manifest.outputs),
        outputs,
        manifest.threshold,
        manifest.at_least_one,
        manifest.views,
        manifest.context_columns,
    )


def standard_encoder(manifest: Manifest) -> str:
    """A stranger's model must not choose what is downloaded."""
    return manifest.encoder if manifest.encoder in list(ENCODERS_ON_OFFER) else DEFAULT_ENCODER


def encoder_to_tune(project: Project) -> str:
    """The encoder that a deep base model brought has no weights for torch, so the one that it came from stands in."""
    base = base_model(project)
    if base and base.recipe == "deep" and project.encoder == str(project.folder / OWN_ENCODER):
        return standard_encoder(Manifest.load(project.models_folder / base.id))
    return project.pinned_encoder


def reads(project: Project, model: ModelInfo, encoder: str) -> bool:
    """Whether the model's graph is whole, and takes that encoder's states."""
    folder = project.models_folder / model.id
    with suppress(RubricatorError):
        manifest, files = Manifest.load(folder), find_encoder(encoder)
        manifest.verify(folder, GRAPH_NAME)
        return manifest.recipe != "paper" and files is not None and manifest.was_trained_with(files)
    return False
