from itertools import combinations

import openpyxl
import pytest
from corpus import add, ids_of, messages, write_jsonl
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from tiny_encoder import build_encoder

from rubricator.app.dialogs.column_filter import ColumnFilterDialog
from rubricator.app.dialogs.importing import ImportDialog
from rubricator.app.dialogs.label import LabelDialog
from rubricator.app.dialogs.new_project import NewProjectDialog
from rubricator.app.session.navigation import Page
from rubricator.core.domain.documents import State
from rubricator.core.review.batch_turns import note_turn
from rubricator.core.review.batches import BatchSource
from rubricator.core.review.queues import QueueKind
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.training.retrain import retrain


def wait_for_topics(person, count):
    discovery = person.session.discovery
    person.wait(lambda: discovery.draft and len(discovery.draft.topics) == count and not discovery.is_busy)
    return discovery.draft.topics


def wait_for_batch(person):
    person.wait(lambda: person.session.batches.takes_keys)
    return person.session.batches.sheet


def test_from_a_dropped_workbook_to_a_scheme_and_answers_by_keyboard(person, encoder_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("rubricator.app.dialogs.new_project.ENCODERS_ON_OFFER", {str(encoder_folder): "Tiny"})
    book = openpyxl.Workbook()
    for cells in [("id", "message"), *((row["id"], row["text"]) for row in messages(100))]:
        book.active.append(cells)
    book.save(tmp_path / "messages.xlsx")
    person.start()
    person.drop(tmp_path / "messages.xlsx")
    assert person.dialog(NewProjectDialog).documents.text() == "messages.xlsx"
    person.dialog(NewProjectDialog).encoder.setCurrentText("Tiny")
    person.keys("Return")
    person.wait(person.dialog(ImportDialog).go.isEnabled)
    person.keys("Return")
    session, page = person.session, person.bench.discover
    wait_for_topics(person, 6)
    assert session.navigation.page is Page.DISCOVER
    person.keys("-")
    wait_for_topics(person, 5)
    person.wait(lambda: page.map and page.map.scatter.isVisible())
    captions = page.map.scatter.captions()
    assert len(captions) == 5 and not any(one.intersects(other) for (_, one), (_, other) in combinations(captions, 2))
    assert page.detail.typical.count() == 20

    person.keys("F2")
    person.pick("Mine")
    person.keys("Down", "F4")
    person.pick("Mine")
    assert len(wait_for_topics(person, 4)[0].document_ids) == 40
    person.keys("F5")
    wait_for_topics(person, 5)
    person.keys("Ctrl+Z", "Ctrl+Z", "F3")
    person.pick("Kept")
    person.keys("Home", "Down", "Down", "Down", "Del")
    person.keys("Ctrl+Z", "Ctrl+Return")
    tree = session.tree
    assert sorted(len(tree.names(each.id)) for each in tree if tree.is_leaf(each.id)) == [2] * 5
    assert {"Mine", "Kept"} <= {each.name for each in tree} and not session.state.counts.reviewed
    assert page.review.isVisible() and not page.make_all.isVisible()
    person.keys("Ctrl+Z")
    assert not session.tree
    person.keys("Ctrl+Shift+Z", "Ctrl+6")

    sheet = wait_for_batch(person)
    assert len({each.id % 5 for each in sheet.documents}) == 1 and len(sheet.documents) == 20
    assert "background-color" in person.bench.batch.rows.passages[0].toHtml()
    person.type("a")
    other = session.batches.alternatives[0]
    person.type("1b")
    person.keys("Shift+C")
    assert person.bench.batch.confirm.text().startswith("Confirm 17 of 20")
    person.keys("Return")
    answers = [session.project.documents.get(each.id) for each in sheet.documents]
    assert [each.labels for each in answers] == [{other}, set(), set(), *[{sheet.batch.label_id}] * 17]
    assert answers[2].state is State.UNSEEN
    assert wait_for_batch(person).batch.label_id != sheet.batch.label_id
    person.keys("Ctrl+Z")
    assert not session.state.counts.reviewed and session.batches.sheet.mark(0) == {other}


@pytest.mark.parametrize(
    ("texts", "said"), [(["late", "refund", "thanks"], "has 3 documents"), (["late"] * 30, "too much alike")]
)
def test_too_few_or_alike_documents_get_a_sentence_and_no_plot(person, new_project, texts, said):
    project = new_project(labels=None)
    add(project, [{"id": str(number), "text": text} for number, text in enumerate(texts)])
    person.start(project.folder)
    page = person.bench.discover
    person.wait(lambda: said in page.why_empty.text())
    assert page.why_empty.isVisible() and page.map is None
    person.keys("Ctrl+6")
    assert "needs labels" in person.bench.batch.why_empty.text()


def test_the_map_and_likeness_keep_up_with_no_label_and_edited_topics_survive_a_restart(person, new_project):
    project = new_project(labels=None)
    add(project, messages(30, labelled=False))
    person.start(project.folder)
    wait_for_topics(person, 3)
    person.keys("F2")
    person.pick("Mine")
    person.command("insight map")
    view = person.bench.insight.views["map"]
    person.wait(lambda: view.map and len(view.map.points) == 30)
    add(project, messages(10, seed=1, labelled=False))
    person.wait(lambda: len(view.map.points) == 40)
    person.keys("Ctrl+2", "Ctrl+Shift+F")
    assert len(person.session.browser.ids) == 40 and person.session.browser.filter.like
    person.quit()
    person.start(project.folder)
    assert wait_for_topics(person, 3)[0].name == "Mine"
    person.wait(person.bench.discover.again.isVisible)


def test_a_row_takes_several_labels_beside_the_batchs_or_in_its_place(person, project, trainer):
    add(project, messages(50, labelled=False))
    (refund,), (praise,) = ids_of(project, "Billing/Refund"), ids_of(project, "Praise")
    retrain(project, trainer)
    score_backlog(project)
    project.bulk.add_label(project.documents.ids(), praise)
    project.set_setting("retrain_every", 0)
    person.start(project.folder)
    person.session.review_in_batches(BatchSource(refund, (1, 6, 11, 16)))
    wait_for_batch(person)
    batches, page, tree = person.session.batches, person.bench.batch, person.session.tree
    assert page.rows.earlier(0) == ["Has Praise"] and praise not in batches.alternatives

    beside = batches.alternatives[:2]
    person.type("1233")
    assert sorted(page.rows.caption(0).splitlines()) == sorted(f"+ {tree[each].name}" for each in beside)
    person.type("b1")
    instead = batches.alternatives[:2]
    listed = page.side.alternatives
    QTest.mouseClick(listed.viewport(), Qt.MouseButton.LeftButton, pos=listed.visualItemRect(listed.item(1)).center())
    names = "; ".join(tree[each].name for each in sorted(instead))
    assert page.side.outcome.text() == f"Yes: {names}\nNo: Refund\nIt already has: Praise"
    person.type("c/")
    person.pick("Zzz")
    person.wait(lambda: page.rows.caption(2) == "→ Zzz")
    person.type("cd0")
    assert page.rows.caption(2) == "+ Zzz" and page.rows.earlier(3) == ["Loses Praise"]
    person.type("0d")
    assert page.confirm.text().startswith("Confirm 2 of 4")
    person.keys("Return")
    reviews = [project.documents.get(each).review for each in (1, 6, 11, 16)]
    added = person.session.tree.newest_id
    assert [each.yes - {praise} for each in reviews] == [{refund, *beside}, {*instead}, {refund, added}, set()]
    assert all(praise in each.yes for each in reviews)
    assert [each.says_no_to(refund, project.tree()) for each in reviews] == [False, True, False, True]


def test_the_page_shows_which_labels_are_done_and_says_when_to_stop(person, project, trainer):
    rows = zip(messages(250, labelled=False), messages(250), strict=True)
    add(project, [row for row, known in rows if known["labels"] != ["Praise"]])
    retrain(project, trainer)
    score_backlog(project)
    project.set_setting("retrain_every", 0)
    person.start(project.folder)
    person.keys("Ctrl+6")
    wait_for_batch(person)
    (praise,), turns = ids_of(project, "Praise"), person.bench.batch.turns
    cell = turns.cells.area(turns.cells.labels.index(praise)).center().toPoint()
    QTest.mouseClick(turns.cells, Qt.MouseButton.LeftButton, pos=cell)
    sheet = wait_for_batch(person)
    assert sheet.batch.label_id == praise and person.bench.batch.confirm.text().startswith("Confirm 0 of 10")
    person.type("b")
    person.keys("Return")
    assert project.documents.count_by_label() == {praise: 1} and turns.count.text() == "1 of 5 labels done"
    person.quit()

    person.start(project.folder)
    person.keys("Ctrl+6")
    turns = person.bench.batch.turns
    for _ in range(4):
        assert wait_for_batch(person).batch.label_id != praise and not turns.random.isVisible()
        while person.session.batches.unseen:
            person.keys("Return")
        person.keys("Return")
    assert wait_for_batch(person) and "you can stop here" in turns.advice.text()
    person.keys("Ctrl+Z")
    assert turns.count.text() == "4 of 5 labels done" and not turns.random.isVisible()
    person.keys("Ctrl+Right")
    assert "the 1 that you skipped" in turns.advice.text()
    person.click(turns.random)
    assert person.session.navigation.page is Page.REVIEW and person.session.queue.spec.kind == QueueKind.SHUFFLED


def test_long_documents_are_all_shown_before_enter_confirms_them(person, project, trainer):
    add(
        project,
        [{"text": f"{'the order is today. ' * 40}refund money {n}. {'it was for my order. ' * 40}"} for n in range(20)],
    )
    retrain(project, trainer)
    person.start(project.folder)
    person.keys("Ctrl+6")
    wait_for_batch(person)
    rows = person.bench.batch.rows
    assert "refund money" in rows.passages[0].toPlainText() and len(rows.passages[0].toPlainText()) < 310
    QTest.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(42, 10))
    person.keys("Return")
    assert not person.session.state.counts.reviewed and rows.verticalScrollBar().value()
    while person.session.batches.unseen:
        person.keys("Return")
    person.keys("Return")
    assert sum(project.documents.count_by_label().values()) == 19


