import shutil

import numpy as np
import pytest
from simulated_gpu import TOO_OLD

from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import find_encoder
from rubricator.core.util import gpu
from rubricator.core.util.errors import EncoderUnavailable


@pytest.fixture
def files(encoder_folder, tmp_path):
    """With a graph where the int8 one belongs."""
    found = find_encoder(str(shutil.copytree(encoder_folder, tmp_path / "encoder")))
    shutil.copy(found.graph, found.int8_places()[0])
    return found


def test_a_gpu_that_works_runs_the_exact_graph(files, simulated_gpu, fallbacks):
    encoder = Encoder(files)
    assert (encoder.device, encoder.is_int8, fallbacks) == ("cuda", False, [])


@pytest.mark.parametrize(
    ("trouble", "reason"),
    [({"has_libraries": False}, "could not start CUDA"), ({"failure": TOO_OLD}, "no kernel image")],
)
def test_a_gpu_that_does_not_work_is_tried_once_and_costs_no_speed(files, simulated_gpu, fallbacks, trouble, reason):
    vars(simulated_gpu).update(trouble)
    for encoder in (Encoder(files), Encoder(files)):
        assert (encoder.device, encoder.is_int8) == ("cpu", True)
    assert simulated_gpu.sessions_asked_for == 1
    assert len(fallbacks) == 1 and reason in fallbacks[0]


def test_an_encoder_that_runs_out_of_memory_goes_on_with_the_cpu(files, simulated_gpu, fallbacks):
    encoder = Encoder(files)
    (before,) = encoder.encode(["my refund"])
    simulated_gpu.failure = "Failed to allocate memory for requested buffer of size 1048576"
    assert np.array_equal(encoder.encode(["my refund"])[0].rows, before.rows)
    assert encoder.device == "cpu"
    assert fallbacks == ["The encoder runs on the CPU, because the GPU ran out of memory."]


def test_the_cpu_can_be_chosen_in_the_environment(files, simulated_gpu, fallbacks, monkeypatch):
    monkeypatch.setenv(gpu.DEVICE_VARIABLE, "cpu")
    assert Encoder(files).is_int8
    assert (simulated_gpu.sessions_asked_for, fallbacks) == (0, [])


def test_a_damaged_encoder_is_not_blamed_on_the_gpu(files, simulated_gpu, fallbacks):
    files.graph.write_bytes(b"")
    with pytest.raises(EncoderUnavailable):
        Encoder(files)
    assert not fallbacks
