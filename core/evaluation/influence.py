"""The answered documents that pulled a model most towards one label, or towards its rival, for one document.

A fit under a Gaussian prior moves each label's weights by its examples, each times the error that is left on it. So an
example's pull is its likeness to the document, times that error. A wrong answer leaves a large one.
"""

from dataclasses import dataclass

import numpy as np

from rubricator.core.domain.documents import Document
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.words import WORD
from rubricator.core.evaluation.explaining import Explanation, GivenLabels
from rubricator.core.project import Project
from rubricator.core.search.document_search import NEAREST, nearest_to
from rubricator.core.util.progress import Progress, in_steps, silent

_MOST_COMPARED_BY_WORDS, _CHARACTERS = 5000, 4000
_DOCUMENTS_A_STEP = 8


@dataclass(frozen=True)
class Neighbour:
    document: Document
    likeness: float  # a cosine
    scores: dict[int, float]  # that the model gives it


@dataclass(frozen=True)
class Pull:
    document: Document
    strength: float  # towards the label if positive, and towards its rival if negative


def learned_neighbours(project: Project, explained: Explanation, progress: Progress = silent) -> list[Neighbour]:
    """The examples of that model that are most like the document."""
    examples, predictor = sorted(explained.learned), explained.predictor
    examples = [each for each in examples if each != explained.document.id]
    has_embedding = project.vectors.encoder_of(explained.document.id)
    likeness = nearest_to(project, explained.document.id, examples, progress) if has_embedding else {}
    likeness = likeness or _nearest_by_words(project, explained.document, examples)
    found = []
    alike = [each for each, cosine in likeness.items() if cosine > 0]
    for some in in_steps(alike, "Reading the nearest answers", progress, _DOCUMENTS_A_STEP):
        documents = project.documents.many(some)
        predictions = predictor.predict_encoded(predictor.encode(documents), attention=False)
        found += [
            Neighbour(each, likeness[each.id], made.suggestion.scores)
            for each, made in zip(documents, predictions, strict=True)
        ]
    return found


def strongest_pulls(
    tree: LabelTree, neighbours: list[Neighbour], label_id: int, rival_id: int | None, count: int
) -> list[Pull]:
    """Of those that people gave either label, or of all if there is no rival. The strongest either way comes first."""
    pulls = []
    signs = {label_id: 1} | ({rival_id: -1} if rival_id else {})
    for each in neighbours:
        if answer := GivenLabels.on(each.document, tree):
            given = tree.with_ancestors(answer.given)
            errors = [
                sign * ((label in given) - each.scores.get(label, 0))
                for label, sign in signs.items()
                if label not in answer.unknown
            ]
            if errors and not (rival_id and given.isdisjoint(signs)):
                pulls.append(Pull(each.document, each.likeness**2 * sum(errors)))
    return sorted(pulls, key=lambda each: -abs(each.strength))[:count]


def _nearest_by_words(project: Project, document: Document, among: list[int]) -> dict[int, float]:
    """For a model with its own word vectors, in a project that has no embeddings."""
    texts = project.documents.openings(among[-_MOST_COMPARED_BY_WORDS:], _CHARACTERS)
    if not (texts and WORD.search(document.text[:_CHARACTERS])):
        return {}
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectoriser = TfidfVectorizer(analyzer=lambda text: WORD.findall(text.casefold()), sublinear_tf=True)
    vectors = vectoriser.fit_transform([document.text[:_CHARACTERS], *texts.values()])
    cosines, ids = (vectors[1:] @ vectors[0].T).toarray()[:, 0], list(texts)
    return {ids[place]: float(cosines[place]) for place in np.argsort(-cosines)[:NEAREST]}
