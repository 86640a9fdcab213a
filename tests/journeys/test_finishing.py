import openpyxl
from corpus import add, messages, write_jsonl
from lxml import etree
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest

from rubricator.app.dialogs.export import ExportDialog
from rubricator.app.dialogs.importing import ImportDialog
from rubricator.app.dialogs.progress import ProgressDialog
from rubricator.app.session.navigation import Page
from rubricator.app.views.results.content import Tab
from rubricator.core.estimation.autolabel import best_guesses
from rubricator.core.results.tables import BASE_ROW
from rubricator.core.review.spot_check import start_spot_check
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain


def month(number, count, answered=0):
    rows = messages(count, seed=number)
    return [
        row | {"labels": row["labels"] * (at < answered), "day": f"0{number}/05/2026"} for at, row in enumerate(rows)
    ]


def confirm_batch(person):
    batches = person.session.batches
    person.wait(lambda: batches.takes_keys)
    sheet = batches.sheet
    while batches.takes_keys and batches.sheet.documents is sheet.documents:
        person.keys("Return")


def test_from_a_goal_to_checked_results_my_table_back_and_next_months_file(person, new_project, trainer, tmp_path):
    project = new_project(single_label=True)
    add(project, month(1, 150, answered=60))
    retrain(project, trainer)
    project.set_setting("retrain_every", 0)
    person.start(project.folder)
    session, header = person.session, person.bench.header.finish_line
    person.wait(lambda: header.text().endswith("% right if finished now"))

    person.keys("F8")
    view = person.bench.finish.content
    view.goal.goal.setValue(60)
    assert "goal reached" in header.text() and view.accept.text() == "Label 90 documents"
    assert view.verdict.text().startswith("Expect ") and not view.spot_check.start.isEnabled()
    person.click(view.accept)
    person.wait(view.spot_check.start.isEnabled)
    assert "±" in view.spot_check.sizes.itemText(0) and "exact" in view.spot_check.sizes.itemText(1)
    view.spot_check.sizes.setCurrentIndex(0)
    person.click(view.spot_check.start)
    person.wait(lambda: session.batches.takes_keys)
    first = session.batches.document
    assert person.bench.batch.rows.caption(0) == session.tree[min(first.machine_labels)].name
    person.keys("A", "Return", "Return")
    assert session.state.counts.reviewed == 60 and "needs the right label" in person.bench.status.message.text()
    person.keys("1")
    for _ in range(3):
        confirm_batch(person)
    person.wait(lambda: "49 were right" in person.bench.batch.why_empty.text())
    assert project.documents.get(first.id).labels not in (first.machine_labels, frozenset())
    person.wait(lambda: session.finish.line.basis == "spot-check")

    person.drop(write_jsonl(tmp_path / "february.jsonl", month(2, 40)))
    person.wait(person.bench.arrival.label.isVisible)
    assert "has the headings of rows.jsonl" in person.bench.arrival.message.text()
    assert not person.open_dialogs(ImportDialog)
    person.keys("F9")
    person.wait(lambda: session.state.counts.machine_labelled == 80 and not person.bench.arrival.isVisible())
    assert session.finish.check.figure

    person.keys("Ctrl+7")
    page, table = person.bench.results.content, person.bench.results.content.table
    person.wait(lambda: page.controls.by.findText("day, over time") > 0)
    page.controls.by.setCurrentText("day, over time")
    page.controls.by.activated.emit(1)
    person.wait(page.question.isVisible)
    person.click(page.question.answers["month"])
    person.wait(lambda: table.rows.table.headings == ["Label", "All", "2026-01", "2026-02"])
    person.wait(lambda: not (session.results.is_stale or session.results._counting.is_running))
    person.keys("Ctrl+C")
    copied = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert (len(copied), copied[1]) == (9, [BASE_ROW, "190", "150", "40"])
    table.export.save.trigger()
    person.choose_path(tmp_path / "counts.xlsx")
    person.wait(lambda: (tmp_path / "counts.xlsx").exists() and not person.window.findChildren(ProgressDialog))
    assert list(openpyxl.load_workbook(tmp_path / "counts.xlsx").active.values)[1] == (BASE_ROW, 190, 150, 40)
    for name in ("chart.png", "chart.svg"):
        page.chart.save_image(tmp_path / name)
    assert QImage(str(tmp_path / "chart.png")).width() == 2100
    assert {"Month", "Estimated share, %", "2026-02"} <= {
        each.strip() for each in etree.parse(tmp_path / "chart.svg").getroot().itertext()
    }
    person.click(page.tabs[Tab.METHODS])
    person.wait(lambda: "drew 50 of 90" in page.methods.toPlainText())
    person.click(page.tabs[Tab.COUNTS])
    praise = table.rows.index([row[0] for row in table.rows.table.rows].index("Praise"), 3)
    table.scrollTo(praise)
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(praise).center())
    person.wait(lambda: session.navigation.page is Page.BROWSE and not session.browser.is_searching)
    assert set(person.table("Labels")) == {"Praise (machine)"} and min(session.browser.ids) > 150

    person.keys("Esc")
    chooser = person.bench.browse.filters.imported
    person.wait(chooser.isVisible)
    chooser.setCurrentText("february.jsonl")
    chooser.activated.emit(2)
    person.wait(lambda: session.browser.ids == list(range(151, 191)))
    person.keys("Ctrl+E")
    person.click(person.dialog(ExportDialog).go)
    person.choose_path(tmp_path / "mine.xlsx")
    person.wait(lambda: "Wrote 190" in person.bench.status.message.text())
    assert next(openpyxl.load_workbook(tmp_path / "mine.xlsx").active.values)[:4] == ("id", "text", "labels", "day")


