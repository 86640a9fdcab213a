"""Background threads give way to the window.

Painting calls Python hundreds of times, and each call has to wait for a busy thread to hand the interpreter back. So
between the steps of their work, threads wait while the GUI thread runs a command, takes a result or paints.
"""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LONGEST_WAIT = 0.1  # seconds, so that work goes on however busy the window is
_LINGER = 0.003  # a command is followed by its painting
_NAP = 0.012  # a thread that looked more often would interrupt what it waits for

_busy_until = 0.0
_is_moving_on = False
_deferred: dict[Callable[[], object], None] = {}


def switch_threads_often() -> None:
    """For the moments within a step. The usual interval is 5 ms."""
    sys.setswitchinterval(0.0002)


@contextmanager
def gui_priority() -> Iterator[None]:
    global _busy_until
    before, _busy_until = _busy_until, math.inf
    try:
        yield
        while _deferred and before != math.inf:
            _deferred.pop(call := next(iter(_deferred)))
            call()
    finally:
        _busy_until = max(before, time.monotonic() + _LINGER)


@contextmanager
def moving_on() -> Iterator[None]:
    """Around a command that shows another document. Whatever can wait lets that be painted first."""
    global _is_moving_on
    _is_moving_on = True
    try:
        yield
    finally:
        _is_moving_on = False


def is_moving_on() -> bool:
    return _is_moving_on


def is_gui_busy() -> bool:
    return _busy_until == math.inf


def once_at_the_end(call: Callable[[], object]) -> None:
    """Of the command or the result that the GUI thread is busy with, however often that asks for it. Or else now."""
    if is_gui_busy():
        _deferred[call] = None
    else:
        call()


def yield_to_gui() -> None:
    latest = time.monotonic() + _LONGEST_WAIT
    while time.monotonic() < min(_busy_until, latest):
        time.sleep(_NAP)
