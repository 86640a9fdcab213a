"""A list of labels: one path a line, or names indented under their parents, with or without bullets."""

import re
from collections.abc import Iterable, Iterator

from rubricator.core.formats.cells import path_of
from rubricator.core.labels import LabelPath, parse_path

_LINE = re.compile(r"(\s*)(?:[-*•]\s+)?(.*)", re.DOTALL)


def read(lines: Iterable[str]) -> Iterator[tuple[LabelPath, str]]:
    above: list[tuple[int, LabelPath]] = []
    for line in lines:
        indent, written = _LINE.match(line.expandtabs(4)).groups()  # type: ignore[union-attr]
        if names := parse_path(written):
            while above and above[-1][0] >= len(indent):
                above.pop()
            parent = above[-1][1] if above else ()
            repeats_its_parent = len(names) > 1 and names[: len(parent)] == parent
            # One space before a line is a slip, not a level.
            path = names if repeats_its_parent or (len(indent) == 1 and len(names) > 1) else path_of([*parent, *names])
            above.append((len(indent), path))
            yield path, ""
