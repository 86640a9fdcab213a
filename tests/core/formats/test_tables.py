import csv
import datetime
import gzip
import io
import json
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.util.errors import Remedy, RubricatorError, remedy_of

GERMAN = "id,text,label\n1,Paket beschädigt – bitte ersetzen,Versand\n2,Die Rechnung für März fehlt,Rechnung\n"


@pytest.mark.parametrize(
    "content",
    [
        GERMAN.encode("utf-8-sig"),
        GERMAN.encode("utf-16"),
        GERMAN.encode("cp1252"),
        GERMAN.replace("\n", "\r\n"),
        GERMAN.replace("\n", "\r"),
        GERMAN.replace(",", ";"),
        GERMAN.replace(",", "\t"),
        "Tickets, March;;\n;;\n" + GERMAN.replace(",", ";").replace("Versand\n", "Versand\n;;\n"),
        "Export of March\n\n" + GERMAN,
        "Summary,,\n" + GERMAN,
        "sep=;\n" + GERMAN.replace(",", ";"),
        GERMAN.replace("id,text,label", " ID , Text ,LABEL"),
        GERMAN.replace("\n", ",,\n"),
    ],
)
def test_a_csv_as_people_save_it(read, content):
    assert read("a.csv", content) == [
        ("1", "Paket beschädigt – bitte ersetzen", ["Versand"]),
        ("2", "Die Rechnung für März fehlt", ["Rechnung"]),
    ]


