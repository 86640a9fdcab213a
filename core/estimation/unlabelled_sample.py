"""A fair sample of the documents that people have not finished, with the chance that each label applies to each."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.quantification import PriorShift
from rubricator.core.analysis.recalibration import Shift
from rubricator.core.domain.deciders import Status, awaiting_sub_label, best_guess
from rubricator.core.domain.documents import Review, State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.suggestion import any_of
from rubricator.core.estimation.group_shares import ScoredSample, prior_shift
from rubricator.core.estimation.label_matrices import label_columns, lineage
from rubricator.core.estimation.random_answers import RandomAnswers
from rubricator.core.estimation.training_mix import TrainingMix
from rubricator.core.estimation.unfamiliar import NewFile, new_files, shuffled
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.tokens import Floats
from rubricator.core.project import Project
from rubricator.core.scoring.scorer import Score
from rubricator.core.store.arrays import Pairs
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.models import ModelInfo
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, in_steps, silent

FEWEST_ANSWERS = 50  # for any estimate
_FEWEST_SAMPLED, _MOST_SAMPLED, _MOST_SCORES = 300, 10_000, 2_000_000
_SCORING_SECONDS = 15
_EXAMPLES_FOR_HALF = 2  # of a label; they halve the variance of the model's bias for or against it
_LABEL_BIAS = 1.5  # its deviation in log-odds, for a label that has no example

Marks = NDArray[np.bool_]  # [documents, labels]


@dataclass(frozen=True, eq=False)
class UnlabelledSample(ScoredSample):
    model: ModelInfo
    suggested: Marks  # what it would add to people's labels
    by_machine: Marks
    machine_decided: NDArray[np.bool_]  # by document; its answer may be that no label fits
    by_people: Marks  # with their ancestors
    copies: Ids  # by document: how many of the population have its text, itself included
    mix: TrainingMix
    by_part: PriorShift  # to the own shares of each of the mix's parts
    answers: RandomAnswers  # without those of unfamiliar files
    of_suggested: Shift
    of_others: Shift  # only in a multi-label project
    unfamiliar: list[NewFile]
    is_unfamiliar: NDArray[np.bool_]  # by document, as its file is
    misfits: NDArray[np.float64]  # [3, documents]: the chance of being on a new subject; at the least; at the most
    fits_no_label: NDArray[np.bool_]  # by document, against the model's suggestion
    is_complete: bool  # scoring more would not enlarge it

    @property
    def random_answers(self) -> int:
        return len(self.answers.judged)

    @property
    def unseen_errors(self) -> float:
        """A share of errors that so few random answers could have missed, however sure the model is."""
        return 1.5 / (self.random_answers + 30)

    @property
    def guessed(self) -> Marks:
        return self.suggested & ~self.fits_no_label[:, None]

    @property
    def final(self) -> Marks:
        """Each document's machine labels, or else its best guess."""
        return np.where(self.machine_decided[:, None], self.by_machine, self.guessed)

    @property
    def unclaimed(self) -> Floats:
        """In a single-label project, what a later label would gain if one fitted each document that no label fitted."""
        later = self.scores * self.predates * ~self.by_people.any(1, keepdims=True) * self.single_label
        return np.asarray(later * (1 / (later @ self.rivals).clip(1e-30, 1) - 1)[:, None], np.float32)

    def label_bias(self, by_people: NDArray[np.float64]) -> NDArray[np.float64]:
        """The variance of each label's log-odds, by its number of examples. A model errs alike on many documents."""
        examples = (by_people - (self.mix.by_people[self.mix.copies] @ lineage(self.tree) > 0).sum(0)).clip(0)
        known = _EXAMPLES_FOR_HALF / (_EXAMPLES_FOR_HALF + self.mix.distinct_share * examples)
        return np.asarray(_LABEL_BIAS**2 * known + self.of_suggested.deviation**2)

    def chances(self, optimism: float = 0, log_odds: NDArray[np.float64] | None = None) -> Floats:
        """The scores as all that is known corrects them, with the corrections off by that many deviations.

        `log_odds` shift each document's scores, in place of the shift to its part's own shares.
        """
        scores = self.shifted(self.by_part.log_odds[self.mix.parts.of[self.ids]] if log_odds is None else log_odds)
        favoured, fits = self.with_ancestors(self.suggested), 1 - self.misfits[int(np.sign(optimism)), :, None]
        if not self.single_label:
            lowered = self.of_others.apply(scores, -optimism)
            return np.asarray(np.where(favoured, self.of_suggested.apply(scores, optimism), lowered) * fits, np.float32)
        top = self._chance_of(self.suggested, scores).clip(max=1 - 1e-6)
        scale = ((1 - self.of_suggested.apply(top, optimism)) / (1 - top))[:, None]
        corrected = np.where(favoured, 1 - (1 - scores) * scale, scores * scale).clip(0, 1)
        return np.asarray(corrected * (scores > 0) * fits, np.float32)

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


def always_gives_a_label(project: Project, model: ModelInfo) -> bool:
    manifest = Manifest.load(project.models_folder / model.id)
    return None not in manifest.outputs if manifest.single_label else manifest.at_least_one


