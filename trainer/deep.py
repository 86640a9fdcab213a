"""The deep recipe: the quick recipe's start, and then the encoder and the head trained together."""

import numpy as np
import torch
from torch import Tensor, nn

from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.manifest import OWN_ENCODER, own_encoder_files
from rubricator.core.inference.splitter import Splitter
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.inference.tokens import PADDING, EncodedText
from rubricator.core.inference.view_encoder import ViewEncoder
from rubricator.core.util.progress import Step
from rubricator.trainer.blending import PLAIN
from rubricator.trainer.calibration import CalibratedHead, calibrate, calibrated_loss
from rubricator.trainer.checkpoint import Checkpoint
from rubricator.trainer.encoded_dataset import EncodedDataset
from rubricator.trainer.epochs import Run, Schedule, held_out_logits
from rubricator.trainer.linear import BagOfTokens
from rubricator.trainer.recipe import TrainContext, Trained
from rubricator.trainer.stepping import Stepper
from rubricator.trainer.token_store import TokenStore
from rubricator.trainer.transformer import Transformer

BATCH_SIZE = 16
_TRAINED_WINDOWS = 2  # of each text; the finished model reads them all
_ENCODER_RATE = 3e-2  # divided by the encoder's width, since a wider one needs smaller steps
_HEAD_RATE = 1e-3
_ATTENTION_WEIGHT = 1.0
_BAG_SHARES = (0.0, 0.5, 1.0)


class EncoderAndHead(nn.Module):
    def __init__(self, encoder: Transformer, head: nn.Module) -> None:
        super().__init__()
        self.encoder, self.head = encoder, head

    def forward(self, window_of: Tensor, ids: Tensor, kinds: Tensor, *rest: Tensor) -> tuple[Tensor, Tensor]:
        """In the place of each token's state comes the number of its window."""
        real = kinds != PADDING
        rows = torch.arange(len(ids), device=ids.device)[:, None]
        _, lengths = (rows * _TRAINED_WINDOWS + window_of[..., 0].round().long())[real].unique_consecutive(
            return_counts=True
        )
        mask = torch.arange(int(lengths.max()), device=ids.device) < lengths[:, None]
        (encoded,) = self.encoder(torch.zeros_like(mask, dtype=ids.dtype).masked_scatter(mask, ids[real]), mask.long())
        states = encoded.new_zeros(*ids.shape, encoded.shape[-1]).masked_scatter(real[..., None], encoded[mask])
        with torch.autocast(ids.device.type, enabled=False):  # the head takes small differences of large means
            outputs: tuple[Tensor, Tensor] = self.head(states.float(), ids, kinds, *rest)
        return outputs


def windowed(splitter: Splitter, text: str) -> EncodedText:
    split = splitter.split(text)
    windows = split.windows[:_TRAINED_WINDOWS]
    numbers = np.concatenate([np.full((len(window), 1), number, np.float32) for number, window in enumerate(windows)])
    return EncodedText.pack(np.concatenate(windows), split.word_spans[: len(numbers)], numbers)


def optimiser_for(model: EncoderAndHead) -> torch.optim.Optimizer:
    rate = _ENCODER_RATE / model.encoder.model.config.hidden_size
    groups = [{"params": model.encoder.parameters(), "lr": rate}, {"params": model.head.parameters(), "lr": _HEAD_RATE}]
    return torch.optim.AdamW(groups, fused=True)


def train_deep(context: TrainContext, cache: StateCache) -> Trained:
    targets, device, progress = context.targets, context.device, context.progress
    dataset = EncodedDataset(context, ViewEncoder(cache), smooths=False)  # the corpus's vectors change with the encoder
    rows, held_out = context.copies.hold_out()

    def on_loss(_loss: float) -> None:
        progress(Step("Starting from the quick model"))

    # The bag of tokens knows the training texts by heart and would leave nothing to learn, so it joins last.
    start = dataset.prototypes(rows)
    linear = dataset.problem(rows, start, with_tokens=False).fit(PLAIN, on_loss)
    head = dataset.head(linear, dataset.attention(start), _ATTENTION_WEIGHT)
    with_tokens = dataset.problem(rows, start).fit(PLAIN, on_loss)
    model = EncoderAndHead(Transformer(context.encoder_weights()), head).to(device)
    model.encoder.tune_only(dataset.is_common)
    splitter = cache.encoder.splitter
    store = TokenStore([windowed(splitter, text) for text in context.texts], device)
    stepper = Stepper(model, optimiser_for(model), store, targets, device)

    def error_of(logits: Tensor) -> float:
        return calibrated_loss(logits, targets[held_out])

    schedule = Schedule(context.epochs, BATCH_SIZE, patience=2, seed=context.job.options.seed, decay=True)
    checkpoint = Checkpoint(context.job, held_out, cache.encoder.files.tokenizer)
    Run(stepper, schedule, checkpoint, progress).train(rows, held_out, error_of)

    def bag(share: float) -> BagOfTokens:
        return BagOfTokens(with_tokens.token_ids, share * with_tokens.tokens, splitter.vocabulary_size).to(device)

    without = held_out_logits(stepper, held_out, BATCH_SIZE, progress)
    head.bag = bag(1.0)
    from_bag = held_out_logits(stepper, held_out, BATCH_SIZE, progress) - without
    share = min(_BAG_SHARES, key=lambda each: error_of(without + each * from_bag))
    head.bag = bag(share)
    progress(Step("Saving the encoder"))
    model.encoder.save(context.model_folder / OWN_ENCODER)
    cache.encoder.files.settings.save(context.model_folder / OWN_ENCODER)
    encoder = ViewEncoder.plain(Encoder(own_encoder_files(context.model_folder), allow_cuda=False, int8=False))
    logits = without + share * from_bag
    return Trained(CalibratedHead(head, calibrate(logits, targets[held_out])), encoder, held_out, logits)
