"""Finding a label from a few typed letters, despite typos."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping

from rapidfuzz.distance import OSA

from rubricator.core.domain.labels import LabelTree
from rubricator.core.inference.zero_shot import as_words

_NAME, _ANCESTOR, _DESCRIPTION = 1.0, 0.85, 0.6  # how much a word counts, by where it stands
_MOST_WORDS = 12


class LabelFinder:
    def __init__(self, tree: LabelTree) -> None:
        self._order = [label.id for label in tree]
        self._names = {label.id: _words(label.name) for label in tree}
        self._places: dict[str, dict[int, float]] = defaultdict(dict)
        for label in tree:
            above = [word for each in tree.ancestors(label.id) for word in self._names[each]]
            own = [*self._names[label.id], "".join(self._names[label.id])]
            for words, weight in ((_words(label.description), _DESCRIPTION), (above, _ANCESTOR), (own, _NAME)):
                for word in words:
                    self._places[word][label.id] = weight

    def find(self, typed: str, likelihood: Mapping[int, float] | None = None) -> list[int]:
        """Those that match every typed word, best first. Of equal matches, the likelier comes first."""
        words = _words(typed)[:_MOST_WORDS]
        totals = dict.fromkeys(self._order, 0.0)
        for word in words:
            best: dict[int, float] = {}
            for known, places in self._places.items():
                if fit := _fit(word, known):
                    for label_id, weight in places.items():
                        best[label_id] = max(best.get(label_id, 0), fit * weight)
            totals = {each: total + best[each] for each, total in totals.items() if each in best}
        scores = likelihood or {}

        def rank(label_id: int) -> tuple[bool, float, bool, float]:
            name = self._names[label_id]
            return words[-len(name) :] != name, -totals[label_id], len(name) > len(words) > 1, -scores.get(label_id, 0)

        return sorted(totals, key=rank) if words else list(totals)


def _words(text: str) -> list[str]:
    """Without case or accents. A name of symbols alone is its own word."""
    letters = unicodedata.normalize("NFKD", as_words(text).casefold())
    bare = "".join(each for each in letters if not unicodedata.combining(each))
    return re.findall(r"\w+[+#]*", bare) or bare.split()


def _fit(typed: str, known: str) -> float:
    if known.startswith(typed):
        return 1.0
    if typed in known and (len(typed) > 2 or not typed.isascii()):
        return 0.7
    if len(typed) < 4:
        return 0.0
    slips = 1 + len(typed) // 8
    if min(OSA.distance(typed, known[: len(typed) + more], score_cutoff=slips) for more in (-1, 0, 1)) <= slips:
        return 0.55
    letters = iter(known)
    return 0.4 if typed[0] == known[0] and all(letter in letters for letter in typed) else 0.0
