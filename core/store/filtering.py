"""A filter as SQL.

Each condition can test a few documents, or list its own from an index. The first rows of a filter that many documents
pass are found by testing the head of the order. One that few pass is quick to list whole.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, CompoundSelect, Connection, Select, and_, exists, func, select, union_all

from rubricator.core.domain.deciders import Status
from rubricator.core.domain.documents import State
from rubricator.core.domain.filters import ColumnFilter, Filter, Operator, Show
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.ranges import in_range
from rubricator.core.store.cells import KEPT_CHARACTERS, cell, column_number
from rubricator.core.store.column_values import column_values, sample_values
from rubricator.core.store.disputes import disputed_ids
from rubricator.core.store.id_arrays import FEW, Ids, among, id_array
from rubricator.core.store.ordering import Ordering
from rubricator.core.store.question_scope import CURRENT_QUESTION, of_question
from rubricator.core.store.rows import PRESENT, PRESENT_BY_ID, of_effective_review, read_setting, read_tree, unindexed
from rubricator.core.store.schema import (
    cells,
    decisions,
    documents,
    machine_labels,
    marks,
    predictions,
    reviews,
    statuses,
    suggestions,
)
from rubricator.core.store.search import contains, found_by, holding_longest_word, seems_found_by
from rubricator.core.store.statuses import having
from rubricator.core.values.dates import DAY_FIRST, stated_order
from rubricator.core.values.sort_keys import TEXT, holds_dates

FIRST_ROWS = 50
_TESTED = (100, 500, 1500, 4000)  # how far into the order the search for the first rows goes, step by step
_ID = documents.c.id
_ABSENT = union_all(  # as three ranges of the queue's index
    select(_ID).where(documents.c.removed),
    select(_ID).where(~documents.c.removed, documents.c.question_id < CURRENT_QUESTION),
    select(_ID).where(~documents.c.removed, documents.c.question_id > CURRENT_QUESTION),
)


@dataclass(frozen=True)
class _Condition:
    test: ColumnElement[bool] | None
    listing: Select[Any] | CompoundSelect[Any]
    test_is_exact: bool = True
    listing_is_exact: bool = True  # or else it lists candidates
    shortcut: Select[Any] | None = None  # more candidates than the listing, but quicker


def matching_ids(connection: Connection, wanted: Filter) -> Ids:
    """Everything but `like`, which is no job for SQL. Documents with nothing to sort by come last."""
    tree = read_tree(connection)
    ids: Ids | None = None
    for condition in _conditions(connection, wanted, tree):
        must_test = ids is not None and len(ids) <= FEW and condition.test_is_exact
        if not must_test:
            listed = _ascending(id_array(connection, condition.listing))
            ids = listed if ids is None else ids[np.isin(ids, listed)]
        if ids is not None and condition.test is not None and (must_test or not condition.listing_is_exact):
            ids = _passing(connection, ids, condition.test)
    if ids is None:
        ids = _ascending(id_array(connection, select(_ID).where(PRESENT)))
    elif wanted.only is not None or len(ids) <= FIRST_ROWS:
        ids = _passing(connection, ids)
    else:
        ids = ids[~np.isin(ids, id_array(connection, _ABSENT))]
    return Ordering(connection, wanted, tree).arrange(ids)


def first_matching_ids(connection: Connection, wanted: Filter) -> Ids:
    """The first few, or none if they are too far apart. A search's may lack a row that differs in its accents."""
    if any(each.comparison == Operator.BETWEEN for each in wanted.columns):  # which reads the whole column
        return np.zeros(0, np.int64)
    tree = read_tree(connection)
    conditions, ordering = list(_conditions(connection, wanted, tree)), Ordering(connection, wanted, tree)
    tests = [each.test for each in conditions if each.test is not None]
    if len(tests) < len(conditions):
        return np.zeros(0, np.int64)
    found = _first_passing(connection, ordering.first, tests)
    for shortcut in (each.shortcut for each in conditions if each.shortcut is not None):
        if len(found) < FIRST_ROWS and len(candidates := id_array(connection, shortcut.limit(FEW + 1))) <= FEW:
            return _first_passing(connection, partial(_head_of, ordering.arrange(_ascending(candidates))), tests)
    return found


def _first_passing(connection: Connection, first: Callable[[int], Ids], tests: list[ColumnElement[bool]]) -> Ids:
    found, tested = np.zeros(0, np.int64), 0
    for count in _TESTED:
        head = first(count)
        found, tested = np.concatenate([found, _passing(connection, head[tested:], *tests)]), len(head)
        if len(found) >= FIRST_ROWS:
            break
    return found


def _head_of(ids: Ids, count: int) -> Ids:
    return ids[:count]


