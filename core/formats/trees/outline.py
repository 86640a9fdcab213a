"""A list of labels: one path a line, or names indented under their parents, with or without bullets."""

import re
from collections.abc import Iterable, Iterator

from rubricator.core.formats.cells import ARROW, path_of, path_with_slashes
from rubricator.core.labels import LabelPath, parse_path

_LINE = re.compile(r"(\s*)(?:[-*•]\s+)?(.*)", re.DOTALL)
_FENCED = re.compile(r"^[ \t]*(?:```|~~~).*\n((?s:.*?))(?:^[ \t]*(?:```|~~~).*|\Z)", re.MULTILINE)
_COMMENT = re.compile(r"\s*(#+( |$)|//|<!--.*-->\s*$|[-=*_]{3,}\s*$)")
_HASH = re.compile(r"\s*#[^\W\d]")
_HEADING = re.compile(r"^(##+) +(?=\S)")
_BRANCHES = re.compile(r"^[\s│├└─]*[│├└─]")
_IN_BOLD = re.compile(r"\*\*(.+?):?\*\*[\s:–—-]*(.*)")
_ID_IN_FRONT = re.compile(r"^\d+ - ")  # Google's product taxonomy


def without_fences(text: str) -> str:
    """Either the labels stand inside Markdown's fences, with some talk around them, or an example does."""
    inside, outside = "".join(_FENCED.findall(text)), _FENCED.sub("", text)
    return max(inside, outside, key=lambda part: sum(bool(line.strip()) for line in part.split("\n")))


def without_comments(lines: list[str]) -> list[str]:
    """Subheadings over bullets are parents. Where most lines start with # and a letter, they are hashtags."""
    if any(map(_HEADING.match, lines)) and any(line.startswith(("- ", "* ")) for line in lines):
        lines = [
            _HEADING.sub(lambda found: "  " * len(found[1]), line) if line[:1] == "#" else " " * 20 + line
            for line in lines
        ]
    kept = [line for line in lines if not _COMMENT.match(line)]
    without_hashes = [line for line in kept if not _HASH.match(line)]
    return without_hashes if 2 * sum(map(bool, without_hashes)) > sum(map(bool, kept)) else kept


def read(lines: Iterable[str]) -> Iterator[tuple[LabelPath, str]]:
    """Where arrows or indents mark the levels more often than slashes do, a slash is part of a name."""
    plain = (_BRANCHES.sub(lambda found: " " * len(found[0]), line.expandtabs(4)) for line in lines if line.strip())
    split = [(len(found[1]), _unquoted(found[2].strip())) for line in plain if (found := _LINE.match(line))]
    has_ids = any(ARROW in written for _, written in split) and all(_ID_IN_FRONT.match(written) for _, written in split)
    margin = min((indent for indent, _ in split), default=0) + 1  # one space before a line is a slip, not a level
    unmarked = [written for indent, written in split if indent <= margin and ARROW not in written]
    keeps_slashes = len(split) - len(unmarked) >= sum("/" in written for written in unmarked)
    above: list[tuple[int, LabelPath]] = []
    for indent, line in split:
        written, description = found.groups() if (found := _IN_BOLD.fullmatch(line)) else (line.removesuffix(":"), "")
        written = _ID_IN_FRONT.sub("", written) if has_ids else written
        if names := (path_with_slashes if keeps_slashes or ARROW in written else parse_path)(written):
            while above and above[-1][0] >= indent:
                above.pop()
            parent = above[-1][1] if above else ()
            in_full = [each for each in (names, parse_path(written)) if parent and each[:-1][: len(parent)] == parent]
            path = in_full[0] if in_full else names if indent == 1 and len(names) > 1 else path_of([*parent, *names])
            above.append((indent, path))
            yield path, description


def _unquoted(written: str) -> str:
    """A spreadsheet of one column quotes the names that hold a comma."""
    return written[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")+"', written) else written
