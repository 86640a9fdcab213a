"""The phrases that set one group of texts apart from the others, as they were written."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

from rubricator.core.analysis.function_words import is_function_word

# Chinese and hiragana have no spaces, so there a phrase is a run of characters.
_UNSPACED = r"[\p{Han}\p{Hiragana}]"
_WORD = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]+"
_COMPOUND = rf"{_WORD}(?:['’\-\u200c]{_WORD})*"
_RUNS = regex.compile(rf"({_UNSPACED}+)|{_COMPOUND}(?: {_COMPOUND})*", regex.V1)
_LETTERS = regex.compile(r"\p{L}\p{M}*\p{L}")
_MOST_WORDS, _MOST_CHARACTERS, _LONGEST_WORD = 3, 4, 30
_MORE_DOCUMENTS = 1.1  # than there are, so that a group of all the documents still has phrases
_ABSORBED_FROM = 0.7  # of a phrase's occurrences, if they lie within one longer phrase


@dataclass(frozen=True)
class Phrase:
    written: str
    f1: float  # of "holds the phrase" as a test for "is in the group", beyond chance

    @property
    def is_one_word(self) -> bool:
        return " " not in self.written and not (len(self.written) > 3 and regex.match(_UNSPACED, self.written))


class PhraseIndex:
    """Which phrases the texts of each cluster hold. A cluster's texts may be a sample of it."""

    def __init__(self) -> None:
        self._held: list[dict[str, float]] = []  # for each cluster, the estimated number of its documents
        self._sizes: list[int] = []
        self._everywhere: dict[str, float] = {}
        self._spellings: dict[str, str] = {}

    def add_cluster(self, texts: Sequence[str], size: int) -> None:
        written: Counter[str] = Counter()
        for text in texts:
            written.update(_phrases(text))
        counts: dict[str, int] = {}
        for spelling, count in written.most_common():
            key = spelling.casefold()
            counts[key] = counts.get(key, 0) + count
            # One that is ever written in small letters had its capital only from starting a sentence.
            if self._spellings.setdefault(key, spelling) != spelling and self._spellings[key][1:] == spelling[1:]:
                self._spellings[key] = spelling[0].lower() + spelling[1:]
        held = {key: min(count, len(texts)) * size / len(texts) for key, count in counts.items()}
        for key, count_in_all in held.items():
            self._everywhere[key] = self._everywhere.get(key, 0) + count_in_all
        self._held.append({key: held[key] for key, count in counts.items() if count > 1} or held)
        self._sizes.append(size)

    def best(self, clusters: Iterable[int], count: int) -> list[Phrase]:
        """For those clusters taken together, the best first."""
        inside: dict[str, float] = {}
        size = 0
        for each in clusters:
            size += self._sizes[each]
            for key, held in self._held[each].items():
                inside[key] = inside.get(key, 0) + held
        share = size / (_MORE_DOCUMENTS * sum(self._sizes))
        scores = {key: _f1_beyond_chance(held, size, self._everywhere[key], share) for key, held in inside.items()}
        top = heapq.nlargest(4 * count, scores, key=lambda key: (scores[key], key))

        def is_absorbed(key: str) -> bool:
            longer = (other for other in top if other != key and _contains(other, key))
            return any(inside[other] >= _ABSORBED_FROM * inside[key] for other in longer)

        return [Phrase(self._spellings[key], scores[key]) for key in top if not is_absorbed(key)][:count]


def _f1_beyond_chance(held: float, size: int, everywhere: float, share: float) -> float:
    """Cohen's kappa. By plain F1, a word that is in every document, such as "Subject", would suit any large group."""
    expected = everywhere * share
    return 2 * (held - expected) / (size + everywhere - 2 * expected)


def overlap(one: str, other: str) -> bool:
    """Whether they share a word's stem, or two characters of a script without spaces."""
    return not _stems(one).isdisjoint(_stems(other))


def _stems(phrase: str) -> set[str]:
    if regex.match(_UNSPACED, phrase):
        return {phrase[start : start + 2] for start in range(len(phrase) - 1)}
    words = regex.split(r"[ -]", regex.sub(r"['’]s\b", "", phrase.casefold()))
    return {word.removesuffix("s")[:4] for word in words if not is_function_word(word)}


def _contains(longer: str, key: str) -> bool:
    return key in longer if regex.match(_UNSPACED, key) else f" {key} " in f" {longer} "


def _phrases(text: str) -> set[str]:
    found = set()
    for run in _RUNS.finditer(" ".join(text.split())):
        unspaced = bool(run[1])
        words = list(run[0]) if unspaced else run[0].split()
        edges = [
            not is_function_word(word)
            and (
                unspaced or (len(word) <= _LONGEST_WORD and (word.isalpha() or _LETTERS.search(word)) and len(word) > 1)
            )
            for word in words
        ]
        joint, lengths = ("", range(2, _MOST_CHARACTERS + 1)) if unspaced else (" ", range(1, _MOST_WORDS + 1))
        for length in lengths:
            for start in range(len(words) - length + 1):
                if (
                    edges[start]
                    and edges[last := start + length - 1]
                    and (unspaced or length == 1 or words[start].lower() != words[last].lower())
                ):
                    found.add(joint.join(words[start : start + length]))
    return found
