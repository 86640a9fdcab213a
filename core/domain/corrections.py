"""Telling a text that was corrected from another in its place."""

_ALIKE = 60  # percent
COMPARED_CHARACTERS = 5000


def is_correction(earlier: str, later: str) -> bool:
    """Then the answers to the earlier text still hold."""
    from rapidfuzz.fuzz import ratio

    return ratio(*(text[:COMPARED_CHARACTERS].casefold() for text in (earlier, later))) >= _ALIKE
