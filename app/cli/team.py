"""Commands for working with others: shares, merging and agreement."""

from pathlib import Path

import click

from rubricator.app.cli.terminal import PATH, editing, json_flag, opened, progress_bars, show
from rubricator.app.wording.phrases import (
    agreement_summary,
    count_of,
    export_summary,
    figure,
    merge_summary,
    share_summary,
    taken_back,
)
from rubricator.core.project import Project
from rubricator.core.team import merging, sharing
from rubricator.core.team.agreement import measure_agreement


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("people", metavar="NAME...", nargs=-1, required=True)
@click.option(
    "--to", "target", type=PATH, default=".", metavar="FOLDER", help="Where to write the files; by default, here."
)
@click.option("--size", type=click.IntRange(1), metavar="N", help="Documents a person. By default, all.")
@click.option(
    "--overlap",
    type=float,
    default=sharing.USUAL_OVERLAP,
    show_default=True,
    metavar="PART",
    help="The part of each share that everyone gets, from 0 to 1.",
)
@click.option("--blind", is_flag=True, help="The shares open with the model's suggestions hidden.")
@click.option("--column", "columns", multiple=True, metavar="COL", help="One of your columns to send with the text.")
@json_flag
def share(
    folder: Path,
    people: tuple[str, ...],
    target: Path,
    size: int | None,
    overlap: float,
    blind: bool,
    columns: tuple[str, ...],
    as_json: bool,
) -> None:
    """Write a file of documents for each colleague to label."""
    with opened(folder) as project, progress_bars() as progress:
        shares = sharing.hand_out(
            project, people, target, size=size, overlap=overlap, blind=blind, columns=columns, progress=progress
        )
        is_left = not columns and project.documents.indexed_columns()
    if is_left:
        click.echo("Note: The shares hold the text and none of your other columns. --column adds one.", err=True)
    lines = [f"In {target.resolve()}:", *map(share_summary, shares)]
    lines.append("Your queues pass over these documents until they are answered, or until you run take-back.")
    show(as_json, [vars(each) | {"file": str(each.file)} for each in shares], "\n".join(lines))


@click.command("take-back")
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("people", metavar="[NAME]...", nargs=-1)
@json_flag
def take_back(folder: Path, people: tuple[str, ...], as_json: bool) -> None:
    """Let your queues serve the documents that these colleagues, or all, have not answered."""
    with opened(folder) as project:
        count, left = sharing.take_back(project, people), len(project.handed_out.ids())
    show(as_json, {"documents": count, "handed_out": left}, taken_back(count, left))


@click.command()
@click.argument("file", type=PATH)
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--encoder", metavar="NAME_OR_FOLDER", help="An encoder in place of the one that the share names.")
@json_flag
def join(file: Path, folder: Path, encoder: str | None, as_json: bool) -> None:
    """Make a project of a share that you were given."""
    with progress_bars() as progress, sharing.open_share(file, folder, encoder, progress) as project:
        count, (settings, sentence) = project.documents.counts().documents, _settings(project)
    summary = {"project": str(project.folder), "documents": count} | settings
    show(as_json, summary, f"Created {project.folder} with {count_of(count, 'document')}. {sentence}")


@click.command("hand-back")
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("file", type=PATH)
@json_flag
def hand_back(folder: Path, file: Path, as_json: bool) -> None:
    """Write your answers to a file, for a colleague to merge."""
    with opened(folder) as project, progress_bars() as progress:
        count = sharing.hand_back(project, file, progress)
    show(as_json, {"documents": count, "file": str(file)}, export_summary(count, file, None))


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("others", metavar="OTHER...", type=PATH, nargs=-1, required=True)
@json_flag
def merge(folder: Path, others: tuple[Path, ...], as_json: bool) -> None:
    """Bring in other people's decisions, from files that they handed back or from their projects."""
    with editing(folder) as project, progress_bars() as progress:
        report = merging.merge(project, others, progress)
    show(as_json, report.summary(), merge_summary(report))
    for note in () if as_json else report.notes:
        click.echo(f"Note: {note}", err=True)


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@json_flag
def agreement(folder: Path, as_json: bool) -> None:
    """Compare the people who answered the same documents."""
    with opened(folder) as project, progress_bars() as progress:
        found = measure_agreement(project, progress)
    lines = [agreement_summary(found.alpha, found.documents)]
    if found.documents:
        lines += [f"Still to settle: {found.disputes:,}.", "", " Kappa  Documents  Pair"]
        lines += [f"{figure(each.kappa):>6}{each.documents:>11,}  {' and '.join(each.people)}" for each in found.pairs]
        lines += ["", " Alpha  Documents  Label"]
        lines += [
            f"{figure(each.alpha.value if each.alpha else None):>6}{each.given:>11,}  {found.tree.path(each.label_id)}"
            for each in found.labels
        ]
    show(as_json, found.summary(), "\n".join(lines))


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--name", metavar="NAME", help="Sign your answers with it from now on.")
@click.option("--blind/--no-blind", default=None, help="Hide the model's suggestions in the window, or show them.")
@json_flag
def team(folder: Path, name: str | None, blind: bool | None, as_json: bool) -> None:
    """Show or set your name, and blind mode."""
    with opened(folder) as project:
        if name is not None:
            project.sign_as(name)
        if blind is not None:
            project.set_setting("blind", blind)
        show(as_json, *_settings(project))


def _settings(project: Project) -> tuple[dict[str, object], str]:
    sentence = f"Answers are signed {project.annotator}, and blind mode is {'on' if project.is_blind else 'off'}."
    return {"annotator": project.annotator, "blind": project.is_blind}, sentence
