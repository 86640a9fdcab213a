"""Reading the rows that are about to be erased: to show them, and to know them again afterwards."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from rubricator.core.formats.record import RowKind
from rubricator.core.privacy.row_keys import RowContent
from rubricator.core.store.database import chunks
from rubricator.core.store.erasure.search import SUBJECT_ID, ErasureTargets
from rubricator.core.store.id_arrays import among
from rubricator.core.store.imports import read_layout
from rubricator.core.store.schema import documents, imports, journal_changes, marks, row_documents, source_rows


class Provenance(NamedTuple):
    import_id: int
    file: str
    imported_at: str  # to the second; empty if it is not known


@dataclass(frozen=True)
class RowToErase:
    id: int  # a document that no longer has a row stands in for one, under the negative of its id
    provenance: Provenance
    versions: list[RowContent]  # today's in the first question comes first
    has_own_id: bool
    is_hidden: bool
    note: str = ""


class Provenances:
    """Which import brought each row and each document."""

    def __init__(self, connection: Connection) -> None:
        found = connection.execute(select(imports).order_by(imports.c.id)).all()
        self._all = [Provenance(0, "", ""), *(Provenance(each.id, each.name, each.created_at[:19]) for each in found)]
        self._first_rows, self._first_ids = [each.first_row for each in found], [each.first_id for each in found]

    def of_row(self, row_id: int) -> Provenance:
        return self._all[bisect_right(self._first_rows, row_id)]

    def of_document(self, document_id: int) -> Provenance:
        return self._all[bisect_right(self._first_ids, document_id)]

    def earliest(self, targets: ErasureTargets) -> str | None:
        """When the first of those documents came."""
        return min((self.of_document(each).imported_at for each in targets.documents), default=None)


def rows_to_erase(connection: Connection, targets: ErasureTargets) -> Iterator[RowToErase]:
    """In the order of their import. Rows that are empty throughout are left out."""
    provenances, history = Provenances(connection), _history(connection, targets)
    layout_of = cache(partial(read_layout, connection))

    def documents_among(ids: Sequence[int]) -> dict[int, Any]:
        query = select(documents, marks.c.note).outerjoin(marks).where(among(documents.c.id, ids))
        return {each.id: each for each in connection.execute(query)}

    def versions_of(document: Any) -> list[RowContent]:
        both = ([getattr(document, kind), *history.get((kind, document.id), ())] for kind in ("text", "meta"))
        return [RowContent.of_document(document.external_id, *each) for each in product(*both)]

    def read(row: Any, document: Any, further: list[Any]) -> RowToErase:
        layout, provenance = layout_of(row.layout_id), provenances.of_row(row.id)
        bare = (each for each in history.get(("row", row.id), ()) if not each["document_id"])
        earlier = [RowContent.of_bare_row(layout_of(each["layout_id"]), each["cells"]) for each in bare]
        earlier += [version for each in further for version in versions_of(each)]
        if document is None:
            now = RowContent.of_bare_row(layout, row.cells)
            return RowToErase(row.id, provenance, [now, *earlier], bool(now.id), row.removed)
        has_own_id = document.external_id != str(document.id) or bool(layout and layout.columns.id)
        is_hidden = (document.removed and not document.set_aside) or row.removed
        return RowToErase(
            row.id, provenance, versions_of(document) + earlier, has_own_id, is_hidden, document.note or ""
        )

    without_row = set(targets.documents)
    for some in chunks(sorted(targets.rows)):
        rows = connection.execute(select(source_rows).where(among(source_rows.c.id, some)).order_by("id")).all()
        found = documents_among([row.document_id for row in rows if row.document_id])
        links = connection.execute(select(row_documents).where(among(row_documents.c.row_id, some))).all()
        linked, further = documents_among([each for _, each in links]), defaultdict(list)
        for row_id, each in links:
            further[row_id].append(linked[each])
        without_row -= found.keys() | linked.keys()
        yield from (read(row, found.get(row.document_id), further[row.id]) for row in rows if row.kind != RowKind.EMPTY)
    for some in chunks(sorted(without_row)):
        for each in documents_among(some).values():
            has_own_id = each.external_id != str(each.id)
            yield RowToErase(-each.id, provenances.of_document(each.id), versions_of(each), has_own_id, is_hidden=True)


def _history(connection: Connection, targets: ErasureTargets) -> dict[tuple[str, int], list[Any]]:
    """By the kind of change and its subject, the values that the journal holds."""
    found: dict[tuple[str, int], list[Any]] = defaultdict(list)
    query = select(journal_changes.c.kind, SUBJECT_ID, *journal_changes.c["before", "after"])
    for kind, subject, *both in connection.execute(query.where(journal_changes.c.kind.in_(["text", "meta", "row"]))):
        if subject in (targets.rows if kind == "row" else targets.documents):
            found[kind, subject] += [each for each in both if each not in found[kind, subject]]
    return found
