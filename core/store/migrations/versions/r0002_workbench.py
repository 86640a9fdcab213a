"""Flags and notes, random draws, merged labels, document vectors, confidence, model history and the search index."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("reviews", sa.Column("drawn_at_random", sa.Boolean(), nullable=False, server_default="0"))
    op.add_column("reviews", sa.Column("came_labelled", sa.Boolean(), nullable=False, server_default="0"))
    op.execute("UPDATE reviews SET came_labelled = 1 WHERE origin = 'import' AND state = 'reviewed'")
    op.create_index("ix_documents_external_id", "documents", ["external_id"])
    _create_for_each_document(
        "marks", sa.Column("flagged", sa.Boolean(), nullable=False), sa.Column("note", sa.Text(), nullable=False)
    )
    _create_for_each_document(
        "vectors",
        sa.Column("encoder", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "heirs",
        sa.Column("label_id", sa.Integer(), nullable=False),
        sa.Column("heir_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("label_id", name="pk_heirs"),
    )
    op.add_column("predictions", sa.Column("confidence", sa.Float()))
    op.execute(
        "UPDATE predictions SET confidence = "
        "(SELECT min(score) FROM suggestions WHERE suggestions.document_id = predictions.document_id)"
    )
    op.create_index("ix_predictions_confidence", "predictions", ["confidence"])
    # No label could be moved in the first format, so a model's labels still have the parents that it knew.
    op.add_column("models", sa.Column("parent_ids", sa.JSON(), nullable=False, server_default="[]"))
    op.execute(
        "UPDATE models SET parent_ids = (SELECT json_group_array((SELECT parent_id FROM labels WHERE id = each.value)) "
        "FROM json_each(models.label_ids) AS each)"
    )
    op.add_column("models", sa.Column("pinned", sa.Boolean(), nullable=False, server_default="0"))
    op.execute("UPDATE models SET pinned = 1")  # they were made when no model was ever pruned
    op.add_column("models", sa.Column("basis", sa.Text()))
    op.add_column("models", sa.Column("quality", sa.JSON()))
    op.execute(
        "CREATE VIRTUAL TABLE search_index USING fts5"
        "(words, content='', tokenize=\"unicode61 remove_diacritics 2 categories 'L* N* M* Co'\")"
    )


def _create_for_each_document(name: str, *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("document_id", sa.Integer(), nullable=False),
        *columns,
        sa.ForeignKeyConstraint(["document_id"], ["documents.id"], name=f"fk_{name}_document_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("document_id", name=f"pk_{name}"),
    )
