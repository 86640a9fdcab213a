"""A report in its order: one page of findings, then charts, tables, quotations, and methods."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import combinations, groupby

from rubricator.core.domain.filters import Operator
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.privacy.masker import Masker
from rubricator.core.report import appendix
from rubricator.core.report.blocks import Block, Heading, Paragraph, Quote
from rubricator.core.report.chart_sections import question_charts
from rubricator.core.report.findings import findings
from rubricator.core.report.question_figures import QuestionFigures, Scoring, count_table
from rubricator.core.report.table_sections import cross_table, question_tables
from rubricator.core.results import tables
from rubricator.core.results.drivers import DRIVERS_METHOD
from rubricator.core.results.quotations import Quotation
from rubricator.core.util.progress import Progress, Step

_NAMED_ON_A_PAGE = 4  # things in each finding, which the questions share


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
    level, today = 1 + is_named, date.today()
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
    progress(Step("Drawing the charts"))
    for title, part in (("Charts", question_charts), ("Tables", question_tables)):
        blocks = [(each, list(part(each, 1 + level))) for each in questions]
        yield from [Heading(title, starts_page=True)] * any(own for _, own in blocks)
        for each, own in blocks:
            yield from [*[Heading(each.name, 2)] * (is_named and bool(own)), *own]
    for pair in combinations(questions, 2):
        rows, columns = sorted(pair, key=lambda each: -len(each.overall.tree))  # the fewer labels give the columns
        project, crossed = rows.project, Breakdown(question=columns.name)
        table = count_table(project, crossed, rows.overall, maskers[project.question_id], scoring_of, progress)
        yield Heading(f"“{rows.name}” by “{columns.name}”", 2)
        yield from cross_table(table, rows.overall, 3)
    for each in questions:
        yield from appendix.searches(each.project, 1, progress)
    yield from _quotations(quotations, is_named=is_named)
    yield Heading("Methods", starts_page=True)
    yield Paragraph("This part is for specialists. It calls a theme a label, and a text a document.", is_note=True)
    counted = [table.results for each in questions for table in each.tables if table.results]
    yield from [Paragraph(tables.DIFFERENCES_METHOD)] * bool(counted or questions[1:])
    yield from [Paragraph(tables.CROSSING_METHOD)] * bool(questions[1:] or any(each.crossing for each in counted))
    yield from [Paragraph(DRIVERS_METHOD)] * any(each.drivers for each in questions)
    cited: dict[str, None] = {}
    for each in questions:
        described, references = appendix.methods(each, level + 1, progress)
        yield from [*[Heading(each.name, 2)] * is_named, *described]
        cited |= dict.fromkeys(references)
    yield from [Heading("References", 2)] * bool(cited)
    yield from (Paragraph(each, is_note=True) for each in sorted(cited))


def _coverage(figures: QuestionFigures) -> str:
    dated = next((each.results for each in figures.tables if each.results and each.breakdown.period), None)
    filled = [dated.groups.names[at] for at in range(dated.groups.in_time) if dated.sizes[at]] if dated else []
    span = f", from {filled[0]} to {filled[-1]}" if filled[1:] and not figures.overall.where else ""
    return f"The data have {figures.overall.rows.rows:,} rows{span}."


def _quotations(quotations: Sequence[Quotation], *, is_named: bool) -> Iterator[Block]:
    if quotations:
        yield Heading("Quotations", starts_page=True)
        said = "These are typical texts of each theme. Personal details are replaced by words such as [name]."
        yield Paragraph(said, is_note=True)
    for question, of_question in groupby(quotations, lambda each: each.question):
        yield from [Heading(question, 2)] * is_named
        for path, own in groupby(of_question, lambda each: each.path):
            yield Heading(path, 2 + is_named)
            yield from (Quote(" ".join(each.text.split()), each.source) for each in own)
