"""Matching the headings of a table's columns, and quoting them in messages."""

import re
from collections.abc import Sequence

from rubricator.core.formats.text_headings import TEXT_NAMES, TITLE_NAMES, halves

LABEL_NAMES = (
    *("labels", "label", "categories", "category", "classes", "class"),
    *("tags", "tag", "topics", "topic", "intent"),
)
ID_NAMES = ("id", "doc_id", "document_id", "_id", "uuid")
PLAIN_NAMES = TEXT_NAMES + TITLE_NAMES + LABEL_NAMES + ID_NAMES
_CUT = re.compile(r"…|\.\.\.")
_SHOWN_AT_EACH_END = 30  # characters of a long heading


def column_key(name: str) -> str:
    return name.strip().casefold()


def find_column(name: str, available: Sequence[str]) -> str | None:
    """By its heading in any letter case, by either half of one such as 'q1: Why?', or as a message shortened it."""
    key = " ".join(column_key(name).split())
    keys = {each: " ".join(column_key(each).split()) for each in available}
    cuts = [(key[: cut.start()], key[cut.end() :]) for cut in _CUT.finditer(key)]
    same = [each for each in available if keys[each] == key]
    by_half = [each for each in available if key in halves(keys[each])]
    shortened = [
        each for each in available if any(keys[each].startswith(a) and keys[each].endswith(z) for a, z in cuts)
    ]
    unique = (found[0] for found in (by_half, shortened) if len(found) == 1)
    return name if name in available else same[0] if same else next(unique, None)


def listed(names: Sequence[str], most: int = 4, *, among: Sequence[str] = ()) -> str:
    """For a sentence: 'a', 'b' and 'c'. A long name is shortened so that it differs from the rest, and from `among`."""
    shown = [_quoted(name, [*names, *among]) for name in names[:most]]
    *first, last = [*shown, f"{len(names) - most} more"] if len(names) > most else shown or [""]
    return f"{', '.join(first)} and {last}" if first else last


def describe_columns(available: Sequence[str]) -> str:
    shown = [_quoted(name, available) for name in available[:30]]
    return f"Its columns are {', '.join(shown)}{' and more' if len(available) > len(shown) else ''}."


def _quoted(name: str, among: Sequence[str]) -> str:
    """`find_column` takes the result back. Questions often begin alike, so the cut is in the middle."""
    whole, others = " ".join(name.split()), list(dict.fromkeys(among))
    kept = _SHOWN_AT_EACH_END
    while 2 * kept + 1 < len(whole):
        if find_column(short := f"{whole[:kept]}…{whole[-kept:]}", others) == name:
            return f"'{short}'"
        kept += kept // 2
    return f"'{whole}'"
