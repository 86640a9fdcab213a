"""What a report is made of, whatever its format."""

import zlib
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


def anchor_of(heading: str) -> str:
    """By which a link finds a heading of the first level."""
    return f"part{zlib.crc32(heading.encode(errors='replace'))}"


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""  # a few bold words before it
    is_note: bool = False
    is_item: bool = False  # of a list


@dataclass(frozen=True)
class Link:
    """A line of the list of contents."""

    heading: str  # of the first level
    about: str


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    depths: Sequence[int] = ()  # by which each row's name is indented
    text_columns: int = 1  # so many come before the figures
    is_lower_better: bool = False  # which swaps the marks' colours


@dataclass(frozen=True)
class Chart:
    figure: "Figure"
    description: str  # for those who cannot see it


@dataclass(frozen=True)
class Quote:
    text: str
    source: str


Block = Heading | Paragraph | Link | Table | Chart | Quote
