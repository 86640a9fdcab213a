"""The command that proposes topics."""

from pathlib import Path

import click

from rubricator.app.cli.edits import find_label
from rubricator.app.cli.terminal import PATH, json_flag, opened, progress_bars, show
from rubricator.app.wording.phrases import sample_note
from rubricator.app.wording.remedies import for_terminal
from rubricator.core.discovery.topic_draft import Scope, documents_in
from rubricator.core.discovery.topic_finder import MOST_TOPICS, SAMPLE, TopicFinder
from rubricator.core.scoring.embedder import Embedder
from rubricator.core.scoring.project_encoder import (
    encoder_warning,
    follow_language_if_untrained,
    project_encoder,
)
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.util.errors import RubricatorError


@click.command()
@click.argument("folder", metavar="PROJECT", type=PATH)
@click.option("--topics", "count", type=click.IntRange(1, MOST_TOPICS), metavar="N", help="How many topics to find.")
@click.option("--under", metavar="PATH", help="Look only inside that label.")
@click.option("--unplaced", is_flag=True, help="Look only at the documents that no label fits.")
@json_flag
def discover(folder: Path, count: int | None, under: str | None, unplaced: bool, as_json: bool) -> None:
    """Propose topics for the documents. It needs no label, and stores none."""
    if under is not None and unplaced:
        raise RubricatorError("A document inside a label is not unplaced. Give either --under or --unplaced.")
    with opened(folder) as project, progress_bars() as progress:
        scope = Scope(None if under is None else find_label(project, under), unplaced)
        follow_language_if_untrained(project, progress)
        encoder = project_encoder(project, progress)
        if scope != Scope() and project.models.active():
            score_backlog(project, progress, project.documents.sample(SAMPLE))
        draft = TopicFinder(project, Embedder(project, encoder)).propose(scope, count, progress)
        ids = project.documents.external_ids(documents_in(draft.topics))
        parent = project.tree().path(scope.under) if scope.under else ""
        notes = [for_terminal(encoder_warning(project, encoder.files)), sample_note(draft)]
    listed, lines = [], []
    for place, topic in enumerate(draft.topics):
        group, size = topic.group or parent or topic.name, draft.size([topic])
        entry = {"name": topic.name, "group": group, "phrases": topic.phrases, "size": size}
        for key, own in (("documents", topic.document_ids), ("secondary", topic.second_ids)):
            entry[key] = [ids[each] for each in own if each in ids]
        listed.append(entry)
        if topic.group != (draft.topics[place - 1].group if place else ""):
            lines.append(topic.group or "In no group")
        lines.append(f"{size:>8,}  {topic.name}  ({'; '.join(topic.phrases)})")
    for note in filter(None, notes):
        click.echo(note, err=True)
    show(as_json, listed, "\n".join(lines))
