"""What a report is made of, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1  # 0 is the title
    starts_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""  # a few bold words before it
    is_note: bool = False


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    depths: Sequence[int] = ()  # by which each row's name is indented
    text_columns: int = 1  # so many come before the figures


@dataclass(frozen=True)
class Chart:
    figure: "Figure"
    description: str  # for those who cannot see it


@dataclass(frozen=True)
class Quote:
    text: str
    source: str


Block = Heading | Paragraph | Table | Chart | Quote
