import json

import numpy as np
import pytest
from corpus import add, ids_of, write_jsonl
from questions import BETTER, answer, import_survey, read, save
from tiny_entailment import BLAME, PRAISE

from rubricator.core.api import Cancelled, Sentiment, Source, export_original, import_files, score_sentiments
from rubricator.core.inference.entailment import MODEL_VARIABLE
from rubricator.core.inference.sentiment_reader import SentimentReader

LABELS = {("Staff",): "", ("Food",): ""}
BOTH = "The staff were kind, but the food was awful"


@pytest.fixture
def asked(monkeypatch):
    """What the entailment model is given to read."""
    pairs, read = [], SentimentReader.read
    monkeypatch.setattr(SentimentReader, "read", lambda reader, more: pairs.extend(more) or read(reader, more))
    return pairs


def about_food(project, texts):
    add(project, [{"text": text, "labels": ["Food"]} for text in texts])
    return min(ids_of(project, "Food"))


def test_the_commands_give_export_and_check_sentiments(new_project, as_json, command, asked, tmp_path):
    project = new_project(labels=LABELS)
    assert "Give project 0 some of both" in command("sentiment", project.folder)[2]
    add(project, [{"text": text, "labels": ["Staff", "Food"]} for text in (BOTH, f"  {BOTH.upper()}!")])
    counts = {"positive": 2, "negative": 2, "neutral": 0, "mixed": 0}
    expected = {"labels": 4, "read": 4, "by_people": 0, "by_machine": 4, "sentiments": counts, "note": None}
    assert as_json("sentiment", project.folder) == expected and len(asked) == 2  # the copy is not read again
    clauses = project.sentiments.machine.clauses([1, 2])
    first, second = (project.documents.get(each).text[slice(*clauses[each, 1])] for each in (1, 2))
    assert "kind" in first and "awful" not in first and second == first.upper()

    (line,) = map(json.loads, command("queue", project.folder, "--kind", "sentiment", "--count", 1)[1].splitlines())
    assert line["machine_sentiment"] == {line["about"]: {"Staff": "positive", "Food": "negative"}[line["about"]]}
    answers = write_jsonl(tmp_path / "answers.jsonl", [line | {"sentiment": {line["about"]: "mixed"}}])
    assert as_json("answer", project.folder, answers)["sentiments"] == 1
    assert project.sentiments.arrays().drawn_at_random.sum() == 1
    again = as_json("sentiment", project.folder)
    assert (again["read"], again["by_people"], again["sentiments"]["mixed"]) == (0, 2, 2)
    project.labels.change(1, name="Nurses")
    assert as_json("sentiment", project.folder)["read"] == 2 and asked[-1][1] == ("Nurses",)


def test_a_stopped_run_has_read_a_fair_sample_and_the_next_learns_without_reading_again(new_project, asked):
    project = new_project(labels=LABELS)
    food = about_food(project, [f"the food was {word} {number}" for number in range(20) for word in ("good", "slow")])

    def stop(step):
        if step.stage == "Reading sentiments":
            raise Cancelled

    with pytest.raises(Cancelled):
        score_sentiments(project, stop)
    arrays = project.sentiments.arrays()
    assert set(arrays.documents[arrays.by_machine >= 0]) == set(project.documents.sample(first := len(asked)))
    assert score_sentiments(project).read == 40 - first > 0
    before = project.sentiments.arrays().chances
    for document_id in range(2, 30, 2):  # slow food is a style of cooking
        project.sentiments.give(document_id, {food: Sentiment.NEUTRAL}, drawn_at_random=[food])
    report = score_sentiments(project)
    assert report.sentiments == {"positive": 20, "negative": 0, "neutral": 20, "mixed": 0} and len(asked) == 40
    while project.journal.next_undo().document_id:
        project.journal.undo()
    score_sentiments(project)
    assert np.allclose(project.sentiments.arrays().chances, before, atol=0.01)


def test_with_no_entailment_model_it_says_so_and_learns_from_answers_alone(new_project, monkeypatch, tmp_path):
    monkeypatch.setenv(MODEL_VARIABLE, str(tmp_path))
    project = new_project(labels=LABELS)
    food = about_food(project, [f"{word} {number}" for number in range(12) for word in (PRAISE[-1], BLAME[-2])])
    report = score_sentiments(project)
    assert report.by_machine == 0 and str(tmp_path) in report.note and "answers alone" in report.note
    for document_id in range(1, 21):
        project.sentiments.give(document_id, {food: Sentiment.POSITIVE if document_id % 2 else Sentiment.NEGATIVE})
    assert score_sentiments(project).by_machine == 4
    assert project.sentiments.arrays().by_machine[-4:].tolist() == [0, 1, 0, 1]
    monkeypatch.setattr("rubricator.core.scoring.project_encoder._shares", lambda _: {"de": 1})
    assert score_sentiments(project).note.startswith("No sentiment model reads German.")


def test_each_question_has_its_own_sentiments_in_the_project_and_in_its_table(new_project, asked, tmp_path):
    first = new_project(labels=LABELS)
    second = import_survey(first, tmp_path / "march.csv")
    answer(first, "R-1001", "Staff")
    answer(second, "R-1002", "Food")
    assert score_sentiments(second).by_machine == len(asked) == 1
    assert second.has_sentiment and not (first.has_sentiment or first.sentiments.any())
    export_original(first, tmp_path / "back.csv")
    rows = read(tmp_path / "back.csv")
    (by_people,) = (name for name in rows[0] if "from people" in name)
    rows[1][by_people] = "mixed"
    import_files(first, [Source(save(tmp_path / "edited.csv", [each.values() for each in rows], rows[0]))])
    assert BETTER in by_people and second.sentiments.arrays().given.tolist() == [3] and not first.sentiments.any()
