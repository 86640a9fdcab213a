"""What comparing a file with the project's rows found."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from rubricator.core.util.errors import Remedy, RubricatorError


class TreatAs(StrEnum):
    """What a person may say of a file."""

    NEW = "new"
    UPDATE = "update"


class UnclearFile(RubricatorError):
    def __init__(self, finding: str) -> None:
        self.finding = finding
        super().__init__(
            f"{finding} Nothing was imported. Say whether its rows are new, or an update of the earlier ones.",
            remedy=Remedy.SAY_NEW_OR_UPDATE,
        )


@dataclass
class RowLinks:
    """The arrays have an entry for each row of the file."""

    earlier: NDArray[np.int64]  # the id of the row that it repeats, or 0 if it is new
    may_differ: NDArray[np.bool_]  # from that row, in its text or its cells
    is_other_text: NDArray[np.bool_]  # and not a corrected one, so the earlier document's answers do not hold for it
    earlier_names: list[str]  # of the imports whose rows it repeats
    was_compared: bool = False  # the project had rows before it
    left_out: int = 0  # rows of those imports that it lacks
    keeps_order: bool = True
    copied_texts: int = 0  # long texts of new rows that the project has in other rows

    def without(self, places: Collection[int]) -> "RowLinks":
        kept = np.isin(np.arange(len(self.earlier)), list(places), invert=True)
        earlier, may_differ, is_other_text = self.earlier[kept], self.may_differ[kept], self.is_other_text[kept]
        return replace(self, earlier=earlier, may_differ=may_differ, is_other_text=is_other_text)

    @classmethod
    def none(cls, rows: int) -> "RowLinks":
        return cls(np.zeros(rows, np.int64), np.zeros(rows, bool), np.zeros(rows, bool), [])
