"""Commands that train a model and put it to work."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubricator.app.cli.delivery import show_new_model, write_job
from rubricator.app.cli.terminal import (
    PATH,
    PROBLEMS_SHOWN,
    editing,
    json_flag,
    opened,
    progress_bars,
    reading_flags,
    show,
    tell_guesses,
)
from rubricator.app.wording.remedies import for_terminal
from rubricator.core.formats.headings import find_column
from rubricator.core.formats.jsonl_format import json_line
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import RowProblem
from rubricator.core.formats.source import Origin, Source
from rubricator.core.inference.fetching import fetch_encoder
from rubricator.core.inference.manifest import is_model
from rubricator.core.inference.state_cache import trim_cache
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.scoring.project_encoder import encoder_warning
from rubricator.core.training.options import DEVICES, HEADS, RECIPES, VARIANTS, TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import explain_os_errors
from rubricator.core.util.progress import Progress, Step

if TYPE_CHECKING:
    from rubricator.core.inference.predictor import Predictor


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--model", type=click.Choice(list(HEADS)), help="By default glen, or lguided if single-label.")
@click.option("--recipe", type=click.Choice(RECIPES), default="quick", help="Seconds, minutes, or as published.")
@click.option("--device", type=click.Choice(DEVICES), default="auto")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), metavar="N", default=0)
@click.option("--encoder", metavar="NAME_OR_FOLDER", help="Switch the project to this encoder.")
@click.option("--epochs", type=click.IntRange(1), metavar="N", help="At most, for deep and paper.")
@click.option("--variant", type=click.Choice(sum(VARIANTS.values(), ())), help="One of the papers' ablations.")
@click.option("--glove", type=PATH, metavar="FILE", help="Word vectors for the paper recipe, as text.")
@click.option("--freeze-vectors", is_flag=True, help="Keep those word vectors as they are.")
@click.option("--clean", is_flag=True, help="The paper recipe skips function words, marks and rare words.")
@click.option("--dropout", type=float, metavar="SHARE", help="On the paper recipe's word vectors.")
@click.option("--force", is_flag=True, help="Activate it even if it is clearly worse than the active one.")
@click.option(
    "--save-job", "job", type=PATH, metavar="FOLDER", help="Write a job to train elsewhere, and train nothing."
)
@click.option("--exact-texts", is_flag=True, help="The saved job keeps the words that only one or two documents hold.")
@json_flag
def train(
    folder: Path,
    model: str | None,
    glove: Path | None,
    job: Path | None,
    exact_texts: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Train on the decisions, even none, and activate the model."""
    options = TrainOptions(model, glove=str(glove.resolve()) if glove else None, **choices)
    if job:
        write_job(folder, job, options, exact_texts, as_json)
        return
    with editing(folder) as project, TrainerProcess() as trainer, progress_bars() as progress:
        trained = retrain(project, trainer, options, progress)
        trim_cache(project.cache_folder, project.cache_limit)
        if options.recipe != "paper" and (warning := encoder_warning(project, fetch_encoder(project.pinned_encoder))):
            click.echo(f"Warning: {for_terminal(warning)}", err=True)
        show_new_model(project, trained, as_json)


@click.command()
@click.argument("folder", metavar="PROJECT_OR_MODEL", type=PATH)
@click.argument("files", metavar="FILE...", type=PATH, nargs=-1, required=True)
@click.option("--evidence", type=click.IntRange(0), default=0, metavar="N", help="Words to give for each label.")
@click.option("--ray", metavar="ADDRESS", help="Score on the Ray cluster whose head is at this HOST:PORT.")
@click.option("--json", "as_json", is_flag=True, help="Changes nothing: the output is always JSON lines.")
@reading_flags
def predict(
    folder: Path, files: tuple[Path, ...], evidence: int, ray: str | None, reading: ReadOptions, as_json: bool
) -> None:
    """Print one JSON line of suggestions a document. Stores nothing."""
    from rubricator.core.inference.predicting import SCORING, numbered_records, predict_records

    for file in files:  # now, and not after hours spent on the others
        with explain_os_errors(f"read {file}"):
            file.stat()
    named, left_out = [(file, str(file) if len(files) > 1 else "") for file in files], 0

    def reject(problem: RowProblem) -> None:
        nonlocal left_out
        if (left_out := left_out + 1) <= PROBLEMS_SHOWN:
            click.echo(f"Left out: {for_terminal(problem)}", err=True)

    with progress_bars() as progress:
        if ray is None:
            predictor, done = None, 0
            for file, name in named:
                source = _open_for(folder, file, reading)
                predictor = predictor or _model(folder, progress)[1]
                records = numbered_records(_with_context_notes(source, predictor), reject)
                for line in predict_records(predictor, records, evidence, file=name):
                    click.echo(json_line(line))
                    progress(Step(SCORING, done := done + 1))
        else:
            from rubricator.core.deployment.on_ray import Listener, predict_on_ray

            write = partial(click.echo, file=sys.stdout)
            listener = Listener(
                write, lambda note: click.echo(f"Note: {for_terminal(note)}", err=True), reject, progress
            )
            predict_on_ray(ray, lambda: _model(folder, progress), named, reading, evidence, listener)
    if left_out > PROBLEMS_SHOWN:
        click.echo(f"Left out: {left_out - PROBLEMS_SHOWN:,} more rows", err=True)


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("file", type=PATH)
@json_flag
@reading_flags
def evaluate(folder: Path, file: Path, reading: ReadOptions, as_json: bool) -> None:
    """Score the active model on a labelled file. Stores nothing."""
    from rubricator.core.inference.predicting import evaluate_file

    with progress_bars() as progress:
        source = _open_for(folder, file, reading)
        predictor = _model(folder, progress)[1]
        result = evaluate_file(predictor, _with_context_notes(source, predictor), progress)
    lines = [f"{'documents':<14}{result['documents']:,}"]
    lines += [f"{name:<14}{value:.4f}" for name, value in result.items() if isinstance(value, float)]
    if result["unlabelled"] or result["rejected"]:
        lines.append(f"Left out: {result['unlabelled']:,} unlabelled and {len(result['rejected']):,} unreadable rows.")
    if result["labels_not_in_model"]:
        lines.append(f"The model does not know: {', '.join(result['labels_not_in_model'])}.")
    show(as_json, result, "\n".join(lines))


def _open_for(folder: Path, file: Origin, reading: ReadOptions) -> Source:
    """A table that has the column of the project's question is read by that, and not by another question's."""
    source = Source(file, reading)
    if reading.text_columns is None and not is_model(folder):
        with opened(folder) as project:
            asked = project.questions
            columns = asked.columns_of(asked.current()) if len(asked.all()) > 1 else ()
        if columns and source.source_layout and all(find_column(name, source.table.columns) for name in columns):
            source = source.with_options(text_columns=columns)
    return tell_guesses(source)


def _with_context_notes(source: Source, predictor: "Predictor") -> Source:
    from rubricator.core.inference.predicting import context_notes

    for note in context_notes(source, predictor.manifest.context_columns):
        click.echo(f"Note: {for_terminal(note)}", err=True)
    return source


def _model(folder: Path, progress: Progress) -> tuple[Path, "Predictor"]:
    """The model's folder, and its predictor."""
    from rubricator.core.inference.predicting import load_predictor
    from rubricator.core.scoring.scorer import require_model

    if is_model(folder):
        return folder, load_predictor(folder, progress=progress)
    with opened(folder) as project:
        folder = project.models_folder / require_model(project).id
        predictor = load_predictor(folder, project.encoder, progress)
        predictor.follow(project.tree())
        return folder, predictor
