"""Encoders on a hub that moves on, and encoders whose weights lie beside their graph."""

import json
import shutil

import onnx
import pytest
from corpus import add, messages
from huggingface_hub import hf_hub_download
from tiny_encoder import build_encoder

from rubricator.core.deployment.model_export import export_model
from rubricator.core.inference import quantising
from rubricator.core.inference.encoder_files import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, find_encoder
from rubricator.core.inference.encoder_settings import EncoderSettings
from rubricator.core.inference.fetching import fetch_encoder, fetch_if_possible
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.model import Model
from rubricator.core.scoring.project_encoder import better_encoder, encoder_warning
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import EncoderUnavailable, RubricatorError

NAME, TEXT = "makers/tiny", "my refund is late"


def published(folder):
    return {"tokenizer.json": folder / "tokenizer.json"} | {
        f"onnx/{path.name}": path for path in folder.glob("model.*")
    }


def with_external_data(folder, seed=0):
    graph = build_encoder(folder, seed) / "model.onnx"
    onnx.save(onnx.load(graph), graph, save_as_external_data=True, location="model.onnx_data")
    return folder


def test_a_model_keeps_its_encoder_when_the_hub_moves_on(hub, new_project, tmp_path):
    hub["1" * 40] = published(with_external_data(tmp_path / "first"))
    project = new_project(encoder=NAME)
    add(project, messages(10, labelled=False))
    with TrainerProcess() as trainer:
        folder = project.models_folder / retrain(project, trainer).id

        def scores():
            return load_predictor(folder, project.encoder).predict([TEXT])[0].suggestion.scores

        before, manifest = scores(), Manifest.load(folder)
        assert (manifest.encoder, manifest.encoder_revision) == (NAME, "1" * 40)
        hub["2" * 40] = published(build_encoder(tmp_path / "second", seed=1))
        for name in hub["2" * 40]:  # as another program on this computer would
            hf_hub_download(NAME, name)
        assert find_encoder(NAME).fingerprint() != manifest.encoder_fingerprint
        assert scores() == before
        trainer.close()  # Windows deletes no file that a process has open
        shutil.rmtree(tmp_path / "hub")  # as on another computer
        assert scores() == before
        hf_hub_download(NAME, "tokenizer.json")
        assert Manifest.load(project.models_folder / retrain(project, trainer).id).encoder_revision == "1" * 40
    export_model(project, tmp_path / "exported")

    written = json.loads((folder / "manifest.json").read_text())
    released = {"format": 2, "encoder_fingerprint": manifest.encoder_fingerprint[:24]}
    for newer in ("encoder_revision", "follows_settings", "views", "context_columns"):
        del written[newer]
    (folder / "manifest.json").write_text(json.dumps(written | released))
    assert scores() == before
    shutil.rmtree(tmp_path / "hub")
    (folder / "manifest.json").write_text(json.dumps(written | {"encoder_revision": "3" * 40}))
    with pytest.raises(RubricatorError, match="other encoder files"):
        scores()
    assert next(iter(Model(tmp_path / "exported").predict([TEXT])))["labels"]


def test_a_passing_error_from_the_hub_converts_nothing(hub, tmp_path, transformer_folder):
    weights, ready = (
        {path.name: path for path in transformer_folder.iterdir()},
        published(build_encoder(tmp_path / "a")),
    )
    hub["1" * 40] = weights | {"onnx/model.onnx": 403}
    with pytest.raises(EncoderUnavailable, match="403"):
        fetch_encoder(NAME)
    hub["1" * 40] = weights | ready
    assert fetch_encoder(NAME).graph.read_bytes() == ready["onnx/model.onnx"].read_bytes()


def test_a_stale_token_does_not_block_a_public_encoder_and_its_settings_come_too(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_stale")
    (settings := EncoderSettings(window_tokens=32, prefix="the ", pooling="cls")).save(
        folder := build_encoder(tmp_path / "a")
    )
    hub["1" * 40] = published(folder) | {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.json")}
    assert fetch_encoder(NAME).settings == settings


def test_a_download_that_the_work_can_do_without_is_announced_and_not_tried_at_every_retrain(hub, empty_cache):
    hub["1" * 40], steps = {"onnx/model.onnx": 403}, []
    assert fetch_if_possible(NAME, "which helps", steps.append) is None
    assert steps[0].stage == "Downloading the encoder tiny, which helps" and not steps[0].done
    steps.clear()
    assert fetch_if_possible(NAME, "which helps", steps.append) is None and not steps


def test_the_documents_choose_the_multilingual_encoder_unless_a_person_chose(hub, new_project, tmp_path, empty_cache):
    hub["1" * 40] = published(build_encoder(tmp_path / "a"))
    things = ["das Essen", "der Kellner", "die Rechnung", "der Nachtisch", "die Suppe"]
    german = [{"text": f"Wir haben sehr lange gewartet, und {each} war leider nicht gut."} for each in things]
    automatic, by_hand = new_project(encoder=None), new_project(encoder=DEFAULT_ENCODER)
    add(automatic, [{"text": f"We waited for {number} hours, and nobody came to help us."} for number in range(20)])
    assert better_encoder(automatic) is None
    for project in (automatic, by_hand):
        add(project, german, treat_as="new")
    with TrainerProcess() as trainer:
        retrain(automatic, trainer)
    assert (automatic.encoder, better_encoder(by_hand)) == (MULTILINGUAL_ENCODER, None)
    assert "German" in encoder_warning(by_hand, fetch_encoder(DEFAULT_ENCODER))


def test_a_downloaded_encoder_with_external_weights_is_quantised(hub, tmp_path, monkeypatch):
    hub["1" * 40] = published(with_external_data(tmp_path / "first", seed=5))
    monkeypatch.setattr(quantising, "SMALLEST_BYTES", 10_000)  # which only the weights reach
    assert fetch_encoder(NAME).int8_graph()


def test_external_weights_tell_encoders_apart_and_must_lie_beside_the_graph(tmp_path):
    first, second = (with_external_data(tmp_path / str(seed), seed) for seed in range(2))
    assert (first / "model.onnx").read_bytes() == (second / "model.onnx").read_bytes()
    assert find_encoder(str(first)).fingerprint() != find_encoder(str(second)).fingerprint()
    (first / "model.onnx_data").unlink()
    with pytest.raises(EncoderUnavailable, match=r"lacks model\.onnx_data"):
        find_encoder(str(first))
    graph = second / "model.onnx"
    graph.write_bytes(graph.read_bytes().replace(b"model.onnx_data", b"../el.onnx_data"))
    with pytest.raises(EncoderUnavailable, match="outside its own folder"):
        find_encoder(str(second))
