from dataclasses import replace

import pytest

from rubricator.core.domain.labels import Label, LabelTree
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.policy import RetrainPolicy, TrainingState, Urgency

BILLING, PRAISE = Label(1, "a", None, "Billing"), Label(2, "b", None, "Praise")
TREE = LabelTree([BILLING, PRAISE])
MODEL = ModelInfo("first", 1, "2026-01-01", "glen", "quick", 20, 20, [1, 2])
NOW = TrainingState(TREE, documents=100, model=MODEL, every=10)
OPENED = RetrainPolicy.on_opening(TREE)
RENAMED = LabelTree([replace(BILLING, name="Invoices"), PRAISE])


@pytest.mark.parametrize(
    ("differences", "due"),
    [
        ({}, None),
        ({"model": None}, Urgency.ZERO_SHOT),
        ({"model": None, "every": 0}, Urgency.ZERO_SHOT),
        ({"model": None, "documents": 0}, None),
        ({"model": None, "tree": LabelTree()}, None),
        ({"tree": RENAMED}, Urgency.IN_BACKGROUND),
        ({"tree": RENAMED, "every": 0}, None),
        ({"tree": LabelTree([replace(BILLING, colour=5), PRAISE])}, None),
        ({"model": replace(MODEL, label_ids=[1])}, Urgency.IN_BACKGROUND),
        ({"model_learned_undone_answers": True, "every": 0}, Urgency.IN_BACKGROUND),
        ({"model": replace(MODEL, recipe="deep"), "tree": RENAMED, "model_learned_undone_answers": True}, None),
    ],
)
def test_what_is_due_in_a_project_just_opened(differences, due):
    assert OPENED.due(replace(NOW, **differences)) is due


def test_corrections_add_up_and_those_made_while_it_trains_count_for_the_next():
    assert OPENED.corrected(9).due(NOW) is None
    enough = OPENED.corrected(9).corrected(1)
    assert enough.due(NOW) is Urgency.IN_BACKGROUND
    assert enough.due(replace(NOW, every=0)) is None
    assert enough.started(NOW).corrected(9).due(NOW) is None
    assert enough.started(NOW).corrected(10).due(NOW) is Urgency.IN_BACKGROUND


@pytest.mark.parametrize(
    "reason",
    [
        {"model": None},
        {"tree": RENAMED},
        {"model": replace(MODEL, label_ids=[1])},
        {"model_learned_undone_answers": True},
    ],
)
def test_a_failed_training_is_not_repeated_for_the_same_reason(reason):
    now = replace(NOW, **reason)
    assert OPENED.due(now)
    assert OPENED.started(now).failed(now).due(now) is None


def test_a_label_renamed_while_it_trains_is_due_afterwards():
    assert OPENED.started(NOW).due(replace(NOW, tree=RENAMED)) is Urgency.IN_BACKGROUND


def test_an_outdated_model_is_replaced_at_once_and_only_once():
    deep = replace(NOW, model=replace(MODEL, recipe="deep"), every=0)
    assert OPENED.outdated().due(deep) is Urgency.AT_ONCE
    assert OPENED.outdated().started(deep).due(deep) is None


def test_a_model_that_a_person_chose_stays_despite_an_undo_but_no_other_does():
    undone = replace(NOW, model_learned_undone_answers=True)
    assert OPENED.chosen(MODEL).due(undone) is None
    assert OPENED.chosen(MODEL).due(replace(undone, model=replace(MODEL, id="second"))) is Urgency.IN_BACKGROUND


def test_unasked_training_samples_a_large_import_but_never_shrinks_a_model():
    assert OPENED.most_examples(MODEL) == 10_000
    assert OPENED.corrected(7).most_examples(replace(MODEL, examples=50_000)) == 50_007
