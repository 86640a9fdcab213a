"""Finding people's names in a text. A capitalised word that nothing explains is taken for one."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import regex

from rubricator.core.privacy.details import Detail, DetailKind
from rubricator.core.privacy.lexicon import WORD, Lexicon, folded, name_lists

# How often a word is used, in a million words.
_RARE, _ORDINARY, _EVERYDAY = 1, 12, 150
_TITLES = "mr|mrs|ms|miss|mx|dr|prof|professor|sir|herr|herrn|frau|mme|madame|monsieur|sr|sra|señor|señora|sig|dott"
_ROLES = "doctor|nurse|sister|midwife|agent|officer|driver|dear|named|called|name is|name was|regards,?|sincerely,?"
_AFTER_TITLE = regex.compile(rf"\b(?:{_TITLES})(?:\.\s?|\s)(?:\p{{Lu}}\.?\s){{0,2}}", regex.IGNORECASE)
_AFTER_ROLE = regex.compile(rf"\b(?:{_ROLES})\s+", regex.IGNORECASE)
_OPENS_SENTENCE = regex.compile(r"(?:^|[.!?:\n\"“•*-])[^\p{L}\p{N},]*")
_AFTER_LOWER_CASE = regex.compile(r"\b\p{Ll}+,? ")
_WITHIN_A_NAME = regex.compile(r"[ -]|\s(?:\p{Lu}\.?|van|von|de|del|da|di|la|der|den|bin|al|el|van der|de la)[\s-]")
_NUMBER = regex.compile(r" \d{1,2}[A-Za-z]?\b(?![ .:-]?\d)")
_HANDLE = regex.compile(r"(?<![\w.])@(\w{2,30})")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]+")
_UNSPACED_LENGTHS = range(2, 9)
_CALENDAR = regex.compile(
    r"jan(uary)?|feb(ruary)?|march|april|may|june|july|aug(ust)?|sept?(ember)?|oct(ober)?|nov(ember)?|dec(ember)?"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)days?|christmas|easter"
)
_NO_NAME = regex.compile(rf"{_TITLES}|drs|doctor|nurse|sister|dear|regards|hi|hello|thanks?")


@dataclass(frozen=True)
class _Word:
    text: str
    key: str
    start: int
    end: int
    opens_sentence: bool
    follows_lower_case: bool  # so its capital is not that of a sentence or a heading
    is_numbered: bool  # as in "Ward 3"

    @property
    def is_capitalised(self) -> bool:
        return self.text[0].isupper() and not self.text[1:2].isupper()


def name_parts(values: Iterable[str]) -> set[str]:
    """Of the cells in columns of names."""
    parts = set[str]()
    for value in values:
        parts.update(folded(word) for word in WORD.findall(value) if len(word) > 1)
        parts.update(_UNSPACED.findall(value), _UNSPACED.findall(value.replace(" ", "")))
    return parts


def _neighbours(text: str, words: Sequence[_Word]) -> Iterator[tuple[int, int]]:
    """The places of words that have only a space, an initial or a particle such as "van der" between them."""
    for first, before in enumerate(words):
        for second in range(first + 1, min(first + 4, len(words))):
            if _WITHIN_A_NAME.fullmatch(text, before.end, words[second].start):
                yield first, second


class NameFinder:
    def __init__(self, lexicon: Lexicon, known: Collection[str] = ()) -> None:
        """`known` holds the `name_parts` of the project's own columns."""
        self._lexicon, self._known, self._lists = lexicon, known, name_lists()

    def find(self, text: str, own: Collection[str] = ()) -> Iterator[Detail]:
        """`own` holds the `name_parts` of the text's own row, which count even if they are ordinary words."""
        openings, in_sentence, titled, introduced = (
            {found.end() for found in pattern.finditer(text)}
            for pattern in (_OPENS_SENTENCE, _AFTER_LOWER_CASE, _AFTER_TITLE, _AFTER_ROLE)
        )
        words = [
            _Word(
                word, folded(word), start, end, start in openings, start in in_sentence, bool(_NUMBER.match(text, end))
            )
            for word, start, end in ((found[0], *found.span()) for found in WORD.finditer(text))
        ]
        is_name = [
            len(word.text) > 1
            and not _NO_NAME.fullmatch(word.key)
            and (
                (word.key in own and (word.text[0].isupper() or self._lexicon.per_million(word.text) < _EVERYDAY))
                or (word.start in titled and self._fits_a_title(word))
                or (word.start in introduced and word.is_capitalised and self._may_go_on(word))
                or self._is_name_alone(word)
            )
            for word in words
        ]
        for first, second in _neighbours(text, words):
            before, after = words[first], words[second]
            begins_name = self._is_first_name(before) and (is_name[second] or self._is_last_name(after))
            if begins_name or self._is_uncapitalised_name(before, after) or (is_name[first] and self._may_go_on(after)):
                is_name[first] = is_name[second] = True
                yield Detail(before.start, after.end, DetailKind.NAME)
        yield from (Detail(word.start, word.end, DetailKind.NAME) for word in compress(words, is_name))
        handles = (found for found in _HANDLE.finditer(text) if not self._lexicon.is_widely_held(found[1]))
        yield from (Detail(*found.span(), DetailKind.NAME) for found in handles)
        yield from self._unspaced(text)

    def is_listed(self, word: str) -> bool:
        """As a name, and it is no ordinary word."""
        key = folded(word)
        return (key in self._lists.first or key in self._lists.last) and not self._is_ordinary(word)

    def is_certain(self, found: str) -> bool:
        """Of a name that was found: a word of it is in the project's columns, or on the lists."""
        return any(folded(word) in self._known or self.is_listed(word) for word in WORD.findall(found))

    def _is_name_alone(self, word: _Word) -> bool:
        lexicon, lists, key = self._lexicon, self._lists, word.key
        use = lexicon.per_million(word.text)
        if _CALENDAR.fullmatch(key) or use >= _EVERYDAY:
            return False
        is_known = key in self._known
        if not word.is_capitalised:
            is_first_name = key in lists.english_first or (not use and len(key) > 4 and key in lists.first)
            is_rare = use < _ORDINARY and len(key) > 2
            return is_rare and (is_known or (is_first_name and not lexicon.is_usually_lower_case(word.text)))
        if is_known or key in lists.english_first:
            return not (word.opens_sentence and lexicon.is_usually_lower_case(word.text))
        if lexicon.is_usually_lower_case(word.text) or (use and word.is_numbered):
            return False
        if lexicon.capitalises_nouns:
            return key in lists.first and use < _ORDINARY
        if word.follows_lower_case and (key in lists.last or use < _RARE) and not lexicon.is_widely_held(word.text):
            return True
        return self.is_listed(word.text) or not (use or lexicon.is_widely_held(word.text) or len(key) < 3)

    def _fits_a_title(self, word: _Word) -> bool:
        """As in "Dr Young" and "dr patel", and not in "the Dr was"."""
        if word.is_capitalised:
            return not self._lexicon.is_usually_lower_case(word.text) or word.key in self._lists.last
        return self.is_listed(word.text) or not self._lexicon.per_million(word.text)

    def _may_go_on(self, word: _Word) -> bool:
        """Whether it may belong to a name that stands before it."""
        if len(word.text) < 2 or _NO_NAME.fullmatch(word.key) or word.key.endswith(("day", "'t", "’t")):
            return False
        if not word.is_capitalised:
            return len(word.key) > 3 and (self.is_listed(word.text) or not self._lexicon.per_million(word.text))
        return word.key in self._lists.last or word.key in self._lists.first or not self._is_ordinary(word.text)

    def _is_uncapitalised_name(self, first: _Word, last: _Word) -> bool:
        both = (first, last)
        if any(each.is_capitalised or len(each.key) < 3 or self._is_ordinary(each.text) for each in both):
            return False
        is_unknown = [not self._lexicon.per_million(each.text) for each in both]
        is_listed = [first.key in self._lists.first, last.key in self._lists.last]
        return any(is_listed) and all(map(any, zip(is_listed, is_unknown, strict=True)))

    def _is_first_name(self, word: _Word) -> bool:
        return word.is_capitalised and (word.key in self._lists.english_first or word.key in self._known)

    def _is_last_name(self, word: _Word) -> bool:
        return (
            word.is_capitalised and word.key in self._lists.last and not self._lexicon.is_usually_lower_case(word.text)
        )

    def _is_ordinary(self, word: str) -> bool:
        return self._lexicon.per_million(word) >= _ORDINARY or self._lexicon.is_usually_lower_case(word)

    def _unspaced(self, text: str) -> Iterator[Detail]:
        """These scripts mark no names, so only those in the project's columns are found."""
        for run in _UNSPACED.finditer(text) if self._known else ():
            for start in range(*run.span()):
                for end in (start + size for size in _UNSPACED_LENGTHS if start + size <= run.end()):
                    if text[start:end] in self._known:
                        yield Detail(start, end, DetailKind.NAME)
