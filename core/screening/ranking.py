"""Ranking a project's undecided documents for the label that is sought."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from rubricator.core.analysis.relevance import likeliest_first, word_features
from rubricator.core.analysis.similarity import Vectors, centred
from rubricator.core.project import Project
from rubricator.core.screening.decisions import Decisions
from rubricator.core.store.id_arrays import Ids
from rubricator.core.util.progress import Progress, Step, in_steps

_CHARACTERS, _ALL_CHARACTERS = 10_000, 100_000_000  # of each text, and of all together
_TEXTS_A_STEP = 500


@dataclass
class _Features:
    ids: Ids
    words: Any
    meaning: Vectors
    encoded: int = 0


# The queue is ranked again after every few answers, and reading all the texts takes far longer than that.
_kept: WeakKeyDictionary[Project, _Features] = WeakKeyDictionary()


def rank_undecided(project: Project, decisions: Decisions, candidates: Ids, progress: Progress) -> Ids:
    """The likeliest first. Some document must be relevant."""
    features = _features(project, np.sort(np.append(decisions.decided, decisions.undecided)), progress)
    decided, unread = (features.ids.searchsorted(each) for each in (decisions.decided, candidates))
    rows = likeliest_first(
        features.words,
        features.meaning,
        decided[decisions.is_relevant],
        decided[~decisions.is_relevant],
        unread,
        lambda: progress(Step("Ranking documents")),
    )
    return features.ids[rows]


def _features(project: Project, ids: Ids, progress: Progress) -> _Features:
    features = _kept.get(project)
    if features is None or not np.array_equal(features.ids, ids):
        words = word_features(_texts(project, ids, progress))
        features = _kept[project] = _Features(ids, words, np.zeros((len(ids), 1), np.float32))
    encoded = np.intersect1d(project.vectors.encoded(), ids).tolist()
    if len(encoded) != features.encoded and encoded:
        found = project.vectors.many(encoded, project.vectors.encoder_of(encoded[0]))
        vectors = centred(np.array(list(found.values())))
        features.meaning, features.encoded = np.zeros((len(ids), vectors.shape[1]), np.float32), len(found)
        features.meaning[ids.searchsorted(list(found))] = vectors
    return features


def _texts(project: Project, ids: Ids, progress: Progress) -> Iterator[str]:
    characters = min(_CHARACTERS, _ALL_CHARACTERS // len(ids))
    for some in in_steps(ids.tolist(), "Reading the documents' words", progress, _TEXTS_A_STEP):
        found = project.documents.openings(some, characters)
        yield from (found.get(each, "") for each in some)
