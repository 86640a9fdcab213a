"""The one importer: any supported file, folder or archive as records."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import Any

from rubricator.core.formats import READERS
from rubricator.core.formats.folder import (
    Member,
    documents_table,
    files_in_archive,
    files_in_folder,
    guarded,
    holds_documents,
)
from rubricator.core.formats.format_detection import detect_format, is_table_in_text
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import Record, Row, RowKind, RowProblem
from rubricator.core.formats.source_layout import SourceLayout
from rubricator.core.formats.table_reader import TableReader
from rubricator.core.formats.text_headings import asks
from rubricator.core.formats.tools import adapted, doccano
from rubricator.core.util.errors import Remedy, RubricatorError
from rubricator.core.util.progress import Progress, Step, silent

_ROWS_A_STEP = 200
_FEW_FILES = 20
Records = Iterator[Record | RowProblem]


@dataclass(frozen=True)
class Selection:
    """Several document files, read as one table."""

    paths: tuple[Path, ...]

    @property
    def name(self) -> str:
        return f"{self.paths[0].name} and {len(self.paths) - 1:,} more"

    @classmethod
    def grouped(cls, paths: Sequence[Path]) -> list["Path | Selection"]:
        """Tables, folders and archives stay alone."""
        endings = {suffix for reader in READERS.values() if reader.holds_documents for suffix in reader.suffixes}
        documents = tuple(path for path in paths if path.suffix.lower() in endings and not path.is_dir())
        return (
            [*(path for path in paths if path not in documents), cls(documents)] if len(documents) > 1 else list(paths)
        )


Origin = Path | Selection | InputFile


@dataclass
class Part:
    """One table's records. One of several tables is opened, and has its layout, only once they are being read."""

    name: str
    records: Records
    layout: SourceLayout | None = None
    document_columns: tuple[str, ...] = ()  # see `ColumnChoice`
    has_own_ids: bool = False  # and not the numbers that another tool gave the rows
    by_machine: bool = False

    def describe(self, reader: TableReader) -> None:
        self.layout, self.document_columns = reader.source_layout, reader.choice.document_columns
        self.by_machine = reader.table.by_machine
        self.has_own_ids = bool(reader.columns.id) and not reader.table.foreign_ids


