import random

import pytest
from corpus import ids_of, write_jsonl
from two_months import bring_in, with_new_subject

from rubricator.core.estimation.autolabel import best_guesses
from rubricator.core.estimation.autolabel_precision import precision_curve
from rubricator.core.estimation.finish_line import finish_line
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.results.counts import count_results
from rubricator.core.results.summaries import describe_goal
from rubricator.core.scoring.scorer import scoring_here
from rubricator.core.scripted_review import record_answers, serve
from rubricator.core.training.retrain import retrain


@pytest.fixture
def january(new_project, trainer):
    """Its labels do not cover praise."""
    project = new_project(single_label=True)
    project.labels.remove(min(ids_of(project, "Praise")))
    bring_in(project, "january", with_new_subject(300, seed=1, new=False), answered=True)
    retrain(project, trainer)
    return project


def test_a_month_like_the_last_raises_no_alarm(january):
    bring_in(january, "february", with_new_subject(200, seed=2, new=False))
    line = finish_line(january, scoring_here(january))
    assert not line.unfamiliar and line.reaches(0.95)


def test_a_new_subject_is_noticed_measured_and_left_without_a_label(january, trainer, tmp_path):
    project, rows = january, with_new_subject(250, seed=2)
    bring_in(project, "february", rows)
    truth, new = (
        {row["id"]: row["labels"] for row in rows},
        [301 + at for at, row in enumerate(rows) if not row["labels"]],
    )
    line = finish_line(project, scoring_here(project))
    (file,) = line.unchecked_files
    assert file.name == "february.jsonl" and set(file.most_novel[:20]) <= set(new)
    assert line.right.low < 1 - len(new) / 550 < line.right.high
    assert not line.reaches(0.5) and "february.jsonl" in describe_goal(line, 0.5)
    plan = precision_curve(project, trainer).at(0.9)
    assert not plan.accepted and "'february.jsonl' are left out" in plan.left_out

    served = [each.document.external_id for each in serve(project, trainer, 30, "unfamiliar", chance=random.Random(0))]
    record_answers(
        project, write_jsonl(tmp_path / "said.jsonl", [{"id": each, "labels": truth[each]} for each in served])
    )
    best_guesses(project, trainer).apply(project)
    assert not finish_line(project, scoring_here(project)).unchecked_files
    unlabelled = {each.id for each in project.documents if not (each.labels or each.machine_labels)}
    assert unlabelled <= set(new) and len(unlabelled) > 0.9 * len(new)


def test_a_files_own_random_answers_count_a_label_that_the_model_misses_there(january):
    project, rows = january, with_new_subject(250, seed=2)
    bring_in(project, "february", rows + [rows[0] | {"id": f"again{number}"} for number in range(50)])
    finish_line(project, scoring_here(project))
    (damage,) = ids_of(project, "Shipping/Damage")  # to which the new subject belongs, in this person's view
    for each in [*range(301, 326), *range(551, 556)]:  # the last five are copies, and still count towards the thirty
        said = (rows + rows[:1] * 50)[each - 301]["labels"] or ["Shipping/Damage"]
        shown = project.models.suggestions([each])[each]
        project.review(each, ids_of(project, *said), shown.as_shown(shown.labels), drawn_at_random=True)
    results = count_results(project, Breakdown(by_import=True), scoring_here(project))
    at = [label.id for label in results.tree].index(damage)
    assert results.estimate[1, at] > 70 and results.low[1, at] <= 100 <= results.high[1, at]
    assert [each.answers_needed for each in results.unfamiliar] == [0]
