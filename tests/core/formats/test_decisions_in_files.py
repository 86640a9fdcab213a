import json
import zipfile

import pytest
import rispy
from corpus import add, ids_of, read_jsonl
from hypothesis import given, settings
from hypothesis import strategies as st

from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files, preview, read_like_earlier, survey
from rubricator.core.io.original_export import export_original

PUBMED = (
    "\nPMID- 901\nOWN - NLM\nIS  - 1234-5678\nDP  - 2020 Jan\nTI  - Naps and\n      shifts.\nLID - 10.1/x [doi]\n"
    "AB  - Naps helped.\nFAU - Roe, Ann\nAU  - Roe A\n\nPMID- 902\nOWN - NLM\nTI  - Tea.\n"
)
WEB_OF_SCIENCE = (
    "\ufeffFN Clarivate\nVR 1.0\nPT J\nAU Roe, Ann\n   Poe, B\nTI Naps and\n   shifts.\nID SLEEP; WORK\n"
    "AB Naps helped.\nPY 2020\nDI 10.1/x\nUT 901\nER\n\nPT J\nTI Tea.\nUT 902\nER\n\nEF"
)
RIS = (
    "TY  - JOUR\nID  - 901\nAU  - Roe, Ann\nTI  - Naps and shifts.\nAB  - Naps helped.\nUK  - shelf 3\nZZ  - odd\n"
    "PY  - 2020\nDO  - 10.1/x\nN1  - ASReview_not_seen\nER  - \n\nTY  - BOOK\nID  - 902\nTI  - Tea.\nER  - \n"
)


def by_machine(document_id, text, label):
    return {"id": document_id, "text": text, "labels": [], "machine_labels": [label], "state": "unseen"}


def decided(lines):
    return [(line["text"], line["state"], line["labels"]) for line in lines]


@settings(max_examples=10)
@given(st.lists(st.tuples(st.sampled_from("123"), st.sampled_from("abc")), min_size=1, max_size=8))
def test_one_row_a_label_is_one_document_in_any_order(imported, tmp_path, rows):
    lines = imported("a.csv", "id,text,tag\n" + "".join(f"{each},text {each},{label}\n" for each, label in rows))
    expected = {each: sorted({label for same, label in rows if same == each}) for each, _ in rows}
    assert [(line["id"], line["labels"]) for line in lines] == list(expected.items())
    source = Source(tmp_path / "a.csv")
    found = survey(source, False)
    assert found.documents == found.reviewed == len(preview(source, 30, False)) == len(expected)


def test_rows_are_joined_only_by_an_id_and_only_for_labels(imported):
    assert len(imported("a.csv", "ticket_id,text,tag\n7,late,a\n8,rude,a\n7,late,b\n")) == 2
    assert len(imported("a.csv", "text,tag\nlate,a\nlate,b\n")) == 2
    assert len(imported("a.csv", "id,text,tag\n7,late,\n7,late,\n")) == 2
    assert len(imported("a.csv", "user_id,text,tag\n7,late,a\n7,late,b\n7,rude,a\n")) == 3
    assert len(imported("a.csv", "id,text,annotator,tag\n7,late,Kim,a\n7,late,Lee,b\n")) == 2
    assert len(imported("a.csv", "id,text,a,b\n7,late,1,0\n7,late,0,0\n")) == 2


def test_a_table_that_came_before_keeps_its_text_columns(project, tmp_path):
    (tmp_path / "a.csv").write_text("One,Two\nThe parcel came late,No\nNobody answered the phone,Ok\n")
    import_files(project, [Source(tmp_path / "a.csv")])
    (tmp_path / "b.csv").write_text("One,Two\nLate,It came two days late\nRude,They hung up on me\n")
    assert read_like_earlier(project, tmp_path / "b.csv")[0].columns.text == ("One",)


def test_a_table_that_quotes_a_reference_is_still_a_table(read):
    assert len(read("a.csv", 'text\n"This fails:\nTY  - JOUR\nTI  - Tea"\nOther\n')) == 2


