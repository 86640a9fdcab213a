"""Choosing what to export, in which format, and where."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QWidget

from rubricator.app.dialogs.files import choose_new_file
from rubricator.app.dialogs.form import FormDialog
from rubricator.app.widgets.common import plain_label
from rubricator.core.filters import Filter
from rubricator.core.formats import WRITERS

Scope = Filter | list[int] | None  # None: every document
_WHOLE = "The file holds ids, labels, states and your own columns, and can be imported again."
_ABOUT = {
    "label-studio": "Tasks with their annotations. The labelling config is written beside them, as a .config.xml file.",
    "doccano": "doccano cannot tell a skipped or unseen document from one with no label.",
    "spacy": "Each document has a 1 or a 0 for every label that was decided.",
    "fasttext": "Lines of labels and text. Ids and all else are written beside them, as a .rows.csv file.",
}
_TABLE_FORMATS = {suffix: name for name, writer in WRITERS.items() if name not in _ABOUT for suffix in writer.suffixes}


@dataclass(frozen=True)
class Export:
    path: Path
    format_name: str
    predictions: bool
    scope: Scope


class ExportDialog(FormDialog):
    chosen = Signal(object)  # an Export

    def __init__(self, parent: QWidget, project_name: str, scopes: Mapping[str, Scope], *, has_model: bool) -> None:
        """The first of the scopes is chosen."""
        super().__init__(parent, "Export", "Choose a file…")
        self._project_name, self._scopes = project_name, scopes
        self.scope, self.format = QComboBox(), QComboBox()
        self.scope.addItems(list(scopes))
        for name, writer in WRITERS.items():
            self.format.addItem(writer.title, name)
        self.predictions = QCheckBox("Add the model's &suggestions and their confidence, apart from the labels")
        self.predictions.setEnabled(has_model)
        about = plain_label(_WHOLE, "muted", wrap=True)
        about.setMinimumHeight(2 * about.fontMetrics().height())
        self.format.currentIndexChanged.connect(lambda: about.setText(_ABOUT.get(self.format.currentData(), _WHOLE)))
        form = QFormLayout()
        form.setSpacing(12)
        form.addRow("&Documents", self.scope)
        form.addRow("&Format", self.format)
        self.lay_out(form, about, self.predictions, 6)

    def submit(self) -> None:
        name = self.format.currentData()
        also = _TABLE_FORMATS if name in _TABLE_FORMATS.values() else {}
        suffix = WRITERS[name].suffixes[0][1:]

        def finish(path: Path) -> None:
            typed = also.get(PurePath(path.name.lower().removesuffix(".gz")).suffix, name)  # the ending decides
            self.accept()
            self.chosen.emit(Export(path, typed, self.predictions.isChecked(), self._scopes[self.scope.currentText()]))

        choose_new_file(self, "Export", f"{self._project_name} labelled", suffix, finish, also)
