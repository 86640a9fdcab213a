"""Commands that count the labels and write the report."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from rubricator.app.cli.terminal import (
    PATH,
    asked_question,
    json_flag,
    opened,
    progress_bars,
    scoring_if_possible,
    show,
)
from rubricator.app.wording.phrases import masking_note
from rubricator.core.domain.filters import ColumnFilter, Operator
from rubricator.core.estimation.grouping import Breakdown, resolved
from rubricator.core.formats.headings import listed
from rubricator.core.formats.plain_table import table_format
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.project import Project
from rubricator.core.report.writing import propose_report, refuse_wrong_target, write_report
from rubricator.core.results import sentiments, tables
from rubricator.core.results.choices import ResultChoices
from rubricator.core.results.column_kinds import ColumnKinds
from rubricator.core.results.counts import Results, count_results
from rubricator.core.results.drivers import (
    describe_effects,
    describe_ratings,
    driver_records,
    drivers_table,
    find_drivers,
)
from rubricator.core.results.summaries import describe_deciders
from rubricator.core.results.tables import ResultTable
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress
from rubricator.core.values.bands import read_cuts
from rubricator.core.values.dates import DAY_FIRST, DateOrder, Period, with_order

_IMPORT = "import"


@dataclass(frozen=True)
class _Asked:
    breakdown: Breakdown | None
    choices: ResultChoices


def _counting_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command `asked_in`, which finds in a project what the flags describe."""

    @click.option("--by", metavar="COLUMN", help=f"Count for each value of this column, or for each `{_IMPORT}`.")
    @click.option("--by-question", metavar="NAME", help="Count for each label of this other question.")
    @click.option("--every", type=click.Choice([each.value for each in Period]), help="Count over time.")
    @click.option("--bands", metavar="STARTS", help="Group the numbers of --by in bands, such as 18,40,65, or `auto`.")
    @click.option(
        "--where",
        multiple=True,
        metavar="COLUMN=VALUE",
        help="Count only the rows with this value, or in a range such as Age=18..39.",
    )
    @click.option("--between", nargs=2, metavar="BEFORE AFTER", help="Compare these two periods or imports.")
    @click.option("--rating", metavar="COLUMN", help="The column of ratings, for the drivers.")
    @click.option("--day-first", is_flag=True, help="Read 03/04/26 as 3 April 2026. The project remembers it.")
    @click.option("--month-first", is_flag=True, help="Read it as 4 March 2026.")
    @click.option("--year-first", is_flag=True, help="Read it as 26 April 2003.")
    @functools.wraps(command)
    def with_flags(
        by: str | None,
        by_question: str | None,
        every: str | None,
        bands: str | None,
        where: tuple[str, ...],
        between: tuple[str, str] | None,
        rating: str | None,
        **others: Any,
    ) -> None:
        orders = [order for order in DateOrder if others.pop(f"{order}_first")]
        if len(orders) > 1:
            raise click.UsageError("Give only one of --day-first, --month-first and --year-first.")
        if by_question is not None and (by or every):
            raise click.UsageError("Give --by-question without --by and --every.")
        if bands is not None and (every or not by):
            raise click.UsageError("Give --bands with --by, and without --every.")
        cuts, filters = None if bands is None else read_cuts(bands * (bands != "auto")), tuple(map(_filter, where))

        def asked_in(project: Project, progress: Progress) -> _Asked:
            choices = replace(ResultChoices.remembered(project), where=filters, periods=between)
            if rating is not None:
                column = rating and resolved(project, Breakdown(rating), progress).column
                choices = replace(choices, rating=column, best_rating=choices.best_rating * (column == choices.rating))
            if by == _IMPORT and not every and by not in project.documents.indexed_columns():
                return _Asked(Breakdown(by_import=True), choices)
            found = resolved(project, Breakdown(by, every, question=by_question, bands=cuts), progress)
            if every and by is None:
                click.echo(f"Note: The dates are taken from '{found.column}'.", err=True)
            if orders and found.column is not None:
                project.set_setting(DAY_FIRST, with_order(project.setting(DAY_FIRST), found.column, orders[0]))
            return _Asked(found if found.heading else None, choices)

        command(asked_in=asked_in, **others)

    return with_flags


def _filter(condition: str) -> ColumnFilter:
    column, sign, value = condition.partition("=")
    if not sign:
        raise click.UsageError(f"Write --where as COLUMN=VALUE, and not as '{condition}'.")
    low, dots, high = value.partition("..")
    return ColumnFilter(column, Operator.BETWEEN, low, high) if dots else ColumnFilter(column, Operator.IS, value)


