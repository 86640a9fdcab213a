"""The columns that follow a person's own when their table is given back, and finding them again once it is edited."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

from rubricator.core.domain.deciders import IN_BULK, MIXED, PARTLY_DECIDED, LabelSource
from rubricator.core.domain.documents import State
from rubricator.core.domain.labels import LabelPath
from rubricator.core.domain.sentiment import Sentiment
from rubricator.core.formats.cells import as_text, path_of, split_labels, split_names
from rubricator.core.formats.headings import column_key, find_column
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import Assigned, Record, Row, StatedSentiments, Table
from rubricator.core.formats.sentiment_cells import split_sentiments
from rubricator.core.util.errors import RubricatorError

SOURCE, CONFIDENCE, FROM_MACHINE = "Label source", "Label confidence", "Labels from the machine"
SENTIMENT_HEADINGS = ("Sentiment from people", "Sentiment from the machine")
NON_ANSWER = "non-answer"  # stands in the column of sources
DOCUMENTS_SHEET, COUNTS_SHEET = "Documents", "Counts"
COUNTS_HEADINGS = (
    "Label",
    "Rows with a 1",
    "Labelled by people",
    "Labelled by the model",
    "Rows with a 1 or a 0",
    "Share",
)
_INDICATOR = "Label = "
_SOURCES = (*LabelSource, NON_ANSWER)
_LABEL = "Assigned label"
_BESIDE_LEVELS = (SOURCE, CONFIDENCE, FROM_MACHINE, *SENTIMENT_HEADINGS)
_AFTER_QUESTION = ": "
_LEVEL = re.compile(rf"{_LABEL.casefold()}(?:, level (\d\d?))?")
_NUMBER = re.compile(r"\d+([.,]\d+)?%?")
_NEARLY_ALL = 0.9


def level_headings(depth: int) -> list[str]:
    return [f"{_LABEL}, level {level}" for level in range(1, depth + 1)] if depth > 1 else [_LABEL]


def indicator_heading(path: LabelPath) -> str:
    """Of the column that has a 1 or a 0 for one label."""
    return _INDICATOR + "/".join(path)


def indicator_columns(headings: Sequence[str], questions: Sequence[str]) -> tuple[str, ...]:
    """Among the headings of a table that was given back, with the names of its questions if it has several."""
    starts = tuple(each.casefold() for each in [heading_in(name, _INDICATOR) for name in questions] or [_INDICATOR])
    return tuple(name for name in headings if name.casefold().startswith(starts))


class AddedColumns(NamedTuple):
    """Any but the levels may have been deleted, and is then ""."""

    levels: tuple[str, ...]
    source: str
    confidence: str
    from_machine: str
    sentiments: tuple[str, ...] = ("", "")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(filter(None, (*self.levels, self.source, self.confidence, self.from_machine, *self.sentiments)))

    def read(self, cells: dict[str, Any]) -> Assigned:
        source = as_text(cells.get(self.source)).strip().lower()
        if source and source not in _SOURCES:
            raise RubricatorError(f"the label source '{source[:40]}' is none of person, machine and suggestion")
        levels = (split_names(cells.get(name), ";") for name in self.levels)
        paths = tuple(filter(None, map(path_of, zip_longest(*levels))))
        if source == NON_ANSWER:  # a label beside it was typed in by a person
            return Assigned(paths, None, (), is_non_answer=not paths)
        if not self.source and paths:  # only the project that gave the table back can tell whose they are
            source = LabelSource.MACHINE
        by_machine = split_labels(cells.get(self.from_machine)) if self.from_machine else paths
        return Assigned(paths, LabelSource(source) if source else None, by_machine, is_source_missing=not self.source)

    def read_sentiments(self, cells: dict[str, Any], labels: Sequence[LabelPath]) -> StatedSentiments | None:
        if not (labels and any(self.sentiments)):
            return None
        given, by_machine = (cells.get(name) if name else None for name in self.sentiments)
        if len(labels) != 1 and as_text(by_machine).strip() in list(Sentiment):
            by_machine = None  # it spoke of the one label that the row had before a person edited it
        return StatedSentiments(split_sentiments(given, labels), split_sentiments(by_machine, labels))


def has_added_headings(headings: Sequence[str]) -> bool:
    keys = (_key(heading.rpartition(_AFTER_QUESTION)[2]) for heading in headings)
    return any(key in (SOURCE.casefold(), CONFIDENCE.casefold()) or _LEVEL.fullmatch(key) for key in keys)


def heading_in(question: str, heading: str) -> str:
    """With several questions, each has its own added columns."""
    return f"{question}{_AFTER_QUESTION}{heading}"


def added_by_question(headings: Sequence[str]) -> dict[str, dict[str, str]]:
    """By question, the columns that were added for it, each with the heading that it would have alone."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for name in headings:
        question, _, alone = name.rpartition(_AFTER_QUESTION)
        if question and (_key(alone) in map(column_key, _BESIDE_LEVELS) or _LEVEL.fullmatch(_key(alone))):
            found[question][name] = alone
    return {question: own for question, own in found.items() if has_added_headings(list(own))}


