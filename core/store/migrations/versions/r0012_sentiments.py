"""The sentiment of each label: people's, and apart from them the machine's."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    _create(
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
    _create(
        "machine_sentiments",
        ("label_id",),
        sa.Column("label_id", sa.Integer(), nullable=False),
        sa.Column("chances", sa.Integer(), nullable=False),
        sa.Column("basis", sa.Integer(), nullable=False),
        sa.Column("clause_start", sa.Integer(), nullable=False),
        sa.Column("clause_end", sa.Integer(), nullable=False),
        with_rowid=False,
    )
    _create(
        "sentiment_features",
        ("label_id",),
        sa.Column("label_id", sa.Integer(), nullable=False),
        sa.Column("features", sa.LargeBinary(), nullable=False),
    )


def _create(name: str, keys: tuple[str, ...], *parts: sa.schema.SchemaItem, with_rowid: bool = True) -> None:
    op.create_table(
        name,
        sa.Column("document_id", sa.Integer(), nullable=False),
        *parts,
        sa.ForeignKeyConstraint(["document_id"], ["documents.id"], name=f"fk_{name}_document_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("document_id", *keys, name=f"pk_{name}"),
        sqlite_with_rowid=with_rowid,
    )
