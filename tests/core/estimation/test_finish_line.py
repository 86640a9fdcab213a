import random
from dataclasses import replace

import numpy as np
import pytest
from corpus import add, ids_of
from scipy.special import expit, logit
from scored import answer, score_all

from rubricator.core.analysis.intervals import Estimate, ratio, share
from rubricator.core.analysis.label_noise import mistake_chances
from rubricator.core.domain.filters import Filter, Order
from rubricator.core.estimation.autolabel import best_guesses, expected_precision
from rubricator.core.estimation.finish_line import FinishLine, finish_line, finish_line_from
from rubricator.core.estimation.unlabelled_sample import sample_unlabelled
from rubricator.core.results.summaries import describe_goal, describe_spot_check, describe_weakest, with_interval
from rubricator.core.review.queues import POOL, Queue, QueueKind, plan_queue
from rubricator.core.review.spot_check import current_spot_check, start_spot_check
from rubricator.core.util.errors import RubricatorError

ROWS = [{"text": f"text {number}"} for number in range(1000)]
SURE = expit(logit(0.8) - 0.04)  # a score of 0.8, less the overconfidence that goes with 20% of errors


@pytest.fixture
def single(new_project):
    return new_project(single_label=True)


def test_answers_count_as_right_and_the_rest_by_their_scores(single, trainer):
    truth = score_all(single, trainer, ROWS, confidence=0.8, accuracy=0.8)
    answer(single, truth, range(1, 50), at_random=False)
    assert finish_line(single) is None
    answer(single, truth, range(50, 101), at_random=False)
    line = finish_line(single)
    assert line.right.value == pytest.approx(0.1 + 0.9 * SURE, abs=1e-3) and line.basis == "scores"
    assert line.is_rough and line.right.low < 0.7  # none of the answers was drawn at random
    assert line.answers_left(0.8) is None and 0 < line.answers_left(0.85) < line.answers_left(0.95) <= 900


def test_in_a_multi_label_project_it_is_micro_f1_and_the_model_finishes_partial_answers(project, trainer):
    truth = score_all(project, trainer, ROWS[:200], confidence=0.8, accuracy=0.8)
    answer(project, truth, range(1, 101), at_random=False)
    hits, errors = 100 + 100 * SURE, 100 * (1 - SURE + 0.2)
    assert finish_line(project).right.value == pytest.approx(2 * hits / (2 * hits + errors), abs=1e-3)
    project.bulk.add_label(range(101, 201), min(ids_of(project, "Praise")))
    hits, errors = 100 + 80 * SURE, 80 * (1 - SURE + 0.15) + 20 * 0.2  # the labels given in bulk count for nothing
    assert finish_line(project).right.value == pytest.approx(2 * hits / (2 * hits + errors), abs=1e-3)


def test_random_answers_correct_a_model_that_is_too_sure(single, trainer):
    truth = score_all(single, trainer, ROWS, confidence=0.95, accuracy=0.6)
    answer(single, truth, range(1, 151), at_random=True)
    right = finish_line(single).right
    assert not finish_line(single).is_rough
    assert right.low < 0.15 + 0.85 * 0.6 < right.high < 0.78
    (expected,) = expected_precision(sample_unlabelled(single), [1])
    assert expected.low < 0.6 < expected.high < 0.75


def test_a_plateau_is_told_from_progress(single, trainer):
    answer(single, score_all(single, trainer, ROWS, 0.8, 0.8), range(1, 61), at_random=False)
    sample = sample_unlabelled(single)

    def after(confidences):
        for examples, confidence in zip(range(400, 801, 100), confidences, strict=True):
            scores = np.where(sample.suggested, confidence, sample.scores)
            line = finish_line_from(
                single, replace(sample, model=replace(sample.model, examples=examples), scores=scores)
            )
        return line

    assert not after([0.7, 0.73, 0.76, 0.78, 0.8]).has_plateaued
    assert "stopped helping" in describe_goal(after([0.8, 0.79, 0.81, 0.8, 0.8]), 0.95)


