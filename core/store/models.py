"""The project's models, and what they suggest. Nothing here is a decision, so nothing here is journalled."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, update

from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.documents import State
from rubricator.core.domain.label_remapping import LabelRemapper
from rubricator.core.domain.labels import Label, LabelTree
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.manifest import Manifest
from rubricator.core.store.database import Database, chunks, record
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.question_scope import of_question, question_of
from rubricator.core.store.rows import PRESENT_BY_ID, of_own_document, read_setting, read_tree, write_setting
from rubricator.core.store.sampling import shuffled_after, shuffled_head
from rubricator.core.store.schema import documents, journal, models, predictions, reviews, suggestions

ACTIVE_MODEL = "active_model"  # a setting
_SCORE_TYPE = "<f4"
_LEAST_SCORE = 1e-30  # ONNX Runtime rounds a very small sigmoid to zero
_MOST_RANKED = 50_000
_MODELS = select(*(each for each in models.c if each is not models.c.question_id))


@dataclass(frozen=True)
class ModelInfo:
    id: str  # also the name of its folder
    number: int
    created_at: str
    head: str
    recipe: str
    examples: int
    entry_id: int  # the journal entry of the newest answer that it learned from
    label_ids: list[int]
    parent_ids: list[int | None] = field(default_factory=list)
    pinned: bool = field(default=False, compare=False)
    basis: str | None = None
    quality: list[float] | None = field(default=None, compare=False)

    @property
    def has_own_encoder(self) -> bool:
        return self.recipe != "quick"

    def is_base(self, models_folder: Path) -> bool:
        """It is the project's first model, and it has examples though it learned from no document here."""
        if self.number != 1 or self.entry_id or not self.examples:
            return False
        held_out = HeldOutScores.load(models_folder / self.id)
        return held_out is not None and not len(held_out.examples)

    def remapper(self, tree: LabelTree, single_label: bool) -> LabelRemapper:
        return _remapper(tuple(zip_longest(self.label_ids, self.parent_ids)), tree, single_label)

    def summary(self) -> dict[str, str | int]:
        return {
            "id": self.id,
            "number": self.number,
            "model": self.head,
            "recipe": self.recipe,
            "examples": self.examples,
        }


class TrainedJob(Protocol):
    """What the store records of a `training.job.Job`."""

    @property
    def model_id(self) -> str: ...
    @property
    def labels(self) -> list[Label]: ...
    def record(self) -> tuple[str, str, int, str | None]: ...


class ModelStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def active(self) -> ModelInfo | None:
        with self._database.read() as connection:
            active_id = read_setting(connection, ACTIVE_MODEL)
            row = connection.execute(_MODELS.where(models.c.id == active_id)).first()
        return ModelInfo(*row) if row else None

    def replace_active(self, expected: ModelInfo | None, model: ModelInfo) -> bool:
        """Activates the model, unless someone has put another in place of `expected`. Returns whether it did."""
        with self._database.write() as connection:
            active = select(models.c.id).where(models.c.id == read_setting(connection, ACTIVE_MODEL))
            if unchanged := connection.scalar(active) == (expected and expected.id):
                write_setting(connection, ACTIVE_MODEL, model.id)
                record(connection, ChangeSet(models=True))
        return bool(unchanged)

    def learned_undone_answers(self, model: ModelInfo) -> bool:
        """Undo takes the newest answers first, so only the newest that it learned from need be looked for."""
        done = exists().where(journal.c.id == model.entry_id, ~journal.c.undone)
        effective = exists().where(reviews.c.entry_id == model.entry_id)  # a new project's answers have no journal
        return bool(model.entry_id) and not self._database.scalar(select(done | effective))

    def all(self) -> list[ModelInfo]:
        """Newest first, pruned ones too."""
        own = _MODELS.where(of_question(models))
        return [ModelInfo(*row) for row in self._database.rows(own.order_by(models.c.number.desc()))]

    def add(self, job: TrainedJob, entry_id: int) -> ModelInfo:
        """A model that took long to train starts pinned."""
        head, recipe, examples, basis = job.record()
        return self._add(job.model_id, (head, recipe, examples, entry_id), job.labels, recipe != "quick", basis)

    def adopt(self, manifest: Manifest, entry_id: int) -> ModelInfo:
        """One that was trained elsewhere. It starts pinned, since the project cannot make it again."""
        training = (manifest.head, manifest.recipe, manifest.examples, entry_id)
        return self._add(manifest.id, training, manifest.labels, pinned=True, basis=None)

    def _add(
        self, model_id: str, training: tuple[str, str, int, int], labels: list[Label], pinned: bool, basis: str | None
    ) -> ModelInfo:
        label_ids, parent_ids = [label.id for label in labels], [label.parent_id for label in labels]
        with self._database.write() as connection:
            number = (connection.scalar(select(func.max(models.c.number)).where(of_question(models))) or 0) + 1
            created_at = datetime.now(UTC).isoformat(timespec="seconds")
            model = ModelInfo(model_id, number, created_at, *training, label_ids, parent_ids, pinned, basis)
            connection.execute(insert(models).values(vars(model) | {"question_id": question_of(connection)}))
            record(connection, ChangeSet(models=True))
        return model

    def update(self, model: ModelInfo, **fields: Any) -> ModelInfo:
        """Takes `pinned` or `quality`."""
        with self._database.write() as connection:
            connection.execute(update(models).where(models.c.id == model.id).values(fields))
            record(connection, ChangeSet(models=True))
        return replace(model, **fields)

    def give_up(self, model_ids: Collection[str]) -> None:
        """Before their folders are deleted. They then count as pruned, and none of them is active."""
        with self._database.write() as connection:
            connection.execute(update(models).where(models.c.id.in_(model_ids)).values(pinned=False))
            if read_setting(connection, ACTIVE_MODEL) in model_ids:
                write_setting(connection, ACTIVE_MODEL, None)
            record(connection, ChangeSet(models=True))

    def surest(self) -> dict[int, tuple[int, float]]:
        """For each document with a suggestion, its surest label as the model knew it, and its confidence."""
        query = select(*suggestions.c["document_id", "label_id"], predictions.c.confidence).join(predictions)
        query = query.where(of_own_document(predictions))
        with self._database.read() as connection:
            return {
                row.document_id: (row.label_id, row.confidence)
                for row in connection.execute(query.order_by(suggestions.c.score))
            }

    def save_suggestions(self, model: ModelInfo, by_document: Mapping[int, Suggestion]) -> None:
        """Replaces what any model suggested for these documents. Those deleted meanwhile are passed over."""
        with self._database.write() as connection:
            ids = connection.scalars(select(documents.c.id).where(documents.c.id.in_(by_document))).all()
            if not ids:
                return
            connection.execute(delete(predictions).where(predictions.c.document_id.in_(ids)))
            scored = [
                {
                    "document_id": each,
                    "scores": _pack(by_document[each], model.label_ids),
                    "confidence": by_document[each].confidence,
                }
                for each in ids
            ]
            connection.execute(insert(predictions).values(model_id=model.id), scored)
            suggested = [
                {"document_id": each, "label_id": label_id, "score": by_document[each].scores[label_id]}
                for each in ids
                for label_id in by_document[each].labels
            ]
            if suggested:
                connection.execute(insert(suggestions), suggested)

    def suggestions(self, document_ids: Sequence[int]) -> dict[int, Suggestion]:
        """The latest for each document that has one, from whichever model made it."""
        with self._database.read() as connection:
            return read_suggestions(connection, document_ids)

    def scores(self, document_ids: Sequence[int], label_ids: Sequence[int]) -> NDArray[np.float32]:
        """The same as a matrix, [documents, labels], with a zero only where there is none."""
        matrix = np.zeros((len(document_ids), len(label_ids)), np.float32)
        place = {each: row for row, each in enumerate(document_ids)}
        with self._database.read() as connection:
            reader_for, by_model = _readers(connection), defaultdict(list)
            for row in connection.execute(select(predictions).where(predictions.c.document_id.in_(document_ids))):
                by_model[row.model_id].append(row)
            for model_id, rows in by_model.items():
                (known, remapper), ids = reader_for(model_id), [row.document_id for row in rows]
                if remapper.changes_nothing:
                    stored = np.frombuffer(b"".join(row.scores for row in rows), _SCORE_TYPE).reshape(len(rows), -1)
                    column = {label_id: number for number, label_id in enumerate(known)}
                    padded = np.pad(stored, ((0, 0), (0, 1)), constant_values=np.nan)  # for labels that it lacks
                    found = padded[:, [column.get(each, -1) for each in label_ids]]
                else:
                    followed = read_suggestions(connection, ids)
                    found = np.array([[followed[one].scores.get(each, np.nan) for each in label_ids] for one in ids])
                matrix[[place[each] for each in ids]] = np.nan_to_num(np.maximum(found, _LEAST_SCORE))
        return matrix

    def unscored(self, model_id: str, *, after: int = 0, limit: int) -> list[int]:
        """The backlog: documents with no score from this model. It needs no job table, so it survives a crash.

        They come shuffled, the same way each time, so that those scored so far are a fair sample of the corpus.
        """
        with self._database.read() as connection:
            return shuffled_after(connection, after, limit, ~_scored_by(model_id))

    def unscored_among(self, model_id: str, document_ids: Sequence[int]) -> list[int]:
        query = select(documents.c.id).where(PRESENT_BY_ID, documents.c.id.in_(document_ids), ~_scored_by(model_id))
        return self._database.scalars(query)

    def sample(self, limit: int, state: State | None = None) -> list[int]:
        """The head of that shuffled order, as far as any model has scored it."""
        with self._database.read() as connection:
            return shuffled_head(connection, limit, state, predictions)

    def least_sure(self, model_id: str, limit: int) -> list[int]:
        """Among the first `_MOST_RANKED` documents that this model has scored."""
        own = select(*predictions.c["document_id", "confidence"]).where(predictions.c.model_id == model_id)
        some = own.limit(_MOST_RANKED).subquery()
        query = select(some.c.document_id).order_by(some.c.confidence.nulls_last()).limit(limit)
        return self._database.scalars(query)

    def scored(self) -> Ids:
        """By any model, in any question."""
        return self._database.ids(select(predictions.c.document_id))

    def count_scored(self, model_id: str) -> int:
        query = select(func.count()).select_from(predictions).join(documents).where(predictions.c.model_id == model_id)
        return self._database.scalar(query.where(PRESENT_BY_ID)) or 0


