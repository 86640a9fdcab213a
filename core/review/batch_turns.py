"""Which labels have had a batch.

A label's first batch is kept with the journal entry that it ended on, and counts for as long as that entry is not
undone. The answers alone cannot tell: a single-label project stores nothing for a refused document.
"""

from rubricator.core.domain.labels import LabelTree
from rubricator.core.project import Project

_FIRST_BATCHES = "first_batches"  # a setting: by label, the entry's id, or 0 if the journal was empty


def labels_done(project: Project, tree: LabelTree) -> frozenset[int]:
    """A merged label passes its turn on to the label that took its documents."""
    return tree.replacements(map(int, _first_batches(project)))


def note_turn(project: Project, label_id: int) -> None:
    """To be called right after the batch's answers are saved."""
    if str(label_id) not in (first := _first_batches(project)):
        project.remember(_FIRST_BATCHES, first | {str(label_id): project.documents.last_entry_id()})


def _first_batches(project: Project) -> dict[str, int]:
    noted: dict[str, int] = project.setting(_FIRST_BATCHES) or {}
    in_effect = {0, *project.journal.in_effect(list(noted.values()))}
    return {label_id: entry_id for label_id, entry_id in noted.items() if entry_id in in_effect}
