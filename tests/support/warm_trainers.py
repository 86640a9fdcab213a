"""Tests, windows and commands borrow trainers that earlier tests started, since importing torch takes seconds."""

import os
from contextlib import contextmanager
from functools import partialmethod

import pytest

from rubricator.core.inference.trainer_process import TrainerProcess

BORROWERS = (
    "app.session.training_controller",
    "app.session.insight_runner",
    "app.cli.finishing",
    "app.cli.insight",
    "app.cli.models",
    "core.diagnostics.doctor",
    "core.inference.fetching",
)


def _environment():
    return {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}


class _Pool:
    def __init__(self):
        self.idle, self.usual = [TrainerProcess()], _environment()

    def is_environment_usual(self):
        return _environment() == self.usual

    @contextmanager
    def lend(self):
        try:
            trainer = self.idle.pop()
        except IndexError:
            trainer = TrainerProcess()
        pid = trainer.pid
        try:
            yield trainer
        finally:
            if trainer.pid != pid and not self.is_environment_usual():
                trainer.close()
            self.idle.insert(len(self.idle) if trainer.pid else 0, trainer)


class _Borrower:
    """Passes each request to a real trainer, which it holds for that request alone."""

    def __init__(self, pool):
        self._pool, self._busy = pool, None

    def _request(self, name, *arguments, **options):
        with self._pool.lend() as self._busy:
            try:
                return getattr(self._busy, name)(*arguments, **options)
            finally:
                self._busy = None

    start, run = partialmethod(_request, "start"), partialmethod(_request, "run")
    convert, describe = partialmethod(_request, "convert"), partialmethod(_request, "describe")

    @property
    def pid(self):
        return (self._busy or self._pool.idle[-1]).pid

    def close(self):
        if busy := self._busy:
            busy.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


@pytest.fixture(scope="session")
def trainer_pool(own_cache):
    yield (pool := _Pool())
    for trainer in pool.idle:
        trainer.close()


@pytest.fixture(scope="session")
def trainer(trainer_pool):
    return _Borrower(trainer_pool)


@pytest.fixture(autouse=True)
def warm_trainers(trainer_pool, monkeypatch):
    """A test that changes the environment gets a trainer of its own, which sees the change."""
    trainer_pool.usual = _environment()
    for module in BORROWERS:
        monkeypatch.setattr(
            f"rubricator.{module}.TrainerProcess",
            lambda: _Borrower(trainer_pool) if trainer_pool.is_environment_usual() else TrainerProcess(),
        )
