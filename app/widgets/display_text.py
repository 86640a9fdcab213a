"""A document's text as Qt shows it. Code points become Qt's positions here and nowhere else."""

import re

import numpy as np
import regex

MAX_SHOWN = 100_000

# Qt lays a paragraph out in one go, so a very long one is broken, at a space if there is one.
_LONG_LINE = regex.compile(r"(?:^|(?<=[\r\n])|\G)[^\r\n]{3000}(?:[^\s]{0,100} )?(?=[^\r\n])")
_DROPPED = re.compile("\r(?=\n)|^\ufeff")
# Control characters, and those that a text document would take for its own frame and object markers.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufdd0\ufdd1\ufffc]")


class DisplayText:
    def __init__(self, text: str) -> None:
        self.is_whole = len(text) <= MAX_SHOWN
        text = text[:MAX_SHOWN]
        broken = _LONG_LINE.sub("\\g<0>\n", text)
        self.shown = _UNPRINTABLE.sub(" ", _DROPPED.sub("", broken).replace("\r", "\n"))
        # Qt counts UTF-16 units, so an emoji takes two.
        units = 1 + (np.frombuffer(text.encode("utf-32-le"), "<u4") > 0xFFFF)
        units[[dropped.start() for dropped in _DROPPED.finditer(text)]] = 0
        units[[line.end() - 1 for line in _LONG_LINE.finditer(text)]] += 1
        self._positions = np.concatenate([[0], np.cumsum(units)])

    def position(self, offset: int) -> int:
        return int(self._positions[min(offset, len(self._positions) - 1)])

    def offset(self, position: int) -> int:
        return int(np.searchsorted(self._positions, position, side="right")) - 1
