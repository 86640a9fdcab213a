from dataclasses import replace

import pytest
from corpus import PATHS, add, contents, ids_of, messages
from scored import score_all

from rubricator.core.domain.documents import Origin, State
from rubricator.core.domain.filters import Filter, Show
from rubricator.core.evaluation.assessment import assess
from rubricator.core.inference.evidence import WordWeight, telling_passage
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.project import Project
from rubricator.core.review.batch_turns import labels_done
from rubricator.core.review.batches import BATCH_SIZE, BatchHistory, BatchSource, plan_batch, save_batch
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.search.document_search import find_documents
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import RubricatorError


def confirm(project, batch):
    """As it came."""
    fits = frozenset([batch.label_id])
    save_batch(project, batch, {each: None if each in batch.unlikely else fits for each in batch.document_ids})


def next_batch(project, **history):
    return plan_batch(project, BatchSource(), BatchHistory(**history))


def done(project):
    return labels_done(project, project.tree())


def without_praise(count):
    return [
        row
        for row, known in zip(messages(count, labelled=False), messages(count), strict=True)
        if known["labels"] != ["Praise"]
    ]


def learn(project, trainer):
    retrain(project, trainer)
    score_backlog(project)


@pytest.mark.parametrize("single_label", [True, False])
def test_batches_take_turns_until_every_document_has_its_label(new_project, trainer, single_label):
    project, history, rows, sizes = new_project(single_label=single_label), BatchHistory(), messages(125), []
    add(project, messages(125, labelled=False))
    learn(project, trainer)
    while batch := plan_batch(project, BatchSource(), history):
        sizes.append(len(batch.document_ids))
        confirm(project, batch)
        history = history.after(batch, (), ())
    assert sizes == [BATCH_SIZE] * 5 + [5] * 5
    assert [each.labels for each in project.documents] == [ids_of(project, *row["labels"]) for row in rows]


@pytest.mark.parametrize("single_label", [True, False])
def test_a_label_that_is_no_documents_likeliest_has_its_batch_before_any_has_a_second(
    new_project, trainer, single_label
):
    project, batches = new_project(single_label=single_label), []
    add(project, without_praise(250))
    learn(project, trainer)
    for _ in range(len(PATHS) + 1):
        with Project.open(project.folder) as reopened:
            batches.append(next_batch(reopened))
            confirm(reopened, batches[-1])
    *common, rare, second = batches
    assert {each.label_id for each in (*common, rare)} == done(project) == ids_of(project, *PATHS.values())
    assert {rare.label_id} == ids_of(project, "Praise") and rare.unlikely == set(rare.document_ids)
    assert not any(each.unlikely for each in (*common, second)) and second.label_id != rare.label_id
    scores = project.models.scores(project.documents.ids(State.UNSEEN), [rare.label_id])
    others = [
        one for each, one in zip(project.documents.ids(State.UNSEEN), scores, strict=True) if each not in rare.unlikely
    ]
    assert project.models.scores(rare.document_ids, [rare.label_id]).min() >= max(others)


def test_turns_follow_undo_merges_and_new_labels(project, trainer):
    add(project, messages(250, labelled=False))
    learn(project, trainer)
    confirm(project, first := next_batch(project))
    project.journal.undo()
    assert not done(project) and next_batch(project) == first
    project.journal.redo()
    confirm(project, next_batch(project, asked_for=first.label_id))
    project.journal.undo()
    assert done(project) == {first.label_id}
    replacement = next_batch(project).label_id
    project.labels.merge(first.label_id, replacement)
    assert done(project) == {replacement}
    project.journal.undo()
    project.journal.undo()
    project.add_label("Zzz")  # which forgets the undone batch
    assert not done(project)
    project.journal.undo()
    for _ in PATHS:
        confirm(project, next_batch(project))
    added = project.add_label("Zzz").id
    learn(project, trainer)
    assert added not in done(project) and next_batch(project).label_id == added


def test_a_batch_of_refusals_is_a_turn_unless_all_of_it_was_left_for_later(new_project, trainer):
    project = new_project(single_label=True)
    add(project, without_praise(50))
    learn(project, trainer)
    (praise,) = ids_of(project, "Praise")
    batch = plan_batch(project, BatchSource(praise), BatchHistory())
    save_batch(project, batch, {})
    assert not done(project)
    confirm(project, batch)
    assert done(project) == {praise} and project.documents.counts().open == 40
    history = BatchHistory().after(batch, batch.document_ids, ())
    again = plan_batch(project, BatchSource(), replace(history, asked_for=praise))
    assert not history.refused and again.label_id == praise and again.unlikely.isdisjoint(batch.unlikely)


def test_a_refused_document_comes_back_under_another_label_and_a_postponed_one_does_not(new_project, trainer):
    project = new_project(single_label=True)
    add(project, messages(1, labelled=False))
    learn(project, trainer)
    first = plan_batch(project, BatchSource(), BatchHistory())
    second = plan_batch(project, BatchSource(), BatchHistory().after(first, [1], ()))
    assert second.label_id == first.alternatives[1][0]
    assert plan_batch(project, BatchSource(), BatchHistory().after(first, (), [1])) is None


