import random

import pytest
import torch
from corpus import PATHS, add, messages

from rubricator.core.analysis.near_copies import copy_groups
from rubricator.core.estimation.autolabel_precision import precision_curve
from rubricator.core.evaluation.assessment import assess
from rubricator.core.training.job import Example
from rubricator.trainer.splits import CopyGroups

LETTER = "My parcel came two weeks late and the lamp inside was cracked, so I would like my money back"


@pytest.mark.parametrize(
    "copy", [f"Fwd: {LETTER}", f"RT @shop: {LETTER}", LETTER.upper(), f"FYI {LETTER} thanks", f"{LETTER[:-5]}…"]
)
def test_a_forward_or_a_quotation_is_a_copy(copy):
    assert copy_groups([LETTER, "The nurses were kind", copy]).tolist() == [0, 1, 0]


def test_a_shared_disclaimer_or_a_short_phrase_makes_no_copies():
    footer = "This message is confidential and meant for its addressee alone, so please delete it otherwise"
    texts = [f"{word} order{number} {footer}" for number in range(30) for word in ("late", "broken")]
    assert len(set(copy_groups([*texts, "two weeks late", LETTER]).tolist())) == 62


def test_copies_stay_on_one_side_of_every_split_and_count_once():
    texts = [f"{prefix}letter{number} about word{number}" for number in range(50) for prefix in ("", "Fwd: ")]
    groups = CopyGroups.among([Example(text, [1]) for text in texts], seed=0)
    for fold in groups.folds(torch.arange(100), 5):
        assert fold.div(2, rounding_mode="floor").unique(return_counts=True)[1].tolist() == [2] * 10
    training, held_out = ({row // 2 for row in side.tolist()} for side in groups.hold_out())
    assert (len(training), len(held_out), len(training & held_out), int(groups.is_counted.sum())) == (45, 5, 0, 50)


def test_answers_that_only_a_copy_could_tell_prove_nothing(new_project, trainer):
    project, chance = new_project(single_label=True), random.Random(0)
    rows = [{"text": row["text"], "label": chance.choice(list(PATHS.values()))} for row in messages(80)]
    add(project, [*rows, *(row | {"text": f"Fwd: {row['text']}"} for row in rows), *messages(50, 1, labelled=False)])
    curve = precision_curve(project, trainer)
    found = assess(project, curve.model)
    assert found.sample_size <= 80 and found.headline.low < 0.2 and not curve.at(0.5).accepted
