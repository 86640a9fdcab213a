from corpus import add, messages, read_jsonl, write_jsonl
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from tiny_encoder import TOPICS

from rubricator.app.dialogs.export import ExportDialog
from rubricator.app.dialogs.importing import ImportDialog
from rubricator.core.training.retrain import retrain

ENTER, CONTROL = Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier


def test_import_suggest_correct_retrain_close_and_reopen(person, project, tmp_path):
    # This shop files broken goods under Refund, which the labels' names cannot tell the model.
    rows = messages(40)
    wanted = [["Billing/Refund"] if row["labels"] == ["Shipping/Damage"] else row["labels"] for row in rows]
    file = write_jsonl(tmp_path / "tickets.jsonl", [{"id": row["id"], "note": row["text"], "n": 1} for row in rows])
    person.start(project.folder)

    person.press(Qt.Key.Key_I, CONTROL)
    person.choose_path(file)
    dialog = person.dialog(ImportDialog)
    person.wait(lambda: dialog.roles.boxes)
    assert "'note' seems to hold the text" in dialog.problem.text()
    for role, can_import in (("Leave out", False), ("Text", True)):
        dialog.roles.boxes["note"].setCurrentText(role)
        person.wait(dialog.go.isEnabled if can_import else lambda: "Choose the column" in dialog.problem.text())
    assert dialog.preview.item(0, 2).text() == rows[0]["text"]
    person.click(dialog.go)

    person.wait_for_model(1)
    assert person.ticked() == {"Billing/Refund": "SUGGESTED"}
    assert person.shaded()[0] in TOPICS["refund"].split()
    assert person.bench.status.device.text() in ("CPU", "GPU (CUDA)")

    for number in range(33):
        assert person.session.review.document.external_id == rows[number]["id"]
        person.wait(lambda: person.session.review.prediction)
        for path in set(person.ticked()) ^ set(wanted[number]):
            person.click_label(path, on_box=True)
        person.press(ENTER)
    person.wait_until_saved()
    person.wait(lambda: person.session.review.prediction)
    assert person.bench.header.retrain.text() == "Retrain · 33 new answers"
    assert set(person.ticked()) == {"Shipping/Damage"}

    person.click(person.bench.header.retrain)
    person.wait_for_model(2)
    assert person.ticked() == {"Billing/Refund": "SUGGESTED"}
    assert len(person.bench.training.curve.fits[-1][1]) > 5
    person.wait(lambda: person.session.scoring.scored == 40 and person.bench.header.retrain.text() == "Retrain")

    person.press(ENTER)
    person.quit()  # at once: the last decision may still be on its way to the disk
    person.start()
    recent = person.window.welcome.recent
    QTest.mouseClick(recent.viewport(), Qt.MouseButton.LeftButton, pos=recent.visualItemRect(recent.item(0)).center())
    person.wait(lambda: person.bench)
    assert person.session.review.document.external_id == rows[34]["id"]
    assert person.ticked() == {"Praise": "SUGGESTED"}

    person.press(Qt.Key.Key_E, CONTROL)
    export = person.dialog(ExportDialog)
    export.columns.setCurrentIndex(1)
    export.format.setCurrentText("JSON Lines")
    person.click(export.go)
    person.choose_path(tmp_path / "out.jsonl")
    person.wait(lambda: "Wrote 40 documents" in person.bench.status.message.text())
    assert [line["labels"] for line in read_jsonl(tmp_path / "out.jsonl")] == wanted[:34] + [[]] * 6

    person.press(Qt.Key.Key_Z, CONTROL)
    person.wait_until_saved()
    assert (person.session.review.document.external_id, person.session.review.document.state) == (
        rows[33]["id"],
        "unseen",
    )


def test_skip_back_undo_and_choosing_a_label(person, project, trainer):
    add(project, [{"text": "😀\r\n退款 my parcel was broken, please repay it"}, *messages(9, labelled=False)])
    retrain(project, trainer)
    person.start(project.folder)
    person.wait_for_model(1)

    colours = set()
    person.keys("Shift+F7")  # the attention is shaded in the label's own colour
    for path, word in (("Shipping/Damage", "broken"), ("Billing/Refund", "repay")):
        person.click_label(path, on_box=False)
        assert person.shaded()[0] == word
        heaviest = person.bench.document.pane.extraSelections()[0]
        colours.add(heaviest.format.background().color().name())
    assert len(colours) == 2
    assert person.session.review.answer.edited is None

    person.press(Qt.Key.Key_Right)
    person.wait(lambda: person.session.review.prediction)
    person.press(Qt.Key.Key_1)
    assert (person.ticked(), person.bench.document.confirm.text()) == ({}, "No label fits  ↵")
    person.press(Qt.Key.Key_Space)
    person.press(ENTER)
    person.press(Qt.Key.Key_Left)
    assert person.ticked() == {"Billing/Refund": "CONFIRMED"}
    person.press(Qt.Key.Key_Left)
    assert person.bench.document.state.text() == "Skipped"

    person.press(Qt.Key.Key_Z, CONTROL)
    person.wait_until_saved()
    assert (person.session.review.document.id, person.ticked()) == (2, {"Billing/Refund": "SUGGESTED"})
    assert person.bench.header.done.text() == "0 of 10 reviewed, 1 skipped"

    documents = person.bench.queue
    person.wait(lambda: documents.rows.ids[:6] == [1, 2, 3, 4, 5, 6])
    place = documents.list.visualRect(documents.rows.index(5)).center()
    QTest.mouseClick(documents.list.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert person.session.review.document.id == 6
