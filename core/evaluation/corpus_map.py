"""The corpus as a map, on which like documents lie together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.projection import LANDMARKS, placer
from rubricator.core.analysis.similarity import Vectors
from rubricator.core.project import Project
from rubricator.core.util.errors import Remedy, RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

MOST_POINTS = 200_000


@dataclass(frozen=True)
class CorpusMap:
    document_ids: NDArray[np.int64]
    points: Vectors  # [documents, 2]
    labels: NDArray[np.int64]  # one of each document's, or 0
    suggested: NDArray[np.int64]  # the surest, or 0
    confidence: Vectors  # NaN where nothing is suggested


def map_corpus(project: Project, progress: Progress = silent) -> CorpusMap:
    """Of the documents that the encoder has read, or of a random sample of them."""
    ids = project.vectors.sample(MOST_POINTS)
    encoder = project.vectors.encoder_of(ids[0]) if ids else None
    if encoder is None:
        if project.documents.counts().documents:
            raise RubricatorError("The encoder has read no document yet. The map appears here once it has.")
        raise RubricatorError("The project has no documents to put on a map. Import some.", remedy=Remedy.IMPORT)
    progress(Step("Laying out the map"))
    place = placer(np.array(list(project.vectors.many(ids[:LANDMARKS], encoder).values())))
    placed: list[int] = []
    points = []
    for some, vectors in project.vectors.pages(ids, encoder):
        progress(Step("Placing documents", len(placed), len(ids)))
        placed += some
        points.append(place(vectors))
    tree, given, suggested = project.tree(), project.documents.one_label_each(), project.models.surest()
    surest = [suggested.get(each, (0, np.nan)) for each in placed]
    return CorpusMap(
        np.array(placed),
        np.concatenate(points),
        np.array([given.get(each, 0) for each in placed]),
        np.array([tree.replacement(label_id) or 0 for label_id, _ in surest]),
        np.array([confidence for _, confidence in surest], np.float32),
    )
