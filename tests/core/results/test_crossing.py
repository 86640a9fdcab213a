import random
from collections import Counter

import numpy as np
import pytest
from corpus import LABELS, add, ids_of
from crossed import two_questions
from scored import LEAVES, answer, score_all

from rubricator.core.estimation import unlabelled_sample
from rubricator.core.estimation.grouping import BREAKDOWN, Breakdown, last_breakdown
from rubricator.core.results.counts import LabelledBy, count_results
from rubricator.core.results.tables import describe_base, describe_counts, records
from rubricator.core.util.errors import RubricatorError

BY_MOOD = Breakdown(question="mood")


def cells(results, *keys):
    return {(each["group"], each["label"]): tuple(map(each.get, keys)) for each in records(results)}


def test_what_people_answered_is_crossed_exactly_and_a_parent_counts_a_row_once(project):
    two_questions(project)
    results = count_results(project, BY_MOOD)
    found = cells(results, "people", "estimate", "low", "high", "documents", "share_low", "share_high")
    assert found["Cross", "Billing"] == (2, 2, 2, 2, 2, 1, 1)
    assert found["Cross/Angry", "Billing/Invoice"] == (1, 1, 1, 1, 2, 0.5, 0.5)
    assert found["Glad <3", "Praise"] == (1, 1, 1, 1, 1, 1, 1) and found["Cross", "Praise"][:4] == (0, 0, 0, 0)
    assert "4 rows with an answer to both questions, without 1 that answers only this one" in describe_base(results)
    assert results.documents(project, min(ids_of(project, "Billing")), 2).tolist() == [1]


def test_with_no_model_the_interval_allows_all_that_nobody_decided(project):
    other = two_questions(project)
    add(project, [{"text": "new", "labels": ["Praise"], "feeling": "fine"}, {"text": "newer", "feeling": "good"}])
    ids, other_ids = (each[-2:].tolist() for each in project.rows.partners(other))
    other.bulk.replace_machine_labels({other_ids[0]: ids_of(other, "Glad <3")}, "")
    results, (praise,) = count_results(project, BY_MOOD), ids_of(project, "Praise")
    found = cells(results, "people", "machine", "estimate", "low", "high", "share_low", "share_high")
    assert found["Glad <3", "Praise"] == (1, 1, 2, 1, 3, 0.5, 1)
    assert found["Cross", "Billing"][:5] == (2, 0, 2, 2, 3) and "need 50 answers to 'Mood'" in describe_counts(results)
    assert [results.documents(project, praise, 3, whose).tolist() for whose in LabelledBy] == [
        [3],
        ids[:1],
        [3, ids[0]],
    ]


def test_two_models_errors_do_not_shrink_the_association(new_project, trainer, monkeypatch):
    monkeypatch.setattr(unlabelled_sample, "_MOST_SAMPLED", 400)
    project = new_project(single_label=True)
    truth = score_all(project, trainer, [{"text": f"t{n}"} for n in range(800)], 0.8, 0.8)
    project.questions.add("Again", single_label=True, labels=LABELS)
    other, chance = project.question("Again"), random.Random(1)
    partners = dict(zip(*(each.tolist() for each in project.rows.partners(other)), strict=True))
    paths = {partners[each]: project.tree().path(label) for each, label in truth.items()}
    said = {
        each: path if chance.random() < 0.8 else chance.choice([one for one in LEAVES if one != path])
        for each, path in paths.items()
    }
    score_all(other, trainer, [], 0.8, 1, said)
    answer(project, truth, list(truth)[:60], at_random=True)
    labels = {path: min(ids_of(other, path)) for path in LEAVES}
    answer(other, {each: labels[path] for each, path in paths.items()}, list(paths)[30:90], at_random=True)
    results, true = count_results(project, Breakdown(question="Again")), Counter(paths.values())
    found = cells(results, "estimate", "low", "high")
    assert all(found[path, path][1] <= count <= found[path, path][2] < 1.6 * count for path, count in true.items())
    assert 550 < sum(found[path, path][0] for path in LEAVES) < 820  # products of the scores would give 400
    assert sum(found[one, other][0] for one in LEAVES for other in LEAVES) == pytest.approx(800, abs=8)
    assert np.isfinite(results.shares).all()


def test_a_question_that_cannot_be_crossed_is_refused_or_forgotten(project):
    other = two_questions(project)
    with pytest.raises(RubricatorError, match="being counted"):
        count_results(other, BY_MOOD)
    with pytest.raises(RubricatorError, match="either by another question"):
        count_results(project, Breakdown("feeling", question="Mood"))
    project.questions.add("Empty")
    assert not records(count_results(project, Breakdown(question="Empty")))
    assert not records(count_results(project.question("Empty"), BY_MOOD))
    project.remember(BREAKDOWN, {"question": "Mood"})
    project.questions.remove("Mood")
    assert last_breakdown(project) == Breakdown()


def test_the_command_crosses_and_the_report_covers_every_question(project, as_json, command, tmp_path):
    two_questions(project)
    rows = as_json("results", project.folder, "--question", "Mood", "--by-question", "Question 1")
    assert {(each["label"], each["people"]) for each in rows if each["group"] == "Billing/Invoice"} == {
        *(("Cross", 1), ("Cross/Angry", 1), ("Cross/Sad", 1), ("Glad <3", 0))
    }
    assert "no question 'Mod'" in command("results", project.folder, "--by-question", "Mod")[2]
    as_json("report", project.folder, file := tmp_path / "report.html")
    page = file.read_text(encoding="utf-8")
    assert "“Question 1” by “Mood”" in page and "Glad &lt;3" in page
    as_json("report", project.folder, file, "--question", "Mood")
    assert "Billing" not in (page := file.read_text(encoding="utf-8")) and "Angry" in page
