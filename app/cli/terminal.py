"""What the commands share: their flags, their output and their progress bars."""

import functools
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from rubricator.app.wording.encoders import download_notice
from rubricator.app.wording.remedies import for_terminal
from rubricator.core.domain.labels import Codebook
from rubricator.core.formats import READERS
from rubricator.core.formats.read_options import LabelLayout, ReadOptions
from rubricator.core.formats.record import RowProblem
from rubricator.core.formats.source import Source
from rubricator.core.inference.hub import DOWNLOADING, GOING_WITHOUT
from rubricator.core.project import Project
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.location import place_warning
from rubricator.core.util.progress import Progress, Step

PATH = click.Path(path_type=Path, readable=False)
PROBLEMS_SHOWN = 20
_QUESTION = "rubricator.question"  # in a context's `meta`
_AS_GIVEN = ("id_column", "label_separator", "label_layout", "format", "sheet", "delimiter", "header_row", "encoding")

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON value, and nothing else, on stdout.")


def reading_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command `reading`, the ReadOptions that the flags describe."""

    @click.option("--text", multiple=True, metavar="COL", help="A column that holds text. Several are joined.")
    @click.option("--label", multiple=True, metavar="COL", help="A column that holds labels. Repeat it for several.")
    @click.option("--id", "id_column", metavar="COL", help="The column that holds your own ids.")
    @click.option("--label-separator", metavar="S", help="What separates labels in one cell, if not ; or |.")
    @click.option(
        "--label-layout",
        type=click.Choice([each.value for each in LabelLayout]),
        help="Several label columns hold labels each, the levels of one, a 0 or 1 each, or a name and true or false.",
    )
    @click.option("--format", metavar="NAME", help=f"If not what its ending says: {', '.join(READERS)}.")
    @click.option("--sheet", metavar="NAME", help="Which sheet of a workbook.")
    @click.option("--delimiter", metavar="C", help="What separates a CSV file's cells, if it is guessed wrongly.")
    @click.option(
        "--header-row", type=click.IntRange(0, 10_000), metavar="N", help="Which row has the headings; 0 for none."
    )
    @click.option("--encoding", metavar="E", help="The file's encoding, if it is guessed wrongly.")
    @functools.wraps(command)
    def with_reading(text: tuple[str, ...], label: tuple[str, ...], **others: Any) -> None:
        labels = tuple(filter(None, label)) if label else None  # --label "" reads none
        reading = ReadOptions(text or None, labels, **{name: others.pop(name) for name in _AS_GIVEN})
        command(reading=reading, **others)

    return with_reading


class ProjectGroup(click.Group):
    """Of commands that follow the project, as in `labels PROJECT list`. Flags may stand on either side of the word."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        place = 0
        while place < len(args) and args[place].partition("=")[0] in ("--json", "--question"):
            place += 1 + (args[place] == "--question")
        return super().resolve_command(ctx, [*args[place : place + 1], *args[:place], *args[place + 1 :]])

    def on_project(self, name: str, *, only_reads: bool = False) -> Callable[[Callable[..., None]], click.Command]:
        """The command is given the open project. The group leaves its folder in the context's `obj`."""

        def register(run: Callable[..., None]) -> click.Command:
            @click.pass_obj
            @functools.wraps(run)
            def with_project(folder: Path, /, **arguments: Any) -> None:
                with (opened if only_reads else editing)(folder) as project:
                    run(project, **arguments)

            return self.command(name)(json_flag(with_project))

        return register


def project_group(name: str, about: str) -> ProjectGroup:
    @click.command(name, cls=ProjectGroup, help=about)
    @click.argument("folder", metavar="PROJECT", type=PATH)
    @click.option("--json", "as_json", is_flag=True, hidden=True)
    @click.pass_context
    def group(context: click.Context, folder: Path, as_json: bool) -> None:
        context.obj, context.default_map = folder, {each: {"as_json": as_json} for each in group.commands}

    return group


def question_flag() -> click.Option:
    """`opened` follows it, so no command need take it."""

    def remember(context: click.Context, _option: click.Parameter, name: str | None) -> None:
        if name is not None:
            context.meta[_QUESTION] = name

    about = "Which of the project's questions, if not the first."
    return click.Option(["--question"], metavar="NAME", help=about, expose_value=False, callback=remember)


