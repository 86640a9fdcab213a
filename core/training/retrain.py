"""Retraining a project: snapshot its decisions, train, publish the model, and switch to it."""

import random
import tempfile
import uuid
from datetime import UTC, datetime
from pathlib import Path

from rubricator.core.documents import State
from rubricator.core.errors import RubricatorError, explain_os_errors
from rubricator.core.inference.encoder_files import fetch_encoder
from rubricator.core.progress import Progress, silent
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.job import MODEL_FOLDER, Example, Job, TrainOptions
from rubricator.core.training.process import TrainerProcess

CORPUS_SAMPLE = 2000
_CORPUS_TEXT_CHARACTERS = 20_000


def retrain(
    project: Project, trainer: TrainerProcess, options: TrainOptions | None = None, progress: Progress = silent
) -> ModelInfo:
    """The project changes only in the last step, so a failure or a cancellation leaves it as it was."""
    options = options or TrainOptions()
    entry_id = 0 if options.names_only else project.documents.last_entry_id()
    job = snapshot(project, options)
    trainer.start()
    fetch_encoder(job.encoder, progress)
    with explain_os_errors(f"save a model in {project.models_folder}"):
        project.models_folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=project.models_folder) as draft:
            job.save(Path(draft))
            trainer.run(Path(draft), progress)
            (Path(draft) / MODEL_FOLDER).rename(project.models_folder / job.model_id)
    label_ids = [label.id for label in job.labels]
    return project.models.add_and_activate(
        job.model_id, job.head, job.options.recipe, len(job.examples), entry_id, label_ids
    )


def snapshot(project: Project, options: TrainOptions) -> Job:
    if options.recipe != "quick":
        raise RubricatorError(f"This version has only the quick recipe, not {options.recipe}. Leave out --recipe.")
    reviewed = [] if options.names_only else project.documents.many(project.documents.ids(State.REVIEWED))
    tree = project.tree()
    if not tree:
        raise RubricatorError("The project has no labels to learn. Add some, or import a file that has them.")
    examples = [
        Example(document.text, sorted(document.review.yes), sorted(document.review.unknown_labels(tree)))
        for document in reviewed
        if document.review
    ]
    return Job(
        model_id=f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:6]}",
        options=options,
        single_label=project.single_label,
        labels=list(tree),
        examples=examples,
        corpus=_corpus_sample(project),
        encoder=project.encoder,
        cache_folder=str(project.cache_folder),
    )


def _corpus_sample(project: Project) -> list[str]:
    """The same from one retrain to the next, so that its states stay cached."""
    ids = project.documents.ids()
    chosen = random.Random(0).sample(ids, min(len(ids), CORPUS_SAMPLE))
    texts = {document.id: document.text[:_CORPUS_TEXT_CHARACTERS] for document in project.documents.many(chosen)}
    return [texts[document_id] for document_id in chosen if document_id in texts]
