"""How far people agree, beyond chance. A figure is None where nothing varies, and chance explains everything."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import count

from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

_MOST_ANSWERS = 10_000  # different ones; nltk compares each with each, and refuses more
_PULSE = 20_000

Unit = Mapping[str, frozenset[Hashable]]  # one document's answers, by person


def alpha(units: Sequence[Unit], progress: Progress = silent) -> float | None:
    """Krippendorff's. Two sets are as far apart as MASI says, which for single labels is the nominal distance."""
    rows = [(who, number, answer) for number, unit in enumerate(units) if len(unit) > 1 for who, answer in unit.items()]
    different, compared = len({answer for _, _, answer in rows}), count(1)
    if different < 2:
        return None
    if different > _MOST_ANSWERS:
        raise RubricatorError(f"The answers hold over {_MOST_ANSWERS:,} different sets of labels, too many to compare.")
    from nltk.metrics import AnnotationTask, masi_distance  # which takes seconds

    def distance(one: frozenset[Hashable], other: frozenset[Hashable]) -> float:
        if not next(compared) % _PULSE:
            progress(Step("Comparing the answers"))
        return 0 if one == other else float(masi_distance(one, other))

    return float(AnnotationTask(rows, distance).alpha())


def kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """Cohen's, with each different answer as a category."""
    from sklearn.metrics import cohen_kappa_score

    numbers = {answer: number for number, answer in enumerate({answer for pair in pairs for answer in pair})}
    if len(numbers) < 2:
        return None
    return float(
        cohen_kappa_score(*([numbers[pair[side]] for pair in pairs] for side in (0, 1)), labels=list(numbers.values()))
    )
