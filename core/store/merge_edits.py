"""Writing another copy's work into the project."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Integer, cast, select

from rubricator.core.disputes import standing_after_merge
from rubricator.core.documents import MAX_NOTE_LENGTH, Document, Review, State
from rubricator.core.formats.record import Record, RowKind
from rubricator.core.labels import LabelTree, with_distinct_colours
from rubricator.core.progress import Progress, Step
from rubricator.core.reconciling import reconcile
from rubricator.core.share_file import Entry, ShareFile
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.id_arrays import among
from rubricator.core.store.imports import begin_import, extend_import
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_history import read_history, stored_pasts
from rubricator.core.store.matching import Matcher
from rubricator.core.store.new_documents import add_documents, as_added
from rubricator.core.store.review_edits import machine_changes
from rubricator.core.store.rows import by_document, next_id, read_reviews, read_tree, text_hash
from rubricator.core.store.schema import documents, journal, journal_changes, labels
from rubricator.core.store.source_rows import add_rows

_BATCH = 500
_BETWEEN_NOTES = " | "


@dataclass
class MergeReport:
    answers: dict[str, int] = field(default_factory=dict)  # new or changed, by annotator
    added: int = 0  # documents
    new_labels: int = 0
    changed_labels: int = 0
    disputes: int = 0  # in the whole project, afterwards
    notes: list[str] = field(default_factory=list)  # what could not be reconciled
    changed: bool = False

    def summary(self) -> dict[str, Any]:
        return vars(self)


class ShareMerge:
    def __init__(self, connection: Connection, edit: Edit, work: ShareFile, report: MergeReport) -> None:
        self._connection, self._edit, self._work, self._report = connection, edit, work, report
        self._theirs = LabelTree(work.head.labels)
        self._clashes: dict[str, int] = {}
        self._answered_elsewhere = False
        self._import_id = 0
        self._corrected = self._corrected_texts()

    def write(self, progress: Progress) -> None:
        self._merge_labels()
        matcher, deleted, entries = (
            Matcher(next_id(self._connection, documents)),
            self._deleted(),
            iter(self._work.entries()),
        )
        done = left_out = 0
        had_documents, added_before = next_id(self._connection, documents) > 1, self._report.added
        while batch := list(islice(entries, _BATCH)):
            progress(Step(f"Bringing in {self._work.name}", done, max(done, self._work.head.documents)))
            is_deleted = [bool(deleted) and (text_hash(record.text), record.id) in deleted for record, _ in batch]
            left_out += sum(gone and bool(reviews) for gone, (_, reviews) in zip(is_deleted, batch, strict=True))
            self._merge_documents([entry for gone, entry in zip(is_deleted, batch, strict=True) if not gone], matcher)
            done += len(batch)
        if had_documents and self._answered_elsewhere and self._report.added - added_before == done:
            self._note(["None of its documents was in this project. If it belongs to another, undo the merge."])
        if left_out:
            self._note([f"Documents that they answered were deleted here, and stay deleted: {left_out:,}."])
        self._note(
            f"Both sides have answers by {who} that differ, and the later of each stands: {count:,}. "
            "If these are two people, undo the merge and give them two names."
            for who, count in self._clashes.items()
        )

    def _note(self, notes: Iterable[str]) -> None:
        self._report.notes += [f"{self._work.name}: {note}" for note in notes]

    def _merge_labels(self) -> None:
        connection, before = self._connection, read_tree(self._connection)
        found = reconcile(
            before, read_history(connection), self._theirs, self._work.head.pasts, next_id(connection, labels)
        )
        self._tree, self._mapping, stored = found.tree, found.mapping, stored_pasts(connection)
        told = [changes.label_past_changed(uid, stored.get(uid), past) for uid, past in found.pasts.items()]
        self._edit.apply(connection, changes.labels_changed(before, with_distinct_colours(found.tree)) + told)
        self._note(found.notes)

    def _deleted(self) -> set[tuple[int, str | None]]:
        """By a person, and not by undoing an import. Those that were imported again since are left out."""
        deletions = (
            select(journal_changes.c.subject)
            .join(journal)
            .where(~journal.c.undone, journal_changes.c.kind == "deleted")
        )
        keys = select(*documents.c["text_hash", "external_id"])
        gone = set(
            self._connection.execute(keys.where(among(documents.c.id, self._connection.scalars(deletions).all())))
        )
        back = self._connection.execute(
            keys.add_columns(documents.c.removed).where(among(documents.c.text_hash, [row[0] for row in gone]))
        )
        return {(row[0], row[1]) for row in gone} - {(row[0], row[1]) for row in back if not row.removed}

    def _merge_documents(self, entries: Sequence[Entry], matcher: Matcher) -> None:
        records = [replace(each, text=self._corrected.get((each.id, each.text), each.text)) for each, _ in entries]
        matched = matcher.match(self._connection, records)
        new = [record for record, document in zip(records, matched, strict=True) if not document]
        added = map(as_added, self._add(new), new)
        self._report.added += len(new)
        earlier = by_document(read_reviews(self._connection, [document.id for document in matched if document]))
        made: list[Change] = []
        for (record, reviews), known in zip(entries, matched, strict=True):
            document = known or next(added)
            self._answered_elsewhere |= bool(reviews)
            made += self._marks(document, record)
            made += self._reviews(document, {each.annotator: each for each in earlier[document.id]}, reviews)
        self._edit.apply(self._connection, sorted(made, key=lambda change: change.kind))

    def _add(self, records: Sequence[Record]) -> range:
        if not records:
            return range(0)
        self._import_id = self._import_id or begin_import(self._connection, self._work.name, None)
        ids = add_documents(self._connection, self._edit, records)
        add_rows(self._connection, self._edit, self._import_id, [(each, RowKind.ANSWER, None) for each in ids])
        extend_import(self._connection, self._import_id)
        return ids

    def _corrected_texts(self) -> dict[tuple[str | None, str], str]:
        """A share that was handed out before a text was corrected still has the earlier one."""
        query = select(documents.c.external_id, journal_changes.c.before, documents.c.text).select_from(
            journal_changes.join(journal).join(documents, documents.c.id == cast(journal_changes.c.subject, Integer))
        )
        found = self._connection.execute(query.where(~journal.c.undone, journal_changes.c.kind == "text"))
        return {(external_id, before): text for external_id, before, text in found}

    def _marks(self, document: Document, record: Record) -> list[Change]:
        own, other = ({part for part in note.split(_BETWEEN_NOTES) if part} for note in (document.note, record.note))
        note = document.note if other <= own else _BETWEEN_NOTES.join(sorted(own | other)) if own else record.note
        marks = (document.flagged or record.flagged, note if len(note) <= MAX_NOTE_LENGTH else document.note)
        return [] if marks == (document.flagged, document.note) else [changes.marks_changed(document, *marks)]

    def _reviews(self, document: Document, held: dict[str, Review], theirs: Sequence[Review]) -> list[Change]:
        made = []
        for review in map(self._in_our_terms, theirs):
            who, before = review.annotator, held.get(review.annotator)
            if before and before.made_at == review.made_at:
                continue
            differs = not before or self._meaning(before) != self._meaning(review)
            if before and differs and not before.merged and before.state is review.state is State.REVIEWED:
                self._clashes[who] = self._clashes.get(who, 0) + 1
            if not before or _rank(review) > _rank(before):
                if before and not differs:  # given again, it is no news, and must not reopen what was settled
                    held[who] = replace(
                        review if before.merged else before, entry_id=before.entry_id, made_at=review.made_at
                    )
                else:
                    held[who] = replace(review, entry_id=self._edit.begin(self._connection))
                made.append(changes.review_changed(document.id, before, held[who]))
                if differs and review.state is State.REVIEWED:
                    self._report.answers[who] = self._report.answers.get(who, 0) + 1
        if made:
            standing = standing_after_merge(document.review and held[document.review.annotator], held.values())
            made.append(changes.review_stands(document, standing))
            made += machine_changes(self._connection, document, standing)
        return made

    def _in_our_terms(self, review: Review) -> Review:
        """A label that they did not have is unknown."""
        theirs, tree = self._theirs, self._tree
        if review.state is not State.REVIEWED:
            return replace(review, horizon=0, yes=frozenset(), no=frozenset(), unknown=frozenset(), merged=True)
        given = sorted(theirs.most_specific(review.yes))[:1] if self._work.head.single_label else review.yes
        yes, open_there = frozenset(filter(None, map(self._mapping.get, given))), review.unknown_labels(theirs)
        # Where two of their labels are one of ours, it takes a no to both.
        unknown = {ours for own, ours in self._mapping.items() if own in open_there}
        unknown |= {label.id for label in tree} - set(self._mapping.values())
        refused = {label.id for label in tree} - unknown - tree.with_ancestors(yes)
        in_bulk = frozenset(filter(None, map(self._mapping.get, review.in_bulk))) & (yes | refused)
        said = {"yes": yes, "in_bulk": in_bulk, "merged": True}
        if review.is_partial:
            return replace(review, no=frozenset(refused), unknown=frozenset(), **said)  # type: ignore[arg-type]
        no, left = refused.intersection(map(self._mapping.get, review.no)), unknown - tree.with_ancestors(yes)
        return replace(review, horizon=tree.newest_id, no=frozenset(no), unknown=frozenset(left), **said)  # type: ignore[arg-type]

    def _meaning(self, review: Review) -> object:
        return review.state, self._tree.most_specific(review.yes)


def _rank(review: Review) -> tuple[bool, str]:
    return review.state is State.REVIEWED, review.made_at


WorkMerge = ShareMerge  # released name
