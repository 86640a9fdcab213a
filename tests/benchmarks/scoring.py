"""Training through the product's own path, and scoring what comes out."""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from rubricator.core.analysis.metrics import Tally
from rubricator.core.inference.predictor import Predictor
from rubricator.core.progress import silent
from rubricator.trainer.jobs import run_job


@contextmanager
def trained(job, cache):
    """Yields the model's predictor and the seconds that it took to train."""
    with tempfile.TemporaryDirectory() as scratch:
        started = time.monotonic()
        run_job(job, Path(scratch) / "model", silent)
        seconds = time.monotonic() - started
        yield Predictor(Path(scratch) / "model", lambda: cache.encoder), seconds


def quality(data_set, suggested):
    """Accuracy, or micro-F1 for a multi-label set, in percent."""
    tally = Tally()
    for example, labels in zip(data_set.test, suggested, strict=True):
        tally.add(set(example.yes), set(labels))
    metrics = tally.metrics({label.id for label in data_set.tree if data_set.tree.is_leaf(label.id)})
    score = metrics["accuracy" if data_set.single_label else "micro_f1"]
    return {"score": round(100 * score, 2), "hamming": round(metrics["hamming_loss"], 4)}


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


def suggestions_for(predictor, encoded):
    steps = (predictor.predict_encoded(encoded[start : start + 500]) for start in range(0, len(encoded), 500))
    return [prediction.suggestion for step in steps for prediction in step]
