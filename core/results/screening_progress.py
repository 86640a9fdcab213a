"""How far the search for all of a label has come: what is found, how many may remain, and whether it may stop."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np

from rubricator.core.analysis.intervals import Estimate
from rubricator.core.analysis.stopping import RISK, Finds, chance_of_a_miss, estimate_unfound
from rubricator.core.project import Project
from rubricator.core.results.counts import count_results
from rubricator.core.scoring.scorer import Score
from rubricator.core.screening.decisions import MOST_SCREENED, decisions_on
from rubricator.core.store.id_arrays import Ids
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, silent

RECALL_GOAL, USUAL_RECALL = "recall_goal", 0.95  # a setting
FEWEST_READ, FEWEST_FINDS = 50, 5  # in the search's queue, for an estimate from the curve; a slow start says little


@dataclass(frozen=True, eq=False)
class ScreeningProgress:
    label_id: int
    path: str
    read: Ids  # the documents in which people decided the label, in that order
    finds: Finds  # for each of them
    latest: Finds  # those that the stopping rule may use
    unread: int
    set_aside: int  # of the unread: skipped, or with colleagues
    total: Estimate | None  # with those that are found
    is_from_curve: bool  # or else from the model's scores

    @property
    def found(self) -> int:
        return int(self.finds.sum())

    @property
    def curve(self) -> Ids:
        """[points, 2]: documents read and found, at the start, on both sides of each find, and at the end."""
        found = np.append(0, self.finds.cumsum())
        read = np.unique([0, *np.flatnonzero(self.finds), *(np.flatnonzero(self.finds) + 1), len(self.finds)])
        return np.column_stack([read, found[read]])

    def may_stop(self, recall: float) -> bool:
        return chance_of_a_miss(self.latest, self.found, self.unread - self.set_aside, recall, self.set_aside) < RISK

    def proved_recall(self) -> float:
        """The highest, in whole percent, at which the rule would stop. It is 0 if there is none."""
        return next((each / 100 for each in range(100, 0, -1) if self.may_stop(each / 100)), 0)

    def reading_left(self, recall: float) -> int | None:
        """Documents until the rule stops, if none of them is a find. None if those set aside keep it from stopping."""
        most = self.unread - self.set_aside

        def stops_after(count: int) -> bool:
            latest = np.append(self.latest, np.zeros(count, bool))
            return chance_of_a_miss(latest, self.found, most - count, recall, self.set_aside) < RISK

        return bisect_left(range(most), True, key=stops_after) if stops_after(most) else None

    def summary(self, recall: float) -> dict[str, Any]:
        figures = map(round, vars(self.total).values()) if self.total else [None] * 3
        return {
            "found": self.found,
            **dict(zip(("estimate", "low", "high"), figures, strict=True)),
            "may_stop": self.may_stop(recall),
            "recall": recall,
            "read": len(self.read),
            "unread": self.unread,
        }


def recall_goal(project: Project) -> float:
    return float(project.setting(RECALL_GOAL) or USUAL_RECALL)


def screening_progress(
    project: Project, label_id: int, score: Score | None = None, progress: Progress = silent
) -> ScreeningProgress:
    """`score` is used only while the search's own curve gives no estimate."""
    if (documents := project.documents.counts().documents) > MOST_SCREENED:
        raise RubricatorError(
            f"The stopping rule works with up to {MOST_SCREENED:,} documents, and this project has {documents:,}. "
            "The queue still serves the likeliest first, and Results estimates how many there are."
        )
    decisions, tree = decisions_on(project, label_id), project.tree()
    finds, unread = decisions.is_relevant, len(decisions.undecided)
    # The rule takes what was read for no poorer than what is unread. That holds only for what the queue served, and not
    # beside documents that came later. A find from elsewhere counts too, since it shows that the queue had left one.
    is_latest = (decisions.was_served | finds) & (decisions.entries > project.documents.last_addition())
    is_latest &= (is_latest & decisions.was_served).cumsum() > 0
    latest, found = finds[is_latest], float(finds.sum())
    away = np.intersect1d(np.append(decisions.skipped, project.handed_out.ids()), decisions.undecided)
    is_from_curve = len(latest) >= FEWEST_READ and bool(latest.sum() >= FEWEST_FINDS or 3 * len(latest) >= unread)
    if not unread:
        total: Estimate | None = Estimate(found, found, found)
    elif is_from_curve:
        left = estimate_unfound(latest, unread - len(away))
        # The queue served those that were skipped, so they may be as rich as all that it served.
        among_away = float(latest.mean()) * len(away)
        most = min(len(away), math.ceil(2 * among_away + 2 * math.sqrt(among_away)))
        total = Estimate(found + left.value + among_away, found + left.low, found + left.high + most)
    else:
        total = _by_scores(project, label_id, score, progress)
    return ScreeningProgress(
        label_id, tree.path(label_id), decisions.decided, finds, latest, unread, len(away), total, is_from_curve
    )


def _by_scores(project: Project, label_id: int, score: Score | None, progress: Progress) -> Estimate | None:
    results = count_results(project, None, score, progress)
    at = [label.id for label in results.tree].index(label_id)
    if not (results.is_estimated and results.is_known[at]):
        return None
    return Estimate(*(float(each[0, at]) for each in (results.estimate, results.low, results.high)))
