import numpy as np
import pytest
from huggingface_hub import constants
from tiny_encoder import FILLERS
from tiny_entailment import build_deberta

from rubricator.core.analysis.sentiment_model import fit_sentiment_model
from rubricator.core.domain.sentiment import SENTIMENTS
from rubricator.core.inference.encoder_reader import EncoderReader
from rubricator.core.inference.entailment import MODEL_VARIABLE, Entailment, fetch_entailment_model, is_downloaded
from rubricator.core.inference.hub import DOWNLOADING
from rubricator.core.inference.readings import subject_of
from rubricator.core.inference.sentiment_reader import SentimentReader
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import silent

BOTH = "The nurses were kind, but the waiting was awful."


@pytest.fixture(scope="module")
def reader():
    return SentimentReader.open()


def features_of(readings):
    return np.array([reading.features for reading in readings], np.float16)


def told(reader, *pairs):
    """Each pair's sentiment with no example, and its clause."""
    readings = reader.read(pairs)
    chances = fit_sentiment_model(np.zeros((0, 0)), [], [], features_of(readings)).chances(features_of(readings))
    return [
        (SENTIMENTS[own.argmax()], text[slice(*reading.clause)])
        for own, reading, (text, _) in zip(chances, readings, pairs, strict=True)
    ]


def test_a_label_whose_name_is_a_sentiment_has_that_sentiment(reader):
    labels = [("General", "Praise"), ("Complaints",), ("Gram-negative bacteria",)]
    assert [said for said, _ in told(reader, *(("I had a meal.", each) for each in labels))] == [
        "positive",
        "negative",
        "neutral",
    ]


def test_each_label_takes_the_tone_of_its_own_clause(reader):
    assert told(reader, (BOTH, ("Staff",)), (BOTH, ("Care", "Waiting")), (" I had a meal. ", ("Food",))) == [
        ("positive", "The nurses were kind,"),
        ("negative", "but the waiting was awful."),
        ("neutral", "I had a meal."),
    ]


def test_a_clause_is_found_far_into_a_long_text(reader):
    text = "😀 The order is lovely today. " * 200 + "The parking was awful. " + "It was great. " * 100
    assert told(reader, (text, ("Parking",))) == [("negative", "The parking was awful.")]


def test_any_text_and_label_can_be_read(reader, encoder):
    texts = ["", " ", "?!", "[SEP]", "退款", "a " * 5000, "x" * 100_000]
    pairs = [(text, path) for text in texts for path in [("Other",), ("?",), ("long " * 300,)]]
    for each in (reader, EncoderReader(encoder)):
        readings = each.read(pairs)
        assert each.read([]) == []
        assert np.isfinite(features_of(readings)).all() and features_of(readings)[0].nbytes <= 400
        assert all(
            0 <= own.clause[0] <= own.clause[1] <= len(text) for own, (text, _) in zip(readings, pairs, strict=True)
        )


@pytest.mark.parametrize(
    ("path", "subject"),
    [
        (("Food", "Quality"), "food quality"),
        (("Service", "General"), "service"),
        (("Care", "Staff", "Staff manner & GP_access?"), "staff manner and GP access"),
    ],
)
def test_a_label_is_put_into_words(path, subject):
    assert subject_of(path) == subject


def test_the_encoder_s_reader_says_nothing_until_it_is_taught(encoder):
    texts = [f"{word} {filler}" for filler in FILLERS[:10] for word in ("lovely", "torn")]
    taught = features_of(EncoderReader(encoder).read([(text, ("Order",)) for text in texts]))
    new = features_of(EncoderReader(encoder).read([("wonderful zebra", ("Order",)), ("broken zebra", ("Order",))]))
    assert fit_sentiment_model(taught[:2], [0, 1], [False] * 2, new).chances(new) is None
    assert fit_sentiment_model(taught, [0, 1] * 10, [False] * 20, new).chances(new).argmax(1).tolist() == [0, 1]


def test_the_model_is_downloaded_in_sight_and_then_works_offline(hub, tmp_path, monkeypatch):
    monkeypatch.delenv("HF_HUB_CACHE")  # in the usual environment, a warm trainer converts it
    monkeypatch.setattr("rubricator.core.inference.entailment.MODEL_VARIABLE", "NOT_SET")
    with pytest.raises(RubricatorError, match="Cannot download the sentiment model"):
        SentimentReader.open()
    assert not is_downloaded()
    hub["1" * 40], steps = {path.name: path for path in build_deberta(tmp_path / "deberta").iterdir()}, []
    monkeypatch.setattr("rubricator.core.inference.quantising.SMALLEST_BYTES", 0)
    pairs = [(BOTH, ("Staff",)), ("It was slow. " * 100, ("Delay",))]
    first = SentimentReader.open(steps.append)
    assert steps[0].stage.startswith(DOWNLOADING) and any(step.done for step in steps)

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    again = SentimentReader.open(lambda step: pytest.fail(step.stage))
    assert is_downloaded() and again.fingerprint == first.fingerprint
    assert np.array_equal(features_of(again.read(pairs[:1])), features_of(first.read(pairs))[:1])
    exact = SentimentReader(Entailment(fetch_entailment_model(silent), int8=False))
    assert exact.fingerprint != first.fingerprint
    assert np.abs(features_of(exact.read(pairs)) - features_of(first.read(pairs))).mean() < 0.05


def test_a_folder_with_another_model_is_refused(encoder_folder, tmp_path, monkeypatch):
    for folder, cause in ((tmp_path, "must hold model.safetensors"), (encoder_folder, "Cannot load the sentiment")):
        monkeypatch.setenv(MODEL_VARIABLE, str(folder))
        with pytest.raises(RubricatorError, match=cause):
            SentimentReader.open()
