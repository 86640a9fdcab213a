"""The filter that narrows every figure of the Results page."""

from functools import partial

from PySide6.QtWidgets import QFrame, QMenu, QPushButton

from rubricator.app.dialogs.column_filter import ColumnFilterDialog
from rubricator.app.session.session import Session
from rubricator.app.widgets.common import as_caption, button, plain_tooltip, row
from rubricator.core.domain.filters import ColumnFilter, Operator
from rubricator.core.estimation.grouping import EMPTY, Breakdown, divide
from rubricator.core.estimation.labelling import document_ids

_MOST_VALUES = 30  # in a menu


class FilterChips(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._results = session, session.results
        self.add, self.menu, self._row = button("Filter"), QMenu(self), row(spacing=6)
        self.chips: list[QPushButton] = []
        self.add.setMenu(self.menu)
        self.add.setToolTip("Count only some of the rows, on every tab and in the report.")
        self.setLayout(row(self._row, self.add, spacing=6))
        self.menu.aboutToShow.connect(self._fill)
        self._results.changed.connect(self._refresh)
        self._refresh()

    def _fill(self) -> None:
        self.menu.clear()
        for name in self._results.kinds.categories:
            values = self.menu.addMenu(as_caption(name, 40))
            values.aboutToShow.connect(partial(self._list_values, values, name))
        self.menu.addAction("A range, or another condition…", self._ask)

    def _list_values(self, menu: QMenu, column: str) -> None:
        def show(values: list[str]) -> None:
            menu.clear()
            for value in values[:_MOST_VALUES]:
                wanted = ColumnFilter(column, Operator.IS, value * (value != EMPTY))
                menu.addAction(as_caption(value, 60), partial(self._keep, wanted))

        if menu.isEmpty():
            menu.addAction("Looking for its values…").setEnabled(False)
            project = self._session.project
            self._session.read(lambda: divide(project, document_ids(project)[1], Breakdown(column)).names, show)

    def _ask(self) -> None:
        ColumnFilterDialog(self.window(), self._results.kinds.columns, None, self._keep).open()

    def _keep(self, wanted: ColumnFilter | None) -> None:
        """In place of an earlier one on that column, since no row has two of its values."""
        if wanted:
            self._results.filter_by(
                [*(each for each in self._results.choices.where if each.column != wanted.column), wanted]
            )

    def _remove(self, place: int) -> None:
        self._results.filter_by([each for at, each in enumerate(self._results.choices.where) if at != place])

    def _refresh(self) -> None:
        where = self._results.choices.where
        while len(self.chips) < len(where):
            self.chips.append(chip := button("", "inviting"))
            chip.setMinimumWidth(60)
            chip.clicked.connect(partial(self._remove, len(self.chips) - 1))
            self._row.addWidget(chip)
        for chip, each in zip(self.chips, where, strict=False):
            chip.setText(f"{as_caption(each.described, 36)}  ✕")
            chip.setToolTip(plain_tooltip(f"{each.described}\nClick to remove this filter."))
        for place, chip in enumerate(self.chips):
            chip.setVisible(place < len(where))
        self.add.setEnabled(bool(self._results.kinds.columns))
