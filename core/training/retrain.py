"""Retraining a project: snapshot its decisions, train, publish the model, and switch to it."""

import hashlib
import logging
import shutil
import time
from collections.abc import Iterable
from dataclasses import astuple, replace

from rubricator.core.analysis.quality import headline
from rubricator.core.domain.label_words import words_of
from rubricator.core.domain.labels import Label, LabelTree
from rubricator.core.domain.tone import share_about_tone
from rubricator.core.inference.encoder_files import pinned, unpinned, weights_reference
from rubricator.core.inference.fetching import fetch_chosen, fetch_encoder, fetch_weights
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.inference.views import MIDDLE, View
from rubricator.core.project import Project
from rubricator.core.scoring.project_encoder import fetch_better_encoder
from rubricator.core.scoring.scorer import require_model
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.base_model import base_for, inherited
from rubricator.core.training.held_out import held_out_examples
from rubricator.core.training.job import MODEL_FOLDER, Job
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.policy import RetrainPolicy, TrainingState, Urgency
from rubricator.core.training.resuming import resume_stopped
from rubricator.core.training.second_encoder import fetch_second_for
from rubricator.core.training.snapshot import snapshot, with_corpus_vectors
from rubricator.core.training.staging import draft_folder
from rubricator.core.training.versions import is_clearly_worse, loses_base, prune
from rubricator.core.util import gpu
from rubricator.core.util.errors import RubricatorError, explain_os_errors
from rubricator.core.util.files import publish_folder
from rubricator.core.util.progress import Progress, silent

_WORDS_LEARNED = "words_learned"  # a setting
_log = logging.getLogger(__name__)


def retrain(
    project: Project,
    trainer: TrainerProcess,
    options: TrainOptions | None = None,
    progress: Progress = silent,
    *,
    low_priority: bool = False,
    encode_corpus: bool = True,
    follow_language: bool = True,
) -> ModelInfo:
    """The new model becomes the active one, unless `activate_unless_worse` finds a reason to keep another.

    A failure or a cancellation leaves the project as it was. With `low_priority`, it yields to other programs.
    Without `encode_corpus`, it does not wait for unlabelled documents to be encoded, and uses those that are.
    With `follow_language`, the project first changes to the encoder that its documents' languages call for.
    """
    options, before, earlier = options or TrainOptions(), project.models.active(), project.models.all()
    if follow_language and not options.encoder and options.recipe != "paper":
        options = replace(options, encoder=fetch_better_encoder(project, progress))
    entry_id = 0 if options.names_only else project.documents.last_answer_id()
    erasures, job = project.erasures, replace(snapshot(project, options), entry_id=entry_id)
    project.database.require_in_place()
    trainer.start()
    if options.encoder and options.recipe != "paper":
        fetch_chosen(job.encoder, progress)
    if options.recipe != "quick":
        job, progress = resume_stopped(project, job, progress)
    job = with_corpus_vectors(project, job, progress, encode=encode_corpus)
    model = _train(project, trainer, job, erasures, progress, low_priority)
    project.remember(_WORDS_LEARNED, _digest_of_words(job.labels))
    # A window's routine retrain in the meantime is nobody's choice.
    now = project.models.active()
    if now and now not in earlier and now.recipe == "quick" and (model.recipe != "quick" or not now.examples):
        before = now
    activate_unless_worse(project, model, before, force=options.force)
    if options.encoder and project.models.active() == model:
        project.use_encoder(unpinned(job.encoder)[0])
    return model


def retrain_if_behind(
    project: Project,
    trainer: TrainerProcess,
    progress: Progress = silent,
    *,
    answers: int = 1,
    encode_corpus: bool = True,
) -> ModelInfo:
    """Returns the active model, once a missing one is trained, or a quick one that lacks labels, words or answers.
    So is a quick one of an earlier release that did not learn on from the project's base model.

    A newer model that was found worse, or that a person went back from, is not trained again.
    """
    model = project.models.active()
    if not model or _urgency(project, model, answers):
        retrain(project, trainer, TrainOptions(model.head if model else None), progress, encode_corpus=encode_corpus)
    return require_model(project)


