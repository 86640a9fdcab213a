"""A table's rows as records."""

import re
from dataclasses import replace
from typing import Any

from rubricator.core.documents import MAX_NOTE_LENGTH, State
from rubricator.core.errors import Message, Remedy, RubricatorError
from rubricator.core.formats.assigned_columns import AddedColumns, LabelSource, added_among, paths_in
from rubricator.core.formats.cells import DateText, as_text, document_text, split_labels
from rubricator.core.formats.column_contents import holds_ids
from rubricator.core.formats.columns import (
    ID_HEADING,
    PLAIN_NAMES,
    Layout,
    ReadOptions,
    choose_columns,
    column_key,
    describe_columns,
    is_own_export,
    listed,
    plain_id_column,
    unread_columns,
)
from rubricator.core.formats.label_columns import LabelColumns, likely_flag_columns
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

_RATER = re.compile(r"\b(annotator|rater|coder|worker|labell?er|screener)", re.IGNORECASE)  # then a row is one opinion
_UNSEEN = Verdict(state=State.UNSEEN)


class TableReader:
    def __init__(self, name: str, table: Table, options: ReadOptions) -> None:
        self.name, self.table, self._options = name, table, options
        self._own = is_own_export(table.columns)
        self._assigned = added_among(table.columns)
        added = (*self._assigned.levels, self._assigned.source, self._assigned.confidence) if self._assigned else ()
        headings = [name for name in table.columns if name not in added]
        # A screener who names the notes as the labels means the decisions in them.
        in_notes = {source: name for name, source in table.added_columns.items() if column_key(source) == "notes"}
        named_labels = tuple(in_notes.get(name, name) for name in options.label_columns or ())
        suggested = replace(
            options,
            text_columns=table.text_columns if options.text_columns is None else options.text_columns,
            label_columns=table.label_columns if options.label_columns is None else named_labels,
        )
        # The ids of documents that are files, and those that Rubricator or another tool wrote, need no checking.
        if options.id_column is None and (self._own or table.tool or table.has_sure_ids):
            suggested = replace(suggested, id_column=plain_id_column(headings))
        is_settled = None not in (suggested.text_columns, suggested.label_columns, suggested.id_column)
        self.columns = choose_columns(headings, suggested, name, () if is_settled else table.sample)
        self._maybe_flags: list[str] = []
        if suggested.label_columns is None and self.columns.text and not self.columns.labels:
            others = [each for each in headings if each not in (*self.columns.text, self.columns.id)]
            self._maybe_flags, are_all = likely_flag_columns(table, others)
            if are_all and len(self._maybe_flags) > 1:
                self.columns = replace(self.columns, labels=tuple(self._maybe_flags))
        self.labels = LabelColumns(table, self.columns.labels, options)
        self._headings = [name for name in headings if name not in (*options.left_out, *table.added_columns)]
        self._guessed = {*self.columns.text, *self.columns.labels} - set(suggested.named_columns)
        self._not_kept = {*self.columns.text, *self.columns.labels, self.columns.id, *options.left_out, *added}
        self._not_kept.update(OWN_COLUMNS if self._own else ("machine_labels", DISPUTED_COLUMN) if table.tool else ())
        self._not_kept.update(SUGGESTION_COLUMNS if table.tool and SUGGESTION_COLUMNS[0] in table.columns else ())
        self.source_layout = None if self._own or table.tool else self._layout(headings)

    @property
    def document_column(self) -> str | None:
        """If a document may have a row for each label, the column that tells its rows: the id, or a `ticket_id`."""
        has_whole_answers = self.labels.layout is Layout.FLAGS or self.table.added_columns
        if (
            not (self.source_layout and self.columns.labels)
            or has_whole_answers
            or any(map(_RATER.search, self._headings))
        ):
            return None
        names = filter(ID_HEADING.fullmatch, self._headings if self._options.id_column is None else ())
        found = (name for name in names if holds_ids(name, self.columns.text, self.table.sample))
        return self.columns.id or next(found, None)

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
        return notes + self._column_notes() + self.labels.notes

    def _column_notes(self) -> list[str]:
        table, options, columns = self.table, self._options, self.columns
        if self._own or table.has_sure_ids or options.exact_columns or not columns.text:
            return []
        notes: list[str] = []
        by_content = [name for name in columns.text if column_key(name) not in PLAIN_NAMES]
        if by_content and not (options.text_columns or table.text_columns):
            said = f"{listed(by_content)} seems to hold the text. If not, name the text's column."
            notes.append(Message(said, Remedy.NAME_TEXT_COLUMN))
        if options.id_column is None and (plain := plain_id_column(self._headings)) not in (None, columns.id):
            said = f"'{plain}' does not seem to hold an id for each document, so it is kept as an ordinary column."
            notes.append(Message(said, Remedy.NAME_ID_COLUMN))
        prose, labels = unread_columns(self._headings, columns, table.sample)
        if prose := [name for name in prose if name not in table.added_columns.values()]:
            said = f"The model will not read the prose in {listed(prose)}. To include it, name each column of text."
            notes.append(Message(said, Remedy.NAME_TEXT_COLUMN))
        if len(self._maybe_flags) > 1 and not columns.labels:
            said = f"The columns {listed(self._maybe_flags)} hold only yes and no. If they are labels, name each."
            notes.append(Message(said, Remedy.NAME_LABEL_COLUMN))
        labels = [name for name in labels if name not in (*self._maybe_flags, *table.added_columns.values())]
        if labels and options.label_columns != () and not table.tool and not self._assigned:
            said = f"No labels are read from {listed(labels)}. If labels are there, name their column."
            notes.append(Message(said, Remedy.NAME_LABEL_COLUMN))
        return notes

    def _layout(self, headings: list[str]) -> SourceLayout:
        table = self.table
        in_file = replace(
            self.columns, labels=tuple(each for each in self.columns.labels if each not in table.added_columns)
        )
        own = tuple(name for name in headings if name not in table.added_columns)
        return SourceLayout(own, in_file, self._options, table.delimiter, table.number_formats)

    def require_text(self) -> None:
        if not self.columns.text:
            headless = " If its first row is no header, give 0 as the header row." if self.table.header_row else ""
            raise RubricatorError(
                f"Cannot tell which column of {self.name} holds the text. "
                f"{describe_columns(self.table.columns)}{headless} Name the text's column.",
                remedy=Remedy.NAME_TEXT_COLUMN,
            )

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
        missing = self._guessed - cells.keys()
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
