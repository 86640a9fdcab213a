"""A fair sample of the documents that people have not finished, with the chance that each label applies to each."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.quality import FEWEST_DOCUMENTS, Case
from rubricator.core.analysis.recalibration import Shift, fit_shift
from rubricator.core.deciders import Status, awaiting_sub_label, best_guess
from rubricator.core.documents import Review
from rubricator.core.errors import RubricatorError
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.tokens import Floats
from rubricator.core.labels import LabelTree
from rubricator.core.progress import Progress, Step, silent
from rubricator.core.project import Project
from rubricator.core.scoring import score_backlog
from rubricator.core.spot_check import finished_spot_check
from rubricator.core.store.arrays import Pairs
from rubricator.core.store.database import chunks
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.models import ModelInfo
from rubricator.core.suggestion import any_of
from rubricator.core.training.cases import cases_of, held_out_cases

FEWEST_ANSWERS = 50  # for any estimate
FEWEST_RANDOM = 8  # among them, for more than a rough one
_FEWEST_SAMPLED, _MOST_SAMPLED, _MOST_SCORES = 300, 10_000, 2_000_000
_SCORING_SECONDS = 15
_LATEST_ANSWERS = 5000
# Deviations in log-odds: how far a calibrated model is usually off, and how far one retrain moves that.
_USUAL_SHIFT, _RETRAINING_NOISE = 0.25, 0.2
_UNCHECKED_SHIFT = 0.5  # and how much further, if no answer was drawn at random; batches bring the easy documents

Marks = NDArray[np.bool_]  # [documents, labels]
Score = Callable[[Sequence[int], float], object]  # stores the model's scores for those documents, for that many seconds


@dataclass(frozen=True)
class UnfinishedSample:
    """Its matrices have a row for each sampled document, and a column for each label in the tree's order."""

    model: ModelInfo
    tree: LabelTree
    single_label: bool
    population: Ids  # all that it stands for
    ids: Ids
    scores: Floats  # zero for a label that a person has decided, or that the model does not know
    suggested: Marks  # what it would add to people's labels
    by_machine: Marks
    machine_decided: NDArray[np.bool_]  # by document; its answer may be that no label fits
    by_people: Marks  # with their ancestors
    predates: Marks  # a person went through the document before that label existed
    of_suggested: Shift
    of_others: Shift  # only in a multi-label project
    random_answers: int  # behind those two corrections
    cases: list[Case]  # random answers that the model has not learned from
    is_complete: bool  # scoring more would not enlarge it

    @property
    def weight(self) -> float:
        return len(self.population) / len(self.ids)

    @property
    def unseen_errors(self) -> float:
        """A share of errors that so few random answers could have missed, however sure the model is."""
        return 1.5 / (self.random_answers + 30)

    @property
    def final(self) -> Marks:
        """Each document's machine labels, or else its best guess."""
        return np.where(self.machine_decided[:, None], self.by_machine, self.suggested)

    def chances(self, optimism: float = 0) -> Floats:
        """The scores as the random answers correct them, with the correction off by that many deviations."""
        favoured = self.with_ancestors(self.suggested)
        if not self.single_label:
            lowered = self.of_others.apply(self.scores, -optimism)
            return np.where(favoured, self.of_suggested.apply(self.scores, optimism), lowered)
        top = self._chance_of(self.suggested, self.scores).clip(max=1 - 1e-6)
        scale = ((1 - self.of_suggested.apply(top, optimism)) / (1 - top))[:, None]
        corrected = np.where(favoured, 1 - (1 - self.scores) * scale, self.scores * scale).clip(0, 1)
        return np.asarray(corrected * (self.scores > 0))

    def outcomes(self, labels: Marks, optimism: float = 0) -> tuple[Floats, Floats]:
        """What each document is expected to add to the right and to the wrong side of accuracy, or of micro-F1."""
        chances = self.chances(optimism)
        if self.single_label:
            right = self._chance_of(labels, chances)
            return right, 1 - right
        hits, is_leaf = (chances * labels).sum(1), np.array([self.tree.is_leaf(label.id) for label in self.tree])
        return 2 * hits, labels.sum(1) - hits + (chances * (is_leaf & ~labels)).sum(1)

    def with_ancestors(self, marks: Marks) -> Marks:
        marks, column = marks.copy(), {label.id: place for place, label in enumerate(self.tree)}
        for label in reversed(list(self.tree)):
            if label.parent_id:
                marks[:, column[label.parent_id]] |= marks[:, column[label.id]]
        return marks

    def _chance_of(self, labels: Marks, chances: Floats) -> Floats:
        """In a single-label project. No label at all has the chance that the top level leaves."""
        is_top = np.array([label.parent_id is None for label in self.tree])
        of_none = (1 - chances[:, is_top].sum(1)).clip(0)
        return np.asarray(np.where(labels.any(1), (chances * labels).max(1), of_none))


