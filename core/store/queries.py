"""Reading documents and counts."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Exists, Table, TextClause, case, exists, func, select, true

from rubricator.core.domain.context import context_of
from rubricator.core.domain.deciders import UNTOUCHED, Status
from rubricator.core.domain.documents import AnswerSources, Document, MachineAnswer, Origin, Review, State
from rubricator.core.domain.filters import Filter, Order, Show
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.suggestion import ACTIVE_LEARNING, SOUGHT
from rubricator.core.store.cells import column_names
from rubricator.core.store.counters import Counts, read_counts
from rubricator.core.store.database import Database, chunks, pulsing
from rubricator.core.store.disputes import shared_answers
from rubricator.core.store.filtering import first_matching_ids, matching_ids
from rubricator.core.store.id_arrays import Ids, among
from rubricator.core.store.journal import CONCERNS_QUESTION
from rubricator.core.store.maintenance import update_cells, update_words
from rubricator.core.store.question_scope import of_question
from rubricator.core.store.rows import (
    DELETED,
    PRESENT,
    PRESENT_BY_ID,
    SET_ASIDE,
    by_document,
    of_effective_review,
    of_own_document,
    read_disputes,
    read_documents,
    read_machine_answers,
    read_reviews,
    read_tree,
    unindexed,
)
from rubricator.core.store.sampling import draw, shuffled_after, shuffled_head
from rubricator.core.store.schema import (
    decisions,
    documents,
    journal,
    journal_changes,
    machine_answers,
    machine_labels,
    marks,
    reviews,
)
from rubricator.core.store.statuses import ids_having, reviews_alike
from rubricator.core.util.progress import Progress, Step, silent

_PAGE = 500
_IN_EFFECT = unindexed(~journal.c.undone & CONCERNS_QUESTION)
_OWN = unindexed(of_question(documents))


class DocumentQueries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def __iter__(self) -> Iterator[Document]:
        """Every document in import order, a page at a time."""
        after = 0
        while True:
            with self._database.read() as connection:
                page = read_documents(connection, documents.c.id > after, limit=_PAGE)
            if not page:
                return
            yield from page
            after = page[-1].id

    def get(self, document_id: int) -> Document | None:
        return next(iter(self.many([document_id])), None)

    def many(self, document_ids: Sequence[int], *, deleted_too: bool = False) -> list[Document]:
        """Those that exist, in import order."""
        with self._database.read() as connection:
            pages = (
                read_documents(connection, documents.c.id.in_(some), deleted_too=deleted_too)
                for some in chunks(sorted(document_ids))
            )
            return [document for page in pages for document in page]

    def named(self, external_ids: Sequence[str]) -> list[Document]:
        """Those that have one of the user's own ids."""
        with self._database.read() as connection:
            pages = (
                read_documents(connection, documents.c.external_id.in_(some))
                for some in chunks(sorted({*external_ids}))
            )
            return [document for page in pages for document in page]

    def texts(self, document_ids: Sequence[int]) -> dict[int, str]:
        query = select(*documents.c["id", "text"]).where(PRESENT_BY_ID, among(documents.c.id, document_ids))
        return dict(self._database.rows(query))

    def contexts(self, document_ids: Sequence[int], columns: Sequence[str]) -> dict[int, str]:
        """Of those that exist. It is empty for a document with no value in those columns."""
        query = select(*documents.c["id", "meta"]).where(PRESENT_BY_ID, among(documents.c.id, document_ids))
        return {each: context_of(meta, columns) for each, meta in self._database.rows(query)}

    def external_ids(self, document_ids: Sequence[int]) -> dict[int, str]:
        query = select(*documents.c["id", "external_id"]).where(PRESENT_BY_ID, among(documents.c.id, document_ids))
        return dict(self._database.rows(query))

    def openings(self, document_ids: Sequence[int], characters: int, *, deleted_too: bool = False) -> dict[int, str]:
        """In the order given."""
        query = select(documents.c.id, func.substr(documents.c.text, 1, characters)).where(*_present(deleted_too))
        found = dict(self._database.rows(query.where(among(documents.c.id, document_ids))))
        return {each: found[each] for each in document_ids if each in found}

    def ids(self, state: State | None = None, *, after: int = 0, limit: int | None = None) -> list[int]:
        present = (PRESENT, documents.c.state == state) if state else (PRESENT_BY_ID if limit else PRESENT,)
        query = select(documents.c.id).where(*present, documents.c.id > after).order_by(documents.c.id).limit(limit)
        return list(self._database.ids(query).tolist())

    def draw(self, count: int, state: State | None = None, chance: random.Random | None = None) -> list[int]:
        """At most that many, at random."""
        with self._database.read() as connection:
            return draw(connection, count, state, chance or random.Random())

    def sample(self, limit: int, state: State | None = None) -> list[int]:
        """A fair sample that stays the same, and that background encoding reaches first."""
        with self._database.read() as connection:
            return shuffled_head(connection, limit, state)

    def shuffled(self, *, after: int = 0, limit: int) -> list[int]:
        """A page of the order whose head that sample is."""
        with self._database.read() as connection:
            return shuffled_after(connection, after, limit, true())

    def examples_of(self, label_ids: Collection[int], limit: int) -> list[int]:
        """Documents that people gave one of these labels. They come from the end of the index, to be quick."""
        given = select(decisions.c.document_id).where(decisions.c.label_id.in_(label_ids), decisions.c.value == "yes")
        effective = exists().where(of_effective_review(decisions), PRESENT_BY_ID).correlate(decisions)
        query = given.where(effective).order_by(decisions.c.label_id.desc(), decisions.c.document_id.desc())
        return list(dict.fromkeys(self._database.scalars(query.limit(limit))))

    def awaiting_sub_label(self, tree: LabelTree, limit: int) -> list[int]:
        """Documents that were given a label before it got some of its sub-labels."""
        newest = {label.id: max(tree.branch(label.id)) for label in tree if not tree.is_leaf(label.id)}
        if not newest:
            return []
        given = select(decisions.c.document_id).join(reviews).join(documents, of_effective_review(decisions))
        earlier = reviews.c.newest_label_id < case(newest, value=decisions.c.label_id)
        query = given.where(decisions.c.label_id.in_(newest), decisions.c.value == "yes", earlier, PRESENT_BY_ID)
        return self._database.scalars(query.distinct().limit(limit))

    def awaiting_label(self, limit: int) -> list[int]:
        """Partly reviewed documents that have only been refused labels so far."""
        has_label = exists().where(of_effective_review(decisions), decisions.c.value == "yes")
        answered = select(documents.c.id).join(reviews, of_effective_review(reviews))
        query = answered.where(PRESENT, documents.c.state == State.REVIEWED)
        return self._database.scalars(query.where(reviews.c.newest_label_id == 0, ~has_label).limit(limit))

    def answered_here(self, limit: int) -> list[int]:
        """Those that a person finished one by one, latest first."""
        edited = select(documents.c.id).join(journal, journal.c.document_id == documents.c.id).where(PRESENT_BY_ID)
        kind = journal_changes.c.kind
        beyond_sentiment = exists().where(journal_changes.c.entry_id == journal.c.id, kind != "sentiment")
        query = edited.where(unindexed(documents.c.state == State.REVIEWED), beyond_sentiment)
        return self._database.scalars(query.order_by(journal.c.id.desc()).limit(limit))

    def first_shown(self, limit: int) -> dict[int, dict[str, Any]]:
        """For the documents of the latest answers, oldest first, the suggestion that was on screen the first time."""
        query = select(*journal.c["document_id", "shown"]).where(journal.c.shown.is_not(None), _IN_EFFECT)
        return dict(reversed(dict(self._database.rows(query.order_by(journal.c.id.desc()).limit(limit))).items()))

    def model_first_shown(self, document_id: int) -> str | None:
        """The id of the model whose suggestion was on screen when the document was first answered."""
        query = select(journal.c.shown["model"].as_string()).where(journal.c.document_id == document_id, _IN_EFFECT)
        return self._database.scalar(query.where(journal.c.shown.is_not(None)).order_by(journal.c.id).limit(1))

    def served_for(self) -> dict[int, dict[int, int]]:
        """By label, the documents that the queue served in search of it, each with its first journal entry."""
        sought = journal.c.shown[SOUGHT].as_integer()
        query = select(sought, journal.c.document_id, func.min(journal.c.id)).group_by(sought, journal.c.document_id)
        served = query.where(sought.is_not(None), _IN_EFFECT)
        found: dict[int, dict[int, int]] = defaultdict(dict)
        for label_id, document_id, entry_id in self._database.rows(served):
            found[label_id][document_id] = entry_id
        return dict(found)

    def last_addition(self) -> int:
        """The latest journal entry that brought documents."""
        adds = exists().where(
            journal_changes.c.entry_id == journal.c.id,
            journal_changes.c.kind == "presence",
            of_question(journal_changes),
        )
        query = select(func.max(journal.c.id)).where(journal.c.document_id.is_(None), _IN_EFFECT, adds)
        return self._database.scalar(query) or 0

    def count_deleted(self, first_id: int, last_id: int) -> int:
        query = select(func.count()).where(DELETED, documents.c.id.between(first_id, last_id), _OWN)
        return self._database.scalar(query) or 0

    def count_set_aside(self, *, machine_labelled_up_to: int | None = None) -> int:
        """All the non-answers, or those up to that id for which a model has an answer."""
        query = select(func.count()).select_from(documents).where(SET_ASIDE)
        if machine_labelled_up_to is not None:
            has_answer = exists().where(machine_answers.c.document_id == documents.c.id)
            query = query.where(has_answer, unindexed(documents.c.id <= machine_labelled_up_to))
        return self._database.scalar(query) or 0

    def still_open(self, document_ids: Sequence[int]) -> set[int]:
        """Those that are unseen, and have no machine label."""
        return set(self.matching(Filter(show=Show.OPEN, only=tuple(document_ids))))

    def count_open_beyond(self, document_ids: Sequence[int]) -> int:
        """How many others are unseen, and have no machine label."""
        with self._database.read() as connection:
            counts = read_counts(connection)
            those = matching_ids(connection, Filter(show=Show.OPEN, only=tuple(document_ids)))
            has_answer = exists().where(machine_answers.c.document_id == documents.c.id)
            skipped = select(func.count()).where(PRESENT, documents.c.state == State.SKIPPED, ~has_answer)
            return counts.by_status.get(UNTOUCHED, 0) - (connection.scalar(skipped) or 0) - len(those)

    def states(self, document_ids: Sequence[int]) -> dict[int, State]:
        """Of those that exist."""
        query = select(*documents.c["id", "state"]).where(PRESENT_BY_ID)
        with self._database.read() as connection:
            pages = (connection.execute(query.where(documents.c.id.in_(some))) for some in chunks(document_ids))
            return {row.id: State(row.state) for page in pages for row in page}

    def reviews(self, document_ids: Sequence[int], *, deleted_too: bool = False) -> dict[int, Review]:
        """The effective one, for those that have one, with disputed labels as unknown. It reads no text."""
        query = select(*documents.c["id", "annotator"]).where(
            *_present(deleted_too), documents.c.annotator.is_not(None)
        )
        with self._database.read() as connection:
            every = read_reviews(connection, document_ids)
            effective: dict[int, str] = dict(connection.execute(query.where(among(documents.c.id, document_ids))).all())
            disputed = {each: labels for each, (_, labels) in read_disputes(connection, effective, every).items()}
        return {each: every[each, who].apart_from(disputed.get(each, frozenset())) for each, who in effective.items()}

    def machine_answers(self, document_ids: Sequence[int]) -> dict[int, MachineAnswer]:
        with self._database.read() as connection:
            return read_machine_answers(connection, document_ids)

    def every_review(self, document_ids: Sequence[int]) -> dict[int, list[Review]]:
        """Everyone's, for those that have any."""
        with self._database.read() as connection:
            return dict(by_document(read_reviews(connection, document_ids)))

    def shared_answers(self) -> dict[int, list[Review]]:
        """Those of each document that several people came to."""
        with self._database.read() as connection:
            return {document_id: answers for document_id, _, answers in shared_answers(connection)}

    def answer_sources(self) -> AnswerSources:
        """Of the documents that people read and answered, apart from copies."""
        is_read = (
            (reviews.c.newest_label_id > 0) & (reviews.c.origin != Origin.COPY) & (reviews.c.state == State.REVIEWED)
        )
        is_read &= (reviews.c.origin != Origin.BULK) | reviews.c.came_labelled
        chosen = select(journal.c.document_id).where(journal.c.shown[ACTIVE_LEARNING].as_boolean(), _IN_EFFECT)
        how = case(
            (reviews.c.came_labelled, "imported"),
            (reviews.c.drawn_at_random, "at_random"),
            (reviews.c.document_id.in_(chosen), "by_active_learning"),
            else_="otherwise",
        )
        answers = select(how, func.count()).select_from(documents).join(reviews, of_effective_review(reviews))
        coders = select(func.count(reviews.c.annotator.distinct())).select_from(reviews.join(documents))
        is_made_here = ~reviews.c.came_labelled & (reviews.c.origin != Origin.SETTLED)
        with self._database.read() as connection:
            counts = dict(connection.execute(answers.where(PRESENT, is_read).group_by(how)).all())
            return AnswerSources(connection.scalar(coders.where(PRESENT, is_read, is_made_here)) or 0, **counts)

    def any_imported_draws(self) -> bool:
        """Whether imports say which of their documents were drawn at random, and so that the others were not."""
        return bool(
            self._database.scalar(select(_any_row(reviews, reviews.c.came_labelled, reviews.c.drawn_at_random)))
        )

    def one_label_each(self) -> dict[int, int]:
        query = select(documents.c.id, func.max(decisions.c.label_id)).join(decisions, of_effective_review(decisions))
        return dict(self._database.rows(query.where(decisions.c.value == "yes", _OWN).group_by(documents.c.id)))

    def counts(self) -> Counts:
        with self._database.read() as connection:
            return read_counts(connection)

    def count_by_label(self) -> dict[int, int]:
        """How many documents carry each label directly. A label on none is left out."""
        query = select(decisions.c.label_id, func.count()).join(documents, of_effective_review(decisions))
        given = query.where(PRESENT, decisions.c.value == "yes")
        return dict(self._database.rows(given.group_by(decisions.c.label_id)))

    def count_machine_labels(self) -> dict[int, int]:
        """The same for machine labels."""
        removed, owner = select(documents.c.id).where(documents.c.removed), machine_labels.c.document_id
        query = select(machine_labels.c.label_id, func.count()).group_by(machine_labels.c.label_id)
        in_force = query.where(owner.in_(ids_having(Status.MACHINE)), owner.not_in(removed))
        return dict(self._database.rows(in_force))

    def matching(self, wanted: Filter) -> list[int]:
        """`like` is not applied; `document_search.find_documents` does that."""
        return list(self.matching_array(wanted).tolist())

    def matching_array(self, wanted: Filter, progress: Progress = silent) -> Ids:
        self._index_for(wanted, progress)
        with self._database.read() as connection, pulsing(connection, lambda: progress(Step("Searching"))):
            return matching_ids(connection, wanted)

    def first_matching(self, wanted: Filter, progress: Progress = silent) -> list[int]:
        """A screenful, to show while the rest are sought. It may be none."""
        self._index_for(replace(wanted, search="", column=None, columns=()), progress)
        with self._database.read() as connection:
            return list(first_matching_ids(connection, wanted).tolist())

    def _index_for(self, wanted: Filter, progress: Progress) -> None:
        if wanted.column_filters or wanted.order in (Order.TEXT, Order.COLUMN):
            update_cells(self._database, progress)
        if wanted.search.strip():
            update_words(self._database, progress)

    def undecided_on(self, label_id: int) -> list[int]:
        """Reviewed documents for which that label is unknown."""
        with self._database.read() as connection:
            tree = read_tree(connection)
        alike = self.partly_known().items()
        return sorted(each for review, ids in alike if not review.decides(label_id, tree) for each in ids)

    def partly_known(self) -> dict[Review, list[int]]:
        """The reviewed documents for which some label is unknown, by what their review decides."""
        removed = select(documents.c.id).where(documents.c.removed)
        with self._database.read() as connection:
            return reviews_alike(connection, connection.scalars(ids_having(Status.UNKNOWN).except_(removed)).all())

    def any_marked(self) -> bool:
        """Whether some document is flagged, has a note, or was drawn at random."""
        marked = _any_row(marks, marks.c.flagged | (marks.c.note != "")) | _any_row(reviews, reviews.c.drawn_at_random)
        return bool(self._database.scalar(select(marked)))

    def indexed_columns(self) -> list[str]:
        """The user's own columns at once, without those that are blank throughout, or that are not indexed yet."""
        with self._database.read() as connection:
            return column_names(connection)

    def meta_types(self) -> dict[str, set[str]]:
        """The user's own columns as they first appear, with their values' types. Over 64 bits, an integer is "big"."""
        types: dict[str, set[str]] = defaultdict(set)
        with self._database.read() as connection:
            for meta in connection.scalars(select(documents.c.meta).where(PRESENT_BY_ID).order_by(documents.c.id)):
                for name, value in meta.items():
                    types[name].add(
                        "big" if isinstance(value, int) and value.bit_length() > 63 else type(value).__name__
                    )
        return dict(types)

    def reviewed_characters(self, at_most_each: int) -> int:
        total = func.sum(func.min(func.length(documents.c.text), at_most_each))
        return self._database.scalar(select(total).where(PRESENT, documents.c.state == State.REVIEWED)) or 0

    def sample_texts(self, count: int, characters: int) -> list[str]:
        return list(self.sample_openings(count, characters).values())

    def sample_openings(self, count: int, characters: int) -> dict[int, str]:
        """Of a random sample, which stays the same until documents are added."""
        chosen = self.draw(count, chance=random.Random(0))
        texts = {each: text[:characters] for some in chunks(chosen, 100) for each, text in self.texts(some).items()}
        return {document_id: texts[document_id] for document_id in chosen if document_id in texts}

    def last_id(self) -> int:
        """Of the newest document, even if it is set aside."""
        newest = select(documents.c.id).where(unindexed(~DELETED), _OWN).order_by(documents.c.id.desc())
        return self._database.scalar(newest.limit(1)) or 0

    def last_entry_id(self) -> int:
        return self._database.scalar(select(func.max(journal.c.id)).where(~journal.c.undone, CONCERNS_QUESTION)) or 0

    def last_answer_id(self) -> int:
        """The journal entry of the newest answer."""
        answers = select(reviews.c.entry_id).where(reviews.c.state == State.REVIEWED, of_own_document(reviews))
        return self._database.scalar(answers.order_by(reviews.c.entry_id.desc()).limit(1)) or 0

    def reviewed_since(self, entry_id: int) -> int:
        """How many documents were reviewed, or reviewed again, after that journal entry. Copies count once."""
        if not entry_id:
            return self.counts().examples
        newer = (reviews.c.entry_id > entry_id, reviews.c.state == State.REVIEWED, reviews.c.origin != Origin.COPY)
        query = select(func.count()).select_from(reviews).join(documents, of_effective_review(reviews))
        return self._database.scalar(query.where(PRESENT_BY_ID, *newer)) or 0


def _any_row(table: Table, *conditions: ColumnElement[bool]) -> Exists:
    return exists().where(*conditions, of_own_document(table))


def _present(deleted_too: bool) -> list[TextClause]:
    return [] if deleted_too else [PRESENT_BY_ID]
