"""Clustering passages, and giving each document the topics of its passages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rubricator.core.analysis.clustering import Assignment, centroids, cluster, neighbour_graph, smoothed
from rubricator.core.analysis.language import languages_of
from rubricator.core.analysis.similarity import Vectors, centred, unit
from rubricator.core.discovery.passages import OPENING, Passage
from rubricator.core.util.progress import Progress, Step

_MOST_CLUSTERED = 10_000  # since the time grows with the square; any others join the nearest cluster
_LANGUAGE_SAMPLE = 300
_VARIANT = 0.7  # the cosine from which a text is another wording of a repeated one
_BELONGS = 0.25  # the cosine with a cluster from which a passage gives its document a second topic
_PUNCTUATION = re.compile(r"[\s.,;:!?…。，！？]+")


@dataclass(frozen=True)
class Cluster:
    document_ids: tuple[int, ...]  # the most typical first
    second_ids: tuple[int, ...]  # those that are mainly in another
    texts: list[str]  # its passages, the most typical first; a repeated one comes once more for each doubling
    centre: Vectors
    repeated: str  # the text that it was made for, if any


class TopicSpace:
    """Passages with the same words share a row, so that copies weigh as one and are not each other's neighbours."""

    def __init__(self, passages: Sequence[Passage], progress: Progress) -> None:
        self._rows, vectors = _distinct(passages)
        firsts = np.unique(self._rows, return_index=True)[1]
        self.texts = [passages[each].text for each in firsts]
        self.languages = languages_of(self.texts[:_LANGUAGE_SAMPLE])
        self._copies = np.bincount(self._rows)
        self.mean = vectors.mean(0)
        places: dict[int, int] = {}
        self._owners = np.array([places.setdefault(each.document_id, len(places)) for each in passages])
        self._document_ids = np.array(list(places))
        self._lengths = np.array([len(each.text) for each in passages])
        wordings = [rows.tobytes() for rows in np.split(self._rows, np.flatnonzero(np.diff(self._owners)) + 1)]
        self._is_copy = np.ones(len(places), bool)
        self._is_copy[np.unique(_numbered(wordings), return_index=True)[1]] = False
        self.different = min(len(vectors), int((~self._is_copy).sum()))  # documents
        self._plain = centred(vectors)
        head = self._plain[:_MOST_CLUSTERED]
        if len(head) > 1:
            owners = self._owners[firsts[: len(head)]]  # or one long comment's clauses would make a topic
            graph = neighbour_graph(head, lambda done: progress(Step("Comparing documents", done, len(head))), owners)
            head = unit(smoothed(head, graph))
        self._smooth = head

    def clusters(self, count: int) -> list[Cluster]:
        """No more than there are different documents. None is empty."""
        repeated = self._repeated(count)
        of_row = self._assign(count, repeated)
        centres = centroids(self._plain, of_row)
        typical = (self._plain * unit(centres)[of_row]).sum(1)
        where, shape = (self._owners, of_row[self._rows]), (len(self._document_ids), count)
        weights, closest = np.zeros(shape), np.full(shape, -np.inf)
        np.add.at(weights, where, typical[self._rows].clip(0.01) * np.sqrt(self._lengths + 1))
        np.maximum.at(closest, where, typical[self._rows])
        is_main = weights.argmax(1)[:, None] == np.arange(count)
        others = np.where(is_main | (closest < _BELONGS), 0, weights)
        is_in = is_main | ((others.argmax(1)[:, None] == np.arange(count)) & (others > 0))
        is_in |= ~is_in.any(0) & (closest == closest.max(0))
        merit = closest.clip(-1) * weights / weights.sum(1, keepdims=True)
        found = []
        for each in range(count):
            members, rows = np.flatnonzero(is_in[:, each]), np.flatnonzero(of_row == each)
            members = members[np.lexsort((-merit[members, each], ~is_main[members, each], self._is_copy[members]))]
            ids, rows = self._document_ids[members], rows[np.argsort(-typical[rows])]
            texts = [self.texts[row] for row in rows for _ in range(int(self._copies[row]).bit_length())]
            second_ids = tuple(ids[~is_main[members, each]].tolist())
            made_for = self.texts[repeated[each]] if each < len(repeated) else ""
            found.append(Cluster(tuple(ids.tolist()), second_ids, texts, centres[each], made_for))
        return found

    def _repeated(self, count: int) -> list[int]:
        """Rows with more copies than an average topic has passages. Each would hide any topic that it was put in."""
        return list(np.flatnonzero(self._copies[:_MOST_CLUSTERED] > len(self._rows) / count).tolist())

    def _assign(self, count: int, repeated: list[int]) -> Assignment:
        """The first clusters are those of the repeated rows."""
        head, wanted = self._plain[:_MOST_CLUSTERED], count - len(repeated)
        of_row = np.full(len(head), -1)
        if repeated:
            cosines = head @ head[repeated].T
            variants = np.where(cosines.max(1) >= _VARIANT, cosines.argmax(1), -1)
            of_row = variants if np.count_nonzero(variants < 0) >= wanted else of_row
            of_row[repeated] = range(len(repeated))
        of_row[of_row < 0] = len(repeated) + cluster(self._smooth[of_row < 0], wanted)
        rest = self._plain[_MOST_CLUSTERED:] @ unit(centroids(head, of_row)).T
        return np.concatenate([of_row, rest.argmax(1)])


def _distinct(passages: Sequence[Passage]) -> tuple[Assignment, Vectors]:
    """Each passage's row, and each row's vector. A clause's vector depends on its context, so copies are averaged."""
    wordings = _numbered(
        [
            _PUNCTUATION.sub(" ", each.text.casefold()).strip() if len(each.text) < OPENING else each.vector.tobytes()
            for each in passages
        ]
    )
    sums = np.zeros((wordings.max() + 1, len(passages[0].vector)), np.float32)
    for wording, each in zip(wordings, passages, strict=True):
        sums[wording] += each.vector
    vectors = unit(sums)
    rows = _numbered([each.tobytes() for each in vectors])
    return rows[wordings], vectors[np.unique(rows, return_index=True)[1]]


def _numbered(keys: Sequence[str | bytes]) -> Assignment:
    """Equal keys get one number, in the order in which they first come."""
    numbers: dict[str | bytes, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
