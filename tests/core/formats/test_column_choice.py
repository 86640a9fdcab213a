import csv
import io
import json
import zipfile

import openpyxl
import pytest
import xlwt

from rubricator.core.formats.headings import listed
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.util.errors import Remedy, RubricatorError, remedy_of

SAID = ["The parcel came two days late", "Nobody answered when I rang", "It works well but is loud"]


def table(*rows):
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


def columns(**cells):
    return table([name.replace("_", " ") for name in cells], *zip(*cells.values(), strict=True))


@pytest.fixture
def source(tmp_path):
    def opened(content, **options):
        (tmp_path / "a.csv").write_text(content, encoding="utf-8", newline="")
        return Source(tmp_path / "a.csv", ReadOptions(**options))

    return opened


NAMES = ["Roe, Ann; Poe, Bo", "Doe, Cy; Roe, Ann", "Poe, Bo; Loe, Di"]
SHORT = ["Late", "No reply", "Loud"]


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        ({"Ticket": "123", "Agents": NAMES, "Customer_message": SAID}, ("Customer message",)),
        ({"When": ["3 Feb 2025"] * 3, "Verbatim": SAID}, ("Verbatim",)),
        ({"Kanal": "abc", "内容": ["包裹晚到了两天才送到", "打电话一直没有人接听", "很好用但是声音太大了"]}, ("内容",)),
        ({"Ticket_subject": SHORT, "Ticket_description": SAID}, ("Ticket subject", "Ticket description")),
        ({"Summary": SHORT, "Comment": SAID[::-1], "Description": SAID}, ("Summary", "Description")),
        ({"Summary": SHORT, "Issue_key": "123", "Comment": SAID}, ("Summary",)),
        ({"Title": SHORT, "Author": NAMES, "Abstract_Note": ["", "", ""]}, ("Title", "Abstract Note")),
        ({"Article_Title": SHORT, "Source_Title": SAID, "Abstract": SAID}, ("Article Title", "Abstract")),
        ({"question": ["What would you change about us?"] * 3, "reply": SAID}, ("reply",)),
        ({"document": ["a.pdf", "b.pdf", "c.pdf"], "passage": SAID}, ("passage",)),
        ({"utterance": ["hi", "thanks", "bye"], "bot_reply": SAID}, ("utterance",)),
        ({"title": SHORT, "author_bio": SAID}, ("title",)),
        ({"Score": "123", "Tell_us_what_to_do_better": SAID}, ("Tell us what to do better",)),
        ({"text": SHORT, "remarks": SAID}, ("text",)),
    ],
)
def test_the_text_is_found_by_heading_and_by_content(source, cells, text):
    assert source(columns(**cells)).columns.text == text


@pytest.mark.parametrize("beside", ["abc", "123", "aba"])
def test_a_first_row_that_is_a_document_is_not_taken_for_a_heading(read, beside):
    with pytest.raises(RubricatorError, match="no header"):
        read("a.csv", table(*zip(beside, SAID, strict=True)))


@pytest.mark.parametrize(
    ("cells", "found"),
    [
        ({"id": ["Interview A", "Roe et al., 2001", "3"]}, "id"),
        ({"id": "112"}, None),
        ({"ID": ["NEST BOXES; OWLS", "ROOSTS; BATS", "FROGS"], "UT": ["WOS:1", "WOS:2", "WOS:3"]}, "UT"),
        ({"uuid": "ddd", "uri": ["d-0", "d-1", "d-2"]}, "uri"),
    ],
)
def test_an_id_column_holds_distinct_ids(source, cells, found):
    opened = source(columns(text=SAID, **cells))
    assert opened.columns.id == found
    assert (Remedy.NAME_ID_COLUMN in map(remedy_of, opened.guesses)) == (found != "id")


def test_prose_and_likely_labels_that_are_left_out_are_named(source):
    cells = {"text": SAID * 3, "Agent_reply": SAID[::-1] * 3, "Team": ["Sales", "Care", "Care"] * 3, "Year": "1" * 9}
    prose, labels = source(columns(**cells)).guesses
    assert "'Agent reply'" in prose and "'Team'" in labels and "Year" not in labels
    assert "'Manual Tags'" in source(columns(text=SAID, label="abc", Manual_Tags="xyz")).guesses[0]


@pytest.mark.parametrize(
    ("labels", "looks_joined"),
    [(["Food, drink;Staff", "Food, drink;Parking", "Staff"], False), (["Food,Staff", "Food,Parking", "Staff"], True)],
)
def test_a_comma_inside_a_name_is_not_taken_for_a_separator(source, labels, looks_joined):
    guesses = source(columns(text=SAID, labels=labels)).guesses
    assert (Remedy.NAME_LABEL_SEPARATOR in map(remedy_of, guesses)) == looks_joined


