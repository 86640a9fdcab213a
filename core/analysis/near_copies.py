"""Which texts are copies or near-copies of one another, such as a message and its forward."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han, where a character stands for a word
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W{_UNSPACED}]+")
_FORWARDING = re.compile(r"(?:\s*(?:(?:re|fwd?|aw|wg|tr|rv)\s*:|rt\b\s*(?:@\w+)?:?))+")
MOST_CHARACTERS = 2000  # that are compared
_OF_THE_SHORTER, _OF_THE_LONGER = 0.9, 0.5  # the shingles that two near-copies share
_BOILERPLATE, _FEWEST_FOR_BOILERPLATE = 0.1, 10  # a share of the texts, and a number of them
_PROBES, _CANDIDATES = 2, 8  # a text's rarest shingles, and the texts with each that it is compared to


def copy_groups(texts: Sequence[str]) -> Numbers:
    """For each text, the place of the first text of its group.

    Texts are compared by their shingles, which are words and pairs of words. Shingles that many texts have are left
    out, so that a template or a disclaimer joins no texts.
    """
    first: dict[str, int] = {}
    places = np.array([first.setdefault(_normalised(text), place) for place, text in enumerate(texts)], np.int64)
    leaders = list(range(len(texts)))

    def leader_of(place: int) -> int:
        while leaders[place] != place:
            leaders[place] = leaders[leaders[place]]
            place = leaders[place]
        return place

    distinct = list(first.values())
    for pair in _near_pairs(list(first)):
        earlier, later = sorted(leader_of(distinct[each]) for each in pair)
        leaders[later] = earlier
    return np.array([leader_of(each) for each in places.tolist()], np.int64)


def _normalised(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text[:MOST_CHARACTERS]).casefold()
    prefix = _FORWARDING.match(folded)
    return " ".join(_WORD.findall(folded, prefix.end() if prefix else 0)) or folded.strip()


def _near_pairs(texts: list[str]) -> list[tuple[int, int]]:
    owners, shingles = _shingles(texts)
    frequency = np.bincount(shingles)
    is_telling = frequency[shingles] <= max(_BOILERPLATE * len(texts), _FEWEST_FOR_BOILERPLATE)
    owners, shingles = owners[is_telling], shingles[is_telling]
    sizes = np.bincount(owners, minlength=len(texts))
    in_others = np.bincount(owners, frequency[shingles] > 1, len(texts))
    starts, by_shingle = np.append(0, sizes.cumsum()), np.argsort(shingles, kind="stable")
    holders, held = owners[by_shingle], shingles[by_shingle]
    pairs, is_own = [], np.zeros(len(frequency), bool)
    for text in np.flatnonzero((in_others >= _OF_THE_SHORTER * sizes) & (sizes > 0)).tolist():
        own = shingles[starts[text] : starts[text + 1]]
        shared = own[frequency[own] > 1]
        probes = shared[np.argsort(frequency[shared], kind="stable")[:_PROBES]]
        spans = zip(held.searchsorted(probes).tolist(), frequency[probes].clip(max=_CANDIDATES).tolist(), strict=True)
        is_own[own] = True
        for other in {each for start, count in spans for each in holders[start : start + count].tolist()} - {text}:
            common = np.count_nonzero(is_own[shingles[starts[other] : starts[other + 1]]])
            if common >= max(_OF_THE_SHORTER * len(own), _OF_THE_LONGER * sizes[other]):
                pairs.append((text, other))
        is_own[own] = False
    return pairs


def _shingles(texts: list[str]) -> tuple[Numbers, Numbers]:
    """Each text's place with each of its shingles' numbers, once, in the order of the texts."""
    numbers: dict[str, int] = {}
    words = np.fromiter((numbers.setdefault(word, len(numbers)) for text in texts for word in text.split()), np.int64)
    owners = np.repeat(np.arange(len(texts)), [len(text.split()) for text in texts])
    is_pair = owners[1:] == owners[:-1]
    pairs = np.unique((words[:-1] * len(numbers) + words[1:])[is_pair], return_inverse=True)[1] + len(numbers)
    count = int(pairs.max(initial=len(numbers))) + 1
    keys = np.sort(np.concatenate([owners * count + words, owners[1:][is_pair] * count + pairs]))
    found = np.divmod(keys[np.diff(keys, prepend=-1) > 0], count)
    return found[0], found[1]
