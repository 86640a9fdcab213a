"""Which columns of a table hold the text, the labels and the id."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from rubricator.core.errors import RubricatorError

_TEXT_NAMES = (
    *("text", "abstract", "body", "content", "message", "document", "sentence", "review", "comment"),
    *("tweet", "utterance", "question", "description", "summary", "comment_text"),
)
_TITLE_NAMES = ("title", "subject", "headline")
_LABEL_NAMES = (
    "labels",
    "label",
    "categories",
    "category",
    "classes",
    "class",
    "tags",
    "tag",
    "topics",
    "topic",
    "intent",
)
_ID_NAMES = ("id", "doc_id", "document_id", "_id", "uuid")
PLAIN_NAMES = _TEXT_NAMES + _TITLE_NAMES + _LABEL_NAMES + _ID_NAMES
TOOL_KEYS = ("answer", "cats", "annotations")  # they change how the rest of a row is read
_NUMBERED_LEVEL = re.compile(r"(?:(?:label|category|class|topic)[ _-]?)?(?:level|lvl|tier|l)[ _-]?(\d)")


class Layout(StrEnum):
    """Of the label columns."""

    CELLS = "cells"  # each holds labels
    LEVELS = "levels"  # together they hold one path
    FLAGS = "flags"  # each is a label, and holds a yes or a no


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the importer; `label_columns=()` and `id_column=""` say that there is no such column."""

    text_columns: tuple[str, ...] | None = None
    label_columns: tuple[str, ...] | None = None
    id_column: str | None = None
    label_separator: str | None = None
    encoding: str | None = None
    left_out: tuple[str, ...] = ()  # columns not to keep
    label_layout: str | None = None
    format: str | None = None
    sheet: str | None = None
    delimiter: str | None = None
    header_row: int | None = None  # 0: there is none
    also_expected: tuple[str, ...] = ()  # headings that tell a header from a title

    @property
    def expected_keys(self) -> set[str]:
        return set(map(column_key, (*self.named_columns, *self.also_expected, *PLAIN_NAMES)))

    @property
    def named_columns(self) -> list[str]:
        return [name for name in (*(self.text_columns or ()), *(self.label_columns or ()), self.id_column) if name]


@dataclass(frozen=True)
class Columns:
    text: tuple[str, ...]  # empty when no column plainly holds it
    labels: tuple[str, ...]
    id: str | None


def column_key(name: str) -> str:
    return name.strip().casefold()


def is_own_export(columns: Sequence[str]) -> bool:
    return {"text", "labels", "machine_labels", "state"} <= set(columns)


def level_columns(available: Sequence[str]) -> tuple[str, ...]:
    """Those headed as levels, from the top: `level 1` and `level 2`, or `category` and `subcategory`."""
    by_key = {re.sub(r"(?<=sub)[ _-]", "", column_key(name)): name for name in available}
    numbered = sorted((found[1], name) for key, name in by_key.items() if (found := _NUMBERED_LEVEL.fullmatch(key)))
    chains = [[key, f"sub{key}", f"subsub{key}"] for key in _LABEL_NAMES] + [["parent", "child"]]
    named = ([by_key[key] for key in chain if key in by_key] for chain in chains if chain[0] in by_key)
    return next((tuple(levels) for levels in ([name for _, name in numbered], *named) if len(levels) > 1), ())


def choose_columns(available: Sequence[str], options: ReadOptions, file_name: str) -> Columns:
    by_key = {column_key(name): name for name in reversed(available) if name not in options.named_columns}
    asked = set(map(column_key, options.named_columns))

    def named(name: str) -> str:
        if name in available or column_key(name) in by_key:
            return name if name in available else by_key[column_key(name)]
        raise RubricatorError(f"{file_name} has no column '{name}'. {describe_columns(available)}")

    def plain(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(by_key[name] for name in names if name in by_key and name not in asked)[:1]

    if options.label_columns is None:
        levels = level_columns([name for name in available if column_key(name) not in asked])
        labels = levels or plain(_LABEL_NAMES)
        labels = labels if set(plain(["labels", "label"])) <= set(labels) else plain(["labels", "label"])
    else:
        labels = tuple(map(named, options.label_columns))
    ids = plain(_ID_NAMES) if options.id_column is None else tuple(map(named, filter(None, [options.id_column])))
    if options.text_columns is not None:
        text = tuple(map(named, options.text_columns))
    else:
        body = plain(_TEXT_NAMES)
        text = body if body == plain(["text"]) != () else plain(_TITLE_NAMES) + body
        others = [name for name in available if name not in labels + ids]
        if not text and len(others) == 1 and (labels or ids):
            text = (others[0],)
    return Columns(text, labels, next(iter(ids), None))


def describe_columns(available: Sequence[str]) -> str:
    shown = [f"'{name[:40]}'" for name in available[:30]]
    return f"Its columns are {', '.join(shown)}{' and more' if len(available) > len(shown) else ''}."