def test_empty_and_constant_columns_are_not_offered_as_yes_and_no(source):
    assert not source(columns(text=SAID, key="abc", year=[""] * 3, month="111", day="111")).guesses
    assert source(columns(text=SAID, spam="101", rude="001", remarks=[""] * 3)).columns.labels == ("spam", "rude")


def test_columns_headed_alike_are_all_read(read):
    content = table(["Note", "Labels", "Note", "Labels"], ["a", "x", "b", "y"], ["c", "z", "", ""])
    assert read("a.csv", content, text_columns=("note",)) == [(None, "a\nb", ["x", "y"]), (None, "c", ["z"])]
    exactly = {"text_columns": ("Note",), "label_columns": ("Labels",), "exact_columns": True}
    assert read("a.csv", content, **exactly)[0] == (None, "a", ["x"])


@pytest.mark.parametrize(
    "header",
    [
        [["StartDate", "ResponseId", "Q1"], ["Start Date", "Response ID", "Why?"], ['{"ImportId":"a"}', "{}", "{}"]],
        [["StartDate", "ResponseId", "Q1"], ["Start Date", "Response ID", "Why?"]],
        [["V1", "V2", "Q1", "V3"], ["StartDate", "Number", "Why?", "Finished"]],
        [["Start", "Respondent", "Q1"], ["", "", "Open-Ended Response"]],
    ],
)
def test_further_header_rows_are_no_documents(source, header):
    opened = source(
        table(
            *header,
            *(["2025-01-04 10:00", number, text, *"1"[: len(header[0]) - 3]] for number, text in enumerate(SAID * 2)),
        )
    )
    assert [record.text for record in opened.records()] == SAID * 2
    assert any(f"goes on to row {len(header)}" in note for note in opened.guesses)


def test_a_first_document_with_gaps_is_kept(read):
    rows = [["unknown", "n/a", "first"], *([f"2025-01-0{day}", day, "later"] for day in range(1, 7))]
    assert read("a.csv", table(["when", "age", "text"], *rows))[0][1] == "first"


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_prose_with_no_header_may_hold_the_delimiter(read, quote):
    content = f"Sport;Es endete spät.\nKultur;{quote}Es war voll; der Chor sang, lange.{quote}\nWetter;Es regnet.\n"
    rows = read("a.csv", content, header_row=0, text_columns=("column 2",), label_columns=("column 1",))
    assert rows[1] == (None, "Es war voll; der Chor sang, lange.", ["Kultur"])


@pytest.mark.parametrize("order", [1, -1])
def test_a_helper_sheet_does_not_win(read, tmp_path, order):
    book = openpyxl.Workbook()
    sheets = {
        "Answers": [["No", "Why?"], *enumerate(SAID)],
        "Key": [["Question", "No"], *zip(SAID, "123", strict=True)],
    }
    for title, rows in list(sheets.items())[::order]:
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert Source(tmp_path / "a.xlsx").table.sheets == ("Answers", "Key")


def test_xls_and_ods(read, tmp_path):
    rows = [["Tickets"], [], ["id", "text", "label"], [7, "spät", 1.5], [8, "", "x"]]
    sheet = (book := xlwt.Workbook()).add_sheet("One")
    for number, row in enumerate(rows):
        for place, value in enumerate(row):
            sheet.write(number, place, value)
    book.save(tmp_path / "a.xls")

    def cell(value):
        kind = f'"string"><text:p>{value}</text:p>' if isinstance(value, str) else f'"float" office:value="{value}">'
        return f"<table:table-cell office:value-type={kind}</table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row or ['']))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml", f'<office:body><table:table table:name="One">{body}</table:table></office:body>'
        )
    assert read("a.xls", None) == read("a.ods", None) == [("7", "spät", ["1.5"]), (5, "no text")]
    with pytest.raises(RubricatorError, match="web page"):
        read("a.xls", "<html><table></table></html>")
    with pytest.raises(RubricatorError, match="cannot be read as a workbook"):
        read("a.ods", "text")


def test_labels_that_are_objects_and_a_text_in_pieces(read):
    issue = {"text": ["See ", {"type": "link", "text": "a.org"}], "labels": [{"name": "bug", "color": "f00"}]}
    scored = {"text": "x", "labels": [{"label": "bug", "score": 0.4}]}
    assert read("a.json", json.dumps([issue, scored])) == [
        (None, "See a.org", ["bug"]),
        (2, "a list or an object where text belongs"),
    ]


