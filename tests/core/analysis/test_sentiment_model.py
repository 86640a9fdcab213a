import numpy as np
import pytest
from scipy.special import log_softmax

from rubricator.core.analysis.sentiment_model import fit_sentiment_model


@pytest.fixture(scope="module")
def readings():
    """A reader that misses one cue, which the further features hold."""
    random = np.random.default_rng(0)
    seen, further = random.normal(size=(3000, 4)) * 4, random.normal(size=(3000, 6))
    truth = (seen + np.outer(further[:, 0], [0, 2, -2, 0]) + random.gumbel(size=seen.shape)).argmax(1)
    return np.c_[log_softmax(0.7 * seen, 1), further].astype(np.float16), truth


def measured(readings, answered, at_random):
    """The accuracy on other readings, and what the model claims it to be."""
    features, truth = readings
    unanswered = features[np.setdiff1d(np.arange(500), answered)]
    model = fit_sentiment_model(features[answered], truth[answered], [at_random] * len(answered), unanswered)
    chances = model.chances(features[1000:])
    return (chances.argmax(1) == truth[1000:]).mean(), chances.max(1).mean()


def test_it_gains_from_random_answers_and_from_corrections_alone(readings):
    features, truth = readings
    errors = np.flatnonzero(features[:1000, :4].argmax(1) != truth[:1000])
    before, _ = measured(readings, errors[:0], False)
    for answered, at_random in ((np.arange(300), True), (np.arange(300), False), (errors[:100], False)):
        right, claimed = measured(readings, answered, at_random)
        assert right > before + 0.02 and abs(claimed - right) < 0.06
    assert all(measured(readings, errors[:count], False)[0] > before - 0.005 for count in (1, 5, 20))


def test_held_out_chances_have_not_seen_their_answer():
    features, answers = np.c_[np.zeros((40, 4)), np.eye(40)], np.random.default_rng(0).integers(2, size=40)
    model = fit_sentiment_model(features, answers, [True] * 40, features[:0])
    assert (model.chances(features).argmax(1) == answers).mean() > 0.9
    assert (model.held_out.argmax(1) == answers).mean() < 0.7
