"""The runs of words in a text that could name its subject."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cache

import regex

from rubricator.core.analysis.function_words import articles, degree_words, function_words, negations

# Chinese and hiragana have no spaces, so there a phrase is a run of characters.
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}]")
_WORD = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED.pattern}]+"
_COMPOUND = rf"{_WORD}(?:['’\-\u200c]{_WORD})*"
_RUNS = regex.compile(rf"({UNSPACED.pattern}+)|{_COMPOUND}(?: {_COMPOUND})*", regex.V1)
_TOKENS = regex.compile(r"(?i)(?:did|do|does|could|can|would) not\b(?![^ ])|[^ ]+")  # "not answer" needs its verb
_ADDRESS = regex.compile(r"(?:https?://|www\.|@)\S+")
_SPACES = regex.compile(r"[^\S\n]+")
_LETTERS = regex.compile(r"\p{L}\p{M}*\p{L}")
_MOST_WORDS, _MOST_CHARACTERS, _LONGEST_WORD = 4, 4, 30
_NEGATED_WORDS = 7


class Use(Enum):
    """How a text uses a phrase. With no grammar to ask, that shows whether it names something."""

    IN_PASSING = auto()
    LAST = auto()  # before a mark of punctuation
    ALONE = auto()  # as all that the text says
    AS_NOUN = auto()  # as all that follows an article


class _Kind(Enum):
    CONTENT = auto()
    NEGATION = auto()
    DEGREE = auto()
    ARTICLE = auto()
    FUNCTION = auto()
    NOISE = auto()  # such as a number


_AFTER_A_NOUN = (_Kind.FUNCTION, _Kind.NEGATION, _Kind.DEGREE)
_FILLING = {_Kind.DEGREE: 0.5, _Kind.ARTICLE: 1, _Kind.FUNCTION: 1, _Kind.NOISE: 1}


class PhraseFinder:
    def __init__(self, languages: Sequence[str]) -> None:
        self._listed = {
            word: kind
            for kind, words in (
                (_Kind.FUNCTION, function_words(languages)),
                (_Kind.ARTICLE, articles(languages)),
                (_Kind.DEGREE, degree_words(languages)),
                (_Kind.NEGATION, negations(languages)),
            )
            for word in words
        }
        self._kind, self.stems = cache(self._kind_of), cache(self._stems_of)

    def phrases(self, text: str) -> dict[str, Use]:
        """Each as it is written."""
        found: dict[str, Use] = {}
        runs = list(_RUNS.finditer(_SPACES.sub(" ", _ADDRESS.sub("/", text).replace("’", "'"))))
        for run in runs:
            found |= self._of_characters(run[0]) if run[1] else self._of_words(_TOKENS.findall(run[0]), len(runs) == 1)
        return found

    def _stems_of(self, phrase: str) -> frozenset[str]:
        """What it says, roughly: the beginnings of its words, or pairs of characters in a script without spaces.

        A negated phrase shares none with the plain one.
        """
        if UNSPACED.match(phrase):
            return frozenset(phrase[start : start + 2] for start in range(len(phrase) - 1))
        words = regex.split(r"[ -]", regex.sub(r"'s\b", "", phrase.casefold()))
        sign = "-" * any(self._kind(word) is _Kind.NEGATION for word in words)
        stems = frozenset(sign + word.removesuffix("s")[:4] for word in words if self._kind(word) is _Kind.CONTENT)
        return stems or frozenset(words)

    def fillers(self, phrase: str) -> float:
        """How many of its words a heading could do without. A word of degree counts half."""
        return sum(_FILLING.get(self._kind(word), 0) for word in _TOKENS.findall(phrase))

    def _of_characters(self, run: str) -> dict[str, Use]:
        return {
            run[start:end]: Use.LAST
            for start in range(len(run))
            for end in range(start + 2, min(start + _MOST_CHARACTERS, len(run)) + 1)
            if run[start] not in self._listed and run[end - 1] not in self._listed
        }

    def _of_words(self, words: list[str], is_all: bool) -> dict[str, Use]:
        kinds, found, negated_until = list(map(self._kind, words)), dict[str, Use](), 0
        if is_all and kinds == [_Kind.NEGATION]:
            return {words[0]: Use.ALONE}
        for start, kind in enumerate(kinds):
            # "Fault" is not what "can't fault" says, so only a noun starts a phrase soon after a negation.
            is_negated = start < negated_until and kinds[start - 1] is not _Kind.ARTICLE
            if kind is _Kind.NEGATION or (kind in (_Kind.CONTENT, _Kind.DEGREE) and not is_negated):
                for last in range(start, min(start + _MOST_WORDS, len(words))):
                    if kinds[last] is _Kind.CONTENT and (last == start or words[start].lower() != words[last].lower()):
                        found[" ".join(words[start : last + 1])] = _use(kinds, start, last + 1, is_all)
            negated_until = start + 1 + _NEGATED_WORDS if kind is _Kind.NEGATION else negated_until
        return found

    def _kind_of(self, word: str) -> _Kind:
        small = word.casefold()
        if kind := self._listed.get(small.rpartition(" ")[2]):
            return kind
        if all(part in self._listed for part in small.split("'")):  # such as "c'est"
            return _Kind.FUNCTION
        return _Kind.CONTENT if len(word) <= _LONGEST_WORD and _LETTERS.search(word) else _Kind.NOISE


def _use(kinds: list[_Kind], start: int, end: int, is_all: bool) -> Use:
    is_last = end == len(kinds)
    if start and kinds[start - 1] is _Kind.ARTICLE and (is_last or kinds[end] in _AFTER_A_NOUN):
        return Use.AS_NOUN
    return Use.IN_PASSING if not is_last else Use.ALONE if is_all and not start else Use.LAST
