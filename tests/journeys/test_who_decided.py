import csv

from corpus import add, ids_of, messages
from PySide6.QtCore import Qt

from rubricator.app.dialogs.importing import ImportDialog
from rubricator.core.review.queues import QueueKind
from rubricator.core.training.retrain import retrain


def table(path, seed):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [["id", "text", "label"], *([*row.values()][:2] + row["labels"] for row in messages(5, seed))]
        )
    return path


def test_the_window_asks_who_gave_the_labels_of_each_file(person, new_project, offline, tmp_path):
    project = new_project(encoder="makers/absent")
    person.start(project.folder)
    person.drop(table(tmp_path / "january.csv", 1))
    dialog = person.dialog(ImportDialog)
    person.wait(lambda: "5 of them will count as reviewed" in dialog.summary.text())
    dialog.by_machine.click()
    assert "5 will get machine labels" in dialog.summary.text()
    person.keys("Return")
    person.wait(lambda: person.bench.header.done.text() == "0 of 5 reviewed, 5 by machine")
    person.drop(table(tmp_path / "february.csv", 2))
    assert "Who gave the labels" in person.answer_question(Qt.Key.Key_P)
    person.wait(lambda: person.bench.header.done.text() == "5 of 10 reviewed, 5 by machine")


def test_a_document_with_open_labels_comes_with_the_models_suggestions_for_them(person, project, trainer):
    add(project, messages(30) + messages(1, seed=1, labelled=False))
    retrain(project, trainer)
    project.set_setting("retrain_every", 0)
    praise = ids_of(project, "Praise")
    project.bulk.answer_batch(*praise, {31: praise})
    person.start(project.folder, QueueKind.PARTIAL)
    person.wait(lambda: person.session.review.prediction)
    assert person.ticked() == {"Praise": "CONFIRMED", "Billing/Refund": "SUGGESTED"}
    assert person.bench.document.state.text() == "Partly reviewed"
    person.keys("Return")
    assert person.bench.header.done.text() == "31 of 31 reviewed"
