"""The models that may have learned from erased documents. Models learn from unlabelled documents too."""

from collections.abc import Collection
from pathlib import Path

from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.store.database import Database
from rubricator.core.store.models import ModelInfo, ModelStore
from rubricator.core.store.question_scope import in_every_question
from rubricator.core.util.files import remove


def models_to_delete(
    store: ModelStore, models_folder: Path, since: str | None, document_ids: Collection[int]
) -> list[ModelInfo]:
    """Those made since the first of the documents came, and any that lists one as an example, whatever its date."""

    def has_learned(model: ModelInfo) -> bool:
        if since is not None and model.created_at[:19] >= since:
            return not model.is_base(models_folder)
        held_out = HeldOutScores.load(models_folder / model.id)
        return held_out is not None and any(each in document_ids for each in held_out.examples.tolist())

    return [model for model in store.all() if (models_folder / model.id).exists() and has_learned(model)]


def model_stores(database: Database) -> list[ModelStore]:
    """Of every question, removed ones too."""
    with database.read() as connection:
        return [ModelStore(database.for_question(each)) for each in in_every_question(connection)]


def delete_models(database: Database, models_folder: Path, since: str | None, document_ids: Collection[int]) -> None:
    """With any folder that the project does not list, such as the job of a run that was killed."""
    kept = set[str]()
    for store in model_stores(database):
        deleted = {model.id for model in models_to_delete(store, models_folder, since, document_ids)}
        store.give_up(deleted)
        kept |= {model.id for model in store.all()} - deleted
    for folder in list(models_folder.glob("*")):
        if folder.name not in kept:
            remove(folder)
