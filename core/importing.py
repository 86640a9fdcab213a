"""Adding files' documents to a project, and their labels as decisions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rubricator.core.documents import State
from rubricator.core.errors import Remedy, RubricatorError
from rubricator.core.formats.columns import ReadOptions, column_key
from rubricator.core.formats.record import Record, RowProblem
from rubricator.core.formats.source import Origin, Part, Source, usable_records
from rubricator.core.labels import MAX_LABELS, LabelPath, path_key
from rubricator.core.progress import Progress, silent
from rubricator.core.project import Project
from rubricator.core.store.import_edits import FileImport, ImportReport
from rubricator.core.store.imports import Import
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_edits import ensure_labels
from rubricator.core.store.rows import read_tree

_PATIENCE = 15  # seconds, for another import to end
SMALL_BATCH, LARGE_BATCH = 1000, 10_000  # rows
_LAYOUTS_TRIED = 4
_CHARACTERS_A_ROW = 2000  # a batch of longer texts has fewer rows


def import_files(
    project: Project,
    sources: Sequence[Source],
    annotator: str | None = None,
    progress: Progress = silent,
    labels: Mapping[LabelPath, str] | None = None,
    largest_batch: int = LARGE_BATCH,
) -> ImportReport:
    """One journal entry. A bad row is reported; a bad file, or a cancellation, leaves the project as it was.

    `labels` are added with it, each with its description. Smaller batches are slower, but hold up other edits less.
    """
    named = (annotator or "").strip()
    annotator = named or project.annotator
    single_label = project.single_label
    report = ImportReport()
    # A first pass finds a broken file before anything is written, and lets every row answer for every label.
    wanted = dict(labels or {})
    for source in sources:
        for path in survey(source, report.rejected, single_label, progress).labels:
            wanted.setdefault(path, "")
    edit = Edit(annotator, f"Import {', '.join(source.name for source in sources) or 'labels'}")
    with project.database.alone("an import", _PATIENCE), project.journal.all_or_nothing(edit):
        with project.database.write() as connection:
            known = len(read_tree(connection))
            tree = ensure_labels(connection, edit, wanted)
        report.new_labels = len(tree) - known
        for part in (part for source in sources for part in source.parts(progress, "Importing")):
            table = part if isinstance(part, Part) else None  # a subclass of Source may yield bare records
            writer = FileImport(edit, tree, report, annotator, single_label=single_label, part=table)
            records = (record for row in part if isinstance(record := fit_to_project(row, single_label), Record))
            signed = (replace(record, annotator=named) if named else record for record in records)
            for batch in _batches(signed, largest_batch):
                with project.database.write() as connection:
                    writer.write(connection, batch)
    return report


def read_like_earlier(project: Project, origin: Origin) -> tuple[Source, Import] | None:
    """A table that has the headings of an earlier import is read with the choices that were made for that one."""
    earlier = [(each, each.layout) for each in reversed(project.imports.all()) if each.layout]
    choices = (
        replace(_column_choices(layout.options), sheet=sheet)
        for _, layout in earlier
        for sheet in (layout.options.sheet, None)
    )
    for options in list(dict.fromkeys(choices))[:_LAYOUTS_TRIED]:
        with suppress(RubricatorError):  # then it is another kind of table
            source = Source(origin, options)
            if found := source.source_layout:
                alike = (pair for pair in earlier if _keys(pair[1].headings) == _keys(found.headings))
                newest, layout = next(alike, (None, None))
                if newest and layout and _column_choices(layout.options) == _column_choices(options):
                    return source, newest
    return None


def _keys(headings: Iterable[str]) -> set[str]:
    return set(map(column_key, headings))


def _column_choices(options: ReadOptions) -> ReadOptions:
    """The encoding, the format and the sheet's name may all be new in the next file."""
    return replace(options, encoding=None, format=None, delimiter=None, sheet=None)


@dataclass(frozen=True)
class Survey:
    documents: int
    reviewed: int
    labels: list[LabelPath]


def survey(source: Source, rejected: list[RowProblem], single_label: bool, progress: Progress = silent) -> Survey:
    """Reads all of it and stores nothing."""
    labels, count, reviewed = dict.fromkeys(source.header_labels), 0, 0
    for record in usable_records(
        (fit_to_project(row, single_label) for row in source.records(progress, "Checking")), rejected
    ):
        labels.update(dict.fromkeys(record.every_label))
        count, reviewed = count + 1, reviewed + (record.state is State.REVIEWED)
        if len(labels) > MAX_LABELS:
            raise RubricatorError(
                f"{source.name} has over {MAX_LABELS:,} different labels, the most a project may have. "
                "Check which column holds them.",
                remedy=Remedy.NAME_LABEL_COLUMN,
            )
    return Survey(count, reviewed, list(labels))


def fit_to_project(row: Record | RowProblem, single_label: bool) -> Record | RowProblem:
    """Rejects a row whose labels a single-label project cannot hold. A label with its ancestors counts as one."""
    if single_label and isinstance(row, Record):
        for labels in (verdict.labels for verdict in row.verdicts if len(verdict.labels) > 1):
            deepest = path_key(max(labels, key=len))
            if any(path_key(path) != deepest[: len(path)] for path in labels):
                return RowProblem(row.row, "several labels in a single-label project", row.file)
    return row


def _batches(records: Iterable[Record], largest: int) -> Iterator[list[Record]]:
    """They grow, since a commit rewrites every index page that it touched, and a large index has one for each row."""
    batch, characters = [], 0
    for count, record in enumerate(records):
        batch.append(record)
        characters += len(record.text)
        rows = min(max(count // 10, SMALL_BATCH), largest)
        if len(batch) >= rows or characters > rows * _CHARACTERS_A_ROW:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
