"""From scores to suggestions."""

import numpy as np
from numpy.typing import NDArray


def suggest_outputs(scores: NDArray[np.float32], threshold: float, at_least_one: bool) -> NDArray[np.bool_]:
    """Along the last axis: the scores that reach the threshold, and the highest if there must be one."""
    chosen = scores >= threshold
    if at_least_one:
        np.put_along_axis(chosen, scores.argmax(axis=-1, keepdims=True), True, axis=-1)
    return chosen
