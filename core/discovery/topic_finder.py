"""Proposing topics for a project's documents."""

import math
import random
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rubricator.core.analysis.clustering import (
    Assignment,
    centroids,
    cluster,
    group_clusters,
    neighbour_graph,
    smoothed,
)
from rubricator.core.analysis.phrases import Phrase
from rubricator.core.analysis.similarity import Vectors, centred, unit
from rubricator.core.discovery.corpus_map import DocumentMap, map_documents
from rubricator.core.discovery.naming import TopicNamer, choose_names
from rubricator.core.discovery.scopes import inside_label, unplaced
from rubricator.core.discovery.topic_draft import MOST_PHRASES, Scope, Topic, TopicDraft
from rubricator.core.project import Project
from rubricator.core.scoring.embedder import Embedder
from rubricator.core.util.errors import Remedy, RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

SAMPLE = 10_000
FEWEST_DOCUMENTS = 6
MOST_TOPICS = 500
_FEWEST_TO_GROUP = 4
_FIRST_SAMPLE = 500
_ALIKE = 0.85  # the length of the mean of their unit vectors


class NoTopics(RubricatorError):
    """The documents are too few or too alike. That is a finding, and no failure."""


def usual_topic_count(documents: int, scope: Scope) -> int:
    return min(max(round(math.sqrt(documents) * (0.3 if scope.under else 0.6)), 2), 50)


@dataclass(frozen=True)
class _Space:
    """Documents with equal vectors share a row, or they would be one another's only neighbours."""

    document_ids: tuple[int, ...]
    rows: Assignment  # each document's
    plain: Vectors
    smooth: Vectors

    def members(self, clusters: Assignment) -> list[tuple[int, ...]]:
        """Each cluster's documents, the most typical first and copies last."""
        typical = (self.plain * unit(centroids(self.plain, clusters))[clusters]).sum(1)[self.rows]
        is_copy = np.ones(len(self.rows), bool)
        is_copy[np.unique(self.rows, return_index=True)[1]] = False
        order = np.lexsort((-typical, is_copy))
        ids, of = np.array(self.document_ids)[order], clusters[self.rows][order]
        return [tuple(ids[of == each].tolist()) for each in range(clusters.max() + 1)]


