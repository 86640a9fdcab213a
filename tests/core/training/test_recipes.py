"""The deep and paper recipes, and encoders that come without ONNX, through the real trainer."""

import json
import shutil

import numpy as np
import pytest
from corpus import add, messages, write_jsonl
from tiny_encoder import TOPICS

from rubricator.core.formats.source import Source
from rubricator.core.inference.fetching import fetch_encoder
from rubricator.core.inference.predicting import evaluate_file, load_predictor, numbered_records, predict_records
from rubricator.core.training.options import VARIANTS, TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import EncoderUnavailable, RubricatorError

pytestmark = pytest.mark.really_trains


@pytest.fixture
def test_file(tmp_path):
    return Source(write_jsonl(tmp_path / "test.jsonl", messages(50, seed=1)))


def train(project, trainer, **options):
    return project.models_folder / retrain(project, trainer, TrainOptions(**options)).id


@pytest.mark.parametrize("single_label", [False, True])
def test_the_paper_recipe_learns_with_no_encoder_at_all(new_project, trainer, test_file, single_label):
    project = new_project(encoder="makers/never-downloaded", single_label=single_label)
    add(project, messages(100))
    predictor = load_predictor(train(project, trainer, recipe="paper", epochs=10))
    assert evaluate_file(predictor, test_file)["micro_f1"] > 0.8
    lines = predict_records(predictor, numbered_records(test_file, print), evidence=2)
    assert any(any(line["evidence"].values()) for line in lines)
    empty, long = predictor.predict(["\x00", "late " * 600])
    assert (empty.reached_limit, long.reached_limit) == (False, True)


@pytest.mark.parametrize("variant", [variant for variants in VARIANTS.values() for variant in variants])
def test_every_variant_trains_and_exports(new_project, trainer, transformer_folder, variant):
    project = new_project(encoder=str(transformer_folder))
    add(project, messages(20))
    predictor = load_predictor(train(project, trainer, recipe="paper", variant=variant, epochs=1))
    assert predictor.manifest.variant == variant
    np.testing.assert_allclose(predictor.predict(["my late refund"])[0].attention.sum(1), 1, atol=1e-4)


def test_word_vectors_from_a_file_carry_over_to_the_model(new_project, trainer, tmp_path, test_file):
    project = new_project(single_label=True)
    add(project, messages(50))
    lines = [
        f"{word} {' '.join(str(3 * (n == k)) for k in range(6))}"
        for n, words in enumerate(TOPICS.values())
        for word in words.split()
    ]
    glove = tmp_path / "glove.txt"
    glove.write_text("\n".join(["25 6", *lines, "the 0 0 0 0 0 1", "refund policy 1 1 1 1 1 1"]))
    predictor = load_predictor(train(project, trainer, recipe="paper", glove=str(glove), epochs=30))
    assert evaluate_file(predictor, test_file)["accuracy"] > 0.7
    for content, message in (
        ("late 1 2 3\nrefund 1 x 3", "Line 2 of glove.txt"),
        ("xyzzy 1 2", "none of the documents' words"),
    ):
        glove.write_text(content)
        with pytest.raises(RubricatorError, match=message):
            train(project, trainer, recipe="paper", glove=str(glove))


@pytest.mark.parametrize("head", ["glen", "lguided"])
def test_the_deep_recipe_gives_a_model_that_carries_its_encoder(
    new_project, trainer, transformer_folder, test_file, tmp_path, head
):
    project = new_project(encoder=str(transformer_folder))
    add(project, [*messages(80), {"text": "the order " * 80 + "broken", "label": "Shipping/Damage"}])
    moved = shutil.move(train(project, trainer, head=head, recipe="deep"), tmp_path / "moved")
    predictor = load_predictor(moved, "makers/never-downloaded")
    assert predictor.encoder.fingerprint != fetch_encoder(project.encoder).fingerprint()
    assert evaluate_file(predictor, test_file)["micro_f1"] > 0.9


def test_switching_the_encoder_takes_effect_only_with_a_new_model(project, trainer, transformer_folder, tmp_path):
    before = project.encoder
    with pytest.raises(RubricatorError, match="lacks"):
        add(project, messages(10))
        train(project, trainer, recipe="deep")
    with pytest.raises(EncoderUnavailable):
        train(project, trainer, encoder=str(tmp_path))
    assert project.encoder == before
    assert (
        load_predictor(train(project, trainer, encoder=str(transformer_folder))).manifest.encoder
        == project.encoder
        != before
    )


def test_an_encoders_own_code_never_runs(new_project, trainer, transformer_folder, tmp_path):
    folder = shutil.copytree(transformer_folder, tmp_path / "custom")
    (folder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    custom = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"}}
    (folder / "config.json").write_text(json.dumps(custom))
    with pytest.raises(RubricatorError, match="code of its own"):
        trainer.convert(folder, tmp_path / "converted", lambda _: None)
    assert not (tmp_path / "ran").exists()


def test_cleaning_skips_words_and_the_vocabulary_covers_unlabelled_documents(new_project, trainer, tmp_path):
    project = new_project(single_label=True)
    add(project, [*messages(60), *({"text": f"the rebate {number} and the quibble"} for number in range(5))])
    (glove := tmp_path / "glove.txt").write_text("rebate 1 0\nrefund 0 1\nthe 1 1\n")
    options = {"glove": str(glove), "clean": True, "freeze_vectors": True, "dropout": 0.1, "epochs": 1}
    predictor = load_predictor(train(project, trainer, recipe="paper", **options))
    text = "The REBATE, a quibble, or my order?"
    found, wordless = predictor.predict([text, "the?"])
    assert [text[start:end] for start, end in found.word_spans] == ["REBATE", "order"]
    assert wordless.suggestion.labels


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"clean": True}, "belong to the paper recipe"),
        ({"recipe": "paper", "freeze_vectors": True}, "GloVe file"),
        ({"recipe": "paper", "dropout": 1.0}, "less than 1"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, cause):
    with pytest.raises(RubricatorError, match=cause):
        TrainOptions(**options).check(True, 100)
