"""Where a shape has its year, month, day and time.

dateparser takes half a millisecond for a date, and bends the order to fit each one. So it reads one specimen of each
shape, and all the values of that shape follow it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise
from threading import Lock
from typing import NamedTuple

from rubricator.core.values.dates.month_names import WORD, MonthName, month_names
from rubricator.core.values.dates.order import DateOrder
from rubricator.core.values.dates.periods import Period
from rubricator.core.values.dates.shapes import Span

_NUMBER = re.compile("0+")
_BARE = re.compile(r"\s*(0+)(?:[.,](0+))?[\s/]*")  # RIS closes a year with slashes
_COMPACT = re.compile(r"\s*(0{8})[t _-]?(?:(00):?(00):?(00)?\b.*|(00)(00)(00)z)")
_CLOCK = re.compile(r"(?<!0)(?<!^0000:)(?<!^0000:00:)(00?) ?[:h] ?(00)(?::(00)(?:[.,]0+)?)?(?!0)")
_ZONE = re.compile(r"(?: ?[ap]m)?(?: ?[a-z]{0,3}[-+]00:?(?:00)?| [a-z]{3,4}(?= 0000))?")
_DOTTED_CLOCK = re.compile(r"(?<!0)(00?)[.時时点시] ?(00?)(?:[.分분] ?(00?))?")
_AFTERNOON = re.compile(r"(?<![a-z])p\.? ?m\b|오후|下午|午後|晚上|μ\.?μ")
_MORNING = re.compile(r"(?<=0) ?a\.? ?m\b|오전|上午|午前|凌晨|π\.?μ")
_QUARTER = re.compile(r"[qtk]|qtr|kv|quarter|quartal|trimestre?|trim|k[vw]arta+[lł]|кв|квартал|.*(?:季度?|四半期|분기)")
_WITH_UNITS = ("zh", "ja", "ko", "vi")  # the languages that write a month as a number and a word
_LONGEST_FILLER = 5  # letters between two parts of a date, as in '3rd of March'
_ORDERS = {DateOrder.DAY: "DMY", DateOrder.MONTH: "MDY", DateOrder.YEAR: "YMD"}
_PARSING = Lock()  # dateparser changes its shared settings while it works


class DateKind(Enum):
    WRITTEN = auto()  # nothing but a date looks like it
    DOUBTFUL = auto()  # a version, a score or a code may look the same
    SHORT_MONTH = auto()  # Mar-26 or 03/26, where 26 might be a day
    YEAR = auto()
    COMPACT = auto()  # 20260314
    EXCEL = auto()
    UNIX = auto()


class Fields(NamedTuple):
    year: Span
    month: Span | int = 1  # or the quarter
    day: Span | int = 1


@dataclass(frozen=True)
class DateLayout:
    kind: DateKind
    precision: Period = Period.DAY
    fields: Mapping[DateOrder, Fields] = field(default_factory=dict)  # under each order that can read it
    count: Sequence[Span] = ()  # of days or seconds, and any fraction
    clock: Sequence[Span] = ()
    half_day: int | None = None  # 0 or 12 on a clock of twelve hours
    is_open: bool = False  # its reading depends on the column's order
    is_dotted: bool = False


class _Part(NamedTuple):
    span: Span
    name: MonthName | None = None

    @property
    def digits(self) -> int:
        return 0 if self.name else self.span[1] - self.span[0]


@lru_cache(maxsize=4096)
def layout_of(shape: str, languages: tuple[str, ...]) -> DateLayout | None:
    """Of its first date. `languages` are the column's, best first."""
    if bare := _BARE.fullmatch(shape):
        return _bare_number(_spans(bare))
    if compact := _COMPACT.fullmatch(shape):
        day, *time = _spans(compact)
        return replace(_compact(day), kind=DateKind.WRITTEN if shape[day[1]] == "t" else DateKind.COMPACT, clock=time)
    text, clock = shape, _CLOCK.search(shape)
    if clock and (zone := _ZONE.match(shape, clock.end())):
        text = shape[: clock.start()].ljust(zone.end()) + shape[zone.end() :]
    numbers = [_Part(each.span()) for each in _NUMBER.finditer(text)]
    choices = [sorted([*numbers, *names]) for names in (*_names_by_language(text, languages), [])]
    for window, layout in _candidates(text, choices, len(numbers)):
        if layout and not (clock and layout.precision is not Period.DAY):  # Mar 14 10:00 has no year
            clock = clock or _DOTTED_CLOCK.search(shape, window[-1].span[1])
            half_day = 12 if _AFTERNOON.search(shape) else 0 if _MORNING.search(shape) else None
            return replace(layout, clock=_spans(clock) if clock else (), half_day=half_day)
    return None


