"""Finding the rows to erase. It also looks at hidden rows, and at the earlier versions that the journal holds."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Self

from sqlalchemy import Connection, Integer, Select, Table, Text, cast, func, select

from rubricator.core.privacy.row_keys import RowContent, cell_values, meta_values
from rubricator.core.privacy.sought_text import SoughtText
from rubricator.core.store.erased_keys import ErasedKeys, KeyStrength
from rubricator.core.store.id_arrays import among
from rubricator.core.store.imports import read_layout
from rubricator.core.store.schema import documents, journal_changes, marks, row_documents, source_rows
from rubricator.core.util.progress import Progress, Step

_SUBJECT = journal_changes.c.subject
SUBJECT_ID = cast(func.coalesce(func.json_extract(_SUBJECT, "$[0]"), _SUBJECT), Integer)
_PAGE = 2000
_VALUES_OF_CHANGES: dict[str, Callable[[Any], Iterable[str]]] = {
    "text": lambda text: [text],
    "meta": meta_values,
    "marks": lambda flag_and_note: flag_and_note[1:],
    "row": lambda row: cell_values(row["cells"]),
}


@dataclass(frozen=True)
class ErasureTargets:
    documents: frozenset[int] = frozenset()
    rows: frozenset[int] = frozenset()

    @classmethod
    def of(cls, document_ids: Iterable[int] = (), row_ids: Iterable[int] = ()) -> Self:
        return cls(frozenset(document_ids), frozenset(row_ids))

    def __or__(self, other: Self) -> Self:
        return type(self)(self.documents | other.documents, self.rows | other.rows)

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.documents - other.documents, self.rows - other.rows)


def containing(connection: Connection, sought: SoughtText, progress: Progress) -> ErasureTargets:
    """In the text, the id, any other column or the note."""

    def each_of(query: Select[*tuple[Any, ...]]) -> Iterator[Any]:
        return _reporting(connection, query, progress, "Looking for the text")

    with_meta = select(*documents.c["id", "text", "external_id"], cast(documents.c.meta, Text))
    found = {
        each
        for each, text, own_id, meta in each_of(with_meta)
        if sought.is_in(text) or (own_id != str(each) and sought.is_in(own_id)) or sought.is_in_json(meta, meta_values)
    }
    found |= {each for each, note in each_of(select(*marks.c["document_id", "note"])) if sought.is_in(note)}
    with_cells = select(source_rows.c.id, cast(source_rows.c.cells, Text))
    rows = {each for each, cells in each_of(with_cells) if sought.is_in_json(cells, cell_values)}
    both = (cast(each, Text) for each in journal_changes.c["before", "after"])
    changes = select(*journal_changes.c["id", "kind"], SUBJECT_ID, *both)
    for _, kind, subject, *versions in each_of(changes.where(journal_changes.c.kind.in_(_VALUES_OF_CHANGES))):
        if any(sought.is_in_json(each, _VALUES_OF_CHANGES[kind]) for each in versions):
            (rows if kind == "row" else found).add(subject)
    return ErasureTargets.of(found, rows)


def rows_by_id(connection: Connection, external_ids: Collection[str]) -> dict[str, set[int]]:
    """Rows with no text have ids too."""
    named = (select(source_rows.c.id).join(documents), select(row_documents.c.row_id).join(documents))
    found = {
        each: {row_id for rows in named for row_id in connection.scalars(rows.where(documents.c.external_id == each))}
        for each in external_ids
    }
    for row_id, content in _bare_rows(connection):
        found.get(content.id, set()).add(row_id)
    return found


def known_as_erased(
    connection: Connection, keys: ErasedKeys, erased: ErasureTargets, text_hashes: Sequence[int]
) -> ErasureTargets:
    """In a backup: the rows that were erased under the same number, and proved copies under another."""

    def is_erased(content: RowContent, has_same_number: bool) -> bool:
        return bool(keys.digests(content, KeyStrength.NONE if has_same_number else KeyStrength.PROOF))

    likely = among(documents.c.id, sorted(erased.documents)) | among(documents.c.text_hash, text_hashes)
    found = connection.execute(select(*documents.c["id", "external_id", "text", "meta"]).where(likely))
    return ErasureTargets.of(
        (each for each, *content in found if is_erased(RowContent.of_document(*content), each in erased.documents)),
        (each for each, content in _bare_rows(connection) if is_erased(content, each in erased.rows)),
    )


def existing(connection: Connection, targets: ErasureTargets) -> ErasureTargets:
    def found(table: Table, ids: frozenset[int]) -> Sequence[int]:
        return connection.scalars(select(table.c.id).where(among(table.c.id, sorted(ids)))).all()

    return ErasureTargets.of(found(documents, targets.documents), found(source_rows, targets.rows))


def completed(connection: Connection, targets: ErasureTargets) -> ErasureTargets:
    """With every document that those rows have had in any question, and every row that those documents have had."""
    owners = (func.json_extract(each, "$.document_id") for each in journal_changes.c["before", "after"])
    changed = connection.execute(select(SUBJECT_ID, *owners).where(journal_changes.c.kind == "row"))
    earlier = [(row_id, each) for row_id, *both in changed for each in both if each]
    while True:
        touched = among(source_rows.c.id, sorted(targets.rows))
        touched |= among(source_rows.c.document_id, sorted(targets.documents))
        pairs = [tuple(each) for each in connection.execute(select(*source_rows.c["id", "document_id"]).where(touched))]
        linked = among(row_documents.c.row_id, sorted(targets.rows))
        linked |= among(row_documents.c.document_id, sorted(targets.documents))
        pairs += map(tuple, connection.execute(select(row_documents).where(linked)))
        pairs += [(row_id, each) for row_id, each in earlier if row_id in targets.rows or each in targets.documents]
        grown = targets | ErasureTargets.of((each for _, each in pairs if each), (row_id for row_id, _ in pairs))
        if grown == targets:
            return existing(connection, targets)
        targets = grown


def text_hashes_of(connection: Connection, targets: ErasureTargets) -> list[int]:
    query = select(documents.c.text_hash).where(among(documents.c.id, sorted(targets.documents)))
    return list(connection.scalars(query.distinct()))


def every_text(connection: Connection, progress: Progress, stage: str) -> Iterator[str]:
    """Of hidden documents too."""
    return (text for _, text in _reporting(connection, select(*documents.c["id", "text"]), progress, stage))


def _reporting(
    connection: Connection, query: Select[*tuple[Any, ...]], progress: Progress, stage: str
) -> Iterator[Any]:
    """The query's rows. Its first column is an id that grows."""
    last = connection.scalar(select(func.max(query.selected_columns[0]))) or 0
    with connection.execute(query) as found:
        for rows in found.partitions(_PAGE):
            progress(Step(stage, rows[0][0], last))
            yield from rows


def _bare_rows(connection: Connection) -> Iterator[tuple[int, RowContent]]:
    layout_of, query = cache(partial(read_layout, connection)), select(*source_rows.c["id", "layout_id", "cells"])
    for row_id, layout_id, cells in connection.execute(query.where(source_rows.c.document_id.is_(None))):
        yield row_id, RowContent.of_bare_row(layout_of(layout_id), cells)
