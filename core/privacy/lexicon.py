"""What is known of a word: whether it is on lists of names, and how ordinary it is in the documents' language."""

import importlib
import pkgutil
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import regex

from rubricator.core.domain.rare_words import FEWEST_HOLDERS

WORD = regex.compile(r"[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}]]+(?:['’](?:\p{Lu}\p{L}+|t\b))?", regex.V1)
_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "ru")
_WELL_COVERED, _ALSO_USED = 0.9, 0.05  # shares of the documents' words
_WIDELY_HELD = 0.01  # of the documents, as the name of the business is


class NameLists(NamedTuple):
    first: frozenset[str]
    english_first: frozenset[str]
    last: frozenset[str]


def folded(word: str) -> str:
    """Without case and accents, since people often leave out both."""
    if word.isascii():
        return word.lower()
    return "".join(each for each in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(each))


@cache
def name_lists() -> NameLists:
    from faker.providers import person

    first, english_first, last = set[str](), set[str](), set[str]()
    for locale in pkgutil.iter_modules(person.__path__):
        provider = importlib.import_module(f"{person.__name__}.{locale.name}").Provider
        for field in dir(provider):
            names = getattr(provider, field)
            if field.startswith(("first_", "last_")) and isinstance(names, list | tuple | dict):
                listed = {folded(each) for each in names if isinstance(each, str)}
                (first if field.startswith("first_") else last).update(listed)
                english_first.update(listed if field.startswith("first_") and locale.name in ("en_US", "en_GB") else ())
    return NameLists(frozenset(first), frozenset(english_first), frozenset(last))


@cache
def _dictionary(language: str) -> tuple[Mapping[str, int], int]:
    """Each word's count, and the sum of those."""
    from spellchecker import SpellChecker

    counts = SpellChecker(language).word_frequency
    return counts.dictionary, counts.total_words


class Lexicon:
    def __init__(self, texts: Sequence[str]) -> None:
        """`texts` are a sample of the project's documents."""
        distinct = [set(WORD.findall(text)) for text in set(texts)]
        self._holders = Counter(word for words in distinct for word in words)  # as it is written
        self._many = max(2 * FEWEST_HOLDERS, _WIDELY_HELD * len(distinct))
        self.languages = self._languages()
        self._dictionaries = list(map(_dictionary, self.languages))

    @property
    def capitalises_nouns(self) -> bool:
        return "de" in self.languages

    def per_million(self, word: str) -> float:
        """How often the language uses it. The dictionaries hold common names too, but give them low counts."""
        return max(1e6 * counts.get(word.lower().replace("’", "'"), 0) / total for counts, total in self._dictionaries)

    def is_usually_lower_case(self, word: str) -> bool:
        lower = self._holders[word.lower()]
        return lower >= FEWEST_HOLDERS and lower >= self._holders[word.capitalize()]

    def is_widely_held(self, word: str) -> bool:
        return self._holders[word] >= self._many

    def _languages(self) -> list[str]:
        """English, and the others that explain many of the words which it does not."""
        words = Counter({word: count for word, count in self._holders.items() if word.islower()})
        total, chosen = words.total(), list[str]()
        for language in _LANGUAGES:
            known = [word for word in words if word in _dictionary(language)[0]]
            if not chosen or sum(words[word] for word in known) > _ALSO_USED * total:
                chosen.append(language)
                for word in known:
                    del words[word]
            if words.total() <= (1 - _WELL_COVERED) * total:
                break
        return chosen
