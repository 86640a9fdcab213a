"""Every recipe and both heads on a GPU against the CPU, and then the training speeds. It exits with 1 if they differ.

Run the copy in the folder that gpu_check_inputs.py writes. It needs no Qt, no database and no network.
"""

import argparse
import copy
import json
import os
import sys
import tempfile
import traceback
from dataclasses import replace
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
from scoring import quality, suggestions_for, trained
from tables import print_table
from throughput import print_speeds, untrained

from rubricator.core.analysis.similarity import unit
from rubricator.core.domain.labels import LabelTree
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.fetching import fetch_encoder
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.training.job import Example, Job
from rubricator.core.training.options import HEADS, RECIPES, TrainOptions
from rubricator.core.util import gpu
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import silent
from rubricator.trainer.devices import choose_device
from rubricator.trainer.jobs import train_context
from rubricator.trainer.stepping import Stepper
from rubricator.trainer.token_store import TokenStore

EPOCHS = {"quick": None, "deep": 1, "paper": 3}
WIDEST_GAP = 5.0  # points of micro-F1, since the devices draw different dropout masks
LEAST_STATE_COSINE = 0.999
LEAST_GRADIENT_COSINE = 0.98  # both devices may use bfloat16


def compare_encoders(files, texts):
    """True if they agree, or if ONNX Runtime has no CUDA here."""
    on_gpu = Encoder(files, int8=False)
    if on_gpu.device != "cuda":
        print("ONNX Runtime did not get the GPU, so the encoder was not compared.")
        return True
    on_cpu = Encoder(files, allow_cuda=False, int8=False)
    found, wanted = (unit(np.concatenate([each.states for each in one.encode(texts)])) for one in (on_gpu, on_cpu))
    cosine = (found * wanted).sum(1).min()
    print(f"The lowest cosine between a token's states on the two devices is {cosine:.5f}.")
    return cosine >= LEAST_STATE_COSINE and on_gpu.device == "cuda"


def gradient_cosine(job, cache, device):
    """Between the two devices, for one batch from the same weights, without dropout."""
    with tempfile.TemporaryDirectory() as scratch:
        context = train_context(job, Path(scratch), silent)
        model, texts, size = untrained(context, cache)
    for part in model.modules():
        if isinstance(part, torch.nn.Dropout):
            part.p = 0.0
    gradients = []
    for each in (torch.device("cpu"), device):
        own = copy.deepcopy(model).to(each)
        store, optimiser = TokenStore(texts[:size], each), torch.optim.SGD(own.parameters(), 0.0)
        stepper = Stepper(own, optimiser, store, context.targets, each)
        for _ in range(8):  # the gradient scaler may need a few steps to find its scale
            stepper.step(torch.arange(len(store.lengths)))
            found = torch.cat([one.grad.flatten().cpu() for one in own.parameters() if one.grad is not None])
            if found.isfinite().all():
                break
        gradients.append(found.double())
    return float(torch.cosine_similarity(*gradients, dim=0))


def compare_runs(job, data_set, cache, device):
    """The table's cells, and whether the two devices agree."""
    scores, seconds = [], []
    for name in ("cpu", device.type):
        with trained(replace(job, options=replace(job.options, device=name)), cache) as model:
            suggested = [each.labels for each in suggestions_for(model.predictor, data_set.test)]
        scores.append(quality(data_set, suggested)["score"])
        seconds.append(f"{model.seconds:.0f}")
    cosine = None if job.options.recipe == "quick" else gradient_cosine(job, cache, device)
    agree = abs(scores[0] - scores[1]) <= WIDEST_GAP and (cosine is None or cosine >= LEAST_GRADIENT_COSINE)
    return [*scores, *seconds, "" if cosine is None else f"{cosine:.4f}"], agree


def check(folder, scratch, device, arguments):
    files = fetch_encoder(str(folder / "encoder"))
    job = replace(Job.load(folder), encoder=files.name, cache_folder=scratch)
    test = [Example(**each) for each in json.loads((folder / "test.json").read_bytes())]
    data_set = SimpleNamespace(test=test, tree=LabelTree(job.labels), single_label=job.single_label)
    verdicts, table = [compare_encoders(files, [each.text for each in test[:20]])], []
    cache = StateCache(Path(scratch), Encoder(files), size_limit=None)
    cache.work = Path(scratch)
    for recipe, head in product(arguments.recipes, HEADS):
        options = TrainOptions(head, recipe, "cpu", epochs=EPOCHS[recipe])
        try:
            cells, agree = compare_runs(replace(job, options=options), data_set, cache, device)
        except Exception:  # the other recipes are still worth a try
            traceback.print_exc()
            cells, agree = [""] * 5, False
        verdicts.append(agree)
        table.append([recipe, HEADS[head], *cells, "yes" if agree else "NO"])
        print(*table[-1], flush=True)
    header = ["Recipe", "Model", "Micro-F1: cpu", device, "Seconds: cpu", device, "Gradients' cosine", "They agree"]
    print_table(header, table)
    print_speeds(job, cache, device.type, arguments.seconds)
    return all(verdicts)


def main():
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu shows only that this script runs")
    flags.add_argument("--recipes", nargs="+", choices=RECIPES, default=RECIPES)
    flags.add_argument("--seconds", type=float, default=5, help="for each timed loop")
    arguments, folder = flags.parse_args(), Path(__file__).resolve().parent
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    try:
        device = choose_device(arguments.device)
    except RubricatorError as error:
        sys.exit(str(error))
    print(f"torch {torch.__version__} on {gpu.find_card() or 'no GPU'}")
    with tempfile.TemporaryDirectory() as scratch, gpu.listening(print):
        sys.exit(None if check(folder, scratch, device, arguments) else "The two devices do not agree.")


if __name__ == "__main__":
    main()