def _passing(connection: Connection, ids: Ids, *tests: ColumnElement[bool]) -> Ids:
    parts = np.array_split(ids, len(ids) // FEW + 1)
    passed = [
        id_array(connection, select(_ID).where(among(_ID, part), PRESENT_BY_ID, *map(unindexed, tests)))
        for part in parts
    ]
    return ids[np.isin(ids, np.concatenate(passed))]


def _ascending(ids: Ids) -> Ids:
    """And each once."""
    present = np.zeros(ids.max(initial=0) + 1, bool)
    present[ids] = True
    return np.flatnonzero(present)


def _conditions(connection: Connection, wanted: Filter, tree: LabelTree) -> Iterator[_Condition]:
    """Those that usually pass the fewest come first."""
    for ids in (wanted.only, disputed_ids(connection, tree) if wanted.show == Show.DISPUTED else None):
        if ids is not None:
            yield _listed(ids)
    if wanted.search.strip():
        shortcut = holding_longest_word(wanted.search)
        yield _Condition(seems_found_by(wanted.search), found_by(wanted.search), test_is_exact=False, shortcut=shortcut)
    if wanted.label is not None:
        yield _labelled(_branch(tree, wanted.label), people_only=wanted.people_only)
    if wanted.imported:
        yield _Condition(_ID.between(*wanted.imported), select(_ID).where(_ID.between(*wanted.imported)))
    if wanted.suggested is not None:
        branch = _branch(tree, wanted.suggested)
        known_as = [*branch, *(gone for gone in tree.replaced_by if tree.replacement(gone) in branch)]
        yield _having(suggestions.c.document_id, suggestions.c.label_id.in_(known_as))
    if (wanted.least_confidence, wanted.most_confidence) != (0, 1):
        within = predictions.c.confidence.between(wanted.least_confidence, wanted.most_confidence)
        yield _having(predictions.c.document_id, within)
    if wanted.show not in (Show.ALL, Show.DISPUTED):
        yield _shown(Show(wanted.show))
    for each in wanted.column_filters:
        if each.comparison == Operator.BETWEEN:
            yield _in_range(connection, each)
        else:
            yield _in_column(connection, each.column, each.value.strip(), whole=each.comparison == Operator.IS)


def _labelled(branch: frozenset[int], *, people_only: bool) -> _Condition:
    given = and_(decisions.c.value == "yes", decisions.c.label_id.in_(branch))
    test = exists().where(of_effective_review(decisions), unindexed(given))
    listing = select(decisions.c.document_id).where(given)
    if people_only:
        return _Condition(test, listing, listing_is_exact=False)
    guessed = machine_labels.c.label_id.in_(branch)
    by_machine = and_(machine_labels.c.document_id == _ID, unindexed(guessed))
    either = listing.union_all(select(machine_labels.c.document_id).where(guessed))
    return _Condition(test | exists().where(by_machine), either, listing_is_exact=False)


def _having(document_id: ColumnElement[int], condition: ColumnElement[bool]) -> _Condition:
    return _Condition(exists().where(document_id == _ID, unindexed(condition)), select(document_id).where(condition))


def _where(test: ColumnElement[bool]) -> _Condition:
    return _Condition(test, select(_ID).where(PRESENT, test))


def _branch(tree: LabelTree, label_id: int) -> frozenset[int]:
    return tree.branch(replacement) if (replacement := tree.replacement(label_id)) else frozenset()


def _shown(show: Show) -> _Condition:
    reviewed = documents.c.state == State.REVIEWED
    match show:
        case Show.OPEN:
            return _where(and_(documents.c.state == State.UNSEEN, _ID.not_in(select(statuses.c.document_id))))
        case Show.MACHINE:
            return _having(statuses.c.document_id, having(Status.MACHINE))
        case Show.NO_LABEL:
            labelled = Status.PERSONS_LABEL | Status.MACHINE_LABEL
            return _having(statuses.c.document_id, having(Status(0), but_not=Status.OPEN | labelled))
        case Show.PARTIAL:
            return _having(statuses.c.document_id, having(Status.UNKNOWN | Status.UNFINISHED))
        case Show.BULK:
            return _having(statuses.c.document_id, having(Status.BULK))
        case Show.RANDOM:
            return _where(and_(reviewed, exists().where(of_effective_review(reviews), reviews.c.drawn_at_random)))
        case Show.FLAGGED:
            return _having(marks.c.document_id, marks.c.flagged)
        case Show.NOTED:
            return _having(marks.c.document_id, marks.c.note != "")
        case Show.DUPLICATES:
            other = documents.alias()
            is_present = unindexed(~other.c.removed & of_question(other))
            copied = exists().where(other.c.copy_key == documents.c.copy_key, other.c.id != _ID, is_present)
            repeated = select(other.c.copy_key).group_by(other.c.copy_key).having(func.count() > 1)
            return _Condition(copied, select(_ID).where(documents.c.copy_key.in_(repeated)), listing_is_exact=False)
    return _where(documents.c.state == show.value)


def _in_column(connection: Connection, column: str, value: str, *, whole: bool) -> _Condition:
    written, sought = func.coalesce(cell(column), ""), value.casefold()
    test = func.casefold(func.trim(written)) == sought if whole else contains(written, value)
    if not value:
        return _where(test)
    is_cut = func.length(cells.c.folded) >= KEPT_CHARACTERS
    may_hold: ColumnElement[bool] = (func.instr(cells.c.folded, sought) > 0) | is_cut
    if whole:  # which the index can look up; folding may lengthen a text, so only its opening is compared
        opening = sought[: KEPT_CHARACTERS // 3]
        may_hold = cells.c.folded.between(opening, f"{opening}\U0010ffff")
        if not any(map(str.isdigit, sought)):  # the key of any other value depends on its column
            may_hold &= cells.c.number == TEXT
    candidates = select(cells.c.document_id).where(cells.c.column_id == column_number(connection, column), may_hold)
    return _Condition(test, candidates, listing_is_exact=False)


def _in_range(connection: Connection, wanted: ColumnFilter) -> _Condition:
    name = wanted.column
    as_dates = holds_dates(sample_values(connection, name), name)
    column = column_values(connection, name, as_dates=as_dates)
    stated = stated_order(read_setting(connection, DAY_FIRST), name)
    return _listed(column.ids[in_range(column.values, wanted, stated, as_dates=as_dates)])


def _listed(ids: Ids | Sequence[int]) -> _Condition:
    is_listed = among(_ID, ids)
    return _Condition(is_listed, select(_ID).where(is_listed))
