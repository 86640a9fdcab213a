import numpy as np
import openpyxl
import pytest
from corpus import add, ids_of

from rubricator.core.analysis.differences import against_the_rest
from rubricator.core.domain.filters import ColumnFilter
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.results.counts import count_results
from rubricator.core.results.tables import Figure, cross_table, describe_base, describe_marks
from rubricator.core.values.bands import band_names, round_cuts

PRAISED = {"north": (100, 10), "south": (100, 40), "tiny": (4, 1)}  # each ward's documents, and those with Praise


@pytest.fixture
def wards(project):
    rows = [
        {"text": f"{ward} {at}", "labels": ["Praise" if at < praised else "Shipping/Delay", "Billing"], "ward": ward}
        | {"age": 18 + at % 60, "day": f"2026-0{month}-15"}
        for month, (ward, (size, praised)) in enumerate(PRAISED.items(), 1)
        for at in range(size)
    ]
    add(project, rows)
    return project


def marked(chance, sizes, shares, variance=0):
    counts = chance.binomial(sizes[:, None], shares).astype(float)
    variances = np.full((2, *counts.shape), float(variance))
    return against_the_rest(counts, sizes.astype(float), variances, counts.sum(0), sizes.sum())


@pytest.mark.parametrize("sizes", [[500, 500], [900, 60, 25, 8, 3], [80] * 12])
def test_with_no_real_difference_one_table_in_twenty_at_most_has_a_mark(sizes):
    chance, shares = np.random.default_rng(0), np.geomspace(0.003, 0.4, 40)
    assert sum(marked(chance, np.array(sizes), shares).any() for _ in range(200)) <= 10


def test_a_doubling_is_marked_in_four_of_five_tables_and_the_models_errors_weaken_that():
    shares = np.tile(np.geomspace(0.01, 0.3, 20), (2, 1))
    shares[:, 0] = 0.1, 0.2

    def found(variance):
        chance = np.random.default_rng(0)
        return sum(marked(chance, np.array([500, 500]), shares, variance)[1, 0] == 1 for _ in range(200))

    assert found(0) >= 160 > found(200)


def test_a_cross_table_has_bases_totals_marks_and_a_flag_for_a_small_base(wards, as_json, tmp_path):
    found = count_results(wards, Breakdown("ward"))
    table = cross_table(found, Figure.SHARE)
    assert table.headings == ["Label", "All", "north", "south", "tiny"]
    assert [[table.text(row, column) for column in range(1, 5)] for row in (0, -1 % len(table.rows))] == [
        ["204", "100", "100", "* 4"],
        ["25.0%", "▼ 10.0%", "▲ 40.0%", "25.0%"],
    ]
    assert found.is_plotted.tolist() == [
        True,
        True,
        False,
    ] and "charts of shares leave the smallest out" in describe_marks(found)
    table.save(tmp_path / "table.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "table.xlsx").active.cell(len(table.rows) + 1, 4)
    assert (cell.value, cell.number_format) == (0.4, '"▲ "0.0%')
    rows = as_json("results", wards.folder, "--by", "ward")
    assert [each["differs"] for each in rows if each["label"] == "Praise"] == ["lower", "higher", None]
    assert {each["differs"] for each in (*rows[:3], *as_json("results", wards.folder))} == {None}


def test_a_filter_narrows_counts_pairs_and_documents(wards, as_json, command):
    found = count_results(wards, Breakdown("age", bands=(40,)), where=[ColumnFilter("WARD", "is", "south")])
    (praise,) = ids_of(wards, "Praise")
    assert (found.groups.names, found.sizes.tolist()) == (["under 40", "40 or more"], [44, 56])
    assert found.estimate[:, -1].tolist() == [22, 18] and found.documents(wards, praise).tolist() == [*range(101, 141)]
    assert [each.documents for each in found.pairs()] == [60, 40]
    assert "the 100 of 204 documents where ward is south" in describe_base(found)
    assert as_json("results", wards.folder, "--where", "ward=north", "--where", "age=..19")[-1]["documents"] == 4
    assert as_json("results", wards.folder, "--where", "ward=west")[-1]["share"] is None
    assert "no column 'wart'" in command("results", wards.folder, "--where", "wart=north")[2]
    assert "holds no numbers" in command("results", wards.folder, "--by", "ward", "--bands", "auto")[2]


def test_two_periods_can_be_picked_and_a_thin_last_one_is_passed_over(wards, as_json, command):
    assert count_results(wards, Breakdown("day", "month")).periods() == [0, 1]
    flags = ("results", wards.folder, "--changes", "--every", "month")
    assert as_json(*flags) == [] and len(as_json(*flags, "--all")) == len(wards.tree())
    picked = as_json(*flags, "--between", "2026-02", "2026-01")
    assert {"label": "Praise", "before": 0.4, "after": 0.1, "differs": "lower"} in picked
    assert "'2026-03'" in command(*flags, "--between", "2026-01", "2026-09")[2]


def test_bands_begin_at_round_numbers_and_say_where_they_end():
    assert round_cuts(np.arange(18.0, 91)) == (30, 50, 60, 80)
    assert band_names((18, 19, 65), are_whole=True) == ["under 18", "18", "19 to 64", "65 or more"]
    assert band_names((1, 2.5), are_whole=False) == ["under 1", "1 to under 2.5", "2.5 or more"]
    assert band_names(round_cuts(np.ones(9)), are_whole=True) == ["any number"]
