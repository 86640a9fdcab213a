import sys
import threading

import pytest
from corpus import add, contents, messages, write_jsonl
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox
from windows import Person

from rubricator.app.dialogs.backups import BackupsDialog
from rubricator.app.dialogs.cache import CacheDialog
from rubricator.app.threads.worker import Worker
from rubricator.core.formats.import_spool import Spool
from rubricator.core.formats.source import Source
from rubricator.core.inference.state_cache import cache_size
from rubricator.core.project import Project
from rubricator.core.store.backups import back_up
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import Cancelled


@pytest.fixture
def by_hand(new_project, offline):
    project = new_project(encoder="makers/absent")
    add(project, messages(3, labelled=False))
    return project


def test_a_second_window_is_told_who_holds_the_project(person, qtbot, by_hand):
    person.start(by_hand.folder)
    second = Person(qtbot)
    second.start()
    try:
        second.window.manager.open_project(by_hand.folder)
        box = second.dialog(QMessageBox)
        assert "is held by another window" in box.text()
        box.accept()
        person.quit()
        second.window.manager.open_project(by_hand.folder)
        second.wait(lambda: second.bench)
    finally:
        second.quit()


def test_a_damaged_project_offers_its_backup_and_opens_from_it(person, by_hand):
    by_hand.review(1, frozenset())
    before = contents(by_hand)
    back_up(by_hand.database.path)
    by_hand.close()
    by_hand.database.path.write_bytes(b"x" * 5000)
    person.start()
    person.drop(by_hand.folder)
    person.click(person.dialog(BackupsDialog).go)
    person.wait(lambda: person.bench)
    assert contents(person.session.project) == before


def test_an_open_project_goes_back_to_a_backup(person, by_hand):
    back_up(by_hand.database.path)
    by_hand.close()
    person.start(by_hand.folder)
    person.keys("Return")
    assert person.bench.header.done.text() == "1 of 3 reviewed"
    person.command("restore a backup")
    person.click(person.dialog(BackupsDialog).go)
    person.wait(lambda: person.bench and person.bench.header.done.text() == "0 of 3 reviewed")


def test_the_first_documents_can_be_labelled_while_the_rest_come_in(
    person, new_project, offline, tmp_path, monkeypatch
):
    go_on, spooled = threading.Event(), Spool.rows

    def held_up(spool):
        for number, record in enumerate(spooled(spool)):
            if number == 1100:
                go_on.wait(60)
            yield record

    monkeypatch.setattr(Spool, "rows", held_up)
    project = new_project(encoder="makers/absent")
    person.start(project.folder)
    person.session.imports.take(
        Source(write_jsonl(tmp_path / "a.jsonl", messages(1200, labelled=False))), lambda _: None
    )
    try:
        person.wait(lambda: person.session.review.can_confirm and person.bench.importing.isVisible())
        person.press(Qt.Key.Key_Return)
        person.wait(lambda: person.bench.header.done.text() == "1 of 1,000 reviewed")
    finally:
        go_on.set()
    person.wait(lambda: person.bench.header.done.text() == "1 of 1,200 reviewed")
    assert not person.bench.importing.isVisible()


def test_the_backlog_stays_paused_until_told_and_the_cache_takes_a_new_size(person, project, trainer):
    add(project, messages(200, labelled=False))
    retrain(project, trainer)
    project.set_setting("place", {"paused": True})
    person.start(project.folder)
    person.wait_for_model(1)
    assert person.bench.status.backlog.text().endswith("paused")
    assert project.models.count_scored(project.models.active().id) < 50
    person.click(person.bench.status.pause)
    person.wait(lambda: person.session.scoring.scored == 200)
    assert cache_size(project.cache_folder)

    person.command("size of the cache")
    dialog = person.dialog(CacheDialog)
    dialog.limit.setValue(0)
    person.click(dialog.go)
    person.wait(lambda: not cache_size(project.cache_folder))
    person.quit()
    with Project.open(project.folder) as reopened:
        assert reopened.cache_limit == 0


def test_a_cancelled_restore_opens_the_project_again(person, by_hand, monkeypatch):
    def cancelled(*_):
        raise Cancelled

    back_up(by_hand.database.path)
    person.start(by_hand.folder)
    person.keys("Return")
    before = person.session
    monkeypatch.setattr("rubricator.app.actions.project_manager.restore", cancelled)
    person.command("restore a backup")
    person.click(person.dialog(BackupsDialog).go)
    person.wait(lambda: person.session not in (None, before))
    assert person.bench.header.done.text() == "1 of 3 reviewed"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not let an open database be moved")
def test_the_window_stays_open_to_say_that_the_last_answer_was_not_saved(person, by_hand, tmp_path):
    person.start(by_hand.folder)
    person.wait(lambda: person.session.review.can_confirm)
    person.press(Qt.Key.Key_Shift)  # which brings the window to the front
    # A read that is still under way would report the move before the answer does.
    person.wait(lambda: not any(each.unfinished for each in person.session.findChildren(Worker)))
    by_hand.folder.rename(tmp_path / "renamed")
    person.press(Qt.Key.Key_Return)
    assert not person.window.close()
    said = person.answer_question(Qt.Key.Key_Return)
    assert "was not saved" in said and "moved, renamed or replaced" in said
    assert (person.bench.header.done.text(), person.document.id) == ("0 of 3 reviewed", 1)
    assert person.window.close() and not by_hand.folder.exists()


@pytest.mark.parametrize(("key", "counts"), [(Qt.Key.Key_M, (0, 20)), (Qt.Key.Key_C, (20, 0))])
def test_accepting_in_bulk_makes_machine_labels_unless_they_were_checked(person, project, trainer, key, counts):
    add(project, messages(20, labelled=False))
    project.set_setting("retrain_every", 0)
    retrain(project, trainer)
    person.start(project.folder)
    person.wait(lambda: person.session.scoring.scored == 20)
    person.keys("Ctrl+2", "Ctrl+A", "Ctrl+Return")
    assert "machine labels" in person.dialog(QMessageBox).defaultButton().text()
    assert "20 documents" in person.answer_question(key)
    assert (project.documents.counts().reviewed, project.documents.counts().machine_labelled) == counts
