"""Taking rows out of a database for good, in one transaction. Their bytes stay in the file until it is compacted."""

from collections import Counter
from collections.abc import Callable

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, func, select, update

from rubricator.core.privacy.sought_text import SoughtText
from rubricator.core.store.changes import OF_ONE_DOCUMENT, OF_ONE_ROW
from rubricator.core.store.database import pulsing
from rubricator.core.store.erased_keys import ErasedKey, keys_of, save_keys
from rubricator.core.store.erasure.contents import rows_to_erase
from rubricator.core.store.erasure.copied_words import CopiedWords
from rubricator.core.store.erasure.file_names import clear_file_names, file_name_of
from rubricator.core.store.erasure.search import SUBJECT_ID, ErasureTargets
from rubricator.core.store.erasure.settings import clear_settings
from rubricator.core.store.id_arrays import among
from rubricator.core.store.rows import is_long, text_hash
from rubricator.core.store.salt import ensure_salt
from rubricator.core.store.schema import cells, documents, journal, journal_changes, own_columns, source_rows
from rubricator.core.store.search_index import drop_from_index, merge_index
from rubricator.core.util.progress import Progress, Step, in_steps

_STAGE = "Erasing the rows"
_AT_ONCE = 2000
_MOST_COPIES = 2  # a text that more rows have is a stock answer


def erase_rows(connection: Connection, targets: ErasureTargets, sought: SoughtText | None, progress: Progress) -> None:
    """`targets` must be completed. `sought` is the text that they were found by, if any."""
    copied, file_names, keys = CopiedWords(connection), set[str](), list[ErasedKey]()
    salt, is_telling = ensure_salt(connection), _telling_texts(connection, targets, sought)
    for done, row in enumerate(rows_to_erase(connection, targets)):
        if not done % _AT_ONCE:
            progress(Step("Reading the rows", done, max(done, len(targets.rows))))
        for content in row.versions:
            telling, import_id = is_telling(content.text), row.provenance.import_id
            keys += keys_of(content, salt, row.id, import_id, has_own_id=row.has_own_id, has_telling_text=telling)
            copied.read(content.text, is_telling=telling)
            file_names.update([file_name_of(content.id)] if content.has_telling_id else ())
    save_keys(connection, keys)
    clear_settings(connection, targets)
    for some in in_steps(sorted(targets.documents), _STAGE, progress, _AT_ONCE):
        chosen = among(documents.c.id, some)
        connection.execute(update(documents).where(chosen).values(removed=True))  # which the running counts follow
        drop_from_index(connection, chosen)
        connection.execute(delete(documents).where(chosen))
    with pulsing(connection, lambda: progress(Step(_STAGE))):
        connection.execute(delete(source_rows).where(among(source_rows.c.id, sorted(targets.rows))))
        connection.execute(delete(own_columns).where(~exists().where(cells.c.column_id == own_columns.c.id)))
        _clear_journal(connection, targets)
        merge_index(connection)
    copied.clear(targets, progress)
    clear_file_names(connection, targets, file_names, sought)


def _telling_texts(connection: Connection, targets: ErasureTargets, sought: SoughtText | None) -> Callable[[str], bool]:
    """Whether a text alone shows that a row is one of these."""
    chosen = among(documents.c.id, sorted(targets.documents))
    counts = select(documents.c.text_hash, func.count(), func.count().filter(chosen))
    counts = counts.where(documents.c.text_hash.in_(select(documents.c.text_hash).where(chosen).correlate(None)))
    erased, others = Counter[int](), set[int]()
    for hashed, held, theirs in connection.execute(counts.group_by(*documents.c["text_hash", "question_id"])):
        erased[hashed] = max(erased[hashed], theirs)  # two questions may read one column
        others.update([hashed] if held > theirs else ())

    def is_telling(text: str) -> bool:
        hashed, names_them = text_hash(text), sought is not None and sought.is_in(text)
        return is_long(text) and hashed not in others and (names_them or erased[hashed] <= _MOST_COPIES)

    return is_telling


def _clear_journal(connection: Connection, targets: ErasureTargets) -> None:
    """An entry keeps its changes to all else, so it can still be undone. One that has none left goes."""
    kind, subject = journal_changes.c["kind", "subject"]

    def is_emptied(table: Table) -> ColumnElement[bool]:
        first, last = (func.json_extract(subject, f"$[{end}]") for end in (0, 1))
        return ~exists().where(table.c.id.between(first, last))

    document_ids = sorted(targets.documents)
    gone = kind.in_(OF_ONE_DOCUMENT) & among(SUBJECT_ID, document_ids)
    gone |= kind.in_(OF_ONE_ROW) & among(SUBJECT_ID, sorted(targets.rows))
    gone |= ((kind == "presence") & is_emptied(documents)) | ((kind == "rows") & is_emptied(source_rows))
    connection.execute(delete(journal_changes).where(gone))
    is_empty = ~exists().where(journal_changes.c.entry_id == journal.c.id)
    connection.execute(delete(journal).where(is_empty))
    of_copies = update(journal).where(among(journal.c.document_id, document_ids))
    connection.execute(of_copies.values(description="Answer copies of one text", document_id=None, shown=None))
