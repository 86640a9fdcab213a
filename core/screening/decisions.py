"""What people have decided about the label that is sought, in the order in which they read the documents."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.domain.documents import State
from rubricator.core.project import Project
from rubricator.core.store.database import chunks
from rubricator.core.store.id_arrays import Ids

MOST_SCREENED = 100_000  # documents in the project; their words are held in memory


@dataclass(frozen=True)
class Decisions:
    decided: Ids  # in the order of reading
    is_relevant: NDArray[np.bool_]
    entries: Ids  # each one's journal entry
    was_served: NDArray[np.bool_]  # by the queue that seeks this label
    undecided: Ids  # a machine label decides nothing here
    skipped: Ids  # of those


def sought_labels(project: Project) -> list[int]:
    """Those for which the queue has served a document that was then answered, the latest search first."""
    served, tree = project.documents.served_for(), project.tree()
    return sorted(filter(tree.__contains__, served), key=lambda each: -max(served[each].values()))


def decisions_on(project: Project, label_id: int) -> Decisions:
    """A document that was corrected to relevant counts as found at the time of the correction."""
    tree, served = project.tree(), project.documents.served_for().get(label_id, {})
    reviewed, rows = project.documents.ids(State.REVIEWED), []
    for some in chunks(reviewed):
        for each, review in project.documents.reviews(some).items():
            is_relevant = label_id in tree.with_ancestors(tree.replacements(review.yes))
            if is_relevant or review.decides(label_id, tree):
                entry = review.entry_id if is_relevant else served.get(each, review.entry_id)
                rows.append((entry, each, is_relevant, each in served))
    entries, decided, finds, was_served = np.array(sorted(rows), np.int64).reshape(-1, 4).T
    undecided = np.setdiff1d(project.arrays.ids(*State), decided, assume_unique=True)
    return Decisions(decided, finds > 0, entries, was_served > 0, undecided, project.arrays.ids(State.SKIPPED))
