"""Dividing the documents by a column's value, by the period of a date, or by the import that brought them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from rubricator.core.dates import DAY_FIRST, AmbiguousDates, Period, read_dates
from rubricator.core.errors import RubricatorError
from rubricator.core.formats.columns import column_key, describe_columns
from rubricator.core.progress import Progress, silent
from rubricator.core.project import Project
from rubricator.core.store.cells import KEPT_CHARACTERS
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.imports import import_names
from rubricator.core.store.upkeep import update_cells

BREAKDOWN = "breakdown"  # a setting: the one last chosen in the window
MOST_VALUES, MOST_PERIODS = 500, 4000
_LOOKED_AT = 200  # values, to tell whether a column holds dates


@dataclass(frozen=True)
class Breakdown:
    column: str | None = None
    period: str | None = None  # the column holds dates
    by_import: bool = False

    @property
    def heading(self) -> str:
        return "Import" if self.by_import else self.period.capitalize() if self.period else self.column or ""


@dataclass(frozen=True)
class Groups:
    names: list[str]
    of: Ids  # each document's group, by its id
    in_time: int = 0  # so many of the first groups follow one another in time
    note: str = ""


def date_columns(project: Project) -> list[str]:
    def holds_dates(name: str) -> bool:
        values = set(project.arrays.some_values(name, _LOOKED_AT))
        try:
            return 3 * len(read_dates(values, name)) > len(values)
        except AmbiguousDates:
            return True

    return list(filter(holds_dates, project.documents.indexed_columns()))


def resolved(project: Project, wanted: Breakdown, progress: Progress = silent) -> Breakdown:
    """With its column as the project spells it. A period with no column takes the only one that holds dates."""
    if wanted.by_import or not (wanted.column or wanted.period):
        return wanted
    update_cells(project.database, progress)
    columns = project.documents.indexed_columns()
    if wanted.column is None:
        if len(dated := date_columns(project)) != 1:
            found = f"{len(dated)} columns hold" if dated else "No column holds"
            raise RubricatorError(f"{found} dates. Name the one to count by. {describe_columns(dated or columns)}")
        return Breakdown(dated[0], wanted.period)
    for name in sorted(columns, key=lambda name: name != wanted.column):
        if column_key(name) == column_key(wanted.column):
            return Breakdown(name, wanted.period)
    listed = describe_columns(columns) if columns else "It has no columns beside the text."
    raise RubricatorError(f"The project has no column '{wanted.column}'. {listed}")


def divide(project: Project, ids: Ids, wanted: Breakdown) -> Groups:
    """`wanted` is resolved, and `ids` are all the project's documents."""
    if wanted.by_import:
        return _by_import(project, ids)
    if wanted.column is None:
        return Groups([""], np.zeros(ids.max(initial=0) + 1, np.int64))
    filled, values = project.arrays.column(wanted.column, to_the_hour=bool(wanted.period))
    distinct, numbers = _numbered(values)
    is_present = np.isin(filled, ids, kind="table")
    filled, numbers = filled[is_present], numbers[is_present]
    if wanted.period:
        used = [distinct[each] for each in np.flatnonzero(np.bincount(numbers))]
        days = read_dates(used, wanted.column, (project.setting(DAY_FIRST) or {}).get(wanted.column))
        return _by_period(ids, filled, numbers, distinct, days, wanted.column, Period(wanted.period))
    return _by_value(project, ids, filled, numbers, distinct, wanted.column)


def _numbered(values: Sequence[str]) -> tuple[list[str], Ids]:
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    return list(places), np.fromiter(map(places.__getitem__, values), np.int64, len(values))


def _groups(
    ids: Ids, members: Ids, places: Ids, names: list[str], rest: str, in_time: int = 0, note: str = ""
) -> Groups:
    """Documents that are no members, or have the place -1, form a last group."""
    of = np.full(ids.max(initial=0) + 1, len(names))
    of[members] = np.where(places < 0, len(names), places)
    return Groups([*names, rest] if (of[ids] == len(names)).any() else names, of, in_time, note)


def _by_import(project: Project, ids: Ids) -> Groups:
    found = project.imports.all()
    places = np.array([each.first_id for each in found], np.int64).searchsorted(ids, "right") - 1
    places[ids > np.array([*(each.last_id for each in found), 0])[places]] = -1
    return _groups(ids, ids, places, import_names(found), "(not imported here)", len(found))


def _by_period(
    ids: Ids, filled: Ids, numbers: Ids, distinct: list[str], days: dict[str, date], column: str, period: Period
) -> Groups:
    """Periods with no document are kept, so that time runs evenly."""
    if not days:
        raise RubricatorError(f"The column '{column}' holds no dates such as 2026-03-31, 31/03/2026 or 31 March 2026.")
    first, last = min(days.values()), max(days.values())
    starts = [period.start_of(first)]
    while (following := period.after(starts[-1])) <= last:
        starts.append(following)
        if len(starts) > MOST_PERIODS:
            raise RubricatorError(
                f"The dates in '{column}' run from {first} to {last}, which is over {MOST_PERIODS:,} {period}s. "
                "Choose a longer period."
            )
    place = {start: number for number, start in enumerate(starts)}
    places = np.array([place[period.start_of(days[each])] if each in days else -1 for each in distinct])[numbers]
    unread = numbers[places < 0]
    note = (
        f"'{column}' could not be read as a date in {len(unread):,} of the documents, such as '{distinct[unread[0]]}'."
        if len(unread)
        else ""
    )
    return _groups(ids, filled, places, list(map(period.name_of, starts)), "(no date)", len(starts), note)


def _by_value(project: Project, ids: Ids, filled: Ids, numbers: Ids, distinct: list[str], column: str) -> Groups:
    """The commonest first. Values that differ only in case, or in spaces around them, are one."""
    is_cut = np.array([len(each) >= KEPT_CHARACTERS for each in distinct], bool)[numbers]
    whole = project.arrays.whole_values(column, filled[is_cut])
    numbers[is_cut] = len(distinct) + np.arange(len(whole))
    keys, merged = _numbered([each.strip().casefold() for each in (*distinct, *map(whole.__getitem__, filled[is_cut]))])
    numbers = merged[numbers]
    sizes = np.bincount(numbers, minlength=len(keys)) * np.array(list(map(bool, keys)), bool)
    ranked = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    places = np.full(len(keys), -1)
    places[ranked] = np.arange(len(ranked)).clip(max=MOST_VALUES)
    example = np.zeros(len(keys), np.int64)
    example[numbers[::-1]] = filled[::-1]
    written = project.arrays.whole_values(column, examples := example[ranked[:MOST_VALUES]])
    names, note = [written[each].strip() for each in examples], ""
    if len(ranked) > MOST_VALUES:
        names.append("(other values)")
        note = f"'{column}' has {len(ranked):,} different values. The {MOST_VALUES} commonest are counted apart."
    return _groups(ids, filled, places[numbers], names, "(empty)", note=note)
