"""Which words of a text are shaded, in what colour, and how strongly."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtGui import QColor

from rubricator.app.settings.theme import theme
from rubricator.core.inference.attribution import Contributions
from rubricator.core.inference.evidence import WordWeight, telling_clause

# Blue and orange differ under every common kind of colour blindness.
FOR, AGAINST = QColor("#3d8ee6"), QColor("#ef8a17")
_MOST_WORDS = 60
_SHARE_OF_WORDS = 0.12  # shading more would hide what stands out
_FEWEST = 3
_CLAUSE_STRENGTH = 0.06
_FAINTEST = 0.04  # of the heaviest word's weight


class Shade(NamedTuple):
    start: int
    end: int
    colour: QColor
    strength: float  # from 0 to 1


def shade_of(colour: QColor, strength: float) -> QColor:
    shade = QColor(colour)
    shade.setAlphaF(theme().shade * math.sqrt(min(1.0, strength)))
    return shade


def standing_out(words: Sequence[WordWeight]) -> list[WordWeight]:
    """Of words that come heaviest first, those worth shading: never one below an even share of the attention."""
    floor = max(sum(word.weight for word in words) / len(words) * 0.999, _FAINTEST * words[0].weight) if words else 0
    return [word for word in words[: _most_shaded(len(words))] if word.weight >= floor and word.weight]


def attention_shades(text: str, words: Sequence[WordWeight], colour: QColor, top: float = 0) -> list[Shade]:
    """`words` come heaviest first, and `top` is as below. The clause that holds most of the attention is tinted too."""
    shades = [
        Shade(word.start, word.end, colour, word.weight / (top or words[0].weight)) for word in standing_out(words)
    ]
    clause = telling_clause(text, words) if shades else None
    return [*shades, *([Shade(*clause, colour, _CLAUSE_STRENGTH)] if clause else [])]


def strongest_weight(found: Contributions) -> float:
    return max((abs(word.weight) for word in found.words), default=0)


def contribution_shades(found: Contributions, top: float = 0) -> list[Shade]:
    """The strongest words for, then those against. `top` is the weight of the strongest shade, if not its own."""
    own = strongest_weight(found)
    return [
        Shade(word.start, word.end, FOR if word.weight > 0 else AGAINST, abs(word.weight) / (top or own))
        for word in found.strongest(_most_shaded(len(found.words)))
        if abs(word.weight) >= _FAINTEST * own
    ]


def _most_shaded(words: int) -> int:
    return min(_MOST_WORDS, _FEWEST + int(_SHARE_OF_WORDS * words))
