"""The guess at which columns of a table hold the text, the labels and the id."""

import re
from collections.abc import Sequence

from rubricator.core.formats.column_contents import Sample, holds_ids
from rubricator.core.formats.headings import ID_NAMES, LABEL_NAMES, column_key, describe_columns, find_column
from rubricator.core.formats.read_options import Columns, ReadOptions
from rubricator.core.formats.text_column import guess_text
from rubricator.core.formats.text_headings import halves, heading_words
from rubricator.core.util.errors import RubricatorError

LABEL_WORDS = re.compile(rf"\b({'|'.join(LABEL_NAMES)}|classification|themes?|sentiment|decision)( name| \d+)?$")
_NAME_OF_A_LABEL = re.compile(r"(label|category|class|tag|topic)( name)?")
ID_HEADING = re.compile(r"(.*[ _.-])?(?i:id|key|uri|uuid)|.*[a-z]I[dD]")
_TRUTHS = {("true",), ("false",)}
_WOS_ID = "ut"  # Web of Science has keywords under ID
TOOL_KEYS = ("answer", "cats", "annotations")  # they change how the rest of a row is read
_NUMBERED_LEVEL = re.compile(r"(?:(?:label|category|class|topic)[ _-]?)?(?:level|lvl|tier|l)[ _-]?(\d)")


def level_columns(available: Sequence[str]) -> tuple[str, ...]:
    """Those headed as levels, from the top: `level 1` and `level 2`, or `category` and `subcategory`."""
    by_key = {re.sub(r"(?<=sub)[ _-]", "", column_key(name)): name for name in available}
    numbered = sorted((found[1], name) for key, name in by_key.items() if (found := _NUMBERED_LEVEL.fullmatch(key)))
    chains = [[key, f"sub{key}", f"subsub{key}"] for key in LABEL_NAMES] + [["parent", "child"]]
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
        labels = levels or _first(LABEL_NAMES, free)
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
        taken = (*labels, *ids, *map(named, options.question_columns))
        others = [name for name in available if name not in taken]
        text = with_alike(guess_text(others, taken, sample).columns)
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
    return next(iter(_first(ID_NAMES, by_half | {column_key(name): name for name in reversed(available)})), None)
