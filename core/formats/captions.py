"""The timed lines of a WebVTT or SubRip file, each with its speaker where the file names one."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from rubricator.core.formats.record import RowProblem

_TIMES = re.compile(r"\s*\d+:[\d:.,]+\s*-+>|\S*\s*-->\s*\d+:")
_NOT_SPEECH = re.compile(r"WEBVTT|NOTE\b|STYLE\b|REGION\b")
_VOICE = re.compile(r"<v(?:\.[^\s>]+)?\s+([^<>]+)>")
# The library takes anything between < and > for a tag, but SubRip's text is not escaped.
_MARKUP = re.compile(
    r"(?i)</?(?:[biucv]|lang|ruby|rt)(?:\.[^\s<>]+)?>|</?(?:font|lang)\b[^<>]*>|<\d+:[\d:.]+>|\{\\[^{}]*\}"
)
_ENTITY = re.compile(r"&#?\w+;")
_WORD_TIMES = re.compile(r"<\d+:[\d:.]+><c>")
_NAME = re.compile(r"(?:>>|-)? ?\[?([^\W\d_][^\s:?!\]]*(?: [^\s:?!\]]+){0,5})\]?(?::(?: |$)|：)(.*)")
_ENOUGH_CAPTIONS = 10  # to be sure that every one starts with a name


@dataclass(frozen=True)
class Line:
    number: int  # of its caption's times, in the file
    start: float  # in seconds
    end: float
    speaker: str | None
    text: str


def spoken_lines(content: str) -> tuple[list[Line], list[RowProblem]]:
    lines: list[Line] = []
    problems: list[RowProblem] = []
    rolls = bool(_WORD_TIMES.search(content))  # YouTube's automatic captions show each line three times
    for number, times, written in _captions(content):
        if (caption := _timed(times)) is None:
            problems.append(RowProblem(number, "a caption whose times cannot be read"))
            continue
        start, end = (each.in_milliseconds() / 1000 for each in (caption.start_time, caption.end_time))
        for speaker, text in _voices(written):
            if not (rolls and lines and lines[-1].text == text):
                lines.append(Line(number, start, end, speaker, text))
    return lines if any(line.speaker for line in lines) else _with_names(lines), problems


def _captions(content: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each one's place, times and text. The library would silently drop a broken one, and text after an empty line."""
    written = content.split("\n")
    starts = [place for place, line in enumerate(written) if _TIMES.match(line)]
    for start, following in zip(starts, [*starts[1:], len(written)], strict=False):
        lines = written[start + 1 : following]
        if following < len(written) and lines and (lines[-1].strip().isdigit() or lines[-2:-1] == [""]):
            lines.pop()  # the next caption's number or name
        first, *others = "\n".join(lines).split("\n\n")
        blocks = [first, *(block for block in others if not _NOT_SPEECH.match(block.lstrip()))]
        yield start + 1, written[start], "\n".join(blocks).split("\n")


def _timed(times: str) -> Any:
    from webvtt import from_string

    return next(iter(from_string(f"WEBVTT\n\n{times.replace(',', '.')}\ntext").captions), None)


def _voices(written: list[str]) -> Iterator[tuple[str | None, str]]:
    """Teams marks a speaker as <v Name>."""

    def plain(marked: str) -> str:
        return " ".join(_ENTITY.sub(lambda found: html.unescape(found[0]), _MARKUP.sub("", marked)).split())

    unvoiced, *parts = _VOICE.split("\n".join(written))
    for speaker, said in zip([None, *map(plain, parts[::2])], [unvoiced, *parts[1::2]], strict=True):
        yield from ((speaker, text) for text in map(plain, said.split("\n")) if text)


def _with_names(lines: list[Line]) -> list[Line]:
    """Zoom starts every caption with 'Name: ', and others only a turn's first. A colon in a sentence names nobody."""
    found = [_NAME.fullmatch(line.text) for line in lines]
    counts = Counter(each[1] for each in found if each)
    opening = {line.number: each for line, each in zip(reversed(lines), reversed(found), strict=True)}
    opening_names = [each[1] for each in opening.values() if each]
    names = {name for name in counts if name.istitle() or name.isupper() or (counts[name] > 1 and " " not in name)}
    if len(opening_names) > 0.8 * len(opening):
        names |= {name for name in opening_names if counts[name] > 1 or len(opening) >= _ENOUGH_CAPTIONS}
    marks = sum(counts[name] for name in names)
    starts_with_a_name = any(each and each[1] in names for each in found[:3])
    if not (2 * marks > len(opening) or (marks > 1 and starts_with_a_name) or marks > 2 * len(names)):
        return lines
    return [
        replace(line, speaker=each[1], text=each[2]) if each and each[1] in names else line
        for line, each in zip(lines, found, strict=True)
    ]
