"""Retraining a project: snapshot its decisions, train, publish the model, and switch to it."""

import tempfile
import uuid
from datetime import UTC, datetime
from pathlib import Path

from rubricator.core.documents import State
from rubricator.core.errors import RubricatorError, explain_os_errors
from rubricator.core.inference.coverage import script_warning
from rubricator.core.inference.encoder_files import EncoderFiles, encoder_reference
from rubricator.core.inference.fetching import fetch_encoder, fetch_weights
from rubricator.core.inference.splitter import Splitter
from rubricator.core.progress import Progress, silent
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.job import MODEL_FOLDER, Example, Job
from rubricator.core.training.options import TrainOptions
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
    if options.recipe != "paper":
        fetch_encoder(job.encoder, progress)
    if options.recipe == "deep" or options.transformer_layers:
        fetch_weights(job.encoder, progress)
    with explain_os_errors(f"save a model in {project.models_folder}"):
        project.models_folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=project.models_folder) as draft:
            job.save(Path(draft))
            trainer.run(Path(draft), progress)
            (Path(draft) / MODEL_FOLDER).rename(project.models_folder / job.model_id)
    if options.encoder:
        project.set_setting("encoder", job.encoder)
    label_ids, parent_ids = [label.id for label in job.labels], [label.parent_id for label in job.labels]
    return project.models.add_and_activate(
        job.model_id, job.head, job.options.recipe, len(job.examples), entry_id, label_ids, parent_ids
    )


def encoder_warning(project: Project, files: EncoderFiles) -> str:
    """Why this encoder does not suit the project's documents, if it does not."""
    return script_warning(Splitter(files.tokenizer), project.documents.sample_texts(200, 500))


def snapshot(project: Project, options: TrainOptions) -> Job:
    reviewed = [] if options.names_only else project.documents.many(project.documents.ids(State.REVIEWED))
    tree = project.tree()
    if not tree:
        raise RubricatorError("The project has no labels to learn. Add some, or import a file that has them.")
    options.check(project.single_label, len(reviewed))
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
        corpus=project.documents.sample_texts(CORPUS_SAMPLE, _CORPUS_TEXT_CHARACTERS),
        encoder=encoder_reference(options.encoder) if options.encoder else project.encoder,
        cache_folder=str(project.cache_folder),
    )
