"""How far people agree, beyond chance. A figure is None where nothing varies, and chance explains everything."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.intervals import Estimate, ratio
from rubricator.core.util.progress import Progress, Step, silent

_PAIRS_A_STEP = 2_000_000

Unit = Mapping[str, frozenset[Hashable]]  # one document's answers, by person


def alpha(units: Sequence[Unit], progress: Progress = silent) -> Estimate | None:
    """Krippendorff's. Two sets are as far apart as MASI says, which for single labels is the nominal distance.

    The interval is Wilson's for the observed disagreement, by document. The expected disagreement is taken as known.
    """
    from sklearn.feature_extraction import DictVectorizer

    answers = [list(unit.values()) for unit in units if len(unit) > 1]
    counts = Counter(answer for unit in answers for answer in unit)
    if len(counts) < 2:
        return None
    differing = [
        (len(one & other), len(one), len(other), 2 / (len(unit) - 1), place)
        for place, unit in enumerate(answers)
        for one, other in combinations(unit, 2)
        if one != other
    ]
    *overlaps, weights, places = np.array(differing).reshape(-1, 5).T
    by_unit = np.bincount(places.astype(int), weights * (1 - _masi_similarity(*overlaps)), len(answers))
    observed = ratio(by_unit / [len(unit) for unit in answers], np.ones(len(answers)))
    value = by_unit.sum() / sum(map(len, answers))
    # Sets that share no label have no similarity, so a sparse product finds all the pairs that count.
    members = DictVectorizer(sort=False).fit_transform([dict.fromkeys(answer or [()], 1) for answer in counts])
    sizes, times, step = np.diff(members.indptr), np.array([*counts.values()], float), _PAIRS_A_STEP // len(counts) + 1
    expected = times.sum() ** 2
    for start in range(0, len(counts), step):
        progress(Step("Comparing the answers", start, len(counts)))
        shared = (members[start : start + step] @ members.T).tocoo()
        one, other = shared.row + start, shared.col
        expected -= (times[one] * times[other]) @ _masi_similarity(shared.data, sizes[one], sizes[other])
    by_chance = expected / (times.sum() * (times.sum() - 1))
    shares = (value, max(value, observed.high), min(value, observed.low))
    return Estimate(*(max(-1.0, float(1 - each / by_chance)) for each in shares))


def _masi_similarity(
    shared: NDArray[np.float64], size: NDArray[np.integer], other: NDArray[np.integer]
) -> NDArray[np.float64]:
    """Jaccard's index, times 1 for equal sets, 2/3 if one holds the other, and 1/3 for any other overlap."""
    monotonicity = (1 + (shared == size).astype(float) + (shared == other)) / 3
    return np.asarray(shared / (size + other - shared) * monotonicity)


def kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """Cohen's, with each different answer as a category."""
    from sklearn.metrics import cohen_kappa_score

    numbers = {answer: number for number, answer in enumerate({answer for pair in pairs for answer in pair})}
    if len(numbers) < 2:
        return None
    return float(
        cohen_kappa_score(*([numbers[pair[side]] for pair in pairs] for side in (0, 1)), labels=list(numbers.values()))
    )
