"""Carrying out an erasure. Its plan lies in a file until the last step is done, and each step can be repeated."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from rubricator.core.erasure.models import delete_models
from rubricator.core.erasure.plan import ErasurePlan, OutOfReach
from rubricator.core.erasure.written_files import WrittenFile, hide_paths
from rubricator.core.inference.state_cache import keep_only
from rubricator.core.privacy.sought_text import SoughtText
from rubricator.core.store.backups import BACKUPS_FOLDER, list_backups, rewriting
from rubricator.core.store.database import Database
from rubricator.core.store.erased_keys import ERASURES, count_erasures
from rubricator.core.store.erasure.edits import erase_rows
from rubricator.core.store.erasure.in_backups import erase_from_copy
from rubricator.core.store.erasure.search import ErasureTargets, completed, every_text
from rubricator.core.store.rows import write_setting
from rubricator.core.util.errors import DamagedProject, ProjectInUse, RubricatorError, explain_os_errors
from rubricator.core.util.files import remove, replacing
from rubricator.core.util.locks import DRAFT_LOCK, holding_every_lock, is_held
from rubricator.core.util.progress import Progress, Step, silent

UNFINISHED_NAME = "erasing.json"


@dataclass
class Erasure:
    """How far it has come, and at its end what it did."""

    rows: int
    out_of_reach: OutOfReach
    document_ids: list[int]
    row_ids: list[int]
    text_hashes: list[int]
    containing: str | None
    since: str | None
    lost_recipe: str | None  # of the active model, if that was deleted
    finished_backups: list[str] = field(default_factory=list)
    damaged_backups: list[str] = field(default_factory=list)  # which could not be rewritten, and were deleted

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / UNFINISHED_NAME
        try:
            made = cls(**(fields := json.loads(path.read_bytes())))
            reach = OutOfReach(**fields["out_of_reach"])
            made.out_of_reach = replace(reach, written=[WrittenFile(*each) for each in reach.written])
        except (ValueError, TypeError, KeyError) as error:
            raise RubricatorError(
                f"{path} is damaged, so an erasure cannot go on. Delete that file, and erase the rows again."
            ) from error
        return made

    def save(self, folder: Path) -> None:
        with replacing(folder / UNFINISHED_NAME, follow_link=False) as draft:
            draft.write_text(json.dumps(vars(self) | {"out_of_reach": asdict(self.out_of_reach)}), encoding="utf-8")


def erase(database_path: Path, plan: ErasurePlan, progress: Progress = silent) -> Erasure:
    """No window may have the project open. If it is stopped, opening the project finishes it."""
    targets, recipe = plan.targets, plan.active_model.recipe if plan.active_model else None
    ids = (sorted(targets.documents), sorted(targets.rows), plan.text_hashes)
    erasure = Erasure(plan.rows, plan.out_of_reach, *ids, plan.containing, plan.since, recipe)
    with _alone(folder := database_path.parent):
        if is_unfinished(folder):
            _carry_out(database_path, Erasure.load(folder), progress)
        erasure.save(folder)
        _carry_out(database_path, erasure, progress)
    return erasure


def is_unfinished(folder: Path) -> bool:
    return (folder / UNFINISHED_NAME).exists()


def finish_erasure(database_path: Path, progress: Progress = silent) -> Erasure | None:
    """Of one that was stopped, if there is one."""
    if not is_unfinished(folder := database_path.parent):
        return None
    with _alone(folder):
        erasure = Erasure.load(folder)
        _carry_out(database_path, erasure, progress)
    return erasure


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    with holding_every_lock(folder, "an erasure"), explain_os_errors(f"erase from {folder}"):
        if any(map(is_held, folder.glob(f"models/*/{DRAFT_LOCK}"))):
            raise ProjectInUse(f"A model is being trained in {folder.name}. Try again when that is done.")
        yield


def _carry_out(database_path: Path, erasure: Erasure, progress: Progress) -> None:
    folder, targets = database_path.parent, ErasureTargets.of(erasure.document_ids, erasure.row_ids)
    sought = SoughtText(erasure.containing) if erasure.containing else None
    with closing(Database(database_path)) as database:
        with database.write() as connection:
            erase_rows(connection, left := completed(connection, targets), sought, progress)
            write_setting(connection, ERASURES, count_erasures(connection) + bool(left.documents))
        _erase_from_backups(database, erasure, targets, sought, progress)
        progress(Step("Deleting the models that learned from them"))
        delete_models(database, folder / "models", erasure.since, targets.documents)
        with database.read() as connection:
            keep_only(folder / "cache", every_text(connection, progress, "Clearing the cache"))
        progress(stage := Step("Writing the database afresh"))
        database.compact(lambda: progress(stage))
    if sought:
        hide_paths(folder, sought.is_in)
    for path in (*folder.glob(".*.part*"), folder / UNFINISHED_NAME):
        remove(path)


def _erase_from_backups(
    database: Database, erasure: Erasure, targets: ErasureTargets, sought: SoughtText | None, progress: Progress
) -> None:
    folder, backups = database.path.parent, list_backups(database.path)

    def came_at(time: str) -> None:
        erasure.since = time if erasure.since is None else min(time, erasure.since)
        erasure.save(folder)

    def report(_step: Step | None = None) -> None:
        progress(Step("Erasing from the backups", min(len(erasure.finished_backups), len(backups)), len(backups)))

    for backup in (each for each in backups if each.path.name not in erasure.finished_backups):
        report()
        try:
            with rewriting(backup, report) as copy:
                erase_from_copy(copy, database, targets, erasure.text_hashes, sought, report, came_at)
        except DamagedProject as error:
            if error.folder == folder:  # it is the project's own database
                raise
            erasure.damaged_backups.append(backup.path.name)
        erasure.finished_backups.append(backup.path.name)
        erasure.save(folder)
    for pattern in (".*.part*", *(f"{name}*" for name in erasure.damaged_backups)):
        for path in list((folder / BACKUPS_FOLDER).glob(pattern)):
            remove(path)
