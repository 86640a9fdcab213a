"""Decisions that are probably wrong."""

from dataclasses import dataclass

import numpy as np

from rubricator.core.analysis.label_noise import mistake_chances
from rubricator.core.analysis.quality import Case
from rubricator.core.analysis.similarity import Vectors
from rubricator.core.documents import Origin, State
from rubricator.core.errors import RubricatorError
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.labels import LabelTree
from rubricator.core.progress import Progress, Step, silent
from rubricator.core.project import Project
from rubricator.core.trainer_process import TrainerProcess
from rubricator.core.training.cases import held_out_suggestions
from rubricator.core.training.retrain import thorough_model

FEWEST_REVIEWED = 10
_NEAR_COPY = 0.97  # a cosine
_LEAST_SCORE = 0.5
_ROWS_A_STEP = 500


@dataclass(frozen=True)
class Suspect:
    document_id: int
    given: tuple[int, ...]
    suggested: tuple[int, ...]
    score: float  # the chance that the answer is wrong
    twin_id: int | None = None  # a near-copy with other labels, which are then the suggested ones


def find_suspects(project: Project, trainer: TrainerProcess, progress: Progress = silent) -> list[Suspect]:
    """Those that are likelier wrong than right, worst first. None of them has been checked by a person."""
    reviewed = project.documents.counts().reviewed
    if reviewed < FEWEST_REVIEWED:
        raise RubricatorError(f"Finding mistakes needs {FEWEST_REVIEWED} reviewed documents, and there are {reviewed}.")
    model = thorough_model(project, trainer, progress)
    held_out, tree, single_label = (
        HeldOutScores.load(project.models_folder / model.id),
        project.tree(),
        project.single_label,
    )
    assert held_out
    ids = held_out.examples[held_out.rows]
    suggestions, reviews = (
        held_out_suggestions(project, model, ids, held_out.scores),
        project.documents.reviews(ids.tolist()),
    )
    kept = [each in reviews and reviews[each].state is State.REVIEWED for each in ids.tolist()]
    cases = [
        Case(each, tree.most_specific(reviews[each].yes), reviews[each].unknown_labels(tree), suggestions[each])
        for each in ids[kept].tolist()
    ]
    uncertainties = _mistake_chances(cases, tree, single_label)
    found = {
        case.document_id: Suspect(
            case.document_id,
            tuple(sorted(case.given)),
            tuple(each for each in case.suggestion.labels if each in case.suggested),
            uncertainty,
        )
        for case, uncertainty in zip(cases, uncertainties, strict=True)
        if not case.is_right and uncertainty > _LEAST_SCORE
    }
    for one, other in _near_copies(held_out.vectors[held_out.rows][kept], cases, progress):
        checked = [reviews[cases[each].document_id].origin is Origin.CHECKED for each in (one, other)]
        if checked[1] or (uncertainties[one], one) > (
            uncertainties[other],
            other,
        ):  # of the two, the less likely answer
            case, twin = cases[one], cases[other]
            score = max(uncertainties[one], _LEAST_SCORE)  # one of the two is wrong
            found[case.document_id] = Suspect(
                case.document_id, tuple(sorted(case.given)), tuple(sorted(twin.given)), score, twin.document_id
            )
    open_ones = (each for each in found.values() if reviews[each.document_id].origin is not Origin.CHECKED)
    return sorted(open_ones, key=lambda each: (-each.score, each.document_id))


def _mistake_chances(cases: list[Case], tree: LabelTree, single_label: bool) -> list[float]:
    """An answer that stops at a parent agrees with any leaf under it. A last column stands for no leaf at all."""
    leaves = [label.id for label in tree if tree.is_leaf(label.id)]
    scores = np.zeros((len(cases), len(leaves) + single_label))
    given, decided = np.zeros(scores.shape, bool), np.ones(scores.shape, bool)
    for row, case in enumerate(cases):
        scores[row, : len(leaves)] = [case.suggestion.scores.get(each, 0) for each in leaves]
        implied = frozenset().union(*map(tree.branch, case.given))
        agreeing, left_open = (
            (implied, case.unknown) if single_label else (case.given, case.unknown | implied - case.given)
        )
        given[row, : len(leaves)] = [each in agreeing for each in leaves]
        decided[row, : len(leaves)] = [each not in left_open for each in leaves]
    if single_label:
        scores[:, -1] = 1 - scores.sum(1)
        given[:, -1] = [not (case.given and case.given <= set(leaves)) for case in cases]
    return list(mistake_chances(scores, given, decided, single_label=single_label).tolist())


def _near_copies(vectors: Vectors, cases: list[Case], progress: Progress) -> list[tuple[int, int]]:
    """Each case with its nearest near-copy that was answered otherwise, if it has one."""
    numbers: dict[frozenset[int], int] = {}
    answers = np.array([numbers.setdefault(case.given, len(numbers)) for case in cases])
    pairs = []
    for start in range(0, len(cases), _ROWS_A_STEP):
        progress(Step("Comparing near-copies", start, len(cases)))
        some = slice(start, start + _ROWS_A_STEP)
        similarity = (vectors[some] @ vectors.T) * (answers[some, None] != answers)
        for row in np.flatnonzero(similarity.max(1) > _NEAR_COPY).tolist():
            one, other = cases[start + row], cases[nearest := int(similarity[row].argmax())]
            if (one.given ^ other.given) - one.unknown - other.unknown:
                pairs.append((start + row, nearest))
    return pairs
