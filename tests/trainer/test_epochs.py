import sys

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load, save_file
from worked import LONGER, TEXT, text

from rubricator.core.inference.tokens import TokenBatch
from rubricator.core.training.job import Job
from rubricator.core.training.options import TrainOptions
from rubricator.core.util.errors import Cancelled, RubricatorError
from rubricator.core.util.progress import silent
from rubricator.trainer import epochs, stepping
from rubricator.trainer.checkpoint import Checkpoint
from rubricator.trainer.epochs import Run, Schedule
from rubricator.trainer.paper.glen import PaperGlen
from rubricator.trainer.paper.layers import WordVectors
from rubricator.trainer.stepping import Stepper
from rubricator.trainer.targets import Targets
from rubricator.trainer.token_store import TokenStore, buckets

CPU = torch.device("cpu")
TEXTS = [text([1 + number % 2] * (1 + number % 5), range(1 + number % 5)) for number in range(24)]
YES = torch.eye(2)[torch.arange(24) % 2]
ROWS, HELD_OUT = torch.arange(20), torch.arange(20, 24)


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setattr(stepping, "precision_for", lambda _: torch.float32)


def make_stepper():
    torch.manual_seed(0)
    model = PaperGlen(WordVectors(torch.randn(3, 4)), [0, 1], None)
    targets = Targets(YES, torch.ones_like(YES).bool(), single_label=False)
    return Stepper(model, torch.optim.Adam(model.parameters(), 0.01), TokenStore(TEXTS, CPU), targets, CPU)


def checkpoint_of(folder, name):
    (tokenizer := folder / name).write_text(name)
    return Checkpoint(Job("", TrainOptions(), False, [], [], [], "", str(folder)), HELD_OUT, tokenizer)


def error_of(logits):
    return float((logits.sigmoid() - YES[HELD_OUT]).abs().mean())


def weights(stepper):
    return torch.cat([each.detach().flatten() for each in stepper.model.parameters()])


def test_the_store_gives_the_same_batch_as_padding_does():
    found = TokenStore([LONGER, TEXT, LONGER], CPU).batch(torch.tensor([1, 2]))
    for ours, expected in zip(found, TokenBatch.pad([TEXT, LONGER]), strict=True):
        np.testing.assert_array_equal(ours, expected)


def test_batches_hold_every_row_once_and_are_of_similar_length():
    store = TokenStore(TEXTS, CPU)
    batches = buckets(store.lengths, ROWS, 4, torch.Generator())
    assert sorted(torch.cat(batches).tolist()) == ROWS.tolist()
    assert all(len(set(store.lengths[batch].tolist())) == 1 for batch in batches)


@pytest.mark.parametrize("averages", [False, True])
def test_a_stopped_run_resumes_to_the_same_model(tmp_path, monkeypatch, averages):
    monkeypatch.setattr(epochs, "_STEPS_AN_AVERAGE", 1)
    monkeypatch.setattr(epochs, "_REPORT_SECONDS", -1)
    schedule, checkpoint = (
        Schedule(3, 4, patience=3, seed=1, decay=True, averages=averages),
        checkpoint_of(tmp_path, "job"),
    )
    unbroken, resumed, steps = make_stepper(), make_stepper(), []
    Run(unbroken, schedule, checkpoint_of(tmp_path, "another"), silent).train(ROWS, HELD_OUT, error_of)

    def stop(step):
        if step.loss is not None and step.done == 7:
            raise Cancelled

    with pytest.raises(Cancelled):
        Run(make_stepper(), schedule, checkpoint, stop).train(ROWS, HELD_OUT, error_of)
    Run(resumed, schedule, checkpoint, steps.append).train(ROWS, HELD_OUT, error_of)
    assert [step.done for step in steps if step.loss is not None] == list(range(8, 16))
    assert torch.equal(weights(resumed), weights(unbroken))
    Run(finished := make_stepper(), schedule, checkpoint, pytest.fail).train(ROWS, HELD_OUT, error_of)
    assert torch.equal(weights(finished), weights(unbroken))


DAMAGES = {
    "a wrong shape": lambda tensors, _: tensors.update({"model/words.weight": torch.zeros(9, 9)}),
    "a wrong moment": lambda tensors, _: tensors.update({"optimiser/0/exp_avg": torch.zeros(9)}),
    "a changed weight": lambda tensors, _: tensors["best/words.weight"].add_(1),
    "a strange part": lambda tensors, _: tensors.update({"other": torch.zeros(1)}),
    "no notes": lambda _, notes: notes.clear(),
    "wrong notes": lambda _, notes: notes.update(run="[99, []]"),
}


