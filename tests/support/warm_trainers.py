"""Tests, windows and commands borrow trainers that earlier tests started, since importing torch takes seconds."""

import os
from contextlib import contextmanager
from functools import partial, partialmethod

import pytest
from shared_models import SharedModels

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


class _Trainer(TrainerProcess):
    @property
    def pid(self):
        return self._process.pid if self._process else None


class _Pool:
    def __init__(self):
        self.idle, self.usual = [_Trainer()], _environment()
        self.shared_models = None  # for a test that may have them

    def is_environment_usual(self):
        return _environment() == self.usual

    @contextmanager
    def lend(self):
        try:
            trainer = self.idle.pop()
        except IndexError:
            trainer = _Trainer()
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

    def run(self, job_folder, progress, **options):
        train = partial(self._request, "run", job_folder, **options)
        if shared := self._pool.shared_models:
            shared.run(job_folder, progress, train)
        else:
            train(progress)

    start = partialmethod(_request, "start")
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


@pytest.fixture(scope="session", autouse=True)
def trainer_pool(own_cache, forked_trainers):
    """A test that changes the environment gets a trainer of its own, which sees the change."""
    pool = _Pool()
    with pytest.MonkeyPatch.context() as patch:
        for module in BORROWERS:
            patch.setattr(
                f"rubricator.{module}.TrainerProcess",
                lambda **how: _Borrower(pool) if pool.is_environment_usual() else _Trainer(**how),
            )
        yield pool
    for trainer in pool.idle:
        trainer.close()


@pytest.fixture(scope="session")
def trainer(trainer_pool):
    return _Borrower(trainer_pool)


@pytest.fixture(autouse=True)
def warm_trainers(trainer_pool, shared_folder, encoder_folder, request):
    trainer_pool.usual = _environment()
    if not request.node.get_closest_marker("really_trains"):
        trainer_pool.shared_models = SharedModels(shared_folder, encoder_folder)
    yield
    trainer_pool.shared_models = None
