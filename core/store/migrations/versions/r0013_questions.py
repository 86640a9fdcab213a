"""Several questions. All that a project holds so far belongs to its first."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "questions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("uid", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("columns", sa.JSON(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_questions"),
        sqlite_autoincrement=True,
    )
    op.execute("INSERT INTO questions VALUES (1, '', '', '[]', 0)")
    for table in ("documents", "labels", "label_pasts", "statuses", "journal_changes"):
        op.add_column(table, _question())
    op.add_column("journal", sa.Column("question_id", sa.Integer(), server_default="1"))
    with op.batch_alter_table("models") as models:
        models.add_column(_question())
        models.drop_constraint("uq_models_number")
        models.create_unique_constraint("uq_models_question_id", ["question_id", "number"])
    for name, table, columns in (
        ("ix_documents_queue", "documents", ["removed", "question_id", "state"]),
        ("ix_documents_copies", "documents", ["copy_key", "removed", "state", "question_id"]),
        ("ix_statuses_status", "statuses", ["status", "question_id"]),
    ):
        op.drop_index(name, table)
        op.create_index(name, table, columns)
    op.drop_table("tallies")  # they are counted afresh after every upgrade
    op.create_table(
        "tallies",
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("question_id", "name", name="pk_tallies"),
    )
    op.create_table(
        "row_documents",
        sa.Column("row_id", sa.Integer(), nullable=False),
        sa.Column("document_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["row_id"], ["source_rows.id"], "fk_row_documents_row_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["document_id"], ["documents.id"], "fk_row_documents_document_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("row_id", "document_id", name="pk_row_documents"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_row_documents_document_id", "row_documents", ["document_id"])
    op.create_table(
        "import_ranges",
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("first_id", sa.Integer(), nullable=False),
        sa.Column("last_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("import_id", "question_id", name="pk_import_ranges"),
    )


def _question() -> sa.Column[int]:
    return sa.Column("question_id", sa.Integer(), nullable=False, server_default="1")