class Source:
    """Its `table` and `columns` are those of the first table in it, if it holds several."""

    def __init__(self, path: Origin, options: ReadOptions | None = None) -> None:
        self.name = path.name.encode(errors="replace").decode() or str(path)
        self.options = options = options or ReadOptions()
        self.format = ""  # of a single file
        members = _members(path)
        alone = len(members) == 1 and not (isinstance(path, Path) and path.is_dir() and holds_documents(members[0]))
        few = len(members) <= _FEW_FILES
        tables = [
            each
            for each in members
            if isinstance(each, InputFile)
            and (alone or not holds_documents(each) or (few and is_table_in_text(each, options)))
        ]
        self._parts: list[tuple[InputFile | None, Callable[[], TableReader]]] = [
            (file, partial(self._open, file)) for file in tables
        ]
        if documents := [
            each for each in members if not alone and holds_documents(each) and (not few or each not in tables)
        ]:
            self._parts.append((None, lambda: TableReader(self.name, documents_table(documents, options), options)))
        self._first = self._first_readable()
        self.table, self.columns = self._first.table, self._first.columns
        self.layout = self._first.labels.layout
        self.source_layout = self._first.source_layout if self.format else None  # of a single table
        self._origin, self._members = path, members
        self.header_labels = self._first.labels.all_labels()

    @property
    def is_given_back(self) -> bool:
        return self._first.assigned is not None or bool(self.given_back_for)

    @property
    def given_back_for(self) -> list[str]:
        """The names of the questions whose labels it has, if it was given back by a project with several."""
        return self._first.given_back_for

    @property
    def open_answers(self) -> list[str]:
        """The columns that hold people's own words, whether they are read or not."""
        return self._first.choice.open_answers

    @property
    def question_columns(self) -> tuple[str, ...]:
        """Those of its options, as its table spells them."""
        return self._first.choice.question_columns

    @property
    def seems_a_survey(self) -> bool:
        """It has several columns of open answers, and either none is plainly the text, or several are asked."""
        answers = self.open_answers
        return len(answers) > 1 and (not self.columns.text or sum(map(asks, answers)) > 1)

    def with_separate_questions(self) -> "Source":
        """With a question for each text column that was named, or else for each column of open answers."""
        named = self.columns.text if self.options.text_columns else ()
        first, *others = named if len(named) > 1 else dict.fromkeys([*named, *self.open_answers]) or [""]
        if not others:
            raise RubricatorError(
                f"{self.name} does not seem to have several columns of open answers. Name each of them.",
                remedy=Remedy.NAME_TEXT_COLUMN,
            )
        return self.with_options(text_columns=(first,), question_columns=tuple(others))

    def with_options(self, **changed: Any) -> "Source":
        options = replace(self.options, **changed)
        return self if options == self.options else Source(self._origin, options)

    @property
    def has_unsigned_labels(self) -> bool:
        """It has labels, and nothing in it says whether people or a model gave them."""
        return any(each.has_unsigned_labels for each in self.first_readers)

    @property
    def files(self) -> list[Path]:
        """Those on the disk that it reads."""
        origin = self._origin
        if isinstance(origin, Path):
            inside = (origin / each.name for each in self._members if isinstance(each, InputFile))
            return list(inside) if origin.is_dir() else [origin]
        return list(origin.paths) if isinstance(origin, Selection) else []

    @cached_property
    def guesses(self) -> list[str]:
        """What was not plain from its first tables, and so should be told to the person."""
        is_mixed = len(self._parts) > 1 and self._parts[-1][0] is None
        notes = [f"{self.name} holds tables and other files, and all are read."] * is_mixed
        return list(dict.fromkeys([*notes, *(note for reader in self.first_readers for note in reader.guesses)]))

    @cached_property
    def first_readers(self) -> list[TableReader]:
        readers = [self._first] if len(self._parts) == 1 else []
        for _, open_part in () if readers else self._parts[:_FEW_FILES]:
            with suppress(RubricatorError):  # it is reported with the rows
                readers.append(open_part())
        return readers

    def records(self) -> Records:
        """Reads from the start. A bad row comes as a problem; a file that cannot be read raises."""
        rows = (row for part in self.parts() for row in part.records)
        return (row for row in rows if isinstance(row, Record) or row.kind is not RowKind.EMPTY)

    def parts(self, progress: Progress = silent, stage: str = "Reading") -> Iterator[Part]:
        """The records of each table in it."""
        if len(self._parts) == 1:
            part = Part(self.name, _records(self._parts[0][0], self._first, progress, stage))
            part.describe(self._first)
            yield part
            return
        for file, open_part in self._parts:
            part = Part(file.name if file else self.name, iter(()))
            part.records = guarded(part.name, partial(self._one_of_several, part, file, open_part, progress, stage))
            yield part

    def _one_of_several(
        self, part: Part, file: InputFile | None, open_part: Callable[[], TableReader], progress: Progress, stage: str
    ) -> Records:
        reader = open_part()
        part.describe(reader)
        # doccano has a file for each member.
        member = PurePosixPath(reader.name).stem if reader.table.tool == doccano.TOOL else None
        for record in _records(file, reader, progress, stage):
            yield replace(record, annotator=member) if member and isinstance(record, Record) else record

    def _first_readable(self) -> TableReader:
        failures = []
        for _, open_part in self._parts:
            try:
                return open_part()
            except RubricatorError as error:
                failures.append(error)
        raise failures[0] if failures else RubricatorError(f"{self.name} holds no files.")

    def _open(self, file: InputFile) -> TableReader:
        name = detect_format(file, self.options)
        self.format = name if len(self._parts) == 1 else ""
        table = adapted(READERS[name].read(file, self.options), self.options)
        return TableReader(file.name, table, self.options, holds_documents=READERS[name].holds_documents)


def _members(path: Origin) -> list[Member]:
    if isinstance(path, InputFile):
        return [path]
    if isinstance(path, Selection):
        return list(map(InputFile.at, path.paths))
    if path.is_dir():
        return files_in_folder(path)
    return files_in_archive(path) if path.suffix.lower() == ".zip" else [InputFile.at(path)]


def _records(file: InputFile | None, reader: TableReader, progress: Progress, stage: str) -> Records:
    reader.choice.require_text()
    has_rows, length = False, reader.table.length
    for count, row in enumerate(reader.table.rows(), 1):
        if file is None or count % _ROWS_A_STEP == 1:
            by_bytes = file and not length and not reader.table.sheets
            done, total = (file.position, file.size) if file and by_bytes else (min(count, length or count), length)
            progress(Step(f"{stage} {reader.name}", done, total, unit="B" if by_bytes else ""))
        has_rows = has_rows or isinstance(row, Row) or row.kind is not RowKind.EMPTY
        yield reader.record(row)
    if not has_rows:
        raise RubricatorError(f"{reader.name} has headings but no rows.")


def nothing_usable(first: RowProblem) -> RubricatorError:
    if not first.row:
        return RubricatorError(f"No file there can be used. {str(first).rstrip('.')}.", remedy=first.remedy)
    return RubricatorError(
        f"No row of {first.file} can be used. Row {first.row}: {first.reason.rstrip('.')}.", remedy=first.remedy
    )