def asked_question() -> str | None:
    return click.get_current_context().meta.get(_QUESTION)


def question_words(project: Project) -> str:
    """What a command that is suggested needs at its end, to mean the same question."""
    question = project.questions.current()
    return "" if question.is_first else f' --question "{question.name}"'


@contextmanager
def opened(folder: Path) -> Iterator[Project]:
    """For the question that --question names."""
    with Project.open(folder) as project:
        yield project if (name := asked_question()) is None else project.question(name)


@contextmanager
def editing(folder: Path) -> Iterator[Project]:
    """Afterwards the project is backed up if that is due."""
    with opened(folder) as project:
        if warning := place_warning(project.folder):
            click.echo(f"Warning: {warning}", err=True)
        yield project
        try:
            with progress_bars() as progress:
                project.back_up_if_due(progress)
        except KeyboardInterrupt:  # the edit is complete, and must not seem to have been taken back
            click.echo("Warning: The edit was saved, but the backup after it was stopped.", err=True)
        except RubricatorError as error:
            click.echo(f"Warning: No backup was made. {for_terminal(error)}", err=True)


def read_labels(file: Path) -> Codebook:
    from rubricator.core.formats.label_file import read_label_file

    codebook = read_label_file(file)
    for note in codebook.notes:
        click.echo(f"Note: {note}", err=True)
    return codebook


def tell_guesses(source: Source) -> Source:
    if source.table.tool:
        click.echo(f"Note: {source.name} is read as the work of {source.table.tool}.", err=True)
    for note in source.guesses:
        click.echo(f"Note: {for_terminal(note)}", err=True)
    return source


def scoring_if_possible(project: Project, progress: Progress) -> Callable[[Sequence[int], float], None]:
    """For commands that have something to say even without the encoder."""
    failures: list[RubricatorError] = []

    def score(document_ids: Sequence[int], seconds: float) -> None:
        from rubricator.core.scoring.scorer import score_backlog

        try:
            if not failures:
                score_backlog(project, progress, document_ids, seconds=seconds)
        except RubricatorError as error:
            failures.append(error)
            click.echo(f"Warning: The estimates lack the model's scores. {for_terminal(error)}", err=True)

    return score


def show(as_json: bool, value: Any, text: str) -> None:
    click.echo(json.dumps(value, ensure_ascii=False) if as_json else text)


def warn_of(kind: str, problems: Sequence[RowProblem]) -> None:
    for problem in problems[:PROBLEMS_SHOWN]:
        click.echo(f"{kind}: {for_terminal(problem)}", err=True)
    if len(problems) > PROBLEMS_SHOWN:
        click.echo(f"{kind}: {len(problems) - PROBLEMS_SHOWN:,} more rows", err=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar a stage on stderr. Work that is over within half a second shows none."""
    from tqdm import tqdm

    bar: tqdm[Any] | None = None
    announced = set[str]()

    def progress(step: Step) -> None:
        nonlocal bar
        if step.stage.startswith((DOWNLOADING, GOING_WITHOUT)) and step.stage not in announced:
            announced.add(step.stage)
            click.echo(f"Note: {download_notice(step) if step.unit else f'{step.stage}.'}", err=True)
        if step.stage.startswith(GOING_WITHOUT):
            return
        if bar is None or (bar.total or 0, bar.unit) != (step.total, step.unit or "it") or step.done < bar.n:
            if bar is not None:
                bar.close()
            on_screen = sys.stderr.isatty()
            bar = tqdm(
                total=step.total or None,
                unit=step.unit or "it",
                unit_scale=bool(step.unit),
                bar_format=None if step.total or step.done else "{desc}: {elapsed}",
                leave=not on_screen,
                delay=0.5,
                miniters=0,
                mininterval=0.1 if on_screen else 5,
            )
        bar.set_description_str(DOWNLOADING if step.stage in announced else step.stage, refresh=False)
        if step.loss is not None:
            bar.set_postfix(loss=f"{step.loss:.3f}", refresh=False)
        bar.update(step.done - bar.n)

    try:
        yield progress
    finally:
        if bar is not None:
            bar.close()
