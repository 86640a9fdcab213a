from dataclasses import replace

import pytest
from simulated_gpu import TOO_OLD

from rubricator.core.diagnostics.doctor import diagnose
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.util import gpu


@pytest.fixture
def with_torch(monkeypatch):
    return lambda cuda, problem: monkeypatch.setattr(TrainerProcess, "describe", lambda *_: (cuda, problem))


def test_a_gpu_that_works_needs_no_advice(simulated_gpu, with_torch):
    with_torch("13.0", "")
    found = diagnose()
    assert (found.encoder.device, found.training.device, found.advice) == ("cuda", "cuda", "")


def test_a_laptop_with_only_the_driver_is_given_the_command(simulated_gpu, with_torch):
    simulated_gpu.has_libraries = False
    with_torch(None, "this build of torch has no CUDA")
    found = diagnose()
    assert (found.encoder.device, found.training.device) == ("cpu", "cpu")
    assert "-m pip install torch==" in found.command and "+cu130 " in found.command


@pytest.mark.parametrize(
    ("card", "advice"), [({"capability": (6, 1)}, "too old"), ({"driver_cuda": (12, 4)}, "Update NVIDIA's driver")]
)
def test_nobody_is_sent_to_download_cuda_that_cannot_work(simulated_gpu, with_torch, card, advice):
    simulated_gpu.card, simulated_gpu.failure = replace(simulated_gpu.card, **card), TOO_OLD
    with_torch(None, "this build of torch has no CUDA")
    found = diagnose()
    assert advice in found.advice and not found.command and TOO_OLD in found.encoder.reason


def test_the_choice_of_the_cpu_is_named(simulated_gpu, with_torch):
    with_torch("13.0", "")
    gpu.choose_cpu(True)
    found = diagnose()
    assert found.encoder == found.training and found.encoder.reason == "the CPU was chosen"