def _spans(found: re.Match[str]) -> list[Span]:
    return [found.span(group) for group, text in enumerate(found.groups(), 1) if text]


def _names_by_language(text: str, languages: tuple[str, ...]) -> list[list[_Part]]:
    """Of the many languages that see a month in the same words, only the best and English are tried."""
    spoken, found = defaultdict[str, list[_Part]](list), dict[object, list[_Part]]()
    for name in month_names(text):
        spoken[name.language].append(_Part(name.span, name))
    for language in filter(spoken.__contains__, languages):
        found.setdefault((language == "en", *(part.span for part in spoken[language])), spoken[language])
    return list(map(_longest, found.values()))


def _longest(names: list[_Part]) -> list[_Part]:
    """Without the single words of a name that has two."""
    return [
        each
        for each in names
        if not any(other != each and other.span[0] <= each.span[0] < each.span[1] <= other.span[1] for other in names)
    ]


def _in_any_order(kind: DateKind, precision: Period, fields: Fields) -> DateLayout:
    return DateLayout(kind, precision, dict.fromkeys(DateOrder, fields))


def _compact(span: Span) -> DateLayout:
    """ISO 8601's basic format, from a month to a second."""
    start, end = span
    month, *rest = [(at, at + 2) for at in range(start + 4, end, 2)]
    fields = Fields((start, start + 4), month, *rest[:1])
    return replace(_in_any_order(DateKind.COMPACT, Period.DAY if rest else Period.MONTH, fields), clock=rest[1:])


def _bare_number(spans: list[Span]) -> DateLayout | None:
    (start, end), *fraction = spans
    match end - start:
        case 4 if fraction and fraction[0][1] - fraction[0][0] == 2:
            return _in_any_order(DateKind.COMPACT, Period.MONTH, Fields(*spans))
        case 4:
            return replace(_in_any_order(DateKind.YEAR, Period.YEAR, Fields(spans[0])), count=fraction)
        case 5:
            return DateLayout(DateKind.EXCEL, count=[spans[0], *((at, min(to, at + 9)) for at, to in fraction)])
        case 6 | 8 | 14:
            return _compact(spans[0])
        case 9 | 10 | 12 | 13 | 15 | 16 | 18 | 19 as digits:  # seconds, and their thousandths down to nanoseconds
            return DateLayout(DateKind.UNIX, count=[(start, start + 9 + digits % 3)])
    return None


def _candidates(text: str, choices: list[list[_Part]], numbers: int) -> Iterator[tuple[list[_Part], DateLayout | None]]:
    """Runs of neighbouring parts, the likeliest first. Less than a whole date counts only if no number is left over."""

    def unlikeliness(window: list[_Part]) -> tuple[bool, bool]:
        return all(part.digits != 4 for part in window), len({gap.strip() for gap in _gaps(text, window)}) > 1

    for size, read in ((3, _day), (2, _month_or_quarter), (1, _year)):
        windows = [parts[at : at + size] for parts in choices for at in range(len(parts) - size + 1)]
        for window in sorted(windows, key=unlikeliness):
            digits = [part.digits for part in window if not part.name]
            if len(digits) >= size - 1 and set(digits) <= {1, 2, 4} and (size == 3 or len(digits) == numbers):
                yield window, read(text, window)


def _gaps(text: str, window: list[_Part]) -> list[str]:
    return [text[first.span[1] : second.span[0]] for first, second in pairwise(window)]


