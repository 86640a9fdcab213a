import csv

import openpyxl
import pytest

from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source

SAID = ["The parcel came two days late", "Nobody answered when I rang", "It works well but is loud"] * 2


@pytest.fixture(params=["a.csv", "a.xlsx"])
def table(request, tmp_path):
    def opened(rows):
        path, book = tmp_path / request.param, openpyxl.Workbook()
        if path.suffix == ".csv":
            with path.open("w", encoding="utf-8", newline="") as out:
                csv.writer(out).writerows(rows)
        else:
            for row in rows:
                book.active.append([cell if cell != "" else None for cell in row])
            book.save(path)
        found = Source(path, ReadOptions()).table
        return found.columns, next(found.rows()).number

    return opened


@pytest.mark.parametrize(
    ("groups", "header", "row"),
    [
        (
            ["", "Routes", "", "Paying", "", ""],
            ["#", "North", "South", "Card", "Cash", "Why?"],
            ["k", "North", "", "Card", ""],
        ),
        (["Person", "", "Review", ""], ["No", "Town", "Stars", "Words"], [1, "Ely", 4]),
        (["No", "Visit", "", "Opinion", ""], ["", "Day", "Hours", "Stars", "Words"], [1, "Monday", 2, 4]),
    ],
)
def test_the_header_under_a_row_of_groups(table, groups, header, row):
    headings = [cell or above for above, cell in zip(groups, header, strict=True)]
    assert table([groups, header, *([*row, text] for text in SAID)]) == (headings, 3)
    assert table([["Survey of March"], groups, header, *([*row, text] for text in SAID)]) == (headings, 4)


def test_a_line_between_the_groups_and_the_header(table):
    top = [["", "Visit", "", "Opinion", ""], ["Exported in March"], ["No", "Day", "Hours", "Stars", "Words"]]
    assert table([*top, *([1, "Monday", 2, 4, text] for text in SAID)]) == (top[2], 4)


def test_a_title_above_mostly_blank_answers(table):
    assert table([["Survey", ""], ["No", "Said"], [1, ""], [2, ""], [3, SAID[0]]]) == (["No", "Said"], 3)


@pytest.mark.parametrize(
    ("header", "first", "later"),
    [
        (["Day", "Age", "Stars", "Said"], ["", "", "", SAID[0]], ["2025-01-04", 40, 3]),
        (["Day", "Age", "Stars", "Site", "Said"], ["", "", "", "North", ""], ["2025-01-04", 40, 3, "South"]),
        (["Key", "North", "South", "Said"], ["k", "North", "South", SAID[0]], ["m", "", "South"]),
        (["", "", "Site", "comment"], ["a", "b", "North", "Why is it so?"], ["c", "d", "South"]),
        (["", "Kind", "Sent", "Said"], [1, "Comment", "Message", SAID[0]], [2, "Comment", "Letter"]),
        (["Kind", "Said", "", ""], ["Praise", "Fine", "Comment", "rang back"], ["Praise", "Good", "Comment"]),
        (["Site", "Said", "", ""], ["North", "Late", "see above", "rang back"], ["South", "Cold", ""]),
    ],
)
def test_a_first_answer_is_no_header_row(table, header, first, later):
    assert table([header, first, *([*later, text] for text in SAID)])[1] == 2
