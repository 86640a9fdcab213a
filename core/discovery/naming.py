"""Key phrases and names for clusters. Phrases that set a cluster apart are ranked by how well they mean it."""

from collections.abc import Iterable, Sequence
from itertools import chain, count

import numpy as np

from rubricator.core.analysis.phrases import Phrase, PhraseIndex, overlap
from rubricator.core.analysis.similarity import Vectors, unit
from rubricator.core.inference.encoder import Encoder
from rubricator.core.project import Project
from rubricator.core.util.progress import Progress, Step, in_steps

_CHARACTERS_READ = 700_000  # in all, which keeps the time level
_OPENING = 500  # characters of each text
_FEWEST_TEXTS = 12
_CANDIDATES = 10
_F1_WEIGHT = 0.5  # beside 1 for the cosine
_SEVERAL_WORDS_BONUS = 0.06
_SAYS_ENOUGH_ALONE = 0.5  # an F1


class TopicNamer:
    def __init__(
        self, project: Project, encoder: Encoder, clusters: Sequence[Sequence[int]], progress: Progress
    ) -> None:
        """Each cluster lists its documents, the most typical first."""
        self._encoder, self._progress, self._index = encoder, progress, PhraseIndex()
        self._vectors: dict[str, Vectors] = {}
        usual = np.mean([*map(len, project.documents.openings([ids[0] for ids in clusters], _OPENING).values()), 1])
        most = max(_FEWEST_TEXTS, int(_CHARACTERS_READ / usual / len(clusters)))
        for number, ids in enumerate(clusters):
            progress(Step("Finding key phrases", number, len(clusters)))
            read = ids[:: -(-len(ids) // most)]
            self._index.add_cluster(list(project.documents.openings(read, _OPENING).values()) or [""], len(ids))

    def phrases(self, members: Sequence[Sequence[int]], centres: Vectors) -> list[list[Phrase]]:
        """For each set of clusters, the best first. `centres` holds their mean vectors, centred on the corpus."""
        candidates = [self._index.best(clusters, _CANDIDATES) for clusters in members]
        unread = sorted({each.written for each in chain(*candidates)} - self._vectors.keys())
        for some in in_steps(unread, "Naming the topics", self._progress, 100):
            self._vectors |= {text: each.vector for text, each in zip(some, self._encoder.encode(some), strict=True)}
        return [self._ranked(phrases, centre) for phrases, centre in zip(candidates, unit(centres), strict=True)]

    def _ranked(self, phrases: list[Phrase], centre: Vectors) -> list[Phrase]:
        def merit(phrase: Phrase) -> float:
            bonus = 0 if phrase.is_one_word else _SEVERAL_WORDS_BONUS
            return float(self._vectors[phrase.written] @ centre) + _F1_WEIGHT * phrase.f1 + bonus

        return sorted(phrases, key=merit, reverse=True)


def choose_names(
    phrases: Sequence[Sequence[Phrase]], taken: Iterable[str], fallback: str, *, broad: bool = False
) -> list[str]:
    """A different name for each. Where two want the same, the one that it describes better gets it.

    A `broad` cluster is about several things, so it gets two phrases unless one covers most of it.
    """
    names, used = {}, {name.casefold() for name in taken}
    for place in sorted(range(len(phrases)), key=lambda each: -phrases[each][0].f1 if phrases[each] else 0):
        offered = list(_names_from(phrases[place], broad))
        numbered = (f"{offered[0] if offered else fallback} {number}" for number in count(1 + bool(offered)))
        name = next(each for each in chain(offered, numbered) if each.casefold() not in used)
        names[place] = name[0].upper() + name[1:] if name[:2].islower() else name
        used.add(name.casefold())
    return [names[place] for place in range(len(phrases))]


def _names_from(phrases: Sequence[Phrase], broad: bool) -> Iterable[str]:
    for first in phrases:
        pairs = [f"{first.written} & {each.written}" for each in phrases if not overlap(first.written, each.written)]
        needs_a_second = (broad or first.is_one_word) and first.f1 < _SAYS_ENOUGH_ALONE
        yield from [*pairs[:2], first.written] if needs_a_second else [first.written, *pairs[:2]]
