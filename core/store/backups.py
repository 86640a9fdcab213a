"""Copies of the database: making them, thinning them, and going back to one."""

import re
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path, PurePath

from rubricator.core.store.database import explained, pulsing, temporary_engine, transaction
from rubricator.core.store.restored_models import ModelHistory, keep_models, read_history
from rubricator.core.util.errors import DamagedProject, ProjectInUse, RubricatorError, explain_os_errors
from rubricator.core.util.files import replacing
from rubricator.core.util.locks import BACKUP, holding, holding_every_lock
from rubricator.core.util.progress import Progress, Step, silent

BACKUPS_FOLDER = "backups"
AUTOMATIC, REPLACED = "auto", "replaced"
EVERY = timedelta(minutes=10)  # and as long again for each further...
_BYTES_AN_INTERVAL = 200 * 10**6  # ...that the database holds
# One is kept from each of the last six of these periods that have any.
_PERIODS = (timedelta(minutes=10), timedelta(hours=1), timedelta(days=1), timedelta(weeks=1), timedelta(days=30))
_KEPT_A_PERIOD = 6
_ROOM = 2 * 10**9  # for all automatic ones, though two are always kept
_PAGES_A_STEP = 2000
_STAMP = "%Y%m%d-%H%M%S"
_NAME = re.compile(r"(auto|replaced|format-\w+)-(\d{8}-\d{6})\.db")
_SIDE_FILES = ("-wal", "-shm", "-journal")
_LAST_EDIT = "SELECT (SELECT max(id) FROM journal), (SELECT max(id) FROM journal WHERE undone = 0)"


@dataclass(frozen=True)
class Backup:
    path: Path
    kind: str
    made_at: datetime
    size: int

    @property
    def reason(self) -> str:
        return {AUTOMATIC: "automatic", REPLACED: "before a restore"}.get(self.kind, "before an upgrade")

    def counts(self) -> tuple[int, int] | None:
        """Its documents in all questions and how many are reviewed, or None if it cannot be read."""
        query = "SELECT count(*), count(nullif(state = 'reviewed', 0)) FROM documents WHERE removed = 0"
        kept = " AND question_id IN (SELECT id FROM questions WHERE removed = 0)"  # which earlier formats lack
        return _ask(self.path, query + kept, unchanging=True) or _ask(self.path, query, unchanging=True)

    def count_questions(self) -> int:
        found = _ask(self.path, "SELECT count(*), 0 FROM questions WHERE removed = 0", unchanging=True)
        return found[0] if found else 1


def list_backups(database: Path) -> list[Backup]:
    """Newest first."""
    found = []
    for path in (database.parent / BACKUPS_FOLDER).glob("*.db"):
        if (named := _NAME.fullmatch(path.name)) and not path.is_symlink():
            with suppress(OSError, ValueError):  # it was thinned just now, or its date is none
                made_at = datetime.strptime(named[2], _STAMP).replace(tzinfo=UTC)
                found.append(Backup(path, named[1], made_at, path.stat().st_size))
    return sorted(found, key=lambda backup: backup.made_at, reverse=True)


def back_up(database: Path, kind: str = AUTOMATIC, progress: Progress = silent) -> Path:
    """The copy is kept only if it is sound, so that damage never crowds out a good backup."""
    target = _new_path(database, kind)
    with holding(database.parent, BACKUP, "a backup", patience=60), explain_os_errors(f"back up {database.parent}"):
        target.parent.mkdir(exist_ok=True)
        for left_behind in target.parent.glob(".*.part*"):
            left_behind.unlink()
        if shutil.disk_usage(target.parent).free < 1.5 * database.stat().st_size:
            raise RubricatorError(f"The disk has too little room to back up {database.parent}. Free some space.")
        with replacing(target, follow_link=False) as draft:
            _copy(database, draft, progress)
            if fault := _fault_in(draft, progress):
                raise DamagedProject(database.parent, fault)
        for backup in surplus([each for each in list_backups(database) if each.kind == AUTOMATIC]):
            backup.path.unlink()
    return target


def back_up_if_due(database: Path, progress: Progress = silent, now: datetime | None = None) -> Path | None:
    """Once there are edits that the last one lacks, and it is old enough."""
    last = next((each for each in list_backups(database) if each.kind == AUTOMATIC), None)
    now = now or datetime.now(UTC)
    if last and timedelta(0) <= now - last.made_at < EVERY * max(1, last.size / _BYTES_AN_INTERVAL):
        return None
    held = _ask(last.path, _LAST_EDIT, unchanging=True) if last else (None, None)
    return None if _ask(database, _LAST_EDIT) == held else back_up(database, AUTOMATIC, progress)


