"""Key phrases and names for clusters. Phrases that set a cluster apart are ranked by how well they mean it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations, count

import numpy as np

from rubricator.core.analysis.clustering import group_clusters
from rubricator.core.analysis.function_words import articles
from rubricator.core.analysis.phrase_candidates import PhraseFinder
from rubricator.core.analysis.phrases import Phrase, PhraseIndex
from rubricator.core.analysis.similarity import Vectors, unit
from rubricator.core.discovery.topic_draft import MOST_PHRASES
from rubricator.core.discovery.topic_space import Cluster
from rubricator.core.util.progress import Progress, Step

_CHARACTERS_READ = 500_000  # in all, which keeps the time level
_FEWEST_TEXTS = 12
_SHORT = 200  # characters
_FEWEST_TO_GROUP = 4
_CANDIDATES_IN_ALL, _FEWEST_CANDIDATES, _MOST_CANDIDATES = 800, 8, 24
_LONGEST_QUOTED = 40  # characters of a repeated text that names its own topic

# What a phrase's merit is made of, beside 1 for its cosine with the cluster.
_COVERAGE_WEIGHT = 0.25
_RIVAL_WEIGHT = 0.2  # of its cosine with the closest other cluster
_HEADING_WEIGHT, _HEADING_FROM = 0.12, 0.2  # the share of its uses that are alone or as a noun
_SEVERAL_WORDS_BONUS, _FILLER_COST = 0.16, 0.15
_WORD_COST = 0.05  # from the third on
_FEWEST_USES = 3
_RARE = 0.2  # of the F1 of the phrase that it extends
_NOUN_FROM = 0.06  # of its uses
_PAIR_COST, _NO_NOUN_COST = 0.04, 0.1
_SAYS_ENOUGH_ALONE = 0.3  # an F1

Offers = dict[str, float]  # names with their merits


class TopicNamer:
    def __init__(
        self,
        encode: Callable[[list[str], Progress], list[Vectors]],
        languages: Sequence[str],
        texts: Sequence[Sequence[str]],
        mean: Vectors,
        progress: Progress,
    ) -> None:
        """`texts` has those of each cluster, and then any others to tell them from. `mean` is the corpus's vector."""
        self._encode, self._mean, self._progress = encode, mean, progress
        self._finder, self._has_articles = PhraseFinder(languages), bool(articles(languages[:1]))
        self._index = PhraseIndex(self._finder)
        self._vectors: dict[str, Vectors] = {}
        usual = np.mean([1, *map(len, chain(*texts))])
        self._are_short = usual < _SHORT
        most = max(_FEWEST_TEXTS, int(_CHARACTERS_READ / usual / len(texts)))
        for number, own in enumerate(texts):
            progress(Step("Finding key phrases", number, len(texts)))
            self._index.add_cluster(own[:: len(own) // most + 1], len(own))

    def name_topics(
        self, clusters: Sequence[Cluster], taken: Iterable[str], fallback: str
    ) -> tuple[list[str], list[tuple[str, ...]]]:
        """Each one's name, and its key phrases."""
        centres, offers = unit(np.array([each.centre for each in clusters])), list[Offers]()
        key_phrases = []
        for place, phrases in enumerate(self._candidates([[each] for each in range(len(clusters))], len(clusters))):
            merits = {each.written: self._merit(each, phrases, centres, place) for each in phrases}
            key_phrases.append(tuple(sorted(merits, key=merits.__getitem__, reverse=True)[:MOST_PHRASES]))
            offers.append(merits | self._pairs(phrases, merits, centres[place]) | _quoted(clusters[place].repeated))
        return self._chosen(offers, taken, fallback), key_phrases

    def name_groups(self, clusters: Sequence[Cluster], names: Sequence[str]) -> list[str]:
        """For each cluster, its group's: the phrase, or the two, that come closest to all of that group's clusters.

        The copies of a repeated text stand alone.
        """
        places = np.flatnonzero([not each.repeated for each in clusters])
        if len(places) < _FEWEST_TO_GROUP:
            return [""] * len(clusters)
        grouping = group_clusters(np.array([each.centre for each in clusters])[places], round(1.2 * len(places) ** 0.5))
        within = [places[grouping == each].tolist() for each in range(grouping.max() + 1)]
        offers = []
        for members, phrases in zip(within, self._candidates(within, len(clusters)), strict=True):
            centres = unit(np.array([clusters[each].centre for each in members]))
            sizes = np.sqrt([len(clusters[each].document_ids) for each in members])
            fits = {each.written: centres @ self._vectors[each.written] + self._breadth(each) for each in phrases}
            offered = {name: float(np.average(fit, weights=sizes)) for name, fit in fits.items()}
            for one, other in self._different_pairs(offered):
                fit = np.average(np.maximum(fits[one], fits[other]), weights=sizes)
                offered[f"{one} & {other}"] = float(fit) - _PAIR_COST
            offers.append(offered)
        chosen = self._chosen(offers, names, "Group")
        of_place = {place: name for members, name in zip(within, chosen, strict=True) for place in members}
        return [of_place.get(place, "") for place in range(len(clusters))]

    def _candidates(self, members: Sequence[Sequence[int]], topic_count: int) -> list[list[Phrase]]:
        """For each set of clusters. Their vectors are ready afterwards."""
        wanted = min(max(_CANDIDATES_IN_ALL // topic_count, _FEWEST_CANDIDATES), _MOST_CANDIDATES)
        candidates = [self._index.best(clusters, wanted) for clusters in members]
        unread = sorted({each.written for each in chain(*candidates)} - self._vectors.keys())
        for text, vector in zip(unread, self._encode(unread, self._progress), strict=True):
            self._vectors[text] = unit(vector - self._mean)
        return candidates

    def _merit(self, phrase: Phrase, others: Sequence[Phrase], centres: Vectors, place: int) -> float:
        """Short texts say one thing in many ways, so there "friendly staff" shares the coverage of "staff"."""
        cosines, stems = centres @ self._vectors[phrase.written], self._finder.stems(phrase.written)
        # A sentence or a chance pair does not, or "food is good" would name the complaints about food too.
        shares = self._are_short and phrase.uses >= _FEWEST_USES and self._finder.fillers(phrase.written) < 1
        parts = [each for each in others if shares and self._finder.stems(each.written) <= stems]
        extended = max(each.f1 for each in [phrase, *parts])
        coverage = (phrase.f1 + extended) / 2 / max(0.01, *(each.f1 for each in others))
        if phrase.is_one_word:
            form = -_NO_NOUN_COST / 2 * (not self._is_noun(phrase))
        else:
            support = min(1, extended / _SAYS_ENOUGH_ALONE, phrase.f1 / max(0.01, _RARE * extended))
            form = _SEVERAL_WORDS_BONUS * support - _WORD_COST * max(0, len(stems) - 2) * (" " in phrase.written)
        return (
            float(cosines[place] - _RIVAL_WEIGHT * np.delete(cosines, place).max(initial=0))
            + _COVERAGE_WEIGHT * coverage
            + _HEADING_WEIGHT * min(1, (phrase.alone + phrase.as_noun) / _HEADING_FROM)
            + form
            - self._shape_cost(phrase)
        )

    def _pairs(self, phrases: Sequence[Phrase], merits: Offers, centre: Vectors) -> Offers:
        """Two nouns, for a cluster that no phrase covers."""
        if any(each.f1 >= _SAYS_ENOUGH_ALONE for each in phrases):
            return {}
        short = (each for each in phrases if each.written.count(" ") < 2 and not self._shape_cost(each))
        nouns = {each.written: merits[each.written] for each in short if self._is_noun(each)}
        offered = {}
        for one, other in self._different_pairs(nouns):
            both = self._vectors[one] + self._vectors[other]
            gain = float((unit(both) - both / 2) @ centre)
            offered[f"{one} & {other}"] = (nouns[one] + nouns[other]) / 2 + gain
        return offered

    def _different_pairs(self, offers: Offers) -> Iterator[tuple[str, str]]:
        """The better one comes first."""
        for one, other in combinations(sorted(offers, key=offers.__getitem__, reverse=True), 2):
            if self._finder.stems(one).isdisjoint(self._finder.stems(other)):
                yield one, other

    def _breadth(self, phrase: Phrase) -> float:
        """What suits a phrase to head a group, apart from its meaning."""
        return _COVERAGE_WEIGHT * phrase.f1 - _NO_NOUN_COST * (not self._is_noun(phrase)) - self._shape_cost(phrase)

    def _is_noun(self, phrase: Phrase) -> bool:
        """In a language without articles, any phrase may be."""
        return phrase.as_noun >= _NOUN_FROM or not self._has_articles

    def _shape_cost(self, phrase: Phrase) -> float:
        return _FILLER_COST * (self._finder.fillers(phrase.written) + phrase.is_cut_short)

    def _chosen(self, offers: Sequence[Offers], taken: Iterable[str], fallback: str) -> list[str]:
        """A name for each that says something that no other does. The best offers are served first."""
        names, used = dict[int, str](), {name.casefold() for name in taken}
        said = set(map(self._finder.stems, used))
        ranked = sorted((-merit, place, name) for place, own in enumerate(offers) for name, merit in own.items())
        for must_differ in (True, False):
            for _, place, name in ranked:
                if place not in names and name.casefold() not in used:
                    stems = self._finder.stems(name)
                    if not (must_differ and stems in said):
                        names[place] = name
                        used.add(name.casefold())
                        said.add(stems)
        for place in sorted(set(range(len(offers))) - names.keys()):
            best = max(offers[place], key=offers[place].__getitem__, default="")
            numbered = (f"{best or fallback} {number}" for number in count(1 + bool(best)))
            names[place] = next(each for each in numbered if each.casefold() not in used)
            used.add(names[place].casefold())
        return [_capitalised(names[place]) for place in range(len(offers))]


def _quoted(repeated: str) -> Offers:
    """A short text of plain words names the topic that its copies make."""
    text = " ".join(repeated.split()).strip(".,;!。，！")
    return {text: np.inf} if len(text) <= _LONGEST_QUOTED and re.fullmatch(r"\w[\w'’ -]*", text) else {}


def _capitalised(name: str) -> str:
    return name[0].upper() + name[1:] if name[:2].islower() else name