def _periods(found: Results, names: tuple[str, str] | None) -> list[int]:
    between = found.periods(names) if names else found.latest_two
    if names and [found.groups.names[each] for each in between] != list(names):
        filled = [
            name for name, size in zip(found.groups.names[: found.groups.in_time], found.sizes, strict=False) if size
        ]
        raise RubricatorError(f"--between takes two of those that have documents: {listed(filled, 30) or 'none'}.")
    return between


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--changes", is_flag=True, help="List what rose or fell beyond chance since the last period or import.")
@click.option("--all", "with_all", is_flag=True, help="With --changes, list every label.")
@click.option("--together", is_flag=True, help="List the labels that occur together.")
@click.option("--sentiment", is_flag=True, help="Count each label by sentiment, and give its net sentiment.")
@click.option("--drivers", is_flag=True, help="Give each label's mean rating, and its effect on the rating.")
@click.option("--to", "target", type=PATH, metavar="FILE", help="Also save the table, such as results.xlsx.")
@json_flag
@_counting_flags
def results(
    folder: Path,
    changes: bool,
    with_all: bool,
    together: bool,
    sentiment: bool,
    drivers: bool,
    target: Path | None,
    as_json: bool,
    asked_in: Callable[[Project, Progress], _Asked],
) -> None:
    """Count each label: people's answers, machine labels, and an estimate of the truth."""
    if changes + together + sentiment + drivers > 1:
        raise click.UsageError("Give either --changes or --together or --sentiment or --drivers.")
    with opened(folder) as project, progress_bars() as progress:
        if target:
            table_format(target)
            refuse_protected(project, target)
        asked = asked_in(project, progress)
        breakdown, choices = asked.breakdown or Breakdown(by_import=changes), asked.choices
        if breakdown.question and (changes or together or sentiment):
            raise click.UsageError("Give --by-question without --changes, --together and --sentiment.")
        if (with_all or choices.periods) and not changes:
            raise click.UsageError("Give --all and --between only with --changes.")
        if drivers and breakdown.heading:
            raise click.UsageError("Give --drivers without --by and --every. --rating names the column of ratings.")
        scoring_of = functools.partial(scoring_if_possible, progress=progress)
        score = None if together else scoring_of(project)
        found = count_results(project, breakdown, score, progress, scoring_of, choices.where)
        if sentiment:
            felt = sentiments.with_sentiments(project, found, progress)
            table, rows = sentiments.sentiment_table(felt), sentiments.sentiment_records(felt)
            note = sentiments.describe_sentiments(felt) + " The command `sentiment` gives them." * felt.is_empty
        elif drivers:
            if not (rating := ColumnKinds.of(project, progress).rating(choices.rating)):
                raise RubricatorError("No column is headed as a rating. Name it with --rating.")
            effects = find_drivers(project, found, rating, progress)
            table, rows = drivers_table(effects), driver_records(effects)
            note = f"{describe_ratings(effects)} {describe_effects(effects)}"
        elif changes:
            between = _periods(found, choices.periods)
            listed_changes = found.changes(between, every=with_all)
            table, note = tables.changes_table(found, between, listed_changes), tables.describe_changes(found, between)
            rows = [
                {"label": label, "before": before, "after": after, "differs": each.differs}
                for each, (label, _, before, after, _) in zip(listed_changes, table.rows, strict=True)
            ]
        elif together:
            table, note = tables.pairs_table(found), tables.describe_pairs(found, single_label=project.single_label)
            rows = [{"labels": labels, "documents": count, "lift": lift} for *labels, count, lift in table.rows]
        else:
            table, rows = tables.counts_table(found), tables.records(found)
            is_plain = found.is_known.all() and not (found.unfamiliar or found.crossing)
            note = "" if is_plain else tables.describe_counts(found)
    for each in filter(None, (tables.describe_base(found), describe_deciders(found.counts), found.groups.note, note)):
        click.echo(each, err=True)
    if target:
        table.save(target)
    show(as_json, rows, f"Wrote {target}." if target else _aligned(table))


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("file", type=PATH)
@click.option("--dry-run", is_flag=True, help="Only show the quotations, as they would be masked.")
@click.option("--without", multiple=True, metavar="ID", help="Quote another document in place of this one.")
@click.option("--no-quotations", is_flag=True, help="Quote no document.")
@click.option("--quote-with", multiple=True, metavar="COLUMN", help="Show this column beside each quotation.")
@json_flag
@_counting_flags
def report(
    folder: Path,
    file: Path,
    dry_run: bool,
    without: tuple[str, ...],
    no_quotations: bool,
    quote_with: tuple[str, ...],
    as_json: bool,
    asked_in: Callable[[Project, Progress], _Asked],
) -> None:
    """Write the findings, charts, tables, masked quotations and methods as one .docx or .html file.

    It covers every question, unless --question names one.
    """
    with opened(folder) as project, progress_bars() as progress:
        refuse_wrong_target(project, file)
        asked = asked_in(project, progress)
        columns = tuple(resolved(project, Breakdown(name), progress).column or "" for name in quote_with)
        choices = replace(asked.choices, quoted_columns=columns or asked.choices.quoted_columns)
        if choices.periods and not asked.breakdown:
            raise click.UsageError("Give --between with --every, or with --by import.")
        if asked.breakdown and asked.breakdown.question is None:  # so that a fault in it is an error, and no note
            _periods(count_results(project, asked.breakdown, None, progress, where=choices.where), choices.periods)
        proposal = propose_report(project, choices, progress, without, alone=asked_question() is not None)
        quotations = [] if no_quotations else [each[0] for each in proposal.quotations]
        if not dry_run:
            write_report(proposal, file, progress, [asked.breakdown] if asked.breakdown else None, quotations)
        has_several, masker = project.questions.are_several(), proposal.maskers[project.question_id]
    rows = [
        {"id": each.external_id, "label": each.path, "text": each.text}
        | ({"question": each.question} if has_several else {})
        | ({"columns": dict(each.cells)} if each.cells else {})
        for each in quotations
    ]
    lines = [f"{each.external_id}  {each.path}: {' '.join(each.text.split())}" for each in quotations]
    if lines:
        lines.append(f"{masking_note(masker.name_columns)} --without ID swaps a quotation.")
    lines.append("Nothing was written." if dry_run else f"Wrote {file}.")
    show(as_json, {"file": None if dry_run else str(file), "quotations": rows}, "\n".join(lines))


def _aligned(table: ResultTable) -> str:
    if not table.rows:
        return ""
    columns = []
    for place, heading in enumerate(table.headings):
        cells = [
            " ".join(each.split()) for each in (heading, *(table.text(row, place) for row in range(len(table.rows))))
        ]
        align, width = str.ljust if isinstance(table.rows[0][place], str) else str.rjust, max(map(len, cells))
        columns.append([align(each, width) for each in cells])
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
