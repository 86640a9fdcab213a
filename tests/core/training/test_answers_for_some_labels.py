from collections import Counter

import pytest
from corpus import add, ids_of, messages

from rubricator.core.estimation.finish_line import finish_line
from rubricator.core.results.summaries import describe_goal
from rubricator.core.scoring.scorer import score_backlog, scoring_here
from rubricator.core.training.retrain import retrain


@pytest.mark.parametrize("single_label", [True, False])
def test_labels_that_no_answer_has_reached_are_not_taken_for_rare(new_project, trainer, single_label):
    project, rows = new_project(single_label=single_label), messages(400)
    add(project, [{"text": row["text"]} for row in rows])
    for number, row in enumerate(rows[:300], 1):
        if row["labels"][0].startswith("Billing"):
            project.review(number, ids_of(project, *row["labels"]))
    retrain(project, trainer)
    score_backlog(project)
    made, scores = project.models.suggestions(list(range(301, 401))), Counter()
    for each in made.values():
        scores.update(each.scores)
    for label in ids_of(project, "Praise", "Shipping/Delay", "Shipping/Damage"):
        assert scores[label] == pytest.approx(20, abs=4)
    line = finish_line(project, scoring_here(project))
    assert not line.reaches(0.5) and "drawn at random" in describe_goal(line, 0.5)
