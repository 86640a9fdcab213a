"""A person asks to be erased, and a report and a share go to others."""

import pytest
from corpus import add, messages
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox
from traces import files_with

from rubricator.app.dialogs.erasure import ConfirmErasureDialog, FindToEraseDialog
from rubricator.app.dialogs.quotations import QuotationsDialog
from rubricator.app.dialogs.shares import HandOutDialog
from rubricator.core.erasure.erasing import erase
from rubricator.core.erasure.plan import RowChoice, plan_erasure
from rubricator.core.formats.share_file import read_share
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import Cancelled

LETTERS = ["refund for Vorlakin, at i@yumbrecht.example", "a money refund to Dr Vorlakin please"]


@pytest.fixture
def folder(project, trainer):
    theirs = [{"text": text, "labels": ["Billing/Refund"]} for text in LETTERS]
    others = [each for each in messages(30) if each["labels"] != ["Billing/Refund"]] + messages(5, 1, labelled=False)
    add(project, [each | {"ward": "North", "phone": "07700 900123"} for each in theirs + others])
    retrain(project, trainer)
    project.close()
    return project.folder


@pytest.mark.really_trains
def test_finding_and_erasing_a_person_leaves_no_trace_and_a_new_model(person, folder):
    person.start(folder)
    person.keys("Ctrl+F")
    person.pick("vorlakin")
    person.command("Erase rows")
    person.dialog(FindToEraseDialog)
    person.pick("vorlakin")
    confirm = person.dialog(ConfirmErasureDialog)
    assert confirm.rows.topLevelItemCount() == 2 and "1 model may have learned" in confirm.about.text()
    assert not confirm.go.isDefault() and "rows.jsonl" in confirm.stays.toPlainText()
    person.click(confirm.go)
    person.wait(lambda: person.session and person.open_dialogs(QMessageBox))
    assert person.answer_question(Qt.Key.Key_Return).startswith("Erased 2 rows.")
    person.wait(lambda: person.session.model and person.session.model.examples == 24)
    person.quit()
    assert not files_with(["vorlakin", "yumbrecht"], folder)


def test_the_window_finishes_a_stopped_erasure_and_erases_a_selection(person, project):
    def stop(_step):
        raise Cancelled

    add(project, messages(4))
    with pytest.raises(Cancelled):
        erase(project.database.path, plan_erasure(project.database, RowChoice(document_ids=[2])), stop)
    person.start(project.folder, queue=None)
    assert person.answer_question(Qt.Key.Key_Return).startswith("Erased 1 row.")
    person.keys("Ctrl+2", "Ctrl+A")
    person.command("Erase the selected")
    person.click(person.dialog(ConfirmErasureDialog).go)
    person.wait(lambda: person.session and not person.session.state.counts.documents)


def test_quotations_are_seen_masked_and_can_be_swapped_or_dropped(person, folder, tmp_path):
    person.start(folder)
    person.wait_for_model(1)
    person.command("Save a report")
    dialog = person.dialog(QuotationsDialog)
    entries = {each.text.text(): each for each in dialog.entries}
    entries["refund for [name], at [e-mail]"].is_kept.setChecked(False)
    swapped = next(each for each in dialog.entries if each.is_kept.text() == "Praise")
    first = swapped.text.text()
    swapped.another.click()
    second = swapped.text.text()
    person.click(dialog.go)
    person.choose_path(report := tmp_path / "report.html")
    person.wait(report.exists)
    quoted = report.read_text("utf-8").partition(">Quotations<")[2]
    assert "Dr [name]" in quoted and "[e-mail]" not in quoted and first not in quoted and second in quoted
    assert not files_with(["vorlakin"], report)

    person.session.open_document(1)
    person.session.navigation.show_insight("document")
    heat = person.bench.insight.views["document"].charts.heat
    person.wait(lambda: "Vorlakin" in heat.names)
    heat.save.trigger()
    person.click(person.dialog(QuotationsDialog).go)
    person.choose_path(figure := tmp_path / "words.svg")
    person.wait(figure.exists)
    assert files_with(["refund"], figure) and not files_with(["vorlakin", "yumbrecht"], figure)
    assert "Vorlakin" in heat.names


def test_a_share_carries_the_ticked_column_alone(person, folder, tmp_path):
    person.start(folder)
    person.command("Hand out shares")
    dialog = person.dialog(HandOutDialog)
    dialog.people.setText("second")
    dialog.folder.setText(str(tmp_path / "shares"))
    dialog.columns.findItems("ward", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Checked)
    person.click(dialog.go)
    person.answer_question(Qt.Key.Key_Return)
    (share,) = (tmp_path / "shares").iterdir()
    assert {tuple(record.meta) for record, _ in read_share(share).entries()} == {("ward",)}
