from itertools import compress

import pytest
from corpus import add

from rubricator.core.domain.filters import ColumnFilter, Filter
from rubricator.core.domain.ranges import in_range
from rubricator.core.search.document_search import find_documents
from rubricator.core.util.errors import RubricatorError


@pytest.mark.parametrize(
    ("values", "low", "high", "inside"),
    [
        (["9", "10", "100", "-2.5", "n/a"], "-3", "10", {"9", "10", "-2.5"}),
        (["9", "10"], "10", "", {"10"}),
        (["6,200", "7", "35"], "30", "6,200", {"6,200", "35"}),
        (["1.250,50", "-3,5", "2"], "-3,5", "1.250", {"-3,5", "2"}),
        (["4 - Good", "2 - Poor", "Don't know"], "3", "", {"4 - Good"}),
        (["4 mars 2026", "7 avr. 2026", "mars 2026", "2026"], "March 2026", "2026-03", {"4 mars 2026", "mars 2026"}),
        (["1772625600", "1775563200"], "2026-04", "", {"1775563200"}),
        (["$6,200.50", "1,000", "999"], "1000", "", {"$6,200.50", "1,000"}),
        (["6.200,50 €", "1.000", "2,5"], "1000", "", {"6.200,50 €", "1.000"}),
        (["31.03.2026", "01.04.2026"], "2026-04", "", {"01.04.2026"}),
        (["2026-02-28", "2026-03-31T23:59:00", "2026-04-01"], "2026-03", "2026-03", {"2026-03-31T23:59:00"}),
        (["2025-12-31", "2026-01-01"], "", "2025", {"2025-12-31"}),
        (["03/04/2026", "25/04/2026", "04/03/2026"], "2026-04", "", {"03/04/2026", "25/04/2026"}),
        (["03/04/2026", "04/25/2026", "04/03/2026"], "2026-04", "", {"04/03/2026", "04/25/2026"}),
        (
            ["Tue, 3 Mar 2026 10:00:00 +0000", "Fri, 3 Apr 2026 10:00:00 +0000"],
            "",
            "2026-03-03",
            {"Tue, 3 Mar 2026 10:00:00 +0000"},
        ),
    ],
)
def test_both_ends_are_included(values, low, high, inside):
    assert set(compress(values, in_range(values, ColumnFilter("c", "between", low, high)))) == inside


@pytest.mark.parametrize(
    ("values", "low", "said"),
    [
        (["03/04/2026", "05/06/2026"], "2026", "day or the month first"),
        (["chat", "mail"], "1", "holds no numbers"),
        (["1", "2"], "soon", "holds numbers"),
        (["2026-01-01"], "1/2/2026", "year first"),
    ],
)
def test_what_cannot_be_compared_is_named(values, low, said):
    with pytest.raises(RubricatorError, match=said):
        in_range(values, ColumnFilter("c", "between", low))


def test_filters_on_several_columns_must_all_hold(project):
    add(project, [{"text": f"t{n}", "day": f"2026-03-{n:02}", "sum": 5 * n, "by": "ab"[n % 2]} for n in range(1, 21)])
    columns = (("day", "between", "2026-03-02", "2026-03-12"), ("sum", "between", "25", ""), ("by", "is", "a"))
    assert find_documents(project, Filter(columns=columns)) == [6, 8, 10, 12]
