"""Proposing topics for a project's documents."""

import math
import random
import re
import time
from collections.abc import Sequence

import numpy as np

from rubricator.core.analysis.similarity import Vectors
from rubricator.core.discovery.corpus_map import DocumentMap, map_documents
from rubricator.core.discovery.naming import TopicNamer
from rubricator.core.discovery.passages import OPENING, one_passage_each, passages_of
from rubricator.core.discovery.scopes import inside_label, unplaced
from rubricator.core.discovery.topic_draft import Scope, Topic, TopicDraft, documents_in
from rubricator.core.discovery.topic_space import TopicSpace
from rubricator.core.project import Project
from rubricator.core.scoring.embedder import Embedder
from rubricator.core.util.errors import Remedy, RubricatorError
from rubricator.core.util.progress import Progress, Step, in_steps, silent

SAMPLE = 10_000
FEWEST_DOCUMENTS = 6
MOST_TOPICS = 500
_FIRST_SAMPLE = 500
_ALIKE = 0.85  # the length of the mean of their unit vectors


class NoTopics(RubricatorError):
    """The documents are too few or too alike. That is a finding, and no failure."""


def usual_topic_count(passages: int, scope: Scope) -> int:
    return min(max(round(math.sqrt(passages) * (0.3 if scope.under else 0.6)), 2), 50)


class TopicFinder:
    """It keeps the last documents' neighbours and the phrases' vectors, so that another number of topics is quick."""

    def __init__(self, project: Project, embedder: Embedder) -> None:
        self.embedder = embedder
        self._project = project
        self._last: tuple[Sequence[int], TopicSpace] | None = None
        self._phrase_vectors: dict[str, Vectors] = {}

    def propose(
        self, scope: Scope, count: int | None = None, progress: Progress = silent, *, sample: int = SAMPLE
    ) -> TopicDraft:
        """With no `count`, it grows with the number of different passages. Nothing but embeddings is stored."""
        if count is not None and not 1 <= count <= MOST_TOPICS:
            raise RubricatorError(f"Ask for 1 to {MOST_TOPICS} topics.")
        ids, sampled, total = self._documents(scope, sample, progress)
        if not self._last or self._last[0] != ids:
            self._last = ids, self._space(ids, progress, self._described(scope))
        space = self._last[1]
        count = count or min(usual_topic_count(len(space.texts), scope), space.different)
        if count > space.different:
            raise RubricatorError(
                f"The documents say only {space.different:,} different things. Ask for fewer topics than that."
            )
        progress(Step("Clustering the documents"))
        clusters = space.clusters(count)
        namer = self._namer(space, [each.texts for each in clusters], progress)
        names, phrases = namer.name_topics(clusters, (), "Topic")
        groups = [""] * count if scope.under else namer.name_groups(clusters, names)
        topics = [
            Topic(name, group, own, each.document_ids, each.second_ids)
            for name, group, own, each in zip(names, groups, phrases, clusters, strict=True)
        ]
        sizes = {group: len(documents_in(each for each in topics if each.group == group)) for group in set(groups)}
        topics.sort(key=lambda topic: (not topic.group, -sizes[topic.group], topic.group, -len(topic.document_ids)))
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
        ids = sorted(documents_in(draft.topics))
        shuffled = random.Random(0).sample(ids, len(ids))
        return map_documents(shuffled, lambda some: self.embedder.vectors(some, progress), progress)

    def split(self, draft: TopicDraft, topic: Topic, progress: Progress = silent) -> TopicDraft:
        """Into two, which share no document."""
        space = self._space(topic.document_ids, progress, f"The topic {topic.name}", is_one_topic=True)
        others, halves = [each for each in draft.topics if each != topic], space.clusters(2)
        elsewhere = sorted(set(documents_in(others)) - set(topic.document_ids))
        background = list(dict.fromkeys(self._project.documents.openings(elsewhere, OPENING).values()))
        namer = self._namer(space, [*(each.texts for each in halves), background], progress)
        names, phrases = namer.name_topics(halves, [*draft.groups, *(each.name for each in others)], topic.name)
        second = set(topic.second_ids)
        made = [
            Topic(name, topic.group, own, half.document_ids, tuple(filter(second.__contains__, half.document_ids)))
            for name, own, half in zip(names, phrases, halves, strict=True)
        ]
        return draft.replacing([topic], made)

    def _namer(self, space: TopicSpace, texts: Sequence[Sequence[str]], progress: Progress) -> TopicNamer:
        return TopicNamer(self._encode_phrases, space.languages, texts, space.mean, progress)

    def _encode_phrases(self, phrases: list[str], progress: Progress) -> list[Vectors]:
        known = self._phrase_vectors
        for some in in_steps([each for each in phrases if each not in known], "Naming the topics", progress, 100):
            known |= {text: each.vector for text, each in zip(some, self.embedder.encoder.encode(some), strict=True)}
        return [known[each] for each in phrases]

    def _documents(self, scope: Scope, most: int, progress: Progress) -> tuple[list[int], int, int]:
        """Those to cluster, how many were looked at, and how many that sample stands for."""
        documents = self._project.documents
        if not (total := documents.counts().documents):
            raise NoTopics("There are no documents to find topics in. Import some.", remedy=Remedy.IMPORT)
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

    def _space(
        self, document_ids: Sequence[int], progress: Progress, holder: str, *, is_one_topic: bool = False
    ) -> TopicSpace:
        """`holder` starts a sentence about these documents. It is empty for those that no label fits."""
        count = len(document_ids)
        if count < FEWEST_DOCUMENTS:
            held = f"{count or 'no'} document{'' if count == 1 else 's'}"
            if not (holder or count):
                raise NoTopics("Nothing new was found. Your labels seem to cover all the documents.")
            opening = f"{holder} has {held}" if holder else f"The labels fit all but {held}"
            raise NoTopics(f"{opening}. Finding topics takes at least {FEWEST_DOCUMENTS}.")
        passages = passages_of(self._project, self.embedder, self.embedder.vectors(document_ids, progress), progress)
        space = passages and TopicSpace(one_passage_each(passages) if is_one_topic else passages, progress)
        if not space or space.different < FEWEST_DOCUMENTS or self._differ_only_in_numbers(document_ids, space):
            raise NoTopics(f"These {count:,} documents are too much alike to be divided into topics.")
        return space

    def _differ_only_in_numbers(self, document_ids: Sequence[int], space: TopicSpace) -> bool:
        if np.linalg.norm(space.mean) < _ALIKE:
            return False
        openings = self._project.documents.openings(document_ids, 2000).values()
        return len({re.sub(r"[\d\W]+", " ", text.casefold()) for text in openings}) < FEWEST_DOCUMENTS
