"""Masking every cell of an export, when the person asks for that."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from rubricator.core.privacy.details import DetailKind
from rubricator.core.privacy.masker import Masker, is_prose, mask_details
from rubricator.core.project import Project
from rubricator.core.redaction.masking import id_masker


class CellMasker:
    def __init__(self, project: Project, masker: Masker) -> None:
        self._masker, self.mask_id = masker, id_masker(project)
        self.text, self.masks_whole = self._masker.mask, self._masker.masks_whole
        self._mask_category = lru_cache(10_000)(self._category)

    def cell(self, column: str, value: Any, row: Mapping[str, Any]) -> Any:
        """A column of names or of contact details is masked whole. In any other, a number or a date stays."""
        if value is None or value == "":
            return value
        if self.masks_whole(column):
            return str(DetailKind.NAME if column in self._masker.name_columns else DetailKind.CELL)
        if isinstance(value, list):
            return [self.cell(column, each, row) for each in value]
        if isinstance(value, dict):
            return {name: self.cell(name, each, row) for name, each in value.items()}
        if not isinstance(value, str):
            return value
        return self.text(value, row) if is_prose(value) else self._mask_category(value)

    def _category(self, value: str) -> str:
        """A short answer to a second question may be only a name, and a category may be capitalised for no reason."""
        names = [each for each in self._masker.details(value) if each.kind is DetailKind.NAME]
        has_name = any(self._masker.names.is_certain(value[start:end]) for start, end, _ in names)
        return self._masker.mask(value) if has_name else mask_details(value)
