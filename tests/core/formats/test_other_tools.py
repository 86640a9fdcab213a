import csv
import json
import zipfile

import pyarrow
import pyarrow.parquet
import pytest
from corpus import add, ids_of, messages, read_jsonl

from rubricator.core.formats.label_file import read_label_file
from rubricator.core.formats.source import Source
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files
from rubricator.core.training.retrain import retrain


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def answers(lines):
    return [(line["state"], line["labels"], line.get("unknown_labels", [])) for line in lines]


def choice(*labels, control="topic", **more):
    return {
        "result": [{"from_name": control, "to_name": "note", "type": "choices", "value": {"choices": labels}}]
    } | more


def test_label_studio(imported, project, tmp_path):
    tasks = [
        {
            "id": 9,
            "data": {"id": "a", "note": "one", "src": "web"},
            "annotations": [choice("A", completed_by=1), choice("B", completed_by={"email": "b@example.org"})],
        },
        {"data": {"note": "two"}, "completions": [choice("A", was_cancelled=True)]},
        {"data": {"note": "three"}, "annotations": [], "predictions": [choice("P")], "drafts": [choice("D")]},
        {"data": {"note": "four"}, "annotations": [{"result": []}]},
        {
            "data": {"note": "five"},
            "annotations": [{"result": [{"value": {"start": 0, "end": 1, "labels": ["NAME"]}}]}],
        },
        {"data": {"note": "six"}, "annotations": [5]},
    ]
    lines = imported("a.json", json.dumps(tasks))
    assert answers(lines) == [
        ("reviewed", ["A"], []),
        ("skipped", [], []),
        ("unseen", [], []),
        ("reviewed", [], []),
        ("unseen", [], []),
    ]
    assert (lines[0]["id"], lines[0]["text"], lines[0]["meta"]) == ("a", "one", {"src": "web"})
    report = import_files(project, [Source(tmp_path / "a.json")])
    assert ([each.row for each in report.conflicts], [each.row for each in report.rejected]) == ([1], [6])
    assert project.labels.carriers(ids_of(project, "B")) == 1  # the second annotator's answer is kept beside the first


def test_label_studio_keeps_two_questions_with_one_answer_apart(imported):
    both = {"result": choice("Yes", control="spam")["result"] + choice("Yes", control="urgent")["result"]}
    assert imported("a.json", json.dumps([{"data": {"note": "x"}, "annotations": [both]}]))[0]["labels"] == [
        "spam/Yes",
        "urgent/Yes",
    ]


