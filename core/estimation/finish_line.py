"""How right the whole project would be if the model finished it now, and how many answers a goal would still take."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from rubricator.core.analysis.intervals import Estimate, Z
from rubricator.core.domain.deciders import LabelSource, Status
from rubricator.core.estimation.random_answers import FEWEST_RANDOM
from rubricator.core.estimation.recall import LabelRecall, weakest_labels
from rubricator.core.estimation.unfamiliar import NewFile
from rubricator.core.estimation.unlabelled_sample import FEWEST_ANSWERS, UnlabelledSample, sample_unlabelled
from rubricator.core.inference.tokens import Floats
from rubricator.core.project import Project
from rubricator.core.review.queues import RANDOM_EVERY
from rubricator.core.review.spot_check import SpotCheck, finished_spot_check, machine_labelled
from rubricator.core.scoring.scorer import Score
from rubricator.core.store.id_arrays import Ids
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, silent

GOAL = "goal"  # a setting
WEAKEST_NAMED = 3
_HISTORY = "estimates"  # a setting: for each model, its examples, the project's documents and the estimate
_HISTORY_KEPT = 300
_LEARNING_EXPONENT = 0.3  # a model's errors fall as this power of its answers
# Random answers judged models that had a quarter to all of this one's examples, so it may lack this share of errors.
_OUTGROWN = 1 - (5 / 8) ** _LEARNING_EXPONENT
_SHORTEST_PLATEAU, _FEWEST_ESTIMATES = 300, 4  # answers, and models
_STILL_CHECKED = 0.9  # of the labels that a spot check stands for; people may have answered the easiest since
_LEAST_GAIN = 0.1  # of the errors, while the answers doubled


@dataclass(frozen=True, eq=False)
class FinishLine:
    right: Estimate  # accuracy, or micro-F1 in a multi-label project
    basis: str  # "scores" or "spot-check"
    answers: int
    unfinished: int
    errors: Floats  # the share of all errors that each sampled document is expected to hold, the most first
    has_plateaued: bool = False
    has_machine_labels: bool = False
    is_rough: bool = False  # hardly any random answers correct the scores
    by_scores: int = 0  # documents that no spot check stands for
    is_complete: bool = True  # scoring more documents would not sharpen it
    weakest: Sequence[LabelRecall] = ()  # every label that has a figure
    unfamiliar: Sequence[NewFile] = ()

    @property
    def mostly_missed(self) -> list[LabelRecall]:
        return [each for each in self.weakest if each.may_be_mostly_missed]

    @property
    def unchecked_files(self) -> list[NewFile]:
        """Those that are unlike the answered documents, and have too few random answers of their own."""
        return [each for each in self.unfamiliar if each.answers_needed]

    def summary(self) -> dict[str, Any]:
        figures = {"right": self.right.value, "low": self.right.low, "high": self.right.high}
        return {name: round(value, 4) for name, value in figures.items()} | {
            "basis": self.basis,
            "weakest": [each.summary() for each in self.weakest[:WEAKEST_NAMED]],
            "unfamiliar": [{"file": each.name, "answers_needed": each.answers_needed} for each in self.unfamiliar],
        }

    def reaches(self, goal: float) -> bool:
        """A high figure is not enough, while nothing has checked it, or it hides a label that is mostly missed."""
        return self.right.value >= goal and not (self.is_rough or self.unchecked_files or self.mostly_missed)

    def answers_left(self, goal: float) -> int | None:
        """Roughly, by the default queue. Each answer corrects its own document, and teaches the model a little.

        None if the figure is high enough, and something else keeps the goal from being reached.
        """
        if self.right.value >= goal or not self.unfinished:
            return 0 if self.reaches(goal) else None
        more = np.unique(np.geomspace(1, self.unfinished, 200).round())
        hardest = more / self.unfinished * (1 - 1 / RANDOM_EVERY)
        corrected = np.interp(hardest, np.linspace(0, 1, len(self.errors) + 1), np.append(0, self.errors.cumsum()))
        left = (1 - corrected) * (1 - more / self.unfinished) / (1 - hardest)
        learned = (1 + more / self.answers) ** -(0 if self.has_plateaued else _LEARNING_EXPONENT)
        needed = int(more[((1 - self.right.value) * left * learned <= 1 - goal).argmax()])
        step = 10 if needed < 100 else 5 * 10 ** (len(str(needed)) - 2)
        return min(math.ceil(needed / step) * step, self.unfinished)


def finish_line(project: Project, score: Score | None = None, progress: Progress = silent) -> FinishLine | None:
    """None while there are too few answers to tell, and no spot check."""
    return finish_line_from(project, sample_for_estimate(project, score, progress))


def sample_for_estimate(project: Project, score: Score | None, progress: Progress) -> UnlabelledSample | None:
    """Nothing is scored while it is too early for an estimate."""
    return sample_unlabelled(project, score, progress) if has_evidence(project) else None


def has_evidence(project: Project) -> bool:
    return project.documents.counts().read >= FEWEST_ANSWERS or finished_spot_check(project) is not None


def finish_line_from(project: Project, sample: UnlabelledSample | None) -> FinishLine | None:
    """People's answers count as right, and every other document stands at its machine labels or its best guess.

    Nothing tells how right the labels are that were given in bulk, so they are left out.
    """
    counts, check = project.documents.counts(), finished_spot_check(project)
    unfinished = counts.unfinished
    if counts.documents and counts.of(LabelSource.PERSON) == counts.documents:
        return FinishLine(Estimate(1, 1, 1), "scores", counts.read, 0, np.zeros(0, np.float32))
    if sample is None or not has_evidence(project):
        return None
    read = project.arrays.having(Status.READ, but_not=Status.BULK)
    labels = project.arrays.answers().among(read).labels if not sample.single_label else ()
    answered = counts.of(LabelSource.PERSON) if sample.single_label else 2 * len(labels)
    final, unchecked = sample.final, np.ones(len(sample.ids), bool)
    checked, weight = np.zeros((3, 2)), sample.weight
    covered = int((machine_labelled(project) <= check.last_id).sum()) if check else 0
    if check and covered < _STILL_CHECKED * check.others:
        check = None
    if check:
        unchecked = ~(sample.machine_decided & (sample.ids <= check.last_id))
        checked, weight = _scaled_up(check, covered), (len(sample.population) - covered) / max(1, unchecked.sum())
    outcomes = [np.array(sample.outcomes(final, optimism)) for optimism in (0, -Z, Z)]
    right, wrong = (checked + weight * np.array([each[:, unchecked].sum(1) for each in outcomes])).T
    wholes = np.maximum(answered + right + wrong, 1e-9)
    value, low, high = (1 - wrong / wholes).tolist()
    errors = outcomes[0][1]
    noise = (
        Z * math.sqrt(_variance(errors[unchecked], sample.copies[unchecked], weight, sample.single_label)) / wholes[0]
    )
    unseen = sample.unseen_errors * weight * unchecked.sum() / counts.documents
    unseen += Z * _underrated_later_labels(sample, counts.having(Status.UNKNOWN)) / wholes[0]
    outgrown = _OUTGROWN * weight * float(errors[unchecked].sum()) / wholes[0]
    below, above = math.hypot(value - low, noise, unseen), math.hypot(high - value, noise) + outgrown
    found = Estimate(*map(float, (value, max(0, value - below), min(1, value + above))))
    shares = np.sort(errors)[::-1] / max(errors.sum(), 1e-9)
    basis, has_plateaued = "spot-check" if check else "scores", not check and _has_plateaued(project, sample, value)
    return FinishLine(
        found,
        basis,
        max(1, counts.read),
        unfinished,
        shares,
        has_plateaued,
        has_machine_labels=bool(counts.having(Status.MACHINE)),
        is_rough=not check and sample.random_answers < FEWEST_RANDOM,
        by_scores=round(weight * unchecked.sum()),
        is_complete=sample.is_complete,
        weakest=weakest_labels(sample),
        unfamiliar=[each for each in sample.unfamiliar if np.isin(sample.ids[unchecked], each.ids).any()],
    )


def _underrated_later_labels(sample: UnlabelledSample, partly_known: int) -> float:
    """Documents that were answered before a label existed may hold it as often as the others, whatever their scores."""
    if not sample.predates.any():
        return 0
    scores, documents = sample.weight * sample.scores, len(sample.mix.ids)
    earlier, scored = partly_known * sample.predates[sample.is_reviewed].mean(0), (scores * sample.predates).sum(0)
    share = (sample.mix.by_people.sum(0) + scores.sum(0) - scored) / (documents - earlier).clip(1)
    missed = (np.minimum(share * earlier, sample.weight * sample.predates.sum(0)) - scored).clip(0).sum()
    return float(missed + sample.weight * (sample.unclaimed @ sample.rivals).sum() / Z)


def _scaled_up(check: SpotCheck, documents: int) -> np.ndarray:
    """The right and the wrong among the labels that are left: as measured, at the least and at the most.

    Those that people have answered since are taken to have been right, so all the errors are still there.
    """
    found, size = check.figure_of_others, float(np.add(*check.sample_of_others).mean())
    wrong = [min(documents, check.others * (1 - each)) for each in (found.value, found.low, found.high)]
    return np.array([(size * (documents - each), size * each) for each in wrong])


def _variance(errors: Floats, copies: Ids, weight: float, single_label: bool) -> float:
    """Of the number of errors: from chance in each text, whose copies err together, and from scoring only a sample."""
    if not len(errors):
        return 0
    by_chance = errors * (1 - errors) if single_label else errors
    return float(weight * (by_chance @ copies) + weight * max(0, weight - 1) * len(errors) * errors.var())


def _has_plateaued(project: Project, sample: UnlabelledSample, right: float) -> bool:
    """Notes this model's estimate, and tells whether the errors hardly fell over the latter half of the answers."""
    examples, documents = sample.model.examples, project.documents.counts().documents
    saved = project.setting(_HISTORY) or []
    history = [each for each in saved if each[0] < examples and abs(each[1] - documents) <= documents / 10]
    if sample.machine_decided.any():  # they stay as they are, however much the model learns
        return False
    history = [*history[-_HISTORY_KEPT:], [examples, documents, round(right, 3)]]
    if history != saved:
        with suppress(RubricatorError):  # the estimate is worth more than its history
            project.remember(_HISTORY, history)
    answers, _, rights = np.array([each for each in history if 2 * each[0] >= examples]).T
    if len(answers) < _FEWEST_ESTIMATES or np.ptp(answers) < max(_SHORTEST_PLATEAU, examples / 3):
        return False
    return bool(np.polyfit(answers, rights, 1)[0] * examples / 2 < _LEAST_GAIN * (1 - rights.mean()))
