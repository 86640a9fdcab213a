"""Killing the window, an import, a migration, an erasure or the trainer, and verifying what is left.

Each function is told how many seconds into the work to strike, and returns whether the work was still going on.
Run as a script, this is the victim.
"""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import psutil

RELEASES = Path(__file__).parents[1] / "core" / "releases"


class Victim:
    def __init__(self, *arguments):
        settings = dict.fromkeys(("XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(Path(arguments[1]).parent))
        environment = os.environ | settings | {"QT_QPA_PLATFORM": "offscreen"}
        self.process = psutil.Popen(
            [sys.executable, __file__, *map(str, arguments)], stdout=subprocess.PIPE, text=True, env=environment
        )
        assert self.process.stdout.readline() == "begun\n"

    def kill_after(self, seconds, *, only_its_trainer=False):
        """Returns what it had printed, and whether it was hit."""
        time.sleep(seconds)
        children, hit = [], False
        with suppress(psutil.NoSuchProcess):
            children = self.process.children(recursive=True)
            for target in children if only_its_trainer else [self.process]:
                hit = target.status() != psutil.STATUS_ZOMBIE
                target.kill()
        lines = self.process.communicate(timeout=60)[0].splitlines()
        deadline = time.monotonic() + 30
        while any(map(_is_alive, children)):
            assert time.monotonic() < deadline, "a process was left behind"
            time.sleep(0.05)
        return lines, hit and "ended" not in lines

    def seconds_to_end(self):
        started = time.monotonic()
        assert self.process.stdout.readline() == "ended\n"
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


def kill_window(folder, seconds):
    from rubricator.core.project import Project

    lines, hit = Victim("window", folder).kill_after(seconds)
    with Project.open(folder) as project:
        shown_as_saved = {int(line) for line in lines}
        assert shown_as_saved <= set(project.documents.ids("reviewed"))
    assert_sound(folder)
    return hit, len(shown_as_saved)


def kill_import(folder, file, rows, seconds):
    from rubricator.core.formats.source import Source
    from rubricator.core.io.importing import import_files
    from rubricator.core.project import Project

    with Project.open(folder) as project:
        before = project.documents.counts()
    _, hit = Victim("import", folder, file).kill_after(seconds)
    assert_sound(folder)
    with Project.open(folder) as project:
        report, after = import_files(project, [Source(file)]), project.documents.counts()
    assert (after.documents - before.documents, after.reviewed - before.reviewed) == (rows, rows)
    return hit, report.unchanged


def kill_training(folder, seconds, *, only_the_trainer):
    _, hit = Victim("train", folder).kill_after(seconds, only_its_trainer=only_the_trainer)
    assert_sound(folder)
    return hit


def to_erase(place):
    """A project of which every tenth row is one person's, with an index and two backups."""
    from corpus import LABELS, add, messages

    from rubricator.core.project import Project
    from rubricator.core.store.backups import back_up
    from rubricator.core.store.maintenance import keep_up

    with Project.create(place, labels=LABELS) as project:
        add(project, [each | {"who": "other" if n % 10 else "vorlakin"} for n, each in enumerate(messages(2000))])
        keep_up(project.database)
        back_up(project.database.path)
        back_up(project.database.path)
    return place


def kill_erasure(folder, seconds):
    """Afterwards it has either not begun, or it ends when the project is opened."""
    from traces import files_with

    from rubricator.core.diagnostics.project_check import check_folder
    from rubricator.core.project import Project
    from rubricator.core.store.backups import list_backups

    _, hit = Victim("erase", folder).kill_after(seconds)
    assert check_folder(folder) == []
    with Project.open(folder) as project:
        left = project.documents.counts().reviewed
        assert (
            left in (1800, 2000)
            and [each.counts() for each in list_backups(project.database.path)] == [(left, left)] * 2
        )
    assert left == 2000 or not files_with(["vorlakin"], folder)
    return hit and left == 1800


def old_project(place, documents):
    """Of the first format, with enough reviewed documents that its migration takes a while."""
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


def kill_migration(place, documents, seconds):
    from rubricator.core.project import Project

    _, hit = Victim("migrate", folder := old_project(place, documents)).kill_after(seconds)
    assert_sound(folder)
    with Project.open(folder) as project:
        assert project.documents.counts().reviewed == documents + 11
    assert [path.name[:11] for path in (folder / "backups").glob("*.db")][:1] == ["format-0001"]
    return hit


def _label_until_killed(folder):
    """It names each document as soon as the window offers to undo its answer."""
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from rubricator.app.window import MainWindow

    application, window = QApplication([]), MainWindow()
    window.show()

    def tell():
        if (entry := window.manager.session.state.undo) and entry.document_id:
            print(entry.document_id, flush=True)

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
    window.manager.open_project(folder)
    application.exec()


def _be_the_victim(work, folder, file=None):
    import alembic.command  # noqa: F401 (so that the time is spent on the work)

    from rubricator.core.erasure.erasing import erase
    from rubricator.core.erasure.plan import RowChoice, plan_erasure
    from rubricator.core.formats.source import Source
    from rubricator.core.inference.trainer_process import TrainerProcess
    from rubricator.core.io.importing import import_files
    from rubricator.core.project import Project
    from rubricator.core.training.retrain import retrain
    from rubricator.core.util.errors import RubricatorError

    if work == "migrate":
        print("begun", flush=True)
    with Project.open(folder) as project, TrainerProcess() as trainer, suppress(RubricatorError):
        if work == "train":
            retrain(project, trainer)  # the first run is mostly torch's import
            print("begun", flush=True)
            retrain(project, trainer)
        elif work == "import":
            print("begun", flush=True)
            import_files(project, [Source(Path(file))])
        elif work == "erase":
            plan = plan_erasure(project.database, RowChoice(containing="vorlakin"))
            print("begun", flush=True)
            erase(project.database.path, plan)
        print("ended", flush=True)


if __name__ == "__main__":
    _label_until_killed(Path(sys.argv[2])) if sys.argv[1] == "window" else _be_the_victim(*sys.argv[1:])
