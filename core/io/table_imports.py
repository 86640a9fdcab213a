"""Storing an import's tables: their rows, and the first question's documents and labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from rubricator.core.domain.labels import LabelPath, LabelTree
from rubricator.core.domain.row_links import RowLinks, TreatAs
from rubricator.core.erasure.written_files import WrittenKind, written_files
from rubricator.core.formats.later_labels import first_uses
from rubricator.core.formats.record import Record, RowProblem
from rubricator.core.io.import_check import CheckedPart, refuse_masked, refuse_misread
from rubricator.core.linkage.erased_rows import ErasedInFile
from rubricator.core.linkage.linking import Linker
from rubricator.core.project import Project
from rubricator.core.store.erased_keys import ErasedKeys
from rubricator.core.store.import_edits import FileImport
from rubricator.core.store.import_report import ImportReport
from rubricator.core.store.imported_answers import ImportedAnswers
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_edits import ensure_labels
from rubricator.core.store.rows import read_tree
from rubricator.core.util.progress import Progress

SMALL_BATCH, LARGE_BATCH = 1000, 10_000  # rows
_CHARACTERS_A_ROW = 2000  # a batch of longer texts has fewer rows


class TableImports:
    def __init__(
        self,
        project: Project,
        edit: Edit,
        report: ImportReport,
        said: TreatAs | None,
        progress: Progress,
        has_exported: bool,
    ) -> None:
        self._project, self._edit, self._report, self._said, self._progress = project, edit, report, said, progress
        self._linker, self._has_exported = Linker(project, said, progress), has_exported
        with project.database.read() as connection:
            self._erased = ErasedKeys.read(connection)
        self._has_masked_export = any(each.kind == WrittenKind.MASKED_EXPORT for each in written_files(project.folder))

    def expect(
        self, checked: Sequence[CheckedPart], wanted: Mapping[LabelPath, str], given: Mapping[LabelPath, str]
    ) -> None:
        """A label is added with the first table that uses it, unless it is among those `given` with the import."""
        self._wanted, self._tree = wanted, self._project.tree()
        later = first_uses([each.given for each in checked])
        self._later = {path: at for path, at in later.items() if not (self._tree.find(path) or path in given)}
        self._report.later_labels = {path: checked[at].part.name for path, at in self._later.items()}

    def store(
        self, place: int, whole: CheckedPart, named: str, machine: bool, largest_batch: int
    ) -> tuple[CheckedPart, FileImport]:
        """Returns the table without its erased rows, and what wrote it."""
        project, edit, report, progress = self._project, self._edit, self._report, self._progress
        each, links = _linked(project, whole, self._linker, self._erased, report, self._said, progress)
        refuse_misread(each, links, self._has_exported)
        if not self._said and self._has_masked_export:
            refuse_masked(each, links)
        if not place or place in self._later.values():  # not before a question about the first file
            due = {path: text for path, text in self._wanted.items() if self._later.get(path, 0) <= place}
            self._tree = add_labels(project, edit, due, report)
        single_label = project.single_label
        answers = ImportedAnswers(
            edit,
            self._tree,
            report.conflicts,
            named or project.annotator,
            single_label=single_label,
            by_machine=machine or each.part.by_machine,
        )
        writer = FileImport(edit, each.part, links, answers, report, project.imports.layout)
        for batch in _batches(each.to_store(report, single_label, named, progress), largest_batch):
            with project.database.write() as connection:
                writer.write(connection, batch)
        with project.database.write() as connection:
            writer.finish(connection)
        return each, writer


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
    further = [each.columns for each in project.questions.all() if each.columns]
    found = ErasedInFile.find(erased, checked.part, checked.rows(), checked.count, further, progress)
    checked = checked.without(found.proved, report)
    links = linker.link(checked.part, checked.rows, checked.count)
    places = found.unproved(links, project.imports.with_rows(), is_said_new=said is TreatAs.NEW)
    if len(places) + len(found.empty) == checked.count:
        places |= found.empty
    return checked.without(places, report), links.without(places)


def add_labels(project: Project, edit: Edit, wanted: Mapping[LabelPath, str], report: ImportReport) -> LabelTree:
    with project.database.write() as connection:
        known, tree = len(read_tree(connection)), ensure_labels(connection, edit, wanted)
    report.new_labels += len(tree) - known
    return tree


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
