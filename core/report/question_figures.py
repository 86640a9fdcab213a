"""Counting all that a report says of one question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rubricator.core.estimation.finish_line import FinishLine, finish_line
from rubricator.core.estimation.grouping import Breakdown, last_breakdown
from rubricator.core.privacy.masker import Masker
from rubricator.core.project import Project
from rubricator.core.results.choices import ResultChoices
from rubricator.core.results.column_kinds import MOST_CATEGORIES, ColumnKinds
from rubricator.core.results.counts import SMALL_BASE, Results, count_results
from rubricator.core.results.drivers import Drivers, NoRatings, find_drivers
from rubricator.core.results.sentiments import SentimentResults, with_sentiments
from rubricator.core.review.spot_check import SpotCheck, current_spot_check
from rubricator.core.scoring.scorer import Score
from rubricator.core.store.setting_names import RATING
from rubricator.core.util.errors import Cancelled, RubricatorError
from rubricator.core.util.progress import Progress
from rubricator.core.values.dates import Period

_MOST_CATEGORY_TABLES = 3
Scoring = Callable[[Project], Score]


@dataclass(frozen=True)
class CrossTable:
    breakdown: Breakdown
    results: Results | None  # with its groups' names masked
    problem: str = ""
    sentiments: SentimentResults | None = None

    @property
    def title(self) -> str:
        breakdown = self.breakdown
        return breakdown.title if breakdown.period or breakdown.by_import else breakdown.heading


@dataclass(frozen=True)
class QuestionFigures:
    project: Project
    name: str
    overall: Results
    sentiments: SentimentResults | None
    tables: list[CrossTable]
    periods: tuple[str, str] | None
    drivers: Drivers | None
    best_rating: str
    line: FinishLine | None
    spot_check: SpotCheck | None


def offered_tables(project: Project, kinds: ColumnKinds, masker: Masker) -> dict[Breakdown, bool]:
    """What a report can count by, each with whether it does so unasked. No column that identifies people is offered."""
    last = last_breakdown(project)
    offered = {last: not _tells_rows_apart(project, last)} if last.heading and last.question is None else {}
    for name in (each for each in kinds.date_columns if not (last.period and each == last.column)):
        offered[kinds.fitted(Breakdown(name, Period.MONTH))] = not any(each.period for each in offered)
    if len(project.imports.all()) > 1:
        offered.setdefault(Breakdown(by_import=True), True)
    is_large = project.documents.counts().documents >= 2 * SMALL_BASE
    categories = [name for name in kinds.categories if name != kinds.rating(project.setting(RATING))][
        :_MOST_CATEGORY_TABLES
    ]
    for name in (each for each in dict.fromkeys([*kinds.categories, *kinds.numbers]) if each != last.column):
        offered[kinds.by_value(name)] = is_large and name in categories
    return {each: is_usual for each, is_usual in offered.items() if not masker.masks_whole(each.column or "")}


def _tells_rows_apart(project: Project, breakdown: Breakdown) -> bool:
    """A table by a column of ids would say what each person wrote about."""
    if not breakdown.column or breakdown.period or breakdown.bands is not None:
        return False
    values = project.arrays.some_values(breakdown.column)
    return len(set(values)) > max(MOST_CATEGORIES, len(values) // 2)


def count_question(
    project: Project,
    breakdowns: Sequence[Breakdown],
    choices: ResultChoices,
    masker: Masker,
    scoring_of: Scoring,
    progress: Progress,
) -> QuestionFigures:
    overall = count_results(project, None, scoring_of(project), progress, where=choices.where)
    tables = [count_table(project, each, overall, masker, scoring_of, progress) for each in breakdowns]
    rating = ColumnKinds.of(project, progress).rating(choices.rating)
    try:
        drivers = find_drivers(project, overall, rating, progress) if rating else None
    except NoRatings:
        drivers = None
    return QuestionFigures(
        project,
        project.questions.current().name,
        overall,
        _sentiments(project, overall, progress),
        tables,
        choices.periods,
        drivers,
        choices.best_rating,
        finish_line(project, None, progress),
        current_spot_check(project),
    )


def count_table(
    project: Project, breakdown: Breakdown, overall: Results, masker: Masker, scoring_of: Scoring, progress: Progress
) -> CrossTable:
    score = scoring_of(project) if breakdown.question else None
    try:
        results = count_results(project, breakdown, score, progress, scoring_of, overall.where, overall.labelling)
    except Cancelled:
        raise
    except RubricatorError as error:
        return CrossTable(breakdown, None, str(error))
    if not results.estimate.size:
        return CrossTable(breakdown, None, "There are no labels to count yet.")
    if breakdown.column and not (
        breakdown.period or breakdown.bands is not None or breakdown.column in masker.name_columns
    ):
        names = list(map(masker.mask_category, results.groups.names))  # a column of names is here only if asked for
        results = replace(results, groups=replace(results.groups, names=names))
    return CrossTable(
        results.breakdown, results, "", None if results.crossing else _sentiments(project, results, progress)
    )


def _sentiments(project: Project, results: Results, progress: Progress) -> SentimentResults | None:
    found = with_sentiments(project, results, progress) if project.sentiments.any() else None
    return None if found is None or found.is_empty else found
