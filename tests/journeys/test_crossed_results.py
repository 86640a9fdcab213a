from crossed import machine_says, two_questions
from PySide6.QtCore import QPointF, Qt

from rubricator.app.views.results.content import Tab
from rubricator.core.domain.sentiment import Sentiment


def test_a_crossed_count_and_a_bar_of_blame_open_their_documents(person, project, qtbot):
    two_questions(project)
    machine_says(
        project, {(3, "Praise"): Sentiment.POSITIVE} | dict.fromkeys([(4, "Praise"), (5, "Praise")], Sentiment.NEGATIVE)
    )
    person.start(project.folder)
    person.window.resize(1280, 720)
    person.keys("Ctrl+7")
    page, table = person.bench.results.content, person.bench.results.content.table
    person.wait(lambda: table.isVisible() and page.controls.by.findText("Question: Mood") > 0)
    assert table.horizontalHeader().length() <= table.viewport().width()

    page.controls.by.setCurrentText("Question: Mood")
    page.controls.by.activated.emit(1)
    person.wait(lambda: "Cross/Angry" in table.rows.table.headings)
    shown = table.rows.table
    assert shown.rows[-1][1:] == sorted(shown.rows[-1][1:], reverse=True)
    billing, sad = [row[0] for row in shown.rows].index("Billing"), shown.headings.index("Cross/Sad")
    assert shown.rows[billing][sad] == 1 and "answer to both questions" in page.base.text()
    table.clicked.emit(table.rows.index(billing, sad))
    person.wait(lambda: person.session.browser.filter.caption == "Billing, Cross/Sad")
    assert person.session.browser.filter.only == (1,)

    person.keys("Ctrl+7")
    person.click(page.tabs[Tab.SENTIMENT])
    person.wait(lambda: "Net" in table.rows.table.headings)
    assert page.controls.by.findText("Question: Mood") < 0 and "checked at random" in page.about.text()
    assert [caption.text for _, caption in page.chart.getPlotItem().legend.items][:2] == ["Negative", "Positive"]
    blame = page.chart.getPlotItem().getViewBox().mapViewToScene(QPointF(-1, 0))
    qtbot.mouseClick(page.chart.viewport(), Qt.MouseButton.LeftButton, pos=page.chart.mapFromScene(blame))
    person.wait(lambda: person.session.browser.filter.caption == "Praise, negative")
    assert person.session.browser.filter.only == (4, 5)
