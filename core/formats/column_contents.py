"""What a column seems to hold, judged by its first values: prose, ids, or names of classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_ROWS = 200
_CHARACTERS = 500  # of each value
# In scripts that are written without spaces, two characters count as a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|(?<!\S)[\"'(¿¡]?[^\W\d_][^\s\d@/\\=_]*(?!\S)")
_LIST_SIGN = re.compile(r"[;,|]")
_ID = re.compile(r"\S{1,300}|[^;\s]+(?: [^;\s]+){1,5}")
_PROSE_WORDS = 3
_DISTINCT_IDS = 0.95  # the share that must be distinct; a rare slip leaves them ids

Sample = Sequence[dict[str, Any]]


@dataclass(frozen=True)
class Contents:
    filled: int
    words: int
    distinct: int
    repeats: bool  # it has far fewer different values than another column
    is_list: bool  # of authors, say, or keywords

    @property
    def is_prose(self) -> bool:
        return self.words >= _PROSE_WORDS * self.filled > 0 and not self.repeats and not self.is_list

    @property
    def is_unlike_text(self) -> bool:
        """It is empty, or holds codes, or the same few values again and again."""
        return 2 * self.words <= self.filled or self.distinct == 1 < self.filled or 10 * self.distinct <= self.filled

    @property
    def names_classes(self) -> bool:
        return 1 < self.distinct <= self.filled / 3 and 0.9 * self.filled <= self.words <= 5 * self.filled


def contents_of(names: Sequence[str], sample: Sample) -> dict[str, Contents]:
    values = {name: [cell[:_CHARACTERS] for cell in _filled(name, sample[:_ROWS])] for name in names}
    most_distinct = max((len(set(cells)) for cells in values.values()), default=0)

    def contents(cells: list[str]) -> Contents:
        written = "\n".join(cell for cell in cells if not cell.startswith('{"'))
        words, distinct = len(_WORD.findall(written)), len(set(cells))
        repeats = 2 * distinct <= min(len(cells), most_distinct)
        return Contents(len(cells), words, distinct, repeats, words < 3 * len(_LIST_SIGN.findall(written)))

    return {name: contents(cells) for name, cells in values.items()}


def holds_ids(name: str, text_columns: Sequence[str], sample: Sample) -> bool:
    """An id may recur with the same text, as it does where each label has a row."""
    ids = _filled(name, sample)
    documents = {
        tuple(str(cells.get(each)) for each in (name, *text_columns)) for cells in sample if _filled(name, [cells])
    }
    are_distinct = len(set(ids)) >= _DISTINCT_IDS * len(documents)
    return bool(ids) and are_distinct and sum(bool(_ID.fullmatch(each)) for each in ids) > len(ids) / 2


def _filled(name: str, sample: Sample) -> list[str]:
    cells = (cell for each in sample if isinstance(cell := each.get(name), str | int | float))
    return [text for cell in cells if (text := str(cell).strip())]
