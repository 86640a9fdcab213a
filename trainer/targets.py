"""Decisions as a model's targets, and the loss against them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from rubricator.core.labels import LabelTree
from rubricator.core.training.job import Example


@dataclass(frozen=True)
class Targets:
    yes: Tensor  # [examples, outputs], 1 or 0
    known: Tensor  # [examples, outputs], false where the decision is unknown
    single_label: bool

    def __len__(self) -> int:
        return len(self.yes)

    def __getitem__(self, rows: Tensor) -> "Targets":
        return replace(self, yes=self.yes[rows], known=self.known[rows])

    def to(self, device: torch.device) -> "Targets":
        return replace(self, yes=self.yes.to(device), known=self.known.to(device))

    def loss(self, logits: Tensor) -> Tensor:
        """Summed over the examples. An unknown decision neither adds to it nor gets a gradient."""
        if self.single_label:
            return -(logits.masked_fill(~self.known, -1e9).log_softmax(-1) * self.yes).sum()
        return (binary_cross_entropy_with_logits(logits, self.yes, reduction="none") * self.known).sum()  # GLEN (16)


def choose_outputs(tree: LabelTree, examples: Sequence[Example], single_label: bool) -> list[int | None]:
    """Every leaf, every parent that a person stopped at, and None if a single-label model must learn "nothing fits"."""
    stopped_at = {label_id for example in examples for label_id in tree.most_specific(example.yes)}
    outputs: list[int | None] = [label.id for label in tree if tree.is_leaf(label.id) or label.id in stopped_at]
    nothing_may_fit = len(outputs) == 1 or any(not example.yes for example in examples)
    return [*outputs, None] if single_label and nothing_may_fit else outputs


def make_targets(
    tree: LabelTree, outputs: Sequence[int | None], examples: Sequence[Example], single_label: bool
) -> Targets:
    column = {label_id: place for place, label_id in enumerate(outputs)}
    yes = torch.zeros(len(examples), len(outputs))
    known = torch.ones(len(examples), len(outputs), dtype=torch.bool)
    for row, example in enumerate(examples):
        given: frozenset[int | None] = tree.most_specific(example.yes) or frozenset([None])
        yes[row, [column[label_id] for label_id in given if label_id in column]] = 1
        known[row, [column[label_id] for label_id in example.unknown if label_id in column]] = False
    return Targets(yes, known, single_label)