def added_columns_for(table: Table, own: Mapping[str, str]) -> AddedColumns | None:
    """Of one question. `own` is as `added_by_question` gives it."""
    rows = [Row(0, {alone: cells.get(name) for name, alone in own.items()}) for cells in table.sample]
    found = added_columns_of(Table(list(own.values()), lambda: iter(rows)), ReadOptions())
    in_table = {alone: name for name, alone in own.items()}
    if found is None:
        return None
    return AddedColumns._make(
        in_table.get(each, "") if isinstance(each, str) else tuple(in_table.get(name, "") for name in each)
        for each in found
    )


def added_columns_of(table: Table, options: ReadOptions) -> AddedColumns | None:
    """Wherever they now stand, and by their cells if they were renamed.

    A column of the person's may have had the same heading, and then ours is the later one, with a number.
    """
    last = {_key(name): name for name in table.columns}
    source, confidence, from_machine = (last.get(name.casefold(), "") for name in (SOURCE, CONFIDENCE, FROM_MACHINE))
    levels = {int(match[1] or 0): name for key, name in last.items() if (match := _LEVEL.fullmatch(key))}
    levels = {level or 1: name for level, name in levels.items() if level or len(levels) == 1}
    if source and not confidence and any(_values(table, source)) and not _holds_sources(table, source):
        return None
    source = source or _source_by_cells(table, is_expected=bool(levels or confidence))
    named = tuple(filter(None, (find_column(name, table.columns) for name in options.label_columns or ())))
    is_said_to_be_own = not confidence and not set(named).isdisjoint(levels.values())
    if not (source or (levels and not is_said_to_be_own)) or not (levels or _holds_sources(table, source)):
        return None
    if source and not confidence:
        after = table.columns[table.columns.index(source) + 1 :]
        confidence = next((name for name in after[:1] if _holds_scores(table, name)), "")
    if not levels and named and source and all(_is_like_level(table, name, source, whole=False) for name in named):
        found = named
    else:
        found = _levels_by_cells(table, levels, source) if source else tuple(levels[each] for each in sorted(levels))
    if len(found) < max(levels, default=1) or [*map(_key, found)] == [f"{_LABEL.casefold()}, level 1"]:
        raise RubricatorError(
            f"This table was given back by Rubricator, but a column with its labels, such as '{_LABEL}', is missing. "
            "Put it back. If you want no labels read, delete the other columns that Rubricator added too."
        )
    sentiments = tuple(last.get(name.casefold(), "") for name in SENTIMENT_HEADINGS)
    return AddedColumns(found, source, confidence, from_machine, sentiments)


def with_assigned(record: Record, assigned: Assigned) -> Record:
    """A label with no source was typed in by a person. A mere suggestion is no label.

    Where there is a source, the table's own label columns are not read: they may have been imported as a model's.
    """
    paths, source, by_machine = assigned.labels, assigned.source, assigned.by_machine
    if source in (LabelSource.MACHINE, LabelSource.SUGGESTION):
        record = replace(record.without_annotations(), assigned=assigned._replace(own_labels=record.labels))
        return replace(record, machine_labels=paths, machine_answered=True) if source is LabelSource.MACHINE else record
    record = replace(record.without_annotations() if source else record, assigned=assigned)
    if source in MIXED:
        record = replace(record, machine_labels=by_machine, machine_answered=True)
        paths = tuple(path for path in paths if path not in by_machine)
    is_whole = source not in (*PARTLY_DECIDED, *MIXED)
    if not paths and not (source and is_whole):
        return record
    return replace(
        record,
        labels=paths,
        state=State.REVIEWED,
        no_labels=None if is_whole else (),
        bulk_labels=None if source in IN_BULK else (),
    )


