"""Giving a person's table back: their own columns as they were, followed by each row's label."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from rubricator.core.dates import DAY_FIRST, AmbiguousDates, read_dates, without_times
from rubricator.core.documents import Document, State
from rubricator.core.exporting import refuse_own_database
from rubricator.core.formats.assigned_columns import CONFIDENCE, SOURCE, LabelSource, level_cells, level_headings
from rubricator.core.formats.columns import Columns, ReadOptions, column_key
from rubricator.core.formats.grid import distinct
from rubricator.core.formats.plain_table import save_table, table_format
from rubricator.core.formats.source_layout import SourceLayout
from rubricator.core.labels import LabelTree
from rubricator.core.progress import Progress, Step, silent
from rubricator.core.project import Project
from rubricator.core.scoring import score_backlog
from rubricator.core.store.database import chunks
from rubricator.core.suggestion import Suggestion

_NO_TABLE = SourceLayout(("id", "text"), Columns(("text",), (), "id"), ReadOptions())
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{1,15})?")  # 007 is a code
_WITH_DECIMAL_COMMA = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:,\d\d?)?")
_TIME_ZONE = re.compile(r":\d\d(?:\.\d+)?(?: ?[ap]m)? ?(?:[-+]\d|(?![ap]m$)[a-z])", re.IGNORECASE)
_DURATION = re.compile(r"(?:(-?\d+) days?, )?(\d+):(\d\d):([\d.]+)")
_TEXT_WIDTH, _LABEL_WIDTH, _LEAST_WIDTH = 70, 28, 18

Cells = dict[str, Any]
Converter = Callable[[str], Any]


def export_original(
    project: Project,
    target: Path,
    format_name: str | None = None,
    *,
    predictions: bool = False,
    progress: Progress = silent,
    document_ids: Sequence[int] | None = None,
) -> int:
    """Those documents, or all, in import order; returns how many. With `predictions`, suggestions fill the gaps."""
    format_name = table_format(target, format_name)
    refuse_own_database(project, target)
    ids = project.documents.ids() if document_ids is None else sorted(project.documents.states(document_ids))
    if predictions:
        score_backlog(project, progress, ids)
    table, tree = _OwnTable(project, ids, progress), project.tree()
    depth = max((len(tree.names(label.id)) for label in tree), default=1)
    converters = table.converters() if format_name in ("excel", "parquet") else {}

    def rows() -> Iterator[list[Any]]:
        yield distinct([*table.headings, *level_headings(depth), SOURCE, CONFIDENCE])
        for page in table.pages("Exporting"):
            suggestions = project.models.suggestions([document.id for document, _, _ in page])
            for document, layout, cells in page:
                typed = {
                    name: convert(cell)
                    for name, cell in cells.items()
                    if isinstance(cell, str) and cell and (convert := converters.get((id(layout), name)))
                }
                added = _added_cells(document, suggestions.get(document.id), tree, depth, predictions)
                yield [*map((cells | typed).get, table.headings), *added]

    first, places = table.layouts[0], {name: place for place, name in enumerate(table.headings)}
    widths = {place: _TEXT_WIDTH if name in first.columns.text else _LEAST_WIDTH for name, place in places.items()}
    save_table(
        target,
        rows(),
        format_name,
        title="Documents",
        delimiter=";" if first.delimiter == ";" else ",",
        widths=widths | dict.fromkeys(range(len(places), len(places) + depth + 2), _LABEL_WIDTH),
        number_formats={places[name]: shown for name, shown in first.number_formats.items() if name in places},
    )
    return len(ids)


def _added_cells(
    document: Document, suggestion: Suggestion | None, tree: LabelTree, depth: int, predictions: bool
) -> list[Any]:
    refused = document.review.no if document.review else frozenset()
    is_partial = bool(document.review and document.review.is_partial)
    if document.state is State.REVIEWED and (document.labels or not is_partial):
        labels, source = document.labels, LabelSource.PARTIAL if is_partial else LabelSource.PERSON
    elif document.machine_labels:
        labels, source = document.machine_labels, LabelSource.MACHINE
    elif predictions and suggestion and (labels := frozenset(suggestion.labels) - refused):
        source = LabelSource.SUGGESTION
    else:
        return [None] * (depth + 2)
    scores = [suggestion.scores.get(each) for each in labels] if suggestion and not document.labels else []
    confidence = round(min(filter(None, scores)), 4) if scores and all(scores) else None
    return [*level_cells(list(map(tree.names, tree.most_specific(labels))), depth), source.value, confidence]


class _OwnTable:
    """The columns of every file that brought these documents. Headings that differ only in case are one."""

    def __init__(self, project: Project, ids: list[int], progress: Progress) -> None:
        self._project, self._ids, self._progress = project, ids, progress
        self._imports = project.imports.all()
        self._starts = [each.first_id for each in self._imports]
        self.layouts = list({id(layout): layout for layout in map(self._layout_of, ids)}.values()) or [_NO_TABLE]
        self._values: dict[tuple[int, str], set[str]] = defaultdict(set)  # in CSV files, while they may have a type
        self._spellings: dict[str, str] = {}
        self._is_text: set[tuple[int, str]] = set()
        self.headings = self._survey()

    def pages(self, stage: str) -> Iterator[list[tuple[Document, SourceLayout, Cells]]]:
        done = 0
        for some in chunks(self._ids):
            self._progress(Step(stage, done, len(self._ids)))
            done, remainders, page = done + len(some), self._project.imports.source_cells(some), []
            for document in self._project.documents.many(some):
                layout = self._layout_of(document.id)
                own = layout.restored(remainders.get(document.id, {}), document.text, document.external_id)
                others = {f"meta.{name}" if name in own else name: cell for name, cell in document.meta.items()}
                cells = {self._heading(layout, name): cell for name, cell in (own | others).items()}
                page.append((document, layout, cells))
            yield page

    def converters(self) -> dict[tuple[int, str], Converter]:
        """From text to a number or a date, by a layout's identity and a heading."""
        found: dict[tuple[int, str], Converter] = {}
        for layout in self.layouts:
            found |= {(id(layout), self._heading(layout, name)): _from_iso for name in layout.date_columns}
            for name, shown in layout.number_formats.items():
                if set(shown) == {"0"}:  # such a number was read as it is shown, 007
                    found[id(layout), name] = lambda cell: int(cell) if cell.isdecimal() and len(cell) < 16 else cell
        day_first = self._project.setting(DAY_FIRST) or {}
        for key, values in self._values.items():
            if convert := _converter_for(values, key[1], day_first.get(key[1])):
                found[key] = convert
        return found

    def _survey(self) -> list[str]:
        used: dict[str, None] = {}
        for page in self.pages("Reading your columns"):
            for _, layout, cells in page:
                used |= dict.fromkeys(cells)
                for name, cell in cells.items() if layout.delimiter else ():
                    if isinstance(cell, str) and cell and (key := (id(layout), name)) not in self._is_text:
                        self._values[key].add(cell)
                        if len(cell) > 40 or not any(map(str.isdigit, cell)) or name in layout.columns.text:
                            self._is_text.add(key)
                            del self._values[key]
        in_order = [
            heading
            for layout in self.layouts
            for name in layout.headings
            if (heading := self._heading(layout, name)) in used or name in layout.columns.labels
        ]
        return list(dict.fromkeys([*in_order, *used]))

    def _heading(self, layout: SourceLayout, name: str) -> str:
        earlier = self._spellings.setdefault(column_key(name), name)
        return name if earlier in layout.headings else earlier

    def _layout_of(self, document_id: int) -> SourceLayout:
        place = bisect_right(self._starts, document_id) - 1
        return (place >= 0 and document_id <= self._imports[place].last_id and self._imports[place].layout) or _NO_TABLE


