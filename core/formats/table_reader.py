"""A table's rows as records."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from rubricator.core.domain.documents import State
from rubricator.core.formats.assigned_columns import (
    added_by_question,
    added_columns_for,
    added_columns_of,
    indicator_columns,
    with_assigned,
)
from rubricator.core.formats.cells import document_text, split_labels
from rubricator.core.formats.column_choice import ColumnChoice
from rubricator.core.formats.headings import column_key, find_column, listed
from rubricator.core.formats.native import has_own_sentiment, is_own_export, with_own_columns, without_disputed
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import (
    BULK_COLUMN,
    DISPUTED_COLUMN,
    MAX_DOCUMENT_CHARACTERS,
    META_PREFIX,
    OWN_COLUMNS,
    SENTIMENT,
    SUGGESTION_COLUMNS,
    Annotation,
    Annotations,
    Record,
    Row,
    RowKind,
    RowProblem,
    Table,
)
from rubricator.core.formats.row_keeper import RowKeeper
from rubricator.core.formats.stored_cells import stored
from rubricator.core.util.errors import Message, Remedy, RubricatorError

_UNSEEN = Annotation(state=State.UNSEEN)


class TableReader:
    def __init__(self, name: str, table: Table, options: ReadOptions, *, holds_documents: bool = False) -> None:
        self._own = is_own_export(table.columns)
        by_question = {} if self._own else added_by_question(table.columns)
        self.given_back_for = list(by_question)  # the questions' names, if it was given back with several
        if by_question:
            own = by_question.get(self.given_back_for[0] if options.question is None else options.question)
            self.assigned = added_columns_for(table, own) if own else None
            added = tuple(name for each in by_question.values() for name in each)
        else:
            self.assigned = added_columns_of(table, options) if not self._own else None
            added = self.assigned.names if self.assigned else ()
        self._indicators = indicator_columns(table.columns, self.given_back_for) if added else ()
        added += self._indicators
        if added and options.label_columns:
            named = (each for each in options.label_columns if find_column(each, table.columns) not in added)
            options = replace(options, label_columns=tuple(named))
        self.name, self.table, self._options = name, table, options
        headings = [name for name in table.columns if name not in added]
        self.choice = ColumnChoice(name, table, options, headings)
        self.columns, self.labels = self.choice.columns, self.choice.labels
        self._not_kept = {*self.columns.text, *self.columns.labels, self.columns.id, *options.left_out, *added}
        beside_a_tools = ("machine_labels", DISPUTED_COLUMN, BULK_COLUMN)
        self._not_kept.update(OWN_COLUMNS if self._own else beside_a_tools if table.tool else ())
        self._not_kept.update(SUGGESTION_COLUMNS if table.tool and SUGGESTION_COLUMNS[0] in table.columns else ())
        is_persons_own = not (self._own or table.tool or table.has_sure_ids or holds_documents)
        self._keeper = RowKeeper(table, self.columns, options, added) if is_persons_own else None
        self.source_layout = self._keeper.layout if self._keeper else None

    @cached_property
    def has_unsigned_labels(self) -> bool:
        if not self.columns.labels or self._own or self.assigned or self.table.tool or self.table.added_columns:
            return False
        return any(cells.get(name) not in (None, "", []) for cells in self.table.sample for name in self.columns.labels)

    @property
    def guesses(self) -> list[str]:
        """What was not plain from the file, and so should be told to the person."""
        table, options, notes = self.table, self._options, list(self.table.notes)
        if table.encoding and not options.encoding and not table.encoding.lower().startswith("utf"):
            notes.append(
                Message(
                    f"{self.name} is read as {table.encoding}. If letters look wrong, name its encoding.",
                    Remedy.NAME_ENCODING,
                )
            )
        if table.header_row and table.header_row > 1 and options.header_row is None:
            notes.append(f"Row {table.header_row} of {self.name} is its header; those above are left out.")
        if added := self.assigned:
            whose = (
                f"'{added.source}' says whose they are"
                if added.source
                else "No column says whose they are, so they are taken for the model's"
            )
            notes.append(
                f"{self.name} is a table that Rubricator gave back, and its labels come from {listed(added.levels)}. "
                f"{whose}. A label that you changed there becomes your answer, in the project that gave it back."
            )
            if self._indicators:
                notes.append(f"The columns of 1 and 0, such as {listed(self._indicators[:1])}, are not read.")
            if not (added.source or added.confidence):
                said = f"If people gave all the labels in {listed(added.levels)}, say that it holds the labels."
                notes.append(Message(said, Remedy.NAME_LABEL_COLUMN))
        return notes + self.choice.notes + self.labels.notes

    def record(self, row: Row | RowProblem) -> Record | RowProblem:
        if isinstance(row, RowProblem):
            by_place = self._keeper.by_place(row.cells) if self._keeper and isinstance(row.cells, list) else None
            return replace(row, file=row.file or self.name, cells=by_place)
        cells = self._with_plain_keys(row.cells)
        try:
            return self._record(row, cells)
        except RubricatorError as error:
            kept = self._keeper.cells(row, cells) if self._keeper else None
            return RowProblem(row.number, str(error), row.file or self.name, cells=kept)

    def _record(self, row: Row, cells: dict[str, Any]) -> Record | RowProblem:
        columns = self.columns
        parts = [document_text(cells.get(name)) for name in columns.text]
        if not (text := "\n".join(filter(str.strip, parts))):
            return self._blank(row, cells)
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            reason = f"a text of over {MAX_DOCUMENT_CHARACTERS:,} characters"
            return RowProblem(row.number, reason, row.file or self.name)
        first, *others = (columns.labels and self.labels.annotations(cells)) or [_UNSEEN]
        record = Record(
            text,
            self._id(cells),
            first.labels,
            first.state,
            self._meta(cells),
            unknown_labels=first.unknown,
            annotator=first.annotator,
            row=row.number,
            file=row.file or self.name,
            no_labels=first.no,
            colleagues=tuple(others),
            cells=self._keeper.without_text(self._keeper.cells(row, cells), parts) if self._keeper else None,
        )
        if self.assigned:
            assigned = self.assigned.read(cells)
            record.sentiments = self.assigned.read_sentiments(cells, assigned.labels)
            return with_assigned(record, assigned)
        if self.table.by_machine:
            return replace(record.as_machines(), machine_answered=True)
        if self._own and columns.labels == ("labels",):
            return without_disputed(with_own_columns(record, cells), cells)
        if self.table.tool and (in_bulk := split_labels(cells.get(BULK_COLUMN))):
            record.bulk_labels = in_bulk
        return without_disputed(record, cells) if self.table.tool else record

    def _id(self, cells: dict[str, Any]) -> str | None:
        return (document_text(cells.get(self.columns.id)).strip() or None) if self.columns.id else None

    def _blank(self, row: Row, cells: dict[str, Any]) -> RowProblem:
        """A file with no text is no row of a table, and is rejected."""
        name = row.file or self.name
        if self.table.has_sure_ids:
            return RowProblem(row.number, "no text", name)
        if self._keeper:
            kept = self._keeper.cells(row, cells)
        else:
            kept = {key: stored(cell) for key, cell in (self._meta(cells) | {"id": self._id(cells)}).items()}
        has_labels = False
        with suppress(RubricatorError):
            has_labels = any(annotation.labels for annotation in self.labels.annotations(cells))
        return RowProblem(row.number, "no text", name, RowKind.BLANK, kept, has_labels)

    def _with_plain_keys(self, cells: dict[str, Any]) -> dict[str, Any]:
        """A JSONL file may spell a key differently from line to line: `Text` for `text`, `label` for `labels`."""
        missing = self.choice.guessed - cells.keys()
        if not missing:
            return cells
        spellings = {column_key(name).removesuffix("s"): name for name in missing}
        return {spellings.get(column_key(key).removesuffix("s"), key): cell for key, cell in cells.items()}

    def _meta(self, cells: dict[str, Any]) -> dict[str, Any]:
        meta = {
            name: cell
            for name, cell in cells.items()
            if name not in self._not_kept and not isinstance(cell, Annotations)
        }
        if self._own and has_own_sentiment(cells):
            meta.pop(SENTIMENT, None)
        nested = cells.get("meta")
        if isinstance(nested, dict) and not nested.keys() & (meta.keys() - {"meta"}):
            meta.pop("meta", None)
            return meta | nested
        if self._own or self.table.tool:
            dropped = self._own and self.table.blank_is_absent
            return {name.removeprefix(META_PREFIX): cell for name, cell in meta.items() if cell != "" or not dropped}
        return meta
