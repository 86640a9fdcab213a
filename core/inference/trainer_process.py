"""The trainer's process, as its parent sees it.

The parent writes `{"train": FOLDER, "low_priority": BOOL}` or
`{"convert": FOLDER, "to": FOLDER, "entailment": BOOL}`.
The trainer answers with any number of `{"step": ...}` and `{"fallback": REASON}`, and then `{"done": true}` or
`{"error": MESSAGE, "remedy": REMEDY}`. It answers `{"describe": true}` with `{"cuda": VERSION, "problem": CLAUSE}`, and
`{"cancel": true}` with `{"cancelled": true}` once it is idle. It exits when its stdin closes.
"""

import contextlib
import json
import logging
import os
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Self

from rubricator.core.util import gpu
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.priority import let_the_window_go_first
from rubricator.core.util.progress import Progress, Step

# Threads that spin while they wait for each other make a retrain many times slower when other programs are busy.
_BRIEF_SPINNING = {"OMP_WAIT_POLICY": "PASSIVE", "GOMP_SPINCOUNT": "10000"}
_POLL_SECONDS = 0.1
_CANCEL_SECONDS = 4.0
_CHECKPOINT_SECONDS = 120.0  # for a large encoder to finish a step on a CPU, and to write gigabytes
_STARTING = Step("Starting the trainer")
_log = logging.getLogger(__name__)


class TrainerProcess:
    """Stays warm between jobs, since importing torch takes seconds. One thread at a time may use it."""

    def __init__(self, *, is_beside_window: bool = False) -> None:
        self._is_beside_window = is_beside_window
        self._process: subprocess.Popen[str] | None = None
        self._messages: queue.SimpleQueue[str | None] = queue.SimpleQueue()  # no interrupt leaves it locked
        self._last_words: deque[str | None] = deque(maxlen=5)
        self._readers: list[threading.Thread] = []
        self._is_idle = False  # it owes no reply, so the next one belongs to the next request
        self._cancelling = threading.RLock()

    def start(self) -> None:
        if self._is_idle and self._is_running():
            return
        self.close()
        self._messages, self._readers = queue.SimpleQueue(), []
        self._last_words.clear()
        # Without -P, a rubricator folder in the working directory could win.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "rubricator.trainer"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env=_BRIEF_SPINNING | dict(os.environ),
        )
        if self._is_beside_window:
            let_the_window_go_first(self._process.pid)
        streams = [(self._process.stdout, self._messages.put), (self._process.stderr, self._last_words.append)]
        for stream in streams:
            (reader := threading.Thread(target=_forward, args=stream, daemon=True)).start()
            self._readers.append(reader)
        self._is_idle = True

    def run(self, job_folder: Path, progress: Progress, *, low_priority: bool = False, is_long: bool = False) -> None:
        """Returns when the job's model is written. `progress` is called often, even while the trainer is silent.

        A long run that is stopped gets the time to write its checkpoint, unless it is interrupted again.
        """
        self._request({"train": str(job_folder), "low_priority": low_priority}, progress, is_long)

    def convert(self, weights: Path, target: Path, progress: Progress, *, entailment: bool = False) -> None:
        """Writes a pretrained encoder, or an entailment model, as ONNX."""
        self._request({"convert": str(weights), "to": str(target), "entailment": entailment}, progress)

    def describe(self, progress: Progress) -> tuple[str | None, str]:
        """The version of CUDA that torch was built for, and why torch cannot use a GPU, if it cannot."""
        answer = self._request({"describe": True}, progress)
        return answer["cuda"], answer["problem"]

    def _request(self, request: dict[str, Any], progress: Progress, is_long: bool = False) -> dict[str, Any]:
        self.start()
        step, self._is_idle = _STARTING, False
        try:
            self._send(request)
            while "step" in (message := self._receive()):
                step = Step(**message["step"]) if message["step"] else replace(step, loss=None)
                progress(step)
        except BaseException:
            self._cancel(0.0 if step == _STARTING else _CHECKPOINT_SECONDS if is_long else _CANCEL_SECONDS)
            raise
        self._is_idle = True
        if "error" in message:
            raise RubricatorError(message["error"], remedy=message.get("remedy"))
        return message

    def close(self) -> None:
        with self._cancelling:  # another thread may be waiting for a checkpoint
            process, self._process, self._is_idle = self._process, None, False
        if process:
            process.kill()  # it writes only drafts, so there is nothing to wait for
            process.wait()
            for reader in self._readers:
                reader.join()
            with contextlib.suppress(OSError):
                assert process.stdin
                process.stdin.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _send(self, message: dict[str, Any]) -> None:
        if self._process and self._process.stdin:
            with contextlib.suppress(OSError):  # a dead trainer is noticed when its output ends
                self._process.stdin.write(json.dumps(message) + "\n")
                self._process.stdin.flush()

    def _receive(self) -> dict[str, Any]:
        """After a moment's silence, it gives an empty step."""
        try:
            line = self._messages.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            return {"step": None}
        message: dict[str, Any] = {"error": self._cause_of_death()} if line is None else json.loads(line)
        if "fallback" in message:
            gpu.report_fallback(message["fallback"])
            return {"step": None}
        return message

    def _cancel(self, patience: float) -> None:
        deadline = time.monotonic() + patience
        with self._cancelling:
            try:
                self._send({"cancel": True})
                while not self._is_idle and self._is_running():
                    self._is_idle = "cancelled" in self._receive()
                    if time.monotonic() > deadline:
                        break
            finally:
                if not self._is_idle:
                    self.close()

    def _is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def _cause_of_death(self) -> str:
        assert self._process
        code = self._process.wait()
        self.close()
        _log.error("The trainer stopped with exit code %d", code)
        said = [line.strip() for line in self._last_words if line and line.strip()]
        cause = f"it was killed by signal {-code}, perhaps for lack of memory" if code < 0 else f"exit code {code}"
        if code > 0 and said:
            cause = said[-1][:300]
        return f"The trainer stopped unexpectedly ({cause}). The project is as it was; train again."


def _forward(stream: IO[str], deliver: Callable[[str | None], None]) -> None:
    with stream:
        for line in stream:
            deliver(line)
    deliver(None)
