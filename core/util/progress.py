"""How long work reports on itself."""

from collections.abc import Callable
from dataclasses import dataclass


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
