"""A text's context, whole. A long one scrolls, so that the text keeps its room."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from rubricator.app.widgets.common import plain_label
from rubricator.app.widgets.display_text import DisplayText

_MOST_LINES = 6


class ContextView(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.label = plain_label(look="context", wrap=True)
        self.label.setIndent(0)
        self.setWidget(self.label)
        self.setAccessibleName("Context")
        self.hide()

    def show_context(self, context: str) -> None:
        if not context and self.isHidden():
            return
        if (shown := DisplayText(context).shown) != self.label.text():
            self.label.setText(shown)
            self.verticalScrollBar().setValue(0)
        self.setVisible(bool(context))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        needed, most = self.label.heightForWidth(self.width()), _MOST_LINES * self.label.fontMetrics().lineSpacing()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if needed > most else Qt.FocusPolicy.NoFocus)
        self.setFixedHeight(max(0, min(needed, most)))
