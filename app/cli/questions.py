"""Commands for a project's questions."""

from pathlib import Path
from typing import Any

import click

from rubricator.app.cli.terminal import PATH, progress_bars, project_group, read_labels, show
from rubricator.app.wording.phrases import count_of
from rubricator.app.wording.questions import describe_question
from rubricator.core.domain.questions import Question
from rubricator.core.project import Project

questions = project_group("questions", "List, add, rename or remove questions. `rubricator undo` takes any edit back.")


@questions.on_project("list", only_reads=True)
def list_(project: Project, as_json: bool) -> None:
    """Print each question, with the columns that it reads and how far it has come."""
    every = project.questions.all()
    summaries = [_summary(project, each) for each in every]
    show(as_json, summaries, "\n".join(map(_line, every, summaries)))


@questions.on_project("add")
@click.argument("name")
@click.option("--single-label", is_flag=True, help="Each document takes one label at most.")
@click.option("--labels", type=PATH, metavar="FILE", help="A file of labels to start with.")
@click.option("--labels-from", metavar="QUESTION", help="Start with copies of that question's labels.")
@click.option("--text", multiple=True, metavar="COL", help="The column that it reads, if not the first question's.")
def add(
    project: Project,
    name: str,
    single_label: bool,
    labels: Path | None,
    labels_from: str | None,
    text: tuple[str, ...],
    as_json: bool,
) -> None:
    """Add a question, with a document for each row that answers it."""
    tree = read_labels(labels) if labels else None
    with progress_bars() as progress:
        added = project.questions.add(
            name, text=text, single_label=single_label, labels=tree, labels_from=labels_from, progress=progress
        )
    summary = _summary(project, added)
    show(as_json, summary, f"Added {_line(added, summary)}")


@questions.on_project("rename")
@click.argument("name")
@click.argument("new_name", metavar="NEW")
def rename(project: Project, name: str, new_name: str, as_json: bool) -> None:
    """Give a question another name."""
    renamed = project.questions.rename(name, new_name)
    show(as_json, _summary(project, renamed), f"It is now {renamed.name}.")


@questions.on_project("remove")
@click.argument("name")
def remove(project: Project, name: str, as_json: bool) -> None:
    """Remove a question with its labels, answers and models. The rows stay."""
    summary = _summary(project, removed := project.questions.remove(name))
    show(as_json, summary, f"Removed {removed.name}, with {count_of(summary['reviewed'], 'reviewed document')}.")


def _summary(project: Project, question: Question) -> dict[str, Any]:
    own = project.question(question.id)
    counts = own.documents.counts()
    return {
        "name": question.name,
        "text": list(project.questions.columns_of(question)),
        "single_label": question.single_label,
        "labels": len(own.tree()),
        "documents": counts.documents,
        "reviewed": counts.reviewed,
    }


def _line(question: Question, found: dict[str, Any]) -> str:
    sizes = f"{count_of(found['labels'], 'label')} and {count_of(found['documents'], 'document')}"
    about = describe_question(question, found["text"])
    return f"{question.name}: {about} It has {sizes}, of which {found['reviewed']:,} are reviewed."
