"""Commands that take a model out of its project, and bring in one that was trained elsewhere."""

import shlex
from pathlib import Path

import click

from rubricator.app.cli.terminal import PATH, editing, json_flag, opened, progress_bars, show
from rubricator.app.wording.phrases import RARE_WORDS_REMOVED, count_of, model_name, why_not_in_use
from rubricator.core.inference.manifest import Manifest
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.options import TrainOptions
from rubricator.core.util.errors import RubricatorError


@click.command("export-model")
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("target", metavar="FOLDER", type=PATH)
@json_flag
def export_model_(folder: Path, target: Path, as_json: bool) -> None:
    """Write the active model as a folder that runs offline."""
    from rubricator.core.deployment.earlier_models import lists_rare_words
    from rubricator.core.deployment.model_export import export_model

    with opened(folder) as project, progress_bars() as progress:
        model = export_model(project, target, progress)
        if lists_rare_words(project, model):
            click.echo(f"Note: {RARE_WORDS_REMOVED}", err=True)
    summary = model.summary() | {"folder": str(target.resolve())}
    show(as_json, summary, f"{model_name(model)}. It is now in {target}, whose README.md describes it.")


@click.command("add-model")
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("job", type=PATH)
@click.option("--force", is_flag=True, help="Activate it even if it is clearly worse than the active one.")
@json_flag
def add_model(folder: Path, job: Path, force: bool, as_json: bool) -> None:
    """Bring back the model of a job that was trained elsewhere."""
    from rubricator.core.deployment.jobs import bring_back

    with editing(folder) as project, progress_bars() as progress:
        model = bring_back(project, job, progress, force=force)
        show_new_model(project, model, as_json)


def write_job(folder: Path, target: Path, options: TrainOptions, exact_texts: bool, as_json: bool) -> None:
    from rubricator.core.deployment.jobs import RUN_COMMAND, save_job

    if options.force:
        raise RubricatorError("Saving a job activates nothing. Give --force to `rubricator add-model` instead.")
    with opened(folder) as project, progress_bars() as progress:
        examples = save_job(project, target, options, progress, exact_texts=exact_texts)
    rare = "" if exact_texts else ", without the words that only one or two documents hold"
    text = (
        f"Saved a {options.recipe} job with {count_of(examples, 'example')}. It holds documents' text{rare}. "
        f"Train it with `{RUN_COMMAND} {shlex.quote(str(target))}`."
    )
    show(as_json, {"job": str(target.resolve()), "recipe": options.recipe, "examples": examples}, text)


def show_new_model(project: Project, model: ModelInfo, as_json: bool) -> None:
    from rubricator.core.training.versions import inactive_reason

    models_folder, activated = project.models_folder, project.models.active() == model
    used = str(Manifest.load(models_folder / model.id).trained_on)
    summary = model.summary() | {"device": used, "folder": str(models_folder / model.id), "activated": activated}
    outcome = "is now active" if activated else "is kept, but not active"
    if not activated:
        remedy = f"`rubricator models PROJECT --use {model.number}` activates it."
        reason = why_not_in_use(model, inactive_reason(project, model))
        click.echo(f"Warning: {reason} {remedy}", err=True)
    show(as_json, summary, f"{model_name(model)}. It was trained on the {used.upper()} and {outcome}.")
