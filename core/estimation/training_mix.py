"""Where a model's examples came from. Its scores are calibrated to those documents, and to no others."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.domain.deciders import Status
from rubricator.core.domain.documents import State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.estimation.grouping import Breakdown, Groups, divide
from rubricator.core.estimation.label_matrices import group_sizes, label_columns, label_matrix
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.manifest import Manifest
from rubricator.core.project import Project
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.models import ModelInfo
from rubricator.core.util.errors import RubricatorError

_SHORTEST_RUN = 30  # of examples that follow one another, which no queue chose
_POOLING = 50  # documents; a smaller group is mostly taken to be answered as densely as its part
_UNEVEN = 0.15  # of the weight


@dataclass(frozen=True, eq=False)
class TrainingMix:
    ids: Ids  # all the project's documents
    examples: Ids
    copies: Ids  # that took the answer to another document, and are no further examples
    # The imports. Examples that were answered in the file's order, or came labelled, form a last part of their own.
    parts: Groups
    by_people: Any  # sparse [document ids, labels], without ancestors
    distinct_share: float  # of the examples; the others are copies that were answered one by one
    drift: NDArray[np.float64]  # by label: how far the model's mean score lies above that of its held-out fits

    @classmethod
    def of(cls, project: Project, model: ModelInfo, tree: LabelTree) -> "TrainingMix":
        ids, held_out = project.arrays.ids(*State), HeldOutScores.load(project.models_folder / model.id)
        is_example = np.isin(ids, held_out.examples if held_out else project.arrays.ids(State.REVIEWED))
        copies = project.arrays.having(Status.COPY)
        is_example &= ~np.isin(ids, copies)
        countable = held_out.countable[~np.isin(held_out.examples[held_out.rows], copies)] if held_out else ()
        parts, runs = divide(project, ids, Breakdown(by_import=True)), np.cumsum(~is_example)
        is_in_run = is_example & (np.bincount(runs, is_example)[runs] >= _SHORTEST_RUN)
        parts.of[ids[is_in_run]] = len(parts.names)
        return cls(
            ids,
            ids[is_example],
            copies,
            Groups([*parts.names, ""], parts.of),
            label_matrix(project.arrays.answers().among(ids), len(parts.of), tree),
            float(np.mean(countable)) if len(countable) else 1.0,
            _drift_by_label(project, model, held_out, tree),
        )

    def weights(self, groups: Groups | None = None) -> NDArray[np.float64]:
        """By document id, and summing to one: how densely its part, and its group, were answered."""
        weights, parts = np.zeros(len(self.parts.of)), self.parts
        rates = group_sizes(parts, self.examples) / group_sizes(parts, self.ids).clip(1)
        weights[self.ids] = rates[parts.of[self.ids]] if len(self.examples) else 1
        if groups and len(self.examples):
            expected, usual = np.bincount(groups.of[self.ids], weights[self.ids], len(groups.names)), weights.max()
            denser = (group_sizes(groups, self.examples) + _POOLING * usual) / (expected + _POOLING * usual)
            weights[self.ids] *= denser[groups.of[self.ids]]
        return np.asarray(weights / weights.sum())

    def is_uneven(self, groups: Groups) -> bool:
        """Whether people answered some of those groups far more densely than others of the same import."""
        return float(np.abs(self.weights(groups) - self.weights()).sum()) / 2 > _UNEVEN


def _drift_by_label(
    project: Project, model: ModelInfo, held_out: HeldOutScores | None, tree: LabelTree
) -> NDArray[np.float64]:
    found = np.zeros(len(tree) + 1)
    with suppress(RubricatorError):  # its stored scores outlive a damaged model
        if held_out and len(held_out.drift):
            outputs = Manifest.load(project.models_folder / model.id).outputs
            np.add.at(found, label_columns(np.array([each or 0 for each in outputs]), tree), held_out.drift)
    return found[:-1]
