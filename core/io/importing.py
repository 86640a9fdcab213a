"""Adding files' documents to a project, and their labels as decisions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from tempfile import TemporaryFile

from rubricator.core.domain.labels import LabelPath, LabelTree
from rubricator.core.domain.row_links import RowLinks, TreatAs
from rubricator.core.erasure.written_files import WrittenKind, written_files
from rubricator.core.formats.headings import column_key
from rubricator.core.formats.later_labels import first_uses
from rubricator.core.formats.read_options import Columns, ReadOptions
from rubricator.core.formats.record import Record, RowKind, RowProblem
from rubricator.core.formats.repeated_rows import RepeatedRows
from rubricator.core.formats.source import Origin, Source
from rubricator.core.io.import_check import CheckedPart, check_source, fit_to_project, refuse_masked, refuse_misread
from rubricator.core.linkage.erased_rows import ErasedInFile
from rubricator.core.linkage.linking import Linker
from rubricator.core.project import Project
from rubricator.core.store.copied_answers import answer_new_copies
from rubricator.core.store.erased_keys import ErasedKeys
from rubricator.core.store.exported_labels import exported_digests
from rubricator.core.store.import_edits import FileImport
from rubricator.core.store.import_report import ImportReport
from rubricator.core.store.imported_answers import ImportedAnswers
from rubricator.core.store.imported_files import note_imported_files
from rubricator.core.store.imports import Import
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_edits import ensure_labels
from rubricator.core.store.rows import read_tree
from rubricator.core.util.errors import RubricatorError, explain_os_errors
from rubricator.core.util.interrupts import interruptible_at_steps
from rubricator.core.util.progress import Progress, Step, silent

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
    treat_as: str | None = None,
    machine: bool = False,
) -> ImportReport:
    """One journal entry. A bad row is reported; a bad file, or a cancellation, leaves the project as it was.

    `labels` are added with it, each with its description. Smaller batches are slower, but hold up other edits less.
    `treat_as` says whether the rows are "new" or an "update". Without it, a file that could be either raises.
    With `machine`, the files' labels are a model's, and become machine labels.
    """
    named = (annotator or "").strip()
    annotator = named or project.annotator
    single_label = project.single_label
    report = ImportReport()
    said = TreatAs(treat_as) if treat_as else None
    project.database.require_in_place()
    with (
        interruptible_at_steps(progress) as progress,
        explain_os_errors(f"write in {project.folder}"),
        TemporaryFile(dir=project.folder) as spool_file,
    ):
        # Reading all first finds a broken file before anything is stored, and lets rows answer for later rows' labels.
        wanted, checked = dict(labels or {}), list[CheckedPart]()
        with project.database.read() as connection:
            exported = exported_digests(connection)
        for source in sources:
            may_be_blank = _is_like_earlier(project, source)
            paths, parts = check_source(
                source, report, single_label, progress, spool_file, may_be_blank, exported, project.tree()
            )
            wanted |= {path: "" for path in paths if path not in wanted}
            checked += parts
        edit = Edit(annotator, f"Import {', '.join(source.name for source in sources) or 'labels'}")
        with project.database.alone("an import", _PATIENCE), project.journal.all_or_nothing(edit):
            linker, before = Linker(project, said, progress), project.tree()
            later = first_uses([each.given for each in checked])
            later = {path: at for path, at in later.items() if not (before.find(path) or path in (labels or ()))}
            report.later_labels = {path: checked[at].part.name for path, at in later.items()}
            with project.database.read() as connection:
                erased = ErasedKeys.read(connection)
            has_masked_export = any(each.kind == WrittenKind.MASKED_EXPORT for each in written_files(project.folder))
            for place, whole in enumerate(checked):
                each, links = _linked(project, whole, linker, erased, report, said, progress)
                refuse_misread(each, links, bool(exported))
                if not said and has_masked_export:
                    refuse_masked(each, links)
                if not place or place in later.values():  # not before a question about the first file
                    due = {path: text for path, text in wanted.items() if later.get(path, 0) <= place}
                    tree = _add_labels(project, edit, due, report)
                answers = ImportedAnswers(
                    edit,
                    tree,
                    report.conflicts,
                    annotator,
                    single_label=single_label,
                    by_machine=machine or each.part.by_machine,
                )
                writer = FileImport(edit, each.part, links, answers, report, project.imports.layout)
                rows = each.to_store(report, single_label, named, progress)
                for batch in _batches(rows, largest_batch):
                    with project.database.write() as connection:
                        writer.write(connection, batch)
                with project.database.write() as connection:
                    writer.finish(connection)
            if not checked:
                _add_labels(project, edit, wanted, report)
            if report.id_range:
                report.copies = answer_new_copies(project.database, edit, report.id_range[0], progress)
            with project.database.write() as connection:
                note_imported_files(connection, (file for source in sources for file in source.files))
            progress(Step("Imported", 1, 1))  # the last moment at which it can be cancelled
    report.entry_id = edit.entry_id
    return report


def _linked(
    project: Project,
    checked: CheckedPart,
    linker: Linker,
    erased: ErasedKeys,
    report: ImportReport,
    said: TreatAs | None,
    progress: Progress,
) -> tuple[CheckedPart, RowLinks]:
    """The table without the rows that were erased before, and what its rows are to the project."""
    if not erased:
        return checked, linker.link(checked.part, checked.rows, checked.count)
    found = ErasedInFile.find(erased, checked.part, checked.rows(), checked.count, progress)
    checked = checked.without(found.proved, report)
    links = linker.link(checked.part, checked.rows, checked.count)
    places = found.unproved(links, project.imports.with_rows(), is_said_new=said is TreatAs.NEW)
    if len(places) + len(found.empty) == checked.count:
        places |= found.empty
    return checked.without(places, report), links.without(places)


def _add_labels(project: Project, edit: Edit, wanted: Mapping[LabelPath, str], report: ImportReport) -> LabelTree:
    with project.database.write() as connection:
        known, tree = len(read_tree(connection)), ensure_labels(connection, edit, wanted)
    report.new_labels += len(tree) - known
    return tree


def _is_like_earlier(project: Project, source: Source) -> bool:
    """Then a month in which nobody wrote anything is no sign of a wrong column."""
    layouts = (each.layout for each in project.imports.all())
    return any(each and source.source_layout and each.columns.text == source.columns.text for each in layouts)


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
                # People add columns to a table that was given back.
                fits = set.issubset if source.is_given_back else set.__eq__
                alike = (pair for pair in earlier if fits(_keys(pair[1].headings), _keys(found.headings)))
                newest, layout = next(alike, (None, None))
                if newest and layout and _column_choices(layout.options) == _column_choices(options):
                    columns = layout.columns
                    if source.is_given_back:  # it has the rows of every table, each with its own column of text
                        texts = (name for _, each in reversed(earlier) for name in each.columns.text)
                        columns = replace(
                            columns, text=tuple(dict.fromkeys(filter(found.headings.__contains__, texts)))
                        )
                    return _with_text_of(columns, source, origin), newest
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
class ImportPreview:
    documents: int
    reviewed: int
    labels: list[LabelPath]
    blank: int
    rejected: list[RowProblem]
    by_machine: int


def survey(source: Source, single_label: bool, progress: Progress = silent) -> ImportPreview:
    """Reads all of it and stores nothing."""
    labels, parts = check_source(source, report := ImportReport(), single_label, progress, None)
    documents, reviewed = sum(each.repeats.documents for each in parts), sum(each.repeats.reviewed for each in parts)
    return ImportPreview(
        documents, reviewed, labels, report.blank, report.rejected, sum(each.repeats.by_machine for each in parts)
    )


def preview(source: Source, count: int, single_label: bool, progress: Progress = silent) -> list[Record | RowProblem]:
    """That many first rows, as they would be stored. A document that has several rows is shown once."""
    shown: list[Record | RowProblem] = []
    for part in source.parts(progress):
        filled = (row for row in part.records if isinstance(row, Record) or row.kind is not RowKind.EMPTY)
        rows, repeats = list(islice(filled, count - len(shown))), RepeatedRows(part)
        for record in (row for row in rows if isinstance(row, Record)):
            repeats.see(record)
        firsts = (row for row in repeats.joined(rows.copy) if not (isinstance(row, Record) and row.is_further_row))
        shown += [fit_to_project(row, single_label) for row in firsts]
        if len(shown) >= count:
            break
    return shown


def _batches(records: Iterable[Record | RowProblem], largest: int) -> Iterator[list[Record | RowProblem]]:
    """They grow, since a commit rewrites every index page that it touched, and a large index has one for each row."""
    batch, characters = [], 0
    for count, record in enumerate(records):
        batch.append(record)
        characters += len(record.text) if isinstance(record, Record) else 0
        rows = min(max(count // 10, SMALL_BATCH), largest)
        if len(batch) >= rows or characters > rows * _CHARACTERS_A_ROW:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
