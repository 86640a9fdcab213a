import json
import random

import pytest
from corpus import add, contents, ids_of, messages, write_jsonl
from scored import score_all

from rubricator.core.domain.context import context_of
from rubricator.core.erasure.erasing import erase
from rubricator.core.erasure.plan import RowChoice, plan_erasure
from rubricator.core.estimation.finish_line import finish_line
from rubricator.core.results.summaries import describe_spot_check
from rubricator.core.review.batches import BatchHistory, BatchSource, plan_batch, save_batch
from rubricator.core.review.queues import Queue, QueueKind, plan_queue
from rubricator.core.review.spot_check import current_spot_check, start_spot_check
from rubricator.core.team.agreement import measure_agreement
from rubricator.core.team.merging import merge
from rubricator.core.team.sharing import hand_out, open_share
from rubricator.core.util.errors import RubricatorError

IMPROVE, GOOD = "How could we improve?", "What was good?"


def rows(*pairs, first=1):
    return [{"id": f"r{at}", "text": text, "Question": asked} for at, (text, asked) in enumerate(pairs, first)]


@pytest.fixture
def survey(project):
    nothing = [("Nothing", IMPROVE), (" nothing. ", IMPROVE), ("NOTHING!", IMPROVE), ("Nothing", GOOD)]
    add(project, rows(*nothing, ("late order", IMPROVE)))
    project.context_columns = ["question"]
    return project


def labels(project):
    return ["".join(project.tree()[one].name for one in each.labels) for each in project.documents]


def picked(project, queue, **place):
    return sorted(each.document_id for each in plan_queue(project, queue, 9, **place).picks)


def test_a_context_is_the_same_from_any_format_and_needs_a_known_column(survey):
    assert context_of({"Wave": 2.0, "q": " Why? ", "none": None}, ["Q", "none", "Wave", "absent"]) == "Why?\n2"
    assert (survey.context_columns, survey.documents.contexts([4], ["Question"])) == (["Question"], {4: GOOD})
    with pytest.raises(RubricatorError, match=r"no column 'Topic'.*'Question'"):
        survey.context_columns = ["Topic"]


def test_each_queue_asks_about_a_text_once_in_each_context(survey):
    (praise,) = ids_of(survey, "Praise")
    for kind in (QueueKind.MIXED, QueueKind.SHUFFLED, QueueKind.FILE, QueueKind.LABEL, QueueKind.LIST):
        queue = Queue(kind, praise, ids=(1, 2, 3, 4, 5))
        assert picked(survey, queue)[1:] == [4, 5] == picked(survey, queue, ahead=[2])
        assert plan_queue(survey, queue, 9, ahead=[2, 4, 5]).left == 0
    survey.skip(2, drawn_at_random=True, with_copies=True)
    assert picked(survey, Queue(QueueKind.SKIPPED)) == [1] and not picked(survey, Queue(QueueKind.SKIPPED), passed={1})
    survey.review(1, frozenset(), with_copies=True)
    assert [each.review.is_random_sample() for each in survey.documents.many([1, 2, 3])] == [True, False, False]


def test_one_edit_answers_the_copies_and_a_correction_spares_other_answers(survey):
    before, praise, billing = contents(survey), ids_of(survey, "Praise"), ids_of(survey, "Billing")
    assert survey.review(2, praise, drawn_at_random=True, with_copies=True) == 3
    counts = survey.documents.counts()
    assert (labels(survey), counts.reviewed, counts.read) == (["Praise"] * 3 + ["", ""], 3, 1)
    assert survey.journal.undo().document_id == 2 and contents(survey) == before
    survey.journal.redo()
    survey.review(3, billing)
    assert survey.copies.coverage(survey.documents.get(1)).covered == 2
    assert survey.review(1, ids_of(survey, "Shipping"), with_copies=True) == 2
    assert labels(survey) == ["Shipping", "Shipping", "Billing", "", ""]
    assert [each.review.is_answer for each in survey.documents.many([1, 2])] == [False, True]
    assert survey.documents.get(2).review.drawn_at_random


