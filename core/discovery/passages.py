"""The passages that are clustered: the clauses of short comments, or else whole documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from rubricator.core.analysis.similarity import Vectors
from rubricator.core.domain.clauses import clause_starts
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.inference.tokens import EncodedText
from rubricator.core.project import Project
from rubricator.core.scoring.embedder import Embedder
from rubricator.core.util.progress import Progress, in_steps

OPENING = 500  # characters of a whole document, in which its phrases are sought
_LONGEST_COMMENT = 400  # a median; the clauses of articles would be sorted by their style
_TEXTS_A_STEP = 100


@dataclass(frozen=True)
class Passage:
    document_id: int
    text: str
    vector: Vectors


def passages_of(project: Project, embedder: Embedder, vectors: dict[int, Vectors], progress: Progress) -> list[Passage]:
    """Of the documents that have those vectors. A document that may take only one label is never cut."""
    openings = project.documents.openings(list(vectors), OPENING)
    clauses: dict[int, list[Passage]] = {}
    if not project.single_label and median(map(len, set(openings.values()) or [""])) <= _LONGEST_COMMENT:
        cache = StateCache(project.cache_folder, embedder.encoder, project.cache_limit)
        for some in in_steps(list(openings), "Reading clauses", progress, _TEXTS_A_STEP):
            texts = project.documents.texts(some)
            starts = {each: found for each, text in texts.items() if (found := clause_starts(text))}
            for each, encoded in zip(starts, cache.encode([texts[each] for each in starts]), strict=True):
                clauses[each] = _clauses(each, texts[each], starts[each], encoded)
    return [one for each, text in openings.items() for one in clauses.get(each) or [Passage(each, text, vectors[each])]]


def _clauses(document_id: int, text: str, starts: Sequence[int], encoded: EncodedText) -> list[Passage]:
    """A clause's vector is the mean of its tokens' states. That keeps its context, and needs no second encoding."""
    return [
        Passage(document_id, text[start:end][:OPENING], vector)
        for (start, end), vector in zip(pairwise([0, *starts, len(text)]), encoded.clause_vectors(starts), strict=True)
        if vector.any()
    ]


def one_passage_each(passages: Sequence[Passage]) -> list[Passage]:
    """Each document's passage that is most like the other documents', which is why they are in one topic."""
    by_document: dict[int, list[Passage]] = {}
    for each in passages:
        by_document.setdefault(each.document_id, []).append(each)
    centre = np.mean([np.mean([each.vector for each in own], 0) for own in by_document.values()], 0)
    return [max(own, key=lambda each: float(each.vector @ centre)) for own in by_document.values()]
