"""Where a text names a month, in any language that dateparser knows."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib import import_module
from itertools import pairwise
from typing import NamedTuple

import regex

_MONTHS = "january february march april may june july august september october november december"
WORD = regex.compile(r"[\p{L}\p{M}]+")
_ACCENT = regex.compile(r"[\u0300-\u036f]")


class MonthName(NamedTuple):
    span: tuple[int, int]
    language: str
    spelling: str  # dateparser's


@lru_cache(maxsize=4096)
def month_names(text: str) -> list[MonthName]:
    """A name may be two words, as in Arabic and in Thai."""
    words = [each.span() for each in WORD.finditer(text) if each[0] not in ("t", "z")]  # of ISO 8601
    spans = [*((first[0], second[1]) for first, second in pairwise(words) if second[0] - first[1] == 1), *words]
    return [
        MonthName(span, language, spelling)
        for span in spans
        for language, spelling in _vocabulary().get(_key(text[slice(*span)]), {}).items()
    ]


def languages_of(texts: Iterable[str]) -> list[str]:
    """First the one that explains most of the names: 'listopada' is November in Polish, and October in Croatian."""
    names = {(each.language, text[slice(*each.span)]) for text in texts for each in month_names(text)}
    counts = Counter(language for language, _ in names)
    return sorted(filter(counts.__contains__, _languages() if counts else ()), key=lambda each: -counts[each])


def _languages() -> list[str]:
    """The most widely used first."""
    from dateparser.data.languages_info import language_order

    return list(language_order)


@cache
def _vocabulary() -> dict[str, dict[str, str]]:
    """Asking dateparser to try every language takes seconds, so it is told which one to use."""
    found: dict[str, dict[str, str]] = {}
    for language in _languages():
        info = import_module(f"dateparser.data.date_translation_data.{language}").info
        for name in (name for month in _MONTHS.split() for name in info.get(month, ())):
            if not any(map(str.isdigit, name)) and len(key := _key(name)) > 1 + key.isascii():
                found.setdefault(key, {}).setdefault(language, name)
    return found


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", name.casefold()))
    return "".join(WORD.findall(plain.replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")))
