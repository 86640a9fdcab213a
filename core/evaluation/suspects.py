"""Decisions that are probably wrong."""

from dataclasses import dataclass

import numpy as np

from rubricator.core.analysis.label_noise import mistake_chances
from rubricator.core.analysis.quality import HeldOutExample
from rubricator.core.analysis.similarity import Vectors
from rubricator.core.domain.documents import Origin, State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.project import Project
from rubricator.core.training.held_out import held_out_suggestions
from rubricator.core.training.retrain import cross_validated_model
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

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
    model = cross_validated_model(project, trainer, progress)
    held_out = HeldOutScores.load(project.models_folder / model.id)
    tree = project.tree()
    single_label = project.single_label
    assert held_out
    ids = held_out.examples[held_out.rows]
    suggestions = held_out_suggestions(project, model, ids, held_out.scores)
    reviews = project.documents.reviews(ids.tolist())
    reviews = {each: review for each, review in reviews.items() if review.origin is not Origin.COPY}
    contexts = project.documents.contexts(list(reviews), project.context_columns)
    kept = [each in reviews and reviews[each].state is State.REVIEWED for each in ids.tolist()]
    examples = [
        HeldOutExample(
            each, tree.most_specific(reviews[each].yes), reviews[each].unknown_labels(tree), suggestions[each]
        )
        for each in ids[kept].tolist()
    ]
    uncertainties = _mistake_chances(examples, tree, single_label)
    found = {
        example.document_id: Suspect(
            example.document_id,
            tuple(sorted(example.given)),
            tuple(each for each in example.suggestion.labels if each in example.suggested),
            uncertainty,
        )
        for example, uncertainty in zip(examples, uncertainties, strict=True)
        if not example.is_right and uncertainty > _LEAST_SCORE
    }
    for one, other in _near_copies(held_out.vectors[held_out.rows][kept], examples, progress):
        if contexts.get(examples[one].document_id) != contexts.get(examples[other].document_id):
            continue
        is_less_likely = (uncertainties[one], one) > (uncertainties[other], other)
        if is_less_likely or reviews[examples[other].document_id].origin is Origin.CHECKED:
            example, twin = examples[one], examples[other]
            score = max(uncertainties[one], _LEAST_SCORE)  # one of the two is wrong
            found[example.document_id] = Suspect(
                example.document_id, tuple(sorted(example.given)), tuple(sorted(twin.given)), score, twin.document_id
            )
    open_ones = (each for each in found.values() if reviews[each.document_id].origin is not Origin.CHECKED)
    return sorted(open_ones, key=lambda each: (-each.score, each.document_id))


def _mistake_chances(examples: list[HeldOutExample], tree: LabelTree, single_label: bool) -> list[float]:
    """An answer that stops at a parent agrees with any leaf under it. A last column stands for no leaf at all."""
    leaves = [label.id for label in tree if tree.is_leaf(label.id)]
    scores = np.zeros((len(examples), len(leaves) + single_label))
    given, decided = np.zeros(scores.shape, bool), np.ones(scores.shape, bool)
    for row, example in enumerate(examples):
        scores[row, : len(leaves)] = [example.suggestion.scores.get(each, 0) for each in leaves]
        implied = frozenset().union(*map(tree.branch, example.given))
        agreeing, left_open = (
            (implied, example.unknown) if single_label else (example.given, example.unknown | implied - example.given)
        )
        given[row, : len(leaves)] = [each in agreeing for each in leaves]
        decided[row, : len(leaves)] = [each not in left_open for each in leaves]
    if single_label:
        scores[:, -1] = 1 - scores.sum(1)
        given[:, -1] = [not (example.given and example.given <= set(leaves)) for example in examples]
    return list(mistake_chances(scores, given, decided, single_label=single_label).tolist())


def _near_copies(vectors: Vectors, examples: list[HeldOutExample], progress: Progress) -> list[tuple[int, int]]:
    """Each example with its nearest near-copy that was answered otherwise, if it has one."""
    numbers: dict[frozenset[int], int] = {}
    answers = np.array([numbers.setdefault(example.given, len(numbers)) for example in examples])
    pairs = []
    for start in range(0, len(examples), _ROWS_A_STEP):
        progress(Step("Comparing near-copies", start, len(examples)))
        some = slice(start, start + _ROWS_A_STEP)
        similarity = (vectors[some] @ vectors.T) * (answers[some, None] != answers)
        for row in np.flatnonzero(similarity.max(1) > _NEAR_COPY).tolist():
            one, other = examples[start + row], examples[nearest := int(similarity[row].argmax())]
            if (one.given ^ other.given) - one.unknown - other.unknown:
                pairs.append((start + row, nearest))
    return pairs
