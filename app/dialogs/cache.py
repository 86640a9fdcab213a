"""How much of the disk the cache may take."""

from collections.abc import Callable

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from rubricator.app.dialogs.form import FormDialog
from rubricator.app.widgets.common import STRETCH, plain_label, row
from rubricator.app.wording.phrases import GIGABYTE, size_text

_BYTES_AN_ABSTRACT = 80_000


class CacheDialog(FormDialog):
    def __init__(self, parent: QWidget, limit: int, used: int, save: Callable[[int], object]) -> None:
        super().__init__(parent, "Size of the cache", "Save")
        self._save = save
        self.limit = QDoubleSpinBox(decimals=1, maximum=10_000, singleStep=0.5, suffix=" GB")
        self.limit.setAccessibleName("Largest size of the cache")
        self.limit.setValue(limit / GIGABYTE)
        self._room = plain_label(look="muted")
        about = (
            "The cache holds the embeddings of each document, so that a new model need not read it again. "
            f"It takes {size_text(used)} now. None of your work is in it."
        )
        self.lay_out(plain_label(about, wrap=True), row(plain_label("At most"), self.limit, self._room, STRETCH))
        self.setMinimumWidth(520)
        self.limit.valueChanged.connect(self._show_room)
        self._show_room()

    def submit(self) -> None:
        self.accept()
        self._save(round(self.limit.value() * GIGABYTE))

    def _show_room(self) -> None:
        self._room.setText(
            f"for about {round(self.limit.value() * GIGABYTE / _BYTES_AN_ABSTRACT, -2):,.0f} texts of 150 words"
        )
