"""Commands that open the window."""

import gc
import os
import sys
from pathlib import Path

import click

from rubricator.app.cli.terminal import PATH, json_flag, show
from rubricator.core.formats.share_file import is_share
from rubricator.core.io.demo import ensure_demo
from rubricator.core.project import Project, is_project
from rubricator.core.store.backups import BACKUPS_FOLDER
from rubricator.core.util.errors import RubricatorError


@click.command("open", hidden=True)
@click.argument("folder", metavar="[PROJECT]", type=PATH, required=False)
def open_(folder: Path | None) -> None:
    """Open the window."""
    if folder and not is_share(folder):
        if not folder.exists() and len(folder.parts) == 1:
            raise RubricatorError(
                f"'{folder}' is neither a command nor a project. `rubricator --help` lists the commands."
            )
        if not (_has_screen() and (is_project(folder) or (folder / BACKUPS_FOLDER).is_dir())):
            Project.open(folder).close()  # which says what is wrong; for a project, the window does and offers a way on
    if not _has_screen():
        raise RubricatorError("There is no screen to open a window on. The commands in `rubricator --help` need none.")
    _launch(folder)


@click.command()
@click.option("--no-labels", is_flag=True, help="Start from the documents alone, and find the labels in them.")
@json_flag
def demo(no_labels: bool, as_json: bool) -> None:
    """Open the window on the demo project."""
    folder = ensure_demo(with_labels=not no_labels)
    note = "" if _has_screen() else " There is no screen to open a window on, but the other commands work on it."
    show(as_json, {"project": str(folder)}, f"The demo project is in {folder}.{note}")
    if _has_screen():
        _launch(folder)


def _has_screen() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def _launch(folder: Path | None) -> None:
    gc.disable()  # until the window is up
    try:
        from rubricator.app.launch import run
    except ImportError as error:
        raise RubricatorError(f"Qt cannot start ({error}). The README lists the system libraries it needs.") from error
    run(folder)
