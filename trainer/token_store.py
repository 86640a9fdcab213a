"""All of a job's texts on the training device, from which batches are cut without leaving it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rubricator.core.inference.tokens import PADDING, EncodedText, TokenBatch

_BATCHES_A_BUCKET = 16  # sorting everything by length would also sort it by label


class TokenStore:
    def __init__(self, texts: Sequence[EncodedText], device: torch.device) -> None:
        self.lengths = torch.tensor([len(text) for text in texts])
        self._starts, self._lengths = (self.lengths.cumsum(0) - self.lengths).to(device), self.lengths.to(device)
        described = [TokenBatch.pad([text])[1:] for text in texts]
        columns = [[text.rows[name] for text in texts] for name in ("state", "scale")]
        columns += [[array[0] for array in column] for column in zip(*described, strict=True)]
        self._columns = [torch.from_numpy(np.concatenate(column)).to(device) for column in columns]

    def batch(self, rows: Tensor) -> tuple[Tensor, ...]:
        """The same as `TokenBatch.pad` gives. `rows` stays on the CPU, so that nothing waits for the device."""
        places = torch.arange(int(self.lengths[rows].max()), device=self._starts.device)
        rows = rows.to(self._starts.device, non_blocking=True)
        real = places < self._lengths[rows, None]
        state, scale, ids, kinds, repeats, pieces = (
            column[(self._starts[rows, None] + places) * real] for column in self._columns
        )
        ones = torch.ones_like(repeats)
        states = state * (scale * real)[..., None]
        return (
            states,
            ids * real,
            kinds.masked_fill(~real, PADDING),
            repeats.where(real, ones),
            pieces.where(real, ones),
        )


def buckets(lengths: Tensor, rows: Tensor, size: int, generator: torch.Generator | None = None) -> list[Tensor]:
    """Those rows in batches of similar length, in random order."""
    shuffled = rows[torch.randperm(len(rows), generator=generator)]
    by_length = (some[lengths[some].argsort(stable=True)] for some in shuffled.split(size * _BATCHES_A_BUCKET))
    batches = [batch for some in by_length for batch in some.split(size)]
    return [batches[place] for place in torch.randperm(len(batches), generator=generator).tolist()]
