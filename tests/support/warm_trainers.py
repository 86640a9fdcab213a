"""The window and the commands borrow trainers that earlier tests started, since importing torch takes seconds."""

import os
import threading

import pytest

from rubricator.core.trainer_process import TrainerProcess

BORROWERS = ("session.training_controller", "session.insight_runner", "cli.finishing", "cli.insight", "cli.models")


def _environment():
    return {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}


class _Borrowed:
    def __init__(self, idle):
        self._idle, self._running = idle, threading.Lock()
        self._trainer = idle.pop() if idle else TrainerProcess()

    def __getattr__(self, name):
        return getattr(self._trainer, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def run(self, *arguments, **options):
        with self._running:
            self._trainer.run(*arguments, **options)

    def close(self):
        if self._running.acquire(blocking=False):
            self._idle.append(self._trainer)
        elif self._trainer not in self._idle:
            self._trainer.close()


@pytest.fixture(scope="session")
def idle_trainers():
    idle = []
    yield idle
    for trainer in idle:
        trainer.close()


@pytest.fixture(autouse=True)
def warm_trainers(idle_trainers, monkeypatch):
    """A test that changes the environment gets a trainer of its own, which sees the change."""
    usual = _environment()
    for module in BORROWERS:
        monkeypatch.setattr(
            f"rubricator.app.{module}.TrainerProcess",
            lambda: _Borrowed(idle_trainers) if _environment() == usual else TrainerProcess(),
        )
