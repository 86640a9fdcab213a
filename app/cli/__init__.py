"""The commands. Importing them loads no Qt, and each imports only the part of core that it needs."""

import gc
import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

import click

from rubricator.app.wording.remedies import for_terminal, gpu_fallback
from rubricator.core.util import gpu
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.log import log_failure, start_logging

_MODULES = {
    "documents": ("new", "import", "export"),
    "questions": ("questions",),
    "preparing": ("context", "non-answers"),
    "finishing": ("status", "queue", "answer", "autolabel"),
    "sentiment": ("sentiment",),
    "results": ("results", "report"),
    "delivery": ("export-model", "add-model"),
    "discover": ("discover",),
    "edits": ("labels", "undo", "redo"),
    "insight": ("suspects", "models"),
    "models": ("train", "predict", "evaluate"),
    "maintenance": ("check", "backups", "cache"),
    "erasure": ("erase",),
    "computer": ("doctor", "launcher"),
    "team": ("share", "take-back", "join", "hand-back", "merge", "agreement", "team"),
    "window": ("demo", "open"),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
_OF_WHOLE_PROJECTS = {"new", "questions", "join", "team", *_MODULES["maintenance"], *_MODULES["erasure"]}
_OF_WHOLE_PROJECTS |= {*_MODULES["computer"], *_MODULES["window"]}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _HOMES:
            return None
        gc.disable()  # collecting while modules load would add a fifth to the wait
        try:
            defined = vars(importlib.import_module(f"{__name__}.{_HOMES[cmd_name]}")).values()
        finally:
            gc.enable()
        found = [each for each in defined if isinstance(each, click.Command)]
        inner = [each for group in found if isinstance(group, click.Group) for each in group.commands.values()]
        command = next(each for each in found if each.name == cmd_name and each not in inner)
        if cmd_name not in _OF_WHOLE_PROJECTS:
            _add_question_flag(command)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """A first word that is no command is a project to open."""
        if args[0] not in _HOMES and not args[0].startswith("-") and len(args) == 1:
            args = ["open", *args]
        return super().resolve_command(ctx, args)


def _add_question_flag(command: click.Command) -> None:
    from rubricator.app.cli.terminal import question_flag

    for each in (command, *getattr(command, "commands", {}).values()):
        if all(parameter.name != "question" for parameter in each.params):
            each.params.append(question_flag())


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rubricator", prog_name="rubricator")
@click.option("--json", "as_json", is_flag=True, hidden=True)
@click.pass_context
def commands(context: click.Context, as_json: bool) -> None:
    """Sort documents into a tree of labels, with a model that learns as you go.

    With no command, or with only a project's folder, opens the window.
    """
    start_logging(f"rubricator {context.invoked_subcommand or 'open'}")
    context.default_map = {name: {"as_json": as_json} for name in _HOMES}
    if context.invoked_subcommand != "doctor":  # whose report says the same
        context.with_resource(gpu.listening(_tell_fallback))
    if context.invoked_subcommand is None:
        from rubricator.app.cli.window import open_

        context.invoke(open_)


def _tell_fallback(reason: str) -> None:
    click.echo(f"Note: {for_terminal(gpu_fallback(reason))}", err=True)


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # its retries would bury our one message
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a half-done import is taken back
    try:
        commands(arguments, prog_name="rubricator")
    except Exception as error:
        log_failure(logging.getLogger(__name__), "The command", error)
        if not isinstance(error, RubricatorError | OSError):
            raise
        click.echo(f"Error: {for_terminal(error)}", err=True)
        sys.exit(1)
