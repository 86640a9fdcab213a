"""Two models on the documents that neither was fitted on: as a whole, and label by label."""

from dataclasses import dataclass

import numpy as np

from rubricator.core.analysis.intervals import Estimate, holm, sign_test_p
from rubricator.core.analysis.quality import HeldOutExample, by_label
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.evaluation.explaining import OpenModel
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.held_out import held_out_examples
from rubricator.core.training.versions import ModelComparison
from rubricator.core.util.progress import Progress, silent

SIGNIFICANCE = 0.05
_FEWEST_DIFFERING = 6  # documents; with fewer, no outcome is significant, and a test would only weaken the others


@dataclass(frozen=True)
class LabelDifference:
    label_id: int
    f1: tuple[Estimate | None, Estimate | None]  # of each model
    first_only: list[int]  # the documents in which only the first model decides this label rightly
    second_only: list[int]
    p: float | None  # of the exact McNemar test, with Holm's correction. None if too few documents differ

    @property
    def is_clear(self) -> bool:
        return self.p is not None and self.p < SIGNIFICANCE


@dataclass(frozen=True)
class Comparison:
    models: tuple[ModelInfo, ModelInfo]
    tree: LabelTree
    overall: ModelComparison
    labels: list[LabelDifference]  # the leaves that either model got wrong or right somewhere; the clearest first
    suggestions: tuple[dict[int, Suggestion], dict[int, Suggestion]]  # those that were compared


def compare_models(
    project: Project, open_model: OpenModel, first: ModelInfo, second: ModelInfo, progress: Progress = silent
) -> Comparison:
    one, other = (held_out_examples(project, each, open_model(each), progress) for each in (first, second))
    shared, tree = {each.document_id for each in one} & {each.document_id for each in other}, project.tree()
    one, other = ([each for each in own if each.document_id in shared] for own in (one, other))
    made, other_made = ({each.document_id: each.suggestion for each in own} for own in (one, other))
    return Comparison(
        (first, second), tree, ModelComparison.of(one, other), label_differences(one, other, tree), (made, other_made)
    )


def label_differences(one: list[HeldOutExample], other: list[HeldOutExample], tree: LabelTree) -> list[LabelDifference]:
    """Both lists are of the same documents."""
    first, second = by_label(one, tree), by_label(other, tree)
    leaves = [
        each.id
        for each in tree
        if tree.is_leaf(each.id) and (first[each.id].support or first[each.id].suggested or second[each.id].suggested)
    ]
    wrong = [[set(own[each].extra + own[each].missed) for own in (first, second)] for each in leaves]
    only = [(sorted(others - own), sorted(own - others)) for own, others in wrong]
    tested = {
        each: sorted(map(len, own))
        for each, own in zip(leaves, only, strict=True)
        if sum(map(len, own)) >= _FEWEST_DIFFERING
    }
    corrected = holm(np.array([min(1.0, 2 * sign_test_p(*counts)) for counts in tested.values()]))
    chances = dict(zip(tested, corrected.tolist(), strict=True))
    found = (
        LabelDifference(each, (first[each].f1, second[each].f1), *documents, chances.get(each))
        for each, documents in zip(leaves, only, strict=True)
    )
    return sorted(
        found, key=lambda each: (chances.get(each.label_id, 2), -abs(len(each.first_only) - len(each.second_only)))
    )
