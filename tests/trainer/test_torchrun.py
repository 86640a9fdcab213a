"""A saved job under torchrun, with two processes on loopback, against the same job in one."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from corpus import add, messages
from links import link_or_skip

from rubricator.core.deployment.jobs import bring_back, save_job
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.training.options import TrainOptions
from rubricator.core.util.errors import RubricatorError
from rubricator.trainer.run import run_folder

TEXTS = [row["text"] for row in messages(25, seed=1)]
# One launch runs every job, since starting three processes costs more than the training does.
_WORKER = """
import sys, torch
from rubricator.trainer import stepping
from rubricator.trainer.run import main
stepping.precision_for = lambda _: torch.float32
for job in sys.argv[1:]:
    sys.argv[1:] = [job, f"--init-method=file://{job}.meeting"]
    main()
"""
# Forked workers have these imports from their launcher.
_LAUNCHER = """
import rubricator.trainer.run, torch._dynamo, torch.distributed.run
from transformers import AutoModel, BertModel
torch.distributed.run.main()
"""


def torchrun(*jobs):
    """They meet through files, since torch's own store would listen on every interface and look up host names."""
    flags = ["--nproc-per-node=2", "--local-addr=127.0.0.1", "--rdzv-backend=c10d", "--rdzv-conf=store_type=file"]
    flags.append(f"--rdzv-endpoint={jobs[0].parent / 'agents'}")
    if sys.platform == "linux":
        (script := jobs[0].parent / "worker.py").write_text(_WORKER)
        command = [sys.executable, "-c", _LAUNCHER, *flags, "--start-method=fork", "--run-path", script, *jobs]
    else:
        command = [sys.executable, "-m", "torch.distributed.run", *flags, "--no-python", sys.executable, "-c", _WORKER]
        command += jobs
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    environment = os.environ | {"GLOO_SOCKET_IFNAME": loopback, "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"}
    environment["HF_HUB_OFFLINE"] = "1"  # a job sets this too, but after the launcher's imports
    finished = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert finished.returncode == 0, finished.stderr
    assert finished.stderr.count("Done.") == len(jobs)


def scores(job):
    return np.array([each.output_scores for each in load_predictor(job / "model").predict(TEXTS)])


@pytest.mark.slow
def test_two_processes_train_what_one_does_and_a_deep_model_too(new_project, transformer_folder, tmp_path, monkeypatch):
    # bfloat16 rounds half a batch otherwise than a whole one, so both sides run at full precision.
    monkeypatch.setattr("rubricator.trainer.stepping.precision_for", lambda _: torch.float32)
    project = new_project(encoder=str(transformer_folder), single_label=True)
    add(project, messages(112))  # 101 to train on, so one batch leaves the second process nothing
    save_job(project, one := tmp_path / "one", TrainOptions("lguided", "paper", "cpu", epochs=6, dropout=0))
    save_job(project, deep := tmp_path / "deep", TrainOptions("glen", "deep", "cpu", epochs=1))
    torchrun(two := shutil.copytree(one, tmp_path / "two"), deep)
    run_folder(one)
    assert np.ptp(scores(one)) > 0.03  # it has moved from its even start
    np.testing.assert_allclose(scores(two), scores(one), atol=1e-4)

    assert not list(deep.glob(".draft-*"))
    predictor = load_predictor(project.models_folder / bring_back(project, deep).id)
    suggested = [list(map(predictor.tree.path, each.suggestion.labels)) for each in predictor.predict(TEXTS)]
    assert np.mean([found == row["labels"] for found, row in zip(suggested, messages(25, seed=1), strict=True)]) > 0.8


def test_a_job_stays_in_its_folder_whatever_it_names(project, tmp_path):
    add(project, messages(12))
    save_job(project, job := tmp_path / "job", TrainOptions())
    (outside := tmp_path / "outside").mkdir()
    link_or_skip(job / "cache", outside)
    described = (job / "job.json").read_text()
    (job / "job.json").write_text(
        described.replace('"cache_folder": ""', f'"cache_folder": {json.dumps(str(outside))}')
    )
    run_folder(job, "cpu")
    assert (job / "model" / "manifest.json").is_file() and not list(outside.iterdir())
    with pytest.raises(RubricatorError, match="trained already"):
        run_folder(job, "cpu")
    with pytest.raises(RubricatorError, match="not a training job"):
        run_folder(outside, "cpu")
