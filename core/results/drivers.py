"""What drives a rating: each label's mean rating and its effect, as figures, a table and sentences."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.intervals import Estimate
from rubricator.core.estimation.drivers import FEWEST_RATED, rating_effects
from rubricator.core.estimation.grouping import Breakdown, Groups, resolved
from rubricator.core.formats.headings import listed
from rubricator.core.project import Project
from rubricator.core.results.column_kinds import MOST_CATEGORIES
from rubricator.core.results.counts import Differs, Results
from rubricator.core.results.tables import MARKS, ResultTable
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, Step, silent
from rubricator.core.values.written_numbers import read_numbers

DRIVERS_METHOD = (
    "Each label's count is estimated apart for each rating, and its mean rating follows from those counts. Where "
    "documents have several labels, a label's effect is its coefficient in a least-squares regression of the rating on "
    "all labels. Otherwise it is the label's mean less that of all other documents. The 95% intervals allow for chance "
    "and for the model's errors. Effects are tested against zero at a false discovery rate of 5% (Benjamini-Hochberg)."
)
_NO_OPINION = re.compile(r"know|n/a|not applicable|no opinion|not sure|refused|prefer not", re.IGNORECASE)
_MISSING_CODES = (-999, -99, -9, -8, -1, 77, 88, 97, 98, 99, 998, 999, 9999)  # beside a scale from 0 to 10
_RISK = 0.05
_MOST_NAMED = 8  # points of a chart
_BETTER, _WORSE, _BY_CHANCE = "#2f9bdb", "#e0662b", "#9a9791"


class NoRatings(RubricatorError):
    """A column has too few numbers to be taken for a rating."""


@dataclass(frozen=True)
class Driver:
    place: int  # in the tree
    path: str
    name: str
    documents: float
    share: float  # of the documents with a rating
    mean: Estimate | None
    effect: Estimate | None
    differs: Differs | None

    def colour(self, best_rating: str) -> str:
        """Until a person says which ratings are better, higher ones have the colour of better ones."""
        return (
            _BY_CHANCE if not self.differs else _BETTER if self.differs == (best_rating or Differs.HIGHER) else _WORSE
        )


@dataclass(frozen=True, eq=False)
class Drivers:
    column: str
    rated: int  # documents
    unrated: int
    unread: list[str]  # values that were taken for no rating
    scale: tuple[float, float]
    mean: float
    is_adjusted: bool  # an effect holds the other labels equal
    labels: list[Driver]

    @property
    def with_effect(self) -> list[tuple[Driver, Estimate]]:
        """Those that move the overall mean most come first."""
        found = [(each, each.effect) for each in self.labels if each.effect]
        return sorted(found, key=lambda each: (not each[0].differs, -abs(each[1].value) * each[0].share))

    @property
    def reach(self) -> tuple[float, float]:
        """Of a chart's axis, which holds every effect's interval and zero."""
        ends = [0, *(end for _, effect in self.with_effect for end in (effect.low, effect.high))]
        margin = 0.05 * (max(ends) - min(ends)) or 1
        return min(ends) - margin, max(ends) + margin

    @property
    def numbered(self) -> list[tuple[int, Driver, float]]:
        """The points that a chart names in its key, each with its number and its effect."""
        chosen = self.with_effect[:_MOST_NAMED]
        return [(number, each, effect.value) for number, (each, effect) in enumerate(chosen, 1)]


def find_drivers(project: Project, results: Results, column: str, progress: Progress = silent) -> Drivers:
    """Among the documents that `results` cover."""
    from scipy.special import stdtr, stdtrit
    from scipy.stats import false_discovery_control

    column, labelling = resolved(project, Breakdown(column), progress).column or "", results.labelling
    progress(Step("Reading the ratings"))
    ratings, unread = _read_ratings(project, results, column)
    is_rated = ~np.isnan(ratings)
    if len(levels := np.unique(rated := ratings[is_rated])) < 2:
        raise NoRatings(f"The column '{column}' holds no ratings that differ. A rating is a number, such as 4.")
    if len(levels) > MOST_CATEGORIES:
        levels = np.unique(np.quantile(rated, np.arange(8) / 8, method="lower"))
    of = np.where(is_rated, levels.searchsorted(ratings, "right") - 1, len(levels))
    groups = Groups([""] * (int(of[labelling.ids].max()) + 1), of.clip(max=of[labelling.ids].max()))
    found, tree = rating_effects(labelling, groups, labelling.count(groups), ratings), results.tree
    is_tested, differs = ~np.isnan(found.effect), np.zeros(len(tree), bool)
    freedom = (found.documents - 1).clip(1)
    reach, p_values = stdtrit(freedom, 0.975), 2 * stdtr(freedom, -np.abs(found.effect) / found.effect_error.clip(1e-9))
    differs[is_tested] = false_discovery_control(p_values[is_tested]) <= _RISK
    scale = float(rated.min()), float(rated.max())
    labels = [
        Driver(
            at,
            tree.path(label.id),
            results.short_names[at],
            float(found.documents[at]),
            float(found.documents[at] / len(rated)),
            _estimate(found.mean[at], reach[at] * found.mean_error[at], *scale),
            _estimate(found.effect[at], reach[at] * found.effect_error[at]),
            Differs.of(differs[at] and found.effect[at]),
        )
        for at, label in enumerate(tree)
    ]
    unrated = len(results.ids) - len(rated)
    return Drivers(column, len(rated), unrated, unread, scale, float(rated.mean()), found.is_adjusted, labels)


def _read_ratings(project: Project, results: Results, column: str) -> tuple[NDArray[np.float64], list[str]]:
    """By document id, with the values that stand for no rating, such as "Don't know" and 99."""
    cells = project.arrays.column(column)
    is_covered = np.isin(cells.ids, results.ids)
    numbers = read_numbers(cells.values, column).values
    no_opinion = {each for each in set(cells.values) if _NO_OPINION.search(each)}
    numbers[np.fromiter((each in no_opinion for each in cells.values), bool, len(numbers))] = np.nan
    is_code = np.isin(numbers, _MISSING_CODES)
    others = numbers[~is_code & ~np.isnan(numbers)]
    if len(others) and others.min() >= 0 and others.max() <= 10:
        numbers[is_code & ((numbers != -1) | (others.max() > 1))] = np.nan  # or else the scale is -1, 0, 1
    ratings = np.full(results.labelling.ids.max(initial=0) + 1, np.nan)
    ratings[cells.ids[is_covered]] = numbers[is_covered]
    unread = (cells.values[each].strip() for each in np.flatnonzero(is_covered & np.isnan(numbers)))
    return ratings, list(filter(None, dict.fromkeys(unread)))


def _estimate(value: float, half: float, least: float = -math.inf, most: float = math.inf) -> Estimate | None:
    return (
        None
        if math.isnan(value)
        else Estimate(*(float(np.clip(value + each, least, most)) for each in (0, -half, half)))
    )


def driver_records(found: Drivers) -> list[dict[str, Any]]:
    """One for each label, as `results --drivers --json` prints them."""

    def ends(name: str, figure: Estimate | None) -> dict[str, float | None]:
        values = (figure.value, figure.low, figure.high) if figure else (None,) * 3
        return {name + end: value and round(value, 2) for end, value in zip(("", "_low", "_high"), values, strict=True)}

    return [
        {"label": each.path, "documents": round(each.documents), "share": round(each.share, 4)}
        | ends("mean", each.mean)
        | ends("effect", each.effect)
        | {"differs": each.differs}
        for each in found.labels
    ]


def drivers_table(found: Drivers, best_rating: str = "") -> ResultTable:
    headings = ["Label", "Documents", "Share", "Mean rating", "Mean, low", "Mean, high"]
    headings += ["Effect", "Effect, low", "Effect, high"]
    rows = [list(each.values())[:-1] for each in driver_records(found)]
    marks = [[MARKS[each.differs] * (heading == "Effect") for heading in headings] for each in found.labels]
    order = [each.place for each, _ in found.with_effect]
    order += sorted(set(range(len(rows))) - set(order))
    return ResultTable(
        "Drivers",
        headings,
        rows,
        frozenset([2]),
        (order, [0, 2, 6, 7, 8, 3, 4, 5, 1]),
        marks,
        is_lower_better=best_rating == Differs.LOWER,
    )


def describe_ratings(found: Drivers, noun: str = "documents") -> str:
    """It shows how the column was read."""
    such_as = f", such as those with {listed(found.unread, 3)}" * bool(found.unread)
    return (
        f"The ratings in '{found.column}' run from {found.scale[0]:g} to {found.scale[1]:g}. Their mean is "
        f"{found.mean:.2f} over {found.rated:,} {noun}."
    ) + f" Another {found.unrated:,} have no rating and are left out{such_as}." * bool(found.unrated)


def describe_effects(found: Drivers, label: str = "label", noun: str = "documents") -> str:
    others = f"all other {noun}" if not found.is_adjusted else f"{noun} that lack it and have the same other {label}s"
    marks = "▲ and ▼ mark those that stand out even so"
    if not any(each.differs for each in found.labels):
        marks = "none of these stands out beyond that"
    return (
        f"A {label}'s effect says how much higher or lower its {noun} are rated than {others}. It proves no cause. "
        f"With many {label}s, some effects look clear by chance, and {marks}. "
        f"A {label} with under {FEWEST_RATED} rated {noun} has no figure."
    )
