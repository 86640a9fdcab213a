"""Interrupting a request to the real trainer."""

import subprocess
import threading
from itertools import count

import pytest
from corpus import add, messages

from rubricator.core.inference import trainer_process
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import Cancelled
from rubricator.core.util.progress import silent


@pytest.fixture
def real(trainer_pool):
    with trainer_pool.lend() as lent:
        lent.describe(silent)
        yield lent


def interrupt(patch, trainer, method, when):
    """Ctrl+C comes just as the method has done its work, once, so its result is lost."""
    original, hits = getattr(trainer, method), count()

    def interrupted(*arguments):
        result = original(*arguments)
        if when(result) and not next(hits):
            raise KeyboardInterrupt
        return result

    patch.setattr(trainer, method, interrupted)


@pytest.mark.parametrize(
    "when", [lambda message: message.get("step"), lambda message: "done" in message], ids=["midway", "at the reply"]
)
def test_after_an_interrupt_the_same_trainer_answers_the_next_request(project, real, monkeypatch, when):
    pid, steps = real.pid, count()
    interrupt(monkeypatch, real, "_receive", lambda message: when(message) and (next(steps) or "done" in message))
    with pytest.raises(KeyboardInterrupt):
        retrain(project, real)
    assert real.describe(silent)[1] is not None
    assert (real.pid, project.models.all(), list(project.models_folder.iterdir())) == (pid, [], [])


@pytest.fixture
def stand_in(monkeypatch):
    """A trainer without torch, which starts at once. It names each request in its reply, and is deaf to a cancel."""
    script = """if True:
        import sys
        for line in sys.stdin:
            if "cancel" not in line:
                print('{"step": {"stage": "a"}}', line.strip(), sep="\\n", flush=True)
    """
    real_popen = subprocess.Popen
    monkeypatch.setattr(
        trainer_process.subprocess, "Popen", lambda command, **rest: real_popen([command[0], "-c", script], **rest)
    )
    with trainer_process.TrainerProcess() as trainer:
        yield trainer


@pytest.mark.parametrize("moment", ["starting", "sending", "cancelling"])
def test_a_trainer_that_has_not_confirmed_a_cancel_is_replaced(stand_in, monkeypatch, moment):
    def stop(step):
        if step.stage == "a":
            raise KeyboardInterrupt

    def stop_at_once(*_):
        raise KeyboardInterrupt

    sent = count()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        if moment == "starting":
            patch.setattr(threading.Thread, "start", stop_at_once)
        else:
            interrupt(patch, stand_in, "_send", lambda _: next(sent) == (moment == "cancelling"))
        stand_in._request({"request": 1}, stop)
    assert stand_in._process is None or moment == "starting"
    assert stand_in._request({"request": 2}, silent) == {"request": 2}


def test_a_long_run_gets_the_time_for_its_checkpoint_even_if_the_window_closes(project, real, monkeypatch):
    monkeypatch.setattr(trainer_process, "_CANCEL_SECONDS", -1)  # as if a step took longer than a quick run is given
    add(project, messages(30))
    closing, send = threading.Thread(target=real.close), real._send

    def close_while_cancelling(message):
        if "cancel" in message:
            closing.start()
            closing.join(0.1)
        send(message)

    def stop(step):
        if step.stage.startswith("Checking"):
            raise Cancelled

    monkeypatch.setattr(real, "_send", close_while_cancelling)
    with pytest.raises(Cancelled):
        retrain(project, real, TrainOptions(recipe="paper", epochs=1000), stop)
    closing.join()
    assert len(list(project.cache_folder.glob("checkpoint/*.safetensors"))) == 1
