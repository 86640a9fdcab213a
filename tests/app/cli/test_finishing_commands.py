import json

import openpyxl
import pytest
from corpus import add, contents, messages, write_jsonl

from rubricator.core.domain.documents import State


@pytest.fixture
def queue(command):
    def run(project, *flags):
        code, out, err = command("queue", project.folder, *flags)
        assert code == 0, err
        return list(map(json.loads, out.splitlines()))

    return run


def test_a_script_works_from_a_file_to_checked_results(new_project, command, as_json, queue, tmp_path):
    project, rows = new_project(single_label=True), messages(200)
    folder, truth = project.folder, {row["id"]: row.pop("labels") for row in rows}
    add(project, [row | {"day": f"0{1 + number % 2}/05/2026"} for number, row in enumerate(rows)])

    def answer(served):
        answers = [{"id": each["id"], "labels": truth[each["id"]]} for each in served]
        return as_json("answer", folder, write_jsonl(tmp_path / "answers.jsonl", answers))["answered"]

    first = queue(project, "--count", 50)
    assert all(each["suggested"] for each in first) and queue(project, "--count", 3) == first[:3]
    assert as_json("status", folder)["estimate"] is None and answer(first) == 50
    assert answer(queue(project, "--kind", "random", "--count", 10)) == 10 and project.models.active().examples == 50
    assert sum(bool(each.review and each.review.drawn_at_random) for each in project.documents) == 20
    status = as_json("status", folder, "--goal", "60%")
    assert status["estimate"]["basis"] == "scores" and status["estimate"]["low"] < status["estimate"]["right"]
    assert status["goal"]["answers_left"] == 0

    assert as_json("autolabel", folder, "--all")["accepted"] == 140
    assert answer(queue(project, "--kind", "spot-check", "--count", 30)) == 30
    status = as_json("status", folder)
    assert (status["estimate"]["basis"], status["spot_check"]["waiting"]) == ("spot-check", 0)
    assert sum(status["machine_labels"].values()) == 110

    code, _, err = command("results", folder, "--every", "month")
    assert code == 1 and "--day-first" in err
    found = as_json("results", folder, "--every", "month", "--month-first", "--to", tmp_path / "results.xlsx")
    billing = [each for each in found if each["label"] == "Billing"]
    assert [each["group"] for each in billing] == ["2026-01", "2026-02"]
    assert all(each["low"] <= 40 <= each["high"] and each["people"] and each["machine"] for each in billing)
    assert openpyxl.load_workbook(tmp_path / "results.xlsx").active.max_row == len(found) + 1
    assert {each["group"] for each in as_json("results", folder)} == {None}
    as_json("report", folder, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("LguidedLearn", "the seed 0", "macro-F1", "drew 30 of 140", "By month"))
    as_json("export", folder, tmp_path / "out.xlsx", "--original")
    sheet = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert {(row[5], row[6] is None) for row in sheet[1:]} == {("person", True), ("machine", False)}

    as_json("autolabel", folder, "--share", 0.5)
    assert "void" in command("status", folder)[1]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"id": "m0-1", "labels": ["Prase"]}, "no label Prase"),
        ({"id": "nobody", "labels": ["Praise"]}, "no document with the id nobody"),
        ({"id": "m0-1", "labels": ["Praise", "Billing"]}, "one label a document"),
        ({"id": "m0-2", "labels": ["Praise"]}, "2 documents have the id"),
    ],
)
def test_one_bad_answer_records_none(new_project, command, tmp_path, row, said):
    project = new_project(single_label=True)
    add(project, messages(3, labelled=False))
    add(project, [{"id": "m0-2", "text": "another"}])
    before, file = contents(project), write_jsonl(tmp_path / "a.jsonl", [{"id": "m0-0", "labels": ["Praise"]}, row])
    code, _, err = command("answer", project.folder, file)
    assert code == 1 and said in err and "row 2" in err and contents(project) == before


def test_a_blank_is_no_answer_and_an_empty_list_is_one(project, as_json, tmp_path):
    add(project, messages(4, labelled=False))
    (tmp_path / "a.csv").write_text("id,labels,state\nm0-0,Praise,\nm0-1,,\nm0-2,[],\nm0-3,,skipped\n")
    assert as_json("answer", project.folder, tmp_path / "a.csv") == {"answered": 2, "skipped": 1, "blank": 1}
    assert [each.state for each in project.documents] == [State.REVIEWED, State.UNSEEN, State.REVIEWED, State.SKIPPED]


def test_a_second_file_with_the_same_headings_needs_no_flags(project, command, tmp_path):
    for name, text in (("a.csv", "one"), ("b.csv", "two")):
        (tmp_path / name).write_text(f"Said,Agent\n{text},x\n")
    assert command("import", project.folder, tmp_path / "b.csv")[0] == 1
    command("import", project.folder, tmp_path / "a.csv", "--text", "Said")
    code, _, err = command("import", project.folder, tmp_path / "b.csv")
    assert code == 0 and "has the headings of a.csv" in err
    assert [each.text for each in project.documents] == ["one", "two"]
