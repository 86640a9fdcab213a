"""The import dialog's controls for how a file is read. Each starts at the importer's own guess."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QSpinBox, QWidget

from rubricator.app.widgets.common import frame, one_line, plain_label, row
from rubricator.core.formats import READERS
from rubricator.core.formats.csv_format import DELIMITERS
from rubricator.core.formats.read_options import LabelLayout
from rubricator.core.formats.source import Source

_ENCODINGS = {
    "utf-8": "utf-8",
    "utf-16": "utf-16",
    "cp1252": "cp1252, Western",
    "mac-roman": "mac-roman, Western",
    "cp1250": "cp1250, Central European",
    "iso8859-2": "iso8859-2, Central European",
    "cp1257": "cp1257, Baltic",
    "cp1254": "cp1254, Turkish",
    "cp1251": "cp1251, Cyrillic",
    "cp1253": "cp1253, Greek",
    "cp1255": "cp1255, Hebrew",
    "cp1256": "cp1256, Arabic",
    "cp874": "cp874, Thai",
    "cp1258": "cp1258, Vietnamese",
    "gb18030": "gb18030, Chinese",
    "big5": "big5, Chinese",
    "cp932": "cp932, Japanese",
    "cp949": "cp949, Korean",
}
_LAYOUTS = {
    LabelLayout.CELLS: "labels each",
    LabelLayout.LEVELS: "one level each",
    LabelLayout.FLAGS: "a 0 or 1 each",
    LabelLayout.PAIR: "a name, and true or false",
}
_ACROSS = 4


class ReadingSettings(QWidget):
    file_changed = Signal()  # so that it may have other columns
    labels_changed = Signal()

    def __init__(self, format_name: str | None) -> None:
        super().__init__()
        self.format = _choices({name: reader.title for name, reader in READERS.items()})
        self.format.setCurrentIndex(max(0, self.format.findData(format_name)))
        self.sheet, self.delimiter = _choices({}), _choices(DELIMITERS)
        self.encoding = _choices(_ENCODINGS)
        self.layout_of_labels = _choices({layout.value: text for layout, text in _LAYOUTS.items()})
        self.header = QSpinBox(minimum=-1, maximum=10_000, value=-1)
        self.header.setSpecialValueText("Automatic")
        self.header.setToolTip("0 if the file has no header")
        self.separator = QLineEdit(placeholderText="; or |")
        self.separator.setFixedWidth(70)
        captions = {
            self.format: "Read as",
            self.sheet: "Sheet",
            self.encoding: "Encoding",
            self.delimiter: "Cells split at",
            self.header: "Header row",
            self.layout_of_labels: "Label columns hold",
            self.separator: "Labels split at",
        }
        self._fields = {
            control: frame(row(plain_label(caption, "muted"), control, None)) for control, caption in captions.items()
        }
        for control, caption in captions.items():
            control.setAccessibleName(caption)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._show_only(self.format, self.encoding)
        for box in (self.format, self.sheet, self.delimiter, self.encoding):
            box.currentIndexChanged.connect(self.file_changed)
        self.header.valueChanged.connect(self.file_changed)
        self.layout_of_labels.currentIndexChanged.connect(self.labels_changed)
        self.separator.textChanged.connect(self.labels_changed)

    def chosen(self) -> dict[str, Any]:
        return {
            "format": self.format.currentData(),
            "sheet": self.sheet.currentData(),
            "delimiter": self.delimiter.currentData(),
            "encoding": self.encoding.currentData(),
            "header_row": None if self.header.value() < 0 else self.header.value(),
            "label_layout": self.layout_of_labels.currentData(),
            "label_separator": self.separator.text() or None,
        }

    def show_guesses(self, source: Source) -> None:
        table = source.table
        for title in table.sheets if self.sheet.count() == 1 else ():
            self.sheet.addItem(one_line(title, 40), title)
        guesses = {
            self.format: table.tool or (source.format and READERS[source.format].title),
            self.sheet: one_line(table.sheets[0], 40) if table.sheets else None,
            self.encoding: table.encoding,
            self.delimiter: DELIMITERS.get(table.delimiter or ""),
            self.layout_of_labels: _LAYOUTS[source.layout],
        }
        for box, guess in guesses.items():
            box.setItemText(0, f"Automatic ({guess})" if guess and not box.currentIndex() else "Automatic")
        self.header.setSpecialValueText(f"Automatic ({table.header_row})" if self.header.value() < 0 else "Automatic")
        plain_labels = bool(source.columns.labels) and not table.tool
        applies = {
            self.format: True,
            self.sheet: len(table.sheets) > 1,
            self.encoding: table.encoding or not source.format,
            self.delimiter: table.delimiter,
            self.header: table.header_row is not None,
            self.layout_of_labels: plain_labels and table.label_columns is None,
            self.separator: plain_labels,
        }
        self._show_only(*(control for control, shown in applies.items() if shown))

    def _show_only(self, *controls: QWidget) -> None:
        for control, field in self._fields.items():
            if control in controls:
                self._grid.addWidget(field, *divmod(controls.index(control), _ACROSS))
            field.setVisible(control in controls)


def _choices(texts: dict[str, str]) -> QComboBox:
    box = QComboBox()
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.addItem("Automatic", None)
    for value, text in texts.items():
        box.addItem(text, value)
    return box