class TopicFinder:
    """It keeps the last documents' neighbours, so that asking for more or fewer topics is quick."""

    def __init__(self, project: Project, embedder: Embedder) -> None:
        self.embedder = embedder
        self._project = project
        self._last: tuple[Sequence[int], _Space] | None = None

    def propose(
        self, scope: Scope, count: int | None = None, progress: Progress = silent, *, sample: int = SAMPLE
    ) -> TopicDraft:
        """With no `count`, it grows with the number of documents. Nothing but embeddings is stored."""
        if count is not None and not 1 <= count <= MOST_TOPICS:
            raise RubricatorError(f"Ask for 1 to {MOST_TOPICS} topics.")
        ids, sampled, total = self._documents(scope, sample, progress)
        if not self._last or self._last[0] != ids:
            self._last = ids, self._space(ids, progress, self._described(scope))
        space = self._last[1]
        count = count or usual_topic_count(len(space.plain), scope)
        if count > len(space.plain):
            raise RubricatorError(
                f"There are only {len(space.plain):,} different documents. Ask for fewer topics than that."
            )
        progress(Step("Clustering the documents"))
        clusters = cluster(space.smooth, count)
        members, centres = space.members(clusters), centroids(space.plain, clusters)
        namer = TopicNamer(self._project, self.embedder.encoder, members, progress)
        phrases = namer.phrases([[each] for each in range(count)], centres)
        names, groups = choose_names(phrases, (), "Topic"), [""] * count
        if count >= _FEWEST_TO_GROUP and not scope.under:
            grouping = group_clusters(centres, round(1.2 * math.sqrt(count)))
            within = [np.flatnonzero(grouping == each).tolist() for each in range(grouping.max() + 1)]
            offered = namer.phrases(within, centroids(unit(centres), grouping))
            group_names = choose_names(offered, names, "Group", broad=True)
            groups = [group_names[each] for each in grouping]
        topics = list(map(_topic, names, groups, phrases, members))
        sizes = {group: sum(len(each.document_ids) for each in topics if each.group == group) for group in groups}
        topics.sort(key=lambda topic: (-sizes[topic.group], topic.group, -len(topic.document_ids)))
        return TopicDraft(scope, tuple(topics), sampled, total)

    def sample_within(self, seconds: float, progress: Progress = silent) -> int:
        """Embeds the usual sample for about that long, and returns the size of the sample that is ready."""
        ids, deadline = self._project.documents.sample(SAMPLE), time.monotonic() + seconds
        for done in range(0, len(ids), _FIRST_SAMPLE):
            if done and time.monotonic() > deadline:
                return done
            self.embedder.vectors(
                ids[done : done + _FIRST_SAMPLE],
                lambda step, done=done: progress(Step(step.stage, done + step.done, len(ids))),  # type: ignore[misc]
            )
        return SAMPLE

    def lay_out(self, draft: TopicDraft, progress: Progress = silent) -> DocumentMap | None:
        ids = sorted(each for topic in draft.topics for each in topic.document_ids)
        shuffled = random.Random(0).sample(ids, len(ids))
        return map_documents(shuffled, lambda some: self.embedder.vectors(some, progress), progress)

    def split(self, draft: TopicDraft, topic: Topic, progress: Progress = silent) -> TopicDraft:
        """Into two."""
        space = self._space(topic.document_ids, progress, f"The topic {topic.name}")
        others, halves = [each for each in draft.topics if each != topic], cluster(space.smooth, 2)
        members = space.members(halves)
        namer = TopicNamer(
            self._project, self.embedder.encoder, [*members, *(t.document_ids for t in others)], progress
        )
        phrases = namer.phrases([[0], [1]], centroids(space.plain, halves))
        names = choose_names(phrases, [*draft.groups, *(each.name for each in others)], topic.name)
        return draft.replacing([topic], list(map(_topic, names, [topic.group] * 2, phrases, members)))

    def _documents(self, scope: Scope, most: int, progress: Progress) -> tuple[list[int], int, int]:
        """Those to cluster, how many were looked at, and how many that sample stands for."""
        documents = self._project.documents
        if not (total := documents.counts().documents):
            raise NoTopics("The project has no documents to find topics in. Import some.", remedy=Remedy.IMPORT)
        if scope.under:
            inside = inside_label(self._project, self._project.tree().require(scope.under).id, progress)
            chosen = random.Random(0).sample(inside, min(most, len(inside)))
            return chosen, len(chosen), len(inside)
        sample = documents.sample(most)
        return (
            unplaced(self._project, self.embedder, sample, progress) if scope.unplaced else sample,
            len(sample),
            total,
        )

    def _described(self, scope: Scope) -> str:
        if scope.under:
            return f"The label {self._project.tree().path(scope.under)}"
        return "" if scope.unplaced else "The project"

    def _space(self, document_ids: Sequence[int], progress: Progress, holder: str) -> _Space:
        """`holder` starts a sentence about these documents. It is empty for those that no label fits."""
        count = len(document_ids)
        if count < FEWEST_DOCUMENTS:
            held = f"{count or 'no'} document{'' if count == 1 else 's'}"
            if not (holder or count):
                raise NoTopics("Nothing new was found. Your labels seem to cover all the documents.")
            opening = f"{holder} has {held}" if holder else f"The labels fit all but {held}"
            raise NoTopics(f"{opening}. Finding topics takes at least {FEWEST_DOCUMENTS}.")
        by_id, first_rows = self.embedder.vectors(document_ids, progress), dict[bytes, int]()
        rows = np.array([first_rows.setdefault(vector.tobytes(), len(first_rows)) for vector in by_id.values()])
        vectors = np.array(list(by_id.values()))[np.unique(rows, return_index=True)[1]]
        if len(vectors) < FEWEST_DOCUMENTS or self._differ_only_in_numbers(document_ids, vectors):
            raise NoTopics(f"These {count:,} documents are too much alike to be divided into topics.")
        plain = centred(vectors)
        graph = neighbour_graph(plain, lambda done: progress(Step("Comparing documents", done, len(plain))))
        return _Space(tuple(by_id), rows, plain, unit(smoothed(plain, graph)))

    def _differ_only_in_numbers(self, document_ids: Sequence[int], vectors: Vectors) -> bool:
        if np.linalg.norm(vectors.mean(0)) < _ALIKE:
            return False
        openings = self._project.documents.openings(document_ids, 2000).values()
        return len({re.sub(r"[\d\W]+", " ", text.casefold()) for text in openings}) < FEWEST_DOCUMENTS


def _topic(name: str, group: str, phrases: Sequence[Phrase], document_ids: tuple[int, ...]) -> Topic:
    return Topic(name, group, tuple(each.written for each in phrases[:MOST_PHRASES]), document_ids)
