"""Clearing erased rows out of the settings and the labels' seeds."""

from typing import Any

from sqlalchemy import Connection, delete, select, update

from rubricator.core.store.column_keys import KEYED
from rubricator.core.store.erasure.search import ErasureTargets
from rubricator.core.store.id_arrays import among
from rubricator.core.store.question_scope import in_every_question
from rubricator.core.store.rows import read_documents, read_setting, read_tree, write_setting
from rubricator.core.store.schema import documents, seeds, settings
from rubricator.core.store.setting_names import SPOT_CHECK, UI_STATE


def clear_settings(connection: Connection, targets: ErasureTargets) -> None:
    """Before the documents go."""
    connection.execute(delete(settings).where(settings.c.key == KEYED))  # it quotes a cell, and is made again
    for _ in in_every_question(connection):
        if place := read_setting(connection, UI_STATE):  # the last search may well have been for the person
            queue = place.get("queue", {})
            is_filtered = queue.get("queue", {}).get("filter")
            write_setting(connection, UI_STATE, place | {"filter": {}, "queue": {} if is_filtered else queue})
        if check := read_setting(connection, SPOT_CHECK):
            write_setting(connection, SPOT_CHECK, _spot_check_without(connection, check, targets.documents))
    for label_id, ids in connection.execute(select(seeds)).all():
        left = [each for each in ids if each not in targets.documents]
        connection.execute(update(seeds).where(seeds.c.label_id == label_id).values(document_ids=left))


def _spot_check_without(connection: Connection, saved: dict[str, Any], erased: frozenset[int]) -> dict[str, Any]:
    """An answer stays in the figure, as bare labels. Otherwise erasing the wrong documents would raise it."""
    drawn, tree = [each for each, _ in saved["drawn"] if each in erased], read_tree(connection)
    answers = [
        [each.id, each.review.entry_id, sorted(each.review.yes), sorted(each.review.unknown_labels(tree))]
        for each in read_documents(connection, among(documents.c.id, drawn), deleted_too=True)
        if each.review and each.review.is_whole
    ]
    answers = [*saved.get("erased", ()), *answers]
    unanswered = set(drawn) - {each for each, *_ in answers}
    return saved | {
        "drawn": [pair for pair in saved["drawn"] if pair[0] not in unanswered],
        "population": saved["population"] - len(unanswered),
        "erased": answers,
        "earlier": saved.get("earlier") and _spot_check_without(connection, saved["earlier"], erased),
    }
