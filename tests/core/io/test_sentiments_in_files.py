import numpy as np
import pytest
from colleagues import label, later
from corpus import add, read_jsonl, write_jsonl
from survey_tables import bring, read_table
from traces import erase_now

from rubricator.core.domain.sentiment import SENTIMENTS, Reading
from rubricator.core.formats.source import Source
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files
from rubricator.core.io.original_export import export_original
from rubricator.core.review.sentiment_check import serve_sentiments
from rubricator.core.scripted_review import record_answers
from rubricator.core.store.machine_sentiments import ReadPair
from rubricator.core.util.errors import RubricatorError

POSITIVE, NEGATIVE, NEUTRAL, MIXED = SENTIMENTS
REFUND, DELAY = "Billing/Refund", "Shipping/Delay"
BOTH = "The refund was quick, but the parcel came late"
TABLE = [
    ["id", "text", "labels", "sentiment"],
    ["a", BOTH, f"{REFUND}; {DELAY}", "own"],
    ["b", "It took three weeks to arrive at my door", DELAY, "cell"],
    ["c", "Nobody has looked at this one so far", "", "here"],
]
STATED = {
    ("a", REFUND): (POSITIVE, None, True),
    ("a", DELAY): (None, NEGATIVE, False),
    ("b", DELAY): (None, NEUTRAL, False),
}


def stated(project):
    tree, found = project.tree(), project.sentiments.of_documents(None)
    return {
        (project.documents.get(each).external_id, tree.path(label_id)): (
            (said.given, None if said.given else said.by_machine, said.drawn_at_random)
        )
        for each in found
        for label_id, said in found[each].items()
        if said.given or said.by_machine
    }


@pytest.fixture
def felt(project):
    bring(project, "table.csv", TABLE)
    reading, refund = Reading(np.ones(3, np.float32), (0, 4)), label(project, REFUND)
    pairs = [(1, refund), (1, label(project, DELAY)), (2, label(project, DELAY))]
    read = [ReadPair(each, label_id, TABLE[each][1], 7, reading) for each, label_id in pairs]
    project.sentiments.machine.save(read, np.eye(4, dtype=np.float32)[[1, 1, 2]])
    project.sentiments.give(1, {refund: POSITIVE}, drawn_at_random=[refund])
    return project


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx", "parquet"])
def test_an_export_brings_back_each_sentiment_as_what_it_is(felt, new_project, tmp_path, ending):
    export_file(felt, file := tmp_path / f"out.{ending}")
    if ending == "jsonl":
        first = read_jsonl(file)[0]
        assert (first["sentiment"], first["machine_sentiment"]) == ({REFUND: "positive"}, {DELAY: "negative"})
    report = import_files(other := new_project(), [Source(file)])
    assert stated(other) == STATED and not report.rejected
    assert [each.meta for each in other.documents] == [{"sentiment": each[3]} for each in TABLE[1:]]
    assert import_files(felt, [Source(file)]).entry_id is None
    felt.sentiments.give(1, {label(felt, REFUND): MIXED})
    (conflict,) = import_files(felt, [Source(file)]).conflicts
    assert "keeps the sentiment" in conflict.reason and stated(felt)["a", REFUND][0] is MIXED


def test_a_users_own_sentiment_column_stays_theirs_and_another_models_file_gives_no_persons(
    felt, new_project, tmp_path
):
    bring(plain := new_project(), "table.csv", TABLE)
    export_file(plain, tmp_path / "plain.csv")
    assert read_table(tmp_path / "plain.csv")[0][-1] == "sentiment"
    import_files(other := new_project(), [Source(tmp_path / "plain.csv")])
    assert other.documents.get(1).meta == {"sentiment": "own"}
    assert record_answers(other, tmp_path / "plain.csv")["answered"] == 2
    export_file(felt, tmp_path / "out.jsonl")
    import_files(third := new_project(), [Source(tmp_path / "out.jsonl")], machine=True)
    assert stated(third) == STATED | {("a", REFUND): (None, POSITIVE, False)}


def test_the_table_given_back_tells_them_apart_and_takes_corrections(felt, new_project, tmp_path):
    export_original(felt, file := tmp_path / "back.csv")
    rows = read_table(file)
    assert [row[-2:] for row in rows] == [
        ["Sentiment from people", "Sentiment from the machine"],
        [f"{REFUND}: positive", f"{DELAY}: negative"],
        ["", f"{DELAY}: neutral"],
        ["", ""],
    ]
    import_files(other := new_project(), [Source(file)])
    assert stated(other) == STATED | {("a", REFUND): (POSITIVE, None, False)}
    assert other.documents.get(1).meta == {"sentiment": "own"}
    felt.sentiments.give(1, {label(felt, REFUND): MIXED})  # after the table was saved
    assert import_files(felt, [Source(file)]).entry_id is None
    rows[1][-1], rows[2][-2] = f"{DELAY}: neutral", "Negative"
    assert bring(felt, "edited.csv", rows).updated == 2
    assert {pair: said[0] for pair, said in stated(felt).items()} == {
        ("a", REFUND): MIXED,
        ("a", DELAY): NEUTRAL,
        ("b", DELAY): NEGATIVE,
    }
    felt.journal.undo()
    assert stated(felt)["b", DELAY] == STATED["b", DELAY]


