"""What a model's logits would be without each word of a text: worked out inside its head, or by occlusion.

Shapes: W words, T tokens, O outputs of the model, D width.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.similarity import unit
from rubricator.core.domain.words import Span, without_words
from rubricator.core.inference.attribution import Attribution, Reals
from rubricator.core.inference.tokens import OTHER, EncodedText, Floats
from rubricator.core.util.progress import Progress, in_steps

Outputs = Mapping[str, NDArray[Any]]  # a head's, by name
Spans = NDArray[np.int32]

_CONTEXT_GAIN = 1.5  # a word also colours its neighbours' states, which stay when only its own are left out
_WORDS_A_STEP = 256
_OCCLUDED_TOKENS = 16_000  # that the encoder reads for one text
_FEWEST_OCCLUDED, _MOST_OCCLUDED = 8, 100  # different words
_TEXTS_A_STEP = 4
_LIKELY_OUTPUTS = 3
_LEAST_SCORE = 1e-7


def calibrated_logits(found: Outputs, single_label: bool, logits: NDArray[Any] | None = None) -> Reals:
    """Of the head's own, or of those. A head of an earlier release gives only its scores."""
    if "logits" not in found:
        scores = found["scores"].astype(float)
        bounded = scores.clip(_LEAST_SCORE, 1 - _LEAST_SCORE)
        return np.asarray(np.log(scores.clip(1e-37) if single_label else bounded / (1 - bounded)))
    raw, (slope, rivalry, shift) = (found["logits"] if logits is None else logits).astype(float), found["calibration"]
    rivals = 0 if single_label else np.logaddexp.reduce(raw, axis=-1, keepdims=True)
    return np.asarray(slope * (raw - rivalry * rivals) + shift)


def inside_the_head(
    text: EncodedText, found: Outputs, single_label: bool, logits_of: Callable[[Outputs], Floats]
) -> Attribution:
    """With no run of the encoder. `found` is what the head made of the text, and `logits_of` runs it on a batch."""
    spans = np.unique(text.word_spans[text.is_word], axis=0)
    whole = logits_of(_pooled_without(text, np.zeros((1, 2), np.int32)))
    steps = (spans[start : start + _WORDS_A_STEP] for start in range(0, len(spans), _WORDS_A_STEP))
    pooled = np.concatenate([whole[:0], *(logits_of(_pooled_without(text, some)) for some in steps)])
    effects = _CONTEXT_GAIN * (whole - pooled) + _by_word(text, spans, found["token_terms"].T)
    (logits,) = found["logits"]
    own, without, blank = (
        calibrated_logits(found, single_label, each) for each in (logits, logits - effects, found["blank_logits"])
    )
    return Attribution(spans, own, without, single_label, blank, _by_word(text, spans, found["attention"][0].T))


def _pooled_without(text: EncodedText, spans: Spans) -> Outputs:
    """For each word, a text of one token, the mean of all the others. Only the pooled parts of a head can read that."""
    shape = (len(spans), 1)
    inputs: dict[str, NDArray[Any]] = {
        "states": _sum_without(text, spans)[:, None],
        **{name: np.full(shape, value, np.int64) for name, value in {"ids": 0, "kinds": OTHER, "clause_of": 0}.items()},
        **{name: np.ones(shape, np.float32) for name in ("repeats", "pieces")},
    }
    if text.view_tokens:
        views = [np.stack([unit(_sum_without(each, spans)) for each in view], axis=1) for view in text.view_tokens]
        inputs["views"] = np.concatenate(views, axis=-1)
    if text.context is not None:
        inputs["context"] = np.tile(text.context, (len(spans), 1))
    return inputs


def _sum_without(text: EncodedText, spans: Spans) -> Floats:
    """[W, D]. The only word of a clause leaves it as it is."""
    states = text.states
    total, own = states.sum(0), _by_word(text, spans, states)
    is_all = _by_word(text, spans, np.ones((len(text), 1), np.float32)) == len(text)
    return np.asarray(total - own * ~is_all, np.float32)


def _by_word(text: EncodedText, spans: Spans, values: NDArray[Any]) -> NDArray[Any]:
    """From [T, any] to the sums over each of those words, [W, any]. Another tokenizer's words may be cut otherwise."""
    starts = text.word_spans[:, 0]
    is_inside = text.is_word & (spans[:, :1] <= starts) & (starts < spans[:, 1:])
    return np.asarray(is_inside.astype(np.float32) @ values)


def by_occlusion(
    written: str,
    text: EncodedText,
    found: Outputs,
    single_label: bool,
    logits_of: Callable[[Sequence[str]], Reals],
    progress: Progress,
) -> Attribution:
    """It deletes a word wherever it stands, and scores the text again. In a long text, it tries the most attended."""
    spans = np.unique(text.word_spans[text.is_word], axis=0)
    (logits,), (attention,) = calibrated_logits(found, single_label), found["attention"]
    attended = _by_word(text, spans, attention[np.argsort(-logits)[:_LIKELY_OUTPUTS]].T).max(1, initial=0)
    places: defaultdict[str, list[Span]] = defaultdict(list)
    for start, end in spans[np.argsort(-attended, kind="stable")].tolist():
        places[written[start:end].casefold()].append((start, end))
    tried = list(places.values())[: min(max(_OCCLUDED_TOKENS // len(text), _FEWEST_OCCLUDED), _MOST_OCCLUDED)]
    steps = in_steps(tried, "Trying the text without each word", progress, _TEXTS_A_STEP)
    without = [logits_of([without_words(written, each) for each in some]) for some in steps]
    counts = np.array([len(each) for each in tried], np.intp)
    return Attribution(
        np.array([span for each in tried for span in each], np.int32).reshape(-1, 2),
        logits,
        np.concatenate([logits[None][:0], *without]).repeat(counts, axis=0),
        single_label,
        occurrences=counts.repeat(counts),
    )
