from corpus import add, ids_of, messages
from two_months import bring_in, with_new_subject

from rubricator.app.session.navigation import Page
from rubricator.core.results.screening_progress import screening_progress
from rubricator.core.training.retrain import retrain


def test_from_picking_a_label_to_the_stopping_rule(person, project, trainer):
    rows = [row for at, row in enumerate(messages(60)) if row["labels"] != ["Praise"] or at < 40]
    add(project, [{"text": row["text"]} for row in rows])
    retrain(project, trainer)
    project.set_setting("retrain_every", 0)
    (praise,) = ids_of(project, "Praise")
    person.start(project.folder)
    person.command("found them all")
    view, strip = person.bench.insight.views["search"], person.bench.screening
    person.click(view.label)
    person.pick("Praise")
    view.recall.setValue(55)
    person.wait(lambda: "cannot show a recall of 55%" in view.stopping.text())
    person.click(view.go_on)
    person.wait(lambda: strip.isVisible() and person.session.queue.is_settled)
    for _ in range(26):
        person.wait(lambda: person.session.review.prediction)
        if bool(person.ticked().get("Praise")) != (rows[person.document.id - 1]["labels"] == ["Praise"]):
            person.click_label("Praise", on_box=True)
        person.keys("Return")
    person.wait(lambda: "in 8 of the 26 documents" in strip.found.text())
    assert "You may stop" in strip.stopping.text() and len(screening_progress(project, praise).latest) == 26
    person.command("found them all")
    boxes = [view.prisma.topLevelItem(at).text(1) for at in range(view.prisma.topLevelItemCount())]
    assert boxes == ["56", "0", "0", "0", "30", "0", "26", "18", "8"] and not strip.isVisible()


def test_an_unfamiliar_file_leads_to_what_is_new_and_to_random_answers(person, new_project, trainer):
    project = new_project(single_label=True)
    project.labels.remove(min(ids_of(project, "Praise")))
    bring_in(project, "january", with_new_subject(300, seed=1, new=False), answered=True)
    retrain(project, trainer)
    project.set_setting("retrain_every", 0)
    bring_in(project, "february", rows := with_new_subject(250, seed=2))
    person.start(project.folder)
    session, strip = person.session, person.bench.unfamiliar
    person.wait(strip.isVisible)
    assert "february.jsonl" in strip.message.text()
    assert person.bench.header.finish_line.text().startswith("Not checked yet")
    person.click(strip.see)
    person.wait(lambda: session.navigation.page is Page.BROWSE and not session.browser.is_searching)
    assert sum(not rows[each - 301]["labels"] for each in session.browser.ids) > 0.8 * len(session.browser.ids)
    person.click(strip.draw)
    person.wait(lambda: session.navigation.page is Page.REVIEW and session.queue.is_settled)
    person.wait(lambda: session.review.prediction)
    first = person.document.id
    person.keys("Return")
    assert first > 300 and project.documents.get(first).review.drawn_at_random
