import numpy as np
import pytest

from rubricator.core.analysis.association import RowChances, count_together

ROWS, ANSWERED = 6000, 600


def read(truth, share, chance):
    """A calibrated model's chances."""
    evidence = chance.normal(1.6 * (truth - 0.5), 1)
    return 1 / (1 + (1 - share) / share * np.exp(-1.6 * evidence))


def with_answers(truth, chances):
    now = np.where(np.arange(ROWS) < ANSWERED, truth, chances)
    return RowChances(now[:, None].astype(np.float32), chances[:, None].astype(np.float32))


def test_labels_of_different_texts_keep_the_association_that_products_would_shrink():
    chance = np.random.default_rng(0)
    first = chance.random(ROWS) < 0.3
    second = np.where(chance.random(ROWS) < 0.8, first, chance.random(ROWS) < 0.3)
    sides = [with_answers(each, read(each, 0.3, chance)) for each in (first, second)]
    found, true = count_together(*sides, np.ones(ROWS)), (first & second).sum()
    assert (sides[0].now * sides[1].now).sum() < 0.7 * true
    assert found.count.item() == pytest.approx(true, rel=0.1)


def test_an_association_that_the_chances_already_hold_is_not_counted_twice():
    chance = np.random.default_rng(0)
    chances = chance.beta(0.8, 1.6, ROWS)
    first, second = chance.random((2, ROWS)) < chances
    found = count_together(with_answers(first, chances), with_answers(second, chances), np.ones(ROWS))
    assert found.count.item() == pytest.approx((first & second).sum(), rel=0.1)
