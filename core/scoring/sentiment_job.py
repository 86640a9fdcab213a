"""Giving a whole project its sentiments in one go, for commands and scripts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rubricator.core.domain.sentiment import SENTIMENTS
from rubricator.core.project import Project
from rubricator.core.scoring.project_encoder import project_encoder
from rubricator.core.scoring.project_reader import choose_reader
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.scoring.sentiment_scorer import SentimentScorer, Walked
from rubricator.core.store.sentiments import SENTIMENT_ON
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

_STEP_SECONDS = 2


@dataclass(frozen=True)
class SentimentReport:
    """It counts the labels of documents."""

    labels: int
    read: int  # in this run
    by_people: int
    by_machine: int
    sentiments: dict[str, int]  # people's and the machine's together
    note: str  # why the machine learns from answers alone, if it does

    def summary(self) -> dict[str, Any]:
        return vars(self) | {"note": self.note or None}


def open_scorer(project: Project, progress: Progress = silent) -> tuple[SentimentScorer, str]:
    """With the note on its reader. It turns sentiment on, and has learned from people's sentiments so far."""
    if not (project.tree() and project.documents.counts().documents):
        raise RubricatorError(f"A sentiment belongs to a label of a document. Give {project.name} some of both first.")
    chosen = choose_reader(project, lambda: project_encoder(project, progress), progress)
    project.set_setting(SENTIMENT_ON, True)
    scorer = SentimentScorer(project, chosen.reader)
    scorer.learn()
    return scorer, chosen.note


def score_sentiments(project: Project, progress: Progress = silent) -> SentimentReport:
    """What was read stays if it is stopped, and the next run goes on from there."""
    (scorer, note), total = open_scorer(project, progress), project.documents.counts().documents
    if project.models.active():
        score_backlog(project, progress, project.arrays.unfinished().tolist())

    def walk(stage: str, steps: Iterator[Walked]) -> int:
        read = 0
        for step in steps:
            progress(Step(stage, min(step.documents, total), total))
            read += step.read
        return read

    read = walk("Reading sentiments", scorer.backlog(_STEP_SECONDS))
    progress(Step("Learning from people's sentiments"))
    if scorer.learn():
        walk("Updating sentiments", scorer.update_chances())
    arrays = project.sentiments.arrays()
    said = np.where(arrays.given < 0, arrays.by_machine, arrays.given)
    counts = {each.value: int((said == place).sum()) for place, each in enumerate(SENTIMENTS)}
    by_people = int((arrays.given >= 0).sum())
    return SentimentReport(len(arrays), read, by_people, sum(counts.values()) - by_people, counts, note)
