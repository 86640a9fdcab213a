import numpy as np
import pytest

from rubricator.core.analysis.projection import placer
from rubricator.core.analysis.similarity import unit


@pytest.mark.parametrize("distinct", [1, 2, 12])
def test_many_copies_of_a_text_all_get_a_place_on_the_map(distinct):
    chance = np.random.default_rng(0)
    vectors = unit(chance.normal(size=(distinct, 32)).astype(np.float32))[chance.integers(distinct, size=200)]
    assert np.isfinite(placer(vectors)(vectors)).all()
