"""The part that each column of a table plays, and what the person should be told of that choice."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from rubricator.core.formats.column_contents import contents_of
from rubricator.core.formats.column_guess import LABEL_WORDS, choose_columns, plain_id_column
from rubricator.core.formats.document_columns import document_columns
from rubricator.core.formats.headings import PLAIN_NAMES, column_key, describe_columns, find_column, listed
from rubricator.core.formats.label_columns import LabelColumns, likely_flag_columns
from rubricator.core.formats.native import is_own_export
from rubricator.core.formats.read_options import LabelLayout, ReadOptions
from rubricator.core.formats.record import Table
from rubricator.core.formats.text_column import guess_text
from rubricator.core.formats.text_headings import heading_points, heading_words, is_title
from rubricator.core.util.errors import Message, Remedy, RubricatorError


class ColumnChoice:
    def __init__(self, name: str, table: Table, options: ReadOptions, headings: list[str]) -> None:
        """`headings` are the table's, without those that Rubricator added when it gave the table back."""
        self.name, self.table, self._options = name, table, options
        self._own, self._assigned = is_own_export(table.columns), len(headings) < len(table.columns)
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
        self.question_columns = tuple(find_column(name, headings) or name for name in options.question_columns)
        self.labels = LabelColumns(table, self.columns.labels, options)
        self._headings = [name for name in headings if name not in (*options.left_out, *table.added_columns)]
        self.guessed = {*self.columns.text, *self.columns.labels} - set(suggested.named_columns)
        # Where the guess at the text was too close, a sentence that names the likely columns.
        self.candidates = "" if self.columns.text else self._candidates(headings)

    @cached_property
    def document_columns(self) -> tuple[str, ...]:
        """If a document may have a row for each label, the columns whose values tell its rows."""
        has_whole_answers = self.labels.layout is LabelLayout.FLAGS or self.table.added_columns
        if self._own or self.table.tool or not self.columns.labels or has_whole_answers:
            return ()
        return document_columns(self._headings, self.columns, self._options, self.table.sample)

    @cached_property
    def open_answers(self) -> list[str]:
        """In the table's order. A title and its body are parts of one text, and not answers to two questions."""
        if self._own or self.table.tool or self.table.has_sure_ids or self.table.added_columns:
            return []
        taken = (*self.columns.labels, self.columns.id)
        contents = contents_of(self._headings, self.table.sample)
        return [
            name
            for name in self._headings
            if name not in taken and not is_title(name) and contents[name].is_prose and heading_points(name) >= 0
        ]

    @property
    def notes(self) -> list[str]:
        table, options, columns = self.table, self._options, self.columns
        if self._own or table.has_sure_ids or options.exact_columns or not columns.text:
            return []
        notes: list[str] = []
        by_content = [name for name in columns.text if column_key(name) not in PLAIN_NAMES]
        if by_content and not (options.text_columns or table.text_columns):
            seem = "seem" if len(by_content) > 1 else "seems"
            said = f"{self._listed(by_content)} {seem} to hold the text. If not, name the text's column."
            notes.append(Message(said, Remedy.NAME_TEXT_COLUMN))
        if options.id_column is None and (plain := plain_id_column(self._headings)) not in (None, columns.id):
            said = f"'{plain}' does not seem to hold an id for each document, so it is kept as an ordinary column."
            notes.append(Message(said, Remedy.NAME_ID_COLUMN))
        prose, labels = self._unread_columns()
        if prose := [name for name in prose if name not in (*table.added_columns.values(), *self.question_columns)]:
            said = (
                f"The model will not read the prose in {self._listed(prose)}. To include it, name each column of text."
            )
            notes.append(Message(said, Remedy.NAME_TEXT_COLUMN))
            if answers := [name for name in prose if name in self.open_answers]:
                whose = "each be a question of their own" if len(answers) > 1 else "be a question of its own"
                notes.append(Message(f"{self._listed(answers)} can also {whose}.", Remedy.SEPARATE_QUESTIONS))
        if len(self._maybe_flags) > 1 and not columns.labels:
            said = f"The columns {self._listed(self._maybe_flags)} hold only yes and no. If they are labels, name each."
            notes.append(Message(said, Remedy.NAME_LABEL_COLUMN))
        labels = [name for name in labels if name not in (*self._maybe_flags, *table.added_columns.values())]
        if labels and options.label_columns != () and not table.tool and not self._assigned:
            said = f"If you have put labels of your own in {self._listed(labels)}, name that column, and they are read."
            notes.append(Message(said, Remedy.NAME_LABEL_COLUMN))
        return notes

    def require_text(self) -> None:
        if not self.columns.text:
            headless = " If its first row is no header, give 0 as the header row." if self.table.header_row else ""
            choice = self.candidates or f"{describe_columns(self.table.columns)}{headless}"
            said = f"Cannot tell which column of {self.name} holds the text. {choice} Name the text's column"
            if self.candidates and len(self.open_answers) > 1:
                raise RubricatorError(f"{said}, or make a question of each.", remedy=Remedy.NAME_OR_SEPARATE)
            raise RubricatorError(f"{said}.", remedy=Remedy.NAME_TEXT_COLUMN)

    def _candidates(self, headings: list[str]) -> str:
        taken = [name for name in headings if name in (*self.columns.labels, self.columns.id, *self.question_columns)]
        close = guess_text([name for name in headings if name not in taken], taken, self.table.sample).candidates
        return f"The likeliest columns are {self._listed(close)}." if close else ""

    def _unread_columns(self) -> tuple[list[str], list[str]]:
        """Of the columns that play no part, those that hold prose, and those that may hold labels."""
        columns, contents = self.columns, contents_of(self._headings, self.table.sample)
        others = [name for name in self._headings if name not in (*columns.text, *columns.labels, columns.id)]
        used = [name for name in others if any(cells.get(name) for cells in self.table.sample)]
        by_heading = [name for name in used if LABEL_WORDS.search(heading_words(name))]
        by_content = [name for name in used if contents[name].names_classes and not columns.labels]
        labels = [name for name in dict.fromkeys(by_heading + by_content) if not contents[name].is_prose]
        return [name for name in others if contents[name].is_prose], labels

    def _listed(self, names: Sequence[str]) -> str:
        return listed(names, among=self.table.columns)
