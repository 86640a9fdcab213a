import numpy as np
import pytest
from corpus import add

from rubricator.core.results.counts import count_results
from rubricator.core.results.drivers import describe_ratings, find_drivers

PATHS = ["Shipping/Delay", "Billing/Refund", "Praise"]


def rated(project, has, ratings):
    rows = [
        {"text": f"text {at}", "labels": [path for path, one in zip(PATHS, own, strict=True) if one], "Score": rating}
        | {"machine_labels": [], "state": "reviewed"}
        for at, (own, rating) in enumerate(zip(has, ratings, strict=True))
    ]
    add(project, rows)
    found = find_drivers(project, count_results(project), "score")
    return found, {each.path: each for each in found.labels}


@pytest.mark.parametrize("scale", [1, 20])
def test_a_label_is_not_blamed_for_its_company(project, scale):
    chance = np.random.default_rng(0)
    delay = chance.random(400) < 0.3
    has = np.column_stack([delay, chance.random(400) < 0.1 + 0.6 * delay, chance.random(400) < 0.2])
    ratings = (scale * (4 - 2 * delay + chance.normal(0, 0.7, 400))).round()
    _, by_path = rated(project, has, ratings.tolist())
    true = np.linalg.lstsq(np.column_stack([has, np.ones(400)]), ratings, rcond=None)[0]
    assert [by_path[path].effect.value for path in PATHS] == pytest.approx(true[:3])
    assert [by_path[path].mean.value for path in PATHS] == pytest.approx([ratings[each].mean() for each in has.T])
    assert [by_path[path].differs for path in PATHS] == ["lower", None, None]
    assert by_path["Shipping"].mean and not (by_path["Shipping"].effect or by_path["Shipping/Damage"].mean)


def test_one_label_a_document_is_compared_with_the_rest_and_codes_are_no_ratings(project, as_json):
    has = np.eye(3, dtype=bool)[[0] * 20 + [2] * 23]
    found, by_path = rated(project, has, ["1 - Bad", "2"] * 10 + ["5 - Good"] * 20 + ["99", "6 - Don't know", ""])
    assert (by_path["Shipping/Delay"].effect.value, by_path["Praise"].mean.value) == pytest.approx((-3.5, 5))
    assert by_path["Praise"].mean.low < 5 == by_path["Praise"].mean.high
    assert "from 1 to 5" in describe_ratings(found) and found.unrated == 3 and len(found.unread) == 2
    assert as_json("results", project.folder, "--drivers")[-1]["effect"] == 3.5
