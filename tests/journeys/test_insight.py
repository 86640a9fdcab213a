import numpy as np
from corpus import add, ids_of, messages
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import cross_validated_model, retrain


def test_the_four_questions(person, project, trainer):
    rows = messages(100)
    rows[0]["labels"] = ["Praise"]
    add(project, [{"text": "please repay my order"}, *rows, *messages(20, seed=1, labelled=False)])
    retrain(project, trainer, TrainOptions("lguided"))
    retrain(project, trainer)
    cross_validated_model(project, trainer)
    person.start(project.folder)
    person.wait(lambda: person.session.scoring.scored == 121)

    def view(typed, name):
        person.command(f"insight {typed}")
        shown = person.bench.insight.views[name]
        person.wait(lambda: not shown.is_busy)
        return shown

    def click(plot, x, y):
        place = plot.mapFromScene(plot.getPlotItem().getViewBox().mapViewToScene(QPointF(x, y)))
        QTest.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=place)
        person.wait_until_saved()

    words = view("words", "words")
    assert set(words.profile.in_favour[0].text.split()) & {"refund", "money", "repay", "reimburse", "credit"}
    click(words.in_favour, 0.1, 0)
    assert set(words.profile.in_favour[0].document_ids) <= set(person.session.browser.ids) < set(range(122))

    quality = view("quality", "quality")
    assert "F1 is 9" in quality.verdict.text()
    assert quality.table.topLevelItem(0).text(0) == "Fair sample of 100" and quality.table.topLevelItem(1).childCount()
    person.click(quality.tabs[1])
    assert quality.confused.isVisible()
    quality.confused.itemActivated.emit(quality.confused.topLevelItem(0), 0)
    person.wait_until_saved()
    assert person.session.browser.ids == [2] and person.session.browser.held_out.by_document[2].labels == (2,)
    assert (person.table("Labels"), person.table("Suggestion")) == (["Praise"], ["Adds Refund; misses Praise"])

    corpus = view("map", "map")
    refunds = corpus.map.points[corpus.map.suggested == min(ids_of(project, "Billing/Refund"))]
    (left, low), (right, high) = refunds.min(0) - 0.01, refunds.max(0) + 0.01
    corpus.scatter.box.close_lasso(np.array([[left, low], [right, low], [right, high], [left, high]]))
    person.wait_until_saved()
    assert not person.session.browser.held_out
    assert (
        all("Refund" in each for each in person.table("Suggestion"))
        and len(person.session.browser.ids) >= len(refunds) > 20
    )

    person.keys("F8")
    finish = person.bench.finish.content
    finish.precision.setValue(90)
    person.click(finish.work_out)
    person.wait(finish.accept.isVisible)
    person.click(finish.accept)
    person.wait(lambda: "by machine" in person.bench.header.done.text())
    assert person.session.model.number == 3

    versions = view("history", "versions")
    versions.table.topLevelItem(2).setSelected(True)
    person.click(versions.compare)
    person.wait(lambda: "model 1 has" in versions.comparison.outcome.text())
    assert "now GLEN by the quick recipe" in versions.table.topLevelItem(1).text(7).lower().replace("glen", "GLEN")
    person.click(versions.comparison.groups[3])
    person.wait_until_saved()
    assert person.session.browser.ids == [2] and person.table("Suggestion") == ["Adds Refund; misses Praise"]

    mistakes = view("mistakes", "mistakes")
    person.click(mistakes.look)
    person.wait(mistakes.review.isEnabled)
    person.click(mistakes.review)
    person.wait_until_saved()
    assert (person.document.id, person.session.review.answer.shortlist[0]) == (
        2,
        min(ids_of(project, "Billing/Refund")),
    )
    person.keys("Return")
    assert 2 not in [each.document_id for each in view("mistakes", "mistakes").suspects]

    view("history", "versions")
    person.click(versions.use)
    person.wait_for_model(1)
