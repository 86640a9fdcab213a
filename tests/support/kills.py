"""Killing the window, an import, a migration, an erasure or the trainer, and verifying what is left.

Each function is told the moment to strike. A number is seconds into the work, which may have ended by then, so the
function returns whether it hit. A `Hold` makes the victim wait in the middle of its work, and fails if it never gets
there. Run as a script, this is the victim.
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil

RELEASES = Path(__file__).parents[1] / "core" / "releases"


class Hold(NamedTuple):
    """A point in the work: after that many SQL statements, steps of progress or saved answers that match."""

    pattern: str
    times: int = 1


class Victim:
    def __init__(self, *arguments, moment=0.0):
        settings = dict.fromkeys(("XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(Path(arguments[1]).parent))
        environment = os.environ | settings | {"QT_QPA_PLATFORM": "offscreen"}
        command = [sys.executable, __file__, json.dumps(moment), *map(str, arguments)]
        self._moment, self._lines = moment, []
        self.process = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment)
        self._read_until("begun")

    def _read_until(self, wanted):
        while (line := self.process.stdout.readline().strip()) != wanted:
            assert line not in ("", "ended"), f"the work was over before it had {wanted}"
            self._lines.append(line)

    def kill(self, *, only_its_trainer=False):
        """Returns what it had printed, and whether it was hit."""
        self._read_until("paused") if isinstance(self._moment, Hold) else time.sleep(self._moment)
        children, hit = [], False
        with suppress(psutil.NoSuchProcess):
            children = self.process.children(recursive=True)
            for target in children if only_its_trainer else [self.process]:
                hit = target.status() != psutil.STATUS_ZOMBIE
                target.kill()
        with self.process:
            lines = self._lines + self.process.stdout.read().splitlines()
        deadline = time.monotonic() + 30
        while any(map(_is_alive, children)):
            assert time.monotonic() < deadline, "a process was left behind"
            time.sleep(0.05)
        return lines, hit and "ended" not in lines

    def seconds_to_end(self):
        started = time.monotonic()
        self._read_until("ended")
        seconds = time.monotonic() - started
        self.process.communicate()
        return seconds


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def assert_sound(folder):
    from rubricator.core.diagnostics.project_check import check_folder
    from rubricator.core.inference.predicting import load_predictor
    from rubricator.core.project import Project

    assert check_folder(folder) == []
    with Project.open(folder) as project:
        predictor = load_predictor(project.models_folder / project.models.active().id, project.encoder)
    assert predictor.predict(["my refund"])[0].suggestion.labels


def kill_window(folder, moment):
    from rubricator.core.project import Project

    lines, hit = Victim("window", folder, moment=moment).kill()
    with Project.open(folder) as project:
        shown_as_saved = {int(line) for line in lines}
        assert shown_as_saved <= set(project.documents.ids("reviewed"))
    assert_sound(folder)
    return hit, len(shown_as_saved)


def kill_import(folder, file, rows, moment):
    from rubricator.core.formats.source import Source
    from rubricator.core.io.importing import import_files
    from rubricator.core.project import Project

    with Project.open(folder) as project:
        before = project.documents.counts()
    _, hit = Victim("import", folder, file, moment=moment).kill()
    assert_sound(folder)
    with Project.open(folder) as project:
        report, after = import_files(project, [Source(file)]), project.documents.counts()
    assert (after.documents - before.documents, after.reviewed - before.reviewed) == (rows, rows)
    return hit, report.unchanged


def kill_training(folder, moment, *, only_the_trainer=False):
    _, hit = Victim("train", folder, moment=moment).kill(only_its_trainer=only_the_trainer)
    assert_sound(folder)
    return hit


def to_erase(place, rows):
    """A project of which every tenth row is one person's, with an index and two backups."""
    from corpus import LABELS, add, messages

    from rubricator.core.project import Project
    from rubricator.core.store.backups import back_up
    from rubricator.core.store.maintenance import keep_up

    with Project.create(place, labels=LABELS) as project:
        add(project, [each | {"who": "other" if n % 10 else "vorlakin"} for n, each in enumerate(messages(rows))])
        keep_up(project.database)
        back_up(project.database.path)
        back_up(project.database.path)
    return place


