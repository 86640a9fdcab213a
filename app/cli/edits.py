"""Commands that edit the label tree and step through the journal."""

from pathlib import Path

import click

from rubricator.app.cli.terminal import (
    PATH,
    asked_question,
    editing,
    json_flag,
    progress_bars,
    project_group,
    show,
)
from rubricator.app.wording.phrases import count_of, labels_imported, learned_undone_answers, marked_words
from rubricator.app.wording.remedies import for_terminal
from rubricator.core.domain.label_words import phrases_of
from rubricator.core.domain.labels import COLOURS, Label, format_path, parse_path, path_key
from rubricator.core.domain.reshaping import Reshaping, merging, removing
from rubricator.core.formats.label_file import read_label_file, write_label_file
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.project import Project
from rubricator.core.search.label_lookup import LabelFinder
from rubricator.core.util.errors import RubricatorError

labels = project_group("labels", "Edit the label tree. `rubricator undo` takes any edit back.")
_dry_run_flag = click.option("--dry-run", is_flag=True, help="Only say how many documents it would touch.")


@labels.on_project("list", only_reads=True)
def list_(project: Project, as_json: bool) -> None:
    """Print every label, with the number of documents that carry it directly."""
    tree, counts = project.tree(), project.documents.count_by_label()
    by_machine = project.documents.count_machine_labels()
    listed = [
        {
            "path": tree.path(label.id),
            "description": label.description,
            "guideline": label.guideline,
            **_listed_words(label),
            "colour": COLOURS[label.colour % len(COLOURS)],
            "documents": counts.get(label.id, 0),
            "machine": by_machine.get(label.id, 0),
        }
        for label in tree
    ]
    lines = [f"{'People':>8} {'Machine':>8}"] if by_machine else []
    for each in listed:
        machine = f" {each['machine']:>8,}" if by_machine else ""
        lines.append(f"{each['documents']:>8,}{machine}  {each['path']}  {each['description']}".rstrip())
    show(as_json, listed, "\n".join(lines) or f"{project.subject} has no labels yet.")


@labels.on_project("add")
@click.argument("path")
@click.option("--description", default="", metavar="TEXT", help="What it means. The model reads this too.")
def add(project: Project, path: str, description: str, as_json: bool) -> None:
    """Add a label, with its missing ancestors."""
    _report(project, as_json, "Added {}.", project.add_label(path, description).id)


@labels.on_project("rename")
@click.argument("path")
@click.argument("name")
def rename(project: Project, path: str, name: str, as_json: bool) -> None:
    """Give a label another name."""
    label_id, new = find_label(project, path), parse_path(name)
    if len(new) > 1 and path_key(new[:-1]) != path_key(parse_path(path)[:-1]):
        raise RubricatorError(
            f"'{name}' is a path. Use `move` to give a label another parent, or write \\/ for a slash in its name."
        )
    project.labels.change(label_id, name=new[-1] if new else "")
    _report(project, as_json, "It is now {}.", label_id)


@labels.on_project("describe")
@click.argument("path")
@click.argument("text")
def describe(project: Project, path: str, text: str, as_json: bool) -> None:
    """Say what a label means."""
    project.labels.change(label_id := find_label(project, path), description=text)
    _report(project, as_json, "Described {}.", label_id)


@labels.on_project("guideline")
@click.argument("path")
@click.argument("text")
def guideline(project: Project, path: str, text: str, as_json: bool) -> None:
    """Tell people when to use a label. No model reads this."""
    project.labels.change(label_id := find_label(project, path), guideline=text)
    _report(project, as_json, "Saved the guideline of {}.", label_id)


@labels.on_project("words")
@click.argument("path")
@click.option("--evidence", metavar="PHRASE", multiple=True, help="A word or phrase that speaks for the label.")
@click.option("--not-evidence", metavar="PHRASE", multiple=True, help="One that the model must not take for evidence.")
@click.option("--forget", metavar="PHRASE", multiple=True, help="One that is no longer marked either way.")
def words(project: Project, path: str, as_json: bool, **given: tuple[str, ...]) -> None:
    """Teach a label with words, which the next training obeys. With no flag, list them."""
    verdicts = {"evidence": True, "not_evidence": False, "forget": None}
    changed = {phrase: verdict for name, verdict in verdicts.items() for phrase in given[name]}
    project.labels.change(label_id := find_label(project, path), words=changed)
    tree = project.tree()
    summary = {"path": tree.path(label_id)} | _listed_words(tree[label_id])
    show(as_json, summary, f"{tree.path(label_id)}: {marked_words(tree[label_id]) or 'No word is marked.'}")


@labels.on_project("split")
@click.argument("path")
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
def split(project: Project, path: str, names: tuple[str, ...], as_json: bool) -> None:
    """Give a label sub-labels. Its documents keep it until they are sorted in the window's batch review."""
    added = project.labels.split(label_id := find_label(project, path), names)
    tree, waiting = project.tree(), project.documents.count_by_label().get(label_id, 0)
    summary = {"path": tree.path(label_id), "children": list(map(tree.path, added)), "documents": waiting}
    sorting = f" The window's Batch page will offer its {count_of(waiting, 'document')} for sorting." if waiting else ""
    show(as_json, summary, f"Added {count_of(len(added), 'sub-label')} to {tree.path(label_id)}.{sorting}")


@labels.on_project("recolour")
@click.argument("path")
@click.argument("colour", type=click.Choice(COLOURS, case_sensitive=False))
def recolour(project: Project, path: str, colour: str, as_json: bool) -> None:
    """Give a label another colour."""
    project.labels.change(label_id := find_label(project, path), colour=COLOURS.index(colour))
    _report(project, as_json, "Recoloured {}.", label_id)


