"""Whole pieces of work with no click."""

import pytest
from corpus import LABELS, add, contents, ids_of, messages
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLabel

from rubricator.app.actions.menus import ACTIONS
from rubricator.app.dialogs.label import LabelDialog
from rubricator.app.dialogs.line import LineDialog
from rubricator.core.domain.filters import Filter, Show
from rubricator.core.training.retrain import retrain


@pytest.fixture
def by_hand(new_project, offline):
    return new_project(encoder="makers/absent")


@pytest.mark.really_trains
def test_a_days_labelling(person, project, trainer):
    add(project, messages(60, labelled=False))
    retrain(project, trainer)
    person.start(project.folder, queue=None)
    person.wait(lambda: person.session.scoring.scored == 60 and person.session.queue.is_settled)
    person.keys("Return", "Return", "Return")  # these were drawn before anything was scored

    for _ in range(10):
        person.wait(lambda: person.session.review.prediction)
        person.keys("Return")
    assert project.documents.counts().reviewed == 13
    assert len(project.documents.matching(Filter(show=Show.RANDOM))) in (2, 5)
    assert "a minute" in person.bench.header.done.text()

    person.hold(Qt.Key.Key_Return, 5)
    assert project.documents.counts().reviewed == 14

    person.command("after 5 corr")
    for _ in range(4):
        person.keys("2", "Return")
    assert not person.session.training.is_training
    person.keys("2", "Return")
    assert person.session.training.is_training and not person.bench.training.isVisible()
    before = person.session.review.answer
    person.wait(lambda: person.session.model.number == 2 and person.session.scoring.scored == 60)
    assert person.session.review.answer == before  # it starts with the next document

    person.keys("3")
    edited = person.session.review.answer
    person.keys("Ctrl+R")
    person.wait_for_model(3)
    now = person.session.review.answer
    assert (now.ticks, now.shortlist) == (edited.ticks, edited.shortlist) and now.suggestion != edited.suggestion


def test_a_new_label_is_suggested_at_once_and_offered_to_finished_documents(person, new_project, trainer):
    project = new_project(labels={path: "" for path in LABELS if path != ("Billing", "Refund")})
    add(project, messages(20, labelled=False))
    retrain(project, trainer)
    project.set_setting("retrain_every", 0)
    for document_id in range(1, 11):
        project.review(document_id, frozenset())
    person.start(project.folder)
    person.wait(lambda: person.session.scoring.scored == 20)

    person.type("Billing/Refund")
    person.press(Qt.Key.Key_Up)
    while not person.bench.labels.finder.found.chosen.name.startswith("Create"):
        person.press(Qt.Key.Key_Down)
    person.press(Qt.Key.Key_Return)
    person.keys("Return")  # hard on its heels
    assert ids_of(project, "Billing/Refund") <= project.documents.get(11).labels

    person.wait(person.bench.candidates.isVisible)
    assert person.bench.candidates.message.text() == "2 documents that you reviewed earlier may need Billing/Refund."
    person.keys("F6", "1", "Return", "1", "Return")
    assert [each.labels for each in project.documents.many([1, 6])] == [ids_of(project, "Billing/Refund")] * 2
    assert person.bench.queue.chooser.text() == "File order"

    person.session.open_document(16)
    person.wait(lambda: person.ticked().get("Billing/Refund") == "SUGGESTED")
    assert person.session.model.number == 1


def test_reshaping_the_tree_and_taking_it_all_back_after_a_restart(person, by_hand):
    add(by_hand, messages(10))
    start = contents(by_hand)
    person.start(by_hand.folder)

    person.keys("Ctrl+3", "Home", "Down", "F2")
    person.type("Money back")
    person.keys("Return")
    assert not person.open_dialogs(LabelDialog)
    person.keys("F3")
    person.pick("ship")
    person.keys("F4")
    person.pick("prase")
    assert "This touches 2 documents" in person.answer_question(Qt.Key.Key_M)
    person.keys("Home", "Down", "Del")
    assert "2 documents, which keep its parent, Billing" in person.answer_question(Qt.Key.Key_R)
    assert by_hand.status()["labels"] == {
        "Billing": 2,
        "Shipping": 0,
        "Shipping/Delay": 2,
        "Shipping/Damage": 2,
        "Praise": 4,
    }
    shipping = person.bench.label_page.tree.topLevelItem(1)
    person.wait(lambda: (shipping.text(1), shipping.text(2)) == ("4", "0"))

    person.keys("Ctrl+Shift+H")
    person.quit()
    person.start(by_hand.folder)
    history = person.bench.history.entries
    person.wait(lambda: history.choices)
    assert person.bench.label_page.isVisible()
    assert [each.name for each in history.choices[:4]] == [
        "Remove Billing/Invoice",
        "Merge Shipping/Money back into Praise",
        "Move Billing/Money back under Shipping",
        "Rename Billing/Refund to Money back",
    ]
    assert person.window.named_actions["undo"].text() == "Undo: Remove Billing/Invoice"
    person.keys(*["Ctrl+Z"] * 4)
    assert contents(by_hand) == start
    assert person.bench.label_page.tree.currentItem().text(0) == "Refund"
    person.wait(lambda: [each.faded for each in history.choices] == [True] * 4 + [False])


