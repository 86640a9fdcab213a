import numpy as np
import pytest
from corpus import add, messages

from rubricator.core.analysis.quantification import GroupScores, fit_prior_shift, shift_prior
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.results.counts import count_results
from rubricator.core.results.tables import Figure, cross_table

LEARNED = 0.1  # the share to which the scores are calibrated


def estimated_shares(true_shares, size, seed):
    """By the sum of the scores, and after the shift. A document's evidence is normal, with means 2 apart."""
    chance, groups = np.random.default_rng(seed), np.repeat(np.arange(len(true_shares)), size)
    has_label = np.concatenate([np.arange(size) < share * size for share in true_shares])
    log_odds = 2 * (chance.normal(size=len(groups)) + 2 * has_label) - 2 + np.log(LEARNED / (1 - LEARNED))
    scores, rivals = (1 / (1 + np.exp(-log_odds)))[:, None].astype(np.float32), np.zeros(1, bool)
    members, sizes = np.equal.outer(range(len(true_shares)), groups).astype(float), np.full((len(true_shares), 1), size)
    summed = members @ scores
    found = fit_prior_shift(
        GroupScores(scores, groups, members, summed, sizes, 0 * summed, 0 * summed, rivals), np.array([LEARNED])
    )
    return summed[:, 0] / size, (members @ shift_prior(scores, found.log_odds[groups], rivals))[:, 0] / size


def test_a_rise_that_the_sum_of_scores_halves_is_shown_in_full():
    summed, shifted = np.mean([estimated_shares([0.1, 0.24], 500, seed) for seed in range(10)], axis=0)
    assert np.diff(summed) < 0.08
    assert shifted.tolist() == pytest.approx([0.1, 0.24], abs=0.01)


def test_many_groups_that_do_not_differ_are_pooled():
    together = estimated_shares([0.1] * 100, 100, seed=0)[1]
    alone = np.concatenate([estimated_shares([0.1], 100, seed)[1] for seed in range(100)])
    assert together.mean() == pytest.approx(0.1, abs=0.01) and together.std() < 0.85 * alone.std()


def test_scores_that_are_all_a_little_high_do_not_make_a_rare_label_common():
    scores, rivals, one = np.full((400, 1), 0.006, np.float32), np.zeros(1, bool), np.ones((1, 1))
    group = GroupScores(scores, np.zeros(400, int), np.ones((1, 400)), 2.4 * one, 400 * one, 0 * one, 0.6 * one, rivals)
    assert shift_prior(scores, fit_prior_shift(group, np.array([0.003])).log_odds, rivals).sum() < 4


def test_a_month_with_no_documents_has_no_share(project):
    add(project, [row | {"day": f"2026-0{1 + 2 * (at % 2)}-15"} for at, row in enumerate(messages(10))])
    table = cross_table(count_results(project, Breakdown("day", "month")), Figure.SHARE)
    assert table.rows[-1] == ["Praise", 0.2, 0.2, None, 0.2]
