"""Ctrl+C at a safe moment. Python raises it between any two instructions, even in the middle of a rollback."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rubricator.core.util.progress import Progress, Step


@contextmanager
def interruptible_at_steps(progress: Progress) -> Iterator[Progress]:
    """An interrupt is raised by the next step that the work reports. After its last step, the work finishes."""
    received: list[int] = []

    def step(made: Step) -> None:
        if received:
            received.clear()
            raise KeyboardInterrupt
        progress(made)

    is_main = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM)
    deferred = [each for each in signals if is_main and signal.getsignal(each) is signal.default_int_handler]
    try:
        for each in deferred:
            signal.signal(each, lambda number, _frame: received.append(number))
        yield step
    finally:
        for each in deferred:
            signal.signal(each, signal.default_int_handler)
