"""Writing a project's documents to a file."""

import gzip
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from rubricator.core.documents import State
from rubricator.core.errors import RubricatorError, explain_os_errors
from rubricator.core.files import replacing
from rubricator.core.formats import FORMATS, format_of
from rubricator.core.formats.record import ExportLayout, Record
from rubricator.core.labels import LabelPath
from rubricator.core.progress import Progress, Step, silent
from rubricator.core.project import DATABASE_NAME, Project
from rubricator.core.scoring import score_backlog

_PAGE = 500


def export_file(
    project: Project,
    target: Path,
    format_name: str | None = None,
    *,
    predictions: bool = False,
    progress: Progress = silent,
) -> int:
    """Every document, in import order; returns how many. The target is replaced only once the export is whole."""
    if format_name is not None and format_name.lower() not in FORMATS:
        raise RubricatorError(f"There is no format named '{format_name}'. Choose one of {', '.join(FORMATS)}.")
    chosen = FORMATS[format_name.lower()] if format_name else format_of(target)
    if target.resolve().parent == project.folder and target.name.startswith(DATABASE_NAME):
        raise RubricatorError(f"{target} is the project's own database. Export to another file.")
    opener = gzip.open if target.suffix.lower() == ".gz" else open
    with (
        explain_os_errors(f"write {target}"),
        replacing(target) as draft,
        opener(draft, "wt", encoding="utf-8", newline="") as out,
    ):
        if predictions:
            score_backlog(project, progress)
        total = project.documents.counts().documents
        chosen.write(
            out,
            _records(project, predictions, total, progress),
            ExportLayout(project.documents.meta_columns(), predictions),
        )
    return total


def _records(project: Project, predictions: bool, total: int, progress: Progress) -> Iterator[Record]:
    tree = project.tree()
    names = {label.id: tree.names(label.id) for label in tree}

    def paths(label_ids: Iterable[int]) -> tuple[LabelPath, ...]:
        return tuple(sorted(names[label_id] for label_id in label_ids))

    documents, done = iter(project.documents), 0
    while page := list(islice(documents, _PAGE)):
        progress(Step("Exporting", done, total))
        done += len(page)
        suggestions = project.models.suggestions([document.id for document in page]) if predictions else {}
        for document in page:
            review, suggestion = document.review, suggestions.get(document.id)
            yield Record(
                document.text,
                document.external_id,
                paths(document.labels),
                document.state,
                document.meta,
                paths(document.machine_labels),
                paths(review.unknown_labels(tree)) if review and review.state is State.REVIEWED else (),
                review.annotator if review else None,
                {names[each]: suggestion.scores[each] for each in suggestion.labels if each in names}
                if suggestion
                else {},
            )
