"""The one importer: any supported file as records."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from rubricator.core.documents import State
from rubricator.core.errors import RubricatorError
from rubricator.core.formats import format_of
from rubricator.core.formats.cells import as_text, split_labels
from rubricator.core.formats.columns import (
    PLAIN_NAMES,
    ReadOptions,
    choose_columns,
    column_key,
    describe_columns,
    is_own_export,
)
from rubricator.core.formats.record import META_PREFIX, OWN_COLUMNS, Record, Row, RowProblem
from rubricator.core.formats.text_file import TextFile
from rubricator.core.progress import Progress, Step, silent

MAX_DOCUMENT_CHARACTERS = 5_000_000
_ROWS_A_STEP = 200


class Source:
    def __init__(self, path: Path, options: ReadOptions | None = None) -> None:
        self.path = path
        self.options = options = options or ReadOptions()
        self._file = TextFile(path, options.encoding)
        self.encoding = self._file.encoding
        self.table = format_of(path).read(self._file, [*options.named_columns, *PLAIN_NAMES])
        self.columns = choose_columns(self.table.columns, options, path.name)
        if {"_input_hash", "answer"} <= set(self.table.columns):
            # Its `label` is a question, so reading it as a decision would turn every no into a yes.
            raise RubricatorError(f"{path.name} is a Prodigy export, which this version cannot read.")
        self._own = is_own_export(self.table.columns)

    @property
    def guesses(self) -> list[str]:
        """What was not plain from the file, and so should be told to the person."""
        notes = []
        if not self.options.encoding and not self.encoding.lower().startswith("utf"):
            notes.append(f"{self.path.name} is read as {self.encoding}. If letters look wrong, name its encoding.")
        if not self.options.text_columns and any(column_key(name) not in PLAIN_NAMES for name in self.columns.text):
            notes.append(f"The text is taken from '{self.columns.text[0]}', the only other column of {self.path.name}.")
        if self.table.header_row > 1:
            notes.append(f"Row {self.table.header_row} of {self.path.name} is its header; those above are left out.")
        return notes

    def with_columns(self, options: ReadOptions) -> "Source":
        """The same table under another choice of columns, without reading the file again."""
        other = copy.copy(self)
        other.options, other.columns = options, choose_columns(self.table.columns, options, self.path.name)
        return other

    def records(self, progress: Progress = silent, stage: str = "Reading") -> Iterator[Record | RowProblem]:
        """Reads the file from its start. A bad row comes as a problem; a file that cannot be read raises."""
        if not self.columns.text:
            raise RubricatorError(
                f"Cannot tell which column of {self.path.name} holds the text. "
                f"{describe_columns(self.table.columns)} Name it with --text."
            )
        count = 0
        for count, row in enumerate(self.table.rows(), 1):
            if count % _ROWS_A_STEP == 1:
                progress(Step(f"{stage} {self.path.name}", self._file.position, self._file.size, unit="B"))
            yield replace(row, file=self.path.name) if isinstance(row, RowProblem) else self.record(row)
        if not count:
            raise RubricatorError(f"{self.path.name} has headings but no rows.")

    def record(self, row: Row) -> Record | RowProblem:
        try:
            return self._record(row)
        except RubricatorError as error:
            return RowProblem(row.number, str(error), self.path.name)

    def _record(self, row: Row) -> Record:
        cells, columns = self._with_plain_keys(row.cells), self.columns
        text = "\n".join(part for name in columns.text if (part := as_text(cells.get(name))).strip())
        if not text:
            raise RubricatorError("no text")
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise RubricatorError(f"a text of over {MAX_DOCUMENT_CHARACTERS:,} characters")
        separator = self.options.label_separator
        labels = tuple(
            dict.fromkeys(path for name in columns.labels for path in split_labels(cells.get(name), separator))
        )
        record = Record(
            text,
            (as_text(cells.get(columns.id)).strip() or None) if columns.id else None,
            labels,
            State.REVIEWED if labels else State.UNSEEN,
            self._meta(cells),
            row=row.number,
            file=self.path.name,
        )
        return self._with_own_columns(record, cells) if self._own and columns.labels == ("labels",) else record

    def _with_plain_keys(self, cells: dict[str, Any]) -> dict[str, Any]:
        """A JSONL file may spell a key differently from line to line: `Text` for `text`, `label` for `labels`."""
        guessed = {*self.columns.text, *self.columns.labels} - set(self.options.named_columns)
        missing = guessed - cells.keys()
        if not missing:
            return cells
        spellings = {column_key(name).removesuffix("s"): name for name in missing}
        return {spellings.get(column_key(key).removesuffix("s"), key): cell for key, cell in cells.items()}

    def _meta(self, cells: dict[str, Any]) -> dict[str, Any]:
        used = {*self.columns.text, *self.columns.labels, self.columns.id, *self.options.left_out}
        used.update(OWN_COLUMNS if self._own else ())
        meta = {name: cell for name, cell in cells.items() if name not in used}
        nested = cells.get("meta")
        if isinstance(nested, dict) and not nested.keys() & (meta.keys() - {"meta"}):
            meta.pop("meta", None)
            return meta | nested
        if self._own:
            return {name.removeprefix(META_PREFIX): cell for name, cell in meta.items() if cell != ""}
        return meta

    def _with_own_columns(self, record: Record, cells: dict[str, Any]) -> Record:
        state = as_text(cells.get("state")).strip().lower() or State.UNSEEN
        if state not in list(State):
            raise RubricatorError(f"the state '{state[:40]}' is none of {', '.join(State)}")
        return replace(
            record,
            state=State.REVIEWED if record.labels else State(state),
            machine_labels=split_labels(cells.get("machine_labels")),
            unknown_labels=split_labels(cells.get("unknown_labels")),
            annotator=as_text(cells.get("annotator")).strip() or None,
            flagged=_is_true(cells.get("flagged_for_review")),
            note=as_text(cells.get("reviewer_note")),
            drawn_at_random=_is_true(cells.get("drawn_at_random")),
        )


def _is_true(cell: Any) -> bool:
    return as_text(cell).strip().lower() in ("true", "1", "yes")


def usable_records(rows: Iterable[Record | RowProblem], rejected: list[RowProblem]) -> Iterator[Record]:
    """Passes one file's records on and adds its problems to `rejected`. A file of nothing but problems is an error."""
    usable = False
    earlier = len(rejected)
    for row in rows:
        if isinstance(row, RowProblem):
            rejected.append(row)
        else:
            usable = True
            yield row
    if not usable:
        first = rejected[earlier]
        raise RubricatorError(f"No row of {first.file} can be used. Row {first.row}: {first.reason.rstrip('.')}.")
