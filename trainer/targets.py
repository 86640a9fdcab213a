"""Decisions as a model's targets, and the loss against them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from rubricator.core.domain.labels import LabelTree
from rubricator.core.training.job import Base, Example

_MARGIN = 4.0  # logits


@dataclass(frozen=True)
class Targets:
    yes: Tensor  # [examples, outputs], 1 or 0
    known: Tensor  # [examples, outputs], false where the decision is unknown
    single_label: bool
    rivals: Tensor | None = None  # [examples, outputs], the outputs that a partial answer's labels were picked from

    def __len__(self) -> int:
        return len(self.yes)

    def __getitem__(self, rows: Tensor) -> "Targets":
        return replace(
            self, yes=self.yes[rows], known=self.known[rows], rivals=None if self.rivals is None else self.rivals[rows]
        )

    def to(self, device: torch.device) -> "Targets":
        return replace(
            self,
            yes=self.yes.to(device),
            known=self.known.to(device),
            rivals=None if self.rivals is None else self.rivals.to(device),
        )

    def loss(self, logits: Tensor) -> Tensor:
        """Summed over the examples. An unknown decision is never taken for a no.

        Partial answers are nearly all a yes, and alone would teach that every label fits every document. So their
        labels must also rank above their rivals.
        """
        if self.single_label:
            return self._ranking_loss(logits, self.known)
        each = binary_cross_entropy_with_logits(logits, self.yes, reduction="none") * self.known  # GLEN (16)
        if self.rivals is None:
            return each.sum()
        # A label that was given in place of a refused one was never asked about, so it says nothing of the odds.
        has_refusal = (self.rivals & self.known & (self.yes == 0)).any(1, keepdim=True)
        return (each * (1 - has_refusal * self.yes)).sum() + self._ranking_loss(logits, self.rivals)

    def hinge_loss(self, logits: Tensor) -> Tensor:
        """Each label against all others, with a squared hinge. It suits only whole answers with one label."""
        return 2 * (torch.relu(1 - (2 * self.yes - 1) * logits / _MARGIN).square() * self.known).sum()

    def base_logit(self, *, hinge: bool = False) -> float:
        """The odds of any one label, where the loss depends on them."""
        return 0.0 if self.single_label and not hinge else -1 - math.log(self.yes.shape[1])

    def _ranking_loss(self, logits: Tensor, among: Tensor) -> Tensor:
        return -(logits.masked_fill(~among, -1e9).log_softmax(-1) * self.yes * among).sum()


def choose_outputs(
    tree: LabelTree, examples: Sequence[Example], single_label: bool, base: Base | None = None
) -> list[int | None]:
    """Every leaf, every parent that a person stopped at, and None if a single-label model must learn "nothing fits"."""
    stopped_at: set[int | None] = {label_id for example in examples for label_id in tree.most_specific(example.yes)}
    if base:  # whose labels stay, unless they have been split
        stopped_at |= {each.label_id for each in base.outputs if len(new_leaves_under(each.label_id, base, tree)) < 2}
    outputs: list[int | None] = [label.id for label in tree if tree.is_leaf(label.id) or label.id in stopped_at]
    nothing_may_fit = len(outputs) == 1 or None in stopped_at or any(not example.yes for example in examples)
    return [*outputs, None] if single_label and nothing_may_fit else outputs


def new_leaves_under(label_id: int | None, base: Base, tree: LabelTree) -> list[int]:
    """Those that a leaf of the base model has been split into since."""
    if not label_id or tree.is_leaf(label_id):
        return []
    known = {each.label_id for each in base.outputs}
    if not any(each.was_leaf for each in base.outputs if each.label_id == label_id):
        return []
    return [
        label.id
        for label in tree.descendants(label_id)
        if tree.is_leaf(label.id)
        and next(each for each in [label.id, *reversed(tree.ancestors(label.id))] if each in known) == label_id
    ]


def make_targets(
    tree: LabelTree, outputs: Sequence[int | None], examples: Sequence[Example], single_label: bool
) -> Targets:
    column = {label_id: place for place, label_id in enumerate(outputs)}
    yes = torch.zeros(len(examples), len(outputs))
    known = torch.ones(len(examples), len(outputs), dtype=torch.bool)
    rivals = torch.zeros_like(known)
    for row, example in enumerate(examples):
        given: frozenset[int | None] = tree.most_specific(example.yes) or frozenset([None])
        yes[row, [column[label_id] for label_id in given if label_id in column]] = 1
        known[row, [column[label_id] for label_id in example.unknown if label_id in column]] = False
        if example.is_partial:
            below = {each for label_id in tree.most_specific(example.yes) for each in tree.branch(label_id)} - given
            rivals[row] = True
            rivals[row, [column[label_id] for label_id in below if label_id in column]] = False
    return Targets(yes, known, single_label, rivals if rivals.any() else None)
