"""Exporting a project's model as one folder, and starting a project from such a folder."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rubricator.core.deployment.earlier_models import lists_rare_words, remove_rare_words
from rubricator.core.deployment.model_card import CARD_NAME, model_card
from rubricator.core.deployment.model_import import check_tree, copy_model, try_out
from rubricator.core.domain.labels import LabelTree
from rubricator.core.erasure.written_files import WrittenKind
from rubricator.core.inference.bundle import TREE_NAME, bundled_tree, copy_encoder, exported_manifest, write_bundle
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.manifest import OWN_ENCODER, Manifest, own_encoder_files
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.project import Project
from rubricator.core.scoring.scorer import require_model
from rubricator.core.store.label_edits import adopt_tree
from rubricator.core.store.models import ACTIVE_MODEL, ModelInfo
from rubricator.core.training.base_model import standard_encoder, whole_record
from rubricator.core.training.job import new_model_id
from rubricator.core.util.errors import explain_os_errors
from rubricator.core.util.files import new_folder, rename_with_retries
from rubricator.core.util.progress import Progress, silent


def export_model(project: Project, target: Path, progress: Progress = silent) -> ModelInfo:
    """The active one. The folder appears only once it has been seen to work."""
    model = require_model(project)
    folder = project.models_folder / model.id
    with explain_os_errors(f"write {target}"), new_folder(target) as draft:
        predictor = load_predictor(folder, project.encoder, progress)
        whole_record(project, model).save(draft)
        write_bundle(folder, predictor, project.tree(), draft, progress)
        if lists_rare_words(project, model):
            remove_rare_words(project, draft, progress)
        try_out(draft, folder, None, progress)
        (draft / CARD_NAME).write_text(model_card(project, model, Manifest.load(draft), progress), encoding="utf-8")
    project.note_written(target, WrittenKind.MODEL)
    return model


def start_from(exported: Path, folder: str | Path, progress: Progress = silent) -> Project:
    """A new project with that model's labels, in which it suggests, and is the base of later quick models."""
    manifest = exported_manifest(exported)
    tree = LabelTree(manifest.labels) if (bundled := bundled_tree(exported)) is None else bundled
    check_tree(tree, exported)

    def fill(project: Project) -> None:
        own = replace(manifest, id=new_model_id())
        target = project.models_folder / own.id
        copy_model(exported, manifest, target, progress)
        (target / TREE_NAME).unlink(missing_ok=True)
        if own.recipe == "quick":  # its encoder is untuned, so later models can share it, with no download
            project.use_encoder(str(rename_with_retries(target / OWN_ENCODER, project.folder / OWN_ENCODER)))
            own = replace(own, encoder=project.encoder, own_encoder=False)
        elif own.recipe == "deep":  # a quick model can learn on from it only through its tuned encoder
            copy_encoder(own_encoder_files(target), project.folder / OWN_ENCODER, progress)
            project.use_encoder(str(project.folder / OWN_ENCODER))
        none = np.zeros(0, np.int64)  # it has learned from no document here
        HeldOutScores(none, none, np.zeros((0, len(own.outputs)), np.float32), np.zeros(0, bool)).save(target)
        own.sealed(target).save(target)
        try_out(target, exported, project.encoder, progress)
        with project.database.write() as connection:
            adopt_tree(connection, tree, max((label.id for label in own.labels), default=0))
        project.set_setting(ACTIVE_MODEL, project.models.adopt(own, entry_id=0).id)

    encoder = standard_encoder(manifest)
    return Project.create(folder, single_label=bool(manifest.single_label), encoder=encoder, fill=fill)
