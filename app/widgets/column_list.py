"""A list of the user's own columns, each with a tick."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from rubricator.app.widgets.common import one_line

_MOST_SHOWN = 7


class ColumnList(QListWidget):
    def __init__(self, columns: Sequence[str], ticked: Collection[str], *, keeps_ticked: bool = False) -> None:
        """With `keeps_ticked`, those that start ticked cannot be unticked."""
        super().__init__()
        self._columns = list(dict.fromkeys([*columns, *ticked]))
        self.setProperty("look", "table")
        self.setAccessibleName("Columns")
        for name in self._columns:
            item = QListWidgetItem(one_line(name), self)
            item.setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)
            if keeps_ticked and name in ticked:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
        self.setFixedHeight(min(self.count(), _MOST_SHOWN) * self.sizeHintForRow(0) + 8)

    @property
    def ticked(self) -> list[str]:
        return [name for at, name in enumerate(self._columns) if self.item(at).checkState() == Qt.CheckState.Checked]
