"""A label's name, description, guideline and colour."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from rubricator.app.dialogs.form import FormDialog
from rubricator.app.settings.theme import label_colour, palette_colour
from rubricator.app.widgets.common import plain_label, swatch
from rubricator.core.labels import COLOURS, Label

_MODEL_READS = (
    "The model reads the name and the description. Write only what belongs under the label: the model takes "
    "“not invoices” as a sign that invoices do belong."
)
_PEOPLE_READ = "Only people read the guideline. Put rules, exceptions and examples here."


@dataclass(frozen=True)
class LabelFields:
    name: str
    description: str | None  # None: as it was
    colour: int | None
    guideline: str | None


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
        form = QFormLayout()
        form.setSpacing(8)
        form.addRow("&Name" if label else "&Path", self.name)
        form.addRow("&Description", self.description)
        form.addRow("", plain_label(_MODEL_READS, "muted", wrap=True))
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
        self._save(
            self,
            LabelFields(
                self.name.text(),
                None if description == self._described else description,
                None if colour == self._coloured else colour,
                None if guideline == self._guided else guideline,
            ),
        )
