"""Several questions, and the sentiment of each label. All that a project holds so far is its first question's."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    _add_questions()
    _add_sentiments()


def _add_questions() -> None:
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


def _add_sentiments() -> None:
    _create_for_documents(
        "sentiments",
        ("annotator", "label_id"),
        sa.Column("annotator", sa.Text(), nullable=False),
        sa.Column("label_id", sa.Integer(), nullable=False),
        sa.Column("sentiment", sa.Text(), nullable=False),
        sa.Column("drawn_at_random", sa.Boolean(), nullable=False),
        sa.Column("imported", sa.Boolean(), nullable=False),
        sa.Column("entry_id", sa.Integer(), nullable=False),
        sa.Column("made_at", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["label_id"], ["labels.id"], name="fk_sentiments_label_id"),
    )
    op.create_index("ix_sentiments_label_id", "sentiments", ["label_id"])
    _create_for_documents(
        "machine_sentiments",
        ("label_id",),
        sa.Column("label_id", sa.Integer(), nullable=False),
        sa.Column("chances", sa.Integer(), nullable=False),
        sa.Column("basis", sa.Integer(), nullable=False),
        sa.Column("clause_start", sa.Integer(), nullable=False),
        sa.Column("clause_end", sa.Integer(), nullable=False),
        with_rowid=False,
    )
    _create_for_documents(
        "sentiment_features",
        ("label_id",),
        sa.Column("label_id", sa.Integer(), nullable=False),
        sa.Column("features", sa.LargeBinary(), nullable=False),
    )


def _create_for_documents(
    name: str, keys: tuple[str, ...], *parts: sa.schema.SchemaItem, with_rowid: bool = True
) -> None:
    op.create_table(
        name,
        sa.Column("document_id", sa.Integer(), nullable=False),
        *parts,
        sa.ForeignKeyConstraint(["document_id"], ["documents.id"], name=f"fk_{name}_document_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("document_id", *keys, name=f"pk_{name}"),
        sqlite_with_rowid=with_rowid,
    )
