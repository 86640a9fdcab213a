"""A model's labels stay the model's when a file brings them, and a person's corrections become answers."""

import csv
import json

import pytest
from corpus import PATHS, ids_of, messages, read_jsonl, write_jsonl
from survey_tables import read_table

from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files, read_like_earlier
from rubricator.core.io.original_export import export_original
from rubricator.core.util.errors import RubricatorError

LEAVES = list(PATHS.values())


def save(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def test_the_output_of_predict_becomes_machine_labels_and_is_no_file_of_answers(project, command, as_json, tmp_path):
    rows = write_jsonl(tmp_path / "rows.jsonl", messages(20, labelled=False))
    as_json("import", project.folder, rows)
    as_json("train", project.folder)
    (lines := tmp_path / "lines.jsonl").write_text(command("predict", project.folder, rows)[1], encoding="utf-8")
    said = read_jsonl(lines)
    as_table = [
        list(said[0]),
        *([each if isinstance(each, str) else json.dumps(each) for each in line.values()] for line in said),
    ]
    for file in (lines, save(tmp_path / "lines.csv", as_table)):
        assert as_json("import", project.folder, file)["added"] == 0
        status = as_json("status", project.folder)
        assert (status["reviewed"], status["machine_labelled"]) == (0, 20)
        assert "nobody's answers" in command("answer", project.folder, file)[2]
        assert project.documents.get(1).meta == {}
        project.journal.undo()


def test_labels_that_are_said_to_be_a_models_stay_so_through_the_table_given_back(
    project, new_project, as_json, tmp_path
):
    table = [["comment", "label"], *([row["text"], *row["labels"]] for row in messages(20))]
    as_json("import", project.folder, save(tmp_path / "theirs.csv", table), "--machine")
    assert project.documents.get(1).machine_labels == ids_of(project, LEAVES[0])
    project.bulk.replace_machine_labels(dict.fromkeys(range(1, 21), ids_of(project, "Praise")), "")
    export_original(project, tmp_path / "ours.csv")
    for each in (project, new_project()):
        as_json("import", each.folder, tmp_path / "ours.csv")
        assert (each.documents.counts().reviewed, each.documents.counts().documents) == (0, 20)


@pytest.fixture
def given_back(project, tmp_path):
    """Five answers, and then thirty-five machine labels; with no ids, and a blank row."""
    rows = [[f"Ward {place % 3}", row["text"]] for place, row in enumerate(messages(40))]
    import_files(project, [Source(save(tmp_path / "own.csv", [["ward", "comment"], *rows, ["Ward 9", ""]]))])
    labels = {each: ids_of(project, LEAVES[(each - 1) % 5]) for each in range(1, 41)}
    for each in range(1, 6):
        project.review(each, labels[each])
    project.bulk.replace_machine_labels(labels, "")
    export_original(project, tmp_path / "back.csv")
    return read_table(tmp_path / "back.csv")


def bring_in(project, tmp_path, rows):
    file = save(tmp_path / "edited.csv", rows)
    return import_files(project, [(read_like_earlier(project, file) or [Source(file)])[0]])


def renamed(names):
    return lambda rows: [[names.get(name, name) for name in rows[0]], *rows[1:]]


def inserted(place, cell=""):
    return lambda rows: [[*row[:place], cell if at else "Checked", *row[place:]] for at, row in enumerate(rows)]


LEVELS = {"Assigned label, level 1": "Theme", "Assigned label, level 2": "Detail"}
EDITS = {
    "as it came": [],
    "first level renamed": [renamed({"Assigned label, level 1": "Theme"})],
    "last level renamed": [renamed({"Assigned label, level 2": "Detail"})],
    "both levels renamed": [renamed(LEVELS)],
    "all renamed": [renamed(LEVELS | {"Label source": "By", "Label confidence": "Sure"})],
    "source deleted": [lambda rows: [[*row[:4], *row[5:]] for row in rows]],
    "source and confidence deleted": [lambda rows: [row[:4] for row in rows]],
    "source moved first": [lambda rows: [[row[4], *row[:4], *row[5:]] for row in rows]],
    **{f"column inserted at {place}": [inserted(place)] for place in range(6)},
    "renamed, and a filled column inserted": [renamed(LEVELS), inserted(4, "yes")],
    "sorted": [lambda rows: [rows[0], *sorted(rows[1:], key=lambda row: row[2])]],
}


@pytest.mark.parametrize("edits", EDITS.values(), ids=EDITS)
def test_only_the_labels_that_a_person_changed_in_our_table_become_answers(project, given_back, tmp_path, edits):
    given_back[1][2:4] = given_back[6][2:4] = ["Shipping", "Delay"]
    for row in given_back[6:41]:
        row[5] = "0.75"
    project.bulk.replace_machine_labels(dict.fromkeys(range(1, 41), ids_of(project, "Praise")), "")  # a later model
    for edit in edits:
        given_back = edit(given_back)
    for _ in range(2):
        report, counts = bring_in(project, tmp_path, given_back), project.documents.counts()
        assert (counts.documents, counts.reviewed, counts.machine_labelled, report.new_labels) == (40, 6, 34, 0)
        assert [each.labels for each in project.documents.many([1, 6])] == [ids_of(project, "Shipping/Delay")] * 2
        assert project.rows.counts().rows == 41
    assert report.entry_id is None


def test_a_label_renamed_since_is_no_correction_and_an_answer_given_since_stays(project, given_back, tmp_path):
    project.labels.change(*ids_of(project, "Praise"), name="Thanks")
    project.review(6, frozenset())
    given_back[6][2:4] = ["Shipping", "Delay"]
    report = bring_in(project, tmp_path, given_back)
    assert (report.new_labels, project.documents.counts().reviewed, project.documents.get(6).labels) == (0, 6, set())
    assert ["after the table was saved" in each.reason for each in report.conflicts].count(True) == 1


def test_the_wrong_column_is_refused_before_it_makes_answers(project, given_back, tmp_path):
    file = save(tmp_path / "edited.csv", renamed(LEVELS)(given_back[:-1]))
    with pytest.raises(RubricatorError, match="wrong column"):
        import_files(project, [Source(file, ReadOptions(label_columns=("ward",)))])
    assert project.documents.counts().reviewed == 5


def test_a_row_that_both_labelled_says_which_is_whose(project, new_project, given_back, tmp_path):
    praise, refund = ids_of(project, "Praise"), ids_of(project, "Billing/Refund")
    project.bulk.answer_batch(*praise, {6: praise})
    export_original(project, tmp_path / "both.csv")
    assert read_table(tmp_path / "both.csv")[6][2:] == [
        "Billing; Praise",
        "Refund",
        "person and machine",
        "",
        LEAVES[0],
    ]
    import_files(fresh := new_project(), [Source(tmp_path / "both.csv")])
    assert (fresh.documents.get(6).labels, fresh.documents.get(6).machine_labels) == (praise, refund)


def test_identical_rows_keep_their_own_labels_when_the_table_is_sorted(project, tmp_path):
    texts = [row["text"] + " and a few more words to make it a long text" for row in messages(4)]
    import_files(
        project,
        [Source(save(tmp_path / "own.csv", [["comment"], *([text] for each in texts for text in (each, "good"))]))],
    )
    project.review(2, ids_of(project, "Billing/Refund"))
    project.bulk.replace_machine_labels(dict.fromkeys(range(1, 8), ids_of(project, "Praise")), "")
    export_original(project, tmp_path / "back.csv")
    header, *rows = read_table(tmp_path / "back.csv")
    assert bring_in(project, tmp_path, [header, *rows[::-1]]).entry_id is None


def test_a_table_that_joins_files_with_other_headings_comes_in_again_unchanged(project, tmp_path):
    for seed, heading in enumerate(["comment", "feedback"]):
        rows = [[heading, "ward"], *([row["text"], "North"] for row in messages(10, seed))]
        import_files(project, [Source(save(tmp_path / f"{heading}.csv", rows))])
    export_original(project, tmp_path / "back.csv")
    report = bring_in(project, tmp_path, read_table(tmp_path / "back.csv"))
    assert (report.added, report.unchanged, project.rows.counts().rows) == (0, 20, 20)


def test_an_older_table_overrules_no_later_decision_but_its_own_corrections(project, given_back, tmp_path):
    (delay,), praise = ids_of(project, "Shipping/Delay"), ids_of(project, "Praise")
    project.bulk.answer_batch(delay, {6: None})
    project.review(7, praise)
    other = project.add_label("Other").id
    export_original(project, tmp_path / "later.csv")
    for name in ("Delay", "Damage", "Delay"):
        for row in given_back[6:9]:
            row[2:4] = ["Shipping", name]
        given_back[6][3], given_back[9][2:4] = "Delay", ["Billing", "Refund" if name == "Delay" else "Invoice"]
        assert [each.row for each in bring_in(project, tmp_path, given_back).conflicts][:2] == [7, 8]
        refused, answered, _, corrected = project.documents.many([6, 7, 8, 9])
        assert (refused.labels, answered.labels) == (set(), praise)
        assert corrected.labels == ids_of(project, f"Billing/{given_back[9][3]}")
    assert corrected.review.unknown_labels(project.tree()) == {other}


def test_clearing_the_sources_makes_no_answers_and_a_missing_level_is_refused(project, given_back, tmp_path):
    cleared = [given_back[0], *([*row[:4], "", row[5]] for row in given_back[1:])]
    assert bring_in(project, tmp_path, cleared).entry_id is None
    for kept in ([2, 4, 5], [2], [3], [3, 5]):
        with pytest.raises(RubricatorError, match="is missing"):
            bring_in(project, tmp_path, [[*row[:2], *(row[place] for place in kept)] for row in given_back])


def test_a_column_with_our_heading_holds_answers_only_once_a_person_says_so(new_project, tmp_path):
    file = save(
        tmp_path / "own.csv", [["comment", "Assigned label"], *([row["text"], "Praise"] for row in messages(8))]
    )
    assert "If people gave all the labels" in Source(file).guesses[-1]
    for options, expected in ((ReadOptions(), (0, 8)), (ReadOptions(label_columns=("assigned label",)), (8, 0))):
        import_files(project := new_project(), [Source(file, options)])
        assert (project.documents.counts().reviewed, project.documents.counts().machine_labelled) == expected


def test_any_row_of_a_joined_document_can_correct_it(project, tmp_path):
    rows = [
        ["ticket_id", "text", "label"],
        *([f"T{n}", f"late refund {n}", label] for n in range(4) for label in LEAVES[:2]),
    ]
    import_files(project, [Source(save(tmp_path / "own.csv", rows))])
    export_original(project, tmp_path / "back.csv")
    table = read_table(tmp_path / "back.csv")
    table[2][3:5] = ["Praise", ""]
    bring_in(project, tmp_path, table)
    assert [len(each.labels) for each in project.documents] == [1, 2, 2, 2]
