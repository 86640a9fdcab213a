"""Clearing away the names of files, since a file may be named after the person who wrote it."""

import re
from bisect import bisect_left
from typing import Any

from sqlalchemy import Connection, exists, func, or_, select, update

from rubricator.core.privacy.sought_text import SoughtText
from rubricator.core.store.erasure.search import ErasureTargets
from rubricator.core.store.schema import imported_files, imports, journal, journal_changes, source_rows

_ERASED_FILE = "an erased file"


def file_name_of(written: str) -> str:
    """In a path, in the id of a document that was a file, or in the name of several files that came together."""
    return re.sub(r"^.*[/\\]|:\d+$| and [\d,]+ more$", "", written).lower()


def clear_file_names(
    connection: Connection, targets: ErasureTargets, names: set[str], sought: SoughtText | None
) -> None:
    """Once the rows are gone. It clears those `names`, any with the sought text, and those of emptied imports."""

    def is_theirs(written: str) -> bool:
        return file_name_of(written) in names or (sought is not None and sought.is_in(written))

    erased = sorted(targets.rows)
    has_rows = exists().where(source_rows.c.id.between(imports.c.first_row, imports.c.last_row))
    for each in connection.execute(select(imports, has_rows.label("has_rows"))).all():
        is_emptied = not each.has_rows and bisect_left(erased, each.first_row) < bisect_left(erased, each.last_row + 1)
        if is_emptied or is_theirs(each.name):
            names = names | {file_name_of(each.name)} if is_emptied and not _is_name_shared(connection, each) else names
            layout = {"layout": None} if is_emptied and not _is_layout_used(connection, each.id) else {}
            connection.execute(update(imports).where(imports.c.id == each.id).values(name=_ERASED_FILE, **layout))
    of_files = journal.c.description.startswith("Import ") | journal.c.is_merge
    for entry_id, description in connection.execute(select(*journal.c["id", "description"]).where(of_files)).all():
        verb, _, files = description.partition(" ")
        if any(map(is_theirs, [files, *files.split(", ")])):
            connection.execute(update(journal).where(journal.c.id == entry_id).values(description=f"{verb} a file"))
    for path in filter(is_theirs, connection.scalars(select(imported_files.c.path)).all()):
        this = update(imported_files).where(imported_files.c.path == path).prefix_with("OR REPLACE")
        connection.execute(this.values(path=_ERASED_FILE))  # its digest stays, so it is still never written over


def _is_name_shared(connection: Connection, one: Any) -> bool:
    return bool(connection.scalar(select(exists().where(imports.c.name == one.name, imports.c.id != one.id))))


def _is_layout_used(connection: Connection, import_id: int) -> bool:
    earlier = (func.json_extract(each, "$.layout_id") == import_id for each in journal_changes.c["before", "after"])
    in_journal = exists().where(journal_changes.c.kind == "row", or_(*earlier))
    return bool(connection.scalar(select(exists().where(source_rows.c.layout_id == import_id) | in_journal)))
