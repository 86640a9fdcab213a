"""A workbook with two open questions goes in, and one workbook and one report come out, with no click."""

import html

import openpyxl
from corpus import add, messages
from PySide6.QtCore import Qt
from questions import BETTER, HEADINGS, MARCH, WELL

from rubricator.app.dialogs.export import ExportDialog
from rubricator.app.dialogs.importing import ImportDialog
from rubricator.app.dialogs.question import QuestionDialog
from rubricator.app.dialogs.report import ReportDialog


def switch(person, act):
    before = person.session
    act()
    person.wait(lambda: person.session is not before and person.session.queue.is_settled)


def next_question(person):
    switch(person, lambda: person.press(Qt.Key.Key_PageDown, Qt.KeyboardModifier.ControlModifier))


def test_two_questions_from_a_workbook_to_a_workbook_and_a_report(person, new_project, offline, tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", *HEADINGS[1:]], *MARCH):
        book.active.append([cell or None for cell in row])
    book.save(tmp_path / "survey.xlsx")
    project = new_project(encoder="makers/absent", labels={("Staff",): "", ("Waiting",): ""})
    person.start(project.folder)
    assert not person.bench.header.question.chooser.isVisible()
    person.keys("Ctrl+I")
    person.choose_path(tmp_path / "survey.xlsx")
    dialog = person.dialog(ImportDialog)
    person.wait(lambda: "will become a further question" in dialog.summary.text())
    assert dialog.separate.isChecked()
    person.keys("Return")
    person.wait(lambda: person.document and person.bench.header.question.chooser.isVisible())
    heading, text, labels = person.bench.document.other_answers.lines[0]
    assert (person.document.text, heading.text(), text.text()) == (MARCH[0][2], BETTER, MARCH[0][3])
    person.pick("Staff")
    person.keys("Return")

    next_question(person)
    assert person.bench.header.done.text() == "0 of 4 reviewed"
    person.session.open_document(person.session.project.documents.named(["R-1001"])[0].id)
    heading, text, labels = person.bench.document.other_answers.lines[0]
    assert (heading.text(), text.text(), labels.text()) == (WELL, MARCH[0][2], "Labels: Staff")
    person.pick("Waiting")
    person.keys("Return", "Ctrl+Shift+O")
    assert not person.bench.document.other_answers.isVisible()

    person.keys("Ctrl+E")
    person.dialog(ExportDialog)
    person.press(Qt.Key.Key_Return)
    person.choose_path(tmp_path / "labelled.xlsx")
    person.wait((tmp_path / "labelled.xlsx").exists)
    headings, *rows = openpyxl.load_workbook(tmp_path / "labelled.xlsx").active.values
    assert [[cell or "" for cell in row[:4]] for row in rows] == MARCH
    assert [rows[0][headings.index(f"{name}: Assigned label")] for name in (WELL, BETTER)] == ["Staff", "Waiting"]

    person.wait_until_saved()
    person.command("Save a report")
    person.dialog(ReportDialog)
    person.keys("Return")
    person.choose_path(tmp_path / "report.html")
    person.wait((tmp_path / "report.html").exists)
    page = html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert WELL in page and BETTER in page

    person.quit()
    person.start(project.folder)
    assert person.session.question.name == BETTER


def test_a_question_is_added_and_removed_in_the_window(person, new_project, offline):
    project = new_project(encoder="makers/absent")
    add(project, messages(5, labelled=False))
    person.start(project.folder)
    person.command("New question")
    dialog = person.dialog(QuestionDialog)
    person.type("Q&A <b>")
    dialog.labels.setCurrentIndex(1)
    switch(person, lambda: person.press(Qt.Key.Key_Return))
    assert (person.bench.header.question.chooser.text(), len(person.session.tree)) == ("Q&&A <b>", len(project.tree()))
    person.command("Remove the question")
    switch(person, lambda: person.answer_question(Qt.Key.Key_R))
    assert not person.bench.header.question.chooser.isVisible()
    person.keys("Ctrl+Z")
    next_question(person)
    assert person.session.question.name == "Q&A <b>"
