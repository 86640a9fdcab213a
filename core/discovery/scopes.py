"""Which documents of a sample lie inside one label, and which fit no label."""

from collections.abc import Sequence

import numpy as np

from rubricator.core.analysis.clustering import neighbour_graph, smoothed
from rubricator.core.analysis.similarity import Vectors, centred
from rubricator.core.domain.documents import State
from rubricator.core.domain.filters import Filter, Show
from rubricator.core.project import Project
from rubricator.core.scoring.embedder import Embedder
from rubricator.core.util.progress import Progress, Step

_MOST_KNOWN, _FEWEST_KNOWN = 3000, 20
_UNUSUALLY_FAR = 0.25  # the share of labelled documents that are as far from any other
_SURE = 0.5
_ROWS_A_STEP = 1000


def inside_label(project: Project, label_id: int, progress: Progress) -> list[int]:
    """The documents that people gave the label, and the unreviewed ones for which the model suggests it."""
    given, suggested = (
        project.documents.matching_array(wanted, progress)
        for wanted in (Filter(label=label_id), Filter(suggested=label_id, show=Show.UNSEEN))
    )
    return list(np.union1d(given, suggested).tolist())


def unplaced(project: Project, embedder: Embedder, sample: Sequence[int], progress: Progress) -> list[int]:
    """Those answered with no label, and unanswered ones that are unlike every labelled document.

    A model's confidence is a poor sign, since it gives a new subject its nearest label. It decides only for labels
    with no example, and while there are too few examples to compare with.
    """
    reviews, tree = project.documents.reviews(sample), project.tree()
    answered = {each: review for each, review in reviews.items() if review.state is State.REVIEWED}
    refused = {each for each, review in answered.items() if not (review.yes or review.is_partial)}
    undecided = [each for each in sample if each not in refused and not (each in answered and answered[each].yes)]
    examples = project.documents.reviews(project.documents.sample(_MOST_KNOWN, State.REVIEWED))
    known = {each: review.yes for each, review in examples.items() if review.yes}
    known |= {each: frozenset([label]) for label, ids in project.labels.seeds().items() for each in ids}
    exemplified: frozenset[int] = frozenset()
    if len(known) >= _FEWEST_KNOWN and len(undecided) > 1:
        exemplified = exemplified.union(*known.values())
        undecided = _far_from(embedder.vectors(list(known), progress), embedder.vectors(undecided, progress), progress)
    by_name = [label.id for label in tree if tree.is_leaf(label.id) and label.id not in exemplified]
    scores = project.models.scores(undecided, by_name)
    unsure = {each for each, row in zip(undecided, scores, strict=True) if row.max(initial=0) < _SURE}
    return [each for each in sample if each in refused or each in unsure]


def _far_from(known: dict[int, Vectors], others: dict[int, Vectors], progress: Progress) -> list[int]:
    """A lone odd document is no new subject, so a document counts only if its neighbours are far too."""
    labelled, rest = np.split(centred(np.array([*known.values(), *others.values()])), [len(known)])

    def nearest(vectors: Vectors, *, but_copies: bool) -> Vectors:
        parts = []
        for start in range(0, len(vectors), _ROWS_A_STEP):
            progress(Step("Comparing with the labelled documents", start, len(vectors)))
            cosines = vectors[start : start + _ROWS_A_STEP] @ labelled.T
            parts.append(np.where(cosines > 0.999, -1, cosines).max(1) if but_copies else cosines.max(1))
        return np.concatenate(parts)

    is_far = nearest(rest, but_copies=False) < np.quantile(nearest(labelled, but_copies=True), _UNUSUALLY_FAR)
    graph = neighbour_graph(rest, lambda done: progress(Step("Comparing documents", done, len(rest))))
    shares = smoothed(is_far.astype(np.float32), graph)
    return [each for each, share in zip(others, shares, strict=True) if share > 0.5 and each not in known]
