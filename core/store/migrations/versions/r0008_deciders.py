"""Who decided each label: decisions made in bulk, the extent of a model's answer, and each document's status."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("decisions", sa.Column("in_bulk", sa.Boolean(), nullable=False, server_default="0"))
    op.execute(
        "UPDATE decisions SET in_bulk = 1 WHERE value != 'unknown' AND (document_id, annotator) IN "
        "(SELECT document_id, annotator FROM reviews WHERE origin = 'bulk' AND NOT came_labelled)"
    )
    _create("machine_answers", sa.Column("horizon", sa.Integer(), nullable=False))
    _create("statuses", sa.Column("status", sa.Integer(), nullable=False))
    op.create_index("ix_statuses_status", "statuses", ["status"])
    _create(
        "exported_labels",
        sa.Column("digest", sa.Integer(), nullable=False),
        sa.Column("by_people", sa.Boolean(), nullable=False),
        sa.Column("horizon", sa.Integer(), nullable=False),
        also_in_key=("digest",),
    )
    horizon = _newest_label_at_last_run(op.get_bind())
    op.execute(f"INSERT INTO machine_answers SELECT DISTINCT document_id, {horizon} FROM machine_labels")
    for side in ("before", "after"):
        op.execute(
            f'UPDATE journal_changes SET "{side}" = iif(json_array_length("{side}"), '
            f"json_object('labels', json(\"{side}\"), 'horizon', {horizon}), NULL) WHERE kind = 'machine_labels'"
        )


def _create(table: str, *columns: sa.Column[int] | sa.Column[bool], also_in_key: tuple[str, ...] = ()) -> None:
    op.create_table(
        table,
        sa.Column("document_id", sa.Integer(), nullable=False),
        *columns,
        sa.PrimaryKeyConstraint("document_id", *also_in_key, name=f"pk_{table}"),
        sa.ForeignKeyConstraint(["document_id"], ["documents.id"], name=f"fk_{table}_document_id", ondelete="CASCADE"),
    )


def _newest_label_at_last_run(connection: sa.Connection) -> int:
    """The model had no say on labels that were added after it last labelled documents."""
    runs = connection.exec_driver_sql("SELECT value FROM settings WHERE key = 'machine_runs'").scalar()
    last_run = max(map(int, json.loads(runs or "{}") or ()), default=2**62)
    first_later = connection.exec_driver_sql(
        "SELECT min(CAST(subject AS INTEGER)) FROM journal_changes "
        "WHERE entry_id > ? AND kind = 'label' AND \"before\" IS NULL",
        (last_run,),
    ).scalar()
    newest = connection.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = 'labels'").scalar()
    return int(first_later - 1 if first_later else newest or 0)