def _converter_for(values: set[str], column: str, day_first: bool | None) -> Converter | None:
    """For a CSV file's column, if all its values are numbers, or all are whole dates whose order is known."""
    for number in (_NUMBER, _WITH_DECIMAL_COMMA):
        if all(map(number.fullmatch, values)):
            return _number if len(set(map(_number, values))) == len(values) else None  # 1.10 and 1.1 are codes
    with suppress(AmbiguousDates):
        days = read_dates(values, column, day_first)
        if len(days) == len(values) and all(len(re.findall(r"\d+|[^\W\d]+", each)) > 2 for each in values):
            return lambda cell: _with_time(cell, days[cell])
    return None


def _number(written: str) -> float:
    return int(written) if written.lstrip("-").isdecimal() else float(written.replace(",", "."))


def _with_time(written: str, day: date) -> date | str:
    """Excel has no time zones, so a time that has one stays text."""
    from dateutil.parser import parse

    if without_times(written) == written:
        return day
    with suppress(ValueError, OverflowError):
        if not _TIME_ZONE.search(written):
            return datetime.combine(day, parse(written).time())
    return written


def _from_iso(written: str) -> date | time | timedelta | str:
    """Excel has no time zones, so a time keeps the hour that was written."""
    with suppress(ValueError):
        if len(written) == len("2026-03-31"):
            return date.fromisoformat(written)
        if written[2:3] == ":":
            return time.fromisoformat(written)
        if found := _DURATION.fullmatch(written):
            return timedelta(int(found[1] or 0), hours=int(found[2]), minutes=int(found[3]), seconds=float(found[4]))
        if written[4:5] == "-":
            return datetime.fromisoformat(written).replace(tzinfo=None)
    return written