def read_suggestions(connection: Connection, document_ids: Sequence[int]) -> dict[int, Suggestion]:
    """In the terms of today's tree."""
    reader_for = _readers(connection)
    found = {}
    for some in chunks(document_ids):
        suggested = defaultdict(list)
        for row in connection.execute(select(suggestions).where(suggestions.c.document_id.in_(some))):
            suggested[row.document_id].append(row.label_id)
        for row in connection.execute(select(predictions).where(predictions.c.document_id.in_(some))).all():
            label_ids, remapper = reader_for(row.model_id)
            scores = dict(zip(label_ids, np.frombuffer(row.scores, _SCORE_TYPE).tolist(), strict=True))
            found[row.document_id] = remapper.suggestion(
                Suggestion.ranked(row.model_id, scores, suggested[row.document_id])
            )
    return found


@lru_cache(maxsize=8)
def _remapper(parents: tuple[tuple[int, int | None], ...], tree: LabelTree, single_label: bool) -> LabelRemapper:
    return LabelRemapper(dict(parents), tree, single_label)


def _readers(connection: Connection) -> Callable[[str], tuple[list[int], LabelRemapper]]:
    """From a model's id to the labels of its scores, and what carries those to today's tree."""
    tree, single_label = read_tree(connection), read_setting(connection, "single_label")

    @cache
    def reader_for(model_id: str) -> tuple[list[int], LabelRemapper]:
        model = ModelInfo(*connection.execute(_MODELS.where(models.c.id == model_id)).one())
        return model.label_ids, model.remapper(tree, single_label)

    return reader_for


def _scored_by(model_id: str) -> ColumnElement[bool]:
    return exists().where(predictions.c.document_id == documents.c.id, predictions.c.model_id == model_id)


def _pack(suggestion: Suggestion, label_ids: list[int]) -> bytes:
    return np.array([suggestion.scores[label_id] for label_id in label_ids], _SCORE_TYPE).tobytes()
