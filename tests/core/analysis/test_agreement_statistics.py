import random
from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.analysis.agreement import alpha


def masi_distance(one, other):
    if one == other:
        return 0
    return 1 - len(one & other) / len(one | other) * (2 / 3 if one < other or other < one else 1 / 3)


@given(st.lists(st.dictionaries(st.sampled_from("ABC"), st.frozensets(st.integers(0, 3))), max_size=12))
def test_alpha_of_label_sets_follows_its_definition(units):
    pairable = [list(unit.values()) for unit in units if len(unit) > 1]
    answers = [answer for unit in pairable for answer in unit]
    observed = sum(masi_distance(*pair) / (len(unit) - 1) for unit in pairable for pair in permutations(unit, 2))
    expected = sum(masi_distance(*pair) for pair in permutations(answers, 2))
    found = alpha(units)
    assert bool(found) == bool(expected)
    if found:
        assert found.value == pytest.approx(1 - (len(answers) - 1) * observed / expected)
        assert found.low <= found.value <= found.high <= 1


def test_alpha_takes_more_than_ten_thousand_different_sets():
    sets = [frozenset(pair) for pair in combinations(range(145), 2)]
    assert len(sets) > 10_000
    units = [{"A": each, "B": each if place % 2 else frozenset([-1 - place])} for place, each in enumerate(sets)]
    assert alpha(units).value == pytest.approx(0.5, abs=0.01)


def test_the_interval_of_alpha_mostly_holds_the_truth_and_few_documents_that_agree_prove_little():
    chance = random.Random(0)

    def answers():
        true = chance.choices(range(4), [6, 2, 1, 1])[0]
        return {each: frozenset([true if chance.random() < 0.85 else chance.randrange(4)]) for each in "AB"}

    truth, found = (
        alpha([answers() for _ in range(20_000)]).value,
        [alpha([answers() for _ in range(60)]) for _ in range(200)],
    )
    assert 0.9 <= sum(each.low <= truth <= each.high for each in found) / len(found) < 1
    agreed = alpha([{"A": frozenset([each % 2]), "B": frozenset([each % 2])} for each in range(6)])
    assert agreed.value == agreed.high == 1 and agreed.low < 0.5
