"""Letting the model label the rest, at a precision that the evidence can promise."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.precision_threshold import ThresholdSample, like_the_rest
from rubricator.core.analysis.quality import HeldOutExample
from rubricator.core.domain.documents import State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.estimation.unfamiliar import NewFile, shuffled, unfamiliar_files
from rubricator.core.formats.headings import listed
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.project import Project
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.base_model import UNKNOWN_TEXTS, inherited
from rubricator.core.training.held_out import held_out_examples
from rubricator.core.training.retrain import cross_validated_model
from rubricator.core.training.versions import is_clearly_worse
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, in_steps, silent


@dataclass(frozen=True)
class AutolabelPlan:
    precision: float
    threshold: float | None  # None: that precision cannot be confirmed
    accepted: dict[int, tuple[int, ...]]  # each document's labels
    remaining: int
    more_needed: int | None  # random documents to review, where that would probably help
    newest_label_id: int | None = None  # the newest label that the model knows
    unchecked_files: Sequence[NewFile] = ()  # whose documents it leaves out

    @property
    def left_out(self) -> str:
        names = listed([each.name for each in self.unchecked_files])
        return (
            f"The documents of {names} are left out. They are unlike the answered ones, so a proof for them takes "
            "random answers of their own."
        ) * bool(self.unchecked_files)

    @property
    def advice(self) -> str:
        if self.threshold is not None:
            return ""
        wanted = f"{100 * self.precision:g}%"
        if self.more_needed:
            return (
                f"There are too few reviewed documents to confirm a precision of {wanted}. "
                f"Review about {self.more_needed:,} more, drawn at random."
            )
        if not self.remaining:
            return "No document is left to label."
        return f"The model cannot be shown to reach a precision of {wanted}. Review more, or ask for a lower precision."


@dataclass(frozen=True)
class PrecisionCurve:
    """What the active model could accept, at any precision."""

    model: ModelInfo
    sample: ThresholdSample
    waiting: dict[int, tuple[float, tuple[int, ...]]]  # unseen documents with a suggestion: its confidence and labels
    unreviewed: int
    unchecked_files: Sequence[NewFile] = ()

    def at(self, precision: float) -> AutolabelPlan:
        if not 0 < precision < 1:
            raise RubricatorError("A precision lies between 0 and 1, such as 0.95. No evidence can promise 100%.")
        threshold = self.sample.threshold(precision)
        if threshold is None:
            more = self.sample.more_needed(precision)
            more = min(more or 0, self.unreviewed) or None
            return AutolabelPlan(precision, None, {}, self.unreviewed, more, None, self.unchecked_files)
        accepted = {each: labels for each, (confidence, labels) in self.waiting.items() if confidence >= threshold}
        remaining, newest_label_id = self.unreviewed - len(accepted), max(self.model.label_ids)
        return AutolabelPlan(precision, threshold, accepted, remaining, None, newest_label_id, self.unchecked_files)


def precision_curve(
    project: Project, trainer: TrainerProcess, progress: Progress = silent, *, activate: bool = True
) -> PrecisionCurve:
    """In place of a quick model it takes a cross-validated one on today's answers, unless that is clearly worse.

    With `activate`, that one becomes the active model, unless someone chose another while it trained.
    """
    model = before = project.models.active()
    if model and not inherited(project, model).is_complete:
        raise RubricatorError(f"No precision can be proved. {UNKNOWN_TEXTS}")
    if model is None or model.recipe == "quick":
        cross_validated = cross_validated_model(project, trainer, progress)
        if model is None or not is_clearly_worse(project, cross_validated, than=model):
            model = cross_validated
            if activate:
                project.models.replace_active(before, model)
    elif HeldOutScores.load(project.models_folder / model.id) is None:
        raise RubricatorError(
            f"Model {model.number} has no held-out scores, so its precision is unknown. Train it again."
        )
    score_backlog(project, progress, model=model)
    unseen, waiting = project.documents.ids(State.UNSEEN), {}
    for some in in_steps(unseen, "Reading the suggestions", progress):
        for each, made in project.models.suggestions(some).items():
            if made.confidence is not None and made.model_id == model.id:
                waiting[each] = (made.confidence, made.labels)
    counts = project.documents.counts()
    sampled = [example for example in held_out_examples(project, model, progress=progress) if example.is_random_sample]
    # Nothing can be promised of a label that most of those answers did not decide.
    undecided = {
        each
        for each, count in Counter(label for example in sampled for label in example.unknown).items()
        if 2 * count > len(sampled)
    }
    waiting = {each: said for each, said in waiting.items() if undecided.isdisjoint(said[1])}
    files = unfamiliar_files(project, model, None, progress)
    for file in files:
        inside = set(file.ids.tolist())
        if file.answers_needed:
            waiting = {each: said for each, said in waiting.items() if each not in inside}
        sampled = _in_proportion(sampled, inside, len(inside & waiting.keys()) / max(1, len(waiting)))
    sample = sample_of(sampled, project.tree(), np.array([confidence for confidence, _ in waiting.values()]))
    return PrecisionCurve(model, sample, waiting, counts.unfinished, [each for each in files if each.answers_needed])


def _in_proportion(examples: Sequence[HeldOutExample], inside: set[int], share: float) -> list[HeldOutExample]:
    """So few of the others that those of an unfamiliar file are at least its share of the documents to label."""
    own, others = (
        [example for example in examples if (example.document_id in inside) is side] for side in (True, False)
    )
    if not share:
        return others
    kept = shuffled(np.array([example.document_id for example in others], np.int64), len(others))
    kept_ids = set(kept[: round(len(own) * (1 - share) / share)].tolist())
    return own + [example for example in others if example.document_id in kept_ids]


def sample_of(examples: Sequence[HeldOutExample], tree: LabelTree, rest: NDArray[np.float64]) -> ThresholdSample:
    """A suggestion counts as right if every label in it is. Labels that it misses are not part of the promise."""
    judged = [
        example
        for example in examples
        if example.suggestion.labels and not example.unknown.intersection(example.suggestion.labels)
    ]
    confidences = np.array([example.suggestion.confidence for example in judged], float)
    right = np.array([example.suggested <= tree.with_ancestors(example.given) for example in judged], bool)
    kept = like_the_rest(confidences, rest)
    return ThresholdSample(confidences[kept], right[kept], rest)


def apply_plan(project: Project, plan: AutolabelPlan, progress: Progress = silent) -> None:
    """One journal entry. It replaces earlier machine labels, so that the promise holds for all that there are."""
    if plan.threshold is not None:
        project.bulk.replace_machine_labels(
            plan.accepted, f"{100 * plan.precision:g}%", progress, newest_label_id=plan.newest_label_id
        )
