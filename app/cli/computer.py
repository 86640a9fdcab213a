"""Commands about this computer and no project: checking it, and adding Rubricator to its desktop."""

import sys
from dataclasses import asdict

import click

from rubricator.app.cli.terminal import json_flag, progress_bars, show
from rubricator.app.settings.desktop_entry import add_desktop_entry, remove_desktop_entry
from rubricator.app.wording.diagnosis import diagnosis_text
from rubricator.core.diagnostics.doctor import diagnose
from rubricator.core.util.errors import RubricatorError, explain_os_errors


@click.command()
@json_flag
def doctor(as_json: bool) -> None:
    """Say what is in use on this computer, and how to get a GPU working."""
    with progress_bars() as progress:
        found = diagnose(progress)
    show(as_json, asdict(found), diagnosis_text(found))


@click.command()
@click.option("--remove", is_flag=True, help="Take it out of the menu again.")
@json_flag
def launcher(remove: bool, as_json: bool) -> None:
    """Add Rubricator to the Linux desktop's menu."""
    if sys.platform != "linux":
        raise RubricatorError("This command is for Linux. On Windows, the installer adds Rubricator to the Start menu.")
    with explain_os_errors("change the desktop's menu"):
        entry = remove_desktop_entry() if remove else add_desktop_entry()
    done = "is no longer in the desktop's menu" if remove else "is in the desktop's menu, and opens shares"
    show(as_json, {"entry": str(entry), "installed": not remove}, f"Rubricator {done}.")
