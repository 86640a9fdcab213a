"""What a person can say about how a file is read, and which columns were chosen."""

from dataclasses import dataclass
from enum import StrEnum

from rubricator.core.formats.headings import PLAIN_NAMES, column_key


class LabelLayout(StrEnum):
    """Of the label columns."""

    CELLS = "cells"  # each holds labels
    LEVELS = "levels"  # together they hold one path
    FLAGS = "flags"  # each is a label, and holds a yes or a no
    PAIR = "pair"  # one names a label, and the other says whether it applies


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the importer; `label_columns=()` and `id_column=""` say that there is no such column."""

    text_columns: tuple[str, ...] | None = None
    label_columns: tuple[str, ...] | None = None
    id_column: str | None = None
    label_separator: str | None = None
    encoding: str | None = None
    left_out: tuple[str, ...] = ()  # columns not to keep
    label_layout: str | None = None
    format: str | None = None
    sheet: str | None = None
    delimiter: str | None = None
    header_row: int | None = None  # 0: there is none
    also_expected: tuple[str, ...] = ()  # headings that tell a header from a title
    exact_columns: bool = False  # a named column does not bring those that are headed like it
    question_columns: tuple[str, ...] = ()  # that other questions read. An import adds any such question that is new
    question: str | None = None  # whose labels to read, of a table given back with several questions'

    @property
    def expected_keys(self) -> set[str]:
        return set(map(column_key, (*self.named_columns, *self.also_expected, *PLAIN_NAMES)))

    @property
    def named_columns(self) -> list[str]:
        named = (*(self.text_columns or ()), *(self.label_columns or ()), *self.question_columns, self.id_column)
        return [name for name in named if name]


@dataclass(frozen=True)
class Columns:
    text: tuple[str, ...]  # empty when no column plainly holds it
    labels: tuple[str, ...]
    id: str | None
