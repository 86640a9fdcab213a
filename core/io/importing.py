"""Adding files' documents to a project, and their labels as decisions."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from tempfile import TemporaryFile

from rubricator.core.domain.labels import LabelPath
from rubricator.core.domain.questions import FIRST_QUESTION
from rubricator.core.domain.row_links import TreatAs
from rubricator.core.formats.headings import column_key
from rubricator.core.formats.read_options import Columns, ReadOptions
from rubricator.core.formats.record import Record, RowKind, RowProblem
from rubricator.core.formats.repeated_rows import RepeatedRows
from rubricator.core.formats.source import Origin, Source
from rubricator.core.formats.source_layout import SourceLayout
from rubricator.core.io.import_check import CheckedPart, check_source, fit_to_project
from rubricator.core.io.question_imports import QuestionImports
from rubricator.core.io.question_readings import readings_of
from rubricator.core.io.table_imports import LARGE_BATCH, TableImports, add_labels
from rubricator.core.project import Project
from rubricator.core.store.copied_answers import answer_new_copies
from rubricator.core.store.exported_labels import exported_digests
from rubricator.core.store.import_report import ImportReport
from rubricator.core.store.imported_files import note_imported_files
from rubricator.core.store.imports import Import
from rubricator.core.store.journal import Edit
from rubricator.core.util.errors import RubricatorError, explain_os_errors
from rubricator.core.util.interrupts import interruptible_at_steps
from rubricator.core.util.progress import Progress, Step, silent

_PATIENCE = 15  # seconds, for another import to end
_LAYOUTS_TRIED = 4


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

    Every question gets its documents. The files' labels, and the `labels` that are added with them, each with its
    description, are for the project's current question. Smaller batches are slower, but hold up other edits less.
    `treat_as` says whether the rows are "new" or an "update". Without it, a file that could be either raises.
    With `machine`, the files' labels are a model's, and become machine labels.
    """
    asked, project = project, project.question(FIRST_QUESTION)
    named, report = (annotator or "").strip(), ImportReport()
    said = TreatAs(treat_as) if treat_as else None
    names = ", ".join(source.name for source in sources) or "labels"
    edit = Edit(named or project.annotator, f"Import {names}", of_all_questions=True)
    project.database.require_in_place()
    with (
        interruptible_at_steps(progress) as progress,
        explain_os_errors(f"write in {project.folder}"),
        TemporaryFile(dir=project.folder) as spool_file,
    ):
        # Reading all first finds a broken file before anything is stored, and lets rows answer for later rows' labels.
        further = QuestionImports(project, edit, report, progress, spool_file, named, machine)
        own_labels = dict(labels or {}) if asked.question_id == FIRST_QUESTION else {}
        wanted, checked = dict(own_labels), list[CheckedPart]()
        with project.database.read() as connection:
            exported = exported_digests(connection)
        for source in sources:
            readings, places = readings_of(asked, source), None
            if readings.refusal:
                raise readings.refusal
            report.notes += readings.notes
            if rows := readings.rows:
                how = (spool_file, _is_like_earlier(project, rows), exported, project.tree())
                paths, parts = check_source(
                    rows, report, project.single_label, progress, *how, with_answers=readings.has_first_labels
                )
                wanted |= {path: "" for path in paths if path not in wanted}
                places, checked = range(len(checked), len(checked) + len(parts)), checked + parts
            further.expect(source, readings, places)
        with project.database.alone("an import", _PATIENCE), project.journal.all_or_nothing(edit):
            if labels and not own_labels:
                add_labels(asked, edit, labels, report)
            tables = TableImports(project, edit, report, said, progress, bool(exported))
            tables.expect(checked, wanted, own_labels)
            for place, whole in enumerate(checked):
                further.follow(place, *tables.store(place, whole, named, machine, largest_batch))
            if not checked:
                add_labels(project, edit, wanted, report)
            if report.id_range:
                report.copies = answer_new_copies(project.database, edit, report.id_range[0], progress)
            further.finish()
            with project.database.write() as connection:
                note_imported_files(connection, (file for source in sources for file in source.files))
            progress(Step("Imported", 1, 1))  # the last moment at which it can be cancelled
    report.entry_id = edit.entry_id
    return report


def _is_like_earlier(project: Project, source: Source) -> bool:
    """Then a month in which nobody wrote anything is no sign of a wrong column."""
    layouts = (each.layout for each in project.imports.all())
    return any(each and source.source_layout and each.columns.text == source.columns.text for each in layouts)


def read_like_earlier(project: Project, origin: Origin) -> tuple[Source, Import] | None:
    """A table that has the headings of an earlier import is read with the choices that were made for that one."""
    imports = project.question(FIRST_QUESTION).imports.all()
    earlier = [(each, each.layout) for each in reversed(imports) if each.layout and not _is_for_another(each.layout)]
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


def _is_for_another(layout: SourceLayout) -> bool:
    """Its labels were a later question's, so it does not tell how to read the first's."""
    return bool(layout.options.question) and layout.options.label_columns == ()


def _with_text_of(earlier: Columns, source: Source, origin: Origin) -> Source:
    """A guess may come out otherwise on other rows or in another release, and known documents would then look new."""
    if (source.columns.text, source.columns.id) == (earlier.text, earlier.id):
        return source
    return Source(origin, replace(source.options, text_columns=earlier.text, id_column=earlier.id or ""))


def _keys(headings: Iterable[str]) -> set[str]:
    return set(map(column_key, headings))


def _column_choices(options: ReadOptions) -> ReadOptions:
    """The encoding, the format and the sheet's name may all be new in the next file."""
    return replace(options, encoding=None, format=None, delimiter=None, sheet=None, question=None, question_columns=())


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
