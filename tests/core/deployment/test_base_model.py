"""Learning on from the model that a project started from, and keeping its training texts out of the figures."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from corpus import PATHS, add, ids_of, messages
from scipy.special import expit

from rubricator.app.session.project_state import ProjectState
from rubricator.core.deployment.jobs import bring_back, save_job
from rubricator.core.deployment.model_export import export_model, start_from
from rubricator.core.diagnostics.project_check import check_project
from rubricator.core.estimation.autolabel_precision import precision_curve
from rubricator.core.evaluation.assessment import assess
from rubricator.core.evaluation.suspects import find_suspects
from rubricator.core.inference.encoder_files import DEFAULT_ENCODER
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.inference.training_record import RECORD_NAME, TrainingRecord
from rubricator.core.project import Project
from rubricator.core.results.methods import describe_methods
from rubricator.core.training import versions
from rubricator.core.training.base_model import inherited
from rubricator.core.training.held_out import held_out_examples
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import cross_validated_model, retrain, retrain_if_behind
from rubricator.core.training.snapshot import snapshot
from rubricator.core.training.versions import InactiveReason, inactive_reason, is_kept
from rubricator.core.util.errors import RubricatorError
from rubricator.trainer.run import run_folder

# The names say nothing of the texts, so only a model that has seen examples can be right.
CODES = dict(zip(PATHS.values(), "vwxyz", strict=True))
REFUND, INVOICE, DELAY, DAMAGE, PRAISE = CODES.values()


def coded(count, seed, without=(PRAISE,)):
    rows = [row | {"labels": [CODES[row["labels"][0]]]} for row in messages(count, seed)]
    return [row for row in rows if row["labels"][0] not in without]


LEARNED, UNSEEN = coded(100, 0), coded(50, 9)


def predictor_of(project):
    predictor = load_predictor(project.models_folder / project.models.active().id, project.encoder)
    predictor.follow(project.tree())
    return predictor


def share_right(project, rows=UNSEEN, **renamed):
    tree, made = project.tree(), predictor_of(project).predict([row["text"] for row in rows])
    given = [[tree.path(each) for each in prediction.suggestion.labels] for prediction in made]
    wanted = [[renamed.get(each, each) for each in row["labels"]] for row in rows]
    return sum(one == other for one, other in zip(given, wanted, strict=True)) / len(rows)


def export_from(folder, trainer, encoder, options=None, *, single_label=True):
    with Project.create(folder / "first", single_label=single_label, encoder=str(encoder)) as project:
        add(project, LEARNED)
        retrain(project, trainer, options)
        export_model(project, folder / "model")
    return folder / "model"


def without_record(folder):
    """As earlier releases left it."""
    (folder / RECORD_NAME).unlink()
    Manifest.load(folder).sealed(folder).save(folder)
    return folder


@pytest.fixture(scope="module")
def exported(tmp_path_factory, encoder_folder, trainer):
    return export_from(tmp_path_factory.mktemp("base"), trainer, encoder_folder)


@pytest.fixture(scope="module")
def multi_label(tmp_path_factory, encoder_folder, trainer):
    return export_from(tmp_path_factory.mktemp("base"), trainer, encoder_folder, single_label=False)


@pytest.fixture(params=["exported", "multi_label"], ids=["single-label", "multi-label"])
def of_each_kind(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def started(exported, tmp_path):
    with start_from(exported, tmp_path / "next") as project:
        yield project


def test_a_few_answers_add_to_what_the_base_model_knows(of_each_kind, trainer, tmp_path):
    with start_from(of_each_kind, tmp_path / "next") as project:
        assert retrain(project, trainer).examples == 80 and share_right(project) == 1
        add(project, coded(15, 1)[::4])
        assert retrain_if_behind(project, trainer).examples == 83 and share_right(project) == 1
        assert retrain_if_behind(project, trainer).number == 3
        assert project.setting("retrain_every") is None and not ProjectState.of(project).new_reviews
        (refund,) = ids_of(project, REFUND)
        prediction = predictor_of(project).explain(text := "please repay my order")
        found = prediction.contributions(refund)
        assert {text[word.start : word.end] for word in (prediction.evidence(refund)[0], found.words[0])} == {"repay"}
        assert expit(found.baseline + sum(word.weight for word in found.words)) == pytest.approx(
            prediction.suggestion.scores[refund], abs=1e-4
        )
        project.labels.change(refund, words={"repay": False})
        retrain(project, trainer)
        shaded = predictor_of(project).explain(text).evidence(refund)
        assert [text[each.start : each.end] for each in shaded if each.weight and each.start == 7] == []


def test_labels_can_be_added_merged_moved_split_and_removed(of_each_kind, trainer, tmp_path):
    with start_from(of_each_kind, tmp_path / "next") as project:
        refund, invoice, delay, damage = (min(ids_of(project, each)) for each in (REFUND, INVOICE, DELAY, DAMAGE))
        project.labels.merge(invoice, refund)
        project.labels.move(delay, refund)
        add(project, coded(25, 1, without=(REFUND, INVOICE, DELAY, DAMAGE)))
        retrain(project, trainer)
        renamed = {INVOICE: REFUND, DELAY: f"{REFUND}/{DELAY}"}
        assert share_right(project, coded(50, 9, without=()), **renamed) >= 0.9
        project.labels.remove(delay)
        project.labels.split(damage, ["zebra", "quartz"])
        retrain(project, trainer)
        rows = [{"text": f"broken torn {each}", "labels": [f"{DAMAGE}/{each}"]} for each in ("zebra", "quartz")]
        assert share_right(project, rows) == 1
        assert share_right(project, coded(50, 9, without=(DELAY, DAMAGE)), **renamed) >= 0.9


def test_enough_answers_overrule_the_base_model(of_each_kind, trainer, tmp_path):
    swapped = {REFUND: DELAY, DELAY: REFUND}
    with start_from(of_each_kind, tmp_path / "next") as project:
        add(project, [row | {"labels": [swapped.get(each, each) for each in row["labels"]]} for row in coded(75, 1)])
        retrain(project, trainer)
        assert share_right(project, **swapped) >= 0.9


def test_it_survives_pruning_a_move_a_saved_job_and_a_third_project(exported, trainer, tmp_path, monkeypatch):
    monkeypatch.setattr(versions, "VERSIONS_KEPT", 1)
    with start_from(exported, tmp_path / "next") as project:
        base = project.models.update(project.models.active(), pinned=False)
        add(project, praise := coded(25, 1, without=(REFUND, INVOICE, DELAY, DAMAGE)))
        retrain(project, trainer)
        assert is_kept(project, base)
    with Project.open((tmp_path / "next").rename(tmp_path / "moved")) as project:
        save_job(project, tmp_path / "job", TrainOptions(), exact_texts=True)  # its few documents make every word rare
        assert "moved" not in (tmp_path / "job" / "job.json").read_text(encoding="utf-8")
        run_folder(job := (tmp_path / "job").rename(tmp_path / "elsewhere"))
        assert bring_back(project, job) == project.models.active() and not check_project(project)
        export_model(project, tmp_path / "second")
    shutil.rmtree(tmp_path / "moved")
    with start_from(tmp_path / "second", tmp_path / "third") as project:
        add(project, LEARNED[:3] + praise)
        model = retrain(project, trainer)
        assert model.examples == 93 and share_right(project, coded(50, 9, without=())) >= 0.9
        assert not held_out_examples(project, model)


def test_the_base_models_texts_never_count_as_held_out(started, trainer):
    base = started.models.active()
    add(started, [row | {"text": f" {row['text'].upper()}"} for row in LEARNED])
    found = assess(started, base, predictor_of(started))
    assert not found.examples and "learned in another project" in found.verdict
    assert precision_curve(started, trainer).at(0.8).threshold is None and not find_suspects(started, trainer)
    add(started, UNSEEN)
    new = {each.id for each in started.documents.named([row["id"] for row in UNSEEN])}
    for model in (base, retrain(started, trainer), cross_validated_model(started, trainer)):
        predictor = load_predictor(started.models_folder / model.id, started.encoder)
        counted = {example.document_id for example in held_out_examples(started, model, predictor)}
        assert counted <= new and len(counted) >= len(new) - 5  # one other text in 128 matches the record too


def test_a_model_with_no_record_is_learned_on_from_but_gives_no_figure(exported, trainer, tmp_path):
    with start_from(without_record(shutil.copytree(exported, tmp_path / "old")), tmp_path / "next") as project:
        add(project, LEARNED[::2])
        for model in (project.models.active(), retrain(project, trainer)):
            found = assess(project, model, load_predictor(project.models_folder / model.id, project.encoder))
            assert not (found.examples or found.curve or model.quality) and "spot check" in found.verdict
        assert share_right(project) == 1 and "no record" in describe_methods(project, found, None)
        with pytest.raises(RubricatorError, match="No precision can be proved"):
            precision_curve(project, trainer)
        export_model(project, tmp_path / "again")
    assert not TrainingRecord.load(tmp_path / "again").is_complete


def test_exporting_an_earlier_model_records_its_texts_if_they_are_all_there(exported, tmp_path):
    with Project.open(shutil.copytree(exported.parent / "first", tmp_path / "first")) as project:
        without_record(project.models_folder / project.models.active().id)
        export_model(project, tmp_path / "whole")
        project.bulk.delete(project.documents.ids()[:1])
        export_model(project, tmp_path / "short")
    assert all(TrainingRecord.load(tmp_path / "whole").matches(row["text"]) for row in LEARNED)
    assert not TrainingRecord.load(tmp_path / "short").is_complete


def test_a_project_whose_base_model_was_replaced_gets_it_back(started, trainer, monkeypatch):
    add(started, coded(15, 1)[::4])
    with monkeypatch.context() as patch:  # as earlier releases trained
        patch.setattr("rubricator.core.training.snapshot.base_for", lambda *_: None)
        without_record(started.models_folder / retrain(started, trainer, TrainOptions(force=True)).id)
    assert share_right(started) < 0.8
    retrain_if_behind(started, trainer)
    assert share_right(started) == 1


def test_a_model_of_the_first_format_can_be_a_base(trainer, tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "releases" / "format-1.zip", old := tmp_path / "old")
    with Project.open(old / "project") as project:
        project.use_encoder(str(old / "encoder"))
        examples = export_model(project, tmp_path / "model").examples
    with start_from(tmp_path / "model", tmp_path / "next") as project:
        assert inherited(project, retrain(project, trainer)).examples == examples > 0


def test_a_model_from_scratch_replaces_the_base_model_only_when_told_to(started, trainer, transformer_folder):
    add(started, coded(15, 1))
    base, paper = started.models.active(), TrainOptions(recipe="paper", epochs=1)
    for options in (paper, TrainOptions(encoder=str(transformer_folder))):
        model = retrain(started, trainer, options)
        assert started.models.active() == base and inactive_reason(started, model) is InactiveReason.LOSES_BASE
    assert retrain(started, trainer, replace(paper, force=True)) == started.models.active()


def test_a_quick_model_learns_on_from_a_deep_one(trainer, transformer_folder, tmp_path):
    deep = export_from(tmp_path, trainer, transformer_folder, TrainOptions(recipe="deep", epochs=1))
    with start_from(deep, tmp_path / "next") as project:
        before = share_right(project)
        add(project, [row for row in coded(50, 1) if row["labels"] == [REFUND]])
        assert retrain(project, trainer) == project.models.active() and share_right(project) >= before > 0.9
        assert snapshot(project, TrainOptions(recipe="deep")).encoder == DEFAULT_ENCODER


def test_the_record_matches_few_other_texts_and_a_spoiled_one_starts_no_project(exported, tmp_path):
    record = TrainingRecord().followed_by([f"text {number}" for number in range(500)])
    assert 30 < sum(record.matches(f"other {number}") for number in range(12_800)) < 200
    spoiled = shutil.copytree(exported, tmp_path / "model")
    for content in ({"examples": 80}, [{"examples": 0, "salt": "", "buckets": [1]}], []):
        (spoiled / RECORD_NAME).write_text(json.dumps(content))
        Manifest.load(spoiled).sealed(spoiled).save(spoiled)
        with pytest.raises(RubricatorError, match=r"damaged training\.json"):
            start_from(spoiled, tmp_path / "next")
