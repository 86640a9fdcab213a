"""Reading what a text feels about one of its labels, with an entailment model."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, Self

import numpy as np

from rubricator.core.domain.clauses import clause_starts
from rubricator.core.domain.labels import LabelPath
from rubricator.core.domain.sentiment import Reading
from rubricator.core.inference.entailment import Entailment, Judgement, fetch_entailment_model
from rubricator.core.inference.readings import best_clause, sketch, subject_of
from rubricator.core.inference.runtime import core_count
from rubricator.core.inference.tokens import Floats
from rubricator.core.util.priority import encodes_at_low_priority, lower_thread_priority
from rubricator.core.util.progress import Progress, silent

SERVED_LANGUAGES = ("en",)
_VERSION = 1  # of the features: raise it when they change, so that stored readings are made again
_SKETCHED = 120
# From the log odds that the clause calls the subject good, that it calls it bad, and that the whole text calls it bad,
# whether the text has several clauses, and a constant, to the logits of SENTIMENTS.
_CALIBRATION = np.array(
    [
        [0.25, -0.20, -0.20, 0.00, 0.0],
        [-0.19, 0.20, 0.12, 0.00, 1.2],
        [-0.33, -0.15, 0.02, -0.68, -1.4],
        [0.15, 0.15, 0.06, 1.00, -1.0],
    ]
)


class Reader(Protocol):
    fingerprint: str

    def read(self, pairs: Sequence[tuple[str, LabelPath]]) -> list[Reading]: ...


class SentimentReader:
    """It asks of the whole text whether the label's subject is bad, and sees from the attention which clause speaks of
    the subject. Then it asks of that clause alone, since a whole text's tone drowns a second theme's."""

    def __init__(self, model: Entailment) -> None:
        self._model, self.fingerprint = model, f"entailment-{_VERSION}-{model.fingerprint}"

    @classmethod
    def open(cls, progress: Progress = silent) -> Self:
        """The first time, it downloads the model and converts it."""
        return cls(Entailment(fetch_entailment_model(progress)))

    def read(self, pairs: Sequence[tuple[str, LabelPath]]) -> list[Reading]:
        """Of each text and label. A reading depends on no other pair."""
        distinct = list(dict.fromkeys(pairs))
        initializer = lower_thread_priority if encodes_at_low_priority() else None
        with ThreadPoolExecutor(core_count(), "encoding", initializer) as pool:
            readings = dict(zip(distinct, pool.map(lambda pair: self._read(*pair), distinct), strict=True))
        return [readings[pair] for pair in pairs]

    def _read(self, text: str, path: LabelPath) -> Reading:
        good, bad = (self._model.hypothesis("The", subject_of(path), f"is {word}.") for word in ("good", "bad"))
        split, starts = self._model.splitter.split(text), clause_starts(text)
        wholes = [self._model.judge(window, bad) for window in split.windows]
        clause, token = best_clause(text, starts, split.word_spans, np.concatenate([each.focus for each in wholes]))
        place = int(np.searchsorted(np.cumsum([len(window) for window in split.windows]), token, "right"))
        whole, premise = wholes[place], split.windows[place]
        if starts:
            premise = self._model.splitter.split(text[slice(*clause)]).windows[0]
        praise = self._model.judge(premise, good)
        blame = self._model.judge(premise, bad) if starts else whole
        return Reading(_features(praise, blame, whole, bool(starts)), clause)


def _features(praise: Judgement, blame: Judgement, whole: Judgement, has_clauses: bool) -> Floats:
    said = np.array([praise.log_odds, blame.log_odds, whole.log_odds, has_clauses])
    logits = _CALIBRATION @ np.r_[said, 1]
    states = sketch(np.concatenate([praise.summary, whole.summary]), _SKETCHED)
    return np.concatenate([logits - np.logaddexp.reduce(logits), said, states], dtype=np.float32)
