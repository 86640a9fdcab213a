"""How the column that Browse sorts or ranges by is read: what was assumed, and the question about unclear dates."""

from PySide6.QtWidgets import QWidget

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import column, plain_label
from rubricator.app.widgets.date_order_question import DateOrderQuestion
from rubricator.core.domain.filters import Operator, Order
from rubricator.core.store.column_keys import SortKeyState, read_keyed
from rubricator.core.values.dates import DateOrder


class ColumnReading(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._browser, self._asked_about = session, session.browser, ""
        self._is_due = True
        self.question, self.note = DateOrderQuestion(), plain_label(look="muted", wrap=True)
        self.setLayout(column(self.question, self.note))
        self.question.answered.connect(self._answer)
        self._browser.changed.connect(self._follow_search)
        self.hide()

    def _answer(self, order: DateOrder) -> None:
        self._session.results.read_dates_with(self._asked_about, order, self._browser.refresh)

    def _follow_search(self) -> None:
        if self._is_due and not self._browser.is_searching:
            self._show()
        self._is_due = self._browser.is_searching

    def _show(self) -> None:
        wanted = self._browser.filter
        names = [each.column for each in wanted.column_filters if each.comparison == Operator.BETWEEN]
        names += [wanted.order_column] if wanted.order == Order.COLUMN and wanted.order_column else []
        keyed = read_keyed(self._session.project.database) if names else {}
        used = {name: keyed[name] for name in names if name in keyed}
        self._asked_about = max(used, key=lambda name: (bool(used[name].unclear), bool(used[name].order)), default="")
        asked = used.get(self._asked_about, SortKeyState())
        self.question.show_state(asked.question(self._asked_about), DateOrder(asked.order) if asked.order else None)
        self.note.setText(" ".join(filter(None, (each.note for each in used.values()))))
        self.note.setVisible(bool(self.note.text()))
        self.setVisible(bool(self.note.text()) or not self.question.isHidden())
