"""Drawing labels at random for a person to check their sentiment. Only such checks measure the model."""

import random
from collections.abc import Sequence

import numpy as np

from rubricator.core.project import Project
from rubricator.core.store.current_labels import Pair

USUAL_CHECKS = 50
_SERVED = "served_sentiments"  # a setting: the pairs that a script was given, and has not answered


def draw_sentiments(project: Project, count: int = USUAL_CHECKS, chance: random.Random | None = None) -> list[Pair]:
    """Those that people have corrected take part, or the draw would flatter the model."""
    arrays = project.sentiments.arrays()
    left = np.flatnonzero(~arrays.drawn_at_random)
    drawn = left[(chance or random.Random()).sample(range(len(left)), min(count, len(left)))]
    return list(zip(arrays.documents[drawn].tolist(), arrays.labels[drawn].tolist(), strict=True))


def serve_sentiments(project: Project, count: int, chance: random.Random | None = None) -> list[Pair]:
    """Those that were served before and still await an answer come first."""
    tree, saved = project.tree(), served_sentiments(project)
    found = project.sentiments.of_documents([each for each, _ in saved])
    waiting = [pair for pair in saved if (said := found.get(pair[0], {}).get(pair[1])) and not said.drawn_at_random]
    if len(waiting) < count:
        waiting = list(dict.fromkeys([*waiting, *draw_sentiments(project, count + len(waiting), chance)]))[:count]
    project.remember(_SERVED, [*(pair for pair in saved if pair[1] not in tree), *waiting])
    return waiting[:count]


def served_sentiments(project: Project) -> Sequence[Pair]:
    return [(document_id, label_id) for document_id, label_id in project.setting(_SERVED) or ()]
