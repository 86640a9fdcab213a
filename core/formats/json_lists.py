"""Which lists of a JSON object hold its documents. Beside its tickets, Zendesk lists their users and groups."""

from collections import Counter
from typing import Any

from rubricator.core.formats.headings import column_key, listed
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.util.errors import Message, Remedy

_ITEMS = 1000  # of each list, by which it is judged
_PROSE_LENGTH = 20
_SHARED_KEYS = 0.6

Lists = dict[str, list[Any]]


class ListChoice:
    """One for a file, so that every page of an export is read alike."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._is_read: dict[str, bool] = {}

    def items(self, lists: Lists) -> list[Any]:
        if lists.keys() - self._is_read.keys():
            self._is_read = self._choose(lists) | self._is_read
        return [item for name, items in lists.items() if self._is_read[name] for item in items]

    @property
    def names(self) -> tuple[str, ...]:
        """Those that are read come first. Empty if no list is left out."""
        in_order = sorted(self._is_read, key=lambda name: not self._is_read[name])
        return () if all(self._is_read.values()) else tuple(in_order)

    def notes(self, file_name: str) -> tuple[str, ...]:
        read, others = ([name for name in self._is_read if self._is_read[name] == each] for each in (True, False))
        said = f"The documents of {file_name} come from {listed(read)}, and not from {listed(others, 10)}."
        return (Message(f"{said} You can name another list as the sheet.", Remedy.NAME_SHEET),) * bool(others)

    def _choose(self, lists: Lists) -> dict[str, bool]:
        """The list with the most prose, and those of its shape, such as `test` beside `train`."""
        named = {name: column_key(name) == column_key(self._options.sheet or "") for name in lists}
        if any(named.values()):
            return named
        keys = {name: {key for item in _objects(items) for key in item} for name, items in lists.items()}
        prose = {name: _prose(items) for name, items in lists.items()}
        asked = set(map(column_key, self._options.text_columns or ()))

        def rank(name: str) -> tuple[bool, bool, int, int]:
            plain = set(map(column_key, keys[name]))
            return bool(plain & asked), "text" in plain, prose[name].total(), len(lists[name])

        main = max(lists, key=rank)
        text_keys = {key for key, _ in prose[main].most_common(1)}

        def is_alike(own: set[str]) -> bool:
            is_nested = own <= keys[main] or keys[main] <= own
            return text_keys <= own and (is_nested or len(own & keys[main]) >= _SHARED_KEYS * len(own | keys[main]))

        return {name: is_alike(keys[name]) for name in lists}


def _objects(items: list[Any]) -> list[dict[str, Any]]:
    return [item for item in items[:_ITEMS] if isinstance(item, dict)]


def _prose(items: list[Any]) -> Counter[str]:
    """How many characters of it each key holds. Names and addresses are none."""
    lengths = Counter[str]()
    for item in _objects(items):
        for key, value in item.items():
            if isinstance(value, str) and (
                value.count(" ") > 2 or (len(value) > _PROSE_LENGTH and not value.isascii())
            ):
                lengths[key] += len(value)
    return lengths
