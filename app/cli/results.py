"""Commands that count the labels and write the report."""

import functools
from collections.abc import Callable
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
from rubricator.core.estimation.grouping import Breakdown, resolved
from rubricator.core.formats.plain_table import table_format
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.project import Project
from rubricator.core.redaction.masking import masker_for
from rubricator.core.results import sentiments, tables
from rubricator.core.results.counts import count_results
from rubricator.core.results.report import quotations_to_offer, write_report
from rubricator.core.results.summaries import describe_deciders
from rubricator.core.results.tables import ResultTable
from rubricator.core.util.files import refuse_wrong_ending
from rubricator.core.util.progress import Progress
from rubricator.core.values.dates import DAY_FIRST, DateOrder, Period, with_order

_IMPORT = "import"


def _breakdown_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command `breakdown_in`, which finds in a project what the flags describe."""

    @click.option("--by", metavar="COLUMN", help=f"Count for each value of this column, or for each `{_IMPORT}`.")
    @click.option("--by-question", metavar="NAME", help="Count for each label of this other question.")
    @click.option("--every", type=click.Choice([each.value for each in Period]), help="Count over time.")
    @click.option("--day-first", is_flag=True, help="Read 03/04/26 as 3 April 2026. The project remembers it.")
    @click.option("--month-first", is_flag=True, help="Read it as 4 March 2026.")
    @click.option("--year-first", is_flag=True, help="Read it as 26 April 2003.")
    @functools.wraps(command)
    def with_breakdown(by: str | None, by_question: str | None, every: str | None, **others: Any) -> None:
        orders = [order for order in DateOrder if others.pop(f"{order}_first")]
        if len(orders) > 1:
            raise click.UsageError("Give only one of --day-first, --month-first and --year-first.")
        if by_question is not None and (by or every):
            raise click.UsageError("Give --by-question without --by and --every.")

        def breakdown_in(project: Project, progress: Progress) -> Breakdown | None:
            if by == _IMPORT and not every and by not in project.documents.indexed_columns():
                return Breakdown(by_import=True)
            found = resolved(project, Breakdown(by, every, question=by_question), progress)
            if every and by is None:
                click.echo(f"Note: The dates are taken from '{found.column}'.", err=True)
            if orders and found.column is not None:
                project.set_setting(DAY_FIRST, with_order(project.setting(DAY_FIRST), found.column, orders[0]))
            return found if found.heading else None

        command(breakdown_in=breakdown_in, **others)

    return with_breakdown


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--changes", is_flag=True, help="List what rose or fell beyond chance since the last period or import.")
@click.option("--together", is_flag=True, help="List the labels that occur together.")
@click.option("--sentiment", is_flag=True, help="Count each label by sentiment, and give its net sentiment.")
@click.option("--to", "target", type=PATH, metavar="FILE", help="Also save the table, such as results.xlsx.")
@json_flag
@_breakdown_flags
def results(
    folder: Path,
    changes: bool,
    together: bool,
    sentiment: bool,
    target: Path | None,
    as_json: bool,
    breakdown_in: Callable[[Project, Progress], Breakdown | None],
) -> None:
    """Count each label: people's answers, machine labels, and an estimate of the truth."""
    if changes + together + sentiment > 1:
        raise click.UsageError("Give either --changes or --together or --sentiment.")
    with opened(folder) as project, progress_bars() as progress:
        if target:
            table_format(target)
            refuse_protected(project, target)
        breakdown = breakdown_in(project, progress) or Breakdown(by_import=changes)
        if breakdown.question and (changes or together or sentiment):
            raise click.UsageError("Give --by-question without --changes, --together and --sentiment.")
        scoring_of = functools.partial(scoring_if_possible, progress=progress)
        found = count_results(project, breakdown, None if together else scoring_of(project), progress, scoring_of)
        felt = sentiments.with_sentiments(project, found, progress) if sentiment else None
        single_label = project.single_label
    if felt:
        table, listed = sentiments.sentiment_table(felt), sentiments.sentiment_records(felt)
        note = sentiments.describe_sentiments(felt) + " The command `sentiment` gives them." * felt.is_empty
    elif changes:
        table, note = tables.changes_table(found), tables.describe_changes(found)
        listed = [{"label": label, "before": before, "after": after} for label, _, before, after, _ in table.rows]
    elif together:
        table, note = tables.pairs_table(found), tables.describe_pairs(found, single_label=single_label)
        listed = [{"labels": labels, "documents": count, "lift": lift} for *labels, count, lift in table.rows]
    else:
        table, listed = tables.counts_table(found), tables.records(found)
        note = (
            "" if found.is_known.all() and not (found.unfamiliar or found.crossing) else tables.describe_counts(found)
        )
    for each in filter(None, (tables.describe_base(found), describe_deciders(found.counts), found.groups.note, note)):
        click.echo(each, err=True)
    if target:
        table.save(target)
    show(as_json, listed, f"Wrote {target}." if target else _aligned(table))


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("file", type=PATH)
@click.option("--dry-run", is_flag=True, help="Only show the quotations, as they would be masked.")
@click.option("--without", multiple=True, metavar="ID", help="Quote another document in place of this one.")
@click.option("--no-quotations", is_flag=True, help="Quote no document.")
@json_flag
@_breakdown_flags
def report(
    folder: Path,
    file: Path,
    dry_run: bool,
    without: tuple[str, ...],
    no_quotations: bool,
    as_json: bool,
    breakdown_in: Callable[[Project, Progress], Breakdown | None],
) -> None:
    """Write the results, the models' quality, the methods and some masked quotations as one HTML file.

    It covers every question, unless --question names one.
    """
    refuse_wrong_ending(file, ".html")
    with opened(folder) as project, progress_bars() as progress:
        refuse_protected(project, file)
        model, breakdown = project.models.active(), breakdown_in(project, progress)
        masker, alone = masker_for(project, progress), asked_question() is not None
        offered = [] if no_quotations else quotations_to_offer(project, masker, progress, without, alone=alone)
        quotations = [each[0] for each in offered]
        if not dry_run:
            predictor = load_predictor(project.models_folder / model.id, project.encoder, progress) if model else None
            write_report(project, file, predictor, progress, breakdown, None, quotations, masker, alone=alone)
        has_several = project.questions.are_several()
    listed = [
        {"id": each.external_id, "label": each.path, "text": each.text}
        | ({"question": each.question} if has_several else {})
        for each in quotations
    ]
    lines = [f"{each['id']}  {each['label']}: {' '.join(each['text'].split())}" for each in listed]
    if lines:
        lines.append(f"{masking_note(masker.name_columns)} --without ID swaps a quotation.")
    lines.append("Nothing was written." if dry_run else f"Wrote {file}.")
    show(as_json, {"file": None if dry_run else str(file), "quotations": listed}, "\n".join(lines))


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
