"""Adding files' documents to a project, and their labels as decisions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from rubricator.core.errors import RubricatorError
from rubricator.core.formats.record import Record, RowProblem
from rubricator.core.formats.source import Source, usable_records
from rubricator.core.labels import MAX_LABELS, LabelPath, path_key
from rubricator.core.progress import Progress, silent
from rubricator.core.project import Project
from rubricator.core.store.import_edits import FileImport, ImportReport
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_edits import ensure_labels

_BATCH_ROWS = 500


def import_files(
    project: Project, sources: Sequence[Source], annotator: str | None = None, progress: Progress = silent
) -> ImportReport:
    """One journal entry. A bad row is reported; a bad file, or a cancellation, leaves the project as it was."""
    named = (annotator or "").strip()
    annotator = named or project.annotator
    single_label = project.single_label
    report = ImportReport()
    # A first pass finds a broken file before anything is written, and lets every row answer for every label.
    labels: dict[LabelPath, str] = {}
    for source in sources:
        labels |= _survey(source, report, single_label, progress)
    edit = Edit(annotator, f"Import {', '.join(source.path.name for source in sources)}")
    with project.journal.all_or_nothing(edit):
        with project.database.write() as connection:
            tree = ensure_labels(connection, edit, labels)
        for source in sources:
            writer = FileImport(edit, tree, report, annotator, single_label=single_label)
            records = (row for row in _checked(source, single_label, progress, "Importing") if isinstance(row, Record))
            records = (replace(record, annotator=named) if named else record for record in records)
            while batch := list(islice(records, _BATCH_ROWS)):
                with project.database.write() as connection:
                    writer.write(connection, batch)
    return report


def fit_to_project(row: Record | RowProblem, single_label: bool) -> Record | RowProblem:
    """Rejects a row whose labels a single-label project cannot hold. A label with its ancestors counts as one."""
    if single_label and isinstance(row, Record) and len(row.labels) > 1:
        deepest = path_key(max(row.labels, key=len))
        if any(path_key(path) != deepest[: len(path)] for path in row.labels):
            return RowProblem(row.row, "several labels in a single-label project", row.file)
    return row


def _checked(source: Source, single_label: bool, progress: Progress, stage: str) -> Iterator[Record | RowProblem]:
    return (fit_to_project(row, single_label) for row in source.records(progress, stage))


def _survey(source: Source, report: ImportReport, single_label: bool, progress: Progress) -> dict[LabelPath, str]:
    labels: dict[LabelPath, str] = {}
    for row in usable_records(_checked(source, single_label, progress, "Checking"), report.rejected):
        labels.update(dict.fromkeys(row.labels + row.machine_labels + row.unknown_labels, ""))
        if len(labels) > MAX_LABELS:
            raise RubricatorError(
                f"{source.path.name} has over {MAX_LABELS:,} different labels, the most a project may have. "
                "Check which column holds them (--label)."
            )
    return labels
