"""An encoder is used as its makers meant, or refused with the cause."""

import json
import shutil

import numpy as np
import onnx
import pytest
from corpus import add, messages
from safetensors.numpy import load_file, save_file
from tiny_encoder import WIDTH, build_encoder

from rubricator.core.analysis.similarity import unit
from rubricator.core.deployment.model_export import export_model
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import find_encoder
from rubricator.core.inference.encoder_settings import EncoderSettings
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.model import Model
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import EncoderUnavailable, RubricatorError
from rubricator.trainer.transformer import Transformer

TEXT = "my refund is late"
DENSE = {
    "linear.weight": np.random.default_rng(0).normal(size=(20, WIDTH)).astype(np.float32) / 5,
    "linear.bias": np.ones(20, np.float32) / 3,
}


def with_settings(folder, pooling, last="Normalize"):
    """As sentence-transformers writes them."""
    modules = {"": "Transformer", "1_Pooling": "Pooling", "2_Dense": "Dense", "3_Last": last}
    files = {
        "modules.json": [
            {"path": path, "type": f"sentence_transformers.models.{kind}"} for path, kind in modules.items()
        ],
        "sentence_bert_config.json": {"max_seq_length": 12},
        "config_sentence_transformers.json": {
            "prompts": {"query": "zebra ", "plain": "please order "},
            "default_prompt_name": "plain",
        },
        "1_Pooling/config.json": pooling,
        "2_Dense/config.json": {"activation_function": "torch.nn.modules.activation.Tanh"},
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    save_file(DENSE, folder / "2_Dense/model.safetensors")
    return folder


@pytest.mark.parametrize(
    ("pooling", "pooled"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda states: states[0]),
        ({"pooling_mode_max_tokens": True}, lambda states: states.max(0)),
        ({"pooling_mode": "lasttoken"}, lambda states: states[-1]),
        ({"pooling_mode": "mean", "include_prompt": False}, lambda states: states[3:].mean(0)),
    ],
)
def test_pooling_prefix_dense_layer_and_length_are_honoured(tmp_path, encoder, pooling, pooled):
    made = Encoder(find_encoder(str(with_settings(build_encoder(tmp_path), pooling))))
    expected = np.tanh(DENSE["linear.weight"] @ pooled(encoder.encode([f"please order {TEXT}"])[0].states) + 1 / 3)
    (found,) = made.encode([TEXT])
    assert found.vector @ unit(expected) > 0.999
    assert [TEXT[start:end] for start, end in found.word_spans if end] == TEXT.split()
    assert [len(window) for window in made.splitter.split(" ".join([TEXT] * 4)).windows] == [12, 12]


def test_a_prefix_that_only_the_makers_page_names_goes_by_the_name(tmp_path):
    assert EncoderSettings.read(tmp_path, "intfloat/e5-small-v2").prefix == "query: "
    assert EncoderSettings.read(tmp_path, "makers/be5-small") == EncoderSettings()


def test_a_model_keeps_the_reading_that_it_was_trained_with_also_when_exported(tmp_path, new_project):
    project = new_project(encoder=str(folder := build_encoder(tmp_path / "encoder")))
    add(project, messages(10, labelled=False))

    def scores(model):
        return load_predictor(project.models_folder / model.id).predict([TEXT])[0].output_scores

    with TrainerProcess() as trainer:
        before = scores(plain := retrain(project, trainer))
        with_settings(folder, {"pooling_mode": "max"})
        after = scores(retrain(project, trainer))
    assert np.array_equal(scores(plain), before) and not np.allclose(after, before, atol=1e-3)
    export_model(project, tmp_path / "exported")
    assert sorted(Model(tmp_path / "exported").predict([TEXT])[0]["scores"].values()) == pytest.approx(
        sorted(after), abs=1e-5
    )


@pytest.mark.parametrize(
    ("pooling", "last", "cause"),
    [
        ({"pooling_mode": "mean"}, "LSTM", "LSTM module"),
        ({"pooling_mode_cls_token": True, "pooling_mode_max_tokens": True}, "Normalize", "pooling by cls and max"),
        ([], "Normalize", "damaged"),
    ],
)
def test_settings_that_cannot_be_honoured_are_refused(tmp_path, pooling, last, cause):
    with pytest.raises(EncoderUnavailable, match=cause):
        Encoder(find_encoder(str(with_settings(build_encoder(tmp_path), pooling, last))))


@pytest.mark.parametrize(("name", "source"), [("logits", "states"), ("scores", "total")])
def test_a_classifier_is_no_encoder(tmp_path, name, source):
    model = onnx.load(graph := build_encoder(tmp_path) / "model.onnx")
    model.graph.node.append(onnx.helper.make_node("Identity", [source], [name]))
    model.graph.output[0].CopyFrom(onnx.ValueInfoProto(name=name))
    onnx.save(model, graph)
    with pytest.raises(EncoderUnavailable, match="no vector for each token"):
        Encoder(find_encoder(str(tmp_path)))


def test_weights_with_other_names_are_refused(tmp_path, transformer_folder):
    weights = shutil.copytree(transformer_folder, tmp_path / "renamed") / "model.safetensors"
    save_file({f"mine.{name}": each for name, each in load_file(transformer_folder / weights.name).items()}, weights)
    with pytest.raises(RubricatorError, match="would be random"):
        Transformer(weights.parent)