def test_a_goal_is_never_shown_as_reached_early():
    line = FinishLine(Estimate(0.9499, 0.931, 0.962), "scores", 500, 1000, np.full(10, 0.1))
    assert with_interval(line.right) == "94.9% (93–97)" and line.answers_left(0.95) == 10


def test_a_goal_is_not_reached_while_a_rare_label_is_mostly_missed(single, trainer):
    answer(single, score_all(single, trainer, ROWS, 0.97, 0.97), range(1, 101), at_random=True)
    sample, (praise, refund) = sample_unlabelled(single), (["Praise"], ["Billing", "Billing/Refund"])
    assert finish_line_from(single, sample).reaches(0.9)
    rare, instead = (np.isin([sample.tree.path(each.id) for each in sample.tree], paths) for paths in (praise, refund))
    rows = sample.suggested[:, rare].any(1)[:, None]  # the model now takes these for refunds, and is less sure
    scores = np.where(rows, 0.3 * rare + 0.7 * instead, sample.scores).astype(np.float32)
    suggested = np.where(rows, instead & (np.arange(len(rare)) > instead.argmax()), sample.suggested)
    line = finish_line_from(single, replace(sample, scores=scores, suggested=suggested))
    assert line.right.value > 0.85 and not line.reaches(0.85) and line.answers_left(0.85) is None
    assert "may miss most documents of 'Praise'" in describe_goal(line, 0.85)
    assert line.weakest[0].recall.value < 0.5 and "(recall): Praise " in describe_weakest(line)


@pytest.fixture
def labelled(single, trainer):
    truth = score_all(single, trainer, ROWS, confidence=0.99, accuracy=0.7)
    best_guesses(single, trainer).apply(single)
    return single, truth


def test_best_guesses_cover_every_unfinished_document_and_count_in_filters(labelled, trainer):
    project, _ = labelled
    (praise,), documents = ids_of(project, "Praise"), project.documents
    assert (documents.counts().machine_labelled, documents.counts().reviewed) == (1000, 0)
    project.review(1, frozenset([praise]))
    assert len(documents.matching(Filter(label=praise))) == 201
    assert documents.matching(Filter(label=praise).without_model()) == [1]
    assert documents.matching(Filter(order=Order.LABELS))[:2] == [3, 8]  # Damage
    assert len(best_guesses(project, trainer, share=0.25, retrains=False).labels) == 250


def test_the_default_queue_goes_on_with_machine_labels_once_nothing_else_is_left(labelled):
    project, _ = labelled
    plan = plan_queue(project, Queue(), 5, ahead=[1])
    assert (len(plan.picks), plan.left) == (5, 999)
    add(project, [{"text": "new"}])
    assert plan_queue(project, Queue(), 5).left == 1


def test_a_spot_check_has_a_figure_only_when_it_is_whole(labelled):
    project, truth = labelled
    check = start_spot_check(project, 100, random.Random(1))
    right = sum(labels == {truth[each]} for each, labels in check.drawn.items())
    answer(project, truth, check.waiting[:99], at_random=False)
    project.bulk.accept_suggestions(check.waiting[99:])  # which nobody read
    assert current_spot_check(project).figure is None and finish_line(project).basis == "scores"
    answer(project, truth, check.waiting[99:], at_random=False)
    assert vars(current_spot_check(project).figure) == pytest.approx(vars(share(right, 100)))
    line = finish_line(project)
    assert (line.basis, line.right.value) == ("spot-check", pytest.approx(0.1 + 0.9 * right / 100))
    confirmed = [each.id for each in project.documents if each.machine_labels == {truth[each.id]}]
    answer(project, truth, confirmed[:50], at_random=False)
    assert finish_line(project).right.value == pytest.approx(line.right.value)
    answer(project, truth, confirmed[50:100], at_random=False)
    assert finish_line(project).basis == "scores"


