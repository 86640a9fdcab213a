"""Through the real trainer process and real ONNX."""

import os
import signal
import subprocess
import sys
import tracemalloc

import pytest
from corpus import LABELS, add, ids_of, messages, read_jsonl, write_jsonl
from tiny_encoder import TOPICS, build_encoder

from rubricator.core.formats.record import Record
from rubricator.core.formats.source import Source
from rubricator.core.inference.predicting import evaluate_file, load_predictor, numbered_records, predict_records
from rubricator.core.io.exporting import export_file
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.training.snapshot import snapshot, with_corpus_vectors
from rubricator.core.util.errors import Cancelled, RubricatorError
from rubricator.core.util.progress import silent

pytestmark = pytest.mark.really_trains
EVERY_KIND = pytest.mark.parametrize(
    ("head", "single_label"), [("glen", False), ("glen", True), ("lguided", False), ("lguided", True)]
)


@pytest.fixture
def train(trainer):
    def run(project, **options):
        return load_predictor(project.models_folder / retrain(project, trainer, TrainOptions(**options)).id)

    return run


@pytest.fixture
def predict(tmp_path):
    def run(predictor, *texts):
        source = Source(write_jsonl(tmp_path / "texts.jsonl", [{"text": text} for text in texts]))
        return list(predict_records(predictor, numbered_records(source, print), evidence=3))

    return run


@EVERY_KIND
def test_names_alone_give_suggestions_with_their_words(new_project, train, predict, head, single_label):
    project = new_project(single_label=single_label)
    add(project, messages(30, labelled=False))
    line, wordless = predict(train(project, head=head), "😀 the order, it was cracked today", "?!")
    assert line["labels"] == ["Shipping/Damage"]
    heaviest = line["evidence"]["Shipping/Damage"][0]
    assert line["text"][heaviest["start"] : heaviest["end"]] == "cracked"
    assert set(line["branches"]) == {"Billing", "Shipping"}
    assert line["branches"]["Shipping"] >= line["scores"]["Shipping/Damage"] > 0.5
    assert not any(wordless["evidence"].values())


@EVERY_KIND
def test_examples_teach_labels_whose_names_mean_nothing(new_project, train, tmp_path, head, single_label):
    def numbered(rows):
        return [row | {"labels": [str(place % len(TOPICS))]} for place, row in enumerate(rows)]

    project = new_project(labels={}, single_label=single_label)
    add(project, numbered(messages(40)))
    test = Source(write_jsonl(tmp_path / "test.jsonl", numbered(messages(50, seed=1))))
    assert evaluate_file(train(project, head=head, names_only=True), test)["accuracy"] < 0.6
    assert evaluate_file(train(project, head=head), test)["accuracy"] > 0.9


@pytest.mark.parametrize("single_label", [False, True])
def test_no_label_and_stopping_at_a_parent_are_learned(new_project, train, predict, single_label):
    project = new_project(single_label=single_label)
    add(
        project,
        [{"text": f"{word} {n}"} for word in ("zebra zebra", "quartz quartz") for n in range(12)] + messages(30),
    )
    for number in range(1, 25):
        project.review(number, ids_of(project, "Billing") if number > 12 else frozenset())
    lines = predict(train(project), "zebra zebra", "quartz quartz", "my refund money")
    assert [line["labels"] for line in lines] == [[], ["Billing"], ["Billing/Refund"]]


@pytest.mark.parametrize("single_label", [False, True])
def test_one_label_and_no_documents(new_project, train, predict, single_label):
    project = new_project(labels={("Refund",): ""}, single_label=single_label)
    relevant, other = predict(train(project), "repay my money", "lovely, thanks")
    assert relevant["scores"]["Refund"] > other["scores"]["Refund"]


@pytest.mark.parametrize("single_label", [False, True])
def test_500_labels_most_of_them_without_an_example(new_project, train, predict, single_label):
    project = new_project(labels=LABELS | {(f"x{n % 9}", f"y{n}"): "" for n in range(495)}, single_label=single_label)
    add(project, [row for row in messages(10) if row["labels"] != ["Praise"]])
    (line,) = predict(train(project), "thanks, it is lovely")
    assert (len(line["scores"]), line["labels"][0]) == (500, "Praise")


