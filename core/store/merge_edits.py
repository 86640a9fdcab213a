"""Writing another copy's work into the project."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Integer, cast, exists, select

from rubricator.core.domain.contributions import OF_ANNOTATORS, ContributionKind, Item, Ledger, combined_marks
from rubricator.core.domain.disputes import effective_after_merge
from rubricator.core.domain.documents import (
    MAX_NOTE_LENGTH,
    NEWEST_LABEL_KEY,
    Document,
    Origin,
    Review,
    State,
    in_bulk_of,
)
from rubricator.core.domain.labels import LabelTree, with_distinct_colours
from rubricator.core.formats.share_file import SharedDocument, SharedRecord, ShareFile
from rubricator.core.privacy.pseudonyms import is_pseudonym, pseudonym
from rubricator.core.privacy.row_keys import RowContent
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.contributions import read_contributions
from rubricator.core.store.erased_keys import ErasedKeys
from rubricator.core.store.id_arrays import among
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_history import read_history, stored_pasts
from rubricator.core.store.matching import Matcher
from rubricator.core.store.merged_sentiments import merged_sentiments
from rubricator.core.store.new_documents import as_added
from rubricator.core.store.question_scope import of_question
from rubricator.core.store.reconciling import reconcile
from rubricator.core.store.review_edits import machine_changes
from rubricator.core.store.row_edits import RowAdder
from rubricator.core.store.rows import DELETED, by_document, next_id, read_reviews, read_tree, text_hash, unindexed
from rubricator.core.store.schema import documents, journal, journal_changes, labels
from rubricator.core.store.sentiment_edits import read_sentiment_answers
from rubricator.core.util.progress import Progress, Step

_BATCH = 500


@dataclass
class MergeReport:
    answers: dict[str, int] = field(default_factory=dict)  # new or changed, by annotator
    withdrawn: int = 0  # answers that had been merged, and that their annotators have since taken back
    added: int = 0  # documents
    new_labels: int = 0
    changed_labels: int = 0
    disputes: int = 0  # in the whole project, afterwards
    handed_out: int = 0  # documents that are still with colleagues, afterwards
    notes: list[str] = field(default_factory=list)  # what could not be reconciled
    changed: bool = False

    def summary(self) -> dict[str, Any]:
        return vars(self)


class ShareMerge:
    def __init__(self, connection: Connection, edit: Edit, share: ShareFile, report: MergeReport) -> None:
        self._connection, self._edit, self._share, self._report = connection, edit, share, report
        self._theirs = LabelTree(share.head.labels)
        self._clashes: dict[str, int] = {}
        self._answered_elsewhere = False
        self._rows = RowAdder(edit, share.name)
        self._left_out = self._long_notes = self._erased_here = 0
        self._erased = ErasedKeys.read(connection)
        self._corrected, self._deleted = self._corrected_texts(), self._deleted_documents()
        self._deleted_texts = Counter(text for text, _ in self._deleted)

    def write(self, progress: Progress) -> None:
        self._merge_labels()
        matcher, entries, done = Matcher(next_id(self._connection, documents)), iter(self._share.entries()), 0
        had_documents, added_before = next_id(self._connection, documents) > 1, self._report.added
        while batch := list(islice(entries, _BATCH)):
            progress(Step(f"Bringing in {self._share.name}", done, max(done, self._share.head.documents)))
            self._merge_documents(self._matched(batch, matcher))
            done += len(batch)
        if had_documents and self._answered_elsewhere and self._report.added - added_before == done:
            self._note(["None of its documents was in this project. If it belongs to another, undo the merge."])
        if self._left_out:
            self._note([f"Documents that they answered were deleted here, and stay deleted: {self._left_out:,}."])
        if self._erased_here:
            self._note([f"It still holds documents that were erased here, which stay erased: {self._erased_here:,}."])
        if self._long_notes:
            self._note([f"Their notes are left out until the notes here leave room for them: {self._long_notes:,}."])
        self._note(
            f"Both sides have answers by {who} that differ, and the later of each stands: {count:,}. "
            "If these are two people, undo the merge and give them two names."
            for who, count in self._clashes.items()
        )

    def _note(self, notes: Iterable[str]) -> None:
        self._report.notes += [f"{self._share.name}: {note}" for note in notes]

    def _merge_labels(self) -> None:
        connection, before = self._connection, read_tree(self._connection)
        found = reconcile(
            before, read_history(connection), self._theirs, self._share.head.pasts, next_id(connection, labels)
        )
        self._tree, self._mapping, stored = found.tree, found.mapping, stored_pasts(connection)
        told = [changes.label_past_changed(uid, stored.get(uid), past) for uid, past in found.pasts.items()]
        self._edit.apply(connection, changes.labels_changed(before, with_distinct_colours(found.tree)) + told)
        self._note(found.notes)

    def _deleted_documents(self) -> set[tuple[int, str | None]]:
        """By a person, and not by undoing an import. Those that were imported again since are left out."""
        done = select(journal_changes.c.subject).join(journal).where(~journal.c.undone)
        deleted_ids = self._connection.scalars(done.where(journal_changes.c.kind == "deleted")).all()
        keys = select(*documents.c["text_hash", "external_id"]).where(unindexed(of_question(documents)))
        gone = set(self._connection.execute(keys.where(among(documents.c.id, deleted_ids))))
        has_same_text = among(documents.c.text_hash, [row[0] for row in gone])
        back = self._connection.execute(keys.add_columns(DELETED.label("is_deleted")).where(has_same_text))
        return {(row[0], row[1]) for row in gone} - {(row[0], row[1]) for row in back if not row.is_deleted}

    def _matched(
        self, entries: Sequence[SharedDocument], matcher: Matcher
    ) -> list[tuple[SharedDocument, Document | None]]:
        """Each with its document here, if it has one. Those whose documents were deleted here are left out."""
        entries = [(self._with_own_id(record), reviews) for record, reviews in entries]
        entries = [
            (replace(record, text=self._corrected.get((record.id, record.text), record.text)), reviews)
            for record, reviews in entries
            if not self._was_erased(record)
        ]
        present = [entry for entry in entries if not self._stays_deleted(entry, by_text=False)]
        pairs = zip(present, matcher.match(self._connection, [record for record, _ in present]), strict=True)
        return [(entry, known) for entry, known in pairs if known or not self._stays_deleted(entry, by_text=True)]

    def _with_own_id(self, record: SharedRecord) -> SharedRecord:
        own_id = self._behind_pseudonyms.get(record.id) if record.id and is_pseudonym(record.id) else None
        return replace(record, id=own_id) if own_id else record

    @cached_property
    def _behind_pseudonyms(self) -> dict[str, str]:
        ids = self._connection.scalars(select(documents.c.external_id).distinct()) if self._erased.salt else ()
        return {pseudonym(self._erased.salt, each): each for each in ids}

    def _was_erased(self, record: SharedRecord) -> bool:
        """Unless a document that stayed has the same id and text."""
        if not self._erased:
            return False
        if not self._erased.is_in_a_share(RowContent.of_document(record.id, record.text, record.meta)):
            return False
        twin = exists().where(documents.c.external_id == record.id, documents.c.text_hash == text_hash(record.text))
        is_erased = not self._connection.scalar(select(twin))
        self._erased_here += is_erased
        return is_erased

    def _stays_deleted(self, entry: SharedDocument, *, by_text: bool) -> bool:
        """A deleted document is matched as the others are: by text and id, or else once by text."""
        if not self._deleted:
            return False
        record, reviews = entry
        text = text_hash(record.text)
        if is_deleted := self._deleted_texts[text] > 0 if by_text else (text, record.id) in self._deleted:
            self._deleted_texts[text] -= 1
            self._left_out += bool(reviews)
        return is_deleted

    def _merge_documents(self, matched: Sequence[tuple[SharedDocument, Document | None]]) -> None:
        new = [record for (record, _), known in matched if not known]
        added = map(as_added, self._rows.add(self._connection, new), new)
        self._report.added += len(new)
        ids = [known.id for _, known in matched if known]
        earlier, recorded = by_document(read_reviews(self._connection, ids)), read_contributions(self._connection, ids)
        made, sentiments = list[Change](), read_sentiment_answers(self._connection, ids)
        for (record, reviews), known in matched:
            document = known or next(added)
            ledger = Ledger(recorded[document.id])
            stored = dict(ledger.recorded)
            self._answered_elsewhere |= bool(reviews)
            made += self._marks(document, record, ledger)
            ledger.learn(each for each in record.contributions if each.kind in OF_ANNOTATORS)
            made += self._reviews(document, {each.annotator: each for each in earlier[document.id]}, reviews, ledger)
            made += merged_sentiments(
                document.id, sentiments[document.id], record.sentiment_answers, self._mapping, ledger
            )
            made += [
                changes.contribution_changed(document.id, before, each)
                for each in ledger.altered()
                if (before := stored.get(each.identity)) != each
            ]
        self._edit.apply(self._connection, sorted(made, key=lambda change: change.kind))

    def _corrected_texts(self) -> dict[tuple[str | None, str], str]:
        """A share that was handed out before a text was corrected still has the earlier one."""
        query = select(documents.c.external_id, journal_changes.c.before, documents.c.text).select_from(
            journal_changes.join(journal).join(documents, documents.c.id == cast(journal_changes.c.subject, Integer))
        )
        found = self._connection.execute(query.where(~journal.c.undone, journal_changes.c.kind == "text"))
        return {(external_id, before): text for external_id, before, text in found}

    def _marks(self, document: Document, record: SharedRecord, ledger: Ledger) -> list[Change]:
        own, told = (document.flagged, document.note), record.contributions
        of_marks = [each for each in told if each.kind not in OF_ANNOTATORS]
        if not (of_marks or record.flagged or record.note):
            return []
        flagged, note = combined_marks(ledger, own, (record.flagged, record.note), of_marks)
        if len(note) > MAX_NOTE_LENGTH:
            self._long_notes += 1
            _, note = combined_marks(ledger, own, (False, ""), ())
        return [] if (flagged, note) == own else [changes.marks_changed(document, flagged, note)]

    def _reviews(
        self, document: Document, held: dict[str, Review], theirs: Sequence[Review], ledger: Ledger
    ) -> list[Change]:
        made, offered, has_news = [], {each.annotator: each for each in theirs}, False
        for who in sorted(held.keys() | offered.keys()):
            before = held.pop(who, None)
            after = self._latest(before, offered.get(who), ledger)
            held |= {who: after} if after else {}
            if after is not before:
                made.append(changes.review_changed(document.id, before, after))
                has_news |= after is not None
        if made and not (has_news or (held and document.review)):
            made += [changes.review_takes_effect(document, None), *machine_changes(self._connection, document, None)]
        elif made:
            effective = effective_after_merge(document.review and held.get(document.review.annotator), held.values())
            made.append(changes.review_takes_effect(document, effective))
            made += machine_changes(self._connection, document, effective)
        return made

    def _latest(self, before: Review | None, offered: Review | None, ledger: Ledger) -> Review | None:
        """Of one annotator's reviews that are not withdrawn."""
        kept = before
        if before and ledger.is_withdrawn(ledger.of_answer(before)):
            kept = max(self._displaced(before.annotator, ledger), key=_rank, default=None)
        latest = kept
        if offered and _is_news(offered, before, ledger):
            review = self._in_our_terms(offered)
            is_clash = (
                before and kept is before and not before.merged and self._meaning(before) != self._meaning(review)
            )
            if before and is_clash and before.state is review.state is State.REVIEWED:
                self._clashes[review.annotator] = self._clashes.get(review.annotator, 0) + 1
            latest = review if not kept or _rank(review) > _rank(kept) else kept
        if latest is before:
            return before
        if before and kept is before:  # it comes back if the later one, which is from another copy, is withdrawn
            plain = replace(before, yes=self._tree.most_specific(before.yes))
            ledger.put(replace(ledger.of_answer(before), displaced=plain.as_json()))
        if latest and (shelved := ledger.of_answer(latest)).displaced:
            ledger.put(replace(shelved, displaced=None))
        if before and before.state is State.REVIEWED and (not latest or _rank(latest) < _rank(before)):
            self._report.withdrawn += 1
        return latest and self._in_place_of(before, latest)

    def _in_place_of(self, before: Review | None, review: Review) -> Review:
        if not review.merged:
            return review
        # Given again, it is no news, and must not reopen what was settled.
        if before and self._meaning(before) == self._meaning(review):
            return replace(review if before.merged else before, entry_id=before.entry_id, made_at=review.made_at)
        if review.state is State.REVIEWED:
            self._report.answers[review.annotator] = self._report.answers.get(review.annotator, 0) + 1
        return replace(review, entry_id=self._edit.begin(self._connection))

    def _displaced(self, who: str, ledger: Ledger) -> Iterator[Review]:
        """In the terms of the tree as it is now."""
        for each in ledger.in_force(Item(ContributionKind.ANSWER, who)):
            if saved := each.displaced:
                yes = self._tree.replacements(saved["yes"])
                unknown = self._tree.replacements(saved["unknown"]) - yes
                no = frozenset(each for each in saved["no"] if each in self._tree) - yes - unknown
                said: dict[str, Any] = {"yes": yes, "no": no, "unknown": unknown}
                said["in_bulk"] = self._tree.replacements(in_bulk_of(saved)) & (yes | no)
                said |= {"state": State(saved["state"]), "origin": Origin(saved["origin"])}
                said["newest_label_id"] = saved[NEWEST_LABEL_KEY]
                yield Review(**{name: value for name, value in saved.items() if name != NEWEST_LABEL_KEY} | said)

    def _in_our_terms(self, review: Review) -> Review:
        """A label that they did not have is unknown."""
        theirs, tree = self._theirs, self._tree
        if review.state is not State.REVIEWED:
            return replace(review, newest_label_id=0, yes=frozenset(), no=frozenset(), unknown=frozenset(), merged=True)
        given = sorted(theirs.most_specific(review.yes))[:1] if self._share.head.single_label else review.yes
        yes, open_there = frozenset(filter(None, map(self._mapping.get, given))), review.unknown_labels(theirs)
        # Where two of their labels are one of ours, it takes a no to both.
        unknown = {ours for own, ours in self._mapping.items() if ours and own in open_there}
        unknown |= {label.id for label in tree} - set(self._mapping.values())
        refused = {label.id for label in tree} - unknown - tree.with_ancestors(yes)
        in_bulk = frozenset(filter(None, map(self._mapping.get, review.in_bulk))) & (yes | refused)
        ours = replace(review, yes=yes, no=frozenset(refused), unknown=frozenset(), in_bulk=in_bulk, merged=True)
        if review.is_partial:
            return ours
        no, left = ours.no.intersection(map(self._mapping.get, review.no)), unknown - tree.with_ancestors(yes)
        return replace(ours, newest_label_id=tree.newest_id, no=no, unknown=frozenset(left))

    def _meaning(self, review: Review) -> object:
        return review.state, self._tree.most_specific(review.yes)


def _is_news(offered: Review, held: Review | None, ledger: Ledger) -> bool:
    known = ledger.of_answer(offered)
    return not (ledger.is_withdrawn(known) or known.displaced or (held and held.made_at == offered.made_at))


def _rank(review: Review) -> tuple[bool, str]:
    return review.state is State.REVIEWED, review.made_at
