"""A table's rows as records."""

from dataclasses import replace
from typing import Any

from rubricator.core.documents import MAX_NOTE_LENGTH, State
from rubricator.core.errors import Message, Remedy, RubricatorError
from rubricator.core.formats.assigned_columns import AddedColumns, LabelSource, added_among, paths_in
from rubricator.core.formats.cells import DateText, as_text, document_text, split_labels
from rubricator.core.formats.column_choice import ColumnChoice
from rubricator.core.formats.columns import (
    ReadOptions,
    column_key,
    is_own_export,
)
from rubricator.core.formats.record import (
    DISPUTED_COLUMN,
    MAX_DOCUMENT_CHARACTERS,
    META_PREFIX,
    OWN_COLUMNS,
    SUGGESTION_COLUMNS,
    Record,
    Row,
    RowProblem,
    Table,
    Verdict,
    Verdicts,
)
from rubricator.core.formats.source_layout import SourceLayout

_UNSEEN = Verdict(state=State.UNSEEN)


class TableReader:
    def __init__(self, name: str, table: Table, options: ReadOptions) -> None:
        self.name, self.table, self._options = name, table, options
        self._own = is_own_export(table.columns)
        self._assigned = added_among(table.columns)
        added = (*self._assigned.levels, self._assigned.source, self._assigned.confidence) if self._assigned else ()
        headings = [name for name in table.columns if name not in added]
        self.choice = ColumnChoice(name, table, options, headings)
        self.columns, self.labels = self.choice.columns, self.choice.labels
        self._not_kept = {*self.columns.text, *self.columns.labels, self.columns.id, *options.left_out, *added}
        self._not_kept.update(OWN_COLUMNS if self._own else ("machine_labels", DISPUTED_COLUMN) if table.tool else ())
        self._not_kept.update(SUGGESTION_COLUMNS if table.tool and SUGGESTION_COLUMNS[0] in table.columns else ())
        self.source_layout = None if self._own or table.tool else self._layout(headings)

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
        if self._assigned:
            notes.append(
                f"The labels of {self.name} are taken from '{self._assigned.levels[0]}' where it is filled. "
                f"Rows whose '{self._assigned.source}' is machine get machine labels."
            )
        return notes + self.choice.notes + self.labels.notes

    def _layout(self, headings: list[str]) -> SourceLayout:
        table = self.table
        in_file = replace(
            self.columns, labels=tuple(each for each in self.columns.labels if each not in table.added_columns)
        )
        own = tuple(name for name in headings if name not in table.added_columns)
        return SourceLayout(own, in_file, self._options, table.delimiter, table.number_formats)

    def record(self, row: Row | RowProblem) -> Record | RowProblem:
        if isinstance(row, RowProblem):
            return replace(row, file=row.file or self.name)
        try:
            return self._record(row)
        except RubricatorError as error:
            return RowProblem(row.number, str(error), row.file or self.name)

    def _record(self, row: Row) -> Record:
        cells, columns = self._with_plain_keys(row.cells), self.columns
        text = "\n".join(part for name in columns.text if (part := document_text(cells.get(name))).strip())
        if not text:
            raise RubricatorError("no text")
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise RubricatorError(f"a text of over {MAX_DOCUMENT_CHARACTERS:,} characters")
        first, *others = self.labels.verdicts(cells) or [_UNSEEN]
        document_id = (as_text(cells.get(columns.id)).strip() or None) if columns.id else None
        if layout := self.source_layout:
            layout.date_columns.update(name for name, cell in cells.items() if type(cell) is DateText)
        record = Record(
            text,
            document_id,
            first.labels,
            first.state,
            self._meta(cells),
            unknown_labels=first.unknown,
            annotator=first.annotator,
            row=row.number,
            file=row.file or self.name,
            no_labels=first.no,
            colleagues=tuple(others),
            foreign_id=self.table.foreign_ids,
            source_cells=layout.remainder(cells, text, document_id) if layout else {},
        )
        if self._assigned:
            return _with_assigned(record, cells, self._assigned)
        if self._own and columns.labels == ("labels",):
            return _without_disputed(_with_own_columns(record, cells), cells)
        return _without_disputed(record, cells) if self.table.tool else record

    def _with_plain_keys(self, cells: dict[str, Any]) -> dict[str, Any]:
        """A JSONL file may spell a key differently from line to line: `Text` for `text`, `label` for `labels`."""
        missing = self.choice.guessed - cells.keys()
        if not missing:
            return cells
        spellings = {column_key(name).removesuffix("s"): name for name in missing}
        return {spellings.get(column_key(key).removesuffix("s"), key): cell for key, cell in cells.items()}

    def _meta(self, cells: dict[str, Any]) -> dict[str, Any]:
        meta = {
            name: cell for name, cell in cells.items() if name not in self._not_kept and not isinstance(cell, Verdicts)
        }
        nested = cells.get("meta")
        if isinstance(nested, dict) and not nested.keys() & (meta.keys() - {"meta"}):
            meta.pop("meta", None)
            return meta | nested
        if self._own or self.table.tool:
            dropped = self._own and self.table.blank_is_absent
            return {name.removeprefix(META_PREFIX): cell for name, cell in meta.items() if cell != "" or not dropped}
        return meta


def _with_own_columns(record: Record, cells: dict[str, Any]) -> Record:
    state = as_text(cells.get("state")).strip().lower() or State.UNSEEN
    if state not in list(State):
        raise RubricatorError(f"the state '{state[:40]}' is none of {', '.join(State)}")
    if len(note := as_text(cells.get("reviewer_note"))) > MAX_NOTE_LENGTH:
        raise RubricatorError(f"a note of over {MAX_NOTE_LENGTH:,} characters")
    return replace(
        record,
        state=State.REVIEWED if record.labels else State(state),
        machine_labels=split_labels(cells.get("machine_labels")),
        unknown_labels=split_labels(cells.get("unknown_labels")),
        annotator=as_text(cells.get("annotator")).strip() or None,
        flagged=_is_true(cells.get("flagged_for_review")),
        note=note,
        drawn_at_random=_is_true(cells.get("drawn_at_random")),
    )


def _with_assigned(record: Record, cells: dict[str, Any], added: AddedColumns) -> Record:
    """A label with no source was typed in by a person. A mere suggestion is no label."""
    paths = paths_in([cells.get(name) for name in added.levels])
    source = as_text(cells.get(added.source)).strip().lower()
    if source and source not in list(LabelSource):
        raise RubricatorError(f"the label source '{source[:40]}' is none of person, machine and suggestion")
    if source == LabelSource.MACHINE:
        return record if record.labels else replace(record, machine_labels=paths)
    if source == LabelSource.SUGGESTION or not (paths or source == LabelSource.PERSON):
        return record
    return replace(record, labels=paths, state=State.REVIEWED, no_labels=() if source == LabelSource.PARTIAL else None)


def _without_disputed(record: Record, cells: dict[str, Any]) -> Record:
    """They become unknown, and so does a parent that only they implied."""
    disputed = split_labels(cells.get(DISPUTED_COLUMN))
    if not disputed:
        return record
    parents = (path[:depth] for path in record.labels if path in disputed for depth in range(1, len(path)))
    return replace(
        record,
        labels=tuple(path for path in record.labels if path not in disputed),
        unknown_labels=tuple(dict.fromkeys([*record.unknown_labels, *disputed, *parents])),
    )


def _is_true(cell: Any) -> bool:
    return as_text(cell).strip().lower() in ("true", "1", "yes")