def test_over_a_thousand_examples_teach_words_that_the_encoder_hardly_sees(new_project, train, predict):
    project = new_project(labels={}, single_label=True)
    add(project, [{"text": f"{row['text']} {n % 2}", "label": "AB"[n % 2]} for n, row in enumerate(messages(1010))])
    assert [line["labels"] for line in predict(train(project), "my order is late 0", "my order is late 1")] == [
        ["A"],
        ["B"],
    ]


def test_a_label_added_later_is_not_taught_as_a_no(new_project, train, predict):
    project = new_project(labels={("Other",): ""})
    add(project, [row | {"labels": ["Other"]} for row in messages(60)])
    late = project.add_label("Damage")
    assert all(example.unknown == [late.id] for example in snapshot(project, TrainOptions()).examples)
    assert "Damage" in predict(train(project), "it was broken and torn")[0]["labels"]


def test_the_same_seed_gives_the_same_scores(project, train, predict):
    add(project, messages(30))
    first, again, other = (predict(train(project, seed=seed), "late refund")[0]["scores"] for seed in (1, 1, 2))
    assert first == again != other


def test_suggestions_are_exported_apart_from_decisions_and_never_train(project, train, tmp_path):
    add(project, messages(5, labelled=False))
    train(project)
    export_file(project, tmp_path / "out.jsonl", predictions=True)
    line = read_jsonl(tmp_path / "out.jsonl")[0]
    assert (line["labels"], line["state"], line["suggested_labels"]) == ([], "unseen", ["Billing/Refund"])
    assert snapshot(project, TrainOptions()).examples == []


@pytest.mark.parametrize("killed", [False, True])
def test_a_cancelled_or_killed_trainer_leaves_the_project_as_it_was(project, trainer, killed):
    add(project, messages(200))
    model = retrain(project, trainer)

    def interrupt(step):
        if step.loss is not None and killed:
            os.kill(trainer.pid, signal.SIGTERM)
        elif step.loss is not None:
            raise Cancelled

    with pytest.raises(RubricatorError, match="stopped unexpectedly") if killed else pytest.raises(Cancelled):
        retrain(project, trainer, progress=interrupt)
    assert project.models.active() == model
    assert [path.name for path in project.models_folder.iterdir()] == [model.id]
    assert retrain(project, trainer).number == 2


def test_the_trainer_ends_when_its_stdin_closes():
    command = [sys.executable, "-P", "-m", "rubricator.trainer"]
    assert subprocess.run(command, stdin=subprocess.DEVNULL, timeout=60).returncode == 0


def test_a_damaged_model_or_another_encoder_is_refused(project, trainer, tmp_path):
    folder = project.models_folder / retrain(project, trainer).id
    with pytest.raises(RubricatorError, match="other encoder files"):
        load_predictor(folder, str(build_encoder(tmp_path / "other", seed=1)))
    for name in ("head.onnx", "manifest.json"):
        (folder / name).write_bytes(b"junk")
        with pytest.raises(RubricatorError, match=f"damaged {name}"):
            load_predictor(folder)


def test_predicting_does_not_keep_the_attention_of_many_texts(new_project, train):
    project = new_project(labels={(f"refund {number}",): "" for number in range(300)})
    add(project, messages(3, labelled=False))
    predictor, text = train(project), "money late " * 1500
    one_attention = predictor.predict([text])[0].attention.nbytes
    tracemalloc.start()
    try:
        assert len(list(predict_records(predictor, [Record(text, "1")] * 32))) == 32
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 16 * one_attention


def test_a_retrain_first_encodes_the_corpus_unless_it_may_not_wait(project):
    add(project, messages(70, labelled=False))
    job = snapshot(project, TrainOptions())
    assert not len(with_corpus_vectors(project, job, silent, encode=False).corpus_vectors)
    for encode in (True, False):
        assert len(with_corpus_vectors(project, job, silent, encode=encode).corpus_vectors) == 70
