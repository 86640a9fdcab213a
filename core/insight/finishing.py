"""Letting the model label the rest, at a precision that the evidence can promise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rubricator.core.analysis.quality import Case
from rubricator.core.analysis.threshold import Sample
from rubricator.core.documents import State
from rubricator.core.errors import RubricatorError
from rubricator.core.insight.cases import held_out_cases
from rubricator.core.insight.versions import activate
from rubricator.core.labels import LabelTree
from rubricator.core.progress import Progress, Step, silent
from rubricator.core.project import Project
from rubricator.core.scoring import score_backlog
from rubricator.core.store.database import chunks
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.process import TrainerProcess
from rubricator.core.training.retrain import thorough_model


@dataclass(frozen=True)
class Bargain:
    precision: float
    threshold: float | None  # None: the evidence does not bear that precision out
    accepted: dict[int, tuple[int, ...]]  # each document's labels
    remaining: int
    more_needed: int | None  # random documents to review, where that would probably help

    @property
    def advice(self) -> str:
        if self.threshold is not None:
            return ""
        if self.more_needed:
            return (
                f"The evidence is too thin to promise {100 * self.precision:g}%. Review about {self.more_needed:,} "
                "more documents drawn at random."
            )
        return (
            f"Even its surest suggestions are not right {100 * self.precision:g}% of the time. Label more, "
            "or ask for less."
        )


@dataclass(frozen=True)
class Outlook:
    """What the active model could accept, at any precision."""

    model: ModelInfo
    sample: Sample
    waiting: dict[int, tuple[float, tuple[int, ...]]]  # unseen documents with a suggestion: its confidence and labels
    unreviewed: int

    def at(self, precision: float) -> Bargain:
        if not 0 < precision < 1:
            raise RubricatorError("A precision lies between 0 and 1, such as 0.95. No evidence can promise 100%.")
        threshold = self.sample.threshold(precision)
        if threshold is None:
            return Bargain(precision, None, {}, self.unreviewed, self.sample.more_needed(precision))
        accepted = {each: labels for each, (confidence, labels) in self.waiting.items() if confidence >= threshold}
        return Bargain(precision, threshold, accepted, self.unreviewed - len(accepted), None)


def look_ahead(project: Project, trainer: TrainerProcess, progress: Progress = silent) -> Outlook:
    """A quick model is first replaced by a thorough one on today's answers. One that took long to train is kept."""
    model = project.models.active()
    if model is None or model.recipe == "quick":
        activate(project, model := thorough_model(project, trainer, progress))
    score_backlog(project, progress)
    unseen, waiting = project.documents.ids(State.UNSEEN), {}
    for number, some in enumerate(chunks(unseen)):
        progress(Step("Reading the suggestions", number * len(some), len(unseen)))
        for each, made in project.models.suggestions(some).items():
            if made.confidence is not None and made.model_id == model.id:
                waiting[each] = (made.confidence, made.labels)
    counts = project.documents.counts()
    sample = sample_of(held_out_cases(project, model, progress=progress), project.tree())
    return Outlook(model, sample, waiting, counts.documents - counts.reviewed)


def sample_of(cases: Sequence[Case], tree: LabelTree) -> Sample:
    """A suggestion counts as right if every label in it is. Labels that it misses are not part of the promise."""
    judged = [
        case
        for case in cases
        if case.fair and case.suggestion.labels and not case.unknown.intersection(case.suggestion.labels)
    ]
    confidences = np.array([case.suggestion.confidence for case in judged], float)
    return Sample(confidences, np.array([case.suggested <= tree.with_ancestors(case.given) for case in judged], bool))


def accept(project: Project, bargain: Bargain, progress: Progress = silent) -> None:
    """One journal entry. It replaces earlier machine labels, so that the promise holds for all that there are."""
    if bargain.threshold is not None:
        project.bulk.replace_machine_labels(bargain.accepted, f"{100 * bargain.precision:g}%", progress)
