import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.errors import RubricatorError
from rubricator.core.formats.columns import ReadOptions
from rubricator.core.formats.label_file import read_label_file
from rubricator.core.formats.record import Record
from rubricator.core.formats.source import Source
from rubricator.core.labels import format_path

GERMAN = "id,text,label\n1,Paket beschädigt – bitte ersetzen,Versand\n2,Die Rechnung für März fehlt,Rechnung\n"


@pytest.fixture
def read(tmp_path):
    def records(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        rows = Source(tmp_path / name, ReadOptions(**options)).records()
        return [
            (row.id, row.text, list(map(format_path, row.labels))) if isinstance(row, Record) else (row.row, row.reason)
            for row in rows
        ]

    return records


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


@given(
    st.binary(max_size=200),
    st.sampled_from([b"", b"text,label\n", b'{"text": "a"}\n']),
    st.sampled_from([".csv", ".jsonl", ".csv.gz"]),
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
    with pytest.raises(RubricatorError, match=r"'正文', '标题', '类别'\. Name it with --text"):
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
    with pytest.raises(RubricatorError, match="Name it with --text"):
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
        ("a.csv", 'text,label\n"open,a\nnext,b\n', {}, "row 2 that is not closed"),
        ("a.csv", GERMAN, {"text_columns": ("body",)}, "no column 'body'. Its columns are 'id', 'text', 'label'"),
        ("a.csv", GERMAN, {"encoding": "klingon"}, "no encoding named"),
        ("a.csv", GERMAN.encode("cp1252"), {"encoding": "utf-8"}, "--encoding"),
        ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not a text file"),
        ("a.csv.gz", gzip.compress(GERMAN.encode())[:-12], {}, "not a whole gzip"),
        ("a.jsonl", '[\n {\n  "text": "x"\n }\n]', {}, "not JSON Lines"),
        ("a.jsonl", '{"text": "x", "label": "A", "answer": "reject", "_input_hash": 1}', {}, "Prodigy"),
        ("a.doc", "text", {}, "must end in"),
    ],
)
def test_a_bad_file_names_its_fault(read, name, content, options, message):
    with pytest.raises(RubricatorError, match=message):
        read(name, content, **options)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('Label,Description\nA/B,"x, y"\nC,\n', {("A", "B"): "x, y", ("C",): ""}),
        ("name,description\nA,x\n", {("A",): "x"}),
        ("Name\nAge\n", {("Name",): "", ("Age",): ""}),
        ("label\nA/B\n", {("A", "B"): ""}),
        ("A > B\r\n\r\nSigns, Symptoms\r\n", {("A", "B"): "", ("Signs, Symptoms",): ""}),
    ],
)
def test_a_label_file(tmp_path, content, expected):
    (tmp_path / "labels.txt").write_text(content, newline="")
    assert read_label_file(tmp_path / "labels.txt") == expected
