"""A list of the files that were written from a project, which an erasure cannot reach but can name.

It lies beside the database, so that restoring a backup forgets none of them.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from rubricator.core.util.files import replacing

WRITTEN_NAME = "written.jsonl"


class WrittenKind(StrEnum):
    EXPORT = "export"
    MASKED_EXPORT = "masked export"
    REPORT = "report"
    FIGURE = "figure"
    SHARE = "share"
    MODEL = "exported model"
    JOB = "training job"


class WrittenFile(NamedTuple):
    path: str
    kind: str
    made_at: str


def note_written(project_folder: Path, target: Path, kind: WrittenKind) -> None:
    line = json.dumps([str(target.resolve()), kind, datetime.now(UTC).isoformat(timespec="seconds")])
    # The file itself is saved, and a full disk must not make that look failed.
    with suppress(OSError), (project_folder / WRITTEN_NAME).open("a", encoding="utf-8") as file:
        file.write(f"\n{line}")


def written_files(project_folder: Path) -> list[WrittenFile]:
    """Oldest first, and each path once."""
    path, found = project_folder / WRITTEN_NAME, dict[str, WrittenFile]()
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError, TypeError):  # a kill may have cut it short
            each = WrittenFile(*map(str, json.loads(line)))
            found[each.path] = each
    return sorted(found.values(), key=lambda each: each.made_at)


def hide_paths(project_folder: Path, names_them: Callable[[str], bool]) -> None:
    """A file may be named after the person."""
    listed = written_files(project_folder)
    kept = [each._replace(path=f"(a file of {each.made_at})") if names_them(each.path) else each for each in listed]
    if kept != listed:
        with replacing(project_folder / WRITTEN_NAME, follow_link=False) as draft:
            draft.write_text("\n".join(map(json.dumps, kept)), encoding="utf-8")
