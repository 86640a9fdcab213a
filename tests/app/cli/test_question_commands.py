"""Several questions, from the command line."""

import json

import pytest
from questions import APRIL, BETTER, MARCH, WELL, read, save
from traces import files_with

from rubricator.core.project import Project
from rubricator.core.store.backups import back_up


@pytest.fixture
def folder(new_project):
    (project := new_project(labels={("Staff",): "", ("Food",): ""})).close()
    return project.folder


def test_a_table_with_two_open_questions_is_offered_a_question_for_each(command, as_json, folder, tmp_path):
    file = save(tmp_path / "march.csv", MARCH)
    assert "--separate" in command("import", folder, file)[2]
    command("undo", folder)
    assert as_json("import", folder, file, "--separate")["questions"][0] == {
        "name": BETTER,
        "added": 4,
        "updated": 0,
        "labelled": 0,
    }
    code, out, err = command("import", folder, save(tmp_path / "april.csv", APRIL))
    assert (code, "will not read" in err) == (0, False) and f"The question '{BETTER}' has 2 new documents." in out
    listed = as_json("questions", folder, "list")
    assert [(each["name"], each["text"], each["documents"]) for each in listed] == [
        (WELL, [WELL], 5),
        (BETTER, [BETTER], 6),
    ]


def test_a_question_may_name_its_column_before_the_first_import(as_json, folder, tmp_path):
    as_json("questions", folder, "add", "Complaints", "--text", BETTER.upper())
    as_json("import", folder, save(tmp_path / "march.csv", MARCH))
    assert [(each["name"], each["documents"]) for each in as_json("questions", folder, "list")][1:] == [
        ("Complaints", 4)
    ]


def test_commands_mean_the_first_question_unless_told(command, as_json, folder, tmp_path):
    as_json("import", folder, save(tmp_path / "march.csv", MARCH), "--text", WELL, "--id", "Response ID")
    as_json("questions", folder, "add", "Urgency", "--single-label")
    for words in (["add", "High", "--question", "urgency"], ["--question", "Urgency", "add", "Low"]):
        as_json("labels", folder, *words)
    (given := tmp_path / "answers.jsonl").write_text(json.dumps({"id": "R-1001", "labels": ["High"]}))
    as_json("answer", folder, given, "--question", "Urgency")
    assert as_json("status", folder)["labels"] == {"Staff": 0, "Food": 0}
    assert as_json("status", folder, "--question", "Urgency")["labels"] == {"High": 1, "Low": 0}
    as_json("export", folder, tmp_path / "back.csv", "--original")
    assert read(tmp_path / "back.csv")[0]["Urgency: Assigned label"] == "High"
    assert command("undo", folder)[1] == "Undid: Label document R-1001, in the question 'Urgency'.\n"
    code, _, err = command("status", folder, "--question", "Mood")
    assert code == 1 and f"no question 'Mood'. It has '{WELL}' and 'Urgency'" in err


def test_each_question_has_its_own_models_and_an_erasure_reaches_them_all(command, as_json, folder, tmp_path):
    theirs = ["R-77-jixolotl", "East", "", "Vorlakin the porter dropped my bag on the stairs"]
    file = save(tmp_path / "march.csv", [*MARCH, theirs])
    as_json("import", folder, file, "--separate", "--id", "Response ID")
    as_json("questions", folder, "add", "Removed", "--text", BETTER)
    as_json("questions", folder, "remove", "Removed")
    as_json("train", folder, "--question", BETTER)
    before = as_json("status", folder, "--question", BETTER)["model"]
    assert (before["number"], as_json("status", folder)["model"]) == (1, None)
    predicted = command("predict", folder, save(tmp_path / "april.csv", APRIL), "--question", BETTER)[1]
    assert len(predicted.splitlines()) == len(APRIL)  # one of which is blank for the first question
    with Project.open(folder) as project:
        project.question(BETTER).set_setting("place", {"filter": {"search": "vorlakin"}})
    back_up(folder / "project.db")
    assert as_json("erase", folder, "--id", theirs[0])["erased"] == 1
    assert not files_with(["vorlakin", "jixolotl"], folder) and not (folder / "models" / before["id"]).exists()
    assert as_json("import", folder, file)["erased"] == 1
    after = as_json("status", folder, "--question", BETTER)
    assert (after["documents"], after["model"]["number"]) == (4, 2)


def test_an_erased_row_is_known_by_its_answer_to_a_later_question(command, as_json, folder, tmp_path):
    rows, headings = [row[2:] for row in MARCH], [WELL, BETTER]
    as_json("import", folder, save(tmp_path / "march.csv", rows, headings), "--separate")
    as_json("erase", folder, "--containing", "food was cold", "--yes")
    later = save(tmp_path / "april.csv", [rows[1], APRIL[1][2:]], headings)
    assert as_json("import", folder, later)["erased"] == 1
    assert "8 documents in 2 questions" in command("backups", folder, "--make")[1]
