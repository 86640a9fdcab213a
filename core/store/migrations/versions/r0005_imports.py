"""Which file each document came from, and the cells that it was read from."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "imports",
        sa.Column("first_id", sa.Integer(), nullable=False),
        sa.Column("last_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Text(), nullable=False),
        sa.Column("layout", sa.JSON(none_as_null=True)),
        sa.PrimaryKeyConstraint("first_id", name="pk_imports"),
    )
    op.create_table(
        "source_cells",
        sa.Column("document_id", sa.Integer(), nullable=False),
        sa.Column("cells", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("document_id", name="pk_source_cells"),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name="fk_source_cells_document_id", ondelete="CASCADE"
        ),
    )
    # The journal knows the earlier imports, though not their headings.
    op.execute(
        "INSERT INTO imports (first_id, last_id, name, created_at) "
        "SELECT min(json_extract(subject, '$[0]')), max(json_extract(subject, '$[1]')), substr(description, 8), "
        "created_at FROM journal JOIN journal_changes ON entry_id = journal.id "
        "WHERE kind = 'presence' AND description LIKE 'Import %' GROUP BY journal.id"
    )
