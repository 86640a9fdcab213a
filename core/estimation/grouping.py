"""Dividing the documents by a column's value, by the period of a date, or by the import that brought them."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from rubricator.core.estimation.timeline import NO_DATE, lay_out
from rubricator.core.formats.headings import describe_columns, find_column
from rubricator.core.project import Project
from rubricator.core.store.cells import KEPT_CHARACTERS
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.imports import import_names
from rubricator.core.store.maintenance import update_cell_values
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step, silent
from rubricator.core.values.bands import band_names, round_cuts
from rubricator.core.values.dates import DAY_FIRST, DateOrder, Period, read_dates, stated_order
from rubricator.core.values.dates.recognising import is_meant_as_dates, telling_values
from rubricator.core.values.dates.shapes import numbered
from rubricator.core.values.sort_keys import TEXT, sort_keys
from rubricator.core.values.written_numbers import read_numbers

BREAKDOWN = "breakdown"  # a setting: the one last chosen in the window
MOST_VALUES = 500
EMPTY = "(empty)"  # the group of documents with no value


@dataclass(frozen=True)
class Breakdown:
    column: str | None = None
    period: str | None = None  # the column holds dates
    by_import: bool = False
    question: str | None = None  # its labels are the groups, and a document may be in several
    bands: tuple[float, ...] | None = None  # the column holds numbers, and bands begin at these; () chooses them

    def __post_init__(self) -> None:
        object.__setattr__(self, "bands", None if self.bands is None else tuple(self.bands))  # JSON gives a list

    @property
    def heading(self) -> str:
        if self.question is not None:
            return self.question
        return "Import" if self.by_import else self.period.capitalize() if self.period else self.column or ""

    @property
    def title(self) -> str:
        """The heading, as it stands after "by"."""
        return self.heading if self.question else self.heading.lower()


@dataclass(frozen=True)
class Groups:
    names: list[str]
    of: Ids  # each document's group, by its id
    in_time: int = 0  # so many of the first groups follow one another in time
    note: str = ""
    assumed_order: DateOrder | None = None  # of the dates, if they allow another
    cuts: tuple[float, ...] = ()  # at which the bands begin

    def only(self, ids: Ids, inside: Ids) -> "Groups":
        """Those of the documents that are not `inside` form a further, last group."""
        of = np.full(len(self.of), len(self.names))
        of[inside] = self.of[inside]
        return replace(self, names=[*self.names, ""], of=of) if len(inside) < len(ids) else self


@dataclass(frozen=True)
class DatedColumn:
    name: str
    precision: Period
    is_meant: bool  # or else its values merely can be read as dates, as some ids and prices can

    def fitting(self, period: Period) -> Breakdown:
        """By that period, or by a longer one if its dates say no more."""
        return Breakdown(self.name, max(period, self.precision, key=lambda each: each.rank))


def other_questions(project: Project) -> list[str]:
    return [each.name for each in project.questions.all() if each.id != project.question_id]


def last_breakdown(project: Project) -> Breakdown:
    """The one last chosen in the window, unless it was by a question that has since been renamed or removed."""
    found = Breakdown(**project.setting(BREAKDOWN) or {})
    return found if found.question is None or found.question in other_questions(project) else Breakdown()


def dated_columns(project: Project, progress: Progress = silent) -> list[DatedColumn]:
    """The most precise first."""
    found, names = [], project.documents.indexed_columns()
    for done, name in enumerate(names):
        progress(Step("Looking for dates", done, len(names)))
        sample = telling_values(project.arrays.some_values(name))
        dates = read_dates(sample, name)
        if (is_meant := is_meant_as_dates(sample, dates, name)) or 2 * dates.is_date.sum() > len(sample):
            found.append(DatedColumn(name, dates.precision, is_meant))
    return sorted(found, key=lambda each: each.precision.rank)


def date_columns(project: Project, progress: Progress = silent) -> list[DatedColumn]:
    """Those that the app may count by unasked."""
    return [each for each in dated_columns(project, progress) if each.is_meant]


def resolved(project: Project, wanted: Breakdown, progress: Progress = silent) -> Breakdown:
    """With its column as the project spells it. A period with no column takes the one with the most precise dates."""
    if wanted.question is not None:
        return _by_question(project, wanted)
    if wanted.by_import or not (wanted.column or wanted.period):
        return wanted
    update_cell_values(project.database, progress)
    columns = project.documents.indexed_columns()
    if wanted.column is None:
        meant = date_columns(project, progress)
        if len(dated := [each.name for each in meant if each.precision is meant[0].precision]) != 1:
            found = f"{len(dated)} columns hold" if dated else "No column holds"
            raise RubricatorError(f"{found} dates. Name the one to count by. {describe_columns(dated or columns)}")
        return Breakdown(dated[0], wanted.period)
    if (name := find_column(wanted.column, columns)) is not None:
        return replace(wanted, column=name)
    listed = describe_columns(columns) if columns else "It has no columns beside the text."
    raise RubricatorError(f"The project has no column '{wanted.column}'. {listed}")


def divide(project: Project, ids: Ids, wanted: Breakdown, progress: Progress = silent) -> Groups:
    """`wanted` is resolved, and `ids` are all the project's documents."""
    if wanted.by_import:
        return _by_import(project, ids)
    if wanted.column is None:
        return Groups([""], np.zeros(ids.max(initial=0) + 1, np.int64))
    column = project.arrays.column(wanted.column, as_dates=bool(wanted.period))
    is_present = np.isin(column.ids, ids, kind="table")
    filled, values = column.ids[is_present], list(compress(column.values, is_present.tolist()))
    stated = stated_order(project.setting(DAY_FIRST), wanted.column)
    if wanted.bands is not None:
        return _by_band(ids, filled, values, wanted.column, wanted.bands)
    if not wanted.period:
        return _by_value(project, ids, filled, values, wanted.column, stated)
    dates = read_dates(values, wanted.column, stated, progress)
    line = lay_out(dates, values, wanted.column, Period(wanted.period))
    groups = _groups(ids, filled, line.places, line.names, NO_DATE, len(line.names), line.note)
    return replace(groups, assumed_order=dates.order if dates.is_assumed else None)