@pytest.mark.parametrize("damage", [*DAMAGES, "cut short", "another model's"])
def test_a_checkpoint_that_cannot_be_loaded_is_discarded_and_touches_no_weight(tmp_path, damage):
    earlier, fresh, checkpoint = make_stepper(), make_stepper(), checkpoint_of(tmp_path, "job")
    if damage == "another model's":
        earlier.model.words.weight.data = torch.randn(5, 4)
    Run(earlier, Schedule(1, 20, patience=1, seed=0), checkpoint, silent).train(ROWS, HELD_OUT, lambda _: 0)
    (path,) = tmp_path.glob("checkpoint/*.safetensors")
    if damage in DAMAGES:
        with safe_open(path, "pt") as file:
            tensors, notes = load(path.read_bytes()), file.metadata()
        DAMAGES[damage](tensors, notes)
        save_file(tensors, path, notes or None)
    elif damage == "cut short":
        path.write_bytes(path.read_bytes()[:-9])
    assert checkpoint.restore(fresh.model, fresh.optimiser).step == 0
    assert torch.equal(weights(fresh), weights(make_stepper())) and not fresh.optimiser.state and not path.exists()


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    stepper, errors, seen = make_stepper(), iter([5, 1, 2, 3, 0]), []

    def scripted(_logits):
        seen.append(weights(stepper))
        return next(errors)

    Run(stepper, Schedule(9, 4, patience=2, seed=0), checkpoint_of(tmp_path, "job"), silent).train(
        ROWS, HELD_OUT, scripted
    )
    assert len(seen) == 4
    assert torch.equal(weights(stepper), seen[1])


def test_a_run_that_averages_keeps_the_running_mean_of_its_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(epochs, "_STEPS_AN_AVERAGE", 1)
    monkeypatch.setattr(epochs, "_AVERAGED_SHARE", 1)
    monkeypatch.setattr(epochs, "_REPORT_SECONDS", -1)
    stepper, errors, after_steps = make_stepper(), iter([2, 1, 0]), []

    def note(step):
        after_steps.extend([weights(stepper)] if step.loss is not None else [])

    schedule = Schedule(2, 4, patience=2, seed=0, averages=True)
    Run(stepper, schedule, checkpoint_of(tmp_path, "job"), note).train(ROWS, HELD_OUT, lambda _: next(errors))
    torch.testing.assert_close(weights(stepper), torch.stack(after_steps).mean(0))


def test_running_out_of_memory_halves_the_pieces_and_keeps_the_gradient():
    def with_room_for(count):
        def check(_model, inputs):
            if len(inputs[0]) > count:
                raise torch.OutOfMemoryError

        stepper = make_stepper()
        stepper.model.dropout.p = 0
        stepper.model.register_forward_pre_hook(check)
        stepper.step(ROWS)
        return stepper

    roomy, tight = with_room_for(20), with_room_for(6)
    assert tight.piece_size == 5
    torch.testing.assert_close(tight.model.words.weight.grad, roomy.model.words.weight.grad)
    with pytest.raises(torch.OutOfMemoryError):
        with_room_for(0)


def test_a_step_in_mixed_precision_is_close_to_a_plain_one(monkeypatch):
    plain = make_stepper().logits(ROWS)
    monkeypatch.setattr(stepping, "precision_for", lambda _: torch.bfloat16)
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # its LSTM takes bfloat16 only on some processors
    mixed = make_stepper()
    assert 0 < (mixed.logits(ROWS) - plain).abs().max() < 0.05
    assert mixed.step(ROWS).isfinite()


def test_among_processes_only_what_comes_before_the_exchange_is_tried_again(tmp_path, monkeypatch):
    def run_out(*_):
        raise torch.OutOfMemoryError

    def stepped():
        stepper = make_stepper()
        stepper.model.dropout.p = 0
        stepper.model.register_forward_pre_hook(lambda _, inputs: run_out() if len(inputs[0]) > 6 else None)
        stepper.step(ROWS)
        return stepper

    alone = stepped()
    if sys.platform != "win32":
        monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    torch.distributed.init_process_group("gloo", (tmp_path / "store").as_uri(), rank=0, world_size=1)
    try:
        joined = stepped()
        torch.testing.assert_close(joined.model.words.weight.grad, alone.model.words.weight.grad)
        joined.model.words.weight.register_hook(run_out)
        with pytest.raises(RubricatorError, match="Use more processes"):
            joined.step(ROWS[:4])
    finally:
        torch.distributed.destroy_process_group()
