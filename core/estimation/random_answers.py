"""What the answers that were drawn at random say of a model's scores."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from rubricator.core.analysis.quality import FEWEST_DOCUMENTS, HeldOutExample
from rubricator.core.analysis.recalibration import Shift, fit_shift, fit_slope
from rubricator.core.domain.labels import LabelTree
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.project import Project
from rubricator.core.review.spot_check import finished_spot_check
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.held_out import examples_of, held_out_examples, without_copies
from rubricator.core.util.progress import Progress

FEWEST_RANDOM = 8  # for more than a rough estimate
_LATEST_ANSWERS = 5000
# Deviations in log-odds: how far a calibrated model is usually off, and how far one retrain moves that.
_USUAL_SHIFT, _RETRAINING_NOISE = 0.25, 0.2
# A weak model's last fit is surer than the held-out fits that calibrated it. These go with its share of errors: how far
# the slope of its log-odds is usually off, and how far they are too high.
_USUAL_SLOPE, _OVERCONFIDENCE = 0.6, 0.3
_WEAK = 0.3  # a share of errors, below which both fade out
_UNCHECKED_SHIFT = 0.8  # and how much further, if no answer was drawn at random; batches bring the easy documents


@dataclass(frozen=True)
class JudgedSuggestion:
    suggested: list[tuple[float, bool]]  # each suggested label's score, and whether the person gave it
    has_label: bool


@dataclass(frozen=True)
class RandomAnswers:
    judged: dict[int, JudgedSuggestion]  # by document
    examples: list[HeldOutExample]  # those that the model has not learned from, with all their scores
    held_out: list[HeldOutExample]  # all that its training held out, at random or not

    @classmethod
    def of(cls, project: Project, model: ModelInfo, tree: LabelTree, progress: Progress) -> "RandomAnswers":
        """The score that was on screen for a random answer is the better evidence: it came from a model on all the
        answers until then, where a held-out score comes from one on fewer, and exists for only some."""
        held_out = held_out_examples(project, model, progress=progress, since=False)
        checked = _spot_checked(project, model, held_out)
        examples = checked or [example for example in held_out if example.is_random_sample]
        judged = {example.document_id: _judged(example, tree) for example in examples}
        if not checked:
            judged |= _shown_at_random(project, model, tree)
            judged = {each: judged[each] for each in without_copies(project, list(judged))}
        return cls(judged, examples, held_out)

    def without(self, document_ids: Collection[int]) -> "RandomAnswers":
        judged = {each: said for each, said in self.judged.items() if each not in document_ids}
        return RandomAnswers(
            judged, [example for example in self.examples if example.document_id not in document_ids], self.held_out
        )

    def corrections(self, model: ModelInfo, tree: LabelTree, single_label: bool, doubt: float) -> tuple[Shift, Shift]:
        """For the labels that the model suggests, and for the others. `doubt` is its share of errors by its scores."""
        leaves = {label.id for label in tree if tree.is_leaf(label.id)}
        others = [
            (example.suggestion.scores.get(each, 0), each in example.given)
            for example in (() if single_label else self.examples)
            for each in leaves - example.suggested - example.unknown
        ]
        usual, weakness = _USUAL_SHIFT + (1 + model.examples) ** -0.5, doubt * min(1, doubt / _WEAK)
        unchecked = _UNCHECKED_SHIFT * max(0, 1 - len(self.judged) / FEWEST_RANDOM)
        held_out = [each for example in self.held_out[:_LATEST_ANSWERS] for each in _judged(example, tree).suggested]
        slope = fit_slope([each for each, _ in held_out], [each for _, each in held_out], _USUAL_SLOPE * weakness)

        def fit(judged: list[tuple[float, bool]], prior: Shift) -> Shift:
            scores, happened = np.array(judged).reshape(-1, 2).T
            found = fit_shift(scores, happened, prior)
            return replace(found, deviation=math.hypot(found.deviation, _RETRAINING_NOISE, unchecked))

        suggested = [each for said in self.judged.values() for each in said.suggested]
        return fit(suggested, Shift(-_OVERCONFIDENCE * weakness, usual, slope)), fit(others, Shift(0, usual))


def _judged(example: HeldOutExample, tree: LabelTree) -> JudgedSuggestion:
    given = tree.with_ancestors(example.given)
    return JudgedSuggestion(
        [(example.suggestion.scores[each], each in given) for each in example.suggested], bool(given)
    )


def _spot_checked(project: Project, model: ModelInfo, held_out: list[HeldOutExample]) -> list[HeldOutExample]:
    """A spot check's examples, if there are enough. It is the best sample of the documents that are left."""
    check = finished_spot_check(project)
    if not (check and (scores := HeldOutScores.load(project.models_folder / model.id))):
        return []
    stored = project.models.suggestions(sorted(check.drawn.keys() - set(scores.examples.tolist())))
    checked = [example for example in held_out if example.document_id in check.drawn]
    checked += examples_of(project, {each: made for each, made in stored.items() if made.model_id == model.id})
    return checked if len(checked) >= FEWEST_DOCUMENTS else []


def _shown_at_random(project: Project, model: ModelInfo, tree: LabelTree) -> dict[int, JudgedSuggestion]:
    """By document, what this model or a similar one showed."""
    alike = {model.id} | {
        each.id
        for each in project.models.all()
        if each.recipe == model.recipe == "quick" and each.head == model.head and 4 * each.examples > model.examples
    }
    shown = {
        each: said
        for each, said in project.documents.first_shown(_LATEST_ANSWERS).items()
        if said.get("model") in alike
    }
    return {
        each: JudgedSuggestion(
            [
                (score, label_id in tree.with_ancestors(review.yes))
                for label_id, score in zip(shown[each]["labels"], shown[each]["scores"], strict=True)
                if label_id in tree and review.decides(label_id, tree)
            ],
            bool(review.yes),
        )
        for each, review in project.documents.reviews(list(shown), deleted_too=True).items()
        if review.is_random_sample()
    }