def _by_question(project: Project, wanted: Breakdown) -> Breakdown:
    if wanted != Breakdown(question=wanted.question):
        raise RubricatorError("Count either by another question, or by a column, a period or the imports.")
    other = project.questions.named(wanted.question or "")
    if other.id == project.question_id:
        raise RubricatorError(f"'{other.name}' is the question that is being counted. Cross it with another one.")
    return Breakdown(question=other.name)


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


def _by_band(ids: Ids, filled: Ids, values: list[str], column: str, cuts: tuple[float, ...]) -> Groups:
    read = read_numbers(values, column)
    numbers, is_number = read.values, ~np.isnan(read.values)
    if not is_number.any():
        raise RubricatorError(f"The column '{column}' holds no numbers to group in bands.")
    cuts = cuts or round_cuts(numbers[is_number])
    names = band_names(cuts, are_whole=not (numbers[is_number] % 1).any())
    places = np.where(is_number, np.searchsorted(cuts, numbers, "right"), -1)
    return replace(_groups(ids, filled, places, names, "(no number)", note=read.note), cuts=cuts)


def _by_value(
    project: Project, ids: Ids, filled: Ids, values: list[str], column: str, stated: DateOrder | None
) -> Groups:
    """Values that differ only in case, or in spaces around them, are one."""
    distinct, numbers = numbered(values)
    is_cut = np.array([len(each) >= KEPT_CHARACTERS for each in distinct], bool)[numbers]
    whole = project.arrays.whole_values(column, filled[is_cut])
    numbers[is_cut] = len(distinct) + np.arange(len(whole))
    keys, merged = numbered([each.strip().casefold() for each in (*distinct, *map(whole.__getitem__, filled[is_cut]))])
    numbers = merged[numbers]
    sizes = np.bincount(numbers, minlength=len(keys)) * np.array(list(map(bool, keys)), bool)
    ranked = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    ranked[:MOST_VALUES] = ranked[_listing_order([keys[each] for each in ranked[:MOST_VALUES]], column, stated)]
    places = np.full(len(keys), -1)
    places[ranked] = np.arange(len(ranked)).clip(max=MOST_VALUES)
    example = np.zeros(len(keys), np.int64)
    example[numbers[::-1]] = filled[::-1]
    written = project.arrays.whole_values(column, examples := example[ranked[:MOST_VALUES]])
    names, note = [written[each].strip() for each in examples], ""
    if len(ranked) > MOST_VALUES:
        names.append("(other values)")
        note = f"'{column}' has {len(ranked):,} different values. The {MOST_VALUES} commonest are counted apart."
    return _groups(ids, filled, places[numbers], names, EMPTY, note=note)


def _listing_order(commonest_first: list[str], column: str, stated: DateOrder | None) -> Ids:
    """By value if most are numbers, ratings or dates, with any text after them."""
    keys = sort_keys(commonest_first, column, stated).keys
    return np.argsort(keys, kind="stable") if 2 * (keys < TEXT).sum() >= len(keys) else np.arange(len(keys))
