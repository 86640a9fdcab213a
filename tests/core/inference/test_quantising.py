import os
import shutil

import numpy as np
from corpus import messages

from rubricator.core.inference import quantising
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.fetching import fetch_encoder


def test_int8_states_are_close_and_do_not_depend_on_the_other_texts(converted_folder, empty_cache):
    files, texts = fetch_encoder(str(converted_folder)), [row["text"] for row in messages(5)]
    rough, exact = Encoder(files, allow_cuda=False), Encoder(files, allow_cuda=False, int8=False)
    assert (rough.is_int8, exact.is_int8) == (True, False)
    for text, together, truth in zip(texts, rough.encode(texts), exact.encode(texts), strict=True):
        assert np.array_equal(rough.encode([text])[0].rows, together.rows)
        assert together.vector @ truth.vector > 0.99
        assert not np.array_equal(together.rows, truth.rows)


def test_a_passing_failure_is_reported_and_not_remembered(converted_folder, empty_cache, tmp_path, monkeypatch):
    folder = shutil.copytree(converted_folder, tmp_path / "encoder")
    (tmp_path / "onnx.py").write_text("raise MemoryError")
    with monkeypatch.context() as out_of_memory:
        out_of_memory.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
        files = fetch_encoder(str(folder))
    assert not files.int8_graph()
    warning = quantising.int8_warning(files)
    assert fetch_encoder(str(folder)).int8_graph()
    assert "half speed" in warning and not quantising.int8_warning(files)
