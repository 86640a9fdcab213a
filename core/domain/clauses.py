"""Cutting a text into clauses, each of which mostly has one subject."""

import regex

from rubricator.core.domain.words import WORD

_CONTRASTS = "but|however|although|though|whereas|aber|jedoch|obwohl|mais|cependant|pero|aunque|però|maar|mas|но"
_BREAK = regex.compile(
    rf"[.!?…;,]+[\"'”’)]*\s+|[。！？；，\n]\s*|\s[-–—]+\s+|\s(?=(?:{_CONTRASTS})\b)", regex.IGNORECASE
)
_CONTRAST = regex.compile(rf"\b(?:{_CONTRASTS})\b", regex.IGNORECASE)
_FEWEST_WORDS = 2


def clause_starts(text: str) -> list[int]:
    """Where each clause but the first begins. A lone word, such as "However", joins the next clause."""
    starts = [0]
    for found in _BREAK.finditer(text):
        if len(WORD.findall(text, starts[-1], found.end())) >= _FEWEST_WORDS:
            starts.append(found.end())
    return starts[1:] if WORD.search(text, starts[-1]) else starts[1:-1]


def has_contrast(text: str) -> bool:
    return _CONTRAST.search(text) is not None
