"""How fast a person is going."""

import time
from collections import deque

_LONGEST_LOOK = 120  # seconds; anything longer was a break
_FEWEST = 3


class Pace:
    def __init__(self) -> None:
        self._last: float | None = None
        self._gaps: deque[float] = deque(maxlen=20)

    def answered(self, now: float | None = None) -> None:
        now = time.monotonic() if now is None else now
        if self._last is not None and now - self._last < _LONGEST_LOOK:
            self._gaps.append(now - self._last)
        self._last = now

    @property
    def per_minute(self) -> float | None:
        return 60 * len(self._gaps) / max(sum(self._gaps), 1e-3) if len(self._gaps) >= _FEWEST else None
