"""One condition on a column of the documents."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from rubricator.app.dialogs.form import FormDialog
from rubricator.app.widgets.common import STRETCH, button, one_line, plain_label, row
from rubricator.core.domain.filters import ColumnFilter, Operator

_COMPARISONS = {Operator.CONTAINS: "contains", Operator.IS: "is", Operator.BETWEEN: "is between"}
_RANGE_HINT = (
    "Write numbers such as 1250.5, or dates such as 2026-03-31, March 2026 or 2026. Both ends are included, "
    "and you may leave one empty."
)


class ColumnFilterDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        columns: Sequence[str],
        edited: ColumnFilter | None,
        save: Callable[[ColumnFilter | None], object],
    ) -> None:
        """`save` gets None if the filter is removed."""
        super().__init__(parent, "Filter by a column", "Filter")
        self._save = save
        start = edited or ColumnFilter(columns[0], Operator.CONTAINS, "")
        self.column, self.comparison = QComboBox(), QComboBox()
        for name in dict.fromkeys([*columns, start.column]):
            self.column.addItem(one_line(name, 40), name)
        for comparison, text in _COMPARISONS.items():
            self.comparison.addItem(text, comparison.value)
        self.column.setCurrentIndex(self.column.findData(start.column))
        self.comparison.setCurrentIndex(self.comparison.findData(str(start.comparison)))
        self.value, self.upper = QLineEdit(start.value), QLineEdit(start.upper)
        named = {"Column": self.column, "Comparison": self.comparison, "Value": self.value, "Upper end": self.upper}
        for name, widget in named.items():
            widget.setAccessibleName(name)
        self._and, self._hint = plain_label("and"), plain_label(look="muted", wrap=True)
        self.remove = button("&Remove this filter")
        self.remove.clicked.connect(lambda: self._finish(None))
        self.lay_out(
            row(self.column, self.comparison, self.value, self._and, self.upper), self._hint, row(self.remove, STRETCH)
        )
        self.remove.setVisible(edited is not None)
        self.setMinimumWidth(600)
        self.comparison.currentIndexChanged.connect(self._follow_comparison)
        self._follow_comparison()
        (self.value if edited else self.column).setFocus()

    def submit(self) -> None:
        comparison, value = self.comparison.currentData(), self.value.text().strip()
        upper = self.upper.text().strip() if comparison == Operator.BETWEEN else ""
        if value or upper or comparison == Operator.IS:
            self._finish(ColumnFilter(self.column.currentData(), comparison, value, upper))
        else:
            self.show_problem("Write a value to compare the column with.")

    def _finish(self, result: ColumnFilter | None) -> None:
        self.accept()
        self._save(result)

    def _follow_comparison(self) -> None:
        is_range = self.comparison.currentData() == Operator.BETWEEN
        for widget in (self._and, self.upper):
            widget.setVisible(is_range)
        self._hint.setText(_RANGE_HINT if is_range else "A document must pass this filter and all the others.\n")
