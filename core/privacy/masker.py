"""Putting a placeholder in the place of each name, address and number in a text."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from rubricator.core.domain.words import WORD
from rubricator.core.privacy.columns import heads_contact_details
from rubricator.core.privacy.details import Detail, DetailKind, find_details
from rubricator.core.privacy.lexicon import folded
from rubricator.core.privacy.person_names import NameFinder, name_parts

_LONGEST_CATEGORY = 5  # words


@dataclass(frozen=True)
class Masker:
    names: NameFinder
    name_columns: Collection[str] = ()

    def masks_whole(self, column: str) -> bool:
        return column in self.name_columns or heads_contact_details(column)

    def details(self, text: str, cells: Mapping[str, Any] | None = None) -> list[Detail]:
        """In order, and none overlaps another. `cells` are those of the text's row."""
        own = name_parts(str(cell) for name in self.name_columns if (cell := (cells or {}).get(name)))
        return joined([*find_details(text), *self.names.find(text, own)])

    def mask(self, text: str, cells: Mapping[str, Any] | None = None) -> str:
        return masked(text, self.details(text, cells))

    def mask_category(self, value: str) -> str:
        """One of a column's recurring values, which may be capitalised for no reason, or be a product's number."""
        return self.mask(value) if is_prose(value) else mask_details(value, numbers=False)

    def mask_words(self, phrase: str, texts: Iterable[str]) -> str:
        """A name is hard to tell out of its sentence, so a word is masked if any of those texts would mask it."""
        kinds = {
            folded(word): kind
            for text in texts
            for start, end, kind in self.details(text)
            for word in WORD.findall(text[start:end])
        }
        found = [
            Detail(*word.span(), kinds[folded(word[0])]) for word in WORD.finditer(phrase) if folded(word[0]) in kinds
        ]
        return masked(phrase, joined([*found, *self.details(phrase)]))


def is_prose(cell: str) -> bool:
    return len(cell.split()) > _LONGEST_CATEGORY


def mask_details(text: str, *, numbers: bool = True) -> str:
    """For a cell that is no prose, in which a capital letter is no sign of a name. Its number may be a product's."""
    return masked(text, joined(each for each in find_details(text) if numbers or each.kind is not DetailKind.NUMBER))


def joined(details: Iterable[Detail]) -> list[Detail]:
    """Those that overlap become one, of the kind that comes first in `DetailKind`."""
    made: list[Detail] = []
    for each in sorted(details):
        if made and each.start < made[-1].end:
            kind = min(made[-1].kind, each.kind, key=list(DetailKind).index)
            made[-1] = Detail(made[-1].start, max(made[-1].end, each.end), kind)
        else:
            made.append(each)
    return made


def masked(text: str, details: Iterable[Detail]) -> str:
    parts, place = list[str](), 0
    for start, end, kind in details:
        parts += [text[place:start], kind]
        place = end
    return "".join(parts) + text[place:]
