"""The phrases that set one group of texts apart from the others, as they were written."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import filterfalse, islice

from rubricator.core.analysis.phrase_candidates import UNSPACED, PhraseFinder, Use

_MORE_DOCUMENTS = 1.1  # than there are, so that a group of all the documents still has phrases
_HEAD_START = 1.6  # for several words, which are always rarer than one
_ENDS_FROM = 0.08  # of a word's uses, if they end a clause or a noun
_ABSORBED_FROM = 0.7  # of a phrase's occurrences, if they lie within one longer phrase


@dataclass(frozen=True)
class Phrase:
    written: str
    f1: float  # of "holds the phrase" as a test for "is in the group", beyond chance
    uses: int  # in all the texts that were read
    alone: float  # the share of those
    as_noun: float  # likewise
    is_cut_short: bool  # as "the bus took" is, whose last word hardly ever ends anything

    @property
    def is_one_word(self) -> bool:
        return " " not in self.written and not (len(self.written) > 3 and UNSPACED.match(self.written))


class PhraseIndex:
    """Which phrases the texts of each cluster hold. A cluster's texts may be a sample of it."""

    def __init__(self, finder: PhraseFinder) -> None:
        self._finder = finder
        self._uses: Counter[str] = Counter()
        self._telling_uses: Counter[tuple[str, Use]] = Counter()
        self._held: list[dict[str, float]] = []  # for each cluster, the estimated number of its documents
        self._sizes: list[int] = []
        self._everywhere: dict[str, float] = {}
        self._spellings: dict[str, str] = {}

    def add_cluster(self, texts: Sequence[str], size: int) -> None:
        written: Counter[str] = Counter()
        for text in texts:
            found = self._finder.phrases(text)
            written.update(found.keys())
            self._telling_uses.update((one.casefold(), use) for one, use in found.items() if use is not Use.IN_PASSING)
        counts: dict[str, int] = {}
        for spelling, count in written.most_common():
            key = spelling.casefold()
            counts[key] = counts.get(key, 0) + count
            # One that is ever written in small letters had its capital only from starting a sentence.
            if self._spellings.setdefault(key, spelling) != spelling and self._spellings[key][1:] == spelling[1:]:
                self._spellings[key] = spelling[0].lower() + spelling[1:]
        self._uses.update(counts)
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
        top = heapq.nlargest(3 * count, scores, key=lambda key: (scores[key] * (_HEAD_START if " " in key else 1), key))

        def is_absorbed(key: str) -> bool:
            longer = (other for other in top if other != key and _contains(other, key))
            return any(inside[other] >= _ABSORBED_FROM * inside[key] for other in longer)

        return [self._phrase(key, scores[key]) for key in islice(filterfalse(is_absorbed, top), count)]

    def _phrase(self, key: str, f1: float) -> Phrase:
        uses, last = self._telling_uses, key.rpartition(" ")[2]
        is_cut_short = sum(uses[last, use] for use in Use) + 0.5 < _ENDS_FROM * self._uses[last]
        alone, as_noun = (uses[key, use] / (self._uses[key] + 2) for use in (Use.ALONE, Use.AS_NOUN))
        return Phrase(self._spellings[key], f1, self._uses[key], alone, 0 if is_cut_short else as_noun, is_cut_short)


def _f1_beyond_chance(held: float, size: int, everywhere: float, share: float) -> float:
    """Cohen's kappa. By plain F1, a word that is in every document, such as "Subject", would suit any large group."""
    expected = everywhere * share
    return 2 * (held - expected) / (size + everywhere - 2 * expected)


def _contains(longer: str, key: str) -> bool:
    return key in longer if UNSPACED.match(key) else f" {key} " in f" {longer} "