def _day(text: str, window: list[_Part]) -> DateLayout | None:
    digits, gaps = [part.digits for part in window], _gaps(text, window)
    if digits[1] == 4 or digits.count(4) > 1 or window[2].name:
        return None
    is_numeric = all(digits) and not any(map(str.isalpha, "".join(gaps)))
    marks = {gap.strip() for gap in gaps}
    if is_numeric and 4 not in digits and (len(marks) > 1 or not marks <= set("/.-")):
        return None
    # 1.2.10 and 2026.3.4 may be versions, and 10.11.12.13 an address.
    is_code = marks == {"."} and text.strip(".0v") == "" and (len(_NUMBER.findall(text)) > 3 or 1 in digits)
    kind = DateKind.DOUBTFUL if is_code and digits[2] != 4 else DateKind.WRITTEN
    if digits[0] == 4 or (not is_numeric and all(digits)):
        fields = _read(text, window, DateOrder.DAY if digits[2] == 4 else DateOrder.YEAR)
        return fields and _in_any_order(kind, Period.DAY, fields)
    orders = [order for order in DateOrder if order is not DateOrder.YEAR or (digits[0] == 2 and digits[2] != 4)]
    read = {order: fields for order in orders if (fields := _read(text, window, order))}
    if not read:
        return None
    if not is_numeric:
        return DateLayout(DateKind.WRITTEN, Period.DAY, dict.fromkeys(DateOrder, next(iter(read.values()))) | read)
    return DateLayout(kind, Period.DAY, read, is_open=True, is_dotted=marks == {"."})


def _month_or_quarter(text: str, window: list[_Part]) -> DateLayout | None:
    other, year = window[::-1] if window[0].digits == 4 or window[1].digits < 2 else window
    words = WORD.findall(text)
    if year.digits < 2 or other.digits == 4:
        return None
    if other.digits == 1 and any(map(_QUARTER.fullmatch, words)):
        kind = DateKind.DOUBTFUL if words in (["t"], ["k"]) else DateKind.WRITTEN
        return _in_any_order(kind, Period.QUARTER, Fields(year.span, other.span))
    before, after = text[: window[0].span[0]], text[window[1].span[1] :]
    is_among_words = any(each.isascii() for each in WORD.findall(f"{before} {after}"))
    if year.digits == 2 and (year is window[0] or is_among_words or other.digits == 1):
        return None  # 14 March has no year
    if is_among_words and not other.name and not before.strip().startswith(("tháng", "thang")):
        return None  # week 12, 2026
    fields = _read(text, window, DateOrder.YEAR if year is window[0] else DateOrder.MONTH, year)
    kind = DateKind.SHORT_MONTH if year.digits == 2 else DateKind.DOUBTFUL if is_among_words else DateKind.WRITTEN
    return fields and _in_any_order(kind, Period.MONTH, fields)


def _year(text: str, window: list[_Part]) -> DateLayout | None:
    return _in_any_order(DateKind.YEAR, Period.YEAR, Fields(window[0].span)) if window[0].digits == 4 else None


def _read(text: str, window: list[_Part], order: DateOrder, year: _Part | None = None) -> Fields | None:
    """Gives each number a value of its own, and sees which of them dateparser takes for what."""
    gaps, name = _gaps(text, window), next((part.name for part in window if part.name), None)
    if any(sum(map(str.isalpha, gap)) > _LONGEST_FILLER for gap in gaps):
        return None
    first = 13 if name else 10
    given = {part: 2001 if part.digits == 4 or part == year else first + at for at, part in enumerate(window)}
    pieces = [part.name.spelling if part.name else str(given[part]) for part in window]
    if name or not any(map(str.isalpha, "".join(gaps))):
        found = _parse(("/", " ")[bool(name)].join(pieces), (name.language if name else "en",), order)
    else:
        unit = WORD.match(text, window[-1].span[1])
        specimen = "".join(map("".join, zip(pieces, [*gaps, unit[0][0] if unit else ""], strict=True)))
        found = _parse(specimen, _WITH_UNITS, order)
    if not found or len(found) != len(window):
        return None
    spans = {value % 100: part.span for part, value in given.items() if not part.name}
    fields = [month if name and at == 1 else spans.get(month % 100) for at, month in enumerate(found)]
    year_span, *rest = fields
    if not isinstance(year_span, tuple) or year_span[1] - year_span[0] < 2 or None in rest:
        return None
    return Fields(year_span, *filter(None, rest))


@lru_cache(maxsize=4096)
def _parse(specimen: str, languages: tuple[str, ...], order: DateOrder) -> tuple[int, ...] | None:
    """The year, the month and any day."""
    from dateparser.date import DateDataParser

    settings = {"DATE_ORDER": _ORDERS[order], "PARSERS": ["absolute-time"], "REQUIRE_PARTS": ["year", "month"]}
    with _PARSING:
        found = DateDataParser(languages=list(languages), settings=settings).get_date_data(specimen)
    return tuple(found.date_obj.timetuple()[: 3 if found.period == "day" else 2]) if found.date_obj else None
