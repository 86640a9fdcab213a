"""Choosing which texts are non-answers."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from rubricator.app.dialogs.form import FormDialog
from rubricator.app.widgets.common import one_line, plain_label, plain_tooltip
from rubricator.app.wording.phrases import count_of
from rubricator.core.review.non_answers import NonAnswers, StockText

_ABOUT = (
    "Ticked texts are left out of topics, queues, training and every figure. Your table keeps their rows, marked as "
    "non-answers. Untick a text to keep it or to bring it back."
)
_CAUTION = "The unticked texts are other frequent ones. “Nothing” or “None” is usually a real answer to its question."
_HEADINGS = ("Text", "Documents", "Reviewed", "Set aside")


class NonAnswersDialog(FormDialog):
    def __init__(self, parent: QWidget, found: NonAnswers, save: Callable[[list[StockText]], object]) -> None:
        super().__init__(parent, "Non-answers", "Save")
        self._listed, self._save = found.listed, save
        self.texts = QTreeWidget()
        self.texts.setRootIsDecorated(False)
        self.texts.setProperty("look", "table")
        self.texts.setAccessibleName("Texts")
        self.texts.setHeaderLabels(_HEADINGS)
        self.texts.header().setStretchLastSection(False)
        self.texts.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._items = [_item(each) for each in self._listed]
        self.texts.addTopLevelItems(self._items)
        for item in (self.texts.headerItem(), *self._items):
            for place in range(1, len(_HEADINGS)):
                item.setTextAlignment(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.texts.setCurrentItem(self._items[0])
        self.outcome = plain_label(look="heading", wrap=True)
        self.lay_out(
            plain_label(_ABOUT, wrap=True), self.texts, plain_label(_CAUTION, "muted", wrap=True), self.outcome
        )
        self.resize(700, 560)
        self.texts.itemChanged.connect(self._show_outcome)
        self.texts.setFocus()
        self._show_outcome()

    def submit(self) -> None:
        ticked = self._with(Qt.CheckState.Checked)
        self.accept()
        self._save(ticked)

    def _with(self, tick: Qt.CheckState) -> list[StockText]:
        return [each for each, item in zip(self._listed, self._items, strict=True) if item.checkState(0) == tick]

    def _show_outcome(self) -> None:
        going = sum(len(each.present) for each in self._with(Qt.CheckState.Checked))
        coming = sum(len(each.set_aside) for each in self._with(Qt.CheckState.Unchecked))
        said = {
            f"sets aside {count_of(going, 'document')}": going,
            f"brings back {count_of(coming, 'document')}": coming,
        }
        self.outcome.setText(
            f"Saving {' and '.join(each for each, count in said.items() if count) or 'changes nothing'}."
        )


def _item(stock: StockText) -> QTreeWidgetItem:
    counts = (stock.count, stock.reviewed, len(stock.set_aside))
    item = QTreeWidgetItem([one_line(stock.text), *(f"{each:,}" if each else "" for each in counts)])
    item.setToolTip(0, plain_tooltip(stock.text))
    item.setCheckState(0, Qt.CheckState.Checked if stock.is_ticked else Qt.CheckState.Unchecked)
    return item
