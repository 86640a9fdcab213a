"""Numbers as people write them: 1,200 and 1.250,50, with a currency, a unit or a meaning beside them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from rubricator.core.util.progress import Progress, Step, silent
from rubricator.core.values.dates.shapes import numbered

_CURRENCY = r"(?:[a-z]{0,2}\p{Sc}|(?:usd|eur|gbp|chf|cad|aud|inr|jpy|sek|nok|dkk|pln|kr|rs|rp)\.?)"
_NUMBER = regex.compile(
    rf"""\s*[<>≤≥~]?\s*(?P<open>\()?(?P<sign>[-+−–])?\s*(?:{_CURRENCY}\s*)?(?P<sign>[-−–])?
    (?P<digits>\d{{1,3}}(?:[\s'’]\d{{3}})+(?!\d)(?:[.,]\d+)?|\d*(?:[.,]\d+)+|\d+)(?P<exponent>e[-+]?\d+)?
    \s*(?:{_CURRENCY}|%)?(?P<rest>.*)""",
    regex.IGNORECASE | regex.VERBOSE | regex.DOTALL,
)
_UNCLEAR = regex.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = regex.compile(r"\d{1,3}([.,])(?:\d\d\d?\1)*\d{3}(?:(?!\1)[.,](\d+))?")
_SPACING, _MARK = regex.compile(r"[\s'’]"), regex.compile("[.,]")
_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Numbers:
    values: NDArray[np.float64]  # the number that each value begins with, or NaN
    is_whole: NDArray[np.bool_]  # the value is that number and no more
    has_decimal_comma: bool
    note: str  # what was assumed


def read_numbers(cells: Sequence[str], column: str, progress: Progress = silent) -> Numbers:
    """The column's other values say what 1,200 and 1.200 mean. If none does, the comma marks thousands."""
    values, places = numbered(cells)
    numbers, is_whole = np.full(len(values), np.nan), np.zeros(len(values), bool)
    unclear: dict[str, list[int]] = {".": [], ",": []}
    votes = {".": 0, ",": 0, "": 0}  # for the decimal mark
    for place, value in enumerate(values):
        if place % _AT_ONCE == 0:
            progress(Step("Reading numbers", place, len(values)))
        if value.isdecimal():
            numbers[place], is_whole[place] = float(value), True
        elif found := _NUMBER.match(value):
            digits, rest = found["digits"], found["rest"].strip()
            plain, mark, is_all = _plain(digits)
            is_bracketed = bool(found["open"]) and rest == ")"
            is_negative = is_bracketed or found["sign"] not in (None, "+")
            numbers[place] = float(plain + (found["exponent"] or "")) * (-1 if is_negative else 1)
            is_whole[place] = is_all and (is_bracketed or not rest)
            if _UNCLEAR.fullmatch(digits):
                unclear[mark].append(place)
            else:
                votes[mark] += 1
    has_decimal_comma = votes[","] > votes["."]
    grouped = unclear["." if has_decimal_comma else ","]
    numbers[grouped] = (1000 * numbers[grouped]).round(6)
    note = " ".join(
        f"In the numbers of '{column}', such as {values[unclear[mark][0]].strip()}, {meaning}."
        for mark, meaning in ((",", "a comma is taken to mark thousands"), (".", "a point is taken to mark decimals"))
        if unclear[mark] and votes[","] == votes["."]
    )
    is_finite = np.isfinite(numbers)
    return Numbers(
        np.where(is_finite, numbers, np.nan)[places], (is_whole & is_finite)[places], has_decimal_comma, note
    )


def _plain(digits: str) -> tuple[str, str, bool]:
    """As Python writes it; the decimal mark that it shows, if any; and whether that is all of it, unlike in 1.2.10."""
    first, *others = parts = _MARK.split(_SPACING.sub("", digits))
    if len(parts) < 3:
        return ".".join(parts), "" if not others else "," if "," in digits else ".", True
    if grouped := _GROUPED.fullmatch(digits):
        whole = "".join(parts[:-1] if grouped[2] else parts)
        return f"{whole}.{grouped[2] or 0}", "." if grouped[1] == "," else ",", True
    return f"{first}.{others[0]}", "", False
