"""Which columns of a table hold the text, the labels and the id."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from rubricator.core.formats.column_contents import Sample, holds_ids
from rubricator.core.formats.text_column import guess_text
from rubricator.core.formats.text_headings import TEXT_NAMES, TITLE_NAMES, halves, heading_words
from rubricator.core.util.errors import RubricatorError

_LABEL_NAMES = (
    *("labels", "label", "categories", "category", "classes", "class"),
    *("tags", "tag", "topics", "topic", "intent"),
)
LABEL_WORDS = re.compile(rf"\b({'|'.join(_LABEL_NAMES)}|classification|themes?|sentiment|decision)( name| \d+)?$")
_NAME_OF_A_LABEL = re.compile(r"(label|category|class|tag|topic)( name)?")
ID_HEADING = re.compile(r"(.*[ _.-])?(?i:id|key|uri|uuid)|.*[a-z]I[dD]")
_TRUTHS = {("true",), ("false",)}
_WOS_ID = "ut"  # Web of Science has keywords under ID
_ID_NAMES = ("id", "doc_id", "document_id", "_id", "uuid")
PLAIN_NAMES = TEXT_NAMES + TITLE_NAMES + _LABEL_NAMES + _ID_NAMES
TOOL_KEYS = ("answer", "cats", "annotations")  # they change how the rest of a row is read
_NUMBERED_LEVEL = re.compile(r"(?:(?:label|category|class|topic)[ _-]?)?(?:level|lvl|tier|l)[ _-]?(\d)")
_CUT = re.compile(r"…|\.\.\.")
_SHOWN_AT_EACH_END = 30  # characters of a long heading


class LabelLayout(StrEnum):
    """Of the label columns."""

    CELLS = "cells"  # each holds labels
    LEVELS = "levels"  # together they hold one path
    FLAGS = "flags"  # each is a label, and holds a yes or a no
    PAIR = "pair"  # one names a label, and the other says whether it applies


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
    exact_columns: bool = False  # a named column does not bring those that are headed like it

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


def is_own_export(columns: Sequence[str]) -> bool:
    return {"text", "labels", "machine_labels", "state"} <= set(columns)


def level_columns(available: Sequence[str]) -> tuple[str, ...]:
    """Those headed as levels, from the top: `level 1` and `level 2`, or `category` and `subcategory`."""
    by_key = {re.sub(r"(?<=sub)[ _-]", "", column_key(name)): name for name in available}
    numbered = sorted((found[1], name) for key, name in by_key.items() if (found := _NUMBERED_LEVEL.fullmatch(key)))
    chains = [[key, f"sub{key}", f"subsub{key}"] for key in _LABEL_NAMES] + [["parent", "child"]]
    named = ([by_key[key] for key in chain if key in by_key] for chain in chains if chain[0] in by_key)
    return next((tuple(levels) for levels in ([name for _, name in numbered], *named) if len(levels) > 1), ())


def choose_columns(available: Sequence[str], options: ReadOptions, file_name: str, sample: Sample = ()) -> Columns:
    """With no sample of the rows, it goes by the headings alone."""

    def named(name: str) -> str:
        if (found := find_column(name, available)) is None:
            raise RubricatorError(f"{file_name} has no column '{name}'. {describe_columns(available)}")
        return found

    asked = {column_key(named(name)) for name in options.named_columns}
    free = {column_key(name): name for name in reversed(available) if column_key(name) not in asked}

    def with_alike(names: Sequence[str]) -> tuple[str, ...]:
        others = [] if options.exact_columns else [name for name in available if name not in options.left_out]
        alike = (each for name in names for each in (name, *headed_alike(name, available)) if each in (*names, *others))
        return tuple(dict.fromkeys(alike))

    if options.label_columns is None:
        levels = level_columns([name for name in available if column_key(name) not in asked])
        labels = levels or _first(_LABEL_NAMES, free)
        labels = labels if set(plainest := _first(["labels", "label"], free)) <= set(labels) else plainest
        labels = name_and_truth([name for name in available if name in free.values()], sample) or labels
    else:
        labels = tuple(map(named, options.label_columns))
    labels = with_alike(labels)
    plain_id = plain_id_column([name for name in available if name in free.values()])
    ids = tuple(map(named, filter(None, [plain_id if options.id_column is None else options.id_column])))
    if options.text_columns is not None:
        text = with_alike(list(map(named, options.text_columns)))
    else:
        others = [name for name in available if name not in labels + ids]
        text = with_alike(guess_text(others, labels + ids, sample).columns)
        if not text and len(others) == 1 and (labels or ids):
            text = (others[0],)
    if ids and sample and options.id_column is None:
        ids = _id_column(ids[0], {key: name for key, name in free.items() if name not in labels + text}, text, sample)
    return Columns(text, labels, next(iter(ids), None))


def headed_alike(name: str, available: Sequence[str]) -> list[str]:
    """The later columns with that heading, which `grid.distinct` has told apart by their place."""
    return [each for place, each in enumerate(available, 1) if each == f"{name} ({place})"]


def name_and_truth(names: Sequence[str], sample: Sample) -> tuple[str, ...]:
    """A column that names a label, and one that says true or false to it."""

    def values(*columns: str) -> list[tuple[str, ...]]:
        return [tuple(str(cells.get(name)).strip().casefold() for name in columns) for cells in sample]

    truths = (name for name in names if column_key(name) in ("label", "value", "applies"))
    truth = next((name for name in truths if 2 * sum(map(_TRUTHS.__contains__, values(name))) >= len(sample) > 0), "")
    for name in [name for name in names if truth and name != truth and _NAME_OF_A_LABEL.fullmatch(heading_words(name))]:
        # A plain `category` may describe a document whose label is true or false, unless the documents recur.
        documents = set(values(*{*sample[0]} - {name, truth}))
        if heading_words(name) == "category name" or len(documents) < 0.75 * len(sample):
            return name, truth
        if heading_words(name).endswith(" name") and len(set(values(name, truth))) != len(set(values(truth))):
            return name, truth  # and not where the name only spells out true and false
    return ()


def _first(keys: Sequence[str], by_key: dict[str, str]) -> tuple[str, ...]:
    return tuple(by_key[key] for key in keys if key in by_key)[:1]


def _id_column(plain: str, by_key: dict[str, str], text: Sequence[str], sample: Sample) -> tuple[str, ...]:
    """The column headed as the id, or another in its place if that one holds something else."""
    others = sorted(name for name in by_key.values() if ID_HEADING.fullmatch(name))
    is_empty = all(str(cells.get(plain)).strip() in ("None", "") for cells in sample)
    candidates = (*_first([_WOS_ID], by_key), plain, *others)
    return next(((name,) for name in candidates if holds_ids(name, text, sample) or (name == plain and is_empty)), ())


def plain_id_column(available: Sequence[str]) -> str | None:
    by_half = {column_key(halves(name)[0]): name for name in reversed(available)}
    return next(iter(_first(_ID_NAMES, by_half | {column_key(name): name for name in reversed(available)})), None)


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
