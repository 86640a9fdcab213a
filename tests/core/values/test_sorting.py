import random

import pytest
from corpus import add

from rubricator.core.domain.filters import Filter, Order
from rubricator.core.search.document_search import find_documents
from rubricator.core.store.column_keys import read_keyed
from rubricator.core.values.dates import DAY_FIRST, DateOrder, with_order

BY_COLUMN = Filter(order=Order.COLUMN, order_column="c")


def fill(project, values):
    add(project, [{"text": f"t {value}", "c": value} for value in values])


def as_sorted(project, wanted=BY_COLUMN):
    ids = find_documents(project, wanted)
    assert project.documents.first_matching(wanted) == ids
    return [project.documents.get(each).meta["c"] for each in ids]


@pytest.mark.parametrize(
    "values",
    [
        ["-2", "0", "35", "900", "1,200", "1,000,000", "- none -", "n/a"],
        ["-3,5", "2", "999", "1.250", "1.250,50", "12 000,00 €"],
        ["($40.00)", "-$5", "$9.99", "$35", "$1,200.50", "USD 2,000"],
        ["\N{MINUS SIGN}1%", "5%", "12.5 %", "100%"],
        ["1 - Bad", "4 - Good", "10 - Best", "Don't know"],
        ["31 Dec 2025", "2026-01-02", "4 mars 2026", "3/14/2026 9:05 AM", "3/14/2026 1:05 PM", "Apr 2026", "soon"],
        ["2025-12-31T23:00:00Z", "2026-01-01", "2026-01-01 09:30:00"],
    ],
)
def test_a_column_sorts_by_value_with_its_text_last(project, values):
    fill(project, random.Random(0).sample(values, len(values)))
    assert as_sorted(project) == values
    for value in values:
        assert len(find_documents(project, Filter(column="c", value=value, whole_value=True))) == 1


def test_an_answer_about_the_order_sorts_the_dates_again(project):
    fill(project, ["01/02/2026", "02/01/2026"])
    as_sorted(project)
    assert read_keyed(project.database)["c"].question("c").orders == ["day", "month"]
    for order, first in ((DateOrder.MONTH, "01/02/2026"), (DateOrder.DAY, "02/01/2026")):
        project.set_setting(DAY_FIRST, with_order(None, "c", order))
        assert as_sorted(project)[0] == first
        assert not read_keyed(project.database)["c"].question("c")


@pytest.mark.parametrize("few", [0, 1000])
def test_a_later_import_can_show_what_the_earlier_values_mean(project, monkeypatch, few):
    monkeypatch.setattr("rubricator.core.store.column_keys.FEW", few)
    fill(project, ["35", "1,200"])
    assert as_sorted(project) == ["35", "1,200"]
    assert "thousands" in read_keyed(project.database)["c"].note
    fill(project, ["2,000"])
    assert as_sorted(project) == ["35", "1,200", "2,000"]
    fill(project, ["1,5"])
    assert as_sorted(project) == ["1,200", "1,5", "2,000", "35"]
