"""Documents a second for a training step of deep and paper, beside a plain fp32 loop on the same device.

The plain loop takes random batches, pads each on the CPU, copies it to the device and uses torch's default Adam.
"""

import tempfile
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import torch
from tables import print_table

from rubricator.core.inference.fetching import fetch_weights
from rubricator.core.inference.view_encoder import ViewEncoder
from rubricator.core.training.options import DEVICES, HEADS, TrainOptions
from rubricator.core.util.progress import silent
from rubricator.trainer import deep, paper
from rubricator.trainer.blending import PLAIN
from rubricator.trainer.encoded_dataset import EncodedDataset
from rubricator.trainer.features import inputs
from rubricator.trainer.jobs import train_context
from rubricator.trainer.stepping import Stepper
from rubricator.trainer.token_store import TokenStore, buckets
from rubricator.trainer.transformer import Transformer

EXAMPLES = 400


def speed(step, groups, device, seconds):
    groups, done = cycle(groups), 0
    step(next(groups))
    torch.get_device_module(device).synchronize()
    started = time.monotonic()
    while time.monotonic() - started < seconds:
        step(rows := next(groups))
        done += len(rows)
    torch.get_device_module(device).synchronize()
    return done / (time.monotonic() - started)


def plain_step(model, texts, context):
    optimiser, device = torch.optim.Adam(model.parameters(), 1e-5), context.device

    def step(rows):
        optimiser.zero_grad()
        context.targets[rows].to(device).loss(model.train()(*inputs(texts, rows, device))[0]).backward()
        optimiser.step()

    return step


def untrained(context, cache):
    """The recipe's model on the CPU, its texts, and its batch size."""
    recipe, rows = context.job.options.recipe, torch.arange(len(context.texts))
    if recipe == "paper":
        model, encoder = paper.build(context)
        texts, size = encoder.encode(context.texts), paper.BATCH_SIZE
    else:
        dataset = EncodedDataset(context, ViewEncoder(cache), smooths=False)
        start = dataset.prototypes(rows)
        head = dataset.head(dataset.problem(rows, start).fit(PLAIN, lambda _: None), dataset.attention(start), 1.0)
        model = deep.EncoderAndHead(Transformer(fetch_weights(context.job.encoder)), head)
        texts, size = [deep.windowed(cache.encoder.splitter, text) for text in context.texts], deep.BATCH_SIZE
    return model, texts, size


def measure(context, cache, seconds):
    (model, texts, size), device = untrained(context, cache), context.device
    rows = torch.arange(len(texts))
    plain = plain_step(model.to(device), texts, context)
    store, optimiser = TokenStore(texts, device), torch.optim.AdamW(model.parameters(), 1e-5, fused=True)
    step, groups = Stepper(model, optimiser, store, context.targets, device).step, buckets(store.lengths, rows, size)
    return speed(step, groups, device, seconds), speed(plain, torch.randperm(len(texts)).split(size), device, seconds)


def print_speeds(job, cache, device, seconds):
    table = []
    for recipe in ("deep", "paper"):
        for head in HEADS:
            with tempfile.TemporaryDirectory() as scratch:
                context = train_context(replace(job, options=TrainOptions(head, recipe, device)), Path(scratch), silent)
                ours, plain = measure(context, cache, seconds)
            table.append([recipe, HEADS[head], context.device, f"{ours:.1f}", f"{plain:.1f}", f"{ours / plain:.2f}"])
    print_table(["Recipe", "Model", "Device", "Documents a second", "Plain loop", "Ratio"], table)


def main():
    from data_sets import load, open_cache, parser  # which needs the database, and gpu_check.py must not

    flags = parser(__doc__)
    flags.add_argument("--set", default="arxiv")
    flags.add_argument("--device", choices=DEVICES, default="auto")
    flags.add_argument("--seconds", type=float, default=15, help="for each loop")
    arguments = flags.parse_args()
    cache, data_set = open_cache(arguments), load(arguments.data, arguments.set)
    job = data_set.job(data_set.draw(EXAMPLES, 0), TrainOptions(), cache)
    print_speeds(job, cache, arguments.device, arguments.seconds)


if __name__ == "__main__":
    main()
