"""On Linux, a new trainer is forked from a process that has imported torch, which saves seconds at each start.

It is a process of its own, with the environment that it was given, and it runs the trainer's real loop.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
import quicker_export  # noqa: F401 (a fork imports this module, and so has these two as well)
import shared_sessions  # noqa: F401

_IMPORTED = ["rubricator.trainer.jobs", "torch._dynamo", "pytest"]  # torch's first optimiser imports the second


def _serve(streams, environment):
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    os.environ.clear()
    os.environ.update(environment)
    runpy.run_module("rubricator.trainer", run_name="__main__")


class _Forked:
    """As much of `subprocess.Popen` as `TrainerProcess` uses."""

    def __init__(self, env, encoding, errors, **_):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_IMPORTED)
        (its_in, to_in), (from_out, its_out), (from_err, its_err) = (context.Pipe(duplex=False) for _ in range(3))
        self._process = context.Process(target=_serve, args=([its_in, its_out, its_err], env), daemon=True)
        with its_in, its_out, its_err, to_in, from_out, from_err:
            with _turn:
                self._process.start()
            self.stdin, self.stdout, self.stderr = (
                os.fdopen(os.dup(end.fileno()), mode, encoding=encoding, errors=errors)
                for end, mode in ((to_in, "w"), (from_out, "r"), (from_err, "r"))
            )
        self.pid, self.kill = self._process.pid, self._process.kill

    def poll(self):
        with _turn:
            return self._process.exitcode

    def wait(self):
        with _turn:
            self._process.join()
        return self.poll()


_turn = threading.Lock()  # an exit code can be read only once, and starting a process reads the others'


@pytest.fixture(scope="session", autouse=True)
def forked_trainers():
    """A test that changes `PYTHONPATH` gets a new interpreter, since no other would heed it."""
    usual = os.environ.get("PYTHONPATH")

    def start(command, **options):
        is_usual = options["env"].get("PYTHONPATH") == usual
        return _Forked(**options) if is_usual else subprocess.Popen(command, **options)

    with pytest.MonkeyPatch.context() as patch:
        if sys.platform == "linux":
            forking = SimpleNamespace(**vars(subprocess) | {"Popen": start})
            patch.setattr("rubricator.core.inference.trainer_process.subprocess", forking)
        yield
