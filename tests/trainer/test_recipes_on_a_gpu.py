"""Every recipe keeps each of its tensors on the right device."""

from dataclasses import replace
from itertools import count

import pytest
import torch
from corpus import add, ids_of, messages
from no_export import skip_export
from simulated_gpu import TorchOnGpu

from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.views import APART, POOLED, View
from rubricator.core.training.job import Base, BaseOutput, Example, TaughtWord
from rubricator.core.training.options import VARIANTS, TrainOptions
from rubricator.core.training.snapshot import snapshot
from rubricator.core.util.errors import Cancelled
from rubricator.core.util.progress import silent
from rubricator.trainer import epochs, feature_choice, linear_fit, quick
from rubricator.trainer.jobs import run_job
from rubricator.trainer.paper import glen

pytestmark = pytest.mark.filterwarnings("ignore:.*CUDA is not available")


@pytest.fixture
def train(tmp_path, simulated_gpu, fallbacks, monkeypatch):
    monkeypatch.setattr(linear_fit, "ITERATIONS", 2)
    monkeypatch.setattr(quick, "FOLDS", 2)
    monkeypatch.setattr(glen, "WIDTH", 8)
    numbers = count()

    def on_gpu(job, progress=silent):
        with TorchOnGpu():
            run_job(job, folder := tmp_path / f"model {next(numbers)}", progress)
        assert (Manifest.load(folder).trained_on, fallbacks) == ("cuda", [])
        return folder

    return on_gpu


def taught(project, options):
    """A job with marked words, a seed and a partial answer."""
    job, (refund,) = snapshot(project, options), ids_of(project, "Billing/Refund")
    return replace(
        job,
        words=[TaughtWord(refund, "money", True), TaughtWord(refund, "the order", False)],
        seeds=[Example("repay my money", [refund])],
        examples=[replace(job.examples[0], is_partial=True), *job.examples[1:]],
    )


def test_the_simulation_refuses_what_cuda_does():
    with TorchOnGpu():
        here, there, rows = torch.ones(2), torch.ones(2).to("cuda"), torch.tensor([0])
        layer = torch.nn.Linear(2, 2).to("cuda")
        assert (layer(there * here.sum())[rows].device.type, there.cpu().numpy().tolist()) == ("cuda", [1, 1])
        for mixed in (
            lambda: here + there[:],
            lambda: here * there.sum(),
            lambda: layer(here),
            lambda: layer.cpu()(there),
            lambda: here[rows.to("cuda")],
            lambda: torch.stack([here.sum(), there.sum()]),
        ):
            with pytest.raises(RuntimeError, match="same device"):
                mixed()
        with pytest.raises(TypeError, match="numpy"):
            there.numpy()


def test_quick_lguided_and_learning_on_from_it(new_project, train, monkeypatch):
    project, head = new_project(single_label=True), "lguided"
    # Answers of one label among documents of five, so that the prior is corrected.
    add(project, messages(60)[::5] + messages(90, seed=1, labelled=False))
    job = taught(project, TrainOptions(head))
    outputs = Manifest.load(folder := train(job)).outputs
    base = Base(str(folder), 12, len(outputs), [BaseOutput(*each, True) for each in enumerate(outputs)], 0.5, True)
    add(project, messages(10, seed=2))
    monkeypatch.setattr(linear_fit, "_MOST_FOR_THE_DUAL", 0)
    assert Manifest.load(train(replace(taught(project, TrainOptions(head)), base=base))).examples == 12 + 22


def test_quick_glen_from_names_alone_and_cross_validated(project, train, monkeypatch):
    skip_export(monkeypatch)
    monkeypatch.setattr(quick, "CROSS_VALIDATION_FOLDS", 2)
    monkeypatch.setattr(quick, "_CURVE_PARTS", (2,))
    monkeypatch.setattr(quick, "_FEWEST_FOR_A_CURVE", 10)
    add(project, messages(20))
    train(replace(taught(project, TrainOptions()), examples=[]))
    steps = []
    train(taught(project, TrainOptions(cross_validated=True)), steps.append)
    assert "Trying fewer examples" in {step.stage for step in steps}


def test_quick_glen_with_clauses_and_a_context(project, train, monkeypatch):
    skip_export(monkeypatch)
    monkeypatch.setattr(feature_choice, "_choose_views", lambda *_: [View(POOLED), View(APART)])
    monkeypatch.setattr(feature_choice._Trial, "gain_from_context", lambda _: 1)
    add(
        project,
        [row | {"text": f"{row['text']} it was late", "meta": {"asked": row["id"][-1]}} for row in messages(12)],
    )
    project.context_columns = ["asked"]
    assert Manifest.load(train(taught(project, TrainOptions()))).context_columns == ["asked"]


@pytest.mark.parametrize(
    "options",
    [TrainOptions(head, recipe, epochs=2) for head in VARIANTS for recipe in ("deep", "paper")],
    ids=lambda options: f"{options.recipe}-{options.head}",
)
def test_a_long_run_that_is_stopped_and_resumed(
    new_project, transformer_folder, converted_folder, train, monkeypatch, options
):
    skip_export(monkeypatch)
    monkeypatch.setattr(epochs, "_REPORT_SECONDS", -1)
    monkeypatch.setattr(epochs, "_STEPS_AN_AVERAGE", 1)
    project = new_project(encoder=str(transformer_folder), single_label=options.head == "lguided")
    add(project, messages(12))
    job, steps = taught(project, options), []

    def stop(step):
        if step.loss is not None:
            raise Cancelled

    with pytest.raises(Cancelled):
        train(job, stop)
    train(job, steps.append)
    assert [step.done for step in steps if step.loss is not None] == [2]


@pytest.mark.parametrize("variant", [each for own in VARIANTS.values() for each in own if each != "transformer-1"])
def test_the_papers_variants(new_project, transformer_folder, train, monkeypatch, variant):
    skip_export(monkeypatch)
    project = new_project(encoder=str(transformer_folder))
    add(project, messages(12))
    assert Manifest.load(train(snapshot(project, TrainOptions(None, "paper", variant=variant, epochs=1)))).variant