def test_browsing_and_editing_many(person, by_hand):
    texts = ["late parcel", "退款 parcel", "parcel lost", "thanks", "thanks", "thanks"]
    add(by_hand, [{"text": text, "label": "Praise" if text == "parcel lost" else "", "size": "<b>"} for text in texts])
    person.start(by_hand.folder)

    person.keys("Ctrl+F")
    person.pick("parc")
    assert person.table("Text") == texts[:3]
    person.keys("Ctrl+A", "Ctrl+L")
    person.pick("delay")
    assert person.table("Labels") == ["Delay", "Delay", "Delay, Praise"]
    person.keys("End", "Del")
    person.answer_question(Qt.Key.Key_D)
    assert person.bench.browse.count.text() == "2 of 5 match · 1 selected"
    person.keys("Ctrl+Z")
    assert (person.table("Text"), person.session.browser.selected_ids()) == (texts[:3], [3])

    person.keys("Esc")
    assert person.table("State")[3:] == ["Not reviewed · ×3"] * 3
    person.keys("Ctrl+F")
    person.pick("thanks")
    person.keys("Ctrl+U")
    assert (person.document.id, person.bench.queue.chooser.text()) == (4, "Filter from Browse")
    person.pick("praise")
    person.keys("Shift+Return")
    assert [each.labels for each in by_hand.documents.many([4, 5, 6])] == [ids_of(by_hand, "Praise")] * 3
    person.keys("Ctrl+Z")
    assert (person.document.id, by_hand.documents.counts().reviewed) == (4, 3)


def test_flags_and_notes_and_coming_back_to_them(person, by_hand):
    add(by_hand, messages(4, labelled=False))
    person.start(by_hand.folder)
    person.keys("Right", "Ctrl+D", "Ctrl+J")
    person.type("<i>ask</i>")
    person.keys("Return")
    assert not person.open_dialogs(LineDialog)
    assert person.bench.document.note.text() == "Flagged: <i>ask</i>"
    person.keys("1", "Return", "1", "Return", "1", "Return")
    person.wait(lambda: "Choose “Skipped”" in person.bench.queue.left.text())

    person.command("queue flagged")
    assert (person.document.id, person.document.note) == (2, "<i>ask</i>")
    person.command("queue skipped")
    person.quit()
    person.start(by_hand.folder)
    assert (person.document.id, person.bench.queue.chooser.text()) == (1, "Skipped")
    person.keys("1", "Return")
    person.wait(lambda: person.bench.queue.left.text().startswith("Every document is done"))


def test_the_sheet_and_the_menus_hold_every_command_and_no_key_is_taken_twice(person, by_hand):
    person.start(by_hand.folder)
    person.keys("F1")
    shown = {label.text() for label in person.window.findChild(QDialog, "shortcuts").findChildren(QLabel)}
    assert {each.text.rstrip("…") for each in ACTIONS if each.keys and not each.number} <= shown
    keys = [(page, key) for each in ACTIONS for page in each.pages for key in each.keys]
    assert len(keys) == len(set(keys))


def test_a_queue_that_comes_back_to_documents_keeps_its_own_order(person, by_hand):
    add(by_hand, messages(6, labelled=False))
    person.start(by_hand.folder)
    person.keys("Ctrl+D", "Return", "Return", "Ctrl+D", "Return", "Return")
    person.command("queue flagged")
    person.keys("Right")
    assert person.document.id == 3
    person.keys("Left")
    assert (person.document.id, by_hand.documents.counts().skipped) == (1, 0)

    praise = min(ids_of(by_hand, "Praise"))
    person.session.writes.submit(lambda _: by_hand.bulk.add_label([1], praise))
    person.wait(lambda: "Praise" in person.ticked())
    person.click_label("Praise", on_box=True)
    person.click_label("Billing/Invoice", on_box=True)
    ticks = person.ticked().keys()
    assert ticks == {"Billing/Invoice"}
    person.click_label("Praise", on_box=False)
    person.keys("F4")
    person.pick("damage")
    person.answer_question(Qt.Key.Key_M)
    assert person.ticked().keys() == ticks

    person.bench.document.confirm.setFocus()
    person.keys("Shift+Tab", "Return")  # which presses Skip, and confirms nothing
    assert (person.document.id, by_hand.documents.get(1).labels & ids_of(by_hand, *ticks)) == (3, set())
