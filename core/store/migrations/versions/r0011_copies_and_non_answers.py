"""The key that copies share, and the mark of a non-answer. The keys are worked out after every upgrade."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("documents", sa.Column("copy_key", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("documents", sa.Column("set_aside", sa.Boolean(), nullable=False, server_default="0"))
    op.create_index("ix_documents_copies", "documents", ["copy_key", "removed", "state"])
    op.create_index("ix_documents_set_aside", "documents", ["set_aside"], sqlite_where=sa.text("set_aside = 1"))
