import time

import pytest
from corpus import add, ids_of
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from rubricator.app.dialogs.sentiment_check import SentimentCheckDialog
from rubricator.app.session.training_controller import TrainingController
from rubricator.core.inference.entailment import MODEL_VARIABLE
from rubricator.core.inference.hub import DOWNLOADING
from rubricator.core.util.errors import EncoderUnavailable
from rubricator.core.util.progress import Step

TEXTS = ["The staff were kind, but the food was awful", "The food was great", "The staff were rude"]


@pytest.fixture(autouse=True)
def untrained(monkeypatch):
    """Sentiment needs no model of the labels, and starting the trainer takes seconds."""
    for name in ("encoder_loaded", "train_if_due"):
        monkeypatch.setattr(TrainingController, name, lambda *_, **__: None)


def spoken(person):
    """What the ticked labels' rows say, as a screen reader has it."""
    rows = person.bench.labels.shortlist.items_by_id
    said = [
        rows[each].data(0, Qt.ItemDataRole.AccessibleTextRole).split(", ")
        for each in person.session.review.answer.ticks
    ]
    return {parts[0]: parts[-1] for parts in said}


def test_turning_it_on_correcting_it_and_checking_it_at_random(person, new_project):
    project = new_project(labels={("Staff",): "", ("Food",): ""})
    add(project, [{"text": TEXTS[0]}, {"text": TEXTS[1], "labels": ["Food"]}, {"text": TEXTS[2], "labels": ["Staff"]}])
    project.set_setting("blind", True)
    staff, food = sorted(ids_of(project, "Staff", "Food"))
    person.start(project.folder)
    session, rows = person.session, person.bench.labels.shortlist
    person.keys("1", "2")
    assert not session.sentiments.shown and not person.bench.labels.sentiment_hint.isVisible()
    person.command("Sentiment for each label")
    assert "on this computer already" in person.answer_question(Qt.Key.Key_Return)
    assert spoken(person) == {"Staff": "no sentiment yet", "Food": "no sentiment yet"}
    person.command("Blind mode")
    for label_id in (staff, food):
        session.review.tick(label_id)
    person.wait(lambda: "no sentiment yet" not in spoken(person).values())
    assert spoken(person) == {"Staff": "positive (the model's sentiment)", "Food": "negative (the model's sentiment)"}
    assert "awful" in TEXTS[0][slice(*session.sentiments.shown[food].clause)]

    answers, second = session.state.new_reviews, session.sentiments.shown[staff].ranked[1]
    person.keys(f"Alt+{session.review.answer.shortlist.index(staff) + 1}")
    assert spoken(person)["Staff"] == f"{second} (a person's sentiment)" and session.state.new_reviews == answers
    person.keys(".", "Ctrl+Z")
    assert spoken(person)["Staff"] == f"{second} (a person's sentiment)"
    chip = rows.visualItemRect(rows.items_by_id[food]).bottomLeft() + QPoint(60, -14)
    QTest.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, pos=chip)
    assert spoken(person)["Food"].endswith("(a person's sentiment)")
    person.keys("Ctrl+Z", "Return")
    said = project.sentiments.of_documents([1])[1]
    assert (said[staff].given, said[food].given) == (second, None)  # confirming makes none the person's

    person.wait(lambda: (project.sentiments.arrays().by_machine >= 0).all())
    person.command("Check sentiments at random")
    dialog = person.dialog(SentimentCheckDialog)
    person.keys("Right", "4", "Left", "3", "Return")
    assert dialog.count.text() == "4 of 4"
    person.keys("Esc")
    arrays = project.sentiments.arrays()
    assert arrays.drawn_at_random.sum() == 2 and 2 in arrays.given[arrays.drawn_at_random]

    person.command("Blind mode")
    session.open_document(1)
    assert not any(each.ranked or each.clause for each in session.sentiments.shown.values())
    assert spoken(person)["Staff"].endswith("(a person's sentiment)")


def test_a_cancelled_download_turns_it_off_and_a_failed_one_leaves_peoples_sentiments(person, project, monkeypatch):
    def stall(_name, progress):
        while is_stalling:
            progress(Step(DOWNLOADING, unit="B"))
            time.sleep(0.01)
        raise EncoderUnavailable("huggingface.co does not answer.")

    is_stalling = True
    monkeypatch.delenv(MODEL_VARIABLE)
    monkeypatch.setattr("rubricator.core.inference.entailment.find_weights", lambda _: None)
    monkeypatch.setattr("rubricator.core.inference.entailment.require_hub", stall)
    add(project, [{"text": TEXTS[0]}])
    person.start(project.folder)
    notice, sentiments = person.bench.notice, person.session.sentiments
    person.command("Sentiment for each label")
    assert "MB) is downloaded from huggingface.co" in person.answer_question(Qt.Key.Key_Return)
    person.wait(notice.cancel.isVisible)
    person.click(notice.cancel)
    person.wait(lambda: not sentiments.is_on and not notice.isVisible())
    is_stalling = False
    sentiments.turn(on=True)
    person.wait(lambda: "does not answer" in notice.message.text())
    assert "answers alone" in notice.message.text() and notice.retry.isVisible()
    person.keys("1", ".")
    assert list(spoken(person).values()) == ["positive (a person's sentiment)"]