@given(
    st.lists(st.text("ab ,;\t|\"'\r\né😀", min_size=1).filter(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_text_comes_through_a_csv(read, texts, delimiter):
    out = io.StringIO(newline="")
    csv.writer(out, delimiter=delimiter).writerows([["text", "label"], *([text, "x"] for text in texts)])
    assert read("a.csv", out.getvalue(), encoding="utf-8") == [(None, text, ["x"]) for text in texts]


@settings(max_examples=200)
@given(
    st.binary(max_size=200),
    st.sampled_from([b"", b"text,label\n", b'{"text": "a"}\n', b'[{"text": "a"},', b"TY  - A\n"]),
    st.sampled_from([".csv", ".jsonl", ".csv.gz", ".json", ".txt", ".ris", ".eml", ".html", ".xlsx", ".docx", ".zip"]),
)
def test_any_bytes_give_rows_or_a_clear_error(read, noise, opening, suffix):
    try:
        assert read(f"a{suffix}", opening + noise)
    except RubricatorError as error:
        assert f"a{suffix}" in str(error)


def test_a_few_accents_are_read_rightly_wherever_they_come(read):
    assert read("a.csv", "text\n£5, it’s naïve\n".encode("cp1252"))[0][1] == "£5, it’s naïve"
    assert read("a.csv", "text\n" + ("plain " * 100 + "\n") * 2000 + "café\n")[-1][1] == "café"


def test_what_had_to_be_guessed_is_told(tmp_path):
    (tmp_path / "a.csv").write_bytes("sms,label\nschön spät,a\n".encode("cp1252"))
    encoding, column = Source(tmp_path / "a.csv").guesses
    assert "1252" in encoding
    assert "'sms'" in column
    assert not Source(tmp_path / "a.csv", ReadOptions(("sms",), encoding="cp1252")).guesses


def test_ids_labels_and_texts_stay_strings(read):
    assert read("a.csv", "id,text,label\n007,NA,1.10\n") == [("007", "NA", ["1.10"])]
    line = '{"id": 9007199254740993, "text": 404, "label": [1.10, 0]}'
    assert read("a.jsonl", line) == [("9007199254740993", "404", ["1.10", "0"])]


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("C#; Billing > Refund", ["C#", "Billing/Refund"]),
        ("a|b|A", ["A", "b"]),
        ('"Signs, Symptoms"', ["Signs, Symptoms"]),
        ("\"['a', 'b']\"", ["a", "b"]),
        ("['a' 'b']", ["a", "b"]),
        ('"[a, b]"', ["a", "b"]),
        ("[]", []),
        (">50; 50; Age/>50", ["\\>50", "50", "Age/\\>50"]),
    ],
)
def test_labels_in_one_cell(read, cell, labels):
    assert read("a.csv", f"text,labels\nx,{cell}\n") == [(None, "x", labels)]


def test_a_chosen_separator_and_several_text_columns(read):
    content = "正文,标题,类别\nbody,title,a#b\n"
    options = {"text_columns": ("标题", "正文"), "label_columns": ("类别",), "label_separator": "#"}
    assert read("a.csv", content, **options) == [(None, "title\nbody", ["a", "b"])]
    with pytest.raises(RubricatorError, match=r"'正文', '标题', '类别'\..* Name the text's column"):
        read("a.csv", content)


def test_a_row_that_says_question_is_not_taken_for_the_header(read):
    content = "note,kind\nfirst,bug\nsecond,question\n"
    assert [row[1] for row in read("a.csv", content, text_columns=("note",))] == ["first", "second"]
    with pytest.raises(RubricatorError, match="'note', 'kind'"):
        read("a.csv", content)


@pytest.mark.parametrize(
    "content", [",utt,kind\n0,how,question\n1,nice,praise\n", "utt,kind\nhow,bug\nReview,Comment\n"]
)
def test_no_row_above_a_lookalike_header_is_lost(read, content):
    assert read("a.csv", content, text_columns=("utt",))[0][1] == "how"
    with pytest.raises(RubricatorError, match="Name the text's column"):
        read("a.csv", content)


def test_a_named_column_is_read_and_no_lookalike(read):
    content = '{"text": "a", "label": "gold", "labels": ["noisy"]}\n{"text": "b", "labels": ["noisy"]}'
    assert [row[2] for row in read("a.jsonl", content, label_columns=("label",))] == [["gold"], []]


def test_one_column_of_text_may_hold_commas(read):
    assert read("a.csv", "text\nhello, world\nbye; now\n") == [(None, "hello, world", []), (None, "bye; now", [])]


def test_bad_rows_are_reported_by_number_and_the_rest_are_read(read):
    assert [row[0] for row in read("a.csv", 'id,text\na,\nb,x,y\nc,"x"y\nd,fine\n')] == [2, 3, 4, "d"]
    lines = ['{"id": "a", "text": "half \\ud83d"}', "", "{oops", "[1]", '{"text": ["x"]}', "[" * 100_000]
    rows = read("a.jsonl.gz", gzip.compress("\n".join(lines).encode()))
    assert rows[0] == ("a", "half \ufffd", [])
    assert [row[0] for row in rows[1:]] == [3, 4, 5, 6]


def test_labels_that_begin_far_down_a_jsonl_file_are_found(read):
    assert read("a.jsonl", '{"text": "x"}\n' * 1500 + '{"text": "y", "label": "a"}')[-1] == (None, "y", ["a"])


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "", {}, "is empty"),
        ("a.csv", "text,label\n", {}, "no rows"),
        ("a.csv", GERMAN, {"text_columns": ("body",)}, "no column 'body'. Its columns are 'id', 'text', 'label'"),
        ("a.csv", GERMAN, {"encoding": "klingon"}, "no encoding named"),
        ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not a text file"),
        ("a.csv.gz", gzip.compress(GERMAN.encode(), mtime=0)[:-12], {}, "not a whole gzip"),
        ("a.jsonl", "text", {}, "not JSON Lines"),
        ("a.json", '[{"text": "x"}, {"text": ', {}, "not valid JSON in item 2"),
        ("a.json", "[" * 100_000, {}, "levels deep"),
        ("a.xlsx", "text", {}, "damaged, locked"),
        ("a.parquet", "text", {}, "cannot be read as Parquet"),
        ("a.pdf", "text", {}, "cannot be read as a PDF"),
        ("a.zip", "text", {}, "damaged"),
        ("a.ris", "text", {}, "no RIS reference"),
        ("a.doc", "text", {}, "Save it as .docx"),
        ("a.png", "text", {}, "must end in"),
    ],
)
def test_a_bad_file_names_its_fault(read, name, content, options, message):
    with pytest.raises(RubricatorError, match=message):
        read(name, content, **options)


