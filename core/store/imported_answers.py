"""What an imported record adds to its document: people's answers, machine labels, a flag and a note."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from sqlalchemy import Connection

from rubricator.core.domain.deciders import PARTLY_DECIDED, LabelSource, machine_answer_beside
from rubricator.core.domain.documents import Document, MachineAnswer, Origin, Review, State
from rubricator.core.domain.labels import LabelPath, LabelTree
from rubricator.core.formats.record import Annotation, Assigned, Record, RowProblem
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.exported_labels import ExportedLabels, digest_of_labels
from rubricator.core.store.imported_sentiments import ImportedSentiments
from rubricator.core.store.journal import Edit
from rubricator.core.store.review_edits import answer_changes


def has_answers(record: Record) -> bool:
    by_machine = record.machine_labels or record.machine_answered or (record.assigned and record.assigned.source)
    return record.state is not State.UNSEEN or bool(by_machine or record.flagged or record.note or record.sentiments)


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
        by_machine: bool,
    ) -> None:
        """With `by_machine`, the records' labels are a model's, and replace those of an earlier one."""
        self._edit, self._tree, self._conflicts, self._annotator = edit, tree, conflicts, annotator
        self._leaves = frozenset(label.id for label in tree if tree.is_leaf(label.id))
        self._single_label, self._by_machine = single_label, by_machine
        self.sentiments = ImportedSentiments(edit, tree, conflicts, annotator)

    def changes_for(
        self,
        connection: Connection,
        record: Record,
        document: Document,
        earlier: dict[tuple[int, str], Review],
        exported: Mapping[int, ExportedLabels] | None = None,
    ) -> list[Change]:
        """`exported` is what the tables given back have shown for that document."""
        stated = record.as_machines() if self._by_machine and record.sentiments else record
        of_sentiments = self.sentiments.changes_for(connection, stated, document, exported)
        return self._label_changes(connection, record, document, earlier, exported) + of_sentiments

    def _label_changes(
        self,
        connection: Connection,
        record: Record,
        document: Document,
        earlier: dict[tuple[int, str], Review],
        exported: Mapping[int, ExportedLabels] | None,
    ) -> list[Change]:
        if record.assigned and exported and (record.assigned.labels or record.assigned.source):
            if not (shown := exported.get(digest_of_labels(record.assigned.labels))):
                return self._correction(connection, record, record.assigned, document, exported)
            if record.assigned.source is LabelSource.PERSON and not shown.by_people:  # they confirm the model's
                return self._correction(connection, record, record.assigned, document, exported)
            # The project has that answer or a later one, or only the source was cleared.
            if document.state is State.REVIEWED or not record.assigned.source:
                record = record.without_annotations()
        record, made, before = record.as_machines() if self._by_machine else record, [], document
        marks = (document.flagged or record.flagged, document.note or record.note)
        if marks != (document.flagged, document.note):
            made.append(changes.marks_changed(document, *marks))
        verdicts: dict[str, Annotation] = {}
        for verdict in record.annotations:
            verdicts.setdefault(verdict.annotator or self._annotator, verdict)
        for annotator, verdict in verdicts.items():
            mine = earlier.get((document.id, annotator))
            if review := self._review(record, verdict, annotator, document, mine):
                review = self._edit.own(connection, replace(review, drawn_at_random=record.drawn_at_random))
                made.append(changes.review_changed(document.id, mine, review))
                if document.state is not State.REVIEWED or document.review == mine:
                    made.append(changes.review_takes_effect(document, review))
                    document = replace(document, review=review)
        return made + changes.machine_answer_changed(before, self._machine_answer(record, before, document.review))

    def _machine_answer(self, record: Record, document: Document, effective: Review | None) -> MachineAnswer | None:
        tree, single_label = self._tree, self._single_label
        kept = machine_answer_beside(document.machine, document.review, effective, tree, single_label)
        if not (record.machine_labels or record.machine_answered):
            return kept
        labels, left = tree.most_specific(self._ids(record.machine_labels)), self._ids(record.open_labels)
        if record.no_labels is not None and record.state is not State.REVIEWED:
            left = self._undecided(labels, self._ids(record.no_labels))
        answer = MachineAnswer(labels, min(left, default=tree.newest_id + 1) - 1)
        theirs = machine_answer_beside(answer, effective, effective, tree, single_label)
        is_comparable = record.assigned and all(map(tree.find, record.machine_labels)) and not self._by_machine
        if kept and theirs and is_comparable and theirs.labels != kept.labels:
            reason = (
                f"document {document.external_id} keeps its machine labels, as the row's may be an earlier model's. "
                "If they are yours, change the row's source to person"
            )
            self._conflicts.append(RowProblem(record.row, reason, record.file))
        return theirs if self._by_machine or not kept else kept

    def _correction(
        self,
        connection: Connection,
        record: Record,
        assigned: Assigned,
        document: Document,
        exported: Mapping[int, ExportedLabels],
    ) -> list[Change]:
        """A person has changed the row since its table was given back. Such rows are no fair sample."""
        tree, old = self._tree, document.review if document.state is State.REVIEWED else None
        yes, had = tree.most_specific(self._ids(assigned.labels)), tree.most_specific(document.labels)
        if old and yes == had and not (old.is_partial or old.is_bulk):
            return []
        # The row was saved before people's present decisions if it shows other labels, or shows them as a model's.
        is_shown = digest_of_labels(map(tree.names, tree.most_specific(had | document.machine_labels))) in exported
        as_peoples = assigned.source not in (None, LabelSource.MACHINE, LabelSource.SUGGESTION)
        is_current = is_shown and (as_peoples or assigned.is_source_missing)
        given = tree.with_ancestors(yes)
        contradicts = old and (not had <= given or any(old.says_no_to(each, tree) for each in yes))
        problem = (
            "has a label that the project lacks"
            if not all(map(tree.find, assigned.labels))
            else "keeps the answer that it got after the table was saved"
            if old and contradicts and not is_current and old.origin is not Origin.CORRECTED
            else ""
        )
        if problem:
            self._conflicts.append(RowProblem(record.row, f"document {document.external_id} {problem}", record.file))
            return []
        # Which table the row is from is not known, so a label that is newer than any of them stays unknown.
        newest_label_id = min(each.newest_label_id for each in exported.values())
        is_whole = assigned.source not in PARTLY_DECIDED
        base = old or Review("", State.REVIEWED, Origin.CORRECTED, 0)
        review = replace(
            base,
            annotator=record.annotator or self._annotator,
            origin=Origin.CORRECTED,
            newest_label_id=max(base.newest_label_id, newest_label_id * is_whole),
            yes=yes,
            no=(base.no | had) - given,
            unknown=frozenset(each for each in base.unknown - given if not is_whole or each > newest_label_id),
            in_bulk=frozenset(),
        )
        is_same = old and replace(review, annotator=old.annotator) == old
        return [] if is_same else answer_changes(connection, self._edit, review.annotator, [(document, review)])

    def _review(
        self, record: Record, verdict: Annotation, annotator: str, document: Document, mine: Review | None
    ) -> Review | None:
        """The review to store, if the verdict brings anything. `mine` is the same annotator's earlier one."""
        if verdict.state is State.SKIPPED:
            return Review(annotator, State.SKIPPED, Origin.IMPORT, 0) if document.state is State.UNSEEN else None
        tree, yes = self._tree, self._ids(verdict.labels)
        mine = mine if mine and mine.state is State.REVIEWED else None
        may_not_change = document.review != mine or (mine is not None and mine.origin is not Origin.IMPORT)
        effective = tree.with_ancestors(document.labels)
        if verdict.no is None:
            unknown = self._ids(verdict.unknown)
            differs = tree.most_specific(yes) != tree.most_specific(document.labels - unknown)
            left_out = not self._single_label and not document.labels - unknown <= tree.with_ancestors(yes)
        else:
            no = self._ids(verdict.no)
            unknown = self._undecided(yes, no)
            left_out = bool(no & effective)
            differs = left_out or not yes <= effective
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
        review = Review(
            annotator,
            State.REVIEWED,
            Origin.IMPORT,
            0,
            tree.newest_id,
            yes,
            unknown=unknown - yes,
            came_labelled=not mine or mine.came_labelled,
        )
        is_partial = verdict.no == () or (verdict.no is None and 2 * len(unknown & self._leaves) > len(self._leaves))
        is_partial = is_partial and not (self._single_label and yes)
        return self._as_it_was_made(review, record, is_partial) if is_partial or record.bulk_labels != () else review

    def _as_it_was_made(self, review: Review, record: Record, is_partial: bool) -> Review:
        """Our own exports say that a review was made in bulk, or for single labels. It then measures no model."""
        tree = self._tree
        refused = frozenset(label.id for label in tree) - tree.with_ancestors(review.yes) - review.unknown
        bulk = review.yes | refused if record.bulk_labels is None else self._ids(record.bulk_labels)
        if is_partial and (review.yes or refused):
            review = replace(review, newest_label_id=0, no=refused, unknown=frozenset())
        elif bulk and 2 * len(refused & bulk) >= len(refused):
            review = replace(review, origin=Origin.BULK, no=refused - bulk, came_labelled=False)
        else:
            review = replace(review, no=refused & bulk)
        return replace(review, in_bulk=bulk & (review.yes | review.no))

    def _undecided(self, yes: frozenset[int], no: frozenset[int]) -> frozenset[int]:
        """What a verdict on some labels leaves unknown. One yes in a single-label project leaves nothing."""
        if yes and self._single_label:
            return frozenset()
        tree = self._tree
        decided = yes.union(*map(tree.branch, no))
        return tree.with_ancestors(self._leaves - decided) - tree.with_ancestors(yes)

    def _ids(self, paths: Iterable[LabelPath]) -> frozenset[int]:
        return frozenset(label.id for path in paths if (label := self._tree.find(path)))
