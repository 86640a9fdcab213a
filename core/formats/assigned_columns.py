"""The columns that follow a person's own when their table is given back: the label, its source and its confidence."""

import json
import re
from collections.abc import Sequence
from enum import StrEnum
from itertools import zip_longest
from typing import Any, NamedTuple

from rubricator.core.formats.cells import path_of, split_names
from rubricator.core.labels import LabelPath

SOURCE, CONFIDENCE = "Label source", "Label confidence"
_LABEL = "Assigned label"


class LabelSource(StrEnum):
    PERSON = "person"
    PARTIAL = "person, partly reviewed"
    MACHINE = "machine"
    SUGGESTION = "suggestion"


def level_headings(depth: int) -> list[str]:
    return [f"{_LABEL}, level {level}" for level in range(1, depth + 1)] if depth > 1 else [_LABEL]


class AddedColumns(NamedTuple):
    levels: tuple[str, ...]
    source: str
    confidence: str


def added_among(headings: Sequence[str]) -> AddedColumns | None:
    """A column of the person's may have had the same heading, and then ours is the later one, with a number."""
    bare = [re.sub(r" \(\d+\)$", "", name) for name in headings]
    last = dict(zip(bare, headings, strict=True))
    before = bare[: headings.index(last[SOURCE])] if SOURCE in last else []
    depth = re.fullmatch(rf"{_LABEL}(?:, level (\d\d?))?", before[-1]) if before else None
    levels = level_headings(int(depth[1] or 1)) if depth else []
    if not levels or before[-len(levels) :] != levels:
        return None
    return AddedColumns(tuple(last[name] for name in levels), last[SOURCE], last.get(CONFIDENCE, ""))


def level_cells(paths: Sequence[LabelPath], depth: int) -> list[str]:
    """Several labels have the same place in each level's cell, so a parent may be repeated."""
    deepest_first = sorted(paths, key=lambda path: (-len(path), path))
    return [_joined([path[level] for path in deepest_first if level < len(path)]) for level in range(depth)]


def paths_in(cells: Sequence[Any]) -> tuple[LabelPath, ...]:
    return tuple(filter(None, map(path_of, zip_longest(*(split_names(cell, ";") for cell in cells)))))


def _joined(names: list[str]) -> str:
    if any(";" in name or name.startswith("[") for name in names):
        return json.dumps(names, ensure_ascii=False)
    return "; ".join(names)
