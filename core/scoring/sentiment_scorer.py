"""Giving each label of each document a machine sentiment, and learning from people's.

The backlog is the labels with no reading, so it resumes after a crash with no job table. Long work comes as iterators
of short steps, between which the window's thread can turn to the document on screen.
"""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.sentiment_model import UNANSWERED_SAMPLE, fit_sentiment_model
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.sentiment import SENTIMENTS, Reading
from rubricator.core.inference.runtime import core_count
from rubricator.core.inference.sentiment_reader import Reader
from rubricator.core.project import Project
from rubricator.core.store.current_labels import Pair
from rubricator.core.store.machine_sentiments import Chances, ReadPair
from rubricator.core.store.rows import text_hash
from rubricator.core.store.sentiments import SENTIMENT_FIT, SentimentArrays

_PAGE = 500  # documents
_LARGEST_STEP = 256  # labels
_MOST_ANSWERED = 5000  # documents that are read before the rest, and that the model learns from

Text = tuple[int, int]  # a copy key, and a label's id


@dataclass(frozen=True)
class Walked:
    documents: int  # that the pass has gone through
    read: int  # labels, in this step


class SentimentScorer:
    def __init__(self, project: Project, reader: Reader) -> None:
        self.reader = reader
        self._project, self._machine = project, project.sentiments.machine
        nothing = np.zeros((0, len(SENTIMENTS)), np.float32)
        self._model = fit_sentiment_model(nothing, [], [], nothing)
        self.fit = ""  # a digest of what that model learned from
        self._held_out: dict[Text, NDArray[np.float32]] = {}

    def read_labels(self, document_id: int, label_ids: Collection[int]) -> None:
        """Whether or not the document has them yet. Those that were read before get the latest model's chances."""
        arrays = self._project.sentiments.of_labels(document_id, label_ids)
        self._update(arrays)
        self._read(self._unread(arrays))

    def read_documents(self, document_ids: Sequence[int]) -> None:
        self._read(self._unread(self._project.sentiments.arrays(document_ids)))

    def backlog(self, seconds: float) -> Iterator[Walked]:
        """In steps of about that length. After people's answers it is shuffled, so any head is a fair sample."""
        sentiments, walked, after, size = self._project.sentiments, 0, 0, core_count()

        def in_steps(waiting: list[Pair]) -> Iterator[tuple[int, int]]:
            nonlocal size
            while waiting:
                some, waiting, started = waiting[:size], waiting[size:], time.monotonic()
                read = self._read(some)
                fitting = int(len(some) * seconds / max(time.monotonic() - started, 1e-3))
                size = max(core_count(), min(fitting, 2 * size, _LARGEST_STEP))
                yield some[-1][0], read

        for _, read in in_steps(self._unread(sentiments.arrays(sentiments.answered(_MOST_ANSWERED)))):
            yield Walked(0, read)
        while page := self._project.documents.shuffled(after=after, limit=_PAGE):
            after, place = page[-1], {each: number for number, each in enumerate(page)}
            for last, read in in_steps(sorted(self._unread(sentiments.arrays(page)), key=lambda pair: place[pair[0]])):
                yield Walked(walked + place[last], read)
            yield Walked(walked := walked + len(page), 0)

    def learn(self) -> bool:
        """From the stored readings of people's sentiments. Returns whether the stored chances are another model's."""
        sentiments = self._project.sentiments
        arrays = sentiments.arrays(sentiments.answered(_MOST_ANSWERED))
        rows = np.flatnonzero((arrays.given >= 0) & self._is_read(arrays))
        rows = rows[np.argsort(~arrays.drawn_at_random[rows], kind="stable")]
        # Copies count once, or a text would be held out beside itself.
        row_of = dict(reversed(list(zip(self._texts(_pairs(arrays, rows)), rows.tolist(), strict=True))))
        texts, rows = sorted(row_of), np.array([row_of[each] for each in sorted(row_of)], np.int64)
        sample = sentiments.arrays(self._project.documents.sample(UNANSWERED_SAMPLE) if texts else [])
        unanswered = sample.keys[(sample.given < 0) & self._is_read(sample)][:UNANSWERED_SAMPLE]
        said = (arrays.given[rows], arrays.drawn_at_random[rows], arrays.bases[rows])
        # The sample moves with every answer about labels, so only its doubling calls for another fit.
        basis = (self.reader.fingerprint, texts, [each.tolist() for each in said], len(unanswered).bit_length())
        fit = f"{text_hash(repr(basis)):x}" if texts else ""
        if fit != self.fit:
            features = self._machine.features(np.concatenate([arrays.keys[rows], unanswered]))
            if len(features) < len(rows) + len(unanswered):  # a text has just been corrected
                return self.learn()
            answered, others = (_stacked(features, keys) for keys in (arrays.keys[rows], unanswered))
            self._model, self.fit = fit_sentiment_model(answered, *said[:2], others), fit
            self._held_out = dict(zip(texts, self._model.held_out, strict=True))
        return fit != (self._project.setting(SENTIMENT_FIT) or "")

    def update_chances(self) -> Iterator[Walked]:
        """Gives every stored reading the chances of the model that was last learned."""
        fit, walked, after = self.fit, 0, 0
        self._project.remember(SENTIMENT_FIT, "unfinished")
        while page := self._machine.documents(after=after, limit=_PAGE):
            self._update(self._project.sentiments.of_pairs(self._machine.pairs(page)))
            after, walked = page[-1], walked + len(page)
            yield Walked(walked, 0)
        self._project.remember(SENTIMENT_FIT, fit)

    def _update(self, arrays: SentimentArrays) -> None:
        features = self._machine.features(arrays.keys[self._is_read(arrays)])
        if len(rows := np.flatnonzero(np.isin(arrays.keys, list(features)))):
            chances = self._chances(self._texts(_pairs(arrays, rows)), _stacked(features, arrays.keys[rows]))
            is_same = np.isclose(chances, arrays.chances[rows], atol=1e-3, equal_nan=True).all(axis=1)
            is_same |= np.isnan(chances[:, 0]) & (arrays.chances[rows] == 1).any(axis=1)  # an imported one stays
            self._machine.save_chances(arrays.keys[rows][~is_same], chances[~is_same])

    def _read(self, pairs: Sequence[Pair]) -> int:
        """A text is read once for all its copies. Returns how many readings were saved."""
        tree, texts = self._project.tree(), self._project.documents.texts([each for each, _ in pairs])
        pairs = [pair for pair in pairs if pair[0] in texts and pair[1] in tree]
        found: dict[Text, tuple[str, Reading] | None] = {}
        new: dict[Text, str] = {}
        for (document_id, label_id), key in zip(pairs, keys := self._texts(pairs), strict=True):
            if key not in found:
                found[key] = self._machine.reading_of_copy(key[0], self._basis(tree, label_id))
                new |= {} if found[key] else {key: texts[document_id]}
        readings = (
            self.reader.read([(text, tree.names(label_id)) for (_, label_id), text in new.items()]) if new else []
        )
        found |= {key: (text, reading) for (key, text), reading in zip(new.items(), readings, strict=True)}
        read = [
            ReadPair(each, label_id, texts[each], self._basis(tree, label_id), _moved(*source, texts[each]))
            for (each, label_id), key in zip(pairs, keys, strict=True)
            if (source := found[key])
        ]
        if read:
            self._machine.save(read, self._chances(keys, np.stack([each.reading.features for each in read])))
        return len(read)

    def _chances(self, texts: Sequence[Text], features: NDArray[np.float32]) -> Chances:
        chances = self._model.chances(features)
        chances = np.full((len(texts), len(SENTIMENTS)), np.nan, np.float32) if chances is None else chances
        for row, text in enumerate(texts):
            chances[row] = self._held_out.get(text, chances[row])
        return chances

    def _texts(self, pairs: Sequence[Pair]) -> list[Text]:
        keys = self._project.copies.keys([each for each, _ in pairs])
        return [(keys.get(each, 0), label_id) for each, label_id in pairs]

    def _unread(self, arrays: SentimentArrays) -> list[Pair]:
        return _pairs(arrays, np.flatnonzero(~self._is_read(arrays)))

    def _is_read(self, arrays: SentimentArrays) -> NDArray[np.bool_]:
        """By this reader, and under the names that the label has today."""
        tree, (labels, place) = self._project.tree(), np.unique(arrays.labels, return_inverse=True)
        bases = np.array([self._basis(tree, each) if each in tree else -1 for each in labels.tolist()], np.int64)
        return np.equal(arrays.bases, bases[place])

    def _basis(self, tree: LabelTree, label_id: int) -> int:
        return text_hash(repr((self.reader.fingerprint, tree.names(label_id))))


def _pairs(arrays: SentimentArrays, rows: NDArray[np.int64]) -> list[Pair]:
    return list(zip(arrays.documents[rows].tolist(), arrays.labels[rows].tolist(), strict=True))


def _stacked(features: dict[int, NDArray[np.float32]], keys: NDArray[np.int64]) -> NDArray[np.float32]:
    return (
        np.stack([features[each] for each in keys.tolist()])
        if len(keys)
        else np.zeros((0, len(SENTIMENTS)), np.float32)
    )


def _moved(source: str, reading: Reading, text: str) -> Reading:
    """For a copy, which may differ in the space around it and in its final punctuation."""
    shift = (len(text) - len(text.lstrip())) - (len(source) - len(source.lstrip()))
    start, end = (min(max(each + shift, 0), len(text)) for each in reading.clause)
    return replace(reading, clause=(start, end))
