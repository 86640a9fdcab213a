"""Correcting how common a fit takes each label to be, where the answers cover only part of the corpus.

Batch review and searches bring answers for some labels only, so a fit takes the other labels for rare. The documents
are therefore divided by the label that the names alone give them. In a part that the answers passed over, the names
still say how common each label is, as far as the answers elsewhere show the names to be right.

In a multi-label project, partial answers are nearly all a yes, and raise every score. So the names also say how many
labels a document has, until whole answers do.

Shapes: N examples, C unlabelled texts, L labels.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from rubricator.trainer.calibration import Calibration
from rubricator.trainer.targets import Targets

_ANSWERS_FOR_HALF = 2  # in a part, after which the fit and the names count equally there
_WHOLE_ANSWERS_FOR_HALF = 50
_WORTH_CORRECTING = 0.03
_ROUNDS = 60


@dataclass(frozen=True)
class NamesWeight:
    """How far the names count beside the fit, from 0 to 1."""

    by_part: Tensor  # [L]
    on_total: float  # for how many labels a document has
    is_worth_it: bool

    @classmethod
    def of(cls, in_corpus: Tensor, in_examples: Tensor, targets: Targets) -> "NamesWeight":
        """From the names' logits, [C, L] and [N, L]. Neither is empty."""
        labels, named = targets.yes.shape[1], in_examples.argmax(1)
        shares = in_corpus.argmax(1).bincount(minlength=labels) / len(in_corpus)
        answers = named.bincount(minlength=labels)
        shortfall = (1 - (answers + 1) / (len(targets) * shares)).clamp(min=0)
        names_are_right = targets.yes.gather(1, named[:, None]).mean()
        by_part = names_are_right * shortfall * _ANSWERS_FOR_HALF / (answers + _ANSWERS_FOR_HALF)
        partial = 0 if targets.single_label or targets.rivals is None else int(targets.rivals.any(1).sum())
        whole = len(targets) - partial
        on_total = partial / len(targets) * _WHOLE_ANSWERS_FOR_HALF / (_WHOLE_ANSWERS_FOR_HALF + whole)
        return cls(by_part, on_total, max(float(by_part @ shares), on_total) > _WORTH_CORRECTING)


def prior_correction(fitted: Tensor, calibration: Calibration, by_names: Tensor, weight: NamesWeight) -> Tensor:
    """[L], to add to the biases. `fitted` are the fit's logits [C, L], and `by_names` the names' probabilities."""
    own = calibration.probabilities(fitted)
    wanted = torch.lerp(own, by_names, weight.by_part[by_names.argmax(1), None]).sum(0)
    wanted *= (max(float(by_names.sum()), len(by_names)) / wanted.sum()) ** weight.on_total
    correction = torch.zeros(fitted.shape[1])
    for _ in range(_ROUNDS):
        correction += ((wanted + 1) / (calibration.probabilities(fitted + correction).sum(0) + 1)).log() / 2
    return correction
