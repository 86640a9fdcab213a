"""The command that gives each label of each document a sentiment."""

from pathlib import Path

import click

from rubricator.app.cli.terminal import PATH, editing, json_flag, progress_bars, show
from rubricator.app.wording.remedies import for_terminal
from rubricator.app.wording.sentiment import sentiment_summary
from rubricator.core.scoring.sentiment_job import score_sentiments


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@json_flag
def sentiment(folder: Path, as_json: bool) -> None:
    """Give each label of each document a machine sentiment, unless a person gave one."""
    with editing(folder) as project, progress_bars() as progress:
        report = score_sentiments(project, progress)
    if report.note:
        click.echo(f"Note: {for_terminal(report.note)}", err=True)
    show(as_json, report.summary(), sentiment_summary(report))
