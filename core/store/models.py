"""The project's models, and what they suggest. Nothing here is a decision, so nothing here is journalled."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
from sqlalchemy import delete, exists, func, insert, select

from rubricator.core.inference.suggestion import Suggestion
from rubricator.core.store.database import Database, chunks
from rubricator.core.store.rows import PRESENT, PRESENT_BY_ID, read_setting, write_setting
from rubricator.core.store.schema import documents, models, predictions, suggestions

_SCORE_TYPE = "<f4"


@dataclass(frozen=True)
class ModelInfo:
    id: str  # also the name of its folder
    number: int
    created_at: str
    head: str
    recipe: str
    examples: int
    entry_id: int  # the last journal entry that it learned from
    label_ids: list[int]

    def summary(self) -> dict[str, str | int]:
        return {
            "id": self.id,
            "number": self.number,
            "model": self.head,
            "recipe": self.recipe,
            "examples": self.examples,
        }


class ModelStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def active(self) -> ModelInfo | None:
        with self._database.read() as connection:
            active_id = read_setting(connection, "active_model")
            row = connection.execute(select(models).where(models.c.id == active_id)).first()
        return ModelInfo(*row) if row else None

    def add_and_activate(
        self, model_id: str, head: str, recipe: str, examples: int, entry_id: int, label_ids: list[int]
    ) -> ModelInfo:
        with self._database.write() as connection:
            number = (connection.scalar(select(func.max(models.c.number))) or 0) + 1
            created_at = datetime.now(UTC).isoformat(timespec="seconds")
            model = ModelInfo(model_id, number, created_at, head, recipe, examples, entry_id, label_ids)
            connection.execute(insert(models).values(vars(model)))
            write_setting(connection, "active_model", model_id)
        return model

    def save_suggestions(self, model: ModelInfo, by_document: Mapping[int, Suggestion]) -> None:
        """Replaces what any model suggested for these documents. Those deleted meanwhile are passed over."""
        with self._database.write() as connection:
            ids = connection.scalars(select(documents.c.id).where(documents.c.id.in_(by_document))).all()
            if not ids:
                return
            connection.execute(delete(predictions).where(predictions.c.document_id.in_(ids)))
            scored = [{"document_id": each, "scores": _pack(by_document[each], model.label_ids)} for each in ids]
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
        found = {}
        with self._database.read() as connection:
            for some in chunks(document_ids):
                suggested = defaultdict(list)
                ranked = (
                    select(suggestions).where(suggestions.c.document_id.in_(some)).order_by(suggestions.c.score.desc())
                )
                for row in connection.execute(ranked):
                    suggested[row.document_id].append(row.label_id)
                query = select(predictions, models.c.label_ids).join(models).where(predictions.c.document_id.in_(some))
                for row in connection.execute(query):
                    scores = dict(zip(row.label_ids, np.frombuffer(row.scores, _SCORE_TYPE).tolist(), strict=True))
                    found[row.document_id] = Suggestion(row.model_id, scores, tuple(suggested[row.document_id]))
        return found

    def unscored(self, model_id: str, *, after: int = 0, limit: int) -> list[int]:
        """The backlog: documents with no score from this model. It needs no job table, so it survives a crash."""
        scored = exists().where(predictions.c.document_id == documents.c.id, predictions.c.model_id == model_id)
        query = select(documents.c.id).where(PRESENT_BY_ID, documents.c.id > after, ~scored)
        with self._database.read() as connection:
            return list(connection.scalars(query.order_by(documents.c.id).limit(limit)))

    def count_scored(self, model_id: str) -> int:
        query = select(func.count()).select_from(predictions).join(documents).where(predictions.c.model_id == model_id)
        with self._database.read() as connection:
            return connection.scalar(query.where(PRESENT)) or 0


def _pack(suggestion: Suggestion, label_ids: list[int]) -> bytes:
    return np.array([suggestion.scores[label_id] for label_id in label_ids], _SCORE_TYPE).tobytes()