def test_a_stray_quote_or_byte_costs_one_row(read):
    assert [row[0] for row in read("a.csv", 'id,text\na,"open\nb,next\nc,"quoted"\n')] == [2, "b", "c"]
    assert [row[1] for row in read("a.tsv", 'text\tlabel\n"Hi" she said\ta\n"open\tb\nlast\tc\n')] == [
        '"Hi" she said',
        '"open',
        "last",
    ]
    assert len(read("a.tsv", 'text\tlabel\n"Best film\ta\nmiddle\tb\nit ends."\tc\n')) == 3
    good, (row, reason) = read("a.csv", b"text\ngood\nb\xe4d\n", encoding="utf-8")
    assert (good[1], row, reason.remedy) == ("good", 3, Remedy.NAME_ENCODING)


def test_a_file_with_no_header_or_an_odd_delimiter(read):
    options = {"header_row": 0, "delimiter": "~", "text_columns": ("column 2",), "label_columns": ("column 1",)}
    assert read("a.csv", "ham~hello, you\nspam~win\n", **options) == [
        (None, "hello, you", ["ham"]),
        (None, "win", ["spam"]),
    ]
    assert read("a.txt", GERMAN.replace(",", "\t").encode("utf-16")) == read("a.csv", GERMAN)


@pytest.mark.parametrize(
    "value",
    [
        [{"text": "a", "label": "x"}, {"text": "b", "label": "y"}],
        {"version": 1, "data": [{"text": "a", "label": "x"}, {"text": "b", "label": "y"}]},
        {"text": {"0": "a", "1": "b"}, "label": {"0": "x", "1": "y"}},
        {"text": ["a", "b"], "label": ["x", "y"]},
        {"columns": ["text", "label"], "data": [["a", "x"], ["b", "y"]]},
        {"0": {"text": "a", "label": "x"}, "1": {"text": "b", "label": "y"}},
    ],
)
@pytest.mark.parametrize("indent", [None, 1])
def test_json_in_the_shapes_that_data_frames_have(read, value, indent):
    assert [row[1:] for row in read("a.json", json.dumps(value, indent=indent))] == [("a", ["x"]), ("b", ["y"])]


def test_a_long_json_list_is_read_in_pieces(read):
    items = [{"text": f"{number} é" * 300, "n": [1.5, None, True]} for number in range(1500)]
    nested = json.loads("[" * 150 + "]" * 150)
    *rows, too_deep, number = read("a.jsonl", json.dumps([*items, {"text": "x", "m": nested}, 5]))
    assert [row[1] for row in rows] == [item["text"] for item in items]
    assert (too_deep, number) == ((1501, "JSON nested over 100 levels deep"), (1502, "not a JSON object"))