def sample_unlabelled(
    project: Project,
    score: Score | None = None,
    progress: Progress = silent,
    population: Ids | None = None,
    keys: Ids | None = None,
) -> UnlabelledSample | None:
    """None if there is no model, no document is left, or too few are scored. Without `score`, it scores none.

    By default, the `population` is the documents in which people left some label open. `keys`, by document id, stand
    in for the ids in the draw, so that two questions can sample the same rows.
    """
    model, tree = project.models.active(), project.tree()
    population = project.arrays.unfinished() if population is None else population
    if not (model and tree and len(population)):
        return None
    # Not the backlog's order, from whose head the queue has taken the hard documents.
    size = min(max(_MOST_SCORES // len(tree), _FEWEST_SAMPLED), _MOST_SAMPLED, len(population))
    wanted = shuffled(population, size, keys=None if keys is None else keys[population])
    if score:
        score(wanted[:_FEWEST_SAMPLED].tolist(), math.inf)
        score(wanted.tolist(), _SCORING_SECONDS)
    is_scored = np.isin(wanted, project.arrays.scored_by(model.id, wanted))
    ids = np.sort(wanted if is_scored.all() else wanted[: is_scored.argmin()])
    if len(ids) < min(size, _FEWEST_SAMPLED):
        return None
    label_ids = [label.id for label in tree]
    pages = [project.models.scores(some, label_ids) for some in in_steps(ids.tolist(), "Reading the scores", progress)]
    scores, marks = np.concatenate(pages), np.zeros((2, len(ids), len(tree)), bool)
    by_people, predates = marks
    suggested, by_machine = (
        _marks(pairs, ids, tree) for pairs in (project.arrays.suggestions(ids), project.arrays.machine_labels(ids))
    )
    reviewed = ids[np.isin(ids, project.arrays.having(Status.UNKNOWN))].tolist()
    reviews = project.documents.reviews(reviewed)
    said = project.models.suggestions(reviewed)
    single_label = project.single_label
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
    scored = ScoredSample(tree, single_label, population, ids, scores, np.isin(ids, reviewed), predates)
    mix, answers = TrainingMix.of(project, model, tree), RandomAnswers.of(project, model, tree, progress)
    lacking: list[int] = []

    def encode(some: Ids) -> None:
        if score and len(some):
            score(some.tolist(), _SCORING_SECONDS)
        lacking.extend(np.setdiff1d(some, project.arrays.scored_by(model.id, some)))

    files, confidences = new_files(project, mix, answers, encode), (scores * suggested).max(1)
    misfits, fits_no_label = np.zeros((3, len(ids))), np.zeros(len(ids), bool)
    for file in files:
        rows, share = np.isin(ids, file.ids), file.misfit_share
        misfits[:, rows] = file.chances(project, ids[rows], [share.value, share.low, share.high])
        fits_no_label[rows] = file.fits_no_label(project, ids[rows], confidences[rows]) & ~scored.is_reviewed[rows]
    unfamiliar = [file for file in files if file.is_unfamiliar]
    is_unfamiliar = np.zeros(len(ids), bool)
    for file in unfamiliar:
        is_unfamiliar |= np.isin(ids, file.ids)
        answers = answers.without(set(np.intersect1d(file.ids, list(answers.judged)).tolist()))
    doubt = 1 - float(confidences[confidences > 0].mean()) if confidences.any() else 0
    of_suggested, of_others = answers.corrections(model, tree, single_label, doubt)
    return UnlabelledSample(
        **{each.name: getattr(scored, each.name) for each in fields(scored)},
        model=model,
        suggested=suggested,
        by_machine=by_machine,
        machine_decided=machine_decided,
        by_people=by_people,
        copies=_copies_among(project, ids, reviewed),
        mix=mix,
        by_part=prior_shift(scored, mix, answers.held_out, mix.parts, misfits[2], is_unfamiliar),
        answers=answers,
        of_suggested=of_suggested,
        of_others=of_others,
        unfamiliar=unfamiliar,
        is_unfamiliar=is_unfamiliar,
        misfits=misfits,
        fits_no_label=fits_no_label,
        is_complete=len(ids) == size and not lacking,
    )


def _copies_among(project: Project, ids: Ids, reviewed: Sequence[int]) -> Ids:
    sizes = project.copies.sizes(ids.tolist(), State.UNSEEN, State.SKIPPED) | project.copies.sizes(
        reviewed, State.REVIEWED
    )
    return np.array([sizes.get(each, 1) for each in ids.tolist()], np.int64)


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
    if single_label and not (given or review.is_partial):  # it has a later label, or still none
        of_none = max(1e-9, 1 - sum(scores[label.id] for label in tree if label.parent_id is None))
        left = {each: score / (sum(left.values()) + of_none) for each, score in left.items()}
    for label in reversed(list(tree)):
        if label.id in left and (parent := label.parent_id) and parent not in given:
            left[parent] = any_of([left.get(parent, 0), left[label.id]], single_label)
    return [left.get(label.id, 0) for label in tree]


def _marks(pairs: Pairs, ids: Ids, tree: LabelTree) -> Marks:
    marks = np.zeros((len(ids), len(tree) + 1), bool)
    marks[ids.searchsorted(pairs.documents), label_columns(pairs.labels, tree)] = True
    return marks[:, :-1]
