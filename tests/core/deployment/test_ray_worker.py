"""One of Ray's workers, with no cluster."""

import json
import sys
from types import SimpleNamespace

from corpus import add, messages

from rubricator.core.deployment import on_ray
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.inference.runtime import THREADS_VARIABLE
from rubricator.core.training.retrain import retrain


def test_a_worker_leaves_the_gpu_alone(project, trainer, simulated_gpu, fallbacks, monkeypatch):
    add(project, messages(5, labelled=False))
    folder = project.models_folder / retrain(project, trainer).id
    packed = on_ray._packed(folder, load_predictor(folder))
    monkeypatch.setitem(sys.modules, "ray", SimpleNamespace(get=lambda references: references))
    monkeypatch.setenv(THREADS_VARIABLE, "")  # so that the worker's setting is taken back
    simulated_gpu.sessions_asked_for = 0
    worker = on_ray.ScoringActor([packed], evidence=0)
    simulated_gpu.failure = "Failed to allocate memory"
    (line,) = json.loads(worker(on_ray._row("texts", ["", [["repay my money", "1", ""]]]))["content"])
    assert (json.loads(line)["labels"], simulated_gpu.sessions_asked_for, fallbacks) == (["Billing/Refund"], 0, [])
