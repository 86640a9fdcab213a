"""Each word's signed contribution to a label's logit, or to one label's lead over another.

Shapes: W words, O outputs of the model.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubricator.core.inference.evidence import WordWeight

Reals = NDArray[np.float64]

# Of the part of a logit that the encoder has spread over all words. Each word gets the rest in equal parts.
_BY_ATTENTION, _BY_EFFECT = 0.3, 0.2


@dataclass(frozen=True)
class Contributions:
    words: list[WordWeight]  # from the strongest for it to the strongest against it
    logit: float
    baseline: float | None  # the logit of no words. If there is one, it and the words add up to `logit`

    def strongest(self, count: int) -> list[WordWeight]:
        """That many for it, the strongest first, and then that many against it, the strongest first."""
        return [*self.in_favour[:count], *self.against[:count]]

    @property
    def in_favour(self) -> list[WordWeight]:
        return [word for word in self.words if word.weight > 0]

    @property
    def against(self) -> list[WordWeight]:
        return [word for word in reversed(self.words) if word.weight < 0]


@dataclass(frozen=True)
class Attribution:
    """A text's calibrated logits, with and without each of its words."""

    spans: NDArray[np.int32]  # [W, 2]
    logits: Reals  # [O]
    without: Reals  # [W, O]
    single_label: bool
    # If the head itself gave them: the logits of no words [O], and the attention on each word [W, O].
    blank: Reals | None = None
    attention: Reals | None = None
    occurrences: NDArray[np.intp] | int = 1  # [W]: how many words were left out together, and so share an effect

    def contributions(self, outputs: Sequence[int], rivals: Sequence[int] = ()) -> Contributions:
        """To the logit that any of those outputs applies, or to their lead over the rivals."""
        logit = float(self._lead(self.logits, outputs, rivals))
        weights = (logit - self._lead(self.without, outputs, rivals)) / self.occurrences
        baseline = None if self.blank is None else float(self._lead(self.blank, outputs, rivals))
        if baseline is not None and len(weights):
            rest = logit - baseline - weights.sum()
            weights = weights + rest * self._shares(np.sign(rest) * weights, outputs if rest > 0 else rivals)
        order = np.argsort(-weights, kind="stable")
        words = zip(self.spans[order].tolist(), weights[order].tolist(), strict=True)
        return Contributions([WordWeight(start, end, weight) for (start, end), weight in words], logit, baseline)

    def _shares(self, effects: Reals, leading: Sequence[int]) -> Reals:
        """They sum to one. `effects` are positive for the words that work in the direction of what is shared."""
        by_effect = by_attention = _normalised(np.maximum(effects, 0))
        if leading and self.attention is not None:
            attention = self.attention[:, max(leading, key=self.logits.item)]
            by_attention = _normalised(attention) if attention.any() else by_effect
        evenly = (1 - _BY_ATTENTION - _BY_EFFECT) / len(effects)
        return _BY_ATTENTION * by_attention + _BY_EFFECT * by_effect + evenly

    def _lead(self, logits: Reals, outputs: Sequence[int], rivals: Sequence[int]) -> Reals:
        if self.single_label:
            rivals = rivals or sorted(set(range(logits.shape[-1])).difference(outputs))
            if not rivals:  # the label is certain
                return np.zeros(logits.shape[:-1])
            own, other = (np.logaddexp.reduce(logits[..., list(each)], axis=-1) for each in (outputs, rivals))
            return np.asarray(own - other)
        return _logit_of_any(logits[..., list(outputs)]) - (_logit_of_any(logits[..., list(rivals)]) if rivals else 0)


def _logit_of_any(logits: Reals) -> Reals:
    """Of independent outputs, along the last axis."""
    improbability_of_none = np.logaddexp(0, logits).sum(-1)
    return np.asarray(improbability_of_none + np.log(-np.expm1(-improbability_of_none)))


def _normalised(weights: Reals) -> Reals:
    return weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))