def kill_erasure(folder, rows, moment):
    """Afterwards it has either not begun, or it ends when the project is opened."""
    from traces import files_with

    from rubricator.core.diagnostics.project_check import check_folder
    from rubricator.core.project import Project
    from rubricator.core.store.backups import list_backups

    _, hit = Victim("erase", folder, moment=moment).kill()
    assert check_folder(folder) == []
    with Project.open(folder) as project:
        left = project.documents.counts().reviewed
        assert [each.counts() for each in list_backups(project.database.path)] == [(left, left)] * 2
    assert left == rows or (left == rows * 9 // 10 and not files_with(["vorlakin"], folder))
    return hit and left < rows


def old_project(place, documents):
    """Of the first format, with that many more reviewed documents."""
    from rubricator.core.store.rows import text_hash

    shutil.rmtree(place, ignore_errors=True)
    with zipfile.ZipFile(RELEASES / "format-1.zip") as archive:
        archive.extractall(place)
    texts = ((f"filler {number}", text_hash(f"filler {number}")) for number in range(documents))
    with closing(sqlite3.connect(place / "project" / "project.db")) as old, old:
        old.executemany(
            "INSERT INTO documents (external_id, text, text_hash, removed, annotator, state, meta) "
            "VALUES ('filler', ?, ?, 0, 'first', 'reviewed', '{}')",
            texts,
        )
        old.execute(
            "INSERT INTO reviews SELECT id, 'first', state, 'import', 1, 1 FROM documents WHERE external_id = 'filler'"
        )
        old.execute("UPDATE settings SET value = json_quote(?) WHERE key = 'encoder'", [str(place / "encoder")])
    return place / "project"


def kill_migration(place, documents, moment):
    from rubricator.core.project import Project

    _, hit = Victim("migrate", folder := old_project(place, documents), moment=moment).kill()
    assert_sound(folder)
    with Project.open(folder) as project:
        assert project.documents.counts().reviewed == documents + 11
    assert [path.name[:11] for path in (folder / "backups").glob("*.db")][:1] == ["format-0001"]
    return hit


def _pausing_at(hold):
    """Returns what is told of each event. At the hold it says so, and waits to be killed."""
    matches = count(1)

    def happened(event):
        if hold and re.search(hold.pattern, str(event)) and next(matches) == hold.times:
            print("paused", flush=True)
            sys.stdin.read()
            os._exit(1)  # the test has died

    return happened


def _label_until_killed(hold, _work, folder):
    """It names each document as soon as the window offers to undo its answer."""
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from rubricator.app.window import MainWindow

    application, window = QApplication([]), MainWindow()
    window.show()
    told, happened = set(), _pausing_at(hold)

    def tell():
        if (entry := window.manager.session.state.undo) and entry.document_id:
            print(entry.document_id, flush=True)
            if entry.document_id not in told:
                told.add(entry.document_id)
                happened("saved")

    def press():
        if window.manager.session.review.can_confirm:
            QTest.keyClick(window.workbench.labels.shortlist, Qt.Key.Key_2)  # a correction, so that it retrains
            window.named_actions["confirm"].trigger()

    def begin():
        window.manager.session.changed.connect(tell)
        keys.start()
        print("begun", flush=True)

    keys = QTimer(interval=25)
    keys.timeout.connect(press)
    window.manager.session_changed.connect(begin)
    window.manager.open_project(Path(folder))
    if hold:  # a window never ends by itself
        QTimer.singleShot(120_000, lambda: os._exit(1))
    application.exec()


def _be_the_victim(hold, work, folder, file=None):
    from sqlalchemy import Engine, event

    from rubricator.core.project import Project
    from rubricator.core.util.errors import RubricatorError

    happened = _pausing_at(hold)

    def begin():
        event.listen(Engine, "after_cursor_execute", lambda _connection, _cursor, statement, *_: happened(statement))
        print("begun", flush=True)

    if work == "migrate":
        import alembic.command  # noqa: F401 (so that the time is spent on the work)

        begin()
    with Project.open(folder) as project, suppress(RubricatorError):
        if work == "train":
            from rubricator.core.inference.trainer_process import TrainerProcess
            from rubricator.core.training.retrain import retrain

            with TrainerProcess() as trainer:
                if not hold:
                    retrain(project, trainer)  # the first run is mostly torch's import
                begin()
                retrain(project, trainer, progress=happened)
        elif work == "import":
            from rubricator.core.formats.source import Source
            from rubricator.core.io.importing import import_files

            begin()
            import_files(project, [Source(Path(file))])
        elif work == "erase":
            from rubricator.core.erasure.erasing import erase
            from rubricator.core.erasure.plan import RowChoice, plan_erasure

            plan = plan_erasure(project.database, RowChoice(containing="vorlakin"))
            begin()
            erase(project.database.path, plan, happened)
        print("ended", flush=True)


if __name__ == "__main__":
    moment = json.loads(sys.argv[1])
    victim = _label_until_killed if sys.argv[2] == "window" else _be_the_victim
    victim(Hold(*moment) if isinstance(moment, list) else None, *sys.argv[2:])
