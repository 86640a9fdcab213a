"""The edits that gave or replaced machine labels, by which a spot check knows that it is void."""

from collections.abc import Sequence

from sqlalchemy import Connection

from rubricator.core.store.changes import MACHINE_RUNS, Change
from rubricator.core.store.journal import Edit
from rubricator.core.store.rows import read_setting


def note_machine_run(connection: Connection, edit: Edit, made: Sequence[Change]) -> None:
    """By journal entry, it keeps the lowest id among the documents whose machine labels these changes touch."""
    if touched := [change.subject for change in made if change.kind == "machine_labels"]:
        before, entry = read_setting(connection, MACHINE_RUNS) or {}, str(edit.entry_id)
        if min(touched) < before.get(entry, float("inf")):
            edit.apply(connection, [Change(MACHINE_RUNS, 0, before, before | {entry: min(touched)})])
