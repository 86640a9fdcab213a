"""The key that a document shares with its copies. It follows the text, the columns and the choice of context."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, null, select

from rubricator.core.domain.context import CONTEXT_COLUMNS, context_of
from rubricator.core.domain.copies import folded
from rubricator.core.store.id_arrays import among, id_array
from rubricator.core.store.question_scope import of_question
from rubricator.core.store.rows import read_setting, text_hash
from rubricator.core.store.schema import documents
from rubricator.core.util.progress import Progress, in_steps, silent

_AT_ONCE = 2000


def copy_key(text: str, meta: Mapping[str, Any], columns: Sequence[str]) -> int:
    context = context_of(meta, columns) if columns else ""
    return text_hash(json.dumps(context.casefold()) + folded(text) if context else folded(text))


def read_context_columns(connection: Connection) -> list[str]:
    return list(read_setting(connection, CONTEXT_COLUMNS) or ())


def refresh_copy_keys(
    connection: Connection, document_ids: Sequence[int] | None = None, progress: Progress = silent
) -> None:
    """Of those documents, or of all the question's."""
    columns = read_context_columns(connection)
    own = select(documents.c.id).where(of_question(documents))
    ids = sorted(id_array(connection, own).tolist()) if document_ids is None else document_ids
    query = select(documents.c.id, documents.c.copy_key, documents.c.text, documents.c.meta if columns else null())
    for some in in_steps(ids, "Finding the copies", progress, _AT_ONCE):
        rows = connection.execute(query.where(among(documents.c.id, some))).all()
        stale = [
            (key, each) for each, stored, text, meta in rows if (key := copy_key(text, meta or {}, columns)) != stored
        ]
        if stale:
            connection.exec_driver_sql("UPDATE documents SET copy_key = ? WHERE id = ?", stale)
