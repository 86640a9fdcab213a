"""Holding examples out. Copies and near-copies stay on one side of every split, so no fit has seen what it is asked."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from rubricator.core.analysis.near_copies import copy_groups
from rubricator.core.training.job import Example
from rubricator.core.util.errors import RubricatorError

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 1000


@dataclass(frozen=True)
class CopyGroups:
    of: Tensor  # each example's group
    is_counted: Tensor  # one example of each group is evidence of how good a fit is

    @classmethod
    def among(cls, examples: Sequence[Example], seed: int) -> "CopyGroups":
        groups = copy_groups([example.text for example in examples]).tolist()
        shuffled = torch.randperm(len(examples), generator=torch.Generator().manual_seed(seed)).tolist()
        counted = {groups[row]: row for row in sorted(shuffled, key=lambda row: examples[row].precedence)}
        is_counted = [counted[group] == row for row, group in enumerate(groups)]
        return cls(torch.tensor(groups, dtype=torch.long), torch.tensor(is_counted, dtype=torch.bool))

    def counted(self, rows: Tensor) -> Tensor:
        return rows[self.is_counted[rows]]

    def with_copies(self, rows: Tensor) -> Tensor:
        """For each example, whether it is one of those rows or a copy of one."""
        return torch.isin(self.of, self.of[rows])

    def folds(self, rows: Tensor, count: int) -> list[Tensor]:
        """At most that many, with equal numbers of groups."""
        fold_of = self._shuffled(rows) % count
        return [fold for number in range(count) if len(fold := rows[fold_of == number])]

    def hold_out(self) -> tuple[Tensor, Tensor]:
        """The rows to train on, and those that say when to stop, of which none is a copy of another."""
        rows = torch.randperm(len(self.of))
        places = self._shuffled(rows)
        groups = int(places.max()) + 1
        if groups < 2:
            raise RubricatorError("All the reviewed documents are copies of one text. Review some that differ.")
        is_held_out = places < min(max(2, int(groups * _HELD_OUT_SHARE)), _MOST_HELD_OUT, groups - 1)
        return rows[~is_held_out], self.counted(rows[is_held_out])

    def _shuffled(self, rows: Tensor) -> Tensor:
        """The place of each row's group in a random order of their groups."""
        groups, numbers = self.of[rows].unique(return_inverse=True)
        return torch.randperm(len(groups))[numbers]
