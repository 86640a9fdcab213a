"""Writing imported records: which are new, which are already here, and what they add."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, select

from rubricator.core.documents import Document, Origin, Review, State
from rubricator.core.formats.record import Record, RowProblem, Verdict
from rubricator.core.formats.source import Part
from rubricator.core.labels import LabelPath, LabelTree
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.imports import note_import
from rubricator.core.store.journal import Edit
from rubricator.core.store.machine_runs import note_machine_run
from rubricator.core.store.matching import EarlierDocuments, Matcher, add_documents
from rubricator.core.store.rows import next_id, read_reviews
from rubricator.core.store.schema import documents, journal


@dataclass
class ImportReport:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: list[RowProblem] = field(default_factory=list)
    conflicts: list[RowProblem] = field(default_factory=list)
    new_labels: int = 0
    id_range: tuple[int, int] | None = field(default=None, compare=False)  # the first and last document added
    joined: int = field(default=0, compare=False)  # rows that only gave a further label to an earlier row's document

    def summary(self) -> dict[str, Any]:
        return {
            "added": self.added,
            "updated": self.updated,
            "unchanged": self.unchanged,
            "rejected": [problem.summary() for problem in self.rejected],
            "conflicts": [problem.summary() for problem in self.conflicts],
            "new_labels": self.new_labels,
        } | ({"joined": self.joined} if self.joined else {})


class FileImport:
    """Writes one file's records, a batch at a time, into one journal entry. Their labels must be in the tree."""

    def __init__(
        self,
        edit: Edit,
        tree: LabelTree,
        report: ImportReport,
        annotator: str,
        *,
        single_label: bool,
        part: Part | None = None,
        earlier: EarlierDocuments | None = None,
    ) -> None:
        self._part, self._earlier = part, earlier
        self._first_added = 0
        self._edit = edit
        self._tree = tree
        self._leaves = frozenset(label.id for label in tree if tree.is_leaf(label.id))
        self._report = report
        self._annotator = annotator
        self._single_label = single_label
        self._matcher: Matcher | None = None

    def write(self, connection: Connection, records: Sequence[Record]) -> None:
        self._matcher = self._matcher or Matcher(next_id(connection, documents), self._earlier)
        pairs = list(zip(records, self._matcher.match(connection, records), strict=True))
        known = [(record, document) for record, document in pairs if document]
        earlier = read_reviews(connection, [document.id for _, document in known])
        made = []
        # Undo goes by the journal's order, so this entry must not change what a later one has changed.
        later = (
            select(journal.c.document_id).where(journal.c.id > self._edit.entry_id)
            if known and self._edit.entry_id
            else None
        )
        edited_meanwhile = set(connection.scalars(later)) if later is not None else set()
        for record, document in known:
            update = self._changes(connection, record, document, earlier)
            if update and document.id in edited_meanwhile:
                reason = f"document {document.external_id} was edited during the import, and is left as it is"
                self._report.conflicts.append(RowProblem(record.row, reason, record.file))
                update = []
            self._report.updated += bool(update)
            self._report.unchanged += not update
            made += update
        new = [record for record, document in pairs if not document]
        added = list(zip(new, add_documents(connection, self._edit, new), strict=True))
        if added:
            self._report.id_range = (self._report.id_range or (added[0][1].id,))[0], added[-1][1].id
        if added and (part := self._part):
            self._first_added = self._first_added or added[0][1].id
            cells = {document.id: record.source_cells for record, document in added}
            note_import(connection, self._first_added, part.name.encode(errors="replace").decode(), part.layout, cells)
        for record, document in added:
            if record.state is not State.UNSEEN or record.machine_labels or record.flagged or record.note:
                made += self._changes(connection, record, document, {})
        self._report.added += len(new)
        self._edit.apply(connection, sorted(made, key=lambda change: change.kind))
        note_machine_run(connection, self._edit, [change for change in made if change.after])

    def _changes(
        self, connection: Connection, record: Record, document: Document, earlier: dict[tuple[int, str], Review]
    ) -> list[Change]:
        made = []
        # A CSV export spells the number 5 as "5", which is no news. Nor is a blank.
        meta = document.meta | {
            name: value
            for name, value in record.meta.items()
            if name not in document.meta
            or (
                value not in (document.meta[name], "", None)
                and value != json.dumps(document.meta[name], ensure_ascii=False)
            )
        }
        if meta != document.meta:
            made.append(changes.meta_changed(document, meta))
        machine, was_reviewed = self._ids(record.machine_labels), document.state is State.REVIEWED
        if machine and not (document.machine_labels or was_reviewed):
            made.append(changes.machine_labels_changed(document, machine))
        elif machine and not was_reviewed and machine != document.machine_labels and self._part and self._part.layout:
            reason = (
                f"document {document.external_id} keeps its machine labels. For a correction, give the source person"
            )
            self._report.conflicts.append(RowProblem(record.row, reason, record.file))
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
            self._report.conflicts.append(RowProblem(record.row, reason, record.file))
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