def test_a_spot_check_covers_all_of_a_documents_labels(person, project, trainer):
    add(project, [*messages(20), *messages(3, seed=1, labelled=False)])
    best_guesses(project, trainer).apply(project)
    start_spot_check(project, 3)
    person.start(project.folder)
    person.wait(lambda: person.session.finish.check)
    person.command("spot check")
    batches = person.session.batches
    person.wait(lambda: batches.takes_keys)
    first, added = batches.document, batches.alternatives[-1]
    person.keys(str(len(batches.alternatives)), "Down", "1")
    second = batches.document
    person.keys("C")
    third, instead = batches.document, batches.alternatives[-1]
    person.keys(str(len(batches.alternatives)))
    confirm_batch(person)
    person.wait(lambda: "0 were wholly right" in person.bench.batch.why_empty.text())
    answered = project.documents.get(first.id)
    assert answered.labels == first.machine_labels | {added} and not answered.review.unknown_labels(project.tree())
    assert project.documents.get(second.id).labels == second.machine_labels - {min(second.machine_labels)}
    assert third.machine_labels and project.documents.get(third.id).labels == {
        instead
    }  # its letter took the others off


def test_a_file_that_was_read_without_questions_can_still_be_read_another_way(person, new_project, offline, tmp_path):
    project = new_project(encoder="makers/absent")
    add(project, [{"text": "one", "other": "two"}])
    person.start(project.folder)
    person.drop(write_jsonl(tmp_path / "next.jsonl", [{"text": "three", "other": "four"}]))
    person.wait(person.bench.arrival.again.isVisible)
    person.click(person.bench.arrival.again)
    person.dialog(ImportDialog).reject()
    assert person.session.state.counts.documents == 1


def test_the_offer_for_an_import_needs_a_trained_model_and_counts_what_is_still_unlabelled(
    person, project, trainer, tmp_path
):
    add(project, month(1, 10))
    retrain(project, trainer)
    project.set_setting("retrain_every", 0)
    person.start(project.folder)
    session, strip = person.session, person.bench.arrival
    person.drop(write_jsonl(tmp_path / "february.jsonl", month(2, 10)))
    person.wait(strip.isVisible)
    person.keys("Return")
    retrain(project, trainer, TrainOptions(force=True))
    person.wait(lambda: session.model.examples)
    assert "machine labels" not in strip.message.text()

    person.drop(write_jsonl(tmp_path / "march.jsonl", month(3, 10)))
    person.wait(lambda: "the 10 new documents" in strip.message.text())
    project.bulk.add_label(range(21, 25), project.tree().newest_id)
    person.wait(lambda: "the 6 new documents" in strip.message.text())
