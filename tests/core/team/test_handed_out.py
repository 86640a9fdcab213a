import json
import random

import pytest
from colleagues import answer, label
from corpus import add, messages

from rubricator.core.domain.filters import Filter
from rubricator.core.review.queues import Queue, QueueKind, plan_queue, random_draws
from rubricator.core.team.sharing import hand_out, take_back
from rubricator.core.util.errors import RubricatorError


def served(project, queue):
    plan = plan_queue(project, queue, 100, chance=random.Random(0))
    assert plan.left == len(plan.picks)
    return {pick.document_id for pick in plan.picks}


def test_queues_pass_over_what_is_handed_out_until_it_is_taken_back(project, tmp_path):
    add(project, messages(30, labelled=False))
    hand_out(project, ["a", "b"], tmp_path, size=10, overlap=0.2)
    here = set(project.handed_out.without(project.documents.ids()))
    assert len(here) == 12 and project.handed_out.by_colleague() == {"a": 10, "b": 10}
    choosing = [Queue(kind) for kind in (QueueKind.MIXED, QueueKind.SHUFFLED, QueueKind.FILE, QueueKind.CONFIDENT)]
    for queue in (*choosing, Queue(QueueKind.LABEL, label(project, "Praise")), random_draws(project, 20)):
        assert served(project, queue) == here
    assert all(pick.drawn_at_random for pick in plan_queue(project, Queue(QueueKind.SHUFFLED), 5).picks)
    assert len(served(project, Queue(QueueKind.FILTER, filter=Filter()))) == 30
    with pytest.raises(RubricatorError, match="Name one of these colleagues: a, b"):
        take_back(project, ["c"])
    assert take_back(project, ["a"]) == 8 and len(served(project, Queue())) == 20
    assert take_back(project) == 10 and len(served(project, Queue())) == 30


def test_what_comes_back_unanswered_or_withdrawn_is_still_with_the_colleague(new_team):
    team = new_team(4, ["first"])
    lead, (first,) = team.lead, team.colleagues
    first.skip(1)
    answer(first, 2, "Praise")
    assert team.merge().handed_out == 2 and served(lead, Queue(QueueKind.SKIPPED)) == {1}
    first.journal.undo()
    assert team.merge().handed_out == plan_queue(lead, Queue(), 5).handed_out == 3 and not served(lead, Queue())


def test_no_draw_counts_as_random_while_colleagues_have_the_hard_documents(project, tmp_path):
    add(project, messages(20, labelled=False))
    project.bulk.replace_machine_labels({each: [label(project, "Praise")] for each in range(1, 16)}, "")
    hand_out(project, ["a"], tmp_path)
    assert served(project, Queue(QueueKind.SHUFFLED)) == set(range(1, 16))
    assert not any(each.drawn_at_random for each in plan_queue(project, Queue(), 5).picks)
    with pytest.raises(RubricatorError, match="no fair sample"):
        random_draws(project, 5)
    take_back(project)
    assert all(pick.drawn_at_random for pick in plan_queue(project, Queue(QueueKind.SHUFFLED), 5).picks)


def test_the_queue_command_says_where_the_documents_are(project, command, as_json, tmp_path):
    add(project, messages(6, labelled=False))
    project.set_setting("blind", True)
    assert len(command("queue", project.folder, "--count", "2")[1].splitlines()) == 2
    as_json("share", project.folder, "a", "b", "--to", tmp_path, "--overlap", "0")
    code, out, err = command("queue", project.folder)
    assert (code, out) == (0, "") and "6 unanswered documents" in err and "take-back" in err
    assert as_json("take-back", project.folder, "a") == {"documents": 3, "handed_out": 3}
    ids = {json.loads(line)["id"] for line in command("queue", project.folder)[1].splitlines()}
    assert ids == set(project.documents.external_ids(project.handed_out.without(range(1, 7))).values())
