"""A newcomer presses only the button of the next step, and ends with a report and their table."""

import docx
import openpyxl
from corpus import add, messages
from PySide6.QtCore import Qt

from rubricator.app.dialogs.export import ExportDialog
from rubricator.app.dialogs.report import ReportDialog
from rubricator.app.dialogs.sentiment_check import SentimentCheckDialog
from rubricator.app.session.navigation import Page
from rubricator.app.session.next_step import StepKind
from rubricator.app.views.results.content import Tab
from rubricator.core.domain.filters import ColumnFilter


def survey(count, answered):
    return [
        row | {"labels": row["labels"] * (at < answered), "Stars": 2 + 3 * (at % 5 == 4) - at % 2, "Desk": "AB"[at % 2]}
        for at, row in enumerate(messages(count))
    ]


def test_each_step_leads_to_the_next(person, new_project, tmp_path):
    project = new_project(single_label=True)
    add(project, survey(100, answered=49))
    person.start(project.folder)
    session, strip = person.session, person.bench.next_step

    def reaches(kind):
        person.wait(lambda: session.guide.step.kind is kind and strip.take.isVisible() and strip.take.isEnabled())

    assert [each.text() for each in person.bench.header.tabs.values()] == ["Discover", "Review", "Finish", "Results"]
    assert strip.title.text() == "Next: Review 1 more document." and not strip.take.isVisible()
    person.wait(lambda: session.model and session.model.examples and session.review.can_confirm)
    person.keys("Return")
    reaches(StepKind.LABEL_THE_REST)
    person.keys("F12")
    reaches(StepKind.SPOT_CHECK)
    finish = person.bench.finish.content
    assert session.navigation.page is Page.FINISH and finish.results.isVisible() and not finish.accept.isVisible()
    person.click(strip.skip)
    reaches(StepKind.REPORT)

    page = person.bench.results.content
    person.click(page.tabs[Tab.DRIVERS])
    person.wait(lambda: "in 'Stars'" in page.base.text() and page.chart.tips)
    assert page.chart.tips[0].startswith("Praise") and page.table.rows.table.text(0, 2).startswith("▲")
    blue = page.table.rows.index(0, 2).data(Qt.ItemDataRole.BackgroundRole)
    session.results.say_best("lower")
    assert blue.blue() > blue.red() and page.table.rows.index(0, 2).data(Qt.ItemDataRole.BackgroundRole).red() > 200
    session.results.filter_by([ColumnFilter("Desk", "is", "A")])
    session.results.quote_with(["Desk"])
    person.click(page.tabs[Tab.QUOTATIONS])
    person.wait(lambda: "Desk: A" in page.quotations.toPlainText())
    assert "Desk: B" not in page.quotations.toPlainText() and page.filters.chips[0].text().startswith("Desk is A")

    person.click(strip.take)
    person.click(person.dialog(ReportDialog).go)
    person.choose_path(tmp_path / "report.docx")
    reaches(StepKind.EXPORT)
    said = " ".join(each.text for each in docx.Document(tmp_path / "report.docx").paragraphs)
    assert (
        "only the rows where Desk is A" in said
        and "of the 50 texts" in said
        and "Lower is better." in said
        and strip.open_report.isVisible()
    )
    person.click(strip.take)
    dialog = person.dialog(ExportDialog)
    dialog.wide.setChecked(True)
    person.click(dialog.go)
    person.choose_path(tmp_path / "mine.xlsx")
    reaches(StepKind.DONE)
    assert openpyxl.load_workbook(tmp_path / "mine.xlsx").sheetnames == ["Documents", "Counts"]

    person.command("undo")
    reaches(StepKind.LABEL_THE_REST)
    person.command("Show the next step")
    assert not strip.isVisible()


def test_labels_that_discover_named_are_looked_over_before_the_results(person, new_project, offline):
    project = new_project(encoder="makers/absent")
    project.labels.add_from_topics({("Time & nothing",): [1, 2]})
    add(project, messages(10))
    person.start(project.folder)
    session, strip = person.session, person.bench.next_step
    person.wait(lambda: session.guide.step.kind is StepKind.NAMES)
    person.keys("F12")
    assert session.navigation.page is Page.LABELS and strip.take.text() == "The names are ready"
    person.keys("F12")
    assert session.guide.step.kind is StepKind.RESULTS
    session.sentiments.turn(on=True)
    person.wait(lambda: session.guide.step.kind is StepKind.SENTIMENT_CHECK)
    person.keys("F12")
    person.dialog(SentimentCheckDialog).reject()