def surplus(backups: Sequence[Backup]) -> list[Backup]:
    """Of those, newest first, the ones that thinning removes. A period keeps its oldest, so that one can grow old."""
    kept = set(backups[:2])
    for period in _PERIODS:
        oldest_of = {backup.made_at.timestamp() // period.total_seconds(): backup for backup in backups}
        kept.update(list(oldest_of.values())[:_KEPT_A_PERIOD])
    spread = [backup for backup in backups if backup in kept]
    while len(spread) > 2 and sum(backup.size for backup in spread) > _ROOM:
        gaps = {place: spread[place - 1].made_at - spread[place + 1].made_at for place in range(1, len(spread) - 1)}
        del spread[min(gaps, key=gaps.__getitem__) if len(spread) > 3 else -1]
    return [backup for backup in backups if backup not in spread]


def restore(database: Path, backup: Backup, progress: Progress = silent) -> None:
    """The database that it replaces is kept among the backups, and so are all models.

    No program may have the project open.
    """
    folder = database.parent
    with (
        holding_every_lock(folder, "a restore"),
        explain_os_errors(f"restore {folder}"),
        replacing(database, follow_link=False) as draft,
    ):
        progress(Step("Copying the backup"))
        shutil.copyfile(backup.path, draft)
        if fault := _fault_in(draft, progress):
            raise RubricatorError(f"The backup {backup.path.name} is damaged ({fault}). Choose another.")
        if database.exists():
            _fold_in_the_log(database)
        _keep_models(database, draft)
        aside = _new_path(database, REPLACED)
        for ending in ("-wal", ""):  # a damaged database keeps its log; the backup is listed once both are whole
            if (source := Path(f"{database}{ending}")).exists():
                with replacing(Path(f"{aside}{ending}"), follow_link=False) as copy:
                    shutil.copyfile(source, copy)
        for ending in _SIDE_FILES:
            Path(f"{database}{ending}").unlink(missing_ok=True)


@contextmanager
def rewriting(backup: Backup, progress: Progress) -> Iterator[Path]:
    """Yields a copy to edit, which then takes the backup's place. Raises DamagedProject if it is not sound."""
    with replacing(backup.path, follow_link=False) as draft:
        log, drafts_log = (Path(f"{each}-wal") for each in (backup.path, draft))
        try:
            shutil.copyfile(backup.path, draft)
            if log.exists():
                shutil.copyfile(log, drafts_log)
            _fold_in_the_log(draft)
            is_doubtful = backup.kind == REPLACED or backup.counts() is None  # the others were checked when made
            if is_doubtful and (fault := _fault_in(draft, progress)):
                raise DamagedProject(backup.path.parent, fault)
            yield draft
            log.unlink(missing_ok=True)
        finally:
            for ending in _SIDE_FILES:
                Path(f"{draft}{ending}").unlink(missing_ok=True)


def _keep_models(database: Path, draft: Path) -> None:
    history = ModelHistory()
    with suppress(sqlite3.Error), _connected(database, unchanging=True) as replaced:  # it may be damaged, or gone
        history = read_history(replaced)
    try:
        with _connected(draft) as restored:
            keep_models(restored, history, database.parent)
    except sqlite3.Error as error:
        raise explained(error, database) from error


def _new_path(database: Path, kind: str) -> Path:
    made_at = datetime.now(UTC)
    while (path := database.parent / BACKUPS_FOLDER / f"{kind}-{made_at:{_STAMP}}.db").exists() or path.is_symlink():
        made_at += timedelta(seconds=1)
    return path


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so the server of a network path goes into the URI's path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


@contextmanager
def _connected(path: Path, *, unchanging: bool = False) -> Iterator[sqlite3.Connection]:
    address = f"{sqlite_uri(path)}{'?immutable=1' if unchanging else ''}"
    with closing(sqlite3.connect(address, uri=True, isolation_level=None, timeout=2)) as connection:
        yield connection


def _ask(path: Path, query: str, *, unchanging: bool = False) -> tuple[int, int] | None:
    with suppress(sqlite3.Error), _connected(path, unchanging=unchanging) as connection:
        first, second = connection.execute(query).fetchone()
        return first, second
    return None


def _copy(database: Path, target: Path, progress: Progress) -> None:
    try:
        with _connected(database) as source, _connected(target) as copy:
            # Inside one read, or every edit made meanwhile would start the copy afresh.
            source.executescript("BEGIN; SELECT count(*) FROM sqlite_master")
            source.backup(
                copy,
                pages=_PAGES_A_STEP,
                progress=lambda _, left, total: progress(Step("Backing up", total - left, total)),
            )
            copy.execute("PRAGMA journal_mode=DELETE")  # which makes it one file
    except sqlite3.Error as error:
        raise explained(error, database) from error


def _fault_in(copy: Path, progress: Progress) -> str:
    try:
        with (
            temporary_engine(copy, "query_only=1") as engine,
            transaction(engine, "BEGIN") as connection,
            pulsing(connection, lambda: progress(Step("Checking the copy"))),
        ):
            verdict = str(connection.exec_driver_sql("PRAGMA quick_check(1)").scalar())
            has_tables = connection.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE name = 'journal'").first()
    except DamagedProject as error:
        return error.cause
    return verdict.splitlines()[-1] if verdict != "ok" else "" if has_tables else "it is empty"


def _fold_in_the_log(database: Path) -> None:
    """SQLite refuses this while anyone else has the file open, who would go on writing to the replaced one."""
    try:
        with _connected(database) as connection:
            connection.execute("PRAGMA journal_mode=DELETE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise ProjectInUse(
                f"Another program has {database.parent} open. Restore it when that has ended."
            ) from error