def test_a_workbook(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Report for March"])
    sheet = book.create_sheet("Tickets")
    for row in (
        ["Tickets"],
        [],
        ["ID", "Text", "Label", "When"],
        [7, "two\nlines", 1.1, datetime.date(2020, 1, 2)],
        [],
        [8, 404, 1.1],
    ):
        sheet.append(row)
    sheet["A4"].number_format, sheet["C4"].number_format = "000", "0.00"
    book.create_sheet("More").append(["text"])
    book["More"].append(["other"])
    book.save(tmp_path / "a.xlsx")
    assert read("a.xlsx", None) == [("007", "two\nlines", ["1.10"]), ("8", "404", ["1.1"])]
    assert read("a.xlsx.gz", gzip.compress((tmp_path / "a.xlsx").read_bytes()), sheet="more") == [(None, "other", [])]
    source = Source(tmp_path / "a.xlsx")
    assert next(source.records()).meta == {"When": "2020-01-02"} and "'More'" in source.guesses[0]


@pytest.mark.parametrize("wrapper", ["List", "Sequence", "LargeList"])
def test_parquet_with_class_names(read, tmp_path, wrapper):
    classes = {"_type": "ClassLabel", "names": ["neg", "a; b"]}
    features = {"label": classes, "tags": {"_type": wrapper, "feature": classes}}
    table = pyarrow.table({"text": ["w", "x", "y", "z"], "label": [0, 1, -1, 2], "tags": [[0, 1], [], None, []]})
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pyarrow.parquet.write_table(table.replace_schema_metadata(metadata), tmp_path / "a.parquet")
    assert [row[-1] for row in read("a.parquet", None)] == [
        ["neg"],
        ["a; b"],
        [],
        "the class 2, where the file names only 2",
    ]
    assert read("a.parquet", None, label_columns=("tags",))[0][2] == ["neg", "a; b"]


@pytest.mark.parametrize(
    ("content", "options", "labels"),
    [
        ("text,Level 1,Level 2\nx,A,I/O; C\ny,B,\n", {}, [["A/I\\/O", "A/C"], ["B"]]),
        ("text,category,sub-category\nx,A,B\n", {}, [["A/B"]]),
        ("text,area,kind\nx,A,B\ny,A,C\n", {"label_columns": ("area", "kind")}, [["A/B"], ["A/C"]]),
        ("text,one,two\nx,A,B\ny,B,A\n", {"label_columns": ("one", "two")}, [["A", "B"], ["B", "A"]]),
        ("text,one,two\nx,A,B\n", {"label_columns": ("one", "two"), "label_layout": "cells"}, [["A", "B"]]),
        ("id,text,spam,A/B\n1,x,1,0\n2,y,TRUE,1.0\n", {}, [["spam"], ["spam", "A/B"]]),
        ("text,spam,long,year\nx,1,0,2020\n", {}, [[]]),
        ("text,label\nx,1\ny,0\n", {}, [["1"], ["0"]]),
    ],
)
def test_labels_in_several_columns(read, content, options, labels):
    assert [row[2] for row in read("a.csv", content, **options)] == labels


def test_beside_zeros_a_blank_is_unknown_and_beside_crosses_a_no(imported):
    def answers(content):
        return [(line["state"], line["labels"], line.get("unknown_labels")) for line in imported("a.csv", content)]

    assert answers("text,a,b\nx,0,0\ny,1,\nz,,\n") == [
        ("reviewed", [], None),
        ("reviewed", ["a"], ["b"]),
        ("unseen", [], None),
    ]
    assert answers("text,a,b\ny,x,\n") == [("reviewed", ["a"], None)]


@pytest.mark.parametrize(
    ("cells", "suggested"), [(["a, b", "a"], True), (["a#b", "b#c"], True), (["Signs, Symptoms", "C#", "C"], False)]
)
def test_a_separator_is_suggested_only_where_it_looks_likely(tmp_path, cells, suggested):
    (tmp_path / "a.csv").write_text("text,label\n" + "".join(f'x,"{cell}"\n' for cell in cells))
    assert (
        any(remedy_of(note) is Remedy.NAME_LABEL_SEPARATOR for note in Source(tmp_path / "a.csv").guesses) == suggested
    )


def test_what_unpacks_beyond_reason_is_refused(read, tmp_path, monkeypatch):
    monkeypatch.setattr("rubricator.core.formats.input_file._ANY_PACKING_UP_TO", 10**6)
    bomb = b"text\n" + b"\n" * 5 * 10**6
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", bomb)
    packed = (tmp_path / "a.zip").read_bytes()
    for name, content in (("a.csv.gz", gzip.compress(bomb)), ("a.zip", packed), ("a.xlsx", packed), ("a.docx", packed)):
        with pytest.raises(RubricatorError, match="200 times its size"):
            read(name, content)