@pytest.mark.parametrize("is_answered", [True, False])
def test_deleting_a_spot_checks_wrong_documents_does_not_raise_its_figure(labelled, is_answered):
    project, truth = labelled
    check = start_spot_check(project, 100, random.Random(1))
    wrong = [each for each, labels in check.drawn.items() if labels != {truth[each]}]
    answer(project, truth, [each for each in check.waiting if is_answered or each not in wrong], at_random=False)
    project.bulk.delete(wrong)
    check = current_spot_check(project)
    assert check.figure.value == pytest.approx(1 - len(wrong) / 100) and len(wrong) > 10
    assert ("deleted without an answer" in describe_spot_check(check, single_label=True)) is not is_answered


def test_a_spot_check_is_void_once_its_labels_are_replaced_but_not_when_others_are_added(labelled, trainer):
    project, truth = labelled
    answer(project, truth, start_spot_check(project, 50).waiting, at_random=False)
    add(project, [{"text": "repay me"}])
    best_guesses(project, trainer, only_unlabelled=True, retrains=False).apply(project)
    assert project.documents.get(1001).machine_labels and current_spot_check(project).figure
    best_guesses(project, trainer, share=0.5, retrains=False).apply(project)
    assert "void" in describe_spot_check(current_spot_check(project), single_label=True)
    assert finish_line(project).basis == "scores"
    project.journal.undo()
    assert current_spot_check(project).figure


def test_checking_more_adds_to_a_finished_check_whose_figure_stands_meanwhile(labelled):
    project, truth = labelled
    answer(project, truth, start_spot_check(project, 50).waiting, at_random=False)
    before, check = finish_line(project).right, start_spot_check(project, 50)
    assert (len(check.drawn), len(check.waiting), finish_line(project).right) == (100, 50, before)
    answer(project, truth, check.waiting, at_random=False)
    assert len(current_spot_check(project).right) == 100
    project.labels.remove(min(ids_of(project, "Praise")))
    assert current_spot_check(project).is_void


def test_a_spot_check_needs_machine_labels(project):
    with pytest.raises(RubricatorError, match="no machine labels"):
        start_spot_check(project)


def test_the_interval_of_a_ratio_holds_when_errors_come_in_pairs():
    chance, held = np.random.default_rng(0), 0
    for _ in range(400):
        is_wrong, labels = chance.random(60) < 0.25, chance.integers(1, 4, 60)
        found = ratio(2 * labels * ~is_wrong, 2 * labels)
        held += found.low <= 0.75 <= found.high
    assert 0.92 <= held / 400 <= 0.985


def test_a_doubted_answer_is_a_mistake_only_where_mistakes_are_common_enough():
    chance = np.random.default_rng(0)
    scores = chance.dirichlet(np.full(20, 0.08), 600)
    given = np.array([chance.choice(20, p=row) for row in scores])

    def listed(labels, flattening=1.0):
        flat = scores**flattening / (scores**flattening).sum(1, keepdims=True)
        return mistake_chances(flat, np.eye(20, dtype=bool)[labels], np.ones(flat.shape, bool), single_label=True) > 0.5

    assert (scores.argmax(1) != given).mean() > 0.3 and listed(given).sum() <= 3
    given[:60] = (given[:60] + chance.integers(1, 20, 60)) % 20
    assert listed(given)[:60].sum() > 2 * listed(given)[60:].sum() and listed(given)[:60].sum() >= 30
    assert listed(given, flattening=0.6)[:60].sum() >= 30


def test_the_queue_reaches_hard_documents_outside_its_sample_and_random_takes_none_by_score(single, trainer):
    truth = score_all(single, trainer, [{"text": f"text {n}"} for n in range(POOL + 400)], 0.99, 1)
    answer(single, truth, single.documents.sample(40), at_random=False)
    last = single.documents.sample(POOL + 400)[-1]
    sure = single.models.suggestions([last])[last]
    single.models.save_suggestions(
        single.models.active(), {last: replace(sure, scores=dict.fromkeys(sure.scores, 0.2))}
    )
    assert plan_queue(single, Queue(), 1).picks[0].document_id == last
    assert all(pick.drawn_at_random for pick in plan_queue(single, Queue(QueueKind.SHUFFLED), 10).picks)
