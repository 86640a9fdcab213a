"""Stopping a long run with a real signal, and going on with it."""

import signal
import sys
from pathlib import Path

import pytest
import torch
from corpus import add, ids_of, messages
from no_export import skip_export
from traces import erase_now, files_with

from rubricator.app.cli import main
from rubricator.core.deployment.jobs import save_job
from rubricator.core.inference.held_out_scores import HeldOutScores
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.inference.training_record import TrainingRecord
from rubricator.core.training.job import MODEL_FOLDER, Job
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import Cancelled
from rubricator.trainer import epochs, run, splits, stepping
from rubricator.trainer.jobs import run_job

OPTIONS = TrainOptions("lguided", "paper", "cpu", epochs=3, variant="no-label-layer")  # a step an epoch


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    monkeypatch.setattr(epochs, "_REPORT_SECONDS", -1)
    monkeypatch.setattr(stepping, "precision_for", lambda _: torch.float32)
    skip_export(monkeypatch)
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    signal.signal(signal.SIGINT, signal.default_int_handler)  # which a shell takes from a job in the background
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


class InThisProcess:
    def start(self):
        pass

    def run(self, folder, progress, **_):
        run_job(Job.load(folder), folder / MODEL_FOLDER, progress)


def stop(project, options=OPTIONS):
    def after_a_step(step):
        if step.loss is not None:
            raise Cancelled

    with pytest.raises(Cancelled):
        retrain(project, InThisProcess(), options, after_a_step)


def finish(project, options=OPTIONS):
    """The model, and the first step that it took."""
    steps = []
    model = retrain(project, InThisProcess(), options, steps.append)
    return model, next(step for step in steps if step.loss is not None)


@pytest.fixture
def stopped(project):
    add(project, messages(19) + messages(6, seed=1, labelled=False))
    project.review(20, ids_of(project, "Praise"))
    stop(project)
    return project


def test_a_run_resumes_without_the_answers_given_since_and_says_so(stopped):
    entry_id = stopped.documents.last_answer_id()
    stopped.review(21, ids_of(stopped, "Praise"))
    stop(stopped)
    add(stopped, messages(2, seed=2) + messages(30, seed=3, labelled=False))
    model, first = finish(stopped)
    assert (first.done, first.stage) == (3, "Resuming, without 3 newer answers")
    assert (model.examples, model.entry_id, stopped.documents.reviewed_since(model.entry_id)) == (20, entry_id, 3)
    folder = stopped.models_folder / model.id
    assert HeldOutScores.load(folder).examples.tolist() == list(range(1, 21))
    assert TrainingRecord.load(folder).examples == 20
    model, first = finish(stopped)
    assert (model.examples, first.done, first.stage) == (23, 1, "Training")


def test_a_run_on_a_sample_of_the_answers_resumes_too(project, monkeypatch):
    monkeypatch.setattr("rubricator.core.training.snapshot.MOST_EXAMPLES", 12)
    add(project, messages(20) + messages(1, seed=1, labelled=False))
    stop(project)
    project.review(21, ids_of(project, "Praise"))
    assert finish(project)[1].done == 2


def test_an_answer_that_was_undone_and_given_again_is_current(project):
    add(project, messages(20) + messages(1, seed=1, labelled=False))
    project.review(21, ids_of(project, "Praise"))
    stop(project)
    project.journal.undo()
    project.review(21, ids_of(project, "Praise"))
    model, first = finish(project)
    assert first.done == 2 and not project.models.learned_undone_answers(model)


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.review(1, ids_of(project, "Praise")),
        lambda project: project.add_label("Other"),
        lambda project: add(project, messages(11, seed=2)),
        lambda project: project.journal.undo(),
        lambda project: project.bulk.delete([1]),
    ],
    ids=["a changed answer", "a new label", "many new answers", "an undone answer", "a deleted document"],
)
def test_a_run_that_no_longer_fits_the_project_starts_afresh(stopped, change):
    change(stopped)
    model, first = finish(stopped)
    assert (first.done, first.stage, stopped.documents.reviewed_since(model.entry_id)) == (1, "Training", 0)


def test_weights_are_not_resumed_with_other_held_out_documents(stopped, monkeypatch):
    monkeypatch.setattr(splits, "_HELD_OUT_SHARE", 0.5)
    assert finish(stopped)[1].done == 1


def test_weights_are_not_resumed_with_another_vocabulary_of_the_same_size(project, tmp_path):
    add(project, [*messages(20), *({"text": f"rebate {number} quibble"} for number in range(5))])
    options = TrainOptions("lguided", "paper", epochs=2, glove=str(tmp_path / "glove.txt"))
    Path(options.glove).write_text("rebate 1 0\n")
    stop(project, options)
    Path(options.glove).write_text("quibble 1 0\n")
    assert finish(project, options)[1].done == 1


def test_an_erasure_clears_the_stopped_job(project):
    add(project, [*messages(20), {"text": "vorlakin wants money", "labels": ["Praise"]}])
    stop(project)
    assert files_with(["vorlakin"], project.cache_folder)
    erase_now(project, containing="vorlakin")
    assert not list(project.cache_folder.glob("checkpoint*"))


def test_a_damaged_job_costs_only_the_chance_to_resume(stopped):
    (stopped.cache_folder / "checkpoint" / "job.json").write_text("[]")
    stopped.review(21, ids_of(stopped, "Praise"))
    assert finish(stopped)[0].examples == 21


@pytest.mark.skipif(sys.platform == "win32", reason="Its signal would reach every process of the console.")
def test_ctrl_c_in_the_train_command_keeps_a_checkpoint(project, monkeypatch):
    add(project, messages(30))
    project.close()
    receive, signalled = TrainerProcess._receive, []

    def signal_while_waiting(*arguments):
        if "Checking" in str(message := receive(*arguments)) and not signalled:
            signalled.append(message)
            signal.raise_signal(signal.SIGINT)
        return message

    monkeypatch.setattr(TrainerProcess, "_receive", signal_while_waiting)
    with pytest.raises(SystemExit) as ending:
        main(["train", str(project.folder), "--recipe", "paper", "--epochs", "1000"])
    assert (ending.value.code, list(project.models_folder.iterdir())) == (1, [])
    assert len(list(project.cache_folder.glob("checkpoint/*.safetensors"))) == 1


@pytest.fixture
def job(project, tmp_path, monkeypatch):
    add(project, messages(20))
    save_job(project, folder := tmp_path / "job", OPTIONS, exact_texts=True)
    monkeypatch.setattr(sys, "argv", ["run", str(folder)])
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # so that the command's setting is taken back
    return folder


def signal_inside_a_step(patch, *numbers):
    def update(_):
        for number in numbers:
            signal.raise_signal(number)

    patch.setattr(torch.GradScaler, "update", update)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_saved_job_that_is_signalled_inside_a_step_finishes_that_step_and_keeps_it(job, monkeypatch, number):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="Stopped"):
        signal_inside_a_step(patch, number)
        run.main()
    step, taken = stepping.Stepper.step, []
    monkeypatch.setattr(stepping.Stepper, "step", lambda *arguments: taken.append(1) or step(*arguments))
    run.main()
    assert len(taken) == 2


def test_a_second_signal_stops_at_once_and_saves_no_half_step(job, monkeypatch):
    signal_inside_a_step(monkeypatch, signal.SIGINT, signal.SIGINT)
    with pytest.raises(SystemExit, match="Stopped"):
        run.main()
    assert not [*job.glob("cache/checkpoint/*"), *job.glob(".draft-*")]