def test_a_later_file_takes_the_answers_that_people_agree_on(survey):
    survey.review(1, ids_of(survey, "Praise"), with_copies=True)
    later = rows(("nothing", IMPROVE), ("Nothing", GOOD), ("Nothing", IMPROVE), first=10)
    later[2]["labels"] = ["Billing"]
    survey.review(4, ids_of(survey, "Shipping"))
    assert add(survey, later, treat_as="new").copies == 1
    assert labels(survey)[5:] == ["", "Shipping", "Billing"]
    survey.journal.undo()
    assert add(survey, later[:2], treat_as="new").copies == 2 and survey.documents.counts().read == 2
    survey.review(1, ids_of(survey, "Billing"), with_copies=True)
    assert labels(survey) == ["Billing"] * 3 + ["Shipping", "", "Billing", "Shipping"]


def test_choosing_a_context_reopens_the_copies_that_were_answered_in_another(survey):
    survey.context_columns = []
    assert survey.review(1, ids_of(survey, "Praise"), with_copies=True) == 4
    assert survey.choose_context(["Question"]) == 1 and labels(survey) == ["Praise"] * 3 + ["", ""]


def test_erasing_the_document_that_was_read_leaves_its_copies_answer_to_undo(survey):
    survey.review(1, frozenset([survey.add_label("New").id]), with_copies=True)
    plan = plan_erasure(survey.database, RowChoice(document_ids=[1]))
    survey.close()
    erase(survey.database.path, plan)
    assert "r1" not in survey.journal.undo().description and survey.journal.undo()
    assert labels(survey) == [""] * 4


def test_a_share_has_the_context_and_agreement_counts_copies_once(survey, tmp_path):
    for share in hand_out(survey, ["first", "second"], tmp_path / "shares", overlap=1):
        with open_share(share.file, folder := tmp_path / share.annotator) as theirs:
            assert theirs.review(1 + (share.annotator == "first"), ids_of(theirs, "Praise"), with_copies=True) == 3
        merge(survey, [folder])
    assert (survey.documents.counts().reviewed, measure_agreement(survey).documents) == (3, 1)


def test_the_scripted_loop_serves_a_text_once_and_keeps_a_files_own_answers(survey, command, as_json, tmp_path):
    survey.set_setting("blind", True)
    served = [json.loads(line) for line in command("queue", survey.folder)[1].splitlines()]
    assert sorted((each["context"], each.get("covers", 1)) for each in served) == [
        (IMPROVE, 1),
        (IMPROVE, 3),
        (GOOD, 1),
    ]
    file = write_jsonl(
        tmp_path / "answers.jsonl", [{"id": "r1", "labels": ["Praise"]}, {"id": "r2", "labels": ["Billing"]}]
    )
    assert as_json("answer", survey.folder, file)["copies"] == 1
    assert labels(survey) == ["Praise", "Billing", "Praise", "", ""]
    assert as_json("context", survey.folder, "--none") == {"columns": [], "reopened": 0}


def test_a_batch_and_a_spot_check_show_a_text_once_and_the_figures_stay_true(new_project, trainer):
    project = new_project(single_label=True)
    truth = score_all(project, trainer, messages(100, labelled=False) + [{"text": "thanks"}] * 100, 0.7, 1)
    praise, billing = ids_of(project, "Praise"), ids_of(project, "Billing/Refund")
    batch = plan_batch(project, BatchSource(*praise, tuple(range(99, 201))), BatchHistory())
    assert batch.document_ids == (99, 100, 101)
    assert save_batch(project, batch, {101: praise}) == 100 and project.documents.counts().read == 1
    project.journal.undo()

    # The model is right on every copy, and on half of the others.
    project.bulk.replace_machine_labels(dict.fromkeys(truth, praise), "")
    start_spot_check(project, 80, random.Random(0))
    asked = []
    while batch := plan_batch(project, BatchSource(is_spot_check=True), BatchHistory()):
        save_batch(project, batch, {each: praise if each > 100 or each % 2 else billing for each in batch.document_ids})
        asked += batch.document_ids
    check = current_spot_check(project)
    assert sum(each > 100 for each in asked) == 1 and len(check.right) == 80
    assert check.others == project.documents.counts().machine_labelled == 101 - len(asked)
    assert check.figure.low < 0.75 < check.figure.high
    assert check.figure_of_others.low < 0.5 < check.figure_of_others.high < 0.75
    assert f"For the {check.others} documents that are left" in describe_spot_check(check, single_label=True)
    line, right = finish_line(project), 1 - sum(not each % 2 and each not in asked for each in range(1, 101)) / 200
    assert line.basis == "spot-check" and line.right.low < right < line.right.high
    project.bulk.set_aside([next(each for each in range(1, 101) if each not in asked)])
    assert current_spot_check(project).is_void
