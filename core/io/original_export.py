"""Giving a person's table back: every row with its own cells as they were, followed by its label."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from rubricator.core.domain.deciders import (
    BY_PEOPLE,
    MIXED,
    LabelSource,
    Status,
    best_guess,
    open_labels,
    status_of,
    with_machine,
)
from rubricator.core.domain.documents import Document
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.erasure.written_files import WrittenKind
from rubricator.core.formats.assigned_columns import (
    CONFIDENCE,
    DOCUMENTS_SHEET,
    FROM_MACHINE,
    NON_ANSWER,
    SENTIMENT_HEADINGS,
    SOURCE,
    heading_in,
    indicator_columns,
    level_cells,
    level_headings,
)
from rubricator.core.formats.cells import join_labels
from rubricator.core.formats.grid import distinct
from rubricator.core.formats.headings import column_key
from rubricator.core.formats.plain_table import save_table, table_format
from rubricator.core.formats.read_options import Columns, ReadOptions
from rubricator.core.formats.sentiment_cells import join_sentiments
from rubricator.core.formats.source_layout import SourceLayout
from rubricator.core.formats.stored_cells import as_written, for_writing, stored, with_text
from rubricator.core.io.exported_sentiments import stated_sentiments
from rubricator.core.io.indicators import Indicators, counts_sheet
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.project import Project
from rubricator.core.redaction.masked_cells import CellMasker
from rubricator.core.redaction.masking import masker_for
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.store.exported_labels import ExportedLabels, digest_of_labels, digest_of_sentiment, note_exported
from rubricator.core.store.id_arrays import Ids
from rubricator.core.store.sentiments import LabelSentiment
from rubricator.core.store.source_rows import SourceRow
from rubricator.core.util.progress import Progress, Step, silent

_NO_TABLE = SourceLayout(("id", "text"), Columns(("text",), (), "id"), ReadOptions(), ("id", "text"))
# A number that prints as it was written. 007 and 1.10 would not, and 1.125 may have a thousands point.
_PLAIN_NUMBER = re.compile(r"0|-?[1-9]\d{0,13}|-?(?:0|[1-9]\d{0,8})\.\d?[1-9]")
_PAGE = 500
_TEXT_WIDTH, _LABEL_WIDTH, _LEAST_WIDTH = 70, 34, 18
_MEASURED_ROWS = 500

Cells = dict[str, Any]


def export_original(
    project: Project,
    target: Path,
    format_name: str | None = None,
    *,
    predictions: bool = False,
    progress: Progress = silent,
    document_ids: Sequence[int] | None = None,
    masked: bool = False,
    wide: bool = False,
) -> int:
    """Every row, or the rows of those documents. Returns how many documents they have in this question.

    Each question adds its own columns. With `predictions`, suggestions fill the gaps. With `wide`, each label has a
    column of 1 and 0, and a workbook has a sheet that counts them.
    """
    format_name = table_format(target, format_name)
    refuse_protected(project, target)
    row_ids, questions = project.rows.ids(document_ids), project.each_question()
    if predictions:
        for each in [one for one in questions if one.models.active()] or [project]:  # which then says that it has none
            chosen = None if document_ids is None else list(each.rows.documents(row_ids.tolist()).values())
            score_backlog(each, progress, chosen)
    table = _OwnTable(project, row_ids, progress)
    masker = CellMasker(questions[0], masker_for(questions[0], progress)) if masked else None
    added = [_AddedColumns(each, each.tree(), predictions, wide) for each in questions]
    headings = [
        heading_in(question.questions.current().name, heading) if len(questions) > 1 else heading
        for question, columns in zip(questions, added, strict=True)
        for heading in columns.headings
    ]
    numbers = table.number_columns if format_name in ("excel", "parquet") else set()
    names, texts = list(table.headings), {each.columns.text[0] for each in table.layouts if len(each.columns.text) == 1}

    def rows() -> Iterator[list[Any]]:
        own = list(table.headings.values())
        yield [*map(for_writing, own), *distinct([*map(as_written, own), *headings])[len(own) :]]
        for page in table.pages("Exporting"):
            documents = [each.documents_of(page) for each in added]
            labels = [each.cells_by_row(own) for each, own in zip(added, documents, strict=True)]
            for row in page:
                document = documents[0].get(row.id)
                cells = table.cells(row, document)
                if table.is_from_csv(row):
                    cells |= {name: _number(cell) for name in numbers if isinstance(cell := cells.get(name), str)}
                if format_name not in ("json", "jsonl"):  # a chat's message in pieces is given as its text
                    cells |= {name: document.text for name in texts if document and isinstance(cells.get(name), list)}
                if masker:
                    cells = table.masked(row, cells, masker)
                yield [*(for_writing(cells.get(name)) for name in names), *chain(*(each[row.id] for each in labels))]

    first = table.layouts[0]
    prose = {*first.columns.text, *(name for name in names if column_key(name) in table.further_texts)}
    written = rows()
    top = list(islice(written, 1 + _MEASURED_ROWS))  # the headings come first
    widths = {
        place: _TEXT_WIDTH if name in prose else _width_of(row[place] for row in top[1:])
        for place, name in enumerate(names)
    }
    narrow = set(
        indicator_columns(headings, [each.questions.current().name for each in questions] * (len(questions) > 1))
    )
    widths |= {at: _LEAST_WIDTH if name in narrow else _LABEL_WIDTH for at, name in enumerate(headings, len(names))}
    indicators = {
        one.questions.current().name: each.indicators
        for one, each in zip(questions, added, strict=True)
        if each.indicators
    }
    save_table(
        target,
        chain(top, written),
        format_name,
        title=DOCUMENTS_SHEET,
        delimiter=";" if first.delimiter == ";" else ",",
        widths=widths,
        further_sheets=[counts_sheet(indicators)] * wide,
        arrow_schemas=[each.arrow_schema for each in table.layouts if each.arrow_schema and not masked],
    )
    project.note_written(target, WrittenKind.MASKED_EXPORT if masked else WrittenKind.EXPORT)
    return project.documents.counts().documents if document_ids is None else len(project.documents.states(document_ids))


class _AddedColumns:
    def __init__(self, project: Project, tree: LabelTree, predictions: bool, wide: bool) -> None:
        self._project, self._tree, self._predictions = project, tree, predictions
        self._single_label, self._shown = project.single_label, list[ExportedLabels]()
        self._depth = max((len(tree.names(label.id)) for label in tree), default=1)
        self._is_mixed = bool(project.documents.counts().of(*MIXED))
        self._has_sentiments = project.has_sentiment or project.sentiments.any()
        self._sentiments: dict[int, dict[int, LabelSentiment]] = {}
        self.headings = [*level_headings(self._depth), SOURCE, CONFIDENCE, *[FROM_MACHINE] * self._is_mixed]
        self.headings += SENTIMENT_HEADINGS * self._has_sentiments
        self.indicators = Indicators(tree) if wide else None
        self.headings += self.indicators.headings if self.indicators else ()

    def documents_of(self, rows: Sequence[SourceRow]) -> dict[int, Document | None]:
        ids = self._project.rows.documents([row.id for row in rows])
        found = {each.id: each for each in self._project.documents.many(list({*ids.values()}), deleted_too=True)}
        return {row.id: found.get(ids.get(row.id, 0)) for row in rows}

    def cells_by_row(self, documents: Mapping[int, Document | None]) -> dict[int, list[Any]]:
        """It notes what they show."""
        ids = [each.id for each in documents.values() if each]
        suggestions = self._project.models.suggestions(ids)
        self._sentiments = self._project.sentiments.of_documents(ids) if self._has_sentiments else {}
        made = {row: self.cells(each, suggestions.get(each.id) if each else None) for row, each in documents.items()}
        self.note_shown()
        return made

    def cells(self, document: Document | None, suggestion: Suggestion | None) -> list[Any]:
        if document is None:
            return [None] * len(self.headings)
        if document.is_set_aside:
            return [NON_ANSWER if heading == SOURCE else None for heading in self.headings]
        tree, review = self._tree, document.review
        status = status_of(review, document.machine, tree, self._single_label)
        source, guessed = status.source, document.machine_labels if Status.MACHINE in status else frozenset()
        may_suggest = self._predictions and Status.OPEN in status and not (document.labels or guessed)
        if may_suggest and suggestion and (guessed := best_guess(suggestion, review, tree, self._single_label)):
            source = LabelSource.SUGGESTION
        if source is None:
            return [None] * len(self.headings)
        paths = list(map(tree.names, tree.most_specific(document.labels | guessed)))
        self._shown.append(ExportedLabels(document.id, digest_of_labels(paths), source in BY_PEOPLE, tree.newest_id))
        scores = [suggestion.scores.get(each) for each in guessed] if suggestion else []
        confidence = round(min(filter(None, scores)), 4) if scores and all(scores) else None
        from_machine = join_labels(sorted(map(tree.names, guessed))) if source is not LabelSource.SUGGESTION else None
        cells: list[Any] = [
            *level_cells(paths, self._depth),
            source.value,
            confidence,
            *[from_machine or None] * self._is_mixed,
        ]
        cells += self._sentiment_cells(document.id, document.labels | guessed) if self._has_sentiments else []
        if self.indicators:
            decided = with_machine(review, document.machine if Status.MACHINE in status else None)
            unknown = (
                frozenset() if source is LabelSource.SUGGESTION else open_labels(decided, tree, self._single_label)
            )
            cells += self.indicators.cells(document.labels, guessed, unknown)
        return cells

    def _sentiment_cells(self, document_id: int, labels: frozenset[int]) -> list[Any]:
        """People's, and the machine's. With one label a document, the word stands alone, for filters and pivots."""
        stated, cells = stated_sentiments(self._sentiments.get(document_id, {}), labels, self._tree), []
        for said, by_people in ((stated.given, True), (stated.by_machine, False)):
            digests = (digest_of_sentiment(path, sentiment, by_people) for path, sentiment in said.items())
            self._shown += (ExportedLabels(document_id, each, by_people, self._tree.newest_id) for each in digests)
            cells.append(("".join(said.values()) if self._single_label else join_sentiments(said)) or None)
        return cells

    def note_shown(self) -> None:
        with self._project.database.write() as connection:
            note_exported(connection, self._shown)
        self._shown.clear()


class _OwnTable:
    """The columns of every file that brought these rows. Headings that differ only in case are one."""

    def __init__(self, project: Project, row_ids: Ids, progress: Progress) -> None:
        self._project, self._ids, self._progress = project, row_ids, progress
        self._layout = cache(lambda import_id: project.imports.layout(import_id) or _NO_TABLE)
        self._spellings: dict[str, str] = {}
        self._name = cache(self._first_spelling)
        self.layouts: list[SourceLayout] = []
        self.headings: Cells = {}  # by each column's name, the header's cell
        self.number_columns: set[str] = set()  # of CSV files, which have no types
        self.further_texts = {column_key(name) for each in project.questions.all() for name in each.columns}
        self._survey()

    def pages(self, stage: str) -> Iterator[list[SourceRow]]:
        for done in range(0, len(self._ids), _PAGE):
            self._progress(Step(stage, done, len(self._ids)))
            yield self._project.rows.many(self._ids[done : done + _PAGE])

    def cells(self, row: SourceRow, document: Document | None) -> Cells:
        cells = self._layout(row.layout_id).named(row.cells or {})
        if row.cells is None and document:
            cells = {"id": document.external_id, "text": document.text}
            cells |= {f"meta.{name}" if name in cells else name: stored(cell) for name, cell in document.meta.items()}
        text = document.text if document else ""
        return {self._name(row.layout_id, name): with_text(cell, text) for name, cell in cells.items()}

    def masked(self, row: SourceRow, cells: Cells, masker: CellMasker) -> Cells:
        columns = self._layout(row.layout_id).columns
        texts, labels = ({self._name(row.layout_id, name) for name in each} for each in (columns.text, columns.labels))
        texts |= {name for name in cells if column_key(name) in self.further_texts}
        values = {name: cell["value"] if type(cell) is dict else cell for name, cell in cells.items()}

        def mask(name: str, value: Any) -> Any:
            if columns.id and name == self._name(row.layout_id, columns.id):
                own_id = as_written(cells[name]).strip()
                return value if not own_id or masker.mask_id(own_id) == own_id else masker.mask_id(own_id)
            if name in texts and isinstance(value, str):
                return masker.text(value, values)
            is_typed = type(cells[name]) is dict and "type" in cells[name] and not masker.masks_whole(name)
            return value if name in labels or is_typed else masker.cell(name, value, values)

        return {
            name: cells[name] if (made := mask(name, value)) == value else stored(made)
            for name, value in values.items()
        }

    def is_from_csv(self, row: SourceRow) -> bool:
        return bool(self._layout(row.layout_id).delimiter)

    def _survey(self) -> None:
        """A row may have columns that its header lacks: further cells, or those that a later file added."""
        used: dict[int, SourceLayout] = {}
        further: Cells = {}
        texts: set[str] = set()
        for page in self.pages("Reading your columns"):
            bare = [row.document_id or 0 for row in page if row.cells is None]
            documents = {each.id: each for each in self._project.documents.many(bare, deleted_too=True)}
            for row in page:
                layout = used[row.layout_id] = self._layout(row.layout_id)
                cells = self.cells(row, documents.get(row.document_id or 0))
                further |= {name: name for name, cell in cells.items() if cell not in (None, "") or row.cells is None}
                for name in (cells.keys() - texts) if layout.delimiter else ():
                    if isinstance(cell := cells[name], str) and cell:
                        (self.number_columns if _PLAIN_NUMBER.fullmatch(cell) else texts).add(name)
        for layout_id, layout in sorted(used.items()) or [(0, _NO_TABLE)]:
            self.layouts.append(layout)
            texts.update(self._name(layout_id, name) for name in layout.columns.text if used)
            for name, written in zip(layout.headings, layout.written_headings, strict=True):
                if name not in layout.options.left_out:
                    self.headings.setdefault(self._name(layout_id, name) if used else name, written)
        self.headings |= {name: name for name in further if name not in self.headings}
        self.number_columns -= texts

    def _first_spelling(self, layout_id: int, name: str) -> str:
        earlier = self._spellings.setdefault(column_key(name), name)
        return name if earlier in self._layout(layout_id).headings else earlier


def _number(written: str) -> float | None:
    return None if not written else float(written) if "." in written else int(written)


def _width_of(cells: Iterable[object]) -> int:
    longest = max((len(each) for each in cells if isinstance(each, str)), default=0)
    return min(max(_LEAST_WIDTH, longest + 2), _LABEL_WIDTH)
