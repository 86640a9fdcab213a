import datetime
import gzip
import os
import struct

import pandas as pd
import pyreadstat
import pytest

from rubricator.core.formats import READERS, reader_name
from rubricator.core.formats.cells import DateText
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.formats.survey_variable import Variable
from rubricator.core.util.errors import RubricatorError

ANSWERS = ["Die Fähre fuhr zu früh ab", "There was no shelter at the pier", ""]


def survey(path):
    is_stata = path.suffix == ".dta"
    refused, unasked = ("a", "b") if is_stata else (9, 8)
    frame = pd.DataFrame(
        {
            "resp": [1.0, 2.0, 3.0],
            "q1": pd.Series([1, refused, unasked], dtype=object),
            "text": ANSWERS,
            "day": [datetime.date(2026, 3, 1), None, datetime.date(1850, 1, 2)],
            "weight": [0.5, 1 / 3, None],
        }
    )
    described = {
        "column_labels": {"q1": "How was\nthe crossing?", "text": "Why?"},
        "variable_value_labels": {"q1": {1: "Good", refused: "Refused"}},
    }
    if is_stata:
        pyreadstat.write_dta(frame, path, missing_user_values={"q1": ["a", "b"]}, **described)
    else:
        pyreadstat.write_sav(frame, path, missing_ranges={"q1": [8, 9]}, compress=path.suffix == ".zsav", **described)
    return path


def cells_of(path):
    file = InputFile.at(path)
    return [row.cells for row in READERS[reader_name(file)].read(file, ReadOptions()).rows()]


@pytest.mark.parametrize("ending", [".sav", ".zsav", ".dta"])
def test_labels_wording_dates_and_missing_values_without_pandas(tmp_path, monkeypatch, ending):
    path = survey(tmp_path / f"a{ending}")
    (tmp_path / "pandas.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    rows = cells_of(path)
    assert list(rows[0]) == ["resp", "q1: How was the crossing?", "text: Why?", "day", "weight"]
    assert [list(row.values()) for row in rows] == [
        [1, "Good", ANSWERS[0], "2026-03-01", 0.5],
        [2, "Refused", ANSWERS[1], None, 1 / 3],
        [3, None, None, "1850-01-02", None],
    ]
    assert (type(rows[0]["resp"]), type(rows[0]["day"])) == (int, DateText)


def test_the_text_is_found_in_a_packed_file(tmp_path):
    (tmp_path / "a.sav.gz").write_bytes(gzip.compress(survey(tmp_path / "a.sav").read_bytes()))
    source = Source(tmp_path / "a.sav.gz")
    assert source.columns.text == ("text: Why?",) and next(source.records()).text == ANSWERS[0]


def test_value_labels_are_not_taken_for_the_text(tmp_path):
    scale = {1: "Neither satisfied nor dissatisfied", 2: "Not at all satisfied", 3: "Very much satisfied indeed"}
    frame = pd.DataFrame({"q1": [1, 2, 3], "q2": ["good", "n/a", "too early"]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels={"q1": scale})
    assert Source(tmp_path / "a.sav").columns.text == ("q2",)


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta, pyreadstat.write_por])
def test_every_row_comes_once_across_chunks(tmp_path, write):
    path = tmp_path / f"a.{write.__name__[-3:]}"
    write(pd.DataFrame({"N": range(2500)}), path)
    assert [row["N"] for row in cells_of(path)] == list(range(2500))


@pytest.mark.parametrize(
    ("shown", "code", "expected"),
    [
        ("%tdDD/NN/CCYY", 24166, "2026-03-01"),
        ("%tm", 794, "2026-03-01"),
        ("%tq", 265, "2026-04-01"),
        ("%tc", 86_405_000, "1960-01-02 00:00:05"),
        ("%tcHH:MM", 3_660_000, "01:01:00"),
        ("MOYR8", 86400 * 18, "1582-11-01"),
        ("TIME8", 90_061, "25:01:01"),
        ("DATE11", 1e15, 10**15),
        ("%9.0g", struct.unpack("f", struct.pack("f", 0.1))[0], 0.1),
    ],
)
def test_codes_are_read_by_their_display_format(shown, code, expected):
    described = {"name": "a", "wording": "", "storage": "float", "format": shown, "labels": [], "missing": []}
    assert Variable(described).cell(code) == expected


@pytest.mark.parametrize("ending", [".sav", ".zsav", ".dta"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, ending):
    path = survey(tmp_path / f"a{ending}")
    path.write_bytes(path.read_bytes()[: -200 if ending == ".dta" else -30])
    with pytest.raises(RubricatorError, match="may be damaged"):
        cells_of(path)


def test_a_crash_of_the_library_is_an_error(tmp_path, monkeypatch):
    path = survey(tmp_path / "a.sav")
    (tmp_path / "pyreadstat.py").write_text("import os; os._exit(11)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with pytest.raises(RubricatorError, match="may be damaged"):
        cells_of(path)
