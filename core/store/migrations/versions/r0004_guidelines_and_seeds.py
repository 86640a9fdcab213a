"""A guideline for each label, and the documents of the topics that labels were made from."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("labels", sa.Column("guideline", sa.Text(), nullable=False, server_default=""))
    op.create_table(
        "seeds",
        sa.Column("label_id", sa.Integer(), nullable=False),
        sa.Column("document_ids", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("label_id", name="pk_seeds"),
    )
