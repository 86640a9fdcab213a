"""A backup holds no models, so a restored database must learn of those that the project's folder holds today.

This is plain SQL on the columns that a database has, since a backup may be of an earlier format.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rubricator.core.domain.questions import FIRST_QUESTION
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.manifest import MANIFEST_NAME, Manifest
from rubricator.core.store.models import ACTIVE_MODEL
from rubricator.core.store.schema import models
from rubricator.core.store.setting_names import stored_key
from rubricator.core.util.errors import RubricatorError

Row = dict[str, Any]


@dataclass(frozen=True)
class ModelHistory:
    """What one database knows of the models."""

    models: list[Row] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    last_ids: dict[str, int] = field(default_factory=dict)  # by table


def read_history(connection: sqlite3.Connection) -> ModelHistory:
    rows = connection.execute("SELECT * FROM models ORDER BY number")
    columns = [column[0] for column in rows.description]
    query = "SELECT key, value FROM settings WHERE key GLOB ? || '*' OR key GLOB 'encoder*'"  # of every question
    settings = connection.execute(query, [ACTIVE_MODEL])
    return ModelHistory(
        [dict(zip(columns, row, strict=True)) for row in rows],
        dict(settings),
        dict(connection.execute("SELECT name, seq FROM sqlite_sequence")),
    )


def keep_models(restored: sqlite3.Connection, replaced: ModelHistory, project_folder: Path) -> None:
    """The backup's active model stays active if it is still there. Otherwise the one in use until now does."""
    restored.execute("BEGIN")
    own, kept = read_history(restored), dict(_models_in(project_folder / "models"))
    for table, last_id in replaced.last_ids.items():
        _reserve_ids(restored, table, last_id)
    has_questions = "question_id" in _columns(restored)
    for row in (each for each in replaced.models if has_questions or _question_of(each) == FIRST_QUESTION):
        if not _insert(restored, row):
            _keep_pin(restored, row)
    known = {row["id"] for row in read_history(restored).models}
    known |= {row["id"] for row in replaced.models if _question_of(row) != FIRST_QUESTION}
    for folder, manifest in kept.items():
        if manifest.id not in known:
            _adopt(restored, folder, manifest)
    owners = {row["id"]: _question_of(row) for row in read_history(restored).models}
    for question_id in {FIRST_QUESTION, *owners.values()}:
        manifests = [each for each in kept.values() if owners.get(each.id) == question_id]
        _keep_one_active(restored, own, replaced, manifests, question_id)
    restored.execute("COMMIT")


def _keep_one_active(
    restored: sqlite3.Connection, own: ModelHistory, replaced: ModelHistory, kept: list[Manifest], question_id: int
) -> None:
    active, encoder = (stored_key(key, question_id) for key in (ACTIVE_MODEL, "encoder"))
    as_settings = {json.dumps(manifest.id): manifest for manifest in kept}
    if active in own.settings and own.settings[active] not in as_settings:
        if (in_use := replaced.settings.get(active)) in as_settings:
            settings = {active: in_use, encoder: replaced.settings[encoder]}
        else:
            name = json.loads(own.settings[encoder])
            fitting = (key for key, each in reversed(as_settings.items()) if each.own_encoder or each.encoder == name)
            settings = {active: next(fitting, "null")}
        restored.executemany("REPLACE INTO settings (key, value) VALUES (?, ?)", settings.items())


def _question_of(model: Row) -> int:
    return int(model.get("question_id", FIRST_QUESTION))


def _models_in(models_folder: Path) -> Iterator[tuple[Path, Manifest]]:
    """Oldest first."""
    for path in sorted(models_folder.glob(f"*/{MANIFEST_NAME}")):
        with suppress(RubricatorError):  # a damaged model is of no use
            if (manifest := Manifest.load(path.parent)).id == path.parent.name:
                yield path.parent, manifest


def _adopt(restored: sqlite3.Connection, folder: Path, manifest: Manifest) -> None:
    """From its folder alone. It is pinned, since nothing says that it was not."""
    held_out, label_ids = HeldOutScores.load(folder), [label.id for label in manifest.labels]
    number, entry_id = restored.execute(
        "SELECT (SELECT coalesce(max(number), 0) + 1 FROM models), "
        "(SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'journal')"
    ).fetchone()
    # An entry that never was: the model counts as having learned from answers that are gone.
    _reserve_ids(restored, "journal", entry_id)
    _reserve_ids(restored, "labels", max(label_ids, default=0))
    _reserve_ids(restored, "documents", int(held_out.examples.max(initial=0)) if held_out else 0)
    made = datetime.fromtimestamp((folder / MANIFEST_NAME).stat().st_mtime, UTC)
    row = {name: getattr(manifest, name) for name in ("id", "head", "recipe", "examples")}
    row |= {"number": number, "created_at": made.isoformat(timespec="seconds"), "entry_id": entry_id, "pinned": True}
    row |= {"label_ids": json.dumps(label_ids), "parent_ids": json.dumps([each.parent_id for each in manifest.labels])}
    if "question_id" in _columns(restored):
        owner = "SELECT coalesce(max(question_id), ?) FROM labels WHERE id IN (SELECT value FROM json_each(?))"
        (row["question_id"],) = restored.execute(owner, [FIRST_QUESTION, row["label_ids"]]).fetchone()
    _insert(restored, row)


def _insert(restored: sqlite3.Connection, row: Row) -> bool:
    """Returns False if its id or its number is taken."""
    names = [name for name in _columns(restored) if name in row]
    statement = f"INSERT OR IGNORE INTO models ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
    return bool(restored.execute(statement, [row[name] for name in names]).rowcount)


def _keep_pin(restored: sqlite3.Connection, row: Row) -> None:
    if row.get("pinned") and "pinned" in _columns(restored):
        restored.execute("UPDATE models SET pinned = 1 WHERE id = ?", [row["id"]])


def _columns(restored: sqlite3.Connection) -> list[str]:
    found = {name for (name,) in restored.execute("SELECT name FROM pragma_table_info('models')")}
    return [column.name for column in models.columns if column.name in found]


def _reserve_ids(restored: sqlite3.Connection, table: str, last_id: int) -> None:
    """Or a new label, document or edit would get the id of one that a later model knows, and be taken for it."""
    if not restored.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", [last_id, table]).rowcount:
        restored.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, last_id])