def test_a_batch_has_highlights_after_reopening_and_once_a_model_comes(person, project, trainer):
    add(project, messages(40) + messages(20, seed=1, labelled=False))
    retrain(project, trainer)
    person.start(project.folder)
    person.keys("Ctrl+6")
    wait_for_batch(person)
    person.quit()
    person.start(project.folder)
    assert wait_for_batch(person).evidence
    batches, rows = person.session.batches, person.bench.batch.rows
    for model in (None, person.session.model):
        batches.plan(model)
        wait_for_batch(person)
        assert ("background-color" in rows.passages[0].toHtml()) == bool(model)


def test_a_label_is_split_and_sorted_with_its_guideline_in_view(person, new_project):
    project = new_project(labels=None, single_label=True)
    add(project, [row | {"labels": [row["labels"][0].split("/")[0]]} for row in messages(50)])
    person.start(project.folder)
    person.wait(lambda: person.session.review.prediction and not person.session.training.is_training)
    person.click_label("Shipping", on_box=False)
    person.keys("F2")
    person.dialog(LabelDialog).guideline.setFocus()
    person.pick("Parcels")
    person.type("Not bills")
    person.keys("Ctrl+Return")
    panel = person.bench.document.guideline
    person.wait(lambda: all(line.isVisible() for line in panel.examples))
    assert panel.text.text() == "Parcels\nNot bills"
    person.keys("Ctrl+G")
    assert not panel.isVisible()
    person.keys("F5")
    person.pick("Delay")
    person.type("Damage")
    person.keys("Ctrl+Return")
    for _ in range(2):
        assert len(wait_for_batch(person).documents) == 10
        person.keys("Return")
    person.wait(lambda: "No more documents are waiting in Shipping" in person.bench.batch.why_empty.text())
    assert project.documents.get(3).labels == ids_of(project, "Shipping/Delay")


