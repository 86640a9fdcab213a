"""Choosing what to export, in which format, and where."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from rubricator.app.dialogs.files import choose_new_file
from rubricator.app.dialogs.form import FormDialog, form_layout
from rubricator.app.widgets.common import plain_label
from rubricator.core.domain.filters import Filter
from rubricator.core.formats import WRITERS
from rubricator.core.formats.plain_table import TABLE_FORMATS

Scope = Filter | list[int] | None  # None: every document
_ORIGINAL = (
    "Your rows and columns as they came in, followed by each row's label, its source and the model's confidence."
)
_OF_EACH, _OF_ONE = " Each question adds its own columns.", " It has only the question that is open."
_WHOLE = "The file holds ids, labels, states and your own columns, and can be imported again."
_ABOUT = {
    "label-studio": "Tasks with their annotations. The labelling config is written beside them, as a .config.xml file.",
    "doccano": "doccano cannot tell a skipped or unseen document from one with no label.",
    "spacy": "Each document has a 1 or a 0 for every label that was decided.",
    "fasttext": "Lines of labels and text. Ids and all else are written beside them, as a .rows.csv file.",
    "ris": "References for Zotero, EndNote or ASReview. Each has its labels as keywords, and your decision as a note.",
}
_TABLE_FORMATS = {suffix: name for name, writer in WRITERS.items() if name not in _ABOUT for suffix in writer.suffixes}


@dataclass(frozen=True)
class Export:
    path: Path
    format_name: str
    predictions: bool
    scope: Scope
    is_original: bool
    is_masked: bool
    is_wide: bool


class ExportDialog(FormDialog):
    chosen = Signal(object)  # an Export

    def __init__(
        self,
        parent: QWidget,
        project_name: str,
        scopes: Mapping[str, Scope],
        *,
        has_model: bool,
        table_name: str = "",
        has_several_questions: bool = False,
    ) -> None:
        """The first of the scopes is chosen. After a table was imported, so is giving it back, in its own format."""
        super().__init__(parent, "Export", "Choose a file…")
        self._project_name, self._scopes, self._has_several = project_name, scopes, has_several_questions
        self.scope, self.format = QComboBox(), QComboBox()
        self.scope.addItems(list(scopes))
        self.columns = QComboBox()
        self.columns.addItems(
            ["My own table, with the labels added", "Everything, in Rubricator's or another tool's layout"]
        )
        self.columns.setCurrentIndex(0 if table_name else 1)
        self._usual_format = _TABLE_FORMATS.get(PurePath(table_name.lower()).suffix, "csv")
        self.predictions = QCheckBox()
        self.predictions.setEnabled(has_model)
        self.wide = QCheckBox("Add a column of &1 and 0 for each label, for a pivot table or SPSS")
        self.masked = QCheckBox("&Mask names, addresses and long numbers, for a file that goes to someone else")
        about = self._about = plain_label(look="muted", wrap=True)
        about.setMinimumHeight(2 * about.fontMetrics().height())
        self.format.currentIndexChanged.connect(self._describe)
        self.columns.currentIndexChanged.connect(self._offer_formats)
        self._offer_formats()
        form = form_layout(("&Documents", self.scope), ("&Columns", self.columns), ("&Format", self.format), spacing=12)
        self.lay_out(form, about, self.wide, self.predictions, self.masked, 6)

    @property
    def _is_original(self) -> bool:
        return self.columns.currentIndex() == 0

    def _offer_formats(self) -> None:
        chosen = self.format.currentData() or self._usual_format
        self.format.clear()
        for name in TABLE_FORMATS if self._is_original else WRITERS:
            self.format.addItem(WRITERS[name].title, name)
        self.format.setCurrentIndex(max(0, self.format.findData(chosen)))
        self.wide.setEnabled(self._is_original)
        self.predictions.setText(
            "Fill the rows that have no label with the model's &suggestions"
            if self._is_original
            else "Add the model's &suggestions and their confidence, apart from the labels"
        )

    def _describe(self) -> None:
        about = _ORIGINAL if self._is_original else _ABOUT.get(self.format.currentData(), _WHOLE)
        self._about.setText(about + (_OF_EACH if self._is_original else _OF_ONE) * self._has_several)

    def submit(self) -> None:
        name = self.format.currentData()
        also = _TABLE_FORMATS if name in _TABLE_FORMATS.values() else {}
        suffix = WRITERS[name].suffixes[0][1:]

        def finish(path: Path) -> None:
            typed = also.get(PurePath(path.name.lower().removesuffix(".gz")).suffix, name)  # the ending decides
            self.accept()
            scope = self._scopes[self.scope.currentText()]
            predictions, is_masked = self.predictions.isChecked(), self.masked.isChecked()
            self.chosen.emit(
                Export(path, typed, predictions, scope, self._is_original, is_masked, self.wide.isChecked())
            )

        choose_new_file(self, "Export", f"{self._project_name} labelled", suffix, finish, also)