@labels.on_project("move")
@click.argument("path")
@click.argument("parent")
def move(project: Project, path: str, parent: str, as_json: bool) -> None:
    """Put a label under another, or at the top if PARENT is / or empty."""
    label_id, parent_id = find_label(project, path), find_label(project, parent) if parse_path(parent) else None
    with progress_bars() as progress:
        touched = project.labels.move(label_id, parent_id, progress)
    _report(project, as_json, "It is now {}.", label_id, touched)


@labels.on_project("merge")
@click.argument("path")
@click.argument("into")
@_dry_run_flag
def merge(project: Project, path: str, into: str, dry_run: bool, as_json: bool) -> None:
    """Give a label's documents and children to another, and remove it."""
    label_id, into_id = find_label(project, path), find_label(project, into)
    if dry_run:
        _report_plan(project, as_json, merging(project.tree(), label_id, into_id), label_id)
        return
    with progress_bars() as progress:
        touched = project.labels.merge(label_id, into_id, progress)
    _report(project, as_json, "Merged into {}.", into_id, touched)


@labels.on_project("remove")
@click.argument("path")
@click.option("--whole-branch", is_flag=True, help="Remove the labels under it too, instead of moving them up.")
@_dry_run_flag
def remove(project: Project, path: str, whole_branch: bool, dry_run: bool, as_json: bool) -> None:
    """Remove a label. Its documents keep its parent."""
    label_id = find_label(project, path)
    if dry_run:
        _report_plan(project, as_json, removing(project.tree(), label_id, whole_branch), label_id)
        return
    removed = project.tree().path(label_id)
    with progress_bars() as progress:
        touched = project.labels.remove(label_id, whole_branch=whole_branch, progress=progress)
    show(as_json, {"path": removed, "documents": touched}, f"Removed {removed}.{_touched(touched)}")


@labels.on_project("import")
@click.argument("file", type=PATH)
@click.option("--language", metavar="CODE", help="Of a SKOS vocabulary's names, if not en.")
@click.option("--encoding", metavar="E", help="The file's encoding, if it is guessed wrongly.")
def import_(project: Project, file: Path, language: str | None, encoding: str | None, as_json: bool) -> None:
    """Add a file's labels, and take over its descriptions and guidelines."""
    added = project.labels.add_all(codebook := read_label_file(file, language, encoding), file.name)
    show(as_json, {"added": added}, labels_imported(added, codebook))


@labels.on_project("export", only_reads=True)
@click.argument("file", type=PATH)
def export(project: Project, file: Path, as_json: bool) -> None:
    """Write the labels and their descriptions and guidelines as CSV."""
    refuse_protected(project, file)
    write_label_file(tree := project.tree(), file)
    show(as_json, {"labels": len(tree), "file": str(file)}, f"Wrote {count_of(len(tree), 'label')} to {file}.")


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@json_flag
def undo(folder: Path, as_json: bool) -> None:
    """Take back the last edit, or with --question that question's last."""
    with editing(folder) as whole:
        project = _step(whole, as_json, undo=True)
        if (model := project.models.active()) and project.models.learned_undone_answers(model):
            click.echo(f"Warning: {for_terminal(learned_undone_answers(model))}", err=True)


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@json_flag
def redo(folder: Path, as_json: bool) -> None:
    """Make the last undone edit again."""
    with editing(folder) as project:
        _step(project, as_json, undo=False)


def find_label(project: Project, written: str) -> int:
    tree, path = project.tree(), parse_path(written)
    if label := tree.find(path):
        return label.id
    near = LabelFinder(tree).find(path[-1]) if path else []
    hint = f"Did you mean {tree.path(near[0])}?" if near else "`labels PROJECT list` shows them all."
    raise RubricatorError(f"There is no label '{format_path(path)}'. {hint}")


def _listed_words(label: Label) -> dict[str, list[str]]:
    return {"evidence": phrases_of(label, is_evidence=True), "not_evidence": phrases_of(label, is_evidence=False)}


def _report(project: Project, as_json: bool, sentence: str, label_id: int, touched: int | None = None) -> None:
    path = project.tree().path(label_id)
    if touched is None:
        show(as_json, {"path": path}, sentence.format(path))
    else:
        show(as_json, {"path": path, "documents": touched}, sentence.format(path) + _touched(touched))


def _report_plan(project: Project, as_json: bool, plan: Reshaping, label_id: int) -> None:
    touched = project.labels.count_touched(plan)
    text = f"{plan.description}: that would touch {count_of(touched, 'document')}. Nothing was changed."
    show(as_json, {"path": plan.before.path(label_id), "documents": touched}, text)


def _touched(count: int) -> str:
    return f" That touched {count_of(count, 'document')}."


def _step(project: Project, as_json: bool, *, undo: bool) -> Project:
    """Returns the question that it stepped in."""
    if asked_question() is None:
        project = project.question(project.journal.question_of_next(undo=undo) or project.question_id)
    key, verb, entry = (
        ("undone", "Undid", project.journal.undo()) if undo else ("redone", "Redid", project.journal.redo())
    )
    is_one_of_several = entry and entry.question_id and project.questions.are_several()
    where = f", in the question '{project.questions.current().name}'" if is_one_of_several else ""
    text = f"{verb}: {entry.description}{where}." if entry else f"There is nothing to be {key}."
    show(as_json, {key: entry and entry.description}, text)
    return project
