"""Commands that say how a table's texts are to be read: their context, and which of them are non-answers."""

from pathlib import Path

import click

from rubricator.app.cli.terminal import PATH, editing, json_flag, opened, progress_bars, show
from rubricator.app.wording.non_answers import outcome
from rubricator.app.wording.phrases import context_summary
from rubricator.core.review.non_answers import StockText, find_non_answers, set_aside


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("columns", metavar="[COLUMN]...", nargs=-1)
@click.option("--none", "clears", is_flag=True, help="No column is context from now on.")
@json_flag
def context(folder: Path, columns: tuple[str, ...], clears: bool, as_json: bool) -> None:
    """Name the columns that each text is read with, such as its question. With none, list them."""
    if columns and clears:
        raise click.UsageError("Give columns or --none.")
    with editing(folder) if columns or clears else opened(folder) as project, progress_bars() as progress:
        reopened = project.choose_context(columns, progress) if columns or clears else 0
        chosen = project.context_columns
    show(as_json, {"columns": chosen, "reopened": reopened}, context_summary(chosen, reopened))


@click.command("non-answers")
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--set-aside", "accepts", is_flag=True, help="Set the proposed texts aside.")
@click.option("--add", "added", metavar="TEXT", multiple=True, help="Set this frequent text aside.")
@click.option(
    "--keep", "kept", metavar="TEXT", multiple=True, help="This text is an answer: keep it, or bring it back."
)
@click.option("--bring-back", "restores", is_flag=True, help="Bring back all that is set aside.")
@json_flag
def non_answers(
    folder: Path, accepts: bool, added: tuple[str, ...], kept: tuple[str, ...], restores: bool, as_json: bool
) -> None:
    """Set aside texts such as "n/a" and "no comment". With no flag, list the proposed and the frequent texts."""
    if accepts and restores:
        raise click.UsageError("Give --set-aside or --bring-back.")
    edits = accepts or restores or added or kept
    with editing(folder) if edits else opened(folder) as project, progress_bars() as progress:
        found, counts = find_non_answers(project, progress), (0, 0)
        if edits:
            ticked = [each for each in found.texts if (each.is_ticked if accepts else each.set_aside and not restores)]
            ticked += [each for each in map(found.named, added) if each not in ticked]
            answers = list(map(found.named, kept))
            counts = set_aside(project, found, [each for each in ticked if each not in answers], progress)
            found = find_non_answers(project, progress)
    summary = {"set_aside": counts[0], "brought_back": counts[1], "texts": [each.summary() for each in found.listed]}
    advice = ["--set-aside sets the proposed texts aside."] * bool(found.proposed)
    listing = "\n".join([*map(_line, found.listed), *advice]) or "No text looks like a non-answer, or occurs twice."
    show(as_json, summary, outcome(*counts) if edits else listing)


def _line(stock: StockText) -> str:
    state = "proposed" if stock.is_proposed else "set aside" if stock.set_aside else "kept"
    return f"{stock.count:>8,}  {state:<9}  {' '.join(stock.text[:100].split())}"
