"""Finding documents: by a filter, by likeness, and by what a new label may apply to."""

import heapq

import numpy as np

from rubricator.core.analysis.similarity import unit
from rubricator.core.domain.filters import Filter, Order
from rubricator.core.inference.zero_shot import NameMatcher
from rubricator.core.project import Project
from rubricator.core.store.id_arrays import Ids
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

NEAREST = 100
_CENTRE_SAMPLE = 500
_PROBABLY_NEEDED = 0.1  # of the chance that the names give a label


def find_documents(project: Project, wanted: Filter, progress: Progress = silent) -> list[int]:
    return list(find_many(project, wanted, progress).tolist())


def find_many(project: Project, wanted: Filter, progress: Progress = silent) -> Ids:
    progress(Step("Searching"))
    ids = project.documents.matching_array(wanted, progress)
    if wanted.like is None:
        return ids
    nearest = list(nearest_to(project, wanted.like, ids[np.isin(ids, project.vectors.encoded())].tolist(), progress))
    return np.array(nearest, np.int64) if wanted.order == Order.FILE else ids[np.isin(ids, nearest)]


def nearest_to(project: Project, document_id: int, among: list[int], progress: Progress = silent) -> dict[int, float]:
    """With their cosines, nearest first, of those that the encoder has read."""
    encoder = project.vectors.encoder_of(document_id)
    if encoder is None:
        raise RubricatorError("The encoder has not read this document yet. Try again in a moment.")
    sample = project.vectors.many(project.vectors.sample(_CENTRE_SAMPLE), encoder).values()
    centre = sum(sample) / (len(sample) + 1)
    target = unit(project.vectors.many([document_id], encoder)[document_id] - centre)
    best: list[tuple[float, int]] = []
    done = 0
    for ids, vectors in project.vectors.pages(among, encoder):
        progress(Step("Comparing documents", done, len(among)))
        distances = (1 - unit(vectors - centre) @ target).tolist()
        best, done = heapq.nsmallest(NEAREST, [*best, *zip(distances, ids, strict=True)]), done + len(ids)
    return {each: 1 - distance for distance, each in best}


def probably_needing(project: Project, names: NameMatcher, label_id: int) -> list[int]:
    """Documents finished before that label existed whose text fits its name, best first."""
    tree = project.tree()
    branch = tree.branch(label_id) if label_id in tree else frozenset()
    chances: dict[int, float] = {}
    for leaf in branch.intersection(names.leaves):
        for each, chance in fit_to_name(project, names, leaf, project.documents.undecided_on(leaf)).items():
            chances[each] = chances.get(each, 0) + chance
    return sorted((each for each in chances if chances[each] > _PROBABLY_NEEDED), key=lambda each: -chances[each])


def fit_to_name(project: Project, names: NameMatcher, leaf_id: int, document_ids: list[int]) -> dict[int, float]:
    """For those that the encoder has read."""
    place, pages = names.leaves.index(leaf_id), project.vectors.pages(document_ids, names.encoder)
    return {
        each: chance
        for ids, vectors in pages
        for each, chance in zip(ids, names.chances(vectors)[:, place].tolist(), strict=True)
    }
