"""A label's name, description, marked words, guideline and colour."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from rubricator.app.dialogs.form import FormDialog, form_layout
from rubricator.app.settings.theme import label_colour, palette_colour
from rubricator.app.widgets.common import plain_label, swatch
from rubricator.core.domain.label_words import phrases_of, words_of
from rubricator.core.domain.labels import COLOURS, Label

_MODEL_READS = (
    "The model reads the name and the description. Write only what belongs under the label: the model takes "
    "“not invoices” as a sign that invoices do belong."
)
_SEPARATOR = "; "
_WORDS_HINT = "Optional: words or phrases, with semicolons between them"
_PEOPLE_READ = "Only people read the guideline. Put rules, exceptions and examples here."


@dataclass(frozen=True)
class LabelFields:
    name: str
    description: str | None  # None: as it was
    colour: int | None
    guideline: str | None
    words: dict[str, bool | None]  # those whose mark has changed


class LabelDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        label: Label | None,
        save: Callable[["LabelDialog", LabelFields], object],
        start: str = "",
    ) -> None:
        """Without a label, it asks for a new one's path, which begins as `start`."""
        super().__init__(parent, "Edit the label" if label else "New label", "Save" if label else "Add")
        self._save = save
        self.name = QLineEdit(label.name if label else start, placeholderText="" if label else "Such as Billing/Refund")
        self.description = QLineEdit(label.description if label else "", placeholderText="Optional")
        self.description.setCursorPosition(0)
        self._described = self.description.text()
        self._words = words_of(label) if label else {}
        self.evidence, self.no_evidence = (
            QLineEdit(
                _SEPARATOR.join(phrases_of(label, is_evidence=kind)) if label else "", placeholderText=_WORDS_HINT
            )
            for kind in (True, False)
        )
        self.guideline = self.lines_field(
            "Guideline", label.guideline if label else "", "Optional: when to use this label, and when not to"
        )
        self._guided = self.guideline.toPlainText()
        self.colour = QComboBox()
        for place, name in enumerate(COLOURS):
            self.colour.addItem(QIcon(swatch(palette_colour(place))), name.capitalize())
        if label and label.colour >= len(COLOURS):
            self.colour.addItem(QIcon(swatch(label_colour(label))), "A shade of its own")
        self._coloured = min(label.colour, len(COLOURS)) if label else 0
        self.colour.setCurrentIndex(self._coloured)
        form = form_layout(spacing=8)
        form.addRow("&Name" if label else "&Path", self.name)
        form.addRow("&Description", self.description)
        form.addRow("", plain_label(_MODEL_READS, "muted", wrap=True))
        for title, field in (("&Evidence", self.evidence), ("N&o evidence", self.no_evidence)):
            form.addRow(title, field)
            form.setRowVisible(field, label is not None)
        form.addRow("&Guideline", self.guideline)
        form.addRow("", plain_label(_PEOPLE_READ, "muted", wrap=True))
        form.addRow("&Colour", self.colour)
        form.setRowVisible(self.colour, label is not None)
        self.lay_out(form)
        self.setMinimumWidth(640)
        self.name.setFocus()
        self._is_new = label is None

    def open(self) -> None:
        super().open()  # which selects the whole name
        if self._is_new:
            self.name.end(False)  # so that what is typed goes after the parent's path

    def submit(self) -> None:
        description, colour = self.description.text(), self.colour.currentIndex()
        guideline = self.guideline.toPlainText()
        fields = {True: self.evidence, False: self.no_evidence}
        typed = {
            each.strip(): kind
            for kind, field in fields.items()
            for each in field.text().split(_SEPARATOR.strip())
            if each.strip()
        }
        removed: dict[str, bool | None] = dict.fromkeys(self._words.keys() - typed.keys())
        self._save(
            self,
            LabelFields(
                self.name.text(),
                None if description == self._described else description,
                None if colour == self._coloured else colour,
                None if guideline == self._guided else guideline,
                removed | {phrase: kind for phrase, kind in typed.items() if self._words.get(phrase) is not kind},
            ),
        )
