import datetime as dt
import re
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow as arrow
import pyarrow.parquet as parquet
import pytest
from corpus import add
from hypothesis import given, settings
from hypothesis import strategies as st
from survey_tables import bring, given_back, read_table, write_table

from rubricator.core.formats.csv_format import unguard
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files
from rubricator.core.io.original_export import export_original

BY_ANSWER = ReadOptions(text_columns=("Answer",), label_columns=(), id_column="", header_row=1)
SPELLINGS = ["1.10", "1.250", "-3,5", "1/3", "007", "12", "2.5", "1850-05-17", "09:30+02:00", "03/04/26", "1e5", "-"]
SPELLINGS += ["", " ", " a ", "NA", "true", "=1+1", 'say "no"', "a\nb", "é中😀", "12345678901234567890"]
TYPED = [None, 1 / 3, 0.1 + 0.2, -7, 10**14, True, "007", "text", dt.datetime(2026, 3, 4), dt.time(9, 30)]
TYPED += [dt.datetime(2026, 3, 4, 9, 30, 15), dt.timedelta(days=2, hours=3)]
ANSWERS = st.sampled_from(["good", "good", "", "  ", "The ferry left before the stated time"])


def tables_of(cells):
    """A header with repeated and empty headings, and rows of which the last has an answer."""

    def rows(headings):
        row = st.tuples(ANSWERS, *[st.sampled_from(cells)] * len(headings)).map(list)
        last = ["last", *[cells[1]] * len(headings)]
        return st.lists(row, max_size=6).map(lambda rows: [["Answer", *headings], *rows, last])

    return st.lists(st.sampled_from(["Note", "Note", "", " Sum "]), min_size=1, max_size=3).flatmap(rows)


def printed(rows):
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


@settings(max_examples=25)
@given(tables_of(SPELLINGS))
def test_any_csv_file_comes_back_as_it_was_written(new_project, rows):
    bring(project := new_project(), "source.csv", rows, BY_ANSWER)
    width = len(rows[0])
    assert [list(map(unguard, row)) for row in given_back(project, width)] == rows
    assert printed(given_back(project, width, ".xlsx")) == rows
    assert printed(given_back(project, width, ".parquet")[1:]) == rows[1:]


@settings(max_examples=25)
@given(tables_of(TYPED))
def test_any_workbook_comes_back_with_its_values_and_types(new_project, tmp_path, rows):
    bring(project := new_project(), "source.xlsx", rows, BY_ANSWER)
    source, width = read_table(tmp_path / "source.xlsx"), len(rows[0])
    assert repr(given_back(project, width, ".xlsx")) == repr(source)

    def spelt(cell):
        return str(cell).lower() if cell is True else printed([[cell]])[0][0].removesuffix(" 00:00:00")

    assert given_back(project, width) == [list(map(spelt, row)) for row in source]
    for back, row in zip(given_back(project, width, ".parquet")[1:], source[1:], strict=True):
        assert all(cell in (own, spelt(own)) for cell, own in zip(back, row, strict=True))  # a mixed column is text


COLUMNS = {
    "nanoseconds": arrow.array([None, 1_773_921_600_123_456_789], arrow.timestamp("ns", "Europe/Paris")),
    "time": arrow.array([34_200_000_000_001, None], arrow.time64("ns")),
    "waited": arrow.array([90_000_000_001, 0], arrow.duration("ns")),
    "born": arrow.array([dt.date(1850, 5, 17), dt.date(9999, 12, 31)]),
    "price": arrow.array([Decimal("1.10"), Decimal("-3.50")], arrow.decimal128(5, 2)),
    "third": arrow.array([1 / 3, 2.0], arrow.float32()),
    "small": arrow.array([1, None], arrow.int8()),
    "huge": arrow.array([2**64 - 1, 0], arrow.uint64()),
    "endless": arrow.array([float("inf"), 1.5]),
    "kind": arrow.array(["a", "a"]).dictionary_encode(),
    "raw": arrow.array([b"\xff\x00", b""]),
    "empty": arrow.array(["", None]),
    "nothing": arrow.nulls(2),
    "visits": arrow.array([[1, None], []], arrow.list_(arrow.timestamp("ns"))),
    "who": arrow.array([{"name": "a", "at": 5}, None], arrow.struct({"name": "string", "at": arrow.time64("ns")})),
    "pairs": arrow.array([[("a", 1)], []], arrow.map_(arrow.string(), arrow.int32())),
}


def test_every_type_of_a_parquet_file_comes_back(project, tmp_path):
    parquet.write_table(arrow.table({"Answer": ["good", None]} | COLUMNS), tmp_path / "source.parquet")
    report = import_files(project, [Source(tmp_path / "source.parquet", ReadOptions(text_columns=("Answer",)))])
    assert (report.added, report.blank, report.rejected) == (1, 1, [])
    export_original(project, tmp_path / "out.parquet")
    source, back = (parquet.read_table(tmp_path / name) for name in ("source.parquet", "out.parquet"))
    assert back.select(source.column_names).equals(source)
    sheet = dict(zip(*given_back(project, 6, ".xlsx")[::2], strict=True))
    assert sheet["nanoseconds"] == "2026-03-19 13:00:00.123456789+0100" and sheet["price"] == -3.5
    assert given_back(project, 5, ".xlsx")[1][4] == "1850-05-17"


