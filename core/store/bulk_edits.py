"""Edits to many documents at once. Each is one journal entry and one transaction, so cancelling changes nothing."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection, select

from rubricator.core.domain.deciders import best_guess, bulk_labels, open_labels
from rubricator.core.domain.disputes import answers_in_play
from rubricator.core.domain.documents import Document, MachineAnswer, Origin, Review, State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.copies import answers_with_copies
from rubricator.core.store.database import Database, chunks
from rubricator.core.store.id_arrays import among
from rubricator.core.store.journal import Edit
from rubricator.core.store.machine_runs import note_machine_run
from rubricator.core.store.models import read_suggestions
from rubricator.core.store.review_edits import answer_changes, checked_answer
from rubricator.core.store.row_edits import delete_rows_of
from rubricator.core.store.rows import (
    PRESENT,
    SET_ASIDE,
    by_document,
    of_own_document,
    read_documents,
    read_reviews,
    read_setting,
    read_tree,
    unindexed,
)
from rubricator.core.store.schema import documents, machine_answers
from rubricator.core.util.progress import Progress, in_steps, silent


@dataclass(frozen=True)
class _Batch:
    connection: Connection
    tree: LabelTree
    single_label: bool
    documents: list[Document]


Answers = Iterator[tuple[Document, Review | None]]  # None takes a document's answer away


class BulkEdits:
    """Each method returns how many documents it changed."""

    def __init__(self, database: Database, annotator: str) -> None:
        self._database = database
        self._annotator = annotator

    def add_label(
        self, document_ids: Sequence[int], label_id: int, *, replace_other: bool = False, progress: Progress = silent
    ) -> int:
        """Their other labels stay. For an unfinished document that can take several, those remain unknown.

        In a single-label project, a document with another label is left alone unless `replace_other` is set.
        """

        def answers(batch: _Batch) -> Answers:
            tree = batch.tree
            above = frozenset(tree.ancestors(label_id))
            for document in batch.documents:
                if label_id in tree.with_ancestors(document.labels):
                    continue
                if not batch.single_label:
                    yield document, self._amended(document, tree, yes=document.labels | {label_id})
                elif replace_other or document.labels <= above:
                    yield document, self._finished(document, document.labels & above | {label_id}, tree.newest_id)

        return self._answer(lambda tree: f"Add {_path(tree, label_id)} to", document_ids, answers, progress)

    def count_with_another_label(self, document_ids: Sequence[int], label_id: int) -> int:
        """Those that have neither that label nor only its ancestors."""
        with self._database.read() as connection:
            tree = read_tree(connection)
            pages = (read_documents(connection, documents.c.id.in_(some)) for some in chunks(document_ids))
            given = (document.labels for page in pages for document in page)
            above = tree.with_ancestors([tree.require(label_id).id])
            return sum(bool(labels - above) and label_id not in tree.with_ancestors(labels) for labels in given)

    def remove_label(self, document_ids: Sequence[int], label_id: int, progress: Progress = silent) -> int:
        """With its descendants. A document whose whole answer it was is unfinished again."""

        def answers(batch: _Batch) -> Answers:
            branch = batch.tree.branch(label_id)
            for document in batch.documents:
                if document.review and (taken := document.labels & branch):
                    left = document.labels - taken
                    if not left and (batch.single_label or not document.review.newest_label_id):
                        yield document, None
                    else:
                        yield document, self._amended(document, batch.tree, yes=left, no=taken)

        return self._answer(lambda tree: f"Take {_path(tree, label_id)} off", document_ids, answers, progress)

    def accept_suggestions(self, document_ids: Sequence[int], progress: Progress = silent) -> int:
        """As the person's own answers, for those that are unfinished and have a suggested label."""

        def answers(batch: _Batch) -> Answers:
            for document, labels, newest_label_id in _suggested(batch):
                yes = batch.tree.most_specific(document.labels | labels)
                if document.state is State.REVIEWED:
                    left = open_labels(document.review, batch.tree, batch.single_label)
                    no = frozenset(each for each in left - batch.tree.with_ancestors(yes) if each <= newest_label_id)
                    yield document, self._amended(document, batch.tree, yes, no)
                else:
                    yield document, self._finished(document, yes, newest_label_id)

        return self._answer(lambda _: "Accept the suggestions for", document_ids, answers, progress)

    def accept_as_machine_labels(self, document_ids: Sequence[int], progress: Progress = silent) -> int:
        """The same suggestions as machine labels, which are nobody's answers and train no model."""

        def label(batch: _Batch, _edit: Edit) -> tuple[int, list[Change]]:
            made = [
                change
                for document, labels, newest_label_id in _suggested(batch)
                for change in changes.machine_answer_changed(document, MachineAnswer(labels, newest_label_id))
            ]
            return len(made), made

        return self._run(lambda _: "Give machine labels to", document_ids, label, progress, is_machine_run=True)

    def answer_batch(self, label_id: int, verdicts: Mapping[int, frozenset[int] | None]) -> int:
        """A person's answers about one label, for documents that they have read, and for their copies.

        A verdict is the document's label, or none at all. None says only that the batch's is wrong.
        Only that label and those given in its place are decided, unless none fits or the project takes one label.
        """

        def answer_for(batch: _Batch, row: Document, document: Document) -> Review:
            tree, verdict = batch.tree, verdicts[row.id]
            given = verdict or frozenset()
            if verdict == frozenset() or (batch.single_label and given):
                return _as_read(self._finished(document, given, tree.newest_id), given)
            no = frozenset() if label_id in tree.with_ancestors(given) else tree.branch(label_id)
            return self._decided(document, tree, given, no)

        return self._answer_rows(lambda tree: f"Review {_path(tree, label_id)} in", verdicts, answer_for)

    def correct_answer(self, document_id: int, wrong: frozenset[int], right: frozenset[int]) -> int:
        """Puts the right labels in place of the wrong ones, in a document that a person has read and in its copies."""

        def answer_for(batch: _Batch, _row: Document, document: Document) -> Review:
            if batch.single_label:
                return _as_read(self._finished(document, right, batch.tree.newest_id), right)
            return self._decided(document, batch.tree, right, wrong - batch.tree.with_ancestors(right))

        return self._answer_rows(lambda _: "Correct the answer to", {document_id: right}, answer_for)

    def answer_spot_check(self, given: Mapping[int, frozenset[int]], *, drawn_at_random: bool) -> int:
        """A person's whole answer for each of these documents, and for its copies."""

        def answer_for(batch: _Batch, row: Document, document: Document) -> Review:
            review = _as_read(self._finished(document, given[row.id], batch.tree.newest_id), given[row.id])
            return replace(review, origin=Origin.APP, drawn_at_random=drawn_at_random) if document is row else review

        return self._answer_rows(lambda _: "Spot-check", given, answer_for)

    def replace_machine_labels(
        self,
        accepted: Mapping[int, Collection[int]],
        promise: str,
        progress: Progress = silent,
        *,
        keep_others: bool = False,
        newest_label_id: int | None = None,
    ) -> int:
        """The model finishes those documents, with these labels or none. Its other answers go, unless `keep_others`.

        `newest_label_id` is the newest label that it knows. A label that people have decided meanwhile is left out.
        """

        def answer_for(document: Document, batch: _Batch, reviews: list[Review]) -> MachineAnswer | None:
            tree = batch.tree
            if document.id not in accepted or not (left := open_labels(document.review, tree, batch.single_label)):
                return None
            labels = tree.replacements(accepted[document.id])
            for review in answers_in_play(document.review, reviews):  # a colleague's, too, which is not effective
                labels = (labels & open_labels(review, tree, batch.single_label)) | review.yes
            return MachineAnswer(tree.most_specific(labels & left), newest_label_id or tree.newest_id)

        def label(batch: _Batch, _edit: Edit) -> tuple[int, list[Change]]:
            reviews = by_document(read_reviews(batch.connection, [each.id for each in batch.documents if each.review]))
            wanted = [(document, answer_for(document, batch, reviews[document.id])) for document in batch.documents]
            made = [change for pair in wanted for change in changes.machine_answer_changed(*pair)]
            return sum(answer is not None for _, answer in wanted), made

        answered = select(machine_answers.c.document_id).where(of_own_document(machine_answers))
        earlier = () if keep_others else self._database.scalars(answered)
        verb = f"At {promise}, let the model label" if promise else "Let the model label"
        return self._run(lambda _: verb, sorted([*accepted, *earlier]), label, progress, is_machine_run=True)

    def delete(self, document_ids: Sequence[int], progress: Progress = silent) -> int:
        """They are hidden, with their decisions, so that undo can bring them back. Their rows leave every question."""

        def hide(batch: _Batch, edit: Edit) -> tuple[int, list[Change]]:
            delete_rows_of(batch.connection, edit, [document.id for document in batch.documents])
            return len(batch.documents), []

        return self._run(lambda _: "Delete", document_ids, hide, progress)

    def set_aside(self, non_answers: Sequence[int], answers: Sequence[int] = (), progress: Progress = silent) -> None:
        """Sets the first documents aside as non-answers, with their decisions, and brings the second back."""
        with self._database.write_alone("an edit to many documents") as connection:
            going, coming = (
                connection.scalars(select(documents.c.id).where(among(documents.c.id, ids), unindexed(now))).all()
                for ids, now in ((non_answers, PRESENT), (answers, SET_ASIDE))
            )
            said = {"set aside": len(going), "bring back": len(coming)}
            verbs = " and ".join(f"{verb} {count:,}" for verb, count in said.items() if count)
            edit = Edit(self._annotator, f"{verbs.capitalize()} non-answer{'s' * (len(going) + len(coming) != 1)}")
            made = [changes.document_set_aside(each, ids is going) for ids in (going, coming) for each in ids]
            for some in in_steps(made, "Setting non-answers aside", progress):
                edit.apply(connection, some)

    def _finished(self, document: Document, yes: frozenset[int], newest_label_id: int) -> Review:
        old = document.review or Review(self._annotator, State.UNSEEN, Origin.BULK, 0)
        return replace(
            old,
            annotator=self._annotator,
            state=State.REVIEWED,
            origin=_origin_after(old),
            newest_label_id=newest_label_id,
            yes=yes,
            no=frozenset(),
            unknown=frozenset(),
            in_bulk=yes - (old.yes - old.in_bulk),
        )

    def _amended(
        self, document: Document, tree: LabelTree, yes: frozenset[int], no: frozenset[int] = frozenset()
    ) -> Review:
        """What it newly decides is decided in bulk."""
        if not document.review or document.state is not State.REVIEWED:
            return replace(self._finished(document, yes, newest_label_id=0), no=no, in_bulk=yes | no)
        old = document.review.apart_from(document.disputed)
        new = replace(
            old,
            annotator=self._annotator,
            origin=_origin_after(old),
            yes=yes - (document.disputed & document.labels),
            no=(old.no | no) - yes,
            unknown=old.unknown - yes - no,
        )
        # The noes to the parts of a split label would be lost with a decision on one of them.
        kept = new.unknown_labels(tree) - old.unknown_labels(tree) - tree.with_ancestors(old.yes)
        unchanged = (old.yes & new.yes) | (old.no & new.no) | kept
        read = unchanged - bulk_labels(old, tree)
        return replace(new, no=new.no | kept, in_bulk=(new.yes | new.no | kept) - read)

    def _decided(self, document: Document, tree: LabelTree, yes: frozenset[int], no: frozenset[int]) -> Review:
        """By a person who read the document for those labels alone."""
        review = self._amended(document, tree, tree.most_specific(document.labels - no | yes), no)
        read = _as_read(review, yes | no)
        return replace(read, origin=Origin.BULK) if review.is_bulk and not review.is_partial else read

    def _answer_rows(
        self,
        verb: Callable[[LabelTree], str],
        given: Mapping[int, frozenset[int] | None],
        answer_for: Callable[[_Batch, Document, Document], Review],
    ) -> int:
        """`answer_for` takes a document that the person read, and the one to answer: that again, or a copy of it."""

        def answers(batch: _Batch) -> Answers:
            taken = set(given)
            for row in batch.documents:
                checked_answer(batch.connection, batch.tree, given[row.id] or frozenset())
                covered = answers_with_copies(batch.connection, batch.tree, row, partial(answer_for, batch, row), taken)
                taken.update(each.id for each, _ in covered)
                yield from covered

        return self._answer(verb, list(given), answers, silent)

    def _answer(
        self,
        verb: Callable[[LabelTree], str],
        document_ids: Sequence[int],
        answers: Callable[[_Batch], Answers],
        progress: Progress,
    ) -> int:
        def work(batch: _Batch, edit: Edit) -> tuple[int, list[Change]]:
            given = list(answers(batch))
            return len(given), answer_changes(batch.connection, edit, self._annotator, given)

        return self._run(verb, document_ids, work, progress)

    def _run(
        self,
        verb: Callable[[LabelTree], str],
        document_ids: Sequence[int],
        work: Callable[[_Batch, Edit], tuple[int, list[Change]]],
        progress: Progress,
        *,
        is_machine_run: bool = False,
    ) -> int:
        document_ids, changed = list(dict.fromkeys(document_ids)), 0
        with self._database.write_alone("an edit to many documents") as connection:
            tree, single_label = read_tree(connection), read_setting(connection, "single_label")
            opening = verb(tree)
            edit = Edit(self._annotator, opening)
            for some in in_steps(document_ids, f"{opening} the documents", progress):
                by_id = {each.id: each for each in read_documents(connection, documents.c.id.in_(some))}
                batch = _Batch(connection, tree, single_label, [by_id[each] for each in some if each in by_id])
                count, made = work(batch, edit)
                edit.apply(connection, made)
                note_machine_run(connection, edit, made if is_machine_run else ())
                changed += count
            edit.describe(connection, f"{opening} {changed:,} document{'' if changed == 1 else 's'}")
        return changed


def _suggested(batch: _Batch) -> Iterator[tuple[Document, frozenset[int], int]]:
    """The documents for which an open label is suggested: with those labels, and the newest that the model knows."""
    suggestions = read_suggestions(batch.connection, [document.id for document in batch.documents])
    for document in batch.documents:
        made = suggestions.get(document.id)
        if made and (labels := best_guess(made, document.review, batch.tree, batch.single_label)):
            yield document, labels, max(made.scores)


def _as_read(review: Review, label_ids: frozenset[int]) -> Review:
    origin = Origin.APP if review.origin in (Origin.BULK, Origin.COPY) else review.origin
    return replace(review, origin=origin, in_bulk=review.in_bulk - label_ids)


def _path(tree: LabelTree, label_id: int) -> str:
    return tree.path(tree.require(label_id).id)


def _origin_after(old: Review) -> Origin:
    """A document that a person has read stays one. Otherwise correcting a model's mistakes in bulk would hide them."""
    if old.state is not State.REVIEWED or old.is_partial:
        return Origin.BULK
    return Origin.APP if old.origin is Origin.IMPORT else old.origin
