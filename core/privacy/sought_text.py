"""A text that a person looks for in order to erase it."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from rubricator.core.util.errors import RubricatorError

_FEWEST_BYTES = 3
_WRITTEN_NUMBER = re.compile(r"\+?[\d\s().-]+")
_FEWEST_DIGITS = 7


def comparable(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def evenly_spaced(text: str) -> str:
    return " ".join(comparable(text).split())


class SoughtText:
    """It is found inside longer words too, in any case and spacing. A long number is found however it is grouped."""

    def __init__(self, text: str) -> None:
        words = comparable(text).split()
        if len("".join(words).encode(errors="replace")) < _FEWEST_BYTES:
            raise RubricatorError("Give a text of at least three characters, since a shorter one is in most rows.")
        digits = re.findall(r"\d", comparable(text))
        is_number = len(digits) >= _FEWEST_DIGITS and _WRITTEN_NUMBER.fullmatch(" ".join(words))
        self._pattern = re.compile(r"[\s().-]{0,2}".join(digits) if is_number else r"\s+".join(map(re.escape, words)))

    def place_in(self, text: str) -> int | None:
        found = self._pattern.search(comparable(text))
        return found.start() if found else None

    def is_in(self, text: str) -> bool:
        return self.place_in(text) is not None

    def is_in_json(self, written: str | None, values: Callable[[Any], Iterable[str]]) -> bool:
        """Among the `values` of that JSON. An escape or a number format such as "000" may hide the text in it."""
        if not written or not ("\\" in written or '"0' in written or self.is_in(written)):
            return False
        return any(map(self.is_in, values(json.loads(written))))