def test_joined_rows_are_reported_and_come_back_with_every_label(new_project, tmp_path):
    (tmp_path / "a.csv").write_text("id,text,tag\n1,late,a\n2,rude,a\n1,late,b\n")
    report = import_files(project := new_project(labels={}), [Source(tmp_path / "a.csv")])
    export_original(project, tmp_path / "own.jsonl")
    assert report.joined == 1 and [line["tag"] for line in read_jsonl(tmp_path / "own.jsonl")] == ["a", "a", "b"]
    report = import_files(new_project(labels={}, single_label=True), [Source(tmp_path / "a.csv")])
    assert report.added == 1 and [problem.row for problem in report.rejected] == [2, 4]


def test_equal_texts_in_two_files_of_one_import_are_two(imported, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, more in {"1": {"user": "U1"}, "2": {"user": "U2"}, "3": {}, "4": {}}.items():
            archive.writestr(f"{name}.json", json.dumps([{"text": "VPN is down", **more}]))
    assert [line["meta"].get("user") for line in imported("a.zip")] == ["U1", "U2", None, None]


def test_an_import_parses_its_file_once(project, tmp_path, monkeypatch):
    (tmp_path / "a.jsonl").write_text('{"text": "x", "label": "a"}\n' * 50)
    source, parsed, decode = Source(tmp_path / "a.jsonl"), [], json.JSONDecoder.decode
    monkeypatch.setattr(json.JSONDecoder, "decode", lambda self, line: parsed.append(line) or decode(self, line))
    assert import_files(project, [source]).added == sum('"text": "x"' in line for line in parsed) == 50


def test_a_name_beside_true_or_false(imported):
    rows = ["Habitat,d1,Cliffs.,u0,True", "Habitat,d1,In 1790.,u1,False", "Diet,d1,Cliffs.,u0,False"]
    lines = imported("a.csv", "\n".join(["category_name,document_id,text,uri,label", *rows]))
    assert [(line["labels"], line.get("unknown_labels")) for line in lines] == [(["Habitat"], None), ([], ["Diet"])]
    for heading in ("category", "label_name"):
        assert imported("a.csv", f"text,{heading},label\nx,real,true\ny,fake,false\n")[0]["labels"] == ["true"]


@pytest.mark.parametrize("heading", ["included", "asreview_label", "final_included"])
def test_asreviews_table(imported, heading):
    content = f"title,abstract,{heading}\na,,1\nb,,0\nc,,\nd,,-1\n"
    assert [line["labels"] for line in imported("a.csv", content)] == [["relevant"], ["irrelevant"], [], []]
    assert imported("a.csv", label_columns=(heading,))[0]["labels"] == ["1"]


@pytest.mark.parametrize("named", [None, ("notes",)])
def test_rayyans_notes_keep_each_screeners_vote(new_project, tmp_path, named):
    votes = ['""Kim""=>""Included"", ""Lee""=>""Excluded""', '""Kim""=>""Maybe""']
    rows = [f'{title},"Cited 3 | RAYYAN-INCLUSION: {{{each}}}"' for title, each in zip("ab", votes, strict=True)]
    (tmp_path / "a.csv").write_text("\n".join(["title,notes", *rows, "c,"]))
    project = new_project(labels={})
    report = import_files(project, [Source(tmp_path / "a.csv", ReadOptions(label_columns=named))])
    export_file(project, tmp_path / "out.jsonl")
    lines = read_jsonl(tmp_path / "out.jsonl")
    assert decided(lines) == [("a", "reviewed", ["relevant"]), ("b", "skipped", []), ("c", "unseen", [])]
    assert lines[0]["annotator"] == "Kim" and len(report.conflicts) == 1
    export_file(project, tmp_path / "out.ris")
    assert "disputed label: relevant" in (written := (tmp_path / "out.ris").read_text()) and "ASReview" not in written
    export_original(project, tmp_path / "own.jsonl")
    own = read_jsonl(tmp_path / "own.jsonl")[0]
    assert list(own)[:3] == ["title", "notes", "Assigned label"] and own["notes"].startswith("Cited 3")


@pytest.mark.parametrize("name", ["a.txt", "a.ris", "a.nbib", "a.csv", "savedrecs"])
@pytest.mark.parametrize("content", [RIS, PUBMED, WEB_OF_SCIENCE], ids=["ris", "pubmed", "wos"])
def test_references_are_known_by_their_content(read, name, content):
    assert read(name, content) == [("901", "Naps and shifts.\nNaps helped.", []), ("902", "Tea.", [])]


@pytest.mark.parametrize("content", [RIS, PUBMED, WEB_OF_SCIENCE], ids=["ris", "pubmed", "wos"])
def test_screeners_get_ris_back_with_their_decisions(new_project, imported, tmp_path, content):
    (tmp_path / "in.txt").write_text(content, encoding="utf-8")
    project = new_project(labels={("relevant",): "", ("irrelevant",): ""}, single_label=True)
    import_files(project, [Source(tmp_path / "in.txt")])
    project.review(1, ids_of(project, "relevant"))
    add(project, [by_machine("902", "Tea.", "irrelevant")])
    export_file(project, tmp_path / "out.ris")
    written = (tmp_path / "out.ris").read_text(encoding="utf-8")
    first, second = rispy.loads(written.replace("UK  - ", "ZY  - "))  # rispy cannot read that tag
    assert [first[key] for key in ("title", "abstract", "year", "doi")] == [
        "Naps and shifts.",
        "Naps helped.",
        "2020",
        "10.1/x",
    ]
    assert first["authors"][0] == "Roe, Ann" and first["notes"] == [
        "Rubricator decision: relevant",
        "ASReview_relevant",
    ]
    assert second["keywords"] == ["Rubricator machine label: irrelevant"] and "notes" not in second
    assert ("UK  - shelf 3\nZZ  - odd" in written) == (content == RIS)
    assert [line[1:] for line in decided(imported("out.ris"))] == [("reviewed", ["relevant"]), ("unseen", [])]
    assert import_files(project, [Source(tmp_path / "out.ris")]).added == 0


def test_every_line_for_doccano_has_every_key_and_no_null(project, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a", "year": 2020, "by": null}\n{"text": "b"}')
    import_files(project, [Source(tmp_path / "a.jsonl")])
    add(project, [by_machine("2", "b", "Praise")])
    export_file(project, tmp_path / "out.jsonl", "doccano")
    first, second = read_jsonl(tmp_path / "out.jsonl")
    assert first.keys() == second.keys() and None not in (*first.values(), *second.values())


def test_doccanos_fasttext_quotes_lines_with_commas(read):
    content = '"__label__a __label__b late, and ""rude""\nstaff"\n__label__a fine\n'
    assert read("a.txt", content) == [(None, 'late, and "rude"\nstaff', ["a", "b"]), (None, "fine", ["a"])]
    assert read("a.txt", '__label__a "so, so" film\n')[0][1] == '"so, so" film'


@pytest.mark.parametrize("status", [{}, {"status": "submitted"}])
def test_argilla_without_a_status_is_said_to_hold_drafts(tmp_path, status):
    record = {
        "fields": {"text": "x"},
        "suggestions": {},
        "responses": {"q": [{"value": "a", "user_id": "u", **status}]},
    }
    (tmp_path / "a.json").write_text(json.dumps([record]))
    assert any("drafts" in note for note in Source(tmp_path / "a.json").guesses) == (not status)


def test_label_studios_nothing_applies_is_an_answer(imported):
    tasks = [
        {"text": "a", "id": 1, "topic": "A", "annotator": 1, "annotation_id": 5},
        {"text": "b", "id": 2, "annotator": 1, "annotation_id": 6},
        {"text": "c", "id": 3, "annotator": "", "annotation_id": None},
    ]
    expected = [("a", "reviewed", ["A"]), ("b", "reviewed", []), ("c", "unseen", [])]
    assert decided(imported("a.json", json.dumps(tasks))) == expected
    content = "annotation_id,annotator,id,site,text,topic\n5,1,1,x,a,A\n6,1,2,y,b,\n"
    assert decided(imported("a.csv", content, label_columns=("topic",))) == expected[:2]
