"""The texts that many documents have, or that are set aside."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import func, select

from rubricator.core.domain.copies import folded
from rubricator.core.domain.documents import State
from rubricator.core.store.database import Database, pulsing
from rubricator.core.store.id_arrays import parse_ids
from rubricator.core.store.question_scope import of_question
from rubricator.core.store.rows import DELETED
from rubricator.core.store.schema import documents
from rubricator.core.util.progress import Progress, Step, in_steps

_STAGE = "Looking for non-answers"


class Spelling(NamedTuple):
    text: str
    ids: list[int]
    is_set_aside: bool
    reviewed: int


def stock_texts(database: Database, short: int, is_wanted: Callable[[str], bool], progress: Progress) -> list[Spelling]:
    """Those that are repeated or set aside, and the `short` ones that are wanted. It reads the whole project."""
    repeated = select(documents.c.text_hash).group_by(documents.c.text_hash).having(func.count() > 1).correlate(None)
    is_candidate = (
        documents.c.text_hash.in_(repeated) | (func.length(documents.c.text) <= short) | documents.c.set_aside
    )
    reviewed = func.count().filter(documents.c.state == State.REVIEWED)
    query = select(documents.c.text, func.group_concat(documents.c.id), documents.c.set_aside, reviewed)
    query = query.where(~DELETED, of_question(documents), is_candidate).group_by(
        documents.c.text, documents.c.set_aside
    )
    with database.read() as connection, pulsing(connection, lambda: progress(Step(_STAGE))):
        rows = connection.execute(query).all()
    counts = Counter[str]()
    for some in in_steps(rows, _STAGE, progress):
        for text, ids, _, _ in some:
            counts[folded(text)] += ids.count(",") + 1
    return [
        Spelling(text, parse_ids(ids).tolist(), is_set_aside, reviewed)
        for some in in_steps(rows, _STAGE, progress)
        for text, ids, is_set_aside, reviewed in some
        if is_set_aside or counts[folded(text)] > 1 or is_wanted(text)
    ]
