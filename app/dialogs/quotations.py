"""Showing what a report or a figure will quote, so that the person can swap or drop any of it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QScrollArea, QWidget

from rubricator.app.dialogs.form import FormDialog
from rubricator.app.widgets.common import STRETCH, Part, as_caption, button, column, frame, plain_label, row

Offer = tuple[str, Sequence[str]]  # a heading, and the texts that may stand under it


class _Entry(QFrame):
    def __init__(self, heading: str, texts: Sequence[str]) -> None:
        super().__init__()
        self._texts, self.place = texts, 0
        self.is_kept = QCheckBox(as_caption(heading, 80))
        self.is_kept.setChecked(True)
        self.text, self.another = plain_label("", wrap=True), button("", "link")
        self.text.setContentsMargins(22, 0, 0, 0)
        self.text.setMinimumWidth(1)  # or one long word would widen the list
        self.setLayout(column(row(self.is_kept, STRETCH, self.another), self.text, spacing=2))
        self.text.setVisible(bool(texts))
        self.another.setVisible(len(texts) > 1)
        self.another.clicked.connect(lambda: self._show(self.place + 1))
        for widget in (self.text, self.another):
            self.is_kept.toggled.connect(widget.setEnabled)
        self._show(0)

    def _show(self, place: int) -> None:
        if self._texts:
            self.place = place % len(self._texts)
            self.text.setText(self._texts[self.place])
            self.another.setText(f"Show another ({self.place + 1} of {len(self._texts)})")


class QuotationsDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        about: str,
        offers: Sequence[Offer],
        chosen: Callable[[dict[int, int]], object],
        above: Sequence[Part] = (),
    ) -> None:
        """`chosen` gets the place of each offer that is kept, with the place of its text."""
        super().__init__(parent, title, "Choose a file…")
        self._chosen, self.entries = chosen, [_Entry(*each) for each in offers]
        has_texts = any(texts for _, texts in offers)
        listed = QScrollArea(widgetResizable=True)
        listed.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        listed.setWidget(
            frame(column(*self.entries, STRETCH, margins=(14,) * 4, spacing=14 if has_texts else 6), "page")
        )
        self.none = button("Untick all", "link")
        self.none.clicked.connect(self._untick_all)
        self.lay_out(*above, plain_label(about, wrap=True), listed, row(self.none, STRETCH))
        for each in (listed, self.none):
            each.setVisible(bool(offers))
        self.resize(760 if has_texts else 480, 620 if offers else 0)

    def _untick_all(self) -> None:
        for each in self.entries:
            each.is_kept.setChecked(False)

    def submit(self) -> None:
        kept = {at: each.place for at, each in enumerate(self.entries) if each.is_kept.isChecked()}
        self.accept()
        self._chosen(kept)
