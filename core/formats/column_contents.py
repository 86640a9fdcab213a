"""What a column seems to hold, judged by its first values: prose, ids, or names of classes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from math import sqrt
from typing import Any

from rubricator.core.formats.missing_value import MissingValue

_VALUES = 200  # different ones, of each column
_CHARACTERS = 500  # of each value
# In scripts that are written without spaces, two characters count as a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|(?<!\S)[\"'(¿¡]?[^\W\d_][^\s\d@/\\=_]*(?!\S)")
_LIST_SIGN = re.compile(r"[;,|]")
_ID = re.compile(r"\S{1,300}|[^;\s]+(?: [^;\s]+){1,5}")
_PROSE_LENGTH = 2.2  # three words, of which the first has a capital
_NAME_WEIGHT = 0.25
_DISTINCT_IDS = 0.95  # the share that must be distinct; a rare slip leaves them ids

Sample = Sequence[dict[str, Any]]


@dataclass(frozen=True)
class Contents:
    """Words are counted in the different values, so that blanks and stock answers neither help nor harm.

    In `length` and `vocabulary`, a word counts for little if it is capitalised like a name, or is in nearly every
    value, like the words of a time stamp or a form letter.
    """

    filled: int
    distinct: int
    words: float  # in a value
    length: float  # of a value
    vocabulary: float
    repeats: bool  # its values, or the items in them, come from a fixed list
    is_list: bool  # of authors, say, or keywords

    @property
    def is_prose(self) -> bool:
        return self.length >= _PROSE_LENGTH and not self.repeats and not self.is_list

    @property
    def names_classes(self) -> bool:
        return 1 < self.distinct <= self.filled / 3 and 0.9 <= self.words <= 5


def contents_of(names: Sequence[str], sample: Sample) -> dict[str, Contents]:
    values = {name: Counter(cell[:_CHARACTERS] for cell in filled_values(name, sample)) for name in names}
    rows = len({tuple(str(cells.get(name))[:_CHARACTERS] for name in names) for cells in sample})
    return {name: _contents(counts, rows) for name, counts in values.items()}


def holds_ids(name: str, text_columns: Sequence[str], sample: Sample) -> bool:
    """An id may recur with the same text, as it does where each label has a row."""
    ids = filled_values(name, sample)
    rows = (cells for cells in sample if filled_values(name, [cells]))
    documents = {tuple(str(cells.get(each)) for each in (name, *text_columns)) for cells in rows}
    are_distinct = len(set(ids)) >= _DISTINCT_IDS * len(documents)
    return bool(ids) and are_distinct and sum(bool(_ID.fullmatch(each)) for each in ids) > len(ids) / 2


def filled_values(name: str, sample: Sample) -> list[str]:
    cells = (cell for each in sample if isinstance(cell := each.get(name), str | int | float))
    return [text for cell in cells if not isinstance(cell, MissingValue) and (text := str(cell).strip())]


def _contents(counts: Counter[str], different_rows: int) -> Contents:
    values = ["" if value.startswith('{"') else value for value in islice(counts, _VALUES)]
    split = [_WORD.findall(value) for value in values]
    uses = Counter(word for words in split for word in words)
    spread = Counter(word for words in split for word in set(words))
    nearly_all = max(3, 0.9 * len(values))
    weights = {word: _NAME_WEIGHT if word.istitle() or spread[word] >= nearly_all else 1 for word in uses}
    return Contents(
        filled=counts.total(),
        distinct=len(counts),
        words=uses.total() / (len(values) or 1),
        length=sum(weights[word] * count for word, count in uses.items()) / (len(values) or 1),
        vocabulary=sum(weights.values()) * sqrt(len(counts) / (len(values) or 1)),  # by Heaps' law, for all the values
        repeats=_repeats(counts, different_rows),
        is_list=uses.total() < 3 * sum(len(_LIST_SIGN.findall(value)) for value in values),
    )


def _repeats(counts: Counter[str], different_rows: int) -> bool:
    """However common its stock answers are, free text has mostly values that occur once. A list of choices has few."""
    items = Counter[str]()
    for value, count in counts.items():
        for item in _LIST_SIGN.split(value):
            items[item.strip()] += count
    once = sum(count == 1 for count in items.values())
    has_few = 2 * min(len(items), len(counts)) <= min(items.total(), different_rows)  # and not just in repeated rows
    return bool(items) and has_few and 2 * once < len(items)
