import csv
from datetime import datetime

import openpyxl
import pyarrow.parquet
import pytest
from corpus import add, ids_of, read_jsonl

from rubricator.core.domain.filters import Filter
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files, read_like_earlier
from rubricator.core.io.original_export import export_original
from rubricator.core.util.errors import RubricatorError

ADDED = ["Assigned label, level 1", "Assigned label, level 2", "Label source", "Label confidence"]
SHEET = [
    ["Opened", "Subject", "Ticket", "Amount", "Body", "Zip", "Note"],
    [datetime(2026, 3, 4), "Late\nagain", 101, 0.25, "where is it", "01234", "2026-03-04"],
    [datetime(2026, 4, 1, 9, 30), None, 102, 12, "=1+1", "99", None],
    [None, 404, 103, None, "thanks", None, True],
]
READING = ReadOptions(text_columns=("Subject", "Body"), id_column="Ticket")


def workbook(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for row in book.active.iter_rows(min_row=2):
        row[3].number_format = "0%"
        row[4].data_type = "s"
    book.save(path)
    return path


def sheet_of(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.values]


@pytest.fixture
def worked_on(project, tmp_path):
    import_files(project, [Source(workbook(tmp_path / "march.xlsx", SHEET), READING)])
    project.review(1, ids_of(project, "Praise", "Shipping/Delay", "Billing/Refund"))
    project.bulk.replace_machine_labels({2: ids_of(project, "Praise")}, "")
    return project


def test_a_workbook_comes_back_cell_for_cell_with_the_labels_after_it(worked_on, tmp_path):
    export_original(worked_on, tmp_path / "out.xlsx")
    added = [
        ADDED,
        ["Billing; Shipping; Praise", "Refund; Delay", "person", None],
        ["Praise", None, "machine", None],
        [None] * 4,
    ]
    assert sheet_of(tmp_path / "out.xlsx") == [own + more for own, more in zip(SHEET, added, strict=True)]
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet["D2"].number_format, sheet["E3"].data_type) == ("0%", "s")


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv", "out.jsonl", "out.json", "out.parquet"])
def test_importing_it_again_keeps_machine_labels_apart_from_answers(worked_on, new_project, tmp_path, name):
    export_original(worked_on, tmp_path / name)
    other = new_project()
    import_files(other, [Source(tmp_path / name, READING)])
    assert [(each.text, each.state, each.labels, each.machine_labels) for each in other.documents] == [
        (each.text, each.state, each.labels, each.machine_labels) for each in worked_on.documents
    ]
    assert list(other.documents.meta_types()) == ["Opened", "Amount", "Zip", "Note"]


def test_a_csv_column_becomes_numbers_only_if_each_prints_as_it_was_written(project, tmp_path):
    rows = [["day", "text", "sum", "code", "price"], ["13/03/2026 10:30", "a", "1.5", "007", "1.50"]]
    rows.append(["2026-04-01", "b", "-3", "12", "4"])
    (tmp_path / "a.csv").write_text("".join(";".join(row) + "\n" for row in rows))
    import_files(project, [Source(tmp_path / "a.csv")])
    for name in ("out.csv", "out.xlsx", "out.parquet"):
        export_original(project, tmp_path / name)
    lines = (tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()
    assert [row[:5] for row in csv.reader(lines, delimiter=";")] == rows
    assert [row[:5] for row in sheet_of(tmp_path / "out.xlsx")[1:]] == [
        ["13/03/2026 10:30", "a", 1.5, "007", "1.50"],
        ["2026-04-01", "b", -3, "12", "4"],
    ]
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet")["sum"].to_pylist() == [1.5, -3]


def test_files_with_other_headings_share_one_table(project, tmp_path):
    add(project, [{"id": 7, "text": "a", "size": 1}])
    add(project, [{"Size": 2, "message": "b"}])
    export_original(project, tmp_path / "out.jsonl")
    assert [list(row.items())[:4] for row in read_jsonl(tmp_path / "out.jsonl")] == [
        [("id", 7), ("text", "a"), ("size", 1), ("message", None)],
        [("id", None), ("text", None), ("size", 2), ("message", "b")],
    ]
    with pytest.raises(RubricatorError, match="has no columns"):
        export_original(project, tmp_path / "out.jsonl", "doccano")


def test_next_months_file_is_read_like_the_last_and_can_be_told_apart(worked_on, tmp_path):
    april = workbook(tmp_path / "april.xlsx", [["April"], SHEET[0], [None, "New", 201, 1, "one more", None, None]])
    source, earlier = read_like_earlier(worked_on, april)
    import_files(worked_on, [source])
    latest = worked_on.imports.all()[-1]
    assert (earlier.name, latest.name) == ("march.xlsx", "april.xlsx")
    (only,) = worked_on.documents.matching(Filter(imported=(latest.first_id, latest.last_id)))
    assert (worked_on.documents.get(only).external_id, worked_on.documents.get(only).text) == ("201", "New\none more")
    other = workbook(tmp_path / "other.xlsx", [[*SHEET[0], "Extra"], [*SHEET[1], 1]])
    assert read_like_earlier(worked_on, other) is None
    worked_on.journal.undo()
    assert [each.name for each in worked_on.imports.all()] == ["march.xlsx"]


def test_neither_a_like_heading_nor_a_partial_answer_becomes_a_whole_answer(project, new_project, tmp_path):
    add(project, [{"text": text, "Label source": "web", "Assigned label": "x"} for text in "abc"])
    (praise,) = ids_of(project, "Praise")
    project.bulk.answer_batch(praise, {1: None, 2: frozenset([praise])})
    project.bulk.replace_machine_labels({3: [praise]}, "")
    export_original(project, tmp_path / "out.csv")
    import_files(other := new_project(), [Source(tmp_path / "out.csv")])
    refused, partial, guessed = other.documents
    assert refused.review is guessed.review is None and guessed.machine_labels == partial.labels == {praise}
    assert ids_of(other, "Billing/Refund") <= partial.review.unknown_labels(other.tree())
    assert guessed.meta == {"Label source": "web", "Assigned label": "x"}


def test_a_returned_table_never_overrules_a_person(worked_on, tmp_path):
    export_original(worked_on, file := tmp_path / "out.csv")
    written = file.read_text(encoding="utf-8")
    file.write_text(written.replace("Praise,,machine", "Billing,,machine"), encoding="utf-8")
    assert import_files(worked_on, [Source(file, READING)]).updated == 1 and worked_on.journal.undo()
    file.write_text(written.replace("Praise,,machine", "Billing,,person"), encoding="utf-8")
    import_files(worked_on, [Source(file, READING)])
    file.write_text(written, encoding="utf-8")
    import_files(worked_on, [Source(file, READING)])
    assert (worked_on.documents.get(2).labels, worked_on.documents.get(2).machine_labels) == (
        ids_of(worked_on, "Billing"),
        set(),
    )
