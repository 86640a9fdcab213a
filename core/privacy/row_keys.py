"""The salted hashes by which a row that was erased is known again."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from rubricator.core.formats.record import StoredCells
from rubricator.core.formats.source_layout import SourceLayout, cells_by_name
from rubricator.core.formats.stored_cells import as_written, with_text
from rubricator.core.privacy.columns import heads_names
from rubricator.core.privacy.pseudonyms import pseudonym, salted_hash
from rubricator.core.privacy.sought_text import evenly_spaced

_TELLING_DIGITS = 9  # a phone number or a timestamp has as many, and a day has fewer
_MIDNIGHT = re.compile(r"[ T]0?0:00.*")
_LONGEST_COUNTER = 6


class RowKeys(NamedTuple):
    """In the order in which they are tried. A key is 0 if the row lacks what it is made from."""

    id_and_text: int
    cells: int  # with the text, and without the id and the labels
    text: int
    id: int


@dataclass(frozen=True)
class RowContent:
    id: str
    text: str
    cells: Mapping[str, str]

    @classmethod
    def of_document(cls, external_id: str | None, text: str, meta: Mapping[str, Any]) -> Self:
        return cls(external_id or "", text, dict(zip(meta, meta_values(meta), strict=True)))

    @classmethod
    def of_bare_row(cls, layout: SourceLayout | None, cells: StoredCells | None) -> Self:
        """Of one that has no document."""
        named = {name: with_text(cell, "") for name, cell in cells_by_name(layout, cells).items()}
        text, columns = (layout.text_in(named), layout.columns) if layout else ("", None)
        own_id = as_written(named.pop((columns.id or "") if columns else "id", None)).strip()
        taken = (*columns.text, *columns.labels) if columns else ()
        return cls(own_id, text, {name: as_written(cell) for name, cell in named.items() if name not in taken})

    @property
    def has_telling_id(self) -> bool:
        """And not a number that every month's file may give to another row."""
        return bool(self.id) and not (self.id.isdecimal() and len(self.id) <= _LONGEST_COUNTER)

    @property
    def has_telling_cell(self) -> bool:
        return any(
            "@" in cell
            or sum(map(str.isdigit, _MIDNIGHT.sub("", cell))) >= _TELLING_DIGITS
            or (cell.strip() and heads_names(name))
            for name, cell in self.cells.items()
        )

    def keys(self, salt: str) -> RowKeys:
        """A share may give a pseudonym in place of the id, so the id always counts as its pseudonym."""
        own_id, text = self.id and pseudonym(salt, self.id), evenly_spaced(self.text)
        of_text = salted_hash(salt, "text", text)
        values = sorted(filter(None, (cell.strip() for cell in self.cells.values())))
        return RowKeys(
            salted_hash(salt, "id and text", own_id, str(of_text)) if own_id else 0,
            salted_hash(salt, "cells", str(of_text), *values) if text or values else 0,
            of_text if text else 0,
            salted_hash(salt, "id", own_id) if own_id else 0,
        )


def meta_values(meta: Mapping[str, Any]) -> list[str]:
    return [json.dumps(one, ensure_ascii=False) if isinstance(one, dict) else as_written(one) for one in meta.values()]


def cell_values(cells: StoredCells | None) -> list[str]:
    return [as_written(with_text(cell, "")) for cell in (cells.values() if isinstance(cells, dict) else cells or ())]
