"""Retraining a project: snapshot its decisions, train, publish the model, and switch to it."""

import hashlib
import logging
import random
import time
from collections.abc import Iterable
from dataclasses import astuple, replace

import numpy as np

from rubricator.core.analysis.quality import headline
from rubricator.core.domain.documents import State
from rubricator.core.domain.label_words import words_of
from rubricator.core.domain.labels import Label
from rubricator.core.inference.coverage import script_warning
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import EncoderFiles, encoder_reference, pinned, unpinned, weights_reference
from rubricator.core.inference.fetching import fetch_encoder, fetch_weights
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.quantising import int8_warning
from rubricator.core.inference.splitter import Splitter
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.project import Project
from rubricator.core.scoring.embedder import Embedder
from rubricator.core.scoring.scorer import require_model
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.base_model import base_for, encoder_to_tune, inherited
from rubricator.core.training.held_out import held_out_examples
from rubricator.core.training.job import MODEL_FOLDER, Example, Job, TaughtWord, new_model_id
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.policy import RetrainPolicy, TrainingState, Urgency
from rubricator.core.training.resuming import resume_stopped
from rubricator.core.training.staging import draft_folder
from rubricator.core.training.versions import is_clearly_worse, loses_base, prune
from rubricator.core.util import gpu
from rubricator.core.util.errors import RubricatorError, explain_os_errors
from rubricator.core.util.files import publish_folder
from rubricator.core.util.progress import Progress, silent

CORPUS_SAMPLE = 2000  # texts, for counting words
CORPUS_VECTORS = 5000
MOST_EXAMPLES = 100_000  # the trainer holds them in memory
_CORPUS_TEXT_CHARACTERS = 20_000
_VOCABULARY_SAMPLE = (50_000, 4000)  # texts, and characters of each, whose words are looked up in a file of vectors
_SEED_CHARACTERS = 300_000
_FEWEST_SEEDS = 5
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
) -> ModelInfo:
    """The new model becomes the active one, unless `activate_unless_worse` finds a reason to keep another.

    A failure or a cancellation leaves the project as it was. With `low_priority`, it yields to other programs.
    Without `encode_corpus`, it does not wait for unlabelled documents to be encoded, and uses those that are.
    """
    options, before, earlier = options or TrainOptions(), project.models.active(), project.models.all()
    entry_id = 0 if options.names_only else project.documents.last_answer_id()
    erasures, job = project.erasures, replace(snapshot(project, options), entry_id=entry_id)
    project.database.require_in_place()
    trainer.start()
    if options.recipe != "quick":
        job, progress = resume_stopped(project, job, _answered, progress)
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
    if options.recipe == "deep" or options.transformer_layers:
        fetch_weights(weights_reference(job.encoder), progress)
    with explain_os_errors(f"save a model in {project.models_folder}"), draft_folder(project.models_folder) as draft:
        if project.erasures != erasures:
            raise RubricatorError("Documents were erased while the training was being prepared. Train again.")
        job.save(draft)
        try:
            trainer.run(draft, progress, low_priority=low_priority, is_long=options.recipe != "quick")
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


def encoder_warning(project: Project, files: EncoderFiles) -> str:
    """Why this encoder does not suit the project's documents, or runs slowly, if it does."""
    return script_warning(Splitter(files.tokenizer), project.documents.sample_texts(200, 500)) or int8_warning(files)


def snapshot(project: Project, options: TrainOptions) -> Job:
    examples = [] if options.names_only else _answered(project, _examples(project, options))
    tree, single_label = project.tree(), project.single_label
    if not tree:
        raise RubricatorError("The project has no labels to learn. Add some, or import a file that has them.")
    options.check(single_label, len(examples))
    corpus_size = _VOCABULARY_SAMPLE if options.glove else (CORPUS_SAMPLE, _CORPUS_TEXT_CHARACTERS)
    usual = project.pinned_encoder if options.recipe == "quick" else encoder_to_tune(project)
    encoder = encoder_reference(options.encoder) if options.encoder else usual
    return Job(
        model_id=new_model_id(),
        options=options,
        single_label=single_label,
        labels=list(tree),
        examples=examples,
        corpus=project.documents.sample_texts(*corpus_size),
        encoder=encoder,
        cache_folder=str(project.cache_folder),
        seeds=[] if options.recipe == "paper" else _seeds(project),
        words=[
            TaughtWord(label.id, *word)
            for label in tree
            for word in words_of(label).items()
            if options.recipe != "paper"
        ],
        base=base_for(project, encoder) if options.recipe == "quick" else None,
    )


def _answered(project: Project, document_ids: list[int]) -> list[Example]:
    reviewed = project.documents.many(document_ids)
    tree, single_label, examples = project.tree(), project.single_label, []
    imports_are_random = not project.documents.any_imported_draws()
    for document in reviewed:
        # With one label a document, a dispute or a mere refusal leaves no label known to be right.
        is_refusal = document.review and document.review.is_partial and not document.labels
        if document.review and not (single_label and (document.disputed or is_refusal)):
            review = document.review.apart_from(document.disputed)
            examples.append(
                Example(
                    document.text,
                    sorted(review.yes),
                    sorted(review.unknown_labels(tree)),
                    document.id,
                    review.is_partial,
                    review.is_answer + review.is_random_sample(imports_are_random),
                )
            )
    return examples


def with_corpus_vectors(project: Project, job: Job, progress: Progress, *, encode: bool) -> Job:
    """A quick job learns from the unlabelled documents: those that are encoded, or with `encode`, a full sample."""
    if job.options.recipe != "quick":
        return job
    files = fetch_encoder(job.encoder, progress)
    if encode:
        sample = project.documents.sample(CORPUS_VECTORS)
        vectors = project.vectors.many(sample, files.fingerprint())
        if len(vectors) < len(sample):
            vectors = Embedder(project, Encoder(files, allow_cuda=job.options.device != "cpu")).vectors(
                sample, progress
            )
    else:
        vectors = project.vectors.many(project.vectors.sample(CORPUS_VECTORS), files.fingerprint())
    return replace(job, corpus_vectors=np.array([vectors[each] for each in sorted(vectors)], np.float32))


def _seeds(project: Project) -> list[Example]:
    """Every retrain reads them, so the labels share an allowance of text. A person's answer overrules a seed."""
    by_label, tree, seeds = project.labels.seeds(), project.tree(), []
    for label_id, document_ids in by_label.items():
        ids = random.Random(0).sample(document_ids, len(document_ids))
        texts, reviews = project.documents.openings(ids, _CORPUS_TEXT_CHARACTERS), project.documents.reviews(ids)
        allowance = _SEED_CHARACTERS / len(by_label)
        for number, (each, text) in enumerate(texts.items()):
            review = reviews.get(each)
            is_refused = review is not None and review.says_no_to(label_id, tree)
            if not is_refused and (allowance > 0 or number < _FEWEST_SEEDS):
                seeds.append(Example(text, [label_id], document_id=each))
                allowance -= len(text)
    return seeds


def _examples(project: Project, options: TrainOptions) -> list[int]:
    """Past the most that it may take, the answers made here come first, and then a random sample of the rest."""
    documents, most = project.documents, options.most_examples or MOST_EXAMPLES
    if documents.counts().reviewed <= most:
        return documents.ids(State.REVIEWED)
    drawn = documents.draw(most, State.REVIEWED, random.Random(0))
    return list(dict.fromkeys([*documents.answered_here(most), *drawn]))[:most]
