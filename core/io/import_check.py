"""Reading a file to its end, and checking its rows, before an import stores any."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from itertools import compress, count, filterfalse
from typing import IO

from rubricator.core.domain.deciders import MIXED, LabelSource
from rubricator.core.domain.labels import MAX_LABELS, LabelPath, LabelTree, path_key
from rubricator.core.domain.row_links import RowLinks
from rubricator.core.formats.import_spool import Spool
from rubricator.core.formats.record import Record, RowKind, RowProblem
from rubricator.core.formats.repeated_rows import RepeatedRows
from rubricator.core.formats.source import Part, Source, nothing_usable
from rubricator.core.formats.source_layout import cells_with_text
from rubricator.core.privacy.details import DetailKind
from rubricator.core.store.exported_labels import digest_of_labels
from rubricator.core.store.import_report import ImportReport
from rubricator.core.store.imported_answers import has_answers
from rubricator.core.util.errors import Remedy, RubricatorError
from rubricator.core.util.progress import Progress, Step

_ROWS_A_STEP = 200
_MANY_CORRECTIONS = 3
_SEVERAL_LABELS = "several labels in a single-label project"


@dataclass(frozen=True)
class CheckedPart:
    part: Part
    repeats: RepeatedRows
    spool: Spool | None
    assigned: int  # rows that a table given back says the machine labelled
    as_exported: int  # those whose labels the project has, or has given out
    given: Counter[LabelPath]  # how many rows give each label, if its other labels are a no only by their absence
    left_out: frozenset[int] = frozenset()  # places in the spool

    @property
    def count(self) -> int:
        return self.spool.count - len(self.left_out) if self.spool else 0

    def rows(self) -> Iterator[Record | RowProblem]:
        rows = self.spool.rows() if self.spool else iter(())
        return (row for place, row in enumerate(rows) if place not in self.left_out) if self.left_out else rows

    def without(self, places: Collection[int], report: ImportReport) -> "CheckedPart":
        """Without those of its `rows`, which the report then counts as erased."""
        if not places:
            return self
        in_spool, repeats, gone = filterfalse(self.left_out.__contains__, count()), RepeatedRows(self.part), set()
        for place, (row, spooled) in enumerate(zip(self.rows(), in_spool, strict=False)):
            kind = RowKind.ANSWER if isinstance(row, Record) else row.kind
            if place in places:
                gone.add(spooled)
                report.erased += kind is not RowKind.EMPTY
                report.blank -= kind is RowKind.BLANK
            elif isinstance(row, Record):
                repeats.see(row)
        return replace(self, repeats=repeats, left_out=self.left_out | gone)

    def to_store(
        self, report: ImportReport, single_label: bool, annotator: str, progress: Progress
    ) -> Iterator[Record | RowProblem]:
        """Every row. Where joining gives a document too many labels, all its rows are rejected."""
        refused: set[int] = set()
        for done, row in enumerate(self.repeats.joined(self.rows)):
            if not done % _ROWS_A_STEP:
                progress(Step(f"Importing {self.part.name}", done, self.count))
            if isinstance(row, Record):
                row.annotator = annotator or row.annotator
                if row.shared_as in refused or (row.shared_as and fit_to_project(row, single_label) is not row):
                    refused.add(row.shared_as)
                    report.rejected.append(RowProblem(row.row, _SEVERAL_LABELS, row.file))
                    row = _rejected(row)
                else:
                    report.joined += row.is_further_row
            yield row


def check_source(
    source: Source,
    report: ImportReport,
    single_label: bool,
    progress: Progress,
    spool_file: IO[bytes] | None,
    may_be_blank: bool = False,
    exported: Collection[int] = (),
    tree: LabelTree | None = None,
    *,
    with_answers: bool = True,
) -> tuple[list[LabelPath], list[CheckedPart]]:
    labels, checked = dict.fromkeys(source.header_labels), list[CheckedPart]()
    rejected_before, first_blank = len(report.rejected), None
    for part in source.parts(progress, "Checking"):
        repeats, spool = RepeatedRows(part), Spool(spool_file) if spool_file else None
        assigned, as_exported, given = 0, 0, Counter[LabelPath]()
        for found in part.records if with_answers else map(_unanswered, part.records):
            if isinstance(row := fit_to_project(found, single_label), Record):
                repeats.see(row)
                if row.labels and row.no_labels is None:
                    given.update(row.labels)
                # Labels that this project gave out are in it, though they may have been renamed since.
                is_ours = bool(row.assigned and exported and digest_of_labels(row.assigned.labels) in exported)
                if row.assigned and row.assigned.source in (LabelSource.MACHINE, *MIXED):
                    is_known = is_ours or (tree is not None and _are_leaves(row.assigned.labels, tree))
                    assigned, as_exported = assigned + 1, as_exported + is_known
                labels.update(dict.fromkeys(row.assigned.own_labels if row.assigned else ()))
                if has_answers(row) and not (is_ours and row.assigned and row.assigned.source):
                    labels.update(dict.fromkeys(row.every_label))
                    _refuse_too_many(labels, source)
            elif row.kind is RowKind.BLANK:
                report.blank += 1
                report.blank_with_labels += row.has_labels
                first_blank = first_blank or row
            elif row.kind is RowKind.REJECTED:
                report.rejected.append(replace(row, cells=None))
            if spool and (isinstance(row, Record) or row.cells is not None):
                spool.add(row)
        if spool:
            spool.flush()
        checked.append(CheckedPart(part, repeats, spool, assigned, as_exported, given))
    if not any(each.repeats.documents for each in checked):
        first = next(iter(report.rejected[rejected_before:]), None if may_be_blank else first_blank)
        if first:
            raise nothing_usable(first)
    return list(labels), checked


def _unanswered(row: Record | RowProblem) -> Record | RowProblem:
    if isinstance(row, RowProblem):
        return row
    return Record(row.text, row.id, meta=row.meta, row=row.row, file=row.file, cells=row.cells)


def _are_leaves(paths: Sequence[LabelPath], tree: LabelTree) -> bool:
    return bool(paths) and all((label := tree.find(path)) and tree.is_leaf(label.id) for path in paths)


def _refuse_too_many(labels: Sized, source: Source) -> None:
    if len(labels) > MAX_LABELS:
        raise RubricatorError(
            f"{source.name} has over {MAX_LABELS:,} different labels, the most a project may have. "
            "Check which column holds them.",
            remedy=Remedy.NAME_LABEL_COLUMN,
        )


def _rejected(record: Record) -> RowProblem:
    kept = None if record.cells is None else cells_with_text(record.cells, record.text)
    return RowProblem(record.row, _SEVERAL_LABELS, record.file, cells=kept)


def fit_to_project(row: Record | RowProblem, single_label: bool) -> Record | RowProblem:
    """Rejects a row whose labels a single-label project cannot hold. A label with its ancestors counts as one."""
    if single_label and isinstance(row, Record):
        assigned = row.assigned.labels if row.assigned else row.machine_labels
        said = (assigned, *(annotation.labels for annotation in row.annotations))
        for labels in (each for each in said if len(each) > 1):
            deepest = path_key(max(labels, key=len))
            if any(path_key(path) != deepest[: len(path)] for path in labels):
                return _rejected(row)
    return row


def refuse_misread(checked: CheckedPart, links: RowLinks, has_exported: bool) -> None:
    """If the wrong column were taken for ours, every machine label would pass for a person's correction."""
    changed = checked.assigned - checked.as_exported
    is_ours = has_exported and 2 * (links.earlier != 0).sum() > checked.count
    if is_ours and changed >= _MANY_CORRECTIONS and changed > checked.as_exported:
        raise RubricatorError(
            f"{changed:,} of the {checked.assigned:,} machine-labelled rows of {checked.part.name} have none of "
            "this project's labels, so the wrong column may have been read. Nothing was imported. Name the column "
            "that holds the labels. If you did answer those rows, change their source to person.",
            remedy=Remedy.NAME_LABEL_COLUMN,
        )


def refuse_masked(checked: CheckedPart, links: RowLinks) -> None:
    """A masked export would pass for a corrected copy, and its placeholders would replace the texts and the cells."""
    for row in compress(checked.rows(), links.may_differ) if links.may_differ.any() else ():
        if isinstance(row, Record) and any(kind in f"{row.text}{row.meta}" for kind in DetailKind):
            raise RubricatorError(
                f"{checked.part.name} is a masked export of this project, and would overwrite its texts. "
                "Nothing was imported. To get corrections back, send an export that is not masked."
            )
