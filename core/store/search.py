"""Searching the full-text index."""

import re

import regex
from sqlalchemy import ColumnElement, CompoundSelect, Select, and_, func, select, union_all

from rubricator.core.store.schema import documents, marks
from rubricator.core.store.search_index import indexed_form, search_index

MAX_SEARCH_LENGTH = 500

_TERM = re.compile(r'["“]([^"“”]+)["”]|([^\s"“”]+)')
_SYMBOL_AT_AN_END = regex.compile(r"^[^\p{L}\p{N}]|[^\p{L}\p{N}\p{M}]$")


def found_by(typed: str) -> CompoundSelect[int]:
    """The ids of documents that hold every typed word or "quoted phrase", or have it all as their id or in a note."""
    typed, terms = _terms(typed)
    phrases = [(words, quoted) for _, words, quoted in terms if words]
    holding = _holding(phrases)
    if symbols := _symbol_tests(terms):
        holding = select(documents.c.id).where(*symbols, *([documents.c.id.in_(holding)] if phrases else []))
    return union_all(
        holding,
        select(documents.c.id).where(documents.c.external_id == typed),
        select(marks.c.document_id).where(contains(marks.c.note, typed)),
    )


def holding_longest_word(typed: str) -> Select[int] | None:
    """Candidates for a search of several words, without the index's long wait for a word such as "the"."""
    terms = [(words, quoted) for _, words, quoted in _terms(typed)[1] if words]
    return _holding([max(terms, key=lambda term: len(term[0]))]) if len(terms) > 1 else None


def _holding(terms: list[tuple[str, bool]]) -> Select[int]:
    phrases = (f'"{words}"{"" if quoted else "*"}' for words, quoted in terms)
    return select(search_index.c.rowid).where(search_index.c.words.match(" ".join(phrases)))


def seems_found_by(typed: str) -> ColumnElement[bool] | None:
    """The same as a test of one text, for ASCII words. A common word takes the index long, and this no time."""
    typed, terms = _terms(typed)
    tests = []
    for _, words, quoted in terms:
        parts = re.findall(r"[^\W_]+", words)
        pattern = r"(?i)(?<![^\W_])" + r"[\W_]+".join(parts) + (r"(?![^\W_])" if quoted else "")
        tests += [*(documents.c.text.like(f"%{part}%") for part in parts), documents.c.text.regexp_match(pattern)]
    return and_(*tests, *_symbol_tests(terms)) if typed.isascii() else None


def _terms(typed: str) -> tuple[str, list[tuple[str, str, bool]]]:
    """What was typed, made safe, and each term as written, as indexed words, and with whether it was quoted."""
    typed = typed[:MAX_SEARCH_LENGTH].replace("\0", " ").encode(errors="replace").decode().strip()
    written = (((quoted or bare).strip(), bool(quoted)) for quoted, bare in _TERM.findall(typed) or [("", typed)])
    return typed, [
        (term, indexed_form(term).replace('"', " ") if any(map(str.isalnum, term)) else "", quoted)
        for term, quoted in written
    ]


def _symbol_tests(terms: list[tuple[str, str, bool]]) -> list[ColumnElement[bool]]:
    """For such as C++, #tag or an emoji; the index holds no symbols."""
    return [contains(documents.c.text, term) for term, words, _ in terms if not words or _SYMBOL_AT_AN_END.search(term)]


def contains(text: ColumnElement[str], part: str) -> ColumnElement[bool]:
    return func.instr(func.casefold(text), part.casefold()) > 0