def scoring_here(project: Project, progress: Progress = silent) -> Score:
    return lambda ids, seconds: score_backlog(project, progress, ids, seconds=seconds)


def always_gives_a_label(project: Project, model: ModelInfo) -> bool:
    manifest = Manifest.load(project.models_folder / model.id)
    return None not in manifest.outputs if manifest.single_label else manifest.at_least_one


def sample_unfinished(
    project: Project, score: Score | None = None, progress: Progress = silent, population: Ids | None = None
) -> UnfinishedSample | None:
    """None if there is no model, no document is left, or too few are scored. Without `score`, it scores none.

    By default, the `population` is the documents in which people left some label open.
    """
    model, tree = project.models.active(), project.tree()
    population = project.arrays.unfinished() if population is None else population
    if not (model and tree and len(population)):
        return None
    # Not the backlog's order, from whose head the queue has taken the hard documents.
    size = min(max(_MOST_SCORES // len(tree), _FEWEST_SAMPLED), _MOST_SAMPLED, len(population))
    keys = population.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    head = np.argpartition(keys, size - 1)[:size]
    wanted = population[head[np.argsort(keys[head])]]
    if score:
        score(wanted[:_FEWEST_SAMPLED].tolist(), math.inf)
        score(wanted.tolist(), _SCORING_SECONDS)
    is_scored = np.isin(wanted, project.arrays.scored_by(model.id, wanted))
    ids = np.sort(wanted if is_scored.all() else wanted[: is_scored.argmin()])
    if len(ids) < min(size, _FEWEST_SAMPLED):
        return None
    label_ids, pages = [label.id for label in tree], list[Floats]()
    for some in chunks(ids.tolist(), 1000):
        progress(Step("Reading the scores", 1000 * len(pages), len(ids)))
        pages.append(project.models.scores(some, label_ids))
    scores, marks = np.concatenate(pages), np.zeros((2, len(ids), len(tree)), bool)
    by_people, predates = marks
    suggested, by_machine = (
        _marks(pairs, ids, tree) for pairs in (project.arrays.suggestions(ids), project.arrays.machine_labels(ids))
    )
    reviewed = ids[np.isin(ids, project.arrays.having(Status.UNKNOWN))].tolist()
    reviews, said, single_label = (
        project.documents.reviews(reviewed),
        project.models.suggestions(reviewed),
        project.single_label,
    )
    needs_label = False
    with suppress(RubricatorError):  # its stored scores outlive a damaged model
        needs_label = bool(reviewed) and always_gives_a_label(project, model)
    for each in reviews.keys() & said.keys():
        row, review = ids.searchsorted(each), reviews[each]
        guess = best_guess(said[each], review, tree, single_label, needs_label=needs_label)
        suggested[row], by_people[row] = (_row(some, label_ids) for some in (guess, tree.with_ancestors(review.yes)))
        scores[row] = _row_of_chances(
            dict(zip(label_ids, scores[row].tolist(), strict=True)), review, tree, single_label
        )
        predates[row] = (scores[row] > 0) & (not review.is_partial)
    machine_decided = by_machine.any(1) | np.isin(ids, project.arrays.having(Status.MACHINE, but_not=Status.OPEN))
    cases, is_spot_check = _random_cases(project, model, progress)
    shifts = _corrections(project, model, tree, cases, {} if is_spot_check else _shown_at_random(project, model, tree))
    return UnfinishedSample(
        model,
        tree,
        project.single_label,
        population,
        ids,
        scores,
        suggested,
        by_machine,
        machine_decided,
        by_people,
        predates,
        *shifts,
        cases,
        is_complete=len(ids) == size,
    )


def _row(chosen: frozenset[int], label_ids: Sequence[int]) -> list[bool]:
    return [each in chosen for each in label_ids]


def _row_of_chances(scores: dict[int, float], review: Review, tree: LabelTree, single_label: bool) -> list[float]:
    """A document's scores, in the tree's order, once what people decided is taken as given."""
    unknown, given = review.unknown_labels(tree), tree.with_ancestors(review.yes)
    left = {each: scores[each] for each in unknown if tree.is_leaf(each)}
    # These hold one of the labels that are left, however low the model scored them beside the one that is decided.
    groups = [tree.branch(each) for each in awaiting_sub_label(review, tree)]
    for among in [*groups, unknown] if single_label and review.is_partial and not given else groups:
        if 0 < (total := sum(left.get(each, 0) for each in among)) < 1:
            left |= {each: left[each] / total for each in among & left.keys()}
    for label in reversed(list(tree)):
        if label.id in left and (parent := label.parent_id) and parent not in given:
            left[parent] = any_of([left.get(parent, 0), left[label.id]], single_label)
    return [left.get(label.id, 0) for label in tree]


def label_columns(label_ids: Ids, tree: LabelTree) -> Ids:
    """Each label's place in the tree's order, or its heir's, or -1."""
    column = {label.id: place for place, label in enumerate(tree)}
    places = [column.get(tree.successor(each) or 0, -1) for each in range(label_ids.max(initial=0) + 1)]
    return np.array(places, np.int64)[label_ids]


def _marks(pairs: Pairs, ids: Ids, tree: LabelTree) -> Marks:
    marks = np.zeros((len(ids), len(tree) + 1), bool)
    marks[ids.searchsorted(pairs.documents), label_columns(pairs.labels, tree)] = True
    return marks[:, :-1]


def _random_cases(project: Project, model: ModelInfo, progress: Progress) -> tuple[list[Case], bool]:
    """Also returns whether they are a spot check's alone, which is the best sample of the documents that are left."""
    cases, check = held_out_cases(project, model, progress=progress, since=False), finished_spot_check(project)
    if check and (held_out := HeldOutScores.load(project.models_folder / model.id)):
        stored = project.models.suggestions(sorted(check.drawn.keys() - set(held_out.examples.tolist())))
        checked = [case for case in cases if case.document_id in check.drawn]
        checked += cases_of(project, {each: made for each, made in stored.items() if made.model_id == model.id})
        if len(checked) >= FEWEST_DOCUMENTS:
            return checked, True
    return [case for case in cases if case.fair], False


def _corrections(
    project: Project, model: ModelInfo, tree: LabelTree, cases: list[Case], shown: dict[int, list[tuple[float, bool]]]
) -> tuple[Shift, Shift, int]:
    """For the labels that the model suggests, and for the others; and the number of answers behind them.

    The score that was on screen for a random answer is the better evidence: it came from a model on all the answers
    until then, where a held-out score comes from one on fewer, and exists for only some.
    """
    suggested = {
        case.document_id: [
            (case.suggestion.scores[each], each in tree.with_ancestors(case.given)) for each in case.suggested
        ]
        for case in cases
    } | shown
    leaves = {label.id for label in tree if tree.is_leaf(label.id)}
    others = [
        (case.suggestion.scores.get(each, 0), each in case.given)
        for case in (() if project.single_label else cases)
        for each in leaves - case.suggested - case.unknown
    ]
    prior = _USUAL_SHIFT + (1 + model.examples) ** -0.5
    unchecked = _UNCHECKED_SHIFT * max(0, 1 - len(suggested) / FEWEST_RANDOM)

    def fit(judged: list[tuple[float, bool]]) -> Shift:
        scores, happened = np.array(judged).reshape(-1, 2).T
        found = fit_shift(scores, happened, prior)
        return Shift(found.mean, math.hypot(found.deviation, _RETRAINING_NOISE, unchecked))

    return fit([each for judged in suggested.values() for each in judged]), fit(others), len(suggested)


def _shown_at_random(project: Project, model: ModelInfo, tree: LabelTree) -> dict[int, list[tuple[float, bool]]]:
    """By document, each score that this model or a similar one showed, and whether the person gave that label."""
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
        each: [
            (score, label_id in tree.with_ancestors(review.yes))
            for label_id, score in zip(shown[each]["labels"], shown[each]["scores"], strict=True)
            if label_id in tree and review.decides(label_id, tree)
        ]
        for each, review in project.documents.reviews(list(shown)).items()
        if review.drawn_at_random and review.is_answer
    }
