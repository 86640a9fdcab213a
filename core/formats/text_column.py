"""The guess at the column that holds the text.

Each column gets points for its heading and for its contents. The best one is the text, with its title if it has one.
If another comes close, there is no guess, and the person is asked.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log2

from rubricator.core.formats.column_contents import Contents, Sample, contents_of, filled_values
from rubricator.core.formats.headings import column_key
from rubricator.core.formats.text_headings import (
    TEXT_NAMES,
    TITLE_NAMES,
    asks,
    heading_points,
    heading_words,
    is_title,
    names_text,
)

_CLOSE = 0.6  # in points; of two columns of answers, one with twice as many leads by a little more
_ENOUGH = 5  # points, for a column that is neither prose nor plainly named
_FULL_LENGTH = 12  # words; a longer value is no more like a text
_WORDS_OF_CHOICES = 100  # a closed question has fewer different words; texts that repeat have more
_REPEATS, _LIST = -4, -2


@dataclass(frozen=True)
class TextGuess:
    columns: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()  # where it is too close to tell, the best first


def guess_text(names: Sequence[str], others: Sequence[str], sample: Sample) -> TextGuess:
    """`names` may hold the text, and `others` are the rest of the table's columns."""
    by_key = {column_key(name): name for name in reversed(names)}
    if fixed := _fixed_columns(by_key):
        return TextGuess(fixed)
    contents = contents_of([*names, *others], sample)
    titles = [name for name in names if is_title(name) and _may_be_title(name, contents[name])]
    bodies = [name for name in names if name not in titles and all(_may_follow(name, t, contents) for t in titles[:1])]
    best = _best(bodies, contents)
    if len(best) > 1:
        return TextGuess(candidates=best)
    text = (*_title(names, titles, best, contents), *best) or _only_words(names, contents)
    return TextGuess() if len(text) == 1 and _is_a_document(text[0], contents, sample) else TextGuess(text)


def score(heading: str, contents: Contents) -> float:
    """The heading's points, and more for each doubling of the vocabulary, of a value's length and of the values."""
    points = heading_points(heading) + _REPEATS * contents.repeats + _LIST * contents.is_list
    if not contents.words:
        return points + _REPEATS * bool(contents.filled)  # it holds codes; an empty column may fill further down
    length = min(contents.length, _FULL_LENGTH)
    return points + log2(max(contents.vocabulary, 1)) + log2(length) + log2(contents.distinct) / 4


def _fixed_columns(by_key: dict[str, str]) -> tuple[str, ...]:
    """Headings that settle the matter: `text`, and those of a tracker's tickets and of references."""
    if "text" in by_key:
        return (by_key["text"],)
    subject = next((key for key in (*TITLE_NAMES, "summary", "short description") if key in by_key), "")
    is_ticket = "description" in by_key and by_key.keys().isdisjoint(("abstract", "body", "content", "message"))
    if subject in ("subject", "summary", "short description") and (is_ticket or "issue key" in by_key):
        return tuple(by_key[key] for key in (subject, "description") if key in by_key)
    by_words = {heading_words(name): name for name in by_key.values()}
    titles = [key for key in ("title", *filter(is_title, reversed(by_words)), "ti", "display name") if key in by_words]
    abstracts = [key for key in ("abstract", "abstract note", "ab") if key in by_words]
    return (by_words[titles[0]], by_words[abstracts[0]]) if titles and abstracts else ()


def _best(names: Sequence[str], contents: dict[str, Contents]) -> tuple[str, ...]:
    """The column with the most points, and any that come close to it."""
    scores = {name: score(name, contents[name]) for name in names}
    likely = [name for name in names if _may_be_text(name, contents[name], scores[name])]
    ranked = sorted(likely, key=lambda name: (-scores[name], _place_among(TEXT_NAMES, name)))
    close = [name for name in ranked[1:] if contents[name].words and scores[ranked[0]] - scores[name] < _CLOSE]
    # A repeated heading is one choice, since all of its columns are read.
    alike = {name: first for name in ranked for first in names if name.startswith(f"{first} (") and name[-2].isdigit()}
    return tuple(dict.fromkeys(alike.get(name, name) for name in (*ranked[:1], *close)))


def _may_be_text(name: str, contents: Contents, points: float) -> bool:
    if (contents.is_prose and heading_points(name) >= 0) or column_key(name) in TEXT_NAMES:
        return True
    if contents.repeats and contents.vocabulary < _WORDS_OF_CHOICES and not names_text(name):
        return False
    return points >= _ENOUGH and (contents.length >= 2 or heading_points(name) > 0)


def _may_be_title(name: str, contents: Contents) -> bool:
    """One that is empty here may be filled further down."""
    return column_key(name) in TITLE_NAMES or not contents.filled or contents.distinct > 1 or contents.words > 1


def _may_follow(name: str, title: str, contents: dict[str, Contents]) -> bool:
    """Beside a title, prose under an unknown heading is the body only if it is clearly longer."""
    points = heading_points(name)
    return points > 0 or (points == 0 and contents[name].words > 1.5 * contents[title].words)


def _title(
    names: Sequence[str], titles: Sequence[str], body: Sequence[str], contents: dict[str, Contents]
) -> tuple[str, ...]:
    """A title that many texts share is that of their thread or product."""
    own = [name for each in body for name in names if name != each and is_title(name, each)] if body else titles
    most = max((contents[name].distinct for name in body), default=0)
    own = [name for name in own if not (contents[name].repeats and 2 * contents[name].distinct <= most)]
    return tuple(sorted(own, key=lambda name: _place_among(TITLE_NAMES, name))[:1])


def _only_words(names: Sequence[str], contents: dict[str, Contents]) -> tuple[str, ...]:
    worded = tuple(name for name in names if contents[name].words)
    return worded if len(worded) == 1 and heading_points(worded[0]) >= 0 else ()


def _is_a_document(heading: str, contents: dict[str, Contents], sample: Sample) -> bool:
    """The table has no header: its first row looks like the others."""
    if is_title(heading) or names_text(heading):
        return False
    for name, column in contents.items():
        is_number = any(map(str.isdigit, name)) and not any(map(str.isalpha, name))
        is_box = column.filled < 0.9 * len(sample)  # one to tick holds its own heading, between gaps
        if is_number or (not is_box and name in filled_values(name, sample)):
            return True
    values = filled_values(heading, sample)
    is_question = asks(heading) and 2 * sum(map(asks, values)) <= len(values)
    heads_facts = any((each.filled and not each.words) or heading_points(name) < 0 for name, each in contents.items())
    return len(heading.split()) > 3 and not is_question and not heads_facts


def _place_among(plain: Sequence[str], heading: str) -> int:
    key = column_key(heading)
    return plain.index(key) if key in plain else len(plain)
