"""Commands for a project and its documents."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from rubricator.app.cli.finishing import status_of
from rubricator.app.cli.terminal import (
    PATH,
    editing,
    json_flag,
    opened,
    progress_bars,
    question_words,
    read_labels,
    reading_flags,
    show,
    tell_guesses,
    warn_of,
)
from rubricator.app.wording.imports import columns_taken, import_notes, import_summary, read_alike
from rubricator.app.wording.non_answers import left_out_of_export, proposal
from rubricator.app.wording.phrases import count_of, export_summary, undecided_note
from rubricator.app.wording.remedies import for_terminal
from rubricator.core.domain.row_links import TreatAs
from rubricator.core.formats import WRITERS, writer_for
from rubricator.core.formats.label_file import is_label_tree
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files, read_like_earlier
from rubricator.core.io.question_readings import readings_of
from rubricator.core.project import Project
from rubricator.core.review.non_answers import new_non_answers
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.interrupts import interruptible_at_steps


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--single-label", is_flag=True, help="Each document takes one label at most.")
@click.option(
    "--labels",
    type=PATH,
    metavar="FILE",
    help="A table, a list, JSON, SKOS, a REFI-QDA codebook or a Label Studio config.",
)
@click.option("--encoder", metavar="NAME_OR_FOLDER", help="A Hugging Face name, or a folder.")
@click.option("--from-model", type=PATH, metavar="FOLDER", help="Start with an exported model and its labels.")
@json_flag
def new(
    folder: Path, single_label: bool, labels: Path | None, encoder: str | None, from_model: Path | None, as_json: bool
) -> None:
    """Create a project."""
    if from_model is None:
        tree = read_labels(labels) if labels else None
        project = Project.create(folder, single_label=single_label, labels=tree, encoder=encoder)
    elif single_label or labels or encoder:
        raise RubricatorError("A model brings its labels, kind and encoder. Give --from-model without those flags.")
    else:
        from rubricator.core.deployment.model_export import start_from

        with progress_bars() as progress:
            project = start_from(from_model, folder, progress)
    with project:
        text = f"Created {project.folder} with {count_of(len(project.tree()), 'label')}."
        show(as_json, {"project": str(project.folder)} | status_of(project), text)


@click.command("import")
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("files", metavar="FILE...", type=PATH, nargs=-1, required=True)
@click.option("--annotator", metavar="NAME", help="Whose decisions the labels are, if not yours.")
@click.option("--machine", is_flag=True, help="The labels are another model's, and become machine labels.")
@click.option(
    "--as",
    "treat_as",
    type=click.Choice([each.value for each in TreatAs]),
    help="Whether the rows are all new, or an update of earlier ones, where the files do not show it.",
)
@click.option(
    "--separate",
    is_flag=True,
    help="Make a question of each --text column, or of each column of open answers, and do not join them.",
)
@json_flag
@reading_flags
def import_(
    folder: Path,
    files: tuple[Path, ...],
    reading: ReadOptions,
    annotator: str | None,
    machine: bool,
    treat_as: str | None,
    separate: bool,
    as_json: bool,
) -> None:
    """Add documents from files, folders or archives, and their labels as decisions."""
    if machine and annotator:
        raise click.UsageError("Labels are either a model's or a person's. Give --machine or --annotator.")
    trees = [file for file in files if is_label_tree(file) and not reading.format]
    with editing(folder) as project, progress_bars() as bars, ExitStack() as until_reported:
        labels = {path: description for file in trees for path, description in read_labels(file).items()}
        found = [_open_for(project, file, reading, separate) for file in files if file not in trees]
        sources = [tell_guesses(readings_of(project, each).shown) for each in found]
        progress = until_reported.enter_context(interruptible_at_steps(bars))
        report = import_files(project, found, annotator, progress, labels, treat_as=treat_as, machine=machine)
        added, flag = report.questions.get(project.question_id, report).added, question_words(project)
        is_offered = added and project.documents.counts().machine_labelled
        offer = f" `rubricator autolabel --all --keep{flag}` gives the new documents machine labels too."
        taken = (sentence for source in sources for sentence in columns_taken(source))
        proposed = proposal(new_non_answers(project)) if added else ""
        advice = [f"{proposed} `rubricator non-answers{flag}` lists them, and can set them aside."] * bool(proposed)
        for sentence in dict.fromkeys([*taken, *import_notes(report), *advice]):
            click.echo(f"Note: {for_terminal(sentence)}", err=True)
        show(as_json, report.summary(), import_summary(report) + offer * bool(is_offered))
        if not as_json:
            warn_of("Rejected", report.rejected)
            warn_of("Conflict", report.conflicts)


def _open_for(project: Project, file: Path, reading: ReadOptions, separate: bool) -> Source:
    if separate:
        return Source(file, reading).with_separate_questions()
    if reading != ReadOptions() or not (alike := read_like_earlier(project, file)):
        return Source(file, reading)
    if alike[0].options != reading:
        click.echo(f"Note: {read_alike(*alike)}", err=True)
    return alike[0]


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.argument("file", type=PATH)
@click.option("--format", "format_name", metavar="NAME", help=f"If not what its ending says: {', '.join(WRITERS)}.")
@click.option("--predictions", is_flag=True, help="Add the active model's suggestions and their confidence.")
@click.option(
    "--original", is_flag=True, help="Your own columns, followed by the label, its source and its confidence."
)
@click.option("--wide", is_flag=True, help="With --original, add a column of 1 and 0 for each label.")
@click.option("--masked", is_flag=True, help="Mask names, addresses and long numbers in every column.")
@json_flag
def export(
    folder: Path,
    file: Path,
    format_name: str | None,
    predictions: bool,
    original: bool,
    wide: bool,
    masked: bool,
    as_json: bool,
) -> None:
    """Write every document, in import order."""
    from rubricator.core.io.exporting import export_file
    from rubricator.core.io.original_export import export_original

    if wide and not original:
        raise click.UsageError("Give --wide with --original.")
    with opened(folder) as project, progress_bars() as progress:
        write = partial(export_original, wide=wide) if original else export_file
        count = write(project, file, format_name, predictions=predictions, progress=progress, masked=masked)
        rows, counts = project.rows.counts().rows if original else None, project.documents.counts()
        set_aside = project.documents.count_set_aside()
    notes = () if original else (undecided_note(writer_for(file, format_name), counts), left_out_of_export(set_aside))
    for note in filter(None, notes):
        click.echo(f"Note: {note}", err=True)
    companion = writer_for(file, format_name).companion_of(file)
    summary = {"documents": count, "file": str(file)} | ({"companion": str(companion)} if companion else {})
    show(as_json, summary | ({"rows": rows} if original else {}), export_summary(count, file, companion, rows))
