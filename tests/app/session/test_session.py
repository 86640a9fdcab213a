"""The controllers without a window, with keys arriving while work is in flight."""

import random
import threading
from contextlib import contextmanager

import pytest
from corpus import add, ids_of, messages
from tiny_encoder import build_encoder
from windows import PATIENCE

from rubricator.app.session.session import Session
from rubricator.core.project import Project
from rubricator.core.review.queues import Queue, QueueKind
from rubricator.core.store.backups import back_up, list_backups, restore
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import silent


@pytest.fixture
def wait(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)


@pytest.fixture
def open_session(wait, no_leaked_threads):
    opened = []

    def start(project):
        project.set_setting("place", {"queue": {"queue": Queue(QueueKind.FILE).as_json()}})
        opened.append(session := Session(Project.open(project.folder)))
        session.failures = []
        session.failed.connect(session.failures.append)
        wait(lambda: session.review.can_confirm and session.queue.is_settled)
        return session

    yield start
    for session in opened:
        session.close()


@pytest.fixture
def by_hand(new_project, offline):
    project = new_project(encoder="makers/absent")
    add(project, messages(12, labelled=False))
    return project


@pytest.fixture
def trained(project, trainer):
    add(project, messages(10) + messages(30, seed=1, labelled=False))
    retrain(project, trainer)
    return project


@contextmanager
def slow_disk(session):
    """No edit is written until the block ends."""
    go_on = threading.Event()
    session.writes.submit(lambda _: go_on.wait(60))
    try:
        yield
    finally:
        go_on.set()


def label(session, path):
    return min(ids_of(session.project, path))


def answer(session, path):
    session.review.tick(label(session, path))
    session.review.confirm()


def test_keys_run_ahead_of_the_disk_and_each_answer_reaches_its_own_document(open_session, by_hand):
    session = open_session(by_hand)
    with slow_disk(session):
        answer(session, "Praise")
        session.review.skip()
        answer(session, "Billing/Refund")
        session.review.back()
        assert session.review.answer.ticks == ids_of(by_hand, "Billing/Refund")
        answer(session, "Shipping/Delay")
        assert session.state.counts.reviewed == 0
    assert session.finish_writing()
    assert by_hand.documents.get(1).labels == ids_of(by_hand, "Praise")
    assert by_hand.documents.get(3).labels == ids_of(by_hand, "Billing/Refund", "Shipping/Delay")
    assert (session.state.counts.reviewed, session.state.counts.skipped, session.review.document.id) == (2, 1, 4)


def test_a_key_pressed_during_an_undo_answers_no_document(open_session, by_hand):
    session = open_session(by_hand)
    with slow_disk(session):
        answer(session, "Praise")
        session.history.undo()
        session.review.skip()
    assert session.finish_writing()
    assert (session.review.document.id, session.state.counts.reviewed, session.state.counts.skipped) == (1, 0, 0)


def test_an_answer_whose_label_was_removed_meanwhile_is_not_lost_in_silence(open_session, by_hand):
    session, praise = open_session(by_hand), min(ids_of(by_hand, "Praise"))
    with slow_disk(session):
        session.writes.submit(lambda _: session.project.labels.remove(praise))
        answer(session, "Praise")
    assert not session.finish_writing()
    assert "was not saved" in str(*session.failures)
    assert session.review.document.id == 1 and session.review.answer.ticks <= {each.id for each in session.tree}


@pytest.mark.parametrize("seed", range(3))
def test_after_any_burst_of_keys_the_session_agrees_with_the_store(open_session, by_hand, wait, seed):
    session, chance = open_session(by_hand), random.Random(seed)
    review = session.review
    keys = [
        *(review.confirm, review.confirm, review.skip, review.back, session.history.undo, session.history.redo),
        lambda: review.toggle(chance.choice(list(session.tree)).id),
        lambda: session.labels.add(f"New {chance.random()}", "", lambda _: None, session.failures.append),
    ]
    for _ in range(8):
        with slow_disk(session):
            for key in chance.choices(keys, k=5):
                key()
        session.finish_writing()
        wait(lambda: session.queue.is_settled)
        assert list(session.tree) == list(review.answer.tree) == list(by_hand.tree())
        assert (session.state.counts, session.state.undo) == (by_hand.documents.counts(), by_hand.journal.next_undo())
        stored = by_hand.documents.get(review.document.id)
        assert (review.document.state, review.document.labels) == (stored.state, stored.labels)
    assert all(isinstance(each, RubricatorError) for each in session.failures)


def test_the_controllers_have_followed_a_change_before_any_view_hears_of_it(open_session, by_hand, wait):
    session, heard = open_session(by_hand), []
    session.changed.connect(lambda changes: heard.append((changes.labels, session.review.answer.tree is session.tree)))
    by_hand.add_label("From another program")
    wait(lambda: heard)
    assert heard == [(True, True)] and len(session.tree) == len(by_hand.tree())


def test_a_setting_is_written_by_the_writer_thread(open_session, by_hand):
    session = open_session(by_hand)
    with slow_disk(session):
        session.training.retrain_after(25)
        assert by_hand.setting("retrain_every") is None
    assert session.finish_writing() and session.state.retrain_every == by_hand.setting("retrain_every") == 25


def test_a_session_that_fails_half_built_leaves_nothing_that_blocks_a_restore(qapp, by_hand, monkeypatch):
    def fail(*_):
        raise RubricatorError("damaged")

    back_up(by_hand.database.path)
    monkeypatch.setattr("rubricator.app.session.review_controller.ReviewController.resume", fail)
    before = set(threading.enumerate())
    with pytest.raises(RubricatorError, match="damaged"):
        Session(by_hand)
    assert set(threading.enumerate()) <= before
    by_hand.close()
    restore(by_hand.database.path, list_backups(by_hand.database.path)[0])


@pytest.mark.really_trains
def test_keys_work_during_training_and_a_click_overtakes_a_background_retrain(open_session, trained, wait):
    session = open_session(trained)
    wait(lambda: session.training.can_train and session.review.prediction)
    session.training.corrected(10)
    assert session.training.is_in_background
    session.review.confirm()
    assert session.finish_writing()
    session.training.train()
    assert session.training.is_training and not session.training.is_in_background
    wait(lambda: not session.training.is_training)
    assert (session.model, session.model.examples) == (trained.models.active(), 11)
    assert not session.failures


def test_undoing_what_the_model_learned_retrains_it(open_session, trained, trainer, wait):
    trained.set_setting("retrain_every", 0)
    trained.bulk.add_label(range(11, 41), min(ids_of(trained, "Praise")))
    assert retrain(trained, trainer, TrainOptions(force=True)).examples == 40
    session = open_session(trained)
    session.history.undo()
    wait(lambda: session.model.number == 3)
    assert session.model.examples == 10 and not session.state.model_learned_undone_answers


def test_another_question_is_scored_with_its_own_encoder(open_session, wait, project, trainer, tmp_path):
    add(project, messages(20, labelled=False))
    other = project.question(project.questions.add("Tone", labels_from="Question 1").id)
    other.use_encoder(str(build_encoder(tmp_path / "another encoder", seed=1)))
    ids = other.documents.ids()
    for document_id, row in zip(ids, messages(10), strict=False):
        other.review(document_id, ids_of(other, *row["labels"]))
    retrain(other, trainer)
    session = open_session(project)
    wait(lambda: session.encoder.current)
    assert other.models.unscored_among(other.models.active().id, ids)
    session.scoring.scoring_aside(silent, other)(ids, PATIENCE)
    assert not other.models.unscored_among(other.models.active().id, ids)
