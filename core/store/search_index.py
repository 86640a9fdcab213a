"""Writing the full-text index."""

import unicodedata

import regex
from sqlalchemy import ColumnElement, Connection, column, insert, select, table

from rubricator.core.store.rows import read_setting, unindexed
from rubricator.core.store.schema import documents

search_index = table("search_index", column("rowid"), column("words"), column("search_index"))
WORDS_UP_TO = "indexed_up_to"
_BATCH = 200
# These scripts put no spaces between words, so each character is indexed alone and a word is sought as a phrase.
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def index_words(connection: Connection, which: ColumnElement[bool]) -> None:
    for rows in connection.execute(select(*documents.c["id", "text"]).where(which)).partitions(_BATCH):
        connection.execute(insert(search_index), [{"rowid": row.id, "words": indexed_form(row.text)} for row in rows])


def drop_from_index(connection: Connection, which: ColumnElement[bool]) -> None:
    """Before those documents go for good. The index keeps no text, so it must be told what it held."""
    indexed = which & unindexed(documents.c.id <= (read_setting(connection, WORDS_UP_TO) or 0))
    for rows in connection.execute(select(*documents.c["id", "text"]).where(indexed)).partitions(_BATCH):
        entries = [{"search_index": "delete", "rowid": row.id, "words": indexed_form(row.text)} for row in rows]
        connection.execute(insert(search_index), entries)


def merge_index(connection: Connection) -> None:
    """Until then, the index keeps the words of what was dropped, and only marks them as gone."""
    connection.execute(insert(search_index).values(search_index="optimize"))


def indexed_form(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text).casefold())
