"""One step of the optimiser: in mixed precision where that is quicker, and in pieces after running out of memory."""

import math

import torch
from torch import Tensor, nn

from rubricator.trainer import distributed
from rubricator.trainer.targets import Targets
from rubricator.trainer.token_store import TokenStore

_LARGEST_GRADIENT = 5.0


def precision_for(device: torch.device) -> torch.dtype:
    if device.type != "cuda":
        return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def mixed_precision(device: torch.device, precision: torch.dtype) -> torch.autocast:
    return torch.autocast(device.type, precision, enabled=precision != torch.float32)


class Stepper:
    def __init__(
        self,
        model: nn.Module,
        optimiser: torch.optim.Optimizer,
        store: TokenStore,
        targets: Targets,
        device: torch.device,
    ) -> None:
        self.model, self.optimiser, self.store = model, optimiser, store
        self._replica = distributed.replicated(model)
        self.piece_size = 1024  # texts that go through the model at once; it halves whenever memory runs out
        self._targets, self._device = targets.to(device), device
        self._precision = precision_for(device)
        # Even with bfloat16, since cuDNN may run an LSTM in float16, where small gradients vanish.
        self._scaler = torch.GradScaler(device.type, enabled=device.type == "cuda")

    def step(self, rows: Tensor) -> Tensor:
        """The mean loss, still on the device. The pieces' gradients add up, so their size changes no result."""
        self.model.train()
        share = distributed.share_of(rows)
        # A process with no share still takes part in the exchange of gradients, with a text that counts for nothing.
        share, divisor = (share, len(rows) / distributed.processes()) if len(share) else (rows[:1], math.inf)
        while True:
            self.optimiser.zero_grad()
            try:
                loss = self._gradients(share, divisor)
                break
            except torch.OutOfMemoryError:
                if not self._shrink(len(share)):
                    raise
        self._scaler.unscale_(self.optimiser)
        nn.utils.clip_grad_norm_(self.model.parameters(), _LARGEST_GRADIENT)
        self._scaler.step(self.optimiser)
        self._scaler.update()
        return distributed.all_reduce_mean_tensor(loss)

    @torch.no_grad()
    def logits(self, rows: Tensor) -> Tensor:
        self.model.eval()
        while True:
            try:
                return torch.cat([self._forward(self.model, piece).cpu() for piece in rows.split(self.piece_size)])
            except torch.OutOfMemoryError:
                if not self._shrink(len(rows)):
                    raise

    def _forward(self, model: nn.Module, rows: Tensor) -> Tensor:
        with mixed_precision(self._device, self._precision):
            logits: Tensor = model(*self.store.batch(rows))[0]
        return logits.float()

    def _gradients(self, rows: Tensor, divisor: float) -> Tensor:
        def loss_of(piece: Tensor) -> Tensor:
            return self._targets[piece].loss(self._forward(self._replica, piece)) / divisor

        *earlier, last = rows.split(self.piece_size)
        with distributed.no_sync(self._replica):
            losses = [self._backward(loss_of(piece)) for piece in earlier]
        loss = loss_of(last)
        with distributed.exchanging():
            return torch.stack([*losses, self._backward(loss)]).sum()

    def _backward(self, loss: Tensor) -> Tensor:
        self._scaler.scale(loss).backward()
        return loss.detach()

    def _shrink(self, batch_size: int) -> bool:
        """False if the pieces were single texts already."""
        self.piece_size = min(self.piece_size, batch_size) // 2
        return self.piece_size > 0
