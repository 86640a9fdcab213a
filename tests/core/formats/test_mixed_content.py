import json

import pytest

from rubricator.core.domain.labels import format_path
from rubricator.core.formats.label_file import read_label_file
from rubricator.core.formats.source import Source

TICKETS = [{"id": 1, "subject": "Gate", "description": "The gate sticks in wet weather", "requester_id": 9, "tags": []}]
SIDE_LISTS = {
    "users": [{"id": number, "name": "A visitor", "role": "end-user"} for number in range(50)],
    "tickets": TICKETS,
    "groups": [{"id": 70, "name": "Wardens", "description": "They mind the grounds"}],
}


@pytest.mark.parametrize(("name", "encoding"), [("a.xls", "utf-8"), ("a.xls", "utf-16"), ("a.xlsx", "cp1252")])
def test_text_under_a_workbooks_ending_is_read_as_text(read, tmp_path, name, encoding):
    assert read(name, "Date\tComment\r\n2026-03-10\tThe café shut\r\n".encode(encoding)) == [
        (None, "The café shut", [])
    ]
    assert "holds plain text" in Source(tmp_path / name).guesses[0]


def test_lists_beside_the_documents_are_left_out_and_named(read, tmp_path):
    assert read("a.json", json.dumps(SIDE_LISTS)) == [("1", "Gate\nThe gate sticks in wet weather", [])]
    assert "from 'tickets', and not from 'users' and 'groups'" in Source(tmp_path / "a.json").guesses[0]
    assert read("a.json", None, sheet="Groups") == [("70", "They mind the grounds", [])]


def test_lists_of_one_shape_are_all_read(read):
    parts = {"train": [{"text": "The gate sticks a lot", "label": "A"}], "test": [{"text": "Fine"}]}
    assert [text for _, text, _ in read("a.json", json.dumps(parts))] == ["The gate sticks a lot", "Fine"]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "Code,Memo\nPaths,x\nPaths\\In/out,y\n", {"Paths": "", "Paths/In\\/out": ""}),
        ("a.txt", "Paths\\Gates\nPaths\\Benches\n", {"Paths/Gates": "", "Paths/Benches": ""}),
        ("a.txt", "TCP\\IP\nMaps\n", {"TCP\\IP": "", "Maps": ""}),
        ("a.csv", "label,description\nA,\nA\\B,\n", {"A": "", "A\\B": ""}),
        (
            "a.txt",
            "Staff\tAll on staff\nPaths>>In/out\nMaps\n",
            {"Staff": "All on staff", "Paths/In\\/out": "", "Maps": ""},
        ),
        (
            "a.txt",
            "Staff\tAll on staff\nMaps\tSigns,plans and maps\n",
            {"Staff": "All on staff", "Maps": "Signs,plans and maps"},
        ),
        (
            "a.txt",
            "•\tPaths\n\t•\tGates\nMaps\nStaff\nFood\n",
            {"Paths": "", "Paths/Gates": "", "Maps": "", "Staff": "", "Food": ""},
        ),
        ("a.xls", "Label\tDescription\nStaff\tAll on staff\n", {"Staff": "All on staff"}),
    ],
)
def test_codebooks_keep_their_levels_and_memos(tmp_path, name, content, expected):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert {format_path(path): memo for path, memo in read_label_file(tmp_path / name).items()} == expected
