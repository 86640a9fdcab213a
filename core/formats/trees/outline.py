"""A list of labels: one path a line, or names indented under their parents, with or without bullets."""

import re
from collections.abc import Iterable, Iterator

from rubricator.core.formats.cells import ARROW, path_of, path_with_slashes
from rubricator.core.labels import LabelPath, parse_path

_LINE = re.compile(r"(\s*)(?:[-*•]\s+)?(.*)", re.DOTALL)
_FENCED = re.compile(r"^[ \t]*(?:```|~~~).*\n((?s:.*?))(?:^[ \t]*(?:```|~~~).*|\Z)", re.MULTILINE)
_COMMENT = re.compile(r"\s*(#+(\s|$)|//|<!--.*-->\s*$|[-=*_]{3,}\s*$)")
_HASH = re.compile(r"\s*#\D")
_ID_IN_FRONT = re.compile(r"^\d+ - ")  # Google's product taxonomy


def inside_fences(text: str) -> str:
    """What stands around Markdown's fences is talk about the list."""
    return "".join(_FENCED.findall(text)) or text


def without_comments(lines: list[str]) -> list[str]:
    """Where most lines start with # and a letter, they are hashtags."""
    kept = [line for line in lines if not _COMMENT.match(line)]
    without_hashes = [line for line in kept if not _HASH.match(line)]
    return without_hashes if 2 * sum(map(bool, without_hashes)) > sum(map(bool, kept)) else kept


def read(lines: Iterable[str]) -> Iterator[tuple[LabelPath, str]]:
    """Where arrows or indents mark the levels, a slash is part of a name."""
    split = [_LINE.match(line.expandtabs(4)).groups() for line in lines if line.strip()]  # type: ignore[union-attr]
    split = [(indent, _unquoted(written.strip())) for indent, written in split]
    has_arrows = any(ARROW in written for _, written in split)
    has_ids = has_arrows and all(_ID_IN_FRONT.match(written) for _, written in split)
    depths = {len(indent) for indent, _ in split} - {1}  # one space before a line is a slip, not a level
    names_in = path_with_slashes if has_arrows or len(depths) > 1 else parse_path
    above: list[tuple[int, LabelPath]] = []
    for indent, written in split:
        if names := names_in(_ID_IN_FRONT.sub("", written) if has_ids else written):
            while above and above[-1][0] >= len(indent):
                above.pop()
            parent = above[-1][1] if above else ()
            whole = next(
                (each for each in (names, parse_path(written)) if parent and each[:-1][: len(parent)] == parent), ()
            )
            path = whole or (names if len(indent) == 1 and len(names) > 1 else path_of([*parent, *names]))
            above.append((len(indent), path))
            yield path, ""


def _unquoted(written: str) -> str:
    """A spreadsheet of one column quotes the names that hold a comma."""
    return written[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")+"', written) else written
