"""Adding files' documents to a project, and their labels as decisions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from rubricator.core.errors import Remedy, RubricatorError, explain_os_errors
from rubricator.core.formats.columns import Columns, ReadOptions, column_key
from rubricator.core.formats.record import Record, RowProblem
from rubricator.core.formats.source import Origin, Part, Source, usable_records
from rubricator.core.import_spool import Spool
from rubricator.core.labels import MAX_LABELS, LabelPath, path_key
from rubricator.core.progress import Progress, Step, silent
from rubricator.core.project import Project
from rubricator.core.repeated_rows import RepeatedRows
from rubricator.core.store.import_edits import FileImport, ImportReport
from rubricator.core.store.imports import Import
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_edits import ensure_labels
from rubricator.core.store.matching import EarlierDocuments
from rubricator.core.store.rows import read_tree

_PATIENCE = 15  # seconds, for another import to end
SMALL_BATCH, LARGE_BATCH = 1000, 10_000  # rows
_ROWS_A_STEP = 200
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
    project.database.require_in_place()
    with explain_os_errors(f"write in {project.folder}"), TemporaryFile(dir=project.folder) as spool_file:
        # Reading all first finds a broken file before anything is stored, and lets every row answer for every label.
        wanted, checked = dict(labels or {}), list[_CheckedPart]()
        for source in sources:
            paths, parts = _check(source, report.rejected, single_label, progress, spool_file)
            wanted |= {path: "" for path in paths if path not in wanted}
            checked += parts
        edit = Edit(annotator, f"Import {', '.join(source.name for source in sources) or 'labels'}")
        with project.database.alone("an import", _PATIENCE), project.journal.all_or_nothing(edit):
            with project.database.write() as connection:
                known, earlier = len(read_tree(connection)), EarlierDocuments(connection)
                tree = ensure_labels(connection, edit, wanted)
            report.new_labels = len(tree) - known
            for each in checked:
                writer = FileImport(
                    edit, tree, report, annotator, single_label=single_label, part=each.part, earlier=earlier
                )
                report.joined += each.rows.joined_away
                records = each.documents(report.rejected, single_label, progress)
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
                    return _with_text_of(layout.columns, source, origin), newest
    return None


def _with_text_of(earlier: Columns, source: Source, origin: Origin) -> Source:
    """A guess may come out otherwise on other rows or in another release, and known documents would then look new."""
    if (source.columns.text, source.columns.id) == (earlier.text, earlier.id):
        return source
    return Source(origin, replace(source.options, text_columns=earlier.text, id_column=earlier.id or ""))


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
    labels, parts = _check(source, rejected, single_label, progress, None)
    return Survey(sum(each.rows.documents for each in parts), sum(each.rows.reviewed for each in parts), labels)


def preview(source: Source, count: int, single_label: bool, progress: Progress = silent) -> list[Record | RowProblem]:
    """That many first rows, as they would be stored."""
    shown: list[Record | RowProblem] = []
    for part in source.parts(progress):
        rows, repeats = list(islice(part, count - len(shown))), RepeatedRows(part)
        records = [row for row in rows if isinstance(row, Record)]
        for record in records:
            repeats.see(record)
        joined = {(record.file, record.row): record for record in repeats.joined(records.copy)}
        kept = (joined.get((row.file, row.row)) if isinstance(row, Record) else row for row in rows)
        shown += [fit_to_project(row, single_label) for row in kept if row]
        if len(shown) >= count:
            break
    return shown


@dataclass(frozen=True)
class _CheckedPart:
    part: Part
    rows: RepeatedRows
    spool: Spool | None

    def documents(self, rejected: list[RowProblem], single_label: bool, progress: Progress) -> Iterator[Record]:
        total = self.rows.documents
        for done, joined in enumerate(self.rows.joined(self.spool.records) if self.spool else ()):
            if not done % _ROWS_A_STEP:
                progress(Step(f"Importing {self.part.name}", done, total))
            if isinstance(record := fit_to_project(joined, single_label), Record):
                yield record
            else:
                rejected.append(record)


def _check(
    source: Source, rejected: list[RowProblem], single_label: bool, progress: Progress, spool_file: IO[bytes] | None
) -> tuple[list[LabelPath], list[_CheckedPart]]:
    labels, checked = dict.fromkeys(source.header_labels), list[_CheckedPart]()

    def rows() -> Iterator[Record | RowProblem]:
        for found in source.parts(progress, "Checking"):
            part = found if isinstance(found, Part) else Part(source.name, found)  # a subclass may yield bare records
            repeats, spool = RepeatedRows(part), Spool(spool_file) if spool_file else None
            for row in (fit_to_project(row, single_label) for row in part):
                if isinstance(row, Record):
                    repeats.see(row)
                    if spool:
                        spool.add(row)
                yield row
            if spool:
                spool.flush()
            checked.append(_CheckedPart(part, repeats, spool))

    for record in usable_records(rows(), rejected):
        labels.update(dict.fromkeys(record.every_label))
        if len(labels) > MAX_LABELS:
            raise RubricatorError(
                f"{source.name} has over {MAX_LABELS:,} different labels, the most a project may have. "
                "Check which column holds them.",
                remedy=Remedy.NAME_LABEL_COLUMN,
            )
    return list(labels), checked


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
