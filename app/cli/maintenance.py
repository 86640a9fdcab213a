"""Commands that look after a project: checking it, its backups, and its cache."""

import math
import sys
from pathlib import Path

import click

from rubricator.app.cli.terminal import PATH, json_flag, progress_bars, show
from rubricator.app.wording.phrases import GIGABYTE, SOUND, backup_cells, size_text
from rubricator.app.wording.remedies import for_terminal
from rubricator.core.inference.state_cache import cache_size, trim_cache
from rubricator.core.project import DATABASE_NAME, Project, project_folder
from rubricator.core.store.backups import back_up, list_backups, restore
from rubricator.core.util.errors import RubricatorError


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@json_flag
def check(folder: Path, as_json: bool) -> None:
    """Verify the database and the models. Exits with 0 if they are sound."""
    from rubricator.core.diagnostics.project_check import check_folder

    with progress_bars() as progress:
        problems = list(map(for_terminal, check_folder(folder, progress)))
    if as_json or not problems:
        show(as_json, {"sound": not problems, "problems": problems}, SOUND)
    for problem in problems:
        click.echo(f"Error: {problem}", err=True)
    sys.exit(1 if problems else 0)


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--make", is_flag=True, help="Make one now.")
@click.option("--restore", "chosen", metavar="NAME", help="Go back to that one.")
@json_flag
def backups(folder: Path, make: bool, chosen: str | None, as_json: bool) -> None:
    """List the backups, newest first."""
    database = project_folder(folder) / DATABASE_NAME
    with progress_bars() as progress:
        if make or not list_backups(database):
            Project.open(folder).close()  # which says so, if it is no project
        if make:
            back_up(database, progress=progress)
        if chosen:
            backup = next(
                (each for each in list_backups(database) if Path(chosen).name in (each.path.name, each.path.stem)), None
            )
            if backup is None:
                raise RubricatorError(f"There is no backup {chosen}. `rubricator backups PROJECT` lists them.")
            restore(database, backup, progress)
            click.echo(f"Restored {backup.path.name}. The database that it replaced is among the backups.", err=True)
    found = [(backup, backup.counts()) for backup in list_backups(database)]
    listed = [
        {"name": backup.path.name, "made_at": backup.made_at.isoformat(), "bytes": backup.size}
        | dict(zip(("documents", "reviewed"), counts or (None, None), strict=True))
        for backup, counts in found
    ]
    lines = ["  ".join([backup.path.name, *backup_cells(backup, counts)]) for backup, counts in found]
    show(as_json, listed, "\n".join(lines) or "There is no backup yet. --make makes one.")


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--limit", type=click.FloatRange(0, 10_000), metavar="GB", help="The most that it may take from now on.")
@json_flag
def cache(folder: Path, limit: float | None, as_json: bool) -> None:
    """Show the size of the cache."""
    if limit and math.isnan(limit):
        raise RubricatorError("The limit must be a number of gigabytes.")
    with Project.open(folder) as project:
        if limit is not None:
            trim_cache(project.cache_folder, round(limit * GIGABYTE))
            project.set_setting("cache_limit", round(limit * GIGABYTE))
        used, most = cache_size(project.cache_folder), project.cache_limit
    show(as_json, {"bytes": used, "limit": most}, f"The cache takes {size_text(used)} of at most {size_text(most)}.")
