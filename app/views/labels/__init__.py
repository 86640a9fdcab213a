"""The labels beside the document: the likeliest on top, the whole tree below, and a field to add one."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from rubricator.app.session import Session
from rubricator.app.views.labels.rows import LabelRows
from rubricator.app.widgets import STRETCH, column, plain_label, row

_MOST_SHORTLIST_ROWS = 7


class _NewLabelField(QLineEdit):
    def event(self, event: QEvent) -> bool:
        """Enter here adds the label, and must not confirm the document."""
        enter = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if enter and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)


class LabelPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.shortlist = LabelRows(session, shortlist=True)
        self.tree = LabelRows(session, shortlist=False)
        self.hint = plain_label(look="muted", wrap=True)
        self.hint.setContentsMargins(8, 0, 8, 4)
        self.new_label = _NewLabelField(placeholderText="Add a label, such as Billing/Refund")
        self.new_label.setAccessibleName("New label")
        self.refusal = plain_label(look="warning", wrap=True)
        self.refusal.hide()
        rule = "one at most" if session.single_label else "any number"
        self.setLayout(
            column(
                row(
                    plain_label("Likeliest", "heading"),
                    STRETCH,
                    plain_label(f"tick {rule}", "muted"),
                    margins=(8, 0, 8, 0),
                ),
                self.hint,
                self.shortlist,
                row(plain_label("All labels", "heading"), margins=(8, 6, 8, 0)),
                self.tree,
                self.refusal,
                self.new_label,
                margins=(8, 14, 8, 12),
                spacing=6,
            )
        )
        self.new_label.returnPressed.connect(self._add_label)
        self.new_label.textEdited.connect(self.refusal.hide)
        session.tree_changed.connect(self._show_tree)
        session.answer_changed.connect(self._show_answer)
        session.learner.changed.connect(self._show_answer)
        self._show_tree()
        self._show_answer()

    def start_adding(self) -> None:
        self.new_label.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.new_label.clear()
            self.refusal.hide()
            self.shortlist.setFocus()
        else:
            super().keyPressEvent(event)

    def _show_tree(self) -> None:
        self.tree.set_labels([label.id for label in self._session.answer.tree])
        self.shortlist.set_labels([])

    def _show_answer(self) -> None:
        label_ids = self._session.answer.shortlist
        if label_ids != list(self.shortlist.items_by_id):
            self.shortlist.set_labels(label_ids)
        self.shortlist.setFixedHeight(min(len(label_ids), _MOST_SHORTLIST_ROWS) * self.shortlist.sizeHintForRow(0) + 2)
        self.hint.setText(self._hint())
        self.hint.setVisible(bool(self.hint.text()))
        self.shortlist.follow_selection(scroll=True)
        self.tree.follow_selection(scroll=self._session.selected_label not in label_ids)

    def _hint(self) -> str:
        answer = self._session.answer
        if not answer.tree:
            return "Add your labels below. Their names are enough for the first suggestions."
        if answer.suggestion:
            return "" if answer.suggested else "The model suggests no label."
        if not answer.document:
            return "Suggestions appear here once there are documents."
        if self._session.learner.will_suggest:
            return "Suggestions are on their way. You can tick labels below meanwhile."
        return "There are no suggestions. Tick labels below."

    def _add_label(self) -> None:
        def refused(error: Exception) -> None:
            self.refusal.setText(str(error))
            self.refusal.show()
            self.new_label.setText(self.new_label.text() or path)

        path = self.new_label.text()
        self.new_label.clear()
        if path.strip():
            self._session.add_label(path, refused)
        else:
            self.shortlist.setFocus()
