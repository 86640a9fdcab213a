from corpus import add
from PySide6.QtCore import Qt

from rubricator.core.domain.filters import Order
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.values.dates import DateOrder


def start(person, new_project):
    project = new_project(encoder="makers/absent")
    rows = [("03/04/05", 2019, "1,200"), ("04/03/06", 2021, "35"), ("05/02/04", 2021, "900")]
    add(project, [{"text": f"t{n}", "on": on, "Year": year, "sum": sum_} for n, (on, year, sum_) in enumerate(rows)])
    person.start(project.folder)


def test_browse_asks_about_the_dates_that_it_sorts_by(person, new_project, offline):
    start(person, new_project)
    browser, reading = person.session.browser, person.bench.browse.reading
    person.keys("Ctrl+2")
    browser.change(order=Order.COLUMN, order_column="sum")
    person.wait(lambda: browser.ids == [2, 3, 1] and "thousands" in reading.note.text())
    browser.change(order_column="on")
    person.wait(reading.question.isVisible)
    person.click(reading.question.answers[DateOrder.YEAR])
    person.wait(lambda: browser.ids == [1, 2, 3] and "year first" in reading.question.message.text())


def test_results_offers_the_periods_that_fit_and_sorts_its_table_by_value(person, new_project, offline):
    start(person, new_project)
    person.keys("Ctrl+7")
    page, results = person.bench.results.content, person.session.results
    by, rows = page.controls.by, page.table.rows

    def count_by(name):
        person.wait(lambda: by.findText(name) > 0)
        by.setCurrentText(name)
        by.activated.emit(by.currentIndex())

    count_by("Year, over time")
    person.wait(lambda: rows.table.headings == ["Label", "All", "2019", "2020", "2021"])
    assert results.breakdown == Breakdown("Year", "year") and page.controls.every.count() == 1
    count_by("on, over time")
    person.wait(page.question.isVisible)
    person.click(page.question.answers[DateOrder.YEAR])
    person.wait(lambda: rows.table.headings == ["Label", "All", "2003", "2004", "2005"])
    count_by("sum")
    person.wait(page.controls.cuts.text)
    person.click(page.controls.in_bands)
    page.controls.figure.setCurrentIndex(page.controls.figure.count() - 1)
    person.wait(lambda: rows.table.headings[:2] == ["sum", "Documents"])
    page.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    assert list(dict.fromkeys(rows.table.rows[each][0] for each in rows.order)) == ["1,200", "900", "35"]
