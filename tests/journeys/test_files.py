import openpyxl
from corpus import add, messages, read_jsonl
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QPlainTextEdit
from survey_tables import bring, given_back, write_table

from rubricator.app.dialogs.export import ExportDialog
from rubricator.app.dialogs.importing import ImportDialog


def test_a_guess_is_changed_and_the_report_names_the_rows(person, new_project, offline, tmp_path):
    project = new_project(encoder="makers/absent")
    (tmp_path / "a.csv").write_text('text,label\none,"Praise, New"\n,Praise\ntwo,New\nthree,and,more\n')
    person.start(project.folder)
    person.drop(tmp_path / "a.csv")
    dialog = person.dialog(ImportDialog)
    person.wait(lambda: dialog.new_labels.text() == "2 labels will be created: New, Praise, New")
    assert "look joined by ','" in dialog.problem.text() and "“Labels split at”" in dialog.problem.text()
    dialog.settings.separator.setText(",")
    person.wait(lambda: dialog.new_labels.text() == "1 label will be created: New")
    assert dialog.summary.text() == (
        "2 documents, and 1 that will be rejected. 2 of them will count as reviewed. "
        "1 row with no text will be kept too."
    )
    assert dialog.preview.item(0, 3).text() == "Praise; New"
    person.click(dialog.go)
    assert person.dialog(QPlainTextEdit).toPlainText().startswith("a.csv, row 5: 3 cells under 2 headings")


def test_pasted_lines_come_in_and_a_filter_goes_out(person, new_project, offline, tmp_path):
    person.start(new_project(encoder="makers/absent").folder)
    QGuiApplication.clipboard().setText("late parcel\nthanks\nlost parcel\n")
    person.keys("Ctrl+V")
    dialog = person.dialog(ImportDialog)
    person.wait(dialog.go.isEnabled)
    person.click(dialog.go)
    person.wait(lambda: person.document)
    person.keys("Ctrl+F")
    person.pick("parcel")
    person.keys("Ctrl+E")
    export = person.dialog(ExportDialog)
    export.scope.setCurrentIndex(1)
    export.format.setCurrentText("doccano")
    person.click(export.go)
    person.choose_path(tmp_path / "out.jsonl")
    person.wait(lambda: "Wrote 2 documents" in person.bench.status.message.text())
    assert [(line["text"], line["label"]) for line in read_jsonl(tmp_path / "out.jsonl")] == [
        ("late parcel", []),
        ("lost parcel", []),
    ]


def test_an_export_never_holds_another_format_than_its_ending_says(person, new_project, offline, tmp_path):
    project = new_project(encoder="makers/absent")
    add(project, messages(3))
    person.start(project.folder)
    person.keys("Ctrl+E")
    person.click(person.dialog(ExportDialog).go)
    person.choose_path(tmp_path / "out.xlsx")
    person.wait(lambda: "The format is Excel" in person.bench.status.message.text())
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active.max_row == 4

    person.keys("Ctrl+E")
    export = person.dialog(ExportDialog)
    export.columns.setCurrentIndex(1)
    export.format.setCurrentText("doccano")
    person.click(export.go)
    person.choose_path(tmp_path / "other.xlsx")
    assert "ends in .jsonl" in person.answer_question(Qt.Key.Key_Return)
    assert export.isVisible() and not (tmp_path / "other.xlsx").exists()
    export.reject()


def test_the_window_says_what_a_file_is_and_asks_where_it_cannot_tell(person, new_project, offline, tmp_path):
    project, first = new_project(encoder="makers/absent"), [["Comment"], ["good"], [""], ["n/a"]]
    bring(project, "january.csv", first)
    person.start(project.folder)
    person.drop(write_table(tmp_path / "february.csv", [*first, ["fine"]]))
    box = person.dialog(QMessageBox)
    assert "february.csv is much like 'january.csv'" in box.text()
    person.click(next(each for each in box.buttons() if each.text() == "Update earlier rows"))
    person.wait(lambda: person.session.imports.arrival)
    assert "is a cumulative export: it repeats 3 rows" in person.session.imports.arrival.notes[0]

    person.command("Import the last file another way")
    dialog = person.dialog(ImportDialog)
    dialog.treat_as.setCurrentIndex(1)
    person.wait(dialog.go.isEnabled)
    person.click(dialog.go)
    person.wait(lambda: person.session.imports.arrival)
    assert given_back(project, 1) == [*first, *first[1:], ["fine"]]