def test_an_answer_and_its_sentiments_are_one_step_and_a_served_one_is_a_random_draw(felt, tmp_path):
    served = serve_sentiments(felt, 5)
    assert (
        sorted(served) == [(1, label(felt, DELAY)), (2, label(felt, DELAY))] and serve_sentiments(felt, 1) == served[:1]
    )
    rows = [
        {"id": "b", "sentiment": {DELAY: "neutral"}},
        {"id": "c", "labels": [REFUND], "sentiment": {REFUND: "mixed"}},
    ]
    counts = record_answers(felt, write_jsonl(tmp_path / "answers.jsonl", rows))
    assert counts == {"answered": 1, "skipped": 0, "blank": 0, "sentiments": 2}
    assert stated(felt) == STATED | {("b", DELAY): (NEUTRAL, None, True), ("c", REFUND): (MIXED, None, False)}
    felt.journal.undo()
    assert not felt.documents.get(3).labels and stated(felt) == STATED | {("b", DELAY): (NEUTRAL, None, True)}


def test_a_column_of_the_persons_own_that_is_called_sentiment_stops_no_answer(felt, tmp_path):
    rows = [{"id": "c", "labels": [REFUND], "sentiment": "negative"}]
    counts = record_answers(felt, write_jsonl(tmp_path / "answers.jsonl", rows))
    assert (counts["answered"], counts["unread_sentiments"], stated(felt)) == (1, 1, STATED)


def test_a_bad_sentiment_is_named_and_no_answer_is_recorded(felt, tmp_path):
    for sentiment, cause in (
        ({DELAY: "great"}, f"'great' of {DELAY} is none of positive, negative, neutral, mixed"),
        ({DELAY: None}, "'null' of"),
        (["positive"], "must name its label"),
        ({"Food": "positive"}, "no label Food"),
        ({REFUND: "positive"}, f"{REFUND}, which the document lacks. Its labels are {DELAY}"),
    ):
        rows = [{"id": "c", "labels": [REFUND]}, {"id": "b", "labels": [DELAY], "sentiment": sentiment}]
        with pytest.raises(RubricatorError, match=f"row 2: .*{cause}.*No answer was recorded"):
            record_answers(felt, write_jsonl(tmp_path / "answers.jsonl", rows))
    assert not felt.documents.get(3).labels and stated(felt) == STATED
    line = {"text": "New", "labels": [DELAY], "machine_labels": [], "state": "reviewed", "sentiment": {DELAY: "great"}}
    assert "'great'" in add(felt, [line, line | {"text": "Newer", "sentiment": {}}]).rejected[0].reason


def test_a_merge_brings_sentiments_and_their_withdrawal_and_one_given_here_stands(new_team):
    team = new_team(people=("first", "second"))
    lead, first = team.lead, team.colleagues[0]
    lead.bulk.add_label([1, 2], label(lead, DELAY))
    lead.sentiments.give(2, {label(lead, DELAY): NEUTRAL})
    for document_id, sentiment in ((1, POSITIVE), (2, MIXED), (1, NEGATIVE)):
        first.sentiments.give(document_id, {label(first, DELAY): sentiment}, drawn_at_random=[label(first, DELAY)])
    for expected in (NEGATIVE, POSITIVE):
        assert team.merge().changed and not team.merge().changed
        assert stated(lead)["m0-0", DELAY] == (expected, None, True) and stated(lead)["m0-1", DELAY][0] is NEUTRAL
        first.journal.undo()
        later()
    first.journal.undo()
    team.merge()
    assert stated(lead) == {("m0-1", DELAY): (NEUTRAL, None, False)}
    lead.journal.undo()
    assert stated(lead)["m0-0", DELAY][0] is POSITIVE


def test_an_erasure_clears_sentiments_readings_and_their_history(felt):
    keys = felt.sentiments.arrays([1]).keys
    erase_now(felt, ids=["a"])
    assert not felt.sentiments.machine.features(keys) and not felt.sentiments.machine.clauses([1])
    assert stated(felt) == {("b", DELAY): STATED["b", DELAY]}
    assert [each.description for each in felt.journal.recent(9)] == ["Import table.csv"]
