"""Reading what a text feels about one of its labels, with an entailment model."""

from collections.abc import Sequence
from typing import Protocol, Self

import numpy as np

from rubricator.core.domain.clauses import clause_starts, has_contrast
from rubricator.core.domain.labels import LabelPath
from rubricator.core.domain.sentiment import SENTIMENTS, Reading
from rubricator.core.domain.tone import polarity_of
from rubricator.core.inference.entailment import Entailment, Judgement, fetch_entailment_model
from rubricator.core.inference.readings import best_clause, sketch, subject_of
from rubricator.core.inference.runtime import core_count
from rubricator.core.inference.splitter import Ids
from rubricator.core.util.priority import thread_pool
from rubricator.core.util.progress import Progress, silent

SERVED_LANGUAGES = ("en",)
_VERSION = 2  # of the features: raise it when they change, so that stored readings are made again
_SKETCHED = 147
# What comes before and after the label's subject in each hypothesis.
_NEGATIVE, _GOOD = ("The sentiment about the", "is negative."), ("The", "is good.")
_WANTING, _COMPLAINT = ("The", "could be better."), ("The writer complains about the", ".")
_SURE, _UNSURE, _FAINT, _UNASKED = 1.0, -2.0, -4.0, -7.0  # log odds
_NAMED = 4.0  # added to the logit of a sentiment that the label's name states
# From each piece of evidence to the logits of SENTIMENTS. `tests/benchmarks/sentiment.py --steps calibration` fits it.
_CALIBRATION = np.array(
    [
        [-0.56, 0.29, 0.21, 0.06],  # the log odds of _NEGATIVE
        [0.54, -0.15, -0.29, -0.10],  # the same, if they are above _FAINT
        [0.34, -0.30, 0.09, -0.13],  # of _GOOD
        [-0.07, -0.08, -0.18, 0.33],  # the same, if they are above _FAINT
        [-0.19, 0.27, -0.09, 0.01],  # of _WANTING
        [-0.07, 0.07, -0.15, 0.15],  # of _COMPLAINT
        [0.37, -0.38, 1.02, -1.02],  # whether that was asked
        [-0.04, -0.41, -0.68, 1.12],  # whether the text has several clauses
        [-0.39, -0.37, -0.11, 0.86],  # whether it has a word such as "but"
        [0.00, 1.95, -1.55, -0.40],  # a constant
    ]
)
EVIDENCE = slice(len(SENTIMENTS), len(SENTIMENTS) + len(_CALIBRATION) - 1)  # its place among the features


class Reader(Protocol):
    fingerprint: str

    def read(self, pairs: Sequence[tuple[str, LabelPath]]) -> list[Reading]: ...


class SentimentReader:
    """It asks of the whole text whether it is negative about the label, and sees from the attention which clause speaks
    of the label. Its further questions are about that clause alone, since a text's tone drowns a second theme's."""

    def __init__(self, model: Entailment) -> None:
        self._model, self.fingerprint = model, f"entailment-{_VERSION}-{model.fingerprint}"

    @classmethod
    def open(cls, progress: Progress = silent) -> Self:
        """The first time, it downloads the model and converts it."""
        return cls(Entailment(fetch_entailment_model(progress)))

    def read(self, pairs: Sequence[tuple[str, LabelPath]]) -> list[Reading]:
        """Of each text and label. A reading depends on no other pair."""
        distinct = list(dict.fromkeys(pairs))
        with thread_pool(core_count(), "encoding") as pool:
            readings = dict(zip(distinct, pool.map(lambda pair: self._read(*pair), distinct), strict=True))
        return [readings[pair] for pair in pairs]

    def _read(self, text: str, path: LabelPath) -> Reading:
        subject, splitter = subject_of(path), self._model.splitter

        def ask(premise: Ids, wording: tuple[str, str]) -> Judgement:
            return self._model.judge(premise, self._model.hypothesis(wording[0], subject, wording[1]))

        split, starts = splitter.split(text), clause_starts(text)
        wholes = [ask(window, _NEGATIVE) for window in split.windows]
        clause, token = best_clause(text, starts, split.word_spans, np.concatenate([each.focus for each in wholes]))
        place = int(np.searchsorted(np.cumsum([len(window) for window in split.windows]), token, "right"))
        windows = splitter.split(text[slice(*clause)]).windows
        premise = windows[0] if len(windows) == 1 else split.windows[place]

        negative, good = wholes[place], ask(premise, _GOOD)
        wanting = ask(premise, _WANTING).log_odds if good.log_odds < _SURE else _UNASKED
        # Blame is often only implied, as in "I waited four hours".
        is_unsure = max(negative.log_odds, good.log_odds, wanting) < _UNSURE
        complaint = ask(premise, _COMPLAINT).log_odds if is_unsure else _UNASKED
        evidence = [
            *(value for each in (negative, good) for value in (each.log_odds, max(each.log_odds, _FAINT))),
            *(wanting, complaint, is_unsure, bool(starts), has_contrast(text)),
        ]
        # "Nothing" reads as blame, until it has a label such as Praise.
        logits = np.r_[evidence, 1] @ _CALIBRATION + _NAMED * (np.array(SENTIMENTS) == polarity_of(path[-1]))
        states = sketch(np.concatenate([negative.summary, good.summary]), _SKETCHED)
        return Reading(np.r_[logits - np.logaddexp.reduce(logits), evidence, states].astype(np.float32), clause)