def test_every_finished_document_that_may_need_a_new_label_is_offered(person, new_project, trainer):
    project = new_project(labels={("Refund",): "", ("Delay",): ""})
    add(
        project,
        [{"text": f"broken cracked {n}", "labels": ["Delay"]} for n in range(70)]
        + [{"text": f"refund {n}", "labels": ["Refund"]} for n in range(70)],
    )
    retrain(project, trainer)
    score_backlog(project)
    person.start(project.folder)
    person.keys("Ctrl+Shift+N")
    person.pick("Damage")
    person.wait(person.bench.candidates.isVisible)
    assert person.bench.candidates.message.text().startswith("70 documents")
    person.keys("F6")
    assert len(person.session.queue.spec.ids) == 70


def test_browse_previews_combines_filters_and_creates_a_label(person, new_project, offline):
    project = new_project(encoder="makers/absent")
    add(project, [{"text": f"text {n}\nmore", "day": f"2026-03-{n:02}"} | {"by": "ab"[n % 2]} for n in range(1, 11)])
    person.start(project.folder)
    person.keys("Ctrl+2")
    page = person.bench.browse
    person.wait(lambda: person.session.browser.columns)
    person.keys("Down")
    assert page.preview.pane.toPlainText() == "text 2\nmore"
    for column, comparison, typed in (("day", "is between", "2026-03-07"), ("by", "is", "a")):
        person.keys("Ctrl+Shift+C")
        dialog = person.dialog(ColumnFilterDialog)
        dialog.column.setCurrentText(column)
        dialog.comparison.setCurrentText(comparison)
        dialog.value.setFocus()
        person.pick(typed)
    assert person.session.browser.ids == [8, 10]
    person.keys("Ctrl+A", "Ctrl+L")
    person.pick("Zzz/New")
    person.wait(lambda: person.table("Labels") == ["New", "New"])
    person.click(page.filters.column_chips[0])
    person.click(person.dialog(ColumnFilterDialog).remove)
    person.wait(lambda: person.session.browser.ids == [2, 4, 6, 8, 10])
    person.window.resize(1800, 720)
    person.wait(lambda: page.table.horizontalHeader().length() == page.table.viewport().width() > 1700)


