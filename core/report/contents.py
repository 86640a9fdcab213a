"""A report in its order: one page of findings, then charts, tables and quotations, the smaller themes, and methods."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from itertools import combinations, groupby

from rubricator.core.domain.filters import Operator
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.privacy.masker import Masker
from rubricator.core.report import appendix
from rubricator.core.report.blocks import Block, Heading, Link, Paragraph, Quote
from rubricator.core.report.chart_sections import question_charts
from rubricator.core.report.findings import findings, period_in_words
from rubricator.core.report.question_figures import QuestionFigures, Scoring, count_table
from rubricator.core.report.table_sections import (
    cross_table,
    further_tables,
    main_places,
    question_tables,
    rest_of_cross_table,
)
from rubricator.core.results import tables
from rubricator.core.results.drivers import DRIVERS_METHOD
from rubricator.core.results.quotations import Quotation
from rubricator.core.util.progress import Progress, Step

_NAMED_ON_A_PAGE = 4  # things in each finding, which the questions share
_CHARTS, _TABLES, _QUOTATIONS, _METHODS = "Charts", "Tables", "Quotations", "Methods"
_FURTHER_TABLES, _FURTHER_QUOTATIONS = "Appendix: further tables", "Appendix: further quotations"
_ABOUT = {
    _CHARTS: "The findings in pictures.",
    _TABLES: "The figures behind the findings.",
    _QUOTATIONS: "Typical texts, in their writers' own words.",
    _FURTHER_TABLES: "More detail, for those who want it.",
    _FURTHER_QUOTATIONS: "Typical texts of the smaller themes.",
    _METHODS: "For specialists: how the texts were labelled and counted.",
}
_QUOTED = "These are typical texts of each theme. Personal details are replaced by words such as [name]."


def contents(
    questions: Sequence[QuestionFigures],
    quotations: Sequence[Quotation],
    maskers: Mapping[int, Masker],
    scoring_of: Scoring,
    progress: Progress,
) -> Iterator[Block]:
    """`maskers` are by the questions' ids."""
    first = questions[0]
    is_named = first.project.questions.are_several()
    today = date.today()
    only = f" It covers only the rows where {tables.describe_filter(first.overall)}." * bool(first.overall.where)
    title = f"{first.project.name}: {', '.join(each.value for each in first.overall.where)}"
    is_of_values = first.overall.where and all(
        each.comparison == Operator.IS and each.value for each in first.overall.where
    )
    yield Heading(title if is_of_values else first.project.name, 0)
    yield Paragraph(f"{_coverage(first)} This report was made on {today.day} {today:%B %Y}.{only}", is_note=not only)
    yield Heading("Findings")
    for each in questions:
        yield from [Heading(each.name, 2)] * is_named
        yield from findings(each, max(1, min(3, _NAMED_ON_A_PAGE // len(questions))))
    body = list(_body(questions, quotations, maskers, scoring_of, progress, is_named=is_named))
    yield Heading("In this report", 2)
    yield from (
        Link(each.text, _ABOUT.get(each.text, "")) for each in body if isinstance(each, Heading) and each.level == 1
    )
    yield from body


def _body(
    questions: Sequence[QuestionFigures],
    quotations: Sequence[Quotation],
    maskers: Mapping[int, Masker],
    scoring_of: Scoring,
    progress: Progress,
    *,
    is_named: bool,
) -> Iterator[Block]:
    def of_each(part: Callable[[QuestionFigures, int], Iterable[Block]]) -> Iterator[Block]:
        for each in questions:
            if own := list(part(each, 2 + is_named)):
                yield from [*[Heading(each.name, 2)] * is_named, *own]

    def quoted(figures: QuestionFigures, level: int, *, is_main: bool) -> Iterator[Block]:
        tree, places = figures.overall.tree, main_places(figures.overall)
        main = {label.id for at, label in enumerate(tree) if at in places}
        own = (each for each in quotations if each.question == figures.name and (each.label_id in main) == is_main)
        for name, of_label in groupby(
            own, lambda each: tree.short_name(each.label_id) if each.label_id in tree else each.path
        ):
            yield Heading(name, level)
            yield from (Quote(" ".join(each.text.split()), each.source) for each in of_label)

    progress(Step("Drawing the charts"))
    yield from _part(_CHARTS, of_each(question_charts), starts_page=True)
    tabled, rest = list(of_each(question_tables)), list(of_each(further_tables))
    for pair in combinations(questions, 2):
        rows, columns = sorted(pair, key=lambda each: -len(each.overall.tree))  # the fewer labels give the columns
        project, crossed = rows.project, Breakdown(question=columns.name)
        table = count_table(project, crossed, rows.overall, maskers[project.question_id], scoring_of, progress)
        heading = Heading(f"“{rows.name}” by “{columns.name}”", 2)
        tabled += [heading, *cross_table(table, rows.overall)]
        if others := list(rest_of_cross_table(table, rows.overall, 3)):
            rest += [heading, *others]
    yield from _part(_TABLES, tabled)
    for each in questions:
        yield from appendix.searches(each.project, 1, progress)
    yield from _part(_QUOTATIONS, of_each(partial(quoted, is_main=True)), _QUOTED)
    yield from _part(_FURTHER_TABLES, rest, starts_page=True)
    yield from _part(_FURTHER_QUOTATIONS, of_each(partial(quoted, is_main=False)), _QUOTED)
    yield from _methods(questions, progress, is_named=is_named)


def _part(title: str, blocks: Iterable[Block], note: str = "", *, starts_page: bool = False) -> list[Block]:
    own = list(blocks)
    return [Heading(title, starts_page=starts_page), *[Paragraph(note, is_note=True)] * bool(note), *own] if own else []


def _methods(questions: Sequence[QuestionFigures], progress: Progress, *, is_named: bool) -> Iterator[Block]:
    yield Heading(_METHODS)
    yield Paragraph("This part is for specialists. It calls a theme a label, and a text a document.", is_note=True)
    counted = [table.results for each in questions for table in each.tables if table.results]
    yield from [Paragraph(tables.DIFFERENCES_METHOD)] * bool(counted or questions[1:])
    yield from [Paragraph(tables.CROSSING_METHOD)] * bool(questions[1:] or any(each.crossing for each in counted))
    yield from [Paragraph(DRIVERS_METHOD)] * any(each.drivers for each in questions)
    cited: dict[str, None] = {}
    for each in questions:
        described, references = appendix.methods(each, 2 + is_named, progress)
        yield from [*[Heading(each.name, 2)] * is_named, *described]
        cited |= dict.fromkeys(references)
    yield from [Heading("References", 2)] * bool(cited)
    yield from (Paragraph(each, is_note=True) for each in sorted(cited))


def _coverage(figures: QuestionFigures) -> str:
    dated = next((each.results for each in figures.tables if each.results and each.breakdown.period), None)
    filled = (
        [period_in_words(dated.groups.names[at]) for at in range(dated.groups.in_time) if dated.sizes[at]]
        if dated
        else []
    )
    span = f", from {filled[0]} to {filled[-1]}" if filled[1:] and not figures.overall.where else ""
    return f"The data have {figures.overall.rows.rows:,} rows{span}."