def level_cells(paths: Sequence[LabelPath], depth: int) -> list[str]:
    """Several labels have the same place in each level's cell, so a parent may be repeated."""
    deepest_first = sorted(paths, key=lambda path: (-len(path), path))
    return [_joined([path[level] for path in deepest_first if level < len(path)]) for level in range(depth)]


def _joined(names: list[str]) -> str:
    if any(";" in name or name.startswith("[") for name in names):
        return json.dumps(names, ensure_ascii=False)
    return "; ".join(names)


def _key(heading: str) -> str:
    return column_key(re.sub(r" \(\d+\)$", "", heading))


def _values(table: Table, name: str) -> list[str]:
    return ["" if (cell := cells.get(name)) is None else str(cell).strip() for cells in table.sample]


def _holds_sources(table: Table, name: str) -> bool:
    filled = [value.lower() for value in _values(table, name) if value]
    return sum(value in _SOURCES for value in filled) >= _NEARLY_ALL * len(filled) > 0


def _holds_scores(table: Table, name: str) -> bool:
    filled = [value for value in _values(table, name) if value]
    return bool(filled) and all(re.fullmatch(r"0[.,]\d+|1([.,]0+)?", value) for value in filled)


def _source_by_cells(table: Table, *, is_expected: bool) -> str:
    """A column of the person's may say "person" or "machine" too, so it takes a further sign."""
    first = next(iter(table.sample), {})
    for name, following in reversed(list(zip_longest(table.columns, table.columns[1:]))):
        may_be = str(first.get(name) or LabelSource.PERSON).strip().lower() in _SOURCES
        if may_be and _holds_sources(table, name) and (is_expected or (following and _holds_scores(table, following))):
            return str(name)
    return ""


def _is_like_level(table: Table, name: str, source: str, *, whole: bool) -> bool:
    """It has names where there is a source. With `whole`, it has one in most such rows."""
    pairs = list(zip(_values(table, name), _values(table, source), strict=True))
    beside, apart = [value for value, said in pairs if said], [value for value, said in pairs if not said]
    names = [value for value in beside if value and not _NUMBER.fullmatch(value)]
    return bool(names) and 2 * len(names) >= whole * len(beside) and 2 * sum(map(bool, apart)) <= len(apart)


def _is_parent_of(table: Table, upper: str, lower: str) -> bool:
    """Each deeper name stands under one name, and those names vary."""
    above: dict[str, Counter[str]] = defaultdict(Counter)
    for parent, child in zip(_values(table, upper), _values(table, lower), strict=True):
        above[child][parent] += bool(child)
    usual = {child: counts.most_common(1)[0] for child, counts in above.items() if child}
    parents = {parent for parent, _ in usual.values()}
    children = sum(counts.total() for counts in above.values())
    is_nested = sum(count for parent, count in usual.values() if parent) >= _NEARLY_ALL * children
    recurs = any(count > 1 for _, count in usual.values())
    return is_nested and recurs and len(parents) > 1 and usual.keys() != parents


def _levels_by_cells(table: Table, headed: dict[int, str], source: str) -> tuple[str, ...]:
    """Those that kept their headings, and in the gaps the columns that nest with them."""
    before = [name for name in table.columns[: table.columns.index(source)] if name not in headed.values()]
    likely = [name for name in before if _is_like_level(table, name, source, whole=False)]
    place = table.columns.index
    if not headed:
        varied = [name for name in likely if len({*_values(table, name)} - {""}) > 1] or likely
        whole = [name for name in varied if _is_like_level(table, name, source, whole=True)][-1:]
        found = whole
        while found and (left := table.columns[place(found[0]) - 1]) in likely and _is_parent_of(table, left, found[0]):
            found = [left, *found]
    else:
        found = [headed[level := max(headed)]]
        for upper in range(level - 1, 0, -1):
            nearest = [name for name in likely if place(name) < place(found[0])]
            nested = [name for name in nearest if _is_parent_of(table, name, found[0])]
            found = [*([headed[upper]] if upper in headed else (nested or nearest)[-1:]), *found]
        if _key(found[-1]) == _LABEL.casefold():
            return tuple(found)
    for name in likely if found else ():
        must_have_more = len(found) == 1 and bool(headed)  # a lone level has no number in its heading
        if place(name) > place(found[-1]) and (must_have_more or _is_parent_of(table, found[-1], name)):
            found = [*found, name]
    return tuple(found)
