"""How fast a person is going."""

import time
from collections import deque

_LONGEST_LOOK = 120  # seconds; anything longer was a break
_FEWEST = 3


class Pace:
    def __init__(self) -> None:
        self._last: float | None = None
        self._gaps: deque[tuple[float, int]] = deque(maxlen=20)  # seconds, and the answers given in them

    def answered(self, now: float | None = None, *, count: int = 1) -> None:
        now = time.monotonic() if now is None else now
        if self._last is not None and now - self._last < _LONGEST_LOOK:
            self._gaps.append((now - self._last, count))
        self._last = now

    @property
    def per_minute(self) -> float | None:
        seconds, answers = sum(gap for gap, _ in self._gaps), sum(count for _, count in self._gaps)
        return 60 * answers / max(seconds, 1e-3) if len(self._gaps) >= _FEWEST else None
