"""Which documents a person wants to see, and in what order."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple


class Show(StrEnum):
    ALL = "all"
    UNSEEN = "unseen"
    OPEN = "open"  # unseen, and with no answer by a model
    MACHINE = "machine"
    SKIPPED = "skipped"
    REVIEWED = "reviewed"
    PARTIAL = "partial"  # people have decided some labels, and left others open
    BULK = "bulk"
    NO_LABEL = "no label"  # every label is decided, and none fits
    RANDOM = "random"  # reviewed after being drawn at random
    FLAGGED = "flagged"
    NOTED = "noted"
    DUPLICATES = "duplicates"
    DISPUTED = "disputed"


class Order(StrEnum):
    FILE = "file"
    TEXT = "text"
    STATE = "state"
    LABELS = "labels"
    SUGGESTION = "suggestion"
    CONFIDENCE = "confidence"
    COLUMN = "column"


MODEL_ORDERS = (Order.SUGGESTION, Order.CONFIDENCE)


class Operator(StrEnum):
    CONTAINS = "contains"
    IS = "is"
    BETWEEN = "between"  # two numbers or two dates, both included; either may be left empty


class ColumnFilter(NamedTuple):
    column: str
    comparison: str
    value: str
    upper: str = ""

    @property
    def described(self) -> str:
        if self.comparison != Operator.BETWEEN:
            return f"{self.column} {self.comparison} {self.value or 'empty'}"
        ends = (f"from {self.value}" if self.value else "", f"up to {self.upper}" if self.upper else "")
        return " ".join(filter(None, (self.column, "is", *ends)))


@dataclass(frozen=True)
class Filter:
    """Plain values, so that it can be kept as JSON. A label stands for its descendants, and for machine labels, too."""

    search: str = ""
    show: str = Show.ALL
    label: int | None = None
    suggested: int | None = None
    least_confidence: float = 0.0
    most_confidence: float = 1.0
    column: str | None = None
    value: str = ""
    whole_value: bool = False  # the column equals the value, and does not merely contain it
    like: int | None = None  # a document: only the nearest to it, nearest first unless another order is chosen
    only: tuple[int, ...] | None = None  # documents picked from a plot...
    caption: str = ""  # ...and what they were there
    order: str = Order.FILE
    order_column: str | None = None
    descending: bool = False
    columns: tuple[ColumnFilter, ...] = ()  # all must hold, and so must `column`
    people_only: bool = False  # `label`, and the order by labels, pass over machine labels
    imported: tuple[int, int] | None = None  # the first and last id that an import brought

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(ColumnFilter(*each) for each in self.columns))  # JSON gives lists
        object.__setattr__(self, "imported", self.imported and tuple(self.imported))

    @property
    def column_filters(self) -> tuple[ColumnFilter, ...]:
        if self.column is None or not (self.value or self.whole_value):
            return self.columns
        comparison = Operator.IS if self.whole_value else Operator.CONTAINS
        return ColumnFilter(self.column, comparison, self.value), *self.columns

    def without_model(self) -> "Filter":
        """With nothing left that a model chose or ordered."""
        order = Order.FILE if self.order in MODEL_ORDERS else self.order
        show = Show.ALL if self.show == Show.MACHINE else self.show
        plain = replace(self, show=show, suggested=None, least_confidence=0, most_confidence=1, like=None, order=order)
        return replace(plain, people_only=self.label is not None or order == Order.LABELS)

    @property
    def narrows(self) -> bool:
        unnarrowed = Filter(order=self.order, order_column=self.order_column, descending=self.descending)
        return replace(self, people_only=False) != unnarrowed