def test_in_a_multi_label_project_a_batch_decides_its_label_alone(project):
    add(project, messages(4, labelled=False))
    (refund,), (praise,), (delay,) = (ids_of(project, each) for each in ("Billing/Refund", "Praise", "Shipping/Delay"))
    project.review(4, frozenset([delay]))
    before, tree, fits = contents(project), project.tree(), frozenset([refund])
    project.bulk.answer_batch(refund, {1: fits, 2: None, 3: frozenset([praise]), 4: fits})
    reviews = [each.review for each in project.documents]
    assert [each.yes for each in reviews] == [{refund}, set(), {praise}, {refund, delay}]
    assert [each.says_no_to(refund, tree) for each in reviews] == [False, True, True, False]
    assert [each.decides(delay, tree) for each in reviews] == [False, False, False, True]
    assert {each.origin for each in reviews} == {Origin.APP}
    assert find_documents(project, Filter(show=Show.PARTIAL)) == [1, 2, 3]
    assert find_documents(project, Filter(show=Show.NO_LABEL)) == []
    project.journal.undo()
    assert contents(project) == before


def test_in_a_single_label_project_a_bare_exception_refuses_that_label_alone(new_project):
    project = new_project(single_label=True)
    add(project, messages(2, labelled=False))
    project.bulk.answer_batch(*ids_of(project, "Praise"), {1: None, 2: frozenset()})
    assert [each.review.is_partial for each in project.documents] == [True, False]
    assert project.documents.get(1).review.no == ids_of(project, "Praise") and project.documents.counts().open == 1


def test_batches_with_no_exception_do_not_teach_that_every_label_fits(project, trainer):
    add(project, messages(100, labelled=False))
    for first, path in enumerate(PATHS.values(), 1):
        fits = ids_of(project, path)
        project.bulk.answer_batch(*fits, dict.fromkeys(range(first, 101, 5), fits))
    predictor = load_predictor(project.models_folder / retrain(project, trainer).id)
    rows = messages(20, seed=1)
    suggested = [frozenset(each.suggestion.labels) for each in predictor.predict([row["text"] for row in rows])]
    assert suggested == [ids_of(project, *row["labels"]) for row in rows]


def test_answers_for_single_labels_do_not_flatter_the_model(project, trainer):
    add(project, messages(60, labelled=False))
    for label_id, first in zip(
        map(min, (ids_of(project, "Billing/Refund"), ids_of(project, "Praise"))), (1, 5), strict=True
    ):
        project.bulk.answer_batch(label_id, dict.fromkeys(range(first, 61, 5), frozenset([label_id])))
    project.bulk.answer_batch(label_id, dict.fromkeys(range(2, 61, 5), None))
    assert assess(project, retrain(project, trainer)).documents == 0


@pytest.mark.parametrize("single_label", [True, False])
def test_a_split_label_stays_on_its_documents_until_they_are_sorted(new_project, trainer, single_label):
    project = new_project(labels=None, single_label=single_label)
    add(
        project, [row | {"labels": ["Shipping" if "Shipping" in row["labels"][0] else "Other"]} for row in messages(30)]
    )
    (shipping,) = ids_of(project, "Shipping")
    delay, damage = project.labels.split(shipping, ["Delay", "Damage"])
    assert project.documents.count_by_label()[shipping] == 12
    learn(project, trainer)
    while batch := plan_batch(project, BatchSource(shipping), BatchHistory()):
        assert batch.sorts_parent == shipping
        confirm(project, batch)
    assert [find_documents(project, Filter(label=each)) for each in (delay, damage)] == [
        [*range(3, 31, 5)],
        [*range(4, 31, 5)],
    ]
    assert not project.documents.count_by_label().get(shipping)


@pytest.mark.parametrize("names", [["A", "a"], ["refund"], [" "], []])
def test_a_split_needs_new_names(project, names):
    before = contents(project)
    with pytest.raises(RubricatorError):
        project.labels.split(*ids_of(project, "Billing"), names)
    assert contents(project) == before


def test_a_long_text_shows_the_passage_with_the_most_weight():
    text = "Nothing here. " * 50 + "The parcel is late. " + "Nothing here. " * 50
    late = text.index("late")
    start, end = telling_passage(text, [WordWeight(late, late + 4, 0.8), WordWeight(0, 7, 0.2)], 120)
    assert text[start:end].startswith("The parcel is late.") and end - start == 120


def test_in_a_multi_label_project_a_refused_document_keeps_coming_until_no_label_fits(project, trainer):
    add(project, messages(1, labelled=False))
    learn(project, trainer)
    for verdict in (None, None, None, frozenset()):
        project.bulk.answer_batch(plan_batch(project, BatchSource(), BatchHistory()).label_id, {1: verdict})
    assert plan_batch(project, BatchSource(), BatchHistory()) is None
    assert find_documents(project, Filter(show=Show.NO_LABEL)) == [1]


def test_a_document_that_the_model_is_certain_of_still_lists_other_labels(project, trainer):
    score_all(project, trainer, messages(5, labelled=False), confidence=1.0, accuracy=1.0)
    batch = plan_batch(project, BatchSource(), BatchHistory())
    assert {len(each) for each in batch.alternatives.values()} == {len(PATHS) - 1}
