"""Training a whole head, attention included, by gradient descent on token states."""

from collections.abc import Callable, Sequence
from itertools import chain, count, islice

import torch
from torch import Tensor, nn

from rubricator.core.inference.tokens import EncodedText
from rubricator.trainer.features import batches, inputs
from rubricator.trainer.targets import Targets

STEPS = 20
_MOST_EPOCHS = 3
_RATE = 0.01
_SCALAR_RATE = 0.02
_FULL_RATE_FROM = 200  # examples; fewer may move a head less far from its start


def fit_head(
    head: nn.Module,
    texts: Sequence[EncodedText],
    targets: Targets,
    rows: Tensor,
    device: torch.device,
    on_loss: Callable[[float], None],
) -> None:
    if not len(rows):
        return
    trust = min(1.0, len(rows) / _FULL_RATE_FROM)
    scalars = [value for name, value in head.named_parameters() if name in ("log_term_weights", "gate")]
    others = [value for name, value in head.named_parameters() if name not in ("log_term_weights", "gate")]
    optimiser = torch.optim.Adam(
        [{"params": scalars, "lr": _SCALAR_RATE * trust}, {"params": others, "lr": _RATE * trust}]
    )
    groups = batches(texts, rows)
    steps = min(STEPS, _MOST_EPOCHS * len(groups))
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, steps)
    shuffled = chain.from_iterable(torch.randperm(len(groups)).tolist() for _ in count())
    for place in islice(shuffled, steps):
        some = groups[place]
        logits, _ = head(*inputs(texts, some, device))
        loss = targets[some].to(device).loss(logits) / len(some)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        on_loss(loss.item())


@torch.no_grad()
def logits_of(head: nn.Module, texts: Sequence[EncodedText], rows: Tensor, device: torch.device) -> Tensor:
    """[rows, outputs], in the order of `rows`."""
    groups = batches(texts, rows)
    logits = torch.cat([head(*inputs(texts, some, device))[0].cpu() for some in groups])
    return logits[torch.cat(groups).argsort()[rows.argsort().argsort()]]
