"""Letting the model decide every label that people left open, or those of the surest share of the documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rubricator.core.analysis.intervals import Estimate, Z
from rubricator.core.domain.deciders import Status, best_guess, with_machine
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.estimation.unfamiliar import NewFile, unfamiliar_files
from rubricator.core.estimation.unlabelled_sample import UnlabelledSample, always_gives_a_label
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.project import Project
from rubricator.core.scoring.scorer import require_model, score_backlog
from rubricator.core.training.retrain import retrain_if_behind
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, in_steps, silent


@dataclass(frozen=True)
class BestGuesses:
    labels: dict[int, tuple[int, ...]]  # by document
    unfinished: int
    no_label_fits: list[int]  # documents, by the model's best guess
    nothing_to_add: list[int]  # documents that have people's labels, and need no more
    keeps_others: bool  # machine labels of other documents stay
    newest_label_id: int  # the newest label that the model knows

    @property
    def remaining(self) -> int:
        return self.unfinished - len(self.labels) - len(self.no_label_fits) - len(self.nothing_to_add)

    def apply(self, project: Project, progress: Progress = silent) -> None:
        """One journal entry."""
        answers = self.labels | dict.fromkeys([*self.no_label_fits, *self.nothing_to_add], ())
        project.bulk.replace_machine_labels(
            answers, "", progress, keep_others=self.keeps_others, newest_label_id=self.newest_label_id
        )


def best_guesses(
    project: Project,
    trainer: TrainerProcess,
    progress: Progress = silent,
    *,
    share: float = 1.0,
    only_unlabelled: bool = False,
    between: tuple[int, int] | None = None,
    retrains: bool = True,
) -> BestGuesses:
    """It first retrains a quick model that lacks some answers. `between` gives the first and the last document.

    With `only_unlabelled`, earlier machine labels stay, and only the labels that nobody has decided are added.
    """
    if not 0 < share <= 1:
        raise RubricatorError("A share lies above 0, and is 1 at most.")
    model = retrain_if_behind(project, trainer, progress) if retrains else require_model(project)
    wanted, tree, single_label = project.arrays.unfinished(), project.tree(), project.single_label
    if only_unlabelled:
        wanted = wanted[~np.isin(wanted, project.arrays.having(Status.MACHINE, but_not=Status.OPEN))]
    ids: Sequence[int] = (wanted[(between[0] <= wanted) & (wanted <= between[1])] if between else wanted).tolist()
    score_backlog(project, progress, ids, model=model)
    needs_label, guesses = always_gives_a_label(project, model), []
    files = [each for each in unfamiliar_files(project, model, None, progress) if each.share_without_label]
    without: dict[bool, list[int]] = {True: [], False: []}  # by whether people gave it a label
    for some in in_steps(ids, "Reading the suggestions", progress):
        reviews, earlier = project.documents.reviews(some), project.documents.machine_answers(some)
        made = project.models.suggestions(some)
        misfits = _fitting_no_label(project, files, {each: said for each, said in made.items() if each not in reviews})
        for each, said in made.items():
            kept = earlier.get(each) if only_unlabelled else None
            decided = with_machine(reviews.get(each), kept)
            new = best_guess(said, decided, tree, single_label, needs_label=needs_label)
            if each in misfits:
                new = frozenset()
            if chosen := tree.most_specific(new | (kept.labels if kept else frozenset())):
                scores = {label_id: said.scores.get(label_id, 1) for label_id in chosen}
                guesses.append((min(scores.values()), each, tuple(sorted(chosen, key=lambda one: -scores[one]))))
            elif share == 1:
                without[bool(decided.yes)].append(each)
    surest = sorted(guesses, reverse=True)[: round(share * len(guesses))]
    labels = {each: label_ids for _, each, label_ids in surest}
    newest_label_id = max((*model.label_ids, *tree.replacements(model.label_ids)))
    return BestGuesses(
        labels, len(ids), without[False], without[True], only_unlabelled or between is not None, newest_label_id
    )


def _fitting_no_label(project: Project, files: Sequence[NewFile], made: dict[int, Suggestion]) -> set[int]:
    found = set[int]()
    for file in files:
        ids = np.intersect1d(file.ids, list(made)).astype(np.int64)
        confidences = [max((made[each].scores[one] for one in made[each].labels), default=0) for each in ids.tolist()]
        found.update(ids[file.fits_no_label(project, ids, np.array(confidences))].tolist())
    return found


def expected_precision(sample: UnlabelledSample, shares: Sequence[float]) -> list[Estimate]:
    """How many of the labels given to each surest share of the documents would be right. Empty if it suggests none."""
    rows = np.flatnonzero(sample.guessed.any(1))
    rows = rows[np.argsort(-np.where(sample.guessed, sample.scores, 1)[rows].min(1), kind="stable")]
    if not len(rows):
        return []
    ends = np.maximum(np.round(np.multiply(shares, len(rows))).astype(int), 1) - 1
    given = sample.guessed[rows].sum(1).cumsum()[ends]
    value, low, high = (
        (sample.chances(optimism) * sample.guessed)[rows].sum(1).cumsum(dtype=float)[ends] / given
        for optimism in (0, -Z, Z)
    )
    noise = Z * np.sqrt(value * (1 - value).clip(0) / given)
    low = (value - np.hypot(value - low, np.hypot(noise, sample.unseen_errors))).clip(0)
    high = (value + np.hypot(high - value, noise)).clip(max=1)
    return [Estimate(*each) for each in zip(value.tolist(), low.tolist(), high.tolist(), strict=True)]
