"""A list of labels: one path a line, or names indented under their parents, with or without bullets."""

import re
from collections.abc import Iterable, Iterator

from rubricator.core.domain.labels import LabelPath, parse_path
from rubricator.core.formats.cells import ARROW, path_of, path_with_slashes
from rubricator.core.formats.trees.level_marks import with_arrows

_LINE = re.compile(r"(\s*)(?:[-*•]\s+)?(.*)", re.DOTALL)
_FENCED = re.compile(r"^[ \t]*(?:```|~~~).*\n((?s:.*?))(?:^[ \t]*(?:```|~~~).*|\Z)", re.MULTILINE)
_COMMENT = re.compile(r"\s*(#+( |$)|//|<!--.*-->\s*$|[-=*_]{3,}\s*$)")
_HASH = re.compile(r"\s*#[^\W\d]")
_HEADING = re.compile(r"^(##+) +(?=\S)")
_BRANCHES = re.compile(r"^[\s│├└─]*[│├└─]")
_IN_BOLD = re.compile(r"\*\*(.+?):?\*\*[\s:–—-]*(.*)")
_ID_IN_FRONT = re.compile(r"^\d+ - ")  # Google's product taxonomy
_MEMO = re.compile(r"(?<=\S) *\t+")  # QualCoder writes a code's memo after a tab
_MARKER = re.compile(r"\s*(\W+|[\d.]+\)?|\w[.)]|o)")  # a word processor writes a tab after a bullet or a number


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


def has_memos(lines: list[str]) -> bool:
    """Whether what follows the tabs describes the labels. In a table, it starts with a heading, or names sublabels."""
    split = list(map(_with_memo, lines))
    lengths = [len(memo.split()) for _, memo in split if memo]
    are_distinct = len({name for name, _ in split}) == len(split)
    if not lengths or not are_distinct or len(split[0][1].split()) == 1 or any("\t" in memo for _, memo in split):
        return False
    is_prose = 2 * sum(length > 2 for length in lengths) > len(lengths) and len(split[0][1].split()) != 2
    return is_prose or any(">>" in name for name, _ in split)


def read(lines: Iterable[str], notes: list[str]) -> Iterator[tuple[LabelPath, str]]:
    """Where arrows or indents mark the levels more often than slashes do, a slash is part of a name."""
    entries = [_with_memo(line) for line in lines if line.strip()]
    plain = (_BRANCHES.sub(lambda found: " " * len(found[0]), line.expandtabs(4)) for line, _ in entries)
    parts = [found for line in plain if (found := _LINE.match(line))]
    paths = with_arrows([_unquoted(found[2].strip()) for found in parts], notes)
    split = [(len(found[1]), written) for found, written in zip(parts, paths, strict=True)]
    has_ids = any(ARROW in written for _, written in split) and all(_ID_IN_FRONT.match(written) for _, written in split)
    margin = min((indent for indent, _ in split), default=0) + 1  # one space before a line is a slip, not a level
    unmarked = [written for indent, written in split if indent <= margin and ARROW not in written]
    keeps_slashes = len(split) - len(unmarked) >= sum("/" in written for written in unmarked)
    above: list[tuple[int, LabelPath]] = []
    for (indent, line), (_, memo) in zip(split, entries, strict=True):
        written, description = found.groups() if (found := _IN_BOLD.fullmatch(line)) else (line.removesuffix(":"), "")
        written = _ID_IN_FRONT.sub("", written) if has_ids else written
        if names := (path_with_slashes if keeps_slashes or ARROW in written else parse_path)(written):
            while above and above[-1][0] >= indent:
                above.pop()
            parent = above[-1][1] if above else ()
            in_full = [each for each in (names, parse_path(written)) if parent and each[:-1][: len(parent)] == parent]
            path = in_full[0] if in_full else names if indent == 1 and len(names) > 1 else path_of([*parent, *names])
            above.append((indent, path))
            yield path, description or memo


def _with_memo(line: str) -> tuple[str, str]:
    name, *memo = _MEMO.split(line.rstrip(), 1)
    return (name, memo[0]) if memo and not _MARKER.fullmatch(name) else (line, "")


def _unquoted(written: str) -> str:
    """A spreadsheet of one column quotes the names that hold a comma."""
    return written[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")+"', written) else written
