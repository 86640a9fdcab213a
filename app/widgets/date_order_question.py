"""Asking whether a column's dates have the day, the month or the year first."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from rubricator.app.widgets.common import STRETCH, button, one_line, plain_label, row
from rubricator.core.values.dates import AmbiguousDates, DateOrder


class DateOrderQuestion(QFrame):
    """It asks when the dates cannot tell, and afterwards shows the answer, which can be changed."""

    answered = Signal(object)  # a DateOrder

    def __init__(self) -> None:
        super().__init__()
        self.message = plain_label()
        self.answers = {order: button(f"{order.capitalize()} first") for order in DateOrder}
        self.setLayout(row(self.message, *self.answers.values(), STRETCH))
        for order, each in self.answers.items():
            each.clicked.connect(partial(self._answer, order))

    def show_state(self, question: AmbiguousDates | None, used: DateOrder | None) -> None:
        if question:
            self.message.setText(f"{one_line(question.finding)} Which is it?")
        else:
            self.message.setText(f"These dates are read with the {used} first. Change that to:")
        for order, each in self.answers.items():
            each.setVisible(order in question.orders if question else order is not used)
        self.setVisible(bool(question or used))

    def _answer(self, order: DateOrder, _is_checked: bool = False) -> None:
        self.answered.emit(order)
