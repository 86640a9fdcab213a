"""A word that only one or two documents hold may identify a person, so no model and no saved job lists one."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)

FEWEST_HOLDERS = 3  # documents; copies of a text count once
_TELLING_CHARACTERS = 2000  # a sample of the corpus holds only the openings of long texts


def common_among(documents: Iterable[tuple[str, Iterable[T]]]) -> set[T]:
    """Those of the words or tokens that enough documents hold. Each document comes as its text and its words."""
    holders, seen = Counter[T](), set[int]()
    for text, words in documents:
        if (key := hash(text[:_TELLING_CHARACTERS])) not in seen:
            seen.add(key)
            holders.update(set(words))
    return {word for word, count in holders.items() if count >= FEWEST_HOLDERS}
