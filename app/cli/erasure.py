"""The command that erases rows for good."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from rubricator.app.cli.terminal import PATH, json_flag, progress_bars, show
from rubricator.app.wording.erasure import NO_UNDO, what_goes, what_stays, what_went
from rubricator.app.wording.remedies import for_terminal
from rubricator.core.erasure import erasing
from rubricator.core.erasure.plan import ErasurePlan, OutOfReach, RowChoice, plan_erasure
from rubricator.core.formats.headings import listed
from rubricator.core.project import DATABASE_NAME, Project, project_folder
from rubricator.core.store.imports import Import, import_names
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("more_ids", metavar="", nargs=-1)
@click.option("--id", "ids", multiple=True, metavar="ID...", help="The rows with these ids.")
@click.option("--containing", metavar="TEXT", help="The rows with this text in any column or note, in any case.")
@click.option("--import", "file", metavar="NAME", help="Every row of that import, or with --id only its rows.")
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@click.option("--yes", is_flag=True, help="Do not ask. With no terminal, it never asks.")
@json_flag
def erase(
    folder: Path,
    more_ids: tuple[str, ...],
    ids: tuple[str, ...],
    containing: str | None,
    file: str | None,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Erase rows for good, from the database, the cache, the models and the backups.

    With no flag, it finishes an erasure that was stopped.
    """
    database = project_folder(folder) / DATABASE_NAME
    is_chosen = bool(ids) or file is not None or containing is not None
    if (more_ids and not ids) or (containing is not None and (ids or file)):
        raise click.UsageError("Give either --id or --containing. Put quotes around a text of several words.")
    if not (is_chosen or (erasing.is_unfinished(database.parent) and not dry_run)):
        raise click.UsageError("Say which rows to erase, with --id, --containing or --import.")
    with progress_bars() as progress:
        done = list(filter(None, [erasing.finish_erasure(database, progress)]))
        with Project.open(folder) as project:
            is_resumed = any(file in each.out_of_reach.sources for each in done)
            imported = None if file is None else _import_named(project, file, may_be_gone=is_resumed)
            choice = RowChoice((*ids, *more_ids), containing, imported=imported)
            plan = plan_erasure(project.database, choice, progress)
    if dry_run:
        last = (
            "An erasure that had been stopped is now finished. Nothing else was erased."
            if done
            else "Nothing was erased."
        )
        lines = [*_rows_of(plan), *what_goes(plan), *what_stays(plan.out_of_reach), last]
        show(
            as_json,
            _summary(plan.rows, [plan.out_of_reach]) | {"rows": list(map(asdict, plan.shown))},
            "\n".join(lines),
        )
        return
    has_more_to_erase = bool(plan.rows) or not done
    if has_more_to_erase:
        click.echo("\n".join([*_rows_of(plan), *what_goes(plan)]), err=True)
        if sys.stdin and sys.stdin.isatty() and not yes:
            click.confirm(f"{NO_UNDO} Erase?", abort=True, err=True)
    with progress_bars() as progress:
        if has_more_to_erase:
            done.append(erasing.erase(database, plan, progress))
        try:
            _replace_model(folder, progress)
        except RubricatorError as error:
            click.echo(f"Warning: The rows are erased, but no new model was trained. {for_terminal(error)}", err=True)
    lines = [line for each in done for line in (*what_went(each), *what_stays(each.out_of_reach))]
    show(as_json, _summary(sum(each.rows for each in done), [each.out_of_reach for each in done]), "\n".join(lines))


def _import_named(project: Project, name: str, *, may_be_gone: bool) -> Import | None:
    imports = project.imports.with_rows()
    by_name = dict(zip(import_names(imports), imports, strict=True))
    if (found := by_name.get(name) or by_name.get(Path(name).name)) or may_be_gone:
        return found
    known = f"Its imports are {listed(list(by_name), 30)}." if by_name else "It has none."
    raise RubricatorError(f"The project has no import named {name}, so nothing was erased. {known}")


def _rows_of(plan: ErasurePlan) -> list[str]:
    lines = [f"{row.id or '–'}  {row.file}  {'(hidden) ' * row.is_hidden}{row.excerpt}" for row in plan.shown]
    return lines + [f"…and {plan.rows - len(lines):,} more."] * (plan.rows > len(lines))


def _summary(rows: int, stays: list[OutOfReach]) -> dict[str, Any]:
    return {
        "erased": rows,
        "imported_from": [name for each in stays for name in each.sources],
        "written": [file._asdict() for each in stays for file in each.written],
    }


def _replace_model(folder: Path, progress: Progress) -> None:
    from rubricator.core.inference.trainer_process import TrainerProcess
    from rubricator.core.training.options import TrainOptions
    from rubricator.core.training.retrain import retrain

    with Project.open(folder) as whole, TrainerProcess() as trainer:
        for project in whole.each_question():
            earlier = project.models.all()
            if earlier and not project.models.active() and project.tree() and project.documents.counts().documents:
                retrain(project, trainer, TrainOptions(earlier[0].head), progress, encode_corpus=False)
