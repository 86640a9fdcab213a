"""The words that people mark as evidence for a label, or as no evidence."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name in ("evidence_words", "ignored_words"):
        op.add_column("labels", sa.Column(name, sa.Text(), nullable=False, server_default=""))
