"""Training through the product's own path, and scoring what comes out."""

import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rubricator.core.analysis.metrics import Tally
from rubricator.core.inference.decoding import Decoder
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.predictor import Predictor
from rubricator.core.util.progress import silent
from rubricator.trainer.jobs import run_job


class TrainedModel(NamedTuple):
    predictor: Predictor
    seconds: float  # that it took to train
    folder: Path


@contextmanager
def trained(job, cache):
    with tempfile.TemporaryDirectory() as scratch:
        started = time.monotonic()
        run_job(job, Path(scratch) / "model", silent)
        seconds = time.monotonic() - started
        job.discard_checkpoint()
        yield TrainedModel(predictor_in(Path(scratch) / "model", cache), seconds, Path(scratch) / "model")


def quality(data_set, suggested):
    """Accuracy, or micro-F1 for a multi-label set, in percent."""
    tally = Tally()
    for example, labels in zip(data_set.test, suggested, strict=True):
        tally.add(set(example.yes), set(labels))
    metrics = tally.metrics({label.id for label in data_set.tree if data_set.tree.is_leaf(label.id)})
    score = metrics["accuracy" if data_set.single_label else "micro_f1"]
    return {"score": round(100 * score, 2), "hamming": round(metrics["hamming_loss"], 4)}


def score_of(data_set, job, cache):
    with trained(job, cache) as model:
        suggestions = suggestions_for(model.predictor, data_set.test)
    return quality(data_set, [each.labels for each in suggestions])["score"]


def held_out_quality(data_set, job, folder):
    """The score on the training rows that the run itself held out."""
    held_out, decoder = HeldOutScores.load(folder), Decoder(Manifest.load(folder))
    as_test = replace(data_set, test=[job.examples[row] for row in held_out.rows])
    return quality(as_test, [decoder.suggestion(scores).labels for scores in held_out.scores])["score"]


def calibration_error(data_set, suggestions):
    """Expected calibration error over ten bins, of the scores of the suggested labels: the ones that people act on."""
    pairs = [
        (suggestion.scores[label_id], label_id in example.yes)
        for example, suggestion in zip(data_set.test, suggestions, strict=True)
        for label_id in suggestion.labels
    ]
    scores, right = np.array(pairs).T
    bins = np.minimum(scores * 10, 9).astype(int)
    return round(float(np.abs(np.bincount(bins, scores - right)).sum() / len(pairs)), 4)


def predictor_in(model_folder, cache):
    return Predictor(model_folder, lambda: cache.encoder).cached_in(cache.work, size_limit=10**12)


def suggestions_for(predictor, examples):
    steps = (
        predictor.predict([each.text for each in examples[start : start + 500]])
        for start in range(0, len(examples), 500)
    )
    return [prediction.suggestion for step in steps for prediction in step]