def test_sparks_last_day_does_not_wrap_round(project, tmp_path):
    table = arrow.table({"text": ["a"], "until": [dt.datetime(9999, 12, 31)]})
    parquet.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    import_files(project, [Source(tmp_path / "a.parquet")])
    assert given_back(project, 2)[1] == ["a", "9999-12-31"]


def test_parquet_keeps_a_time_of_day_below_a_bare_date_and_takes_empty_objects(project, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a", "extra": {}, "version": 1.10}\n')
    import_files(project, [Source(tmp_path / "a.jsonl")])
    bring(project, "b.xlsx", [["text", "at"], ["b", dt.date(2026, 3, 4)], ["c", dt.datetime(2026, 3, 4, 9, 30)]])
    assert [row[1::2] for row in given_back(project, 4, ".parquet")[1:]] == [
        ["{}", None],
        [None, dt.datetime(2026, 3, 4)],
        [None, dt.datetime(2026, 3, 4, 9, 30)],
    ]
    assert given_back(project, 3)[1][2] == "1.10"


def test_each_cell_keeps_its_own_number_format(project, tmp_path):
    cells = [(0.25, "0%"), (7, "000"), (1.1, "0.00"), (1 / 3, "# ?/?"), ("12", "@"), ("#N/A", "General")]
    cells += [(dt.datetime(2026, 3, 4), "dd/mm/yy"), (dt.datetime(1850, 5, 17), "yyyy"), (0.1 + 0.2, "General")]
    book = openpyxl.load_workbook(
        write_table(tmp_path / "a.xlsx", [["Answer", 2026], *(["a", value] for value, _ in cells)])
    )
    for (cell,), (_, shown) in zip(book.active["B2:B10"], cells, strict=True):
        cell.number_format = shown
    book.active["B10"]._value = "0.30000000000000004"
    book.active["D3"] = "beside the table"
    book.save(tmp_path / "a.xlsx")
    import_files(project, [Source(tmp_path / "a.xlsx", BY_ANSWER)])
    export_original(project, tmp_path / "out.xlsx")
    source, back = (openpyxl.load_workbook(tmp_path / name).active["A1:D10"] for name in ("a.xlsx", "out.xlsx"))
    assert [[(each.value, each.data_type, each.number_format) for each in row] for row in back] == [
        [(each.value, each.data_type, each.number_format) for each in row] for row in source
    ]
    assert back[9][1].value == 0.1 + 0.2


STRICT = {
    "http://schemas.openxmlformats.org/spreadsheetml/2006/main": "http://purl.oclc.org/ooxml/spreadsheetml/main",
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships": "http://purl.oclc.org/ooxml/officeDocument/relationships",
}


@pytest.mark.parametrize(
    "replacements",
    [STRICT, {"<fill>.*?</fill>": "<fill/>"}, {'<family val="2"': '<family val="34"'}, {"<v>99</v>": "<v>NaN</v>"}],
    ids=["strict", "empty fill", "font family", "not a number"],
)
def test_workbooks_that_excel_opens_are_read(project, tmp_path, replacements):
    rows = [["text", "day", "sum"], ["a", dt.datetime(2026, 3, 4, 9), 1], ["b", None, 99], ["c", None, 2.5]]
    with (
        zipfile.ZipFile(write_table(tmp_path / "plain.xlsx", rows)) as plain,
        zipfile.ZipFile(tmp_path / "odd.xlsx", "w") as odd,
    ):
        made = 0
        for name in plain.namelist():
            content = plain.read(name).decode()
            for old, new in replacements.items():
                content, count = re.subn(old, new, content)
                made += count
            odd.writestr(name, content)
    import_files(project, [Source(tmp_path / "odd.xlsx")])
    rows[2][2] = None if "<v>99</v>" in replacements else 99
    assert made and given_back(project, 3, ".xlsx") == rows


def test_a_footer_is_reported_and_a_row_of_one_cell_is_no_footer(project, new_project):
    rows = [["Subject", "Description", "Status"], ["Late", "The ferry left early", "New"], [], ["Made by Desk One"]]
    report = bring(project, "a.csv", rows)
    assert (report.added, [(each.row, "footer" in each.reason) for each in report.rejected]) == (1, [(4, True)])
    assert bring(new_project(), "b.csv", [*rows[:2], ["Only a subject"], *rows[2:]]).added == 3


def test_lines_that_cannot_be_read_keep_their_place(project, tmp_path):
    (tmp_path / "a.csv").write_bytes(b'text,n\none,1\n"two" too,2\n\nthree,and,more\n,\nfour,4\n')
    report = import_files(project, [Source(tmp_path / "a.csv")])
    assert (report.added, len(report.rejected), report.blank, project.rows.counts().rows) == (2, 2, 0, 4)
    assert [",".join(row) for row in given_back(project, 3)[1:]] == [
        *("one,1,", '"two" too,2,', ",,", "three,and,more", ",,", "four,4,")
    ]


def test_a_workbooks_columns_are_wide_enough_for_their_values(project, tmp_path):
    add(project, [{"text": "Kind staff", "Service": "Community health services"}])
    export_original(project, file := tmp_path / "mine.xlsx")
    sheet = openpyxl.load_workbook(file).active
    widths = {cell.value: sheet.column_dimensions[cell.column_letter].width for cell in sheet[1]}
    assert (widths["text"], widths["Service"]) == (70, 27)