@pytest.mark.parametrize(
    ("heading", "cells", "suggested"),
    [
        ("categories", ["cs.CL cs.LG", "math.PR"], True),
        ("tags", ["refund vip", "late"], True),
        ("label", ["Late Rude", "Late", "Rude"], True),
        ("label", ["card lost", "card stolen", "card", "cash fee"], False),
    ],
)
def test_labels_joined_by_spaces_get_a_note(source, heading, cells, suggested):
    notes = source(table(["text", heading], *(["x", cell] for cell in cells))).guesses
    assert (Remedy.NAME_LABEL_SEPARATOR in map(remedy_of, notes)) == suggested


def test_a_label_cell_with_arrows_keeps_its_slashes(read):
    assert read("a.csv", "text,label\nx,Parts > I/O; A/B\n")[0][2] == ["Parts/I\\/O", "A/B"]


def test_a_long_heading_is_printed_so_that_it_can_be_named(source):
    start, end = (
        "Thinking about your most recent visit to the park and to ",
        ", what would you like us to change first?",
    )
    headings = [f"{start}the café{end}", f"{start}the lake{end}", f"{start}the lake{end} Say… why, and how you would"]
    content = table(headings, *zip(SAID, SAID[::-1], SAID, strict=True))
    printed = [listed([heading], among=headings)[1:-1] for heading in headings]
    assert all(
        "…" in name and len(name) <= len(heading) for name, heading in zip(printed[2:], headings[2:], strict=True)
    )
    chosen = source(content, text_columns=(printed[1],), label_columns=(printed[0],), id_column=printed[2]).columns
    assert [*chosen.labels, *chosen.text, chosen.id] == headings


def test_either_half_of_a_heading_names_its_column(source):
    content = table(["id: Case number", "q1: Why?", "q2: Kind"], *zip("123", SAID, "aba", strict=True))
    chosen = source(content, text_columns=("Q1",), label_columns=("kind",)).columns
    assert (chosen.text, chosen.labels, chosen.id) == (("q1: Why?",), ("q2: Kind",), "id: Case number")


@pytest.mark.parametrize(
    ("cells", "found"),
    [
        ({"id": "112"}, ("id",)),
        ({"ticket_id": "112"}, ("ticket id",)),
        ({"Document_name": "aab", "Beginning": "227", "End": "227"}, ("Document name", "Beginning", "End")),
        ({"File": "aaa", "Paragraph": "227", "Speaker": "xyx"}, ("File", "Paragraph", "Speaker")),
        ({"Document_name": "aab"}, ()),
        ({"File": "aaa", "Paragraph": "111"}, ()),
        ({"File": "aab", "Start": ["2025-01-04 10:00"] * 2 + ["2025-01-05 10:00"]}, ()),
        ({"Ward": "aab", "Start": "227"}, ()),
        ({"id": "112", "coder": "xyx"}, ()),
    ],
)
def test_rows_are_one_document_only_by_an_id_or_a_place(source, cells, found):
    opened = source(columns(text=["Good", "Good", SAID[0]], label="abc", **cells))
    assert opened.first_readers[0].choice.document_columns == found


@pytest.mark.parametrize(
    ("content", "labels", "said"),
    [
        ('"text","a","b"\n"x","A",NA\n"y",NA,NA\n"z ""NA""","NA",NA\n', [["A"], [], ["NA"]], "an empty cell"),
        ('"text","a"\n"x",NA\n"y","B"\n', [[], ["B"]], "an empty cell"),
        ("text,a,b\nx,A,NA\ny,NA,NA\nz,B,A\n", [["A"], [], ["B", "A"]], "an empty cell"),
        ("text,a,b\nx,1,NA\ny,0,1\n", [["a"], ["b"]], "an empty cell"),
        ("text,a\nx,NA\ny,EU\n", [["NA"], ["EU"]], "a label"),
        ('"text","a"\nfirst,NA\nsecond,EU\n', [["NA"], ["EU"]], "a label"),
        ("text,a,b\nx,NA,Canada\ny,NA,\n", [["NA/Canada"], ["NA"]], "a label"),
    ],
)
def test_the_na_of_r_is_no_label(source, read, content, labels, said):
    names = ("a", "b")[: content.partition("\n")[0].count(",")]
    assert [row[2] for row in read("a.csv", content, label_columns=names)] == labels
    opened = source(content, label_columns=names)
    assert any(f"is read as {said}" in note for note in opened.guesses)
    assert any("NA" in record.cells for record in opened.records())


def test_the_rows_of_one_passage_are_joined_and_equal_answers_are_not(imported):
    cells = {"Document_name": "aaabb", "Beginning": "22527", "Code": "vwxyz", "Segment": ["Good"] * 4 + SAID[:1]}
    lines = imported("a.csv", columns(**cells), label_columns=("Code",))
    assert [line["labels"] for line in lines] == [["v", "w"], ["x"], ["y"], ["z"]]
