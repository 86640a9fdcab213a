"""A spot check: machine labels drawn at random, and how right a person found them."""

import math
import random
from collections import Counter
from dataclasses import astuple, dataclass
from datetime import date
from typing import Any

import numpy as np

from rubricator.core.analysis.intervals import Estimate, ratio, share
from rubricator.core.domain.deciders import Status
from rubricator.core.domain.documents import State
from rubricator.core.project import Project
from rubricator.core.store.changes import MACHINE_RUNS
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.setting_names import SPOT_CHECK
from rubricator.core.util.errors import Remedy, RubricatorError

SIZES = (50, 100, 200, 400, 1000)
USUAL_SIZE = 200


@dataclass(frozen=True)
class SpotCheck:
    # Each document's labels, with any that people had given it, in the order of the draw.
    drawn: dict[int, frozenset[int]]
    population: int  # machine-labelled documents, at the time
    last_id: int  # of those
    is_random_sample: bool  # they were all the unfinished documents, so its answers also measure the model
    made_on: str
    is_void: bool
    waiting: list[int]
    # For each answered document, what it adds to the right and to the wrong side of accuracy, or of micro-F1.
    right: list[int]
    wrong: list[int]
    wrong_ids: list[int]
    alone: list[bool]  # for each answered document, whether none of its copies was drawn too
    copies: int = 0  # machine-labelled documents that were not drawn, and take the answer to one that was
    unjudged: int = 0  # of the wrong ones, those that count so because they were deleted without an answer
    earlier: "SpotCheck | None" = None  # the last finished one, whose figure stands until this one has its own

    @property
    def is_under_way(self) -> bool:
        return bool(self.waiting) and not self.is_void

    @property
    def others(self) -> int:
        """The machine-labelled documents that the check leaves as they are."""
        return self.population - len(self.drawn) - self.copies

    @property
    def figure(self) -> Estimate | None:
        """Only once all are answered, since those that a person puts off tend to be the wrong ones."""
        if self.is_void or self.waiting or not self.right:
            return None
        found = ratio(self.right, np.add(self.right, self.wrong))
        return Estimate(*[found.value] * 3) if self.population <= len(self.drawn) else found

    @property
    def sample_of_others(self) -> tuple[Ids, Ids]:
        """`right` and `wrong` of the documents that stand for the others.

        A text with many copies is nearly sure to be drawn, and then none of them is left. So the others resemble the
        documents whose text was drawn only once, as in Good and Turing's estimate of what a sample has not seen.
        """
        kept = np.array(self.alone if self.copies and any(self.alone) else [True] * len(self.right), bool)
        return np.array(self.right)[kept], np.array(self.wrong)[kept]

    @property
    def figure_of_others(self) -> Estimate:
        right, wrong = self.sample_of_others
        return ratio(right, right + wrong, max(1, self.others))

    def summary(self) -> dict[str, Any]:
        found = self.figure
        values = np.round(astuple(found), 4).tolist() if found else [None] * 3
        figures = dict(zip(("right", "low", "high"), values, strict=True))
        return {"drawn": len(self.drawn), "waiting": len(self.waiting), "void": self.is_void} | figures


def margin(size: int, expected: float) -> float:
    """Half the width of the interval that so many answers would give."""
    found = share(expected * size, size)
    return (found.high - found.low) / 2


def machine_labelled(project: Project) -> Ids:
    """The documents in which the model decided some label, even if it gave none."""
    with_label = project.arrays.having(Status.MACHINE_LABEL)
    return np.union1d(with_label, project.arrays.having(Status.MACHINE, but_not=Status.OPEN))


def start_spot_check(project: Project, size: int = USUAL_SIZE, chance: random.Random | None = None) -> SpotCheck:
    """It adds to a finished check of the same labels that answered no further copies, and replaces any other."""
    ids, counts, finished = machine_labelled(project), project.documents.counts(), finished_spot_check(project)
    if not len(ids):
        raise RubricatorError(
            "There are no machine labels to check. Let the model label the rest first.", remedy=Remedy.LABEL_THE_REST
        )
    chosen = ids[(chance or random.Random()).sample(range(len(ids)), min(size, len(ids)))].tolist()
    found = project.documents.many(chosen)
    labels = {document.id: sorted(document.labels | document.machine_labels) for document in found}
    begun = [(each.id, each.review) for each in found if each.review and each.state is State.REVIEWED]
    keys = project.copies.keys(chosen)
    draws = Counter(keys.values())
    saved: dict[str, Any] = {
        "drawn": [[each, labels[each]] for each in chosen if each in labels],
        "by_people": [[each, review.entry_id, sorted(review.yes)] for each, review in begun],
        "population": len(ids),
        "last_id": int(ids[-1]),
        "is_fair": len(ids) == counts.unfinished,
        "made_on": date.today().isoformat(),
        "runs": _runs(project, int(ids[-1])),
        "deleted": project.documents.count_deleted(1, int(ids[-1])),
        "set_aside": project.documents.count_set_aside(machine_labelled_up_to=int(ids[-1])),
        "copies": int(np.isin(ids, project.copies.with_copies(chosen)).sum()) - len(chosen),
        "repeated": [each for each in chosen if draws[keys[each]] > 1],
    }
    if finished:
        before = project.setting(SPOT_CHECK)
        with_figure = before if _read(project, before).figure else before["earlier"]
        saved["earlier"] = earlier = with_figure | {"earlier": None}
        if len(ids) == finished.population - len(finished.drawn) and ids[-1] <= finished.last_id:
            both = {name: [*earlier.get(name, ()), *saved[name]] for name in ("drawn", "by_people", "repeated")}
            saved = earlier | both | {"earlier": earlier, "copies": saved["copies"]}
    project.set_setting(SPOT_CHECK, saved)
    return _read(project, saved)


