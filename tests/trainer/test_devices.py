import re
from itertools import count

import pytest
import torch
from corpus import add, messages
from simulated_gpu import MIXED_DEVICES, TOO_OLD, TorchOnGpu

from rubricator.core.inference.manifest import Manifest
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.snapshot import snapshot
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import silent
from rubricator.trainer import epochs
from rubricator.trainer.jobs import run_job
from rubricator.trainer.transformer import Transformer

pytestmark = pytest.mark.filterwarnings("ignore:.*CUDA is not available")


@pytest.fixture
def train(project, tmp_path, simulated_gpu):
    add(project, messages(60))

    def trained_on(options, fails=lambda name: None, progress=silent):
        job = snapshot(project, options)
        with TorchOnGpu(fails):
            run_job(job, tmp_path / "model", progress)
        return Manifest.load(tmp_path / "model").trained_on

    return trained_on


def too_old(_name):
    raise RuntimeError(f"{TOO_OLD}\nCompile with another flag.")


def out_of_memory_in(wanted, after=0):
    calls = count()

    def fails(name):
        if name == wanted and next(calls) >= after:
            raise torch.OutOfMemoryError("Tried to allocate 2 GiB")

    return fails


def test_a_card_that_is_too_old_is_left_for_the_cpu(train, fallbacks):
    assert train(TrainOptions(), too_old) == "cpu"
    assert fallbacks == [f"Training runs on the CPU, because an operation failed on the GPU ({TOO_OLD})."]


@pytest.mark.parametrize("recipe", ["quick", "paper"])
def test_running_out_of_memory_falls_back_to_the_cpu(train, fallbacks, recipe):
    options = TrainOptions("lguided", recipe, epochs=1 if recipe == "paper" else None)
    assert train(options, out_of_memory_in("backward")) == "cpu"
    assert fallbacks == ["Training runs on the CPU, because the GPU ran out of memory."]


def test_after_running_out_of_memory_in_the_optimiser_the_cpu_goes_on_from_the_checkpoint(train, monkeypatch):
    monkeypatch.setattr(epochs, "_CHECKPOINT_SECONDS", -1)
    monkeypatch.setattr(epochs, "_REPORT_SECONDS", -1)
    steps = []
    assert train(TrainOptions("lguided", "paper", epochs=1), out_of_memory_in("_fused_adam_", 2), steps.append) == "cpu"
    assert [step.done for step in steps if step.loss is not None] == [1, 2, 3]


@pytest.mark.parametrize("fails", [too_old, out_of_memory_in("backward")])
def test_a_person_who_asked_for_the_gpu_is_told_and_not_kept_waiting(train, fails):
    with pytest.raises(RubricatorError, match=r"Training stopped, because .* Train on the CPU"):
        train(TrainOptions(device="cuda"), fails)


@pytest.mark.parametrize(
    "message",
    [
        "shapes differ",
        MIXED_DEVICES,
        "Input type (torch.FloatTensor) and weight type (torch.cuda.FloatTensor) should be the same",
        "Expected a 'cuda' device type for generator but found 'cpu'",
    ],
)
def test_an_error_that_is_not_the_gpus_is_not_hidden(train, fallbacks, message):
    def fails(name):
        if name == "backward":
            raise RuntimeError(message)

    with pytest.raises(RuntimeError, match=re.escape(message)):
        train(TrainOptions(), fails)
    assert not fallbacks


def test_an_encoder_is_loaded_without_kernels_from_the_model_hub(transformer_folder):
    assert not Transformer(transformer_folder).model.use_kernels
