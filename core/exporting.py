"""Writing a project's documents to a file."""

import gzip
from collections.abc import Iterable, Iterator, Sequence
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
    document_ids: Sequence[int] | None = None,
) -> int:
    """Those documents, or all, in import order; returns how many. The target is replaced only by a whole export."""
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
            score_backlog(project, progress, document_ids)
        ids = project.documents.ids() if document_ids is None else sorted(set(document_ids))
        chosen.write(
            out,
            _records(project, predictions, ids, progress),
            ExportLayout(project.documents.meta_columns(), predictions, project.documents.any_marked()),
        )
    return len(ids)


def _records(project: Project, predictions: bool, ids: list[int], progress: Progress) -> Iterator[Record]:
    tree = project.tree()
    names = {label.id: tree.names(label.id) for label in tree}

    def paths(label_ids: Iterable[int]) -> tuple[LabelPath, ...]:
        return tuple(sorted(names[label_id] for label_id in label_ids))

    for done in range(0, len(ids), _PAGE):
        progress(Step("Exporting", done, len(ids)))
        page = project.documents.many(ids[done : done + _PAGE])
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
                flagged=document.flagged,
                note=document.note,
                drawn_at_random=bool(review and review.drawn_at_random),
            )
