"""The corpus as a map, on which like documents lie together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.projection import LANDMARKS, placer
from rubricator.core.analysis.similarity import Vectors
from rubricator.core.project import Project
from rubricator.core.util.errors import Remedy, RubricatorError
from rubricator.core.util.progress import Progress, Step, in_steps, silent

MOST_POINTS = 200_000
_PLACED_A_STEP = 2000


@dataclass(frozen=True, eq=False)
class DocumentMap:
    document_ids: NDArray[np.int64]
    points: Vectors  # [documents, 2]


@dataclass(frozen=True, eq=False)
class CorpusMap(DocumentMap):
    labels: NDArray[np.int64]  # one of each document's, or 0
    suggested: NDArray[np.int64]  # the surest, or 0
    confidence: Vectors  # NaN where nothing is suggested


def map_documents(
    shuffled_ids: Sequence[int], vectors_of: Callable[[Sequence[int]], dict[int, Vectors]], progress: Progress
) -> DocumentMap | None:
    """Of those that have a vector, if any has. The first ones are the landmarks, which decide the map's shape."""
    if not (landmarks := vectors_of(shuffled_ids[:LANDMARKS])):
        return None
    progress(Step("Laying out the map"))
    place, ids, points = placer(np.array([*landmarks.values()])), list[int](), []
    for some in in_steps(shuffled_ids, "Placing documents", progress, _PLACED_A_STEP):
        if found := vectors_of(some):
            ids += found
            points.append(place(np.array([*found.values()])))
    return DocumentMap(np.array(ids), np.concatenate(points)) if ids else None  # they may have gone meanwhile


def map_corpus(project: Project, progress: Progress = silent) -> CorpusMap:
    """Of the documents that the encoder has read, or of a random sample of them."""
    ids = project.vectors.sample(MOST_POINTS)
    encoder = project.vectors.encoder_of(ids[0]) if ids else None
    if not (drawn := map_documents(ids, lambda some: project.vectors.many(some, encoder), progress)):
        if project.documents.counts().documents:
            raise RubricatorError("The encoder has read no document yet. The map appears here once it has.")
        raise RubricatorError(f"{project.subject} has no documents to put on a map. Import some.", remedy=Remedy.IMPORT)
    placed = drawn.document_ids.tolist()
    tree, given, suggested = project.tree(), project.documents.one_label_each(), project.models.surest()
    surest = [suggested.get(each, (0, np.nan)) for each in placed]
    return CorpusMap(
        drawn.document_ids,
        drawn.points,
        np.array([given.get(each, 0) for each in placed]),
        np.array([tree.replacement(label_id) or 0 for label_id, _ in surest]),
        np.array([confidence for _, confidence in surest], np.float32),
    )
