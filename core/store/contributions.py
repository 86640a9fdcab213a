"""Keeping the ledger of contributions as people edit, undo and redo.

These writes are outside the journal, since an undo is itself news to the other copies. A merge's are inside it.
"""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, insert, select

from rubricator.core.domain.contributions import Contribution, ContributionKind, Item, Ledger, marks_of
from rubricator.core.store.changes import Change
from rubricator.core.store.id_arrays import among
from rubricator.core.store.rows import PRESENT_BY_ID
from rubricator.core.store.schema import contributions, documents


def read_contributions(connection: Connection, document_ids: Sequence[int]) -> dict[int, list[Contribution]]:
    found = defaultdict(list)
    for document_id, *fields in connection.execute(
        select(contributions).where(among(contributions.c.document_id, document_ids))
    ):
        found[document_id].append(Contribution(*fields))
    return found


def documents_with_contributions(connection: Connection) -> list[int]:
    query = select(documents.c.id).where(PRESENT_BY_ID, documents.c.id.in_(select(contributions.c.document_id)))
    return list(connection.scalars(query))


def track_contributions(connection: Connection, edited_at: str, made: Sequence[Change]) -> None:
    """For changes that a person's own edit has just made, or taken back."""
    tracked = [(change.document_id or 0, change) for change in made if change.kind in ("review", "marks", "sentiment")]
    if not tracked:
        return
    recorded = read_contributions(connection, [document_id for document_id, _ in tracked])
    ledgers = defaultdict(Ledger, {document_id: Ledger(found) for document_id, found in recorded.items()})
    for document_id, change in tracked:
        if change.kind == "marks":
            _track_marks(ledgers[document_id], edited_at, change)
        elif change.before or document_id in ledgers:
            _track_answer(ledgers[document_id], edited_at, change)
    rows = [vars(each) | {"document_id": owner} for owner, ledger in ledgers.items() for each in ledger.altered()]
    if rows:
        connection.execute(insert(contributions).prefix_with("OR REPLACE"), rows)


def _track_answer(ledger: Ledger, edited_at: str, change: Change) -> None:
    item = Item(ContributionKind.ANSWER if change.kind == "review" else ContributionKind.SENTIMENT, change.subject[1])
    before, after = (review and review.get("made_at", "") for review in (change.before, change.after))
    if before == after:  # an edit to the labels has carried it over
        return
    if before is not None and not (gone := ledger.get(item, before, edited_at)).withdraws:
        ledger.turn(gone)
    for each in ledger.withdrawals(item):
        if each.made_at == after:
            ledger.turn(each)


def _track_marks(ledger: Ledger, edited_at: str, change: Change) -> None:
    before, after = marks_of(*change.before), marks_of(*change.after)
    ledger.assume(before)
    for item in before.keys() - after.keys():
        for each in ledger.in_force(item):
            ledger.turn(ledger.get(item, each.made_at, edited_at))
    for item in after.keys() - before.keys():
        # An undo or a redo restores those that the same edit withdrew, whoever made them.
        restored = [each for each in ledger.withdrawals(item) if each.edited_at == edited_at]
        for each in restored:
            ledger.turn(each)
        if not (restored and ledger.in_force(item)):
            ledger.put(ledger.get(item, edited_at, edited_at))
