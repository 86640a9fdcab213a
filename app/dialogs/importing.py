"""Choosing a file's columns, with its first rows shown as they will be stored."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from rubricator.app.dialogs.form import FormDialog
from rubricator.app.theme import theme
from rubricator.app.widgets import STRETCH, ElidedLabel, one_line, plain_label, row
from rubricator.app.wording import value_text
from rubricator.app.worker import Worker
from rubricator.core.formats.columns import ReadOptions
from rubricator.core.formats.record import Record, Row, RowProblem
from rubricator.core.formats.source import Source
from rubricator.core.importing import fit_to_project
from rubricator.core.labels import format_path

TEXT, LABELS, ID, EXTRA, LEFT_OUT = ROLES = ("Text", "Labels", "Id", "Keep as it is", "Leave out")
_PREVIEW_ROWS = 50
_MOST_COLUMNS = 200
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "gb18030", "big5", "cp932", "cp949")


@dataclass(frozen=True)
class _Sample:
    source: Source
    rows: list[Row | RowProblem]


class ImportDialog(FormDialog):
    chosen = Signal(object)  # a Source

    def __init__(self, parent: QWidget, worker: Worker, path: Path, *, single_label: bool) -> None:
        super().__init__(parent, "Import documents", "Import")
        self._worker, self._path, self._single_label = worker, path, single_label
        self._sample: _Sample | None = None
        self._closed = False
        self.roles: dict[str, QComboBox] = {}
        self.columns = _table(["Column", "Use as", "First value"], stretch=2)
        self.preview = _table(["Row", "Id", "Text", "Labels"], stretch=2)
        self.preview.setColumnWidth(0, 50)
        self.preview.setColumnWidth(3, 260)
        self.columns.setColumnWidth(0, 160)
        self.columns.setColumnWidth(1, 150)
        self.separator = QLineEdit(placeholderText="; or |")
        self.separator.setFixedWidth(70)
        self.separator.setAccessibleName("Label separator")
        self.encoding = QComboBox()
        self.encoding.addItems(["Automatic", *_ENCODINGS])
        self.encoding.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.encoding.setAccessibleName("Encoding")
        self.summary = plain_label("Reading…", "muted", wrap=True)
        settings = row(
            plain_label("Labels in one cell are split at"),
            self.separator,
            16,
            plain_label("Encoding"),
            self.encoding,
            STRETCH,
        )
        heading = plain_label("The first rows, as they will be stored", "heading")
        self.lay_out(ElidedLabel(path.name, "title"), self.columns, settings, 4, heading, self.preview, self.summary)
        self.resize(900, 600)
        self.separator.textChanged.connect(self._show_preview)
        self.encoding.currentIndexChanged.connect(self._read)
        self._read()

    def submit(self) -> None:
        if self._sample:
            source = self._source(self._sample)
            self.accept()
            self.chosen.emit(source)

    def done(self, result: int) -> None:
        self._closed = True
        super().done(result)

    def _read(self) -> None:
        options = ReadOptions(encoding=self.encoding.currentText() if self.encoding.currentIndex() else None)

        def read(_progress: object) -> _Sample:
            source = Source(self._path, options)
            return _Sample(source, list(islice(source.table.rows(), _PREVIEW_ROWS)))

        self.go.setEnabled(False)
        self._worker.submit(read, self._show_columns, self._show_failure)

    def _show_failure(self, error: Exception) -> None:
        if not self._closed:
            self._sample = None
            self.columns.setRowCount(0)
            self.preview.setRowCount(0)
            self.summary.clear()
            self.show_problem(error)

    def _show_columns(self, sample: _Sample) -> None:
        if self._closed:
            return
        self._sample, self.roles = sample, {}
        guess, names = sample.source.columns, sample.source.table.columns
        guessed = {guess.id: ID} | dict.fromkeys(guess.text, TEXT) | dict.fromkeys(guess.labels, LABELS)
        # The guessed columns come first, in the order in which their texts are joined.
        names = list(dict.fromkeys([*filter(None, guessed), *names]))[:_MOST_COLUMNS]
        self.encoding.setItemText(
            0, "Automatic" if self.encoding.currentIndex() else f"Automatic ({sample.source.encoding})"
        )
        self.columns.setRowCount(len(names))
        for place, name in enumerate(names):
            values = (each.cells.get(name) for each in sample.rows if isinstance(each, Row))
            first = next((value for value in values if value not in (None, "", [])), "")
            role = self.roles[name] = QComboBox()
            role.addItems(ROLES)
            role.setCurrentText(guessed.get(name, EXTRA))
            role.setAccessibleName(f"Use {name} as")
            role.currentTextChanged.connect(lambda _text, name=name: self._role_changed(name))
            self.columns.setItem(place, 0, QTableWidgetItem(one_line(name)))
            self.columns.setCellWidget(place, 1, role)
            self.columns.setItem(place, 2, QTableWidgetItem(one_line(value_text(first))))
        height = self.columns.horizontalHeader().height() + min(len(names), 6) * self.columns.rowHeight(0)
        self.columns.setFixedHeight(height + 2)
        self._show_preview()

    def _role_changed(self, name: str) -> None:
        if self.roles[name].currentText() == ID:
            for other in set(self._named(ID)) - {name}:
                self.roles[other].setCurrentText(EXTRA)
        self._show_preview()

    def _named(self, role: str) -> tuple[str, ...]:
        return tuple(name for name, box in self.roles.items() if box.currentText() == role)

    def _source(self, sample: _Sample) -> Source:
        id_column = next(iter(self._named(ID)), "")
        return sample.source.with_columns(
            ReadOptions(
                self._named(TEXT),
                self._named(LABELS),
                id_column,
                self.separator.text() or None,
                sample.source.options.encoding,
                self._named(LEFT_OUT),
            )
        )

    def _show_preview(self) -> None:
        if self._sample is None:
            return
        source = self._source(self._sample)
        read = (source.record(each) if isinstance(each, Row) else each for each in self._sample.rows)
        rows = [fit_to_project(each, self._single_label) for each in read] if source.columns.text else []
        self.preview.setRowCount(len(rows))
        for place, each in enumerate(rows):
            if isinstance(each, Record):
                cells = [each.id or "", each.text, "; ".join(map(format_path, each.labels))]
            else:
                cells = ["", f"Will be rejected: {each.reason}", ""]
            for number, text in enumerate([str(each.row), *cells]):
                item = QTableWidgetItem(one_line(text))
                item.setForeground(QColor(theme().text if isinstance(each, Record) else theme().accent))
                self.preview.setItem(place, number, item)
        labelled = "Rows with labels count as reviewed, and labels that are new join the tree."
        self.summary.setText(labelled if source.columns.labels else "The documents come in unlabelled.")
        if not self._sample.rows:
            self.show_problem(f"{self._path.name} has headings but no rows.")
        else:
            self.show_problem(" ".join(source.guesses) if rows else "Choose the column that holds the text.")
        self.go.setEnabled(bool(rows))


def _table(headings: list[str], stretch: int) -> QTableWidget:
    table = QTableWidget(0, len(headings))
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setHorizontalHeaderLabels(headings)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.horizontalHeader().setSectionResizeMode(stretch, QHeaderView.ResizeMode.Stretch)
    table.verticalHeader().hide()
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
    return table
