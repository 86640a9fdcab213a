import shutil

import numpy as np
import pytest

from rubricator.core.analysis.metrics import Tally
from rubricator.core.inference.coverage import script_warning
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import find_encoder
from rubricator.core.inference.evidence import weigh_words
from rubricator.core.inference.splitter import MAX_TOKENS, WINDOW_TOKENS
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.util.errors import EncoderUnavailable


def words_of(encoder, text):
    encoded = encoder.encode([text])[0]
    words = weigh_words(np.ones(len(encoded), np.float32), encoded.word_spans)
    return [text[word.start : word.end] for word in sorted(words, key=lambda word: word.start)]


def test_evidence_is_whole_words_at_their_code_points(encoder):
    text = "\ufeff👩‍👩‍👧 Don't,\r\nunbreakable 退款refund (cafe\u0301) … [SEP]"
    assert words_of(encoder, text) == ["Don't", "unbreakable", "退", "款", "refund", "cafe\u0301", "SEP"]


def test_a_long_text_is_read_in_windows_up_to_the_limit(encoder):
    assert words_of(encoder, "the " * WINDOW_TOKENS * 3 + "refund")[-1] == "refund"
    assert len(words_of(encoder, "the " * MAX_TOKENS * 2)) == MAX_TOKENS


def test_a_texts_states_do_not_depend_on_its_neighbours(encoder):
    alone, together = encoder.encode(["late order"])[0], encoder.encode(["my money is late and slow", "late order"])[1]
    np.testing.assert_allclose(alone.states, together.states, atol=1e-5)
    assert encoder.encode([]) == []


def test_the_cache_encodes_once_and_mends_itself(encoder, tmp_path):
    cache, steps = StateCache(tmp_path / "cache", encoder), []
    first = cache.encode(["late", "broken"])
    assert cache.encode(["broken"], steps.append)[0].rows.tobytes() == first[1].rows.tobytes()
    assert not steps
    for path in tmp_path.glob("states-*/*"):
        path.write_bytes(path.read_bytes()[:-5])
    assert cache.encode(["late"])[0].rows.tobytes() == first[0].rows.tobytes()
    shutil.rmtree(tmp_path / "cache")
    assert cache.encode(["late"])[0].rows.tobytes() == first[0].rows.tobytes()


def test_a_bad_encoder_folder_is_named(encoder_folder, tmp_path):
    with pytest.raises(EncoderUnavailable, match="does not exist"):
        find_encoder(str(tmp_path / "gone"))
    with pytest.raises(EncoderUnavailable, match=r"must hold tokenizer\.json"):
        find_encoder(str(tmp_path))
    broken = shutil.copytree(encoder_folder, tmp_path / "broken")
    (broken / "model.onnx").write_bytes(b"not a graph")
    with pytest.raises(EncoderUnavailable, match="Cannot load"):
        Encoder(find_encoder(str(broken)))


def test_a_script_that_the_encoder_cannot_read_is_named(encoder):
    assert "Cyrillic" in script_warning(encoder.splitter, ["посылка не пришла", "my order"])
    assert "Chinese" in script_warning(encoder.splitter, ["我想申请退款"])
    assert not script_warning(encoder.splitter, ["退款 包裹", "my order is late, спасибо, and the refund is overdue"])
    assert not script_warning(encoder.splitter, [])


def test_metrics_on_a_worked_case():
    tally = Tally()
    for given, suggested in [("a", "a"), ("ab", "a"), ("b", "c"), ("", "")]:
        tally.add(set(given), set(suggested))
    expected = {"documents": 4, "accuracy": 1 / 2, "micro_f1": 4 / 7, "macro_f1": 1 / 3, "precision": 2 / 3}
    assert tally.metrics(set("abcd")) == pytest.approx(expected | {"recall": 1 / 2, "hamming_loss": 3 / 16})
