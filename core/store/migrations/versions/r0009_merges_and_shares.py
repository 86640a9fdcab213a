"""What was withdrawn, which journal entries are merges, and who has which documents."""

import json

import sqlalchemy as sa
from alembic import op

from rubricator.core.domain.contributions import marks_of

revision = "0009"
down_revision = "0008"

# An entry that is undone has gone the other way.
_OWN_CHANGES = (
    "(SELECT kind, subject, created_at, iif(undone, after, before) AS was, iif(undone, before, after) AS became "
    "FROM journal_changes JOIN journal ON journal.id = journal_changes.entry_id AND NOT is_merge)"
)


def upgrade() -> None:
    _mark_merges()
    _add_contributions()
    _recall_withdrawn_answers()
    _recall_withdrawn_marks()
    _add_handed_out()


def _mark_merges() -> None:
    """Merging two labels has the same verb, but removes one of them."""
    op.add_column("journal", sa.Column("is_merge", sa.Boolean(), nullable=False, server_default="0"))
    op.execute(
        "UPDATE journal SET is_merge = 1 WHERE description GLOB 'Merge *' AND NOT EXISTS "
        "(SELECT 1 FROM journal_changes WHERE entry_id = journal.id AND kind = 'label' AND after IS NULL)"
    )


def _add_contributions() -> None:
    op.create_table(
        "contributions",
        sa.Column("document_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("made_at", sa.Text(), nullable=False),
        sa.Column("edited_at", sa.Text(), nullable=False),
        sa.Column("turns", sa.Integer(), nullable=False),
        sa.Column("displaced", sa.JSON(none_as_null=True)),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name="fk_contributions_document_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("document_id", "kind", "key", "made_at", "edited_at", name="pk_contributions"),
        sqlite_with_rowid=False,
    )


def _recall_withdrawn_answers() -> None:
    """Those that an edit replaced, and those that are undone and could still be redone."""
    op.execute(
        "INSERT OR IGNORE INTO contributions SELECT document_id, 'answer', who, made_at, created_at, 1, NULL FROM ("
        "SELECT json_extract(subject, '$[0]') AS document_id, json_extract(subject, '$[1]') AS who, created_at, "
        "json_extract(was, '$.made_at') AS made_at, json_extract(became, '$.made_at') AS next_made_at "
        f"FROM {_OWN_CHANGES} WHERE kind = 'review' AND was IS NOT NULL) AS gone "
        "WHERE made_at IS NOT NULL AND made_at IS NOT next_made_at AND document_id IN (SELECT id FROM documents) "
        "AND NOT EXISTS (SELECT 1 FROM reviews "
        "WHERE reviews.document_id = gone.document_id AND annotator = who AND reviews.made_at = gone.made_at)"
    )


def _recall_withdrawn_marks() -> None:
    connection = op.get_bind()
    edits = connection.exec_driver_sql(
        f"SELECT document_id, created_at, was, became, flagged, note FROM {_OWN_CHANGES} "
        "JOIN marks ON document_id = CAST(subject AS INTEGER) WHERE kind = 'marks' ORDER BY created_at"
    )
    gone = {
        (document_id, str(item.kind), item.key): edited_at
        for document_id, edited_at, was, became, flagged, note in edits
        for item in marks_of(*json.loads(was)).keys() - marks_of(*json.loads(became)) - marks_of(flagged, note).keys()
    }
    rows = [(*item, *record) for item, edited_at in gone.items() for record in (("", 0), (edited_at, 1))]
    if rows:
        connection.exec_driver_sql("INSERT INTO contributions VALUES (?, ?, ?, '', ?, ?, NULL)", rows)


def _add_handed_out() -> None:
    op.create_table(
        "handed_out",
        sa.Column("document_id", sa.Integer(), nullable=False),
        sa.Column("annotator", sa.Text(), nullable=False),
        sa.Column("drawn_from_all", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name="fk_handed_out_document_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("document_id", "annotator", name="pk_handed_out"),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT INTO handed_out SELECT id, '', NOT EXISTS (SELECT 1 FROM machine_labels) FROM documents WHERE id IN "
        "(SELECT value FROM json_each((SELECT value FROM settings WHERE key = 'handed_out')))"
    )
    op.execute("DELETE FROM settings WHERE key = 'handed_out'")