def current_spot_check(project: Project) -> SpotCheck | None:
    return _read(project, saved) if (saved := project.setting(SPOT_CHECK)) else None


def finished_spot_check(project: Project) -> SpotCheck | None:
    """The latest that has a figure."""
    check = current_spot_check(project)
    return next((each for each in (check, check and check.earlier) if each and each.figure), None)


def _read(project: Project, saved: dict[str, Any]) -> SpotCheck:
    """Each drawn document counts, even if it took its answer from a copy, since each was drawn on its own.

    A document keeps its answer when it is deleted, since the wrong ones that were not drawn are still there.
    """
    tree, ids = project.tree(), [each for each, _ in saved["drawn"]]
    drawn = {each: tree.most_specific(tree.replacements(labels)) for each, labels in saved["drawn"]}
    present, single_label = project.documents.states(ids), project.single_label
    reviews = project.documents.reviews(ids, deleted_too=True)
    begun = {each: (entry_id, tree.replacements(ids)) for each, entry_id, ids in saved.get("by_people", ())}
    by_review = {
        each: (one.entry_id, one.yes, one.unknown_labels(tree)) for each, one in reviews.items() if one.is_whole
    }
    erased = {each: (entry_id, *map(tree.replacements, both)) for each, entry_id, *both in saved.get("erased", ())}
    answers = {}
    for each, (entry_id, yes, unknown) in (by_review | erased).items():
        entry_before, by_people = begun.get(each, (None, frozenset()))
        if entry_id != entry_before:
            not_judged = frozenset() if single_label else by_people  # those labels were never the model's
            answers[each] = (tree.most_specific(yes) - not_judged, drawn[each] - unknown - not_judged)
    gone = [each for each in drawn if each not in present and each not in answers]
    unjudged = gone[: _deleted_for_being_drawn(project, saved, len(gone), len(ids) - len(present) - len(erased))]
    answers |= {each: (frozenset() if drawn[each] else frozenset([0]), drawn[each]) for each in unjudged}
    drawn = {each: labels for each, labels in drawn.items() if each in present or each in answers}
    right = [int(given == said) if single_label else 2 * len(given & said) for given, said in answers.values()]
    wrong = [int(given != said) if single_label else len(given ^ said) for given, said in answers.values()]
    lost_a_label = not all(tree.replacement(label_id) for _, ids in saved["drawn"] for label_id in ids)
    # Non-answers are easy to label, so a figure that counted them says nothing of the rest.
    set_aside = project.documents.count_set_aside(machine_labelled_up_to=saved["last_id"])
    has_other_labels = set_aside != saved.get("set_aside", 0) or saved["runs"] != _runs(project, saved["last_id"])
    repeated = set(saved.get("repeated", ()))
    return SpotCheck(
        drawn,
        saved["population"],
        saved["last_id"],
        saved["is_fair"],
        saved["made_on"],
        is_void=lost_a_label or not present or has_other_labels,
        waiting=[each for each in drawn if each not in answers],
        right=right,
        wrong=wrong,
        wrong_ids=[each for each, errors in zip(answers, wrong, strict=True) if errors],
        alone=[each not in repeated for each in answers],
        copies=saved.get("copies", 0),
        unjudged=len(unjudged),
        earlier=_read(project, saved["earlier"]) if saved.get("earlier") else None,
    )


def _deleted_for_being_drawn(project: Project, saved: dict[str, Any], unanswered: int, deleted: int) -> int:
    """How many of those deleted with no answer count as wrong: any beyond the rate among those that were not drawn."""
    if not unanswered:
        return 0
    elsewhere = project.documents.count_deleted(1, saved["last_id"]) - saved.get("deleted", 0) - deleted
    expected = len(saved["drawn"]) * max(0, elsewhere) / max(1, saved["population"] - len(saved["drawn"]))
    return max(0, unanswered - round(expected + 2 * math.sqrt(expected)))


def _runs(project: Project, last_id: int) -> list[str]:
    """The edits that gave machine labels to documents up to that one. Labelling a later import is not among them."""
    return sorted(entry for entry, first_id in (project.setting(MACHINE_RUNS) or {}).items() if first_id <= last_id)
