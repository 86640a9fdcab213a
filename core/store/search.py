"""The full-text index. It follows the documents in id order, so that an import need not wait for it."""

import re
import unicodedata

import regex
from sqlalchemy import ColumnElement, CompoundSelect, Connection, column, func, insert, select, table, union

from rubricator.core.progress import Progress, Step, silent
from rubricator.core.store.database import Database
from rubricator.core.store.rows import read_setting, write_setting
from rubricator.core.store.schema import documents, marks

MAX_SEARCH_LENGTH = 500

_index = table("search_index", column("rowid"), column("words"), column("search_index"))
_INDEXED_UP_TO = "indexed_up_to"
_BATCH = 200
# These scripts put no spaces between words, so each character is indexed alone and a word is sought as a phrase.
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_TERM = re.compile(r'["“]([^"“”]+)["”]|([^\s"“”]+)')
_SYMBOL_AT_AN_END = regex.compile(r"^[^\p{L}\p{N}]|[^\p{L}\p{N}\p{M}]$")


def update_index(database: Database, progress: Progress = silent) -> None:
    """In short transactions, so that a keypress never waits long."""
    with database.read() as connection:
        first, last = _indexed_up_to(connection), connection.scalar(select(func.max(documents.c.id))) or 0
    reached = first
    while reached < last:
        progress(Step("Indexing for search", reached - first, last - first))
        with database.write() as connection:
            waiting = select(*documents.c["id", "text"]).where(documents.c.id > _indexed_up_to(connection))
            rows = connection.execute(waiting.order_by(documents.c.id).limit(_BATCH)).all()
            if not rows:
                return
            connection.execute(insert(_index), [{"rowid": row.id, "words": _indexed(row.text)} for row in rows])
            write_setting(connection, _INDEXED_UP_TO, reached := rows[-1].id)


def drop_from_index(connection: Connection, first_id: int, last_id: int) -> None:
    """Before those documents go for good. The index keeps no text, so it must be told what it held."""
    indexed = documents.c.id.between(first_id, min(last_id, _indexed_up_to(connection)))
    for rows in connection.execute(select(*documents.c["id", "text"]).where(indexed)).partitions(_BATCH):
        entries = [{"search_index": "delete", "rowid": row.id, "words": _indexed(row.text)} for row in rows]
        connection.execute(insert(_index), entries)


def found_by(typed: str) -> CompoundSelect[int]:
    """The ids of documents that hold every typed word or "quoted phrase", or have it all as their id or in a note."""
    typed = typed[:MAX_SEARCH_LENGTH].replace("\0", " ").encode(errors="replace").decode().strip()
    phrases = []
    conditions: list[ColumnElement[bool]] = []
    for quoted, bare in _TERM.findall(typed) or [("", typed)]:
        term = (quoted or bare).strip()
        if any(map(str.isalnum, term)):
            words = _indexed(term).replace('"', " ")
            phrases.append(f'"{words}"' if quoted else f'"{words}"*')
        if _SYMBOL_AT_AN_END.search(term):  # as in C++, #tag or an emoji; the index holds no symbols
            conditions.append(contains(documents.c.text, term))
    if phrases:
        conditions.append(documents.c.id.in_(select(_index.c.rowid).where(_index.c.words.match(" ".join(phrases)))))
    return union(
        select(documents.c.id).where(*conditions),
        select(documents.c.id).where(documents.c.external_id == typed),
        select(marks.c.document_id).where(contains(marks.c.note, typed)),
    )


def contains(text: ColumnElement[str], part: str) -> ColumnElement[bool]:
    return func.instr(func.casefold(text), part.casefold()) > 0


def _indexed_up_to(connection: Connection) -> int:
    return int(read_setting(connection, _INDEXED_UP_TO) or 0)


def _indexed(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text).casefold())
