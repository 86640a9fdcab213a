"""Clauses, further views and contexts, from the trial that chooses them to the exported model."""

import random
import shutil

import numpy as np
import pytest
import torch
from corpus import PATHS, add, messages
from tiny_encoder import TOPICS, build_encoder

from rubricator.core.deployment.model_export import export_model, start_from
from rubricator.core.domain.clauses import clause_starts
from rubricator.core.domain.labels import parse_path
from rubricator.core.domain.tone import examples_of_tone
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import find_encoder
from rubricator.core.inference.evidence import telling_clause
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.inference.view_encoder import ViewEncoder
from rubricator.core.inference.views import APART, POOLED, SECOND, View
from rubricator.core.model import Model
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.training.retrain import retrain
from rubricator.trainer.clause_attention import ViewFit, ViewScores, ViewVectors


@pytest.mark.parametrize(
    "clauses",
    [
        ["The nurses were kind, ", "but I waited. ", "However, nobody said why"],
        ["It cost 1,200.50 in all ", "but was worth it!"],
        ["很好吃，", "但是太贵了。"],
        ["Nothing."],
        [""],
    ],
)
def test_a_text_is_cut_at_its_clauses(clauses):
    assert clause_starts("".join(clauses)) == np.cumsum([len(each) for each in clauses])[:-1].tolist()


def test_only_a_name_that_is_one_polarity_gets_its_examples():
    assert examples_of_tone("Very negative") == examples_of_tone("Negative experience & dissatisfaction") != ()
    assert examples_of_tone("Positiv") not in ((), examples_of_tone("negative"))
    assert not any(map(examples_of_tone, ["Gram negative", "Not satisfied", "Good or bad", "Feedback"]))


def test_the_head_scores_padded_clauses_as_the_fits_did():
    torch.manual_seed(0)
    texts, centre, vectors = [torch.randn(1 + count, 6) for count in (1, 4, 2)], torch.randn(6), 3 * torch.randn(5, 6)
    rows = torch.tensor([2, 0, 1])
    padded = torch.nn.utils.rnn.pad_sequence(texts, batch_first=True)[rows]
    whole, added, on_clauses = ViewScores([centre], [ViewFit(0, vectors, 0.5)], by_clause=True)(
        padded, torch.arange(4).expand(3, 4)
    )
    torch.testing.assert_close(whole + added, 0.5 * ViewVectors.of(texts, centre)[rows].scores(vectors))
    assert on_clauses[1, :, 0].min() > 0.99 > 0.01 > on_clauses[1, :, 1:].max()


def test_a_middle_layer_is_that_of_the_transformer(transformer_folder, converted_folder):
    from transformers import AutoModel

    (found,) = Encoder(find_encoder(str(converted_folder)), middle=True).encode(["my refund is late"])
    layers = AutoModel.from_pretrained(transformer_folder)(
        torch.tensor([found.ids.tolist()]), output_hidden_states=True
    )
    gaps = [np.abs(each[0].detach().numpy() - found.states).max() for each in layers.hidden_states]
    assert np.argmin(gaps) == 2


def test_each_label_reads_its_own_clause_and_shows_it(project, trainer):
    chance, clauses = random.Random(0), messages(150)
    rows = [chance.sample(clauses, chance.randint(1, 4)) for _ in range(60)]
    add(
        project,
        [{"text": " ".join(one["text"] for one in row), "labels": [one["labels"][0] for one in row]} for row in rows],
    )
    predictor = load_predictor(project.models_folder / retrain(project, trainer).id)
    assert [view.kind for view in predictor.manifest.views] in ([POOLED], [APART])
    text = "the invoice and the tax receipt, my late order is slow and overdue, but it was lovely and great"
    (found,) = predictor.predict([text])
    praise = predictor.tree.find(parse_path("Praise")).id
    assert len(found.suggestion.labels) == 3
    assert text[slice(*telling_clause(text, found.evidence(praise)))] == "but it was lovely and great"


def test_a_context_is_read_where_it_changes_the_meaning_and_not_where_it_is_noise(new_project, trainer, tmp_path):
    project, chance = new_project(single_label=True), random.Random(0)
    rows = messages(80)
    for row in rows:
        row["meta"] = {"asked": chance.choice(["zebra", "quartz"]), "noise": chance.choice(["order", "today", "it"])}
        if row["meta"]["asked"] == "quartz" and row["labels"] == [PATHS["praise"]]:
            row["labels"] = [PATHS["damage"]]
    add(project, rows)
    project.context_columns = ["noise"]
    assert not Manifest.load(project.models_folder / retrain(project, trainer).id).context_columns
    project.context_columns = ["asked"]
    retrain(project, trainer)
    export_model(project, tmp_path / "exported")
    lines = Model(tmp_path / "exported").predict(
        ["my lovely great order"] * 2, contexts=[{"asked": "zebra"}, {"Asked": "quartz"}]
    )
    assert [line["labels"] for line in lines] == [[PATHS["praise"]], [PATHS["damage"]]]
    score_backlog(project)
    stored = project.models.suggestions(project.documents.ids())
    assert all(set(stored[each.id].labels) == each.labels for each in project.documents)


def test_answers_choose_a_second_encoder_which_travels_with_the_model(new_project, trainer, tmp_path, monkeypatch):
    """The first encoder knows no topics, so only the second can tell these labels apart."""
    build_encoder(tmp_path / "encoder" / "second")
    scrambled = dict(zip(TOPICS, zip(*map(str.split, TOPICS.values()), strict=True), strict=True))
    with monkeypatch.context() as patch:
        patch.setattr("tiny_encoder.TOPICS", {topic: " ".join(words) for topic, words in scrambled.items()})
        project = new_project(single_label=True, encoder=str(build_encoder(tmp_path / "encoder")))
    add(project, messages(40))
    predictor = load_predictor(project.models_folder / retrain(project, trainer).id)
    assert [view.kind for view in predictor.manifest.views] == [SECOND]
    texts = [row["text"] for row in messages(10, seed=1)]
    export_model(project, tmp_path / "exported")
    shutil.rmtree(tmp_path / "encoder")
    with start_from(tmp_path / "exported", tmp_path / "next") as continued:
        add(continued, messages(5, seed=2))
        later = load_predictor(continued.models_folder / retrain(continued, trainer).id, continued.encoder)
        for each in (predictor, later):
            assert [each.tree.path(one.suggestion.labels[0]) for one in each.predict(texts)] == [*PATHS.values()] * 2


@pytest.mark.parametrize("kind", [POOLED, APART])
def test_a_views_tokens_make_up_its_vectors_and_stand_at_their_words(encoder, kind):
    text = "  the parcel was broken, but please repay it.  Thanks for that"
    (encoded,) = ViewEncoder(StateCache(None, encoder), [View(kind)], by_clause=True).encode([text], view_tokens=True)
    (parts,) = encoded.view_tokens
    np.testing.assert_allclose([each.vector for each in parts], encoded.views, atol=1e-5)
    words = [
        " ".join(dict.fromkeys(text[start:end] for start, end in each.word_spans[each.is_word])) for each in parts[1:]
    ]
    assert words == ["the parcel was broken", "but please repay it", "Thanks for that"]
