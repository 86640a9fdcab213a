"""How long work reports on itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    stage: str
    done: int = 0
    total: int = 0  # 0 while the length of the work is unknown
    loss: float | None = None
    unit: str = ""  # "B" when done and total count bytes


# The callback may raise `Cancelled`.
Progress = Callable[[Step], None]


def silent(step: Step) -> None:
    """The progress callback of callers that show nothing."""


def in_steps(values: Sequence[T], stage: str, progress: Progress, size: int = 500) -> Iterator[Sequence[T]]:
    """That many at a time, with a report before each piece."""
    for done in range(0, len(values), size):
        progress(Step(stage, done, len(values)))
        yield values[done : done + size]
