"""Correcting how common a fit takes each label to be, where the answers cover only part of the corpus.

Batch review and searches bring answers for some labels only, so a fit takes the other labels for rare. The documents
are therefore divided by the label that the names alone give them. In a part that the answers passed over, the names
still say how common each label is, as far as the answers elsewhere show the names to be right.

Shapes: N examples, C unlabelled texts, L labels.
"""

import torch
from torch import Tensor

from rubricator.trainer.calibration import Calibration
from rubricator.trainer.targets import Targets

_ANSWERS_FOR_HALF = 2  # in a part, after which the fit and the names count equally there
_WORTH_CORRECTING = 0.03  # of the corpus
_ROUNDS = 30


def weight_of_names(in_corpus: Tensor, in_examples: Tensor, targets: Targets) -> Tensor | None:
    """[L], for each part, from the names' logits [C, L] and [N, L]. None if the answers cover the corpus."""
    if not (len(in_corpus) and len(targets)):
        return None
    labels, named = targets.yes.shape[1], in_examples.argmax(1)
    shares = in_corpus.argmax(1).bincount(minlength=labels) / len(in_corpus)
    answers = named.bincount(minlength=labels)
    shortfall = (1 - (answers + 1) / (len(targets) * shares)).clamp(min=0)
    names_are_right = targets.yes.gather(1, named[:, None]).mean()
    weights = names_are_right * shortfall * _ANSWERS_FOR_HALF / (answers + _ANSWERS_FOR_HALF)
    return weights if weights @ shares > _WORTH_CORRECTING else None


def prior_correction(fitted: Tensor, calibration: Calibration, by_names: Tensor, weights: Tensor) -> Tensor:
    """[L], to add to the biases. `fitted` are the fit's logits [C, L], and `by_names` the names' probabilities."""
    own = calibration.probabilities(fitted)
    wanted = torch.lerp(own, by_names, weights[by_names.argmax(1), None]).sum(0)
    correction = torch.zeros(fitted.shape[1])
    for _ in range(_ROUNDS):
        correction += ((wanted + 1) / (calibration.probabilities(fitted + correction).sum(0) + 1)).log() / 2
    return correction
