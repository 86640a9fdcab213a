"""What an imported record adds to its document: people's answers, machine labels, a flag and a note."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import Connection

from rubricator.core.documents import Document, Origin, Review, State
from rubricator.core.formats.record import Record, RowProblem, Verdict
from rubricator.core.labels import LabelPath, LabelTree
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.journal import Edit


def has_answers(record: Record) -> bool:
    return record.state is not State.UNSEEN or bool(record.machine_labels or record.flagged or record.note)


class ImportedAnswers:
    """The records' labels must be in the tree."""

    def __init__(
        self,
        edit: Edit,
        tree: LabelTree,
        conflicts: list[RowProblem],
        annotator: str,
        *,
        single_label: bool,
        is_persons_table: bool,
    ) -> None:
        self._edit, self._tree, self._conflicts, self._annotator = edit, tree, conflicts, annotator
        self._leaves = frozenset(label.id for label in tree if tree.is_leaf(label.id))
        self._single_label, self._is_persons_table = single_label, is_persons_table

    def changes_for(
        self, connection: Connection, record: Record, document: Document, earlier: dict[tuple[int, str], Review]
    ) -> list[Change]:
        made = []
        machine, was_reviewed = self._ids(record.machine_labels), document.state is State.REVIEWED
        if machine and not (document.machine_labels or was_reviewed):
            made.append(changes.machine_labels_changed(document, machine))
        elif machine and not was_reviewed and machine != document.machine_labels and self._is_persons_table:
            reason = (
                f"document {document.external_id} keeps its machine labels. For a correction, give the source person"
            )
            self._conflicts.append(RowProblem(record.row, reason, record.file))
        marks = (document.flagged or record.flagged, document.note or record.note)
        if marks != (document.flagged, document.note):
            made.append(changes.marks_changed(document, *marks))
        verdicts: dict[str, Verdict] = {}
        for verdict in record.verdicts:
            verdicts.setdefault(verdict.annotator or self._annotator, verdict)
        for annotator, verdict in verdicts.items():
            mine = earlier.get((document.id, annotator))
            if review := self._review(record, verdict, annotator, document, mine):
                review = self._edit.own(connection, replace(review, drawn_at_random=record.drawn_at_random))
                made.append(changes.review_changed(document.id, mine, review))
                if document.state is not State.REVIEWED or document.review == mine:
                    made.append(changes.review_stands(document, review))
                    document = replace(document, review=review)
        if document.machine_labels and document.state is State.REVIEWED and not was_reviewed:
            made.append(changes.machine_labels_changed(document, frozenset()))
        return made

    def _review(
        self, record: Record, verdict: Verdict, annotator: str, document: Document, mine: Review | None
    ) -> Review | None:
        """The review to store, if the verdict brings anything. `mine` is the same annotator's earlier one."""
        if verdict.state is State.SKIPPED:
            return Review(annotator, State.SKIPPED, Origin.IMPORT, 0) if document.state is State.UNSEEN else None
        tree, yes = self._tree, self._ids(verdict.labels)
        mine = mine if mine and mine.state is State.REVIEWED else None
        may_not_change = document.review != mine or (mine is not None and mine.origin is not Origin.IMPORT)
        standing = tree.with_ancestors(document.labels)
        if verdict.no is None:
            unknown = self._ids(verdict.unknown)
            differs = tree.most_specific(yes) != tree.most_specific(document.labels - unknown)
            left_out = not self._single_label and not document.labels - unknown <= tree.with_ancestors(yes)
        else:
            no = self._ids(verdict.no)
            unknown = self._undecided(yes, no)
            left_out = bool(no & standing)
            differs = left_out or not yes <= standing
        if document.state is State.REVIEWED and differs and (may_not_change or left_out):
            reason = f"document {document.external_id} keeps the other labels that it was given before"
            self._conflicts.append(RowProblem(record.row, reason, record.file))
        if mine:
            still_unknown = mine.unknown_labels(tree)
            yes = yes or mine.yes if self._single_label else yes | mine.yes
            # Labels added since then are no news: the file said nothing of them the first time either.
            answers_more = verdict.no is not None and bool(self._ids(verdict.no) & still_unknown)
            if mine.origin is not Origin.IMPORT or (yes == mine.yes and not answers_more):
                return None
            unknown &= still_unknown
        came_labelled = not mine or mine.came_labelled
        return Review(
            annotator,
            State.REVIEWED,
            Origin.IMPORT,
            0,
            tree.newest_id,
            yes,
            unknown=unknown - yes,
            came_labelled=came_labelled,
        )

    def _undecided(self, yes: frozenset[int], no: frozenset[int]) -> frozenset[int]:
        """What a verdict on some labels leaves unknown. One yes in a single-label project leaves nothing."""
        if yes and self._single_label:
            return frozenset()
        tree = self._tree
        decided = yes.union(*map(tree.branch, no))
        return tree.with_ancestors(self._leaves - decided) - tree.with_ancestors(yes)

    def _ids(self, paths: Iterable[LabelPath]) -> frozenset[int]:
        return frozenset(label.id for path in paths if (label := self._tree.find(path)))