def _urgency(project: Project, active: ModelInfo, every: int) -> Urgency | None:
    """What the window's policy says, with what happened since the newest model read from the project."""
    tree, newest = project.tree(), project.models.all()[0]
    lacks_words = (project.setting(_WORDS_LEARNED) or "") != _digest_of_words(tree)
    lacks_base = not inherited(project, newest).examples and base_for(project, project.pinned_encoder)
    policy = RetrainPolicy(tried_tree=()) if lacks_words or lacks_base else RetrainPolicy.on_opening(tree)
    model, undone = replace(active, label_ids=newest.label_ids), project.models.learned_undone_answers(newest)
    now = TrainingState(tree, project.documents.counts().documents, model, every, undone)
    return policy.corrected(project.documents.reviewed_since(newest.entry_id)).due(now)


def _digest_of_words(labels: Iterable[Label]) -> str:
    words = sorted((label.id, *word) for label in labels for word in words_of(label).items())
    return hashlib.sha256(repr(words).encode()).hexdigest() if words else ""


def activate_unless_worse(project: Project, model: ModelInfo, before: ModelInfo | None, *, force: bool) -> ModelInfo:
    """Nor if it would lose the base model. It replaces only `before`, and so never one that was chosen since."""
    if force or not before or not (loses_base(project, model, before) or is_clearly_worse(project, model, than=before)):
        project.models.replace_active(before, model)
    prune(project)
    return model


def cross_validated_model(project: Project, trainer: TrainerProcess, progress: Progress = silent) -> ModelInfo:
    """A quick model on today's answers, whose run held out each of them in turn. It is not activated."""
    active, entry_id = project.models.active(), project.documents.last_answer_id()
    head = active.head if active else TrainOptions().head_for(project.single_label)
    erasures, job = project.erasures, snapshot(project, TrainOptions(head, cross_validated=True))
    basis = job.digest()
    for model in project.models.all():
        if model.basis == basis and HeldOutScores.load(project.models_folder / model.id):
            return model
    job = with_corpus_vectors(project, job, progress, encode=False)
    model = _train(project, trainer, replace(job, entry_id=entry_id), erasures, progress)
    prune(project)
    return model


def _train(
    project: Project, trainer: TrainerProcess, job: Job, erasures: int, progress: Progress, low_priority: bool = False
) -> ModelInfo:
    """`erasures` is the project's count from before the job was made. None can begin while the draft is held."""
    if job.options.device == "auto" and not gpu.is_allowed():
        job = replace(job, options=replace(job.options, device="cpu"))
    options, started = job.options, time.monotonic()
    project.database.require_in_place()
    _log.info("Training %s by the %s recipe on %d examples", job.head, options.recipe, len(job.examples))
    trainer.start()
    if options.recipe != "paper":
        files = fetch_encoder(job.encoder, progress)
        job = replace(job, encoder=pinned(files.name, files.revision))
        if share_about_tone(LabelTree(job.labels)) and not options.names_only:
            fetch_second_for(job, progress)
    if options.recipe == "deep" or options.transformer_layers:
        fetch_weights(weights_reference(job.encoder), progress)
    with explain_os_errors(f"save a model in {project.models_folder}"), draft_folder(project.models_folder) as draft:
        if project.erasures != erasures:
            raise RubricatorError("Documents were erased while the training was being prepared. Train again.")
        job.save(draft)
        try:
            trainer.run(draft, progress, low_priority=low_priority, is_long=options.recipe != "quick")
            # Where the middle layer helps, a second encoder mostly helps more.
            if View(MIDDLE) in Manifest.load(draft / MODEL_FOLDER).views and fetch_second_for(job, progress):
                shutil.rmtree(draft / MODEL_FOLDER)
                trainer.run(draft, progress, low_priority=low_priority)
        finally:
            project.database.require_in_place()  # which is the true cause, if the trainer lost its folder
        publish_folder(draft / MODEL_FOLDER, project.models_folder / job.model_id)
    _log.info("Trained model %s in %.1f s", job.model_id, time.monotonic() - started)
    model = project.models.add(job, job.entry_id or 0)
    job.discard_checkpoint()
    return measured(project, model)


def measured(project: Project, model: ModelInfo) -> ModelInfo:
    figure = headline(held_out_examples(project, model), project.single_label)
    return project.models.update(model, quality=list(astuple(figure)) if figure else None)
