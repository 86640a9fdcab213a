import os
import shutil
import signal

import pytest
from corpus import add, contents, ids_of, messages, write_jsonl
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from rubricator.app.dialogs.importing import ImportDialog
from rubricator.app.dialogs.new_project import NewProjectDialog
from rubricator.core.training.retrain import retrain

ENTER = Qt.Key.Key_Return


def test_a_dropped_file_starts_a_project_that_works_without_the_encoder(
    person, offline, own_home, tmp_path, encoder_folder
):
    person.start()
    person.drop(write_jsonl(tmp_path / "tickets.jsonl", messages(5, labelled=False) + messages(5, seed=1)))
    person.click(person.dialog(NewProjectDialog).go)
    importing = person.dialog(ImportDialog)
    person.wait(importing.go.isEnabled)
    person.click(importing.go)
    person.wait(lambda: person.session.review.document and person.bench.notice.use_folder.isVisible())
    project = person.session.project
    assert project.folder == own_home / "Documents" / "tickets"
    assert "(no network). Labelling by hand still works." in person.bench.notice.message.text()

    person.session.open_document(1)
    person.click_label("Billing/Refund", on_box=True)
    person.press(ENTER)
    person.wait_until_saved()
    assert project.documents.get(1).labels == ids_of(project, "Billing/Refund")

    person.session.open_document(2)
    person.click(person.bench.notice.use_folder)
    person.choose_path(encoder_folder)
    person.wait_for_model(2)  # one from the names at once, and then one from the examples
    assert person.session.model.examples == 6
    assert person.ticked() == {"Billing/Invoice": "SUGGESTED"}
    assert not person.bench.notice.isVisible()


def test_the_demo_opens_from_the_welcome_screen(person, offline):
    person.start()
    person.click(person.window.welcome.buttons["demo"])
    person.wait(lambda: person.bench)
    assert person.bench.header.done.text().startswith("0 of 2")


def test_bad_input_gets_one_message(person, project, tmp_path):
    person.start()
    person.window.manager.open_project(tmp_path / "home")
    box = person.dialog(QMessageBox)
    assert "is not a project" in box.text()
    box.accept()

    person.drop(project.folder)
    person.wait(lambda: person.bench)
    before = contents(project)
    (tmp_path / "empty.csv").touch()
    person.drop(tmp_path / "empty.csv")
    dialog = person.dialog(ImportDialog)
    person.wait(lambda: dialog.problem.text() == "empty.csv is empty.")
    assert not dialog.go.isEnabled()
    assert contents(project) == before


def test_a_failed_write_returns_to_the_document_with_its_ticks(person, new_project, offline):
    project = new_project(encoder="makers/absent")
    add(project, messages(3, labelled=False))
    person.start(project.folder)
    with project.database.write() as connection:
        connection.exec_driver_sql("DROP TABLE journal_changes")
    person.click_label("Praise", on_box=True)
    person.press(ENTER)
    assert "Document m0-0 was not saved" in person.dialog(QMessageBox).text()
    assert (person.session.review.document.id, person.ticked()) == (1, {"Praise": "TICKED"})
    assert project.documents.counts().reviewed == 0


@pytest.mark.really_trains
def test_labelling_goes_on_while_training_is_cancelled_or_dies(person, project, trainer):
    add(project, messages(5, seed=1, labelled=False) + messages(100))
    model = retrain(project, trainer)
    person.start(project.folder)
    person.wait_for_model(1)
    training = person.session.training

    person.click(person.bench.header.retrain)
    person.press(ENTER)
    person.click(person.bench.training.cancel)
    person.wait(lambda: not training.is_training)
    assert not person.open_dialogs(QMessageBox)

    person.click(person.bench.header.retrain)
    person.wait(lambda: person.bench.training.stage.text() != "Starting")
    os.kill(training._trainer.pid, signal.SIGTERM)
    assert "The trainer stopped unexpectedly" in person.dialog(QMessageBox).text()
    assert project.models.active() == model
    assert person.bench.header.retrain.text() == "Retrain · 1 new answer"


def test_a_damaged_model_is_reported_and_retrain_replaces_it(person, project, trainer):
    add(project, messages(5, labelled=False))
    shutil.rmtree(project.models_folder / retrain(project, trainer).id)
    person.start(project.folder)
    person.wait(lambda: "missing or damaged" in person.bench.notice.message.text())
    person.click(person.bench.header.retrain)
    person.wait_for_model(2)
    assert not person.bench.notice.isVisible()


@pytest.fixture
def by_hand(person, new_project, offline):
    project = new_project(encoder="makers/absent")
    add(project, messages(3, labelled=False))
    person.start(project.folder)
    person.wait(lambda: person.session.review.can_confirm)
    return project


def test_enter_hard_on_the_heels_of_undo_confirms_nothing(person, by_hand):
    person.press(ENTER)
    with by_hand.database.write():  # holds the writer up, as a slow disk would
        person.press(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
        person.press(ENTER)
    person.wait_until_saved()
    assert (person.session.review.document.id, by_hand.documents.counts().reviewed) == (1, 0)


def test_undoing_an_import_asks_first_and_its_ticks_go_with_it(person, by_hand):
    add(by_hand, messages(1, seed=1, labelled=False))
    person.session.open_document(4)
    person.click_label("Praise", on_box=True)
    person.press(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    question = person.dialog(QMessageBox)
    assert by_hand.documents.counts().documents == 4
    person.click(next(each for each in question.buttons() if each.text() == "&Undo the import"))
    person.wait_until_saved()
    assert (person.session.review.document.id, person.ticked(), by_hand.documents.counts().documents) == (1, {}, 3)


def test_a_label_that_another_program_added_is_not_answered_unseen(person, by_hand):
    add(by_hand, [{"text": "from outside", "label": "New"}])
    person.press(ENTER)
    person.wait_until_saved()
    assert by_hand.documents.get(1).review.unknown_labels(by_hand.tree()) == ids_of(by_hand, "New")
    assert person.bench.header.done.text() == "1 of 4 reviewed, 1 partly"
