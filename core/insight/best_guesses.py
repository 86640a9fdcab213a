"""Letting the model give its best guess to every unfinished document, or to the surest share of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rubricator.core.analysis.intervals import Estimate, Z
from rubricator.core.documents import State
from rubricator.core.errors import RubricatorError
from rubricator.core.insight.unfinished import UnfinishedSample, open_ids
from rubricator.core.progress import Progress, Step, silent
from rubricator.core.project import Project
from rubricator.core.scoring import require_model, score_backlog
from rubricator.core.store.database import chunks
from rubricator.core.trainer_process import TrainerProcess
from rubricator.core.training.retrain import retrain_if_behind


@dataclass(frozen=True)
class BestGuesses:
    labels: dict[int, tuple[int, ...]]  # by document
    unfinished: int
    without_label: int  # documents for which the best guess is that no label fits
    keeps_others: bool  # machine labels of other documents stay
    partly_reviewed: int  # documents that keep only people's answers, though some of their labels are undecided

    def apply(self, project: Project, progress: Progress = silent) -> None:
        """One journal entry."""
        project.bulk.replace_machine_labels(self.labels, "", progress, keep_others=self.keeps_others)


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
    """It first retrains a quick model that lacks some answers. `between` gives the first and the last document."""
    if not 0 < share <= 1:
        raise RubricatorError("A share lies above 0, and is 1 at most.")
    model = retrain_if_behind(project, trainer, progress) if retrains else require_model(project)
    wanted = project.arrays.ids(State.UNSEEN, State.SKIPPED)
    if only_unlabelled:
        wanted = wanted[~np.isin(wanted, project.arrays.machine_labels().documents)]
    ids: Sequence[int] = (wanted[(between[0] <= wanted) & (wanted <= between[1])] if between else wanted).tolist()
    score_backlog(project, progress, ids, model=model)
    guesses = []
    for number, some in enumerate(chunks(ids)):
        progress(Step("Reading the suggestions", number * len(some), len(ids)))
        made = project.models.suggestions(some)
        guesses += [(said.confidence or 0, each, said.labels) for each, said in made.items() if said.labels]
    surest = sorted(guesses, reverse=True)[: round(share * len(guesses))]
    labels = {each: label_ids for _, each, label_ids in surest}
    keeps_others = only_unlabelled or between is not None
    return BestGuesses(labels, len(ids), len(ids) - len(guesses), keeps_others, len(open_ids(project)[1]))


def expected_precision(sample: UnfinishedSample, shares: Sequence[float]) -> list[Estimate]:
    """How many of the labels given to each surest share of the documents would be right. Empty if it suggests none."""
    rows = np.flatnonzero(sample.suggested.any(1))
    rows = rows[np.argsort(-np.where(sample.suggested, sample.scores, 1)[rows].min(1), kind="stable")]
    if not len(rows):
        return []
    ends = np.maximum(np.round(np.multiply(shares, len(rows))).astype(int), 1) - 1
    given = sample.suggested[rows].sum(1).cumsum()[ends]
    value, low, high = (
        (sample.chances(optimism) * sample.suggested)[rows].sum(1).cumsum(dtype=float)[ends] / given
        for optimism in (0, -Z, Z)
    )
    noise = Z * np.sqrt(value * (1 - value).clip(0) / given)
    low, high = (
        (value - np.hypot(value - low, np.hypot(noise, sample.unseen_errors))).clip(0),
        (value + np.hypot(high - value, noise)).clip(max=1),
    )
    return [Estimate(*each) for each in zip(value.tolist(), low.tolist(), high.tolist(), strict=True)]
