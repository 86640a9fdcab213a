"""Erasing the same rows from a backup, which keeps all else."""

from collections.abc import Callable, Sequence
from pathlib import Path

from rubricator.core.privacy.sought_text import SoughtText
from rubricator.core.store.database import Database, compact, temporary_engine, transaction
from rubricator.core.store.erased_keys import ErasedKeys
from rubricator.core.store.erasure.contents import Provenances
from rubricator.core.store.erasure.edits import erase_rows
from rubricator.core.store.erasure.search import ErasureTargets, completed, containing, existing, known_as_erased
from rubricator.core.store.migrations import bring_up_to_date
from rubricator.core.util.progress import Progress, Step


def erase_from_copy(
    copy: Path,
    live: Database,
    erased: ErasureTargets,
    text_hashes: Sequence[int],
    sought: SoughtText | None,
    progress: Progress,
    came_at: Callable[[str], object],
) -> None:
    """It may hold rows that the project has lost, such as an undone import's. `came_at` is told when the first came."""
    bring_up_to_date(copy, back_up_first=False)
    # A failed draft is deleted, so it needs no journal.
    with temporary_engine(copy, "foreign_keys=1", "journal_mode=OFF", "synchronous=OFF") as engine:
        with transaction(engine, "BEGIN") as connection:
            with live.read() as project:
                keys = ErasedKeys.read(project)
                found = known_as_erased(connection, keys, erased, text_hashes)
                found -= existing(project, found)  # a twin that the person chose to keep
            found = completed(connection, found | containing(connection, sought, progress) if sought else found)
            if (earliest := Provenances(connection).earliest(found)) is not None:
                came_at(earliest)
            keys.copy_to(connection)
            erase_rows(connection, found, sought, progress)
        compact(engine, lambda: progress(Step("Writing the backup afresh")))