@pytest.mark.parametrize(
    ("value", "labels"),
    [("A", ["A"]), ({"choices": ["A", "B"]}, ["A", "B"]), ([{"taxonomy": [["A", "I/O"]]}], ["A/I\\/O"])],
)
def test_label_studios_minimal_json_and_its_csv(imported, tmp_path, value, labels):
    rows = [
        {"text": "one", "id": 1, "mood": value, "annotator": who, "annotation_id": who, "lead_time": 1}
        for who in (1, 2)
    ]
    rows.append({"text": "two", "id": 2})
    with (tmp_path / "a.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, sorted(rows[0]))
        writer.writeheader()
        writer.writerows(
            {key: json.dumps(cell) if isinstance(cell, list | dict) else cell for key, cell in row.items()}
            for row in rows
        )
    for lines in (imported("a.json", json.dumps(rows)), imported("a.csv")):
        assert answers(lines) == [("reviewed", labels, []), ("unseen", [], [])] and lines[0]["meta"] == {}


def test_prodigy(imported):
    binary = [
        ("a", "BUG", "accept"),
        ("b", "BUG", "reject"),
        ("c", "BUG", "ignore"),
        ("a", "DOCS", "reject"),
        ("d", "DOCS", "accept"),
    ]
    rows = [
        {"text": text, "label": label, "answer": answer, "_input_hash": ord(text)} for text, label, answer in binary
    ]
    assert answers(imported("a.jsonl", jsonl(*rows))) == [
        ("reviewed", ["BUG"], []),
        ("reviewed", [], ["DOCS"]),
        ("skipped", [], []),
        ("reviewed", ["DOCS"], ["BUG"]),
    ]
    task = {"options": [{"id": 0, "text": "Happy"}, {"id": "SAD", "text": "Feels sad"}], "accept": [0, "SAD"]}
    rows = [task | {"text": "a", "answer": "accept"}, task | {"text": "b"}, task | {"text": "c", "answer": "reject"}]
    assert answers(imported("a.jsonl", jsonl(*rows))) == [
        ("reviewed", ["Happy", "SAD"], []),
        ("unseen", [], []),
        ("unseen", [], []),
    ]


def test_spacy(imported):
    cats = [{"A": 1.0, "B": 0.0}, {"A": 0}, {"A": False, "B": False}, {}, {"A": 0.93, "B": 0.07}]
    assert answers(imported("a.jsonl", jsonl(*({"text": str(each), "cats": each} for each in cats)))) == [
        ("reviewed", ["A"], []),
        ("reviewed", [], ["B"]),
        ("reviewed", [], []),
        ("unseen", [], []),
        ("unseen", [], []),
    ]


def test_argilla(imported, tmp_path):
    columns = {
        "text": ["a", "b", "c", "d"],
        "status": ["completed"] * 4,
        "kind.responses": [["X", "Y"], ["X"], None, [None]],
        "kind.responses.users": [["u1", "u2"], ["u1"], None, ["u1"]],
        "kind.responses.status": [["draft", "submitted"], ["draft"], None, ["discarded"]],
        "kind.suggestion": ["Z"] * 4,
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet")
    lines = imported("a.parquet")
    assert answers(lines) == [("reviewed", ["Y"], []), ("unseen", [], []), ("unseen", [], []), ("skipped", [], [])]
    assert (lines[0]["annotator"], lines[0]["meta"]) == ("u2", {})


def test_doccano(imported, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for member, labels in (("first", ([], ["A"])), ("second", (["B"], []))):
            rows = (
                {"id": number, "text": f"t{number}", "label": each, "Comments": []}
                for number, each in enumerate(labels)
            )
            archive.writestr(f"{member}.jsonl", jsonl(*rows))
    assert [(line["labels"], line["annotator"], line["meta"]) for line in imported("a.zip")] == [
        (["B"], "second", {}),
        (["A"], "first", {}),
    ]
    assert imported("a.csv", "id,text,label,Comments\n1,x,A#B,\n")[0]["labels"] == ["A", "B"]
    assert imported("a.jsonl", jsonl({"id": 1, "data": "older", "label": ["A"], "source": "web"}))[0]["text"] == "older"


def test_fasttext_and_ris(read):
    assert read("a.txt", "__label__a __label__b one\ntwo\n__label__a\n") == [
        (None, "one", ["a", "b"]),
        (None, "two", []),
        (3, "no text"),
    ]
    references = "TY  - JOUR\nT1  - Title\nN2  - Abstract\nLB  - shelf\nN1  - x. ASReview_irrelevant.\nER  -\n"
    references += "\nTY  - JOUR\nTI  - Other\nN1  - ASReview_not_seen\nER  - \n \nER  -\n"
    assert read("a.ris", references) == [(None, "Title\nAbstract", ["irrelevant"]), (None, "Other", [])]


@pytest.fixture
def worked(project, trainer):
    """Reviewed, reviewed with no label, skipped, and unseen with a machine's label."""
    machine = {
        "text": "late\n__label__x",
        "labels": [],
        "machine_labels": ["Praise"],
        "state": "unseen",
        "meta": {"label": "own"},
    }
    add(project, [messages(1)[0], *messages(2, seed=1, labelled=False)])
    add(project, [machine])
    project.review(2, frozenset())
    project.skip(3)
    project.labels.change(min(ids_of(project, "Billing/Refund")), name="Money back", description="<&>")
    retrain(project, trainer)
    return project


@pytest.mark.parametrize(
    ("name", "format_name", "states"),
    [
        ("a.json", "labelstudio", ["reviewed", "reviewed", "skipped", "unseen"]),
        ("a.jsonl", "spacy", ["reviewed", "reviewed", "unseen", "unseen"]),
        ("a.jsonl", "doccano", ["reviewed", "unseen", "unseen", "unseen"]),
    ],
)
def test_an_export_for_another_tool_holds_no_machines_label_as_a_decision(
    worked, imported, tmp_path, name, format_name, states
):
    export_file(worked, tmp_path / name, format_name, predictions=True)
    assert "Praise" in (tmp_path / name).read_text() and "own" in (tmp_path / name).read_text()
    lines = imported(name)
    assert [(line["id"], line["state"]) for line in lines] == [
        (each.external_id, state) for each, state in zip(worked.documents, states, strict=True)
    ]
    assert [line["labels"] for line in lines] == [["Billing/Money back"], [], [], []]


def test_companions_hold_the_tree_and_the_rest(worked, imported, tmp_path):
    export_file(worked, tmp_path / "a.json", "label-studio")
    tree = worked.tree()
    assert read_label_file(tmp_path / "a.config.xml") == {tree.names(label.id): label.description for label in tree}
    export_file(worked, tmp_path / "a.txt")
    assert [line["labels"] for line in imported("a.txt")] == [["Billing/Money_back"], [], [], []]
    export_file(worked, tmp_path / "a.jsonl")
    assert imported("a.rows.csv") == read_jsonl(tmp_path / "a.jsonl")


def test_a_tools_own_numbers_do_not_keep_its_labels_from_known_documents(project, tmp_path):
    add(project, [{"id": "T-2", "text": "second", "note": "keep"}])
    (tmp_path / "a.csv").write_text("id,text,label,Comments,note\n101,second,Praise,,\n")
    import_files(project, [Source(tmp_path / "a.csv")])
    (document,) = project.documents
    assert (document.external_id, document.labels, document.meta) == (
        "T-2",
        ids_of(project, "Praise"),
        {"note": "keep"},
    )


def test_unknown_stays_unknown_through_label_studio_and_between_files_of_flags(project, imported, tmp_path):
    (tmp_path / "a.csv").write_text("text,Praise,New\nx,1,0\n")
    import_files(project, [Source(tmp_path / "a.csv")])
    export_file(project, tmp_path / "a.json", "label-studio")
    (line,) = imported("a.json")
    assert "Billing/Refund" in line["unknown_labels"] and "New" not in line["unknown_labels"]


def test_what_only_looks_like_a_decision_is_none(imported):
    base = {"id": 1, "text": "a", "guess": "G"}
    minimal = [
        base | {"annotator": 1, "annotation_id": 1},
        base | {"id": 2, "mood": "M", "annotator": 1, "annotation_id": 2},
    ]
    assert [line["labels"] for line in imported("a.json", json.dumps(minimal))] == [[], []]
    argilla = (
        "text,q.responses,q.responses.users,q.responses.status\na,['so "
        "so'],['u'],['submitted']\nb,['x'],['u'],['draft']\n"
    )
    assert [line["labels"] for line in imported("a.csv", argilla)] == [["so so"], []]
    late = [
        {"sentence": str(number), "label": "A"} | ({"answer": "reject"} if number > 1000 else {})
        for number in range(1003)
    ]
    assert [line["labels"] for line in imported("a.jsonl", jsonl(*late))] == [[]] * 1003


def test_ris_as_databases_write_it(read):
    references = (
        "1.\nTI\xa0 - One\nTY  - JOUR\nAB  - first\nAB  - second\nER  -\nLink to the full text\n2.\nTI  - Two\nER  -\n"
    )
    assert [row[1] for row in read("a.ris", references)] == ["One\nfirst second", "Two"]