def test_the_demo_without_labels_opens_on_discover_and_says_what_to_try(person, offline):
    person.start()
    person.click(person.window.welcome.buttons["demo_without_labels"])
    person.wait(lambda: person.bench and "could not be loaded" in person.bench.discover.why_empty.text())
    assert not person.session.tree and person.session.has_several_questions
    assert person.bench.next_step.title.text() == "Next: Make your labels."


def test_topics_follow_the_documents_and_the_encoder(person, new_project, tmp_path):
    project = new_project(labels=None)
    add(project, [row | {"id": f"{row['id']}-{copy}"} for row in messages(10, labelled=False) for copy in range(10)])
    person.start(project.folder)
    discovery, page = person.session.discovery, person.bench.discover
    wait_for_topics(person, 2)
    discovery.find(discovery.scope, 12)
    person.wait(lambda: "only 10 different things" in page.note.text())
    assert page.controls.slider.isVisible()
    person.keys("Ctrl+Z")
    person.answer_question(Qt.Key.Key_U)
    assert not page.tree.isVisible() and not discovery.unmade()
    add(project, messages(100, seed=1, labelled=False))
    person.wait(lambda: min(wait_for_topics(person, 2)[0].document_ids) > 100)
    person.keys("Down")
    person.session.encoder.load(str(build_encoder(tmp_path / "other", seed=1)))
    person.wait(page.again.isVisible)
    assert "out of date" in page.note.text()


def test_a_batch_waits_for_scores_and_keeps_its_marks_when_a_label_is_created(person, project, trainer):
    add(project, messages(100, labelled=False))
    retrain(project, trainer)
    note_turn(project, *ids_of(project, "Praise"))  # a first batch scores documents for itself
    project.set_setting("place", {"paused": True})
    person.start(project.folder)
    session = person.session
    session.review_in_batches(BatchSource(*ids_of(project, "Praise")))
    person.wait(lambda: session.batches.takes_keys or "Scoring is paused" in person.bench.batch.why_empty.text())
    while session.batches.takes_keys:
        person.keys("Return")
        person.wait(lambda: not (session.batches.is_busy or session.batches.is_stale))
    session.scoring.pause(False)
    sheet = wait_for_batch(person)
    person.type("a/")
    person.pick("Praise/Zzz")
    person.wait(lambda: session.batches.sheet.mark(0) == {session.tree.newest_id})
    assert session.batches.sheet.batch == sheet.batch


def test_a_labelled_file_leads_from_discover_to_review_even_if_the_encoder_is_ready(person, new_project, tmp_path):
    person.start(new_project(labels={}).folder)
    session = person.session
    person.wait(lambda: session.encoder.current and not session.encoder.is_loading)
    assert session.navigation.page is Page.DISCOVER
    person.drop(write_jsonl(tmp_path / "labelled.jsonl", messages(30)))
    person.wait(person.dialog(ImportDialog).go.isEnabled)
    person.keys("Return")
    person.wait(lambda: session.tree and not session.imports.is_running)
    assert session.navigation.page is Page.REVIEW and not session.discovery.is_busy
