"""Choosing a backup to go back to."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from rubricator.app.dialogs.form import FormDialog
from rubricator.app.widgets.common import plain_label
from rubricator.app.wording.phrases import backup_cells
from rubricator.core.store.backups import Backup

Listed = Sequence[tuple[Backup, tuple[int, int] | None]]  # each with its counts


class BackupsDialog(FormDialog):
    def __init__(
        self, parent: QWidget, backups: Listed, restore: Callable[[Backup], object], finding: str = ""
    ) -> None:
        super().__init__(parent, "Restore a backup", "Restore")
        self._backups, self._restore = backups, restore
        self.table = QTreeWidget()
        self.table.setProperty("look", "table")
        self.table.setAccessibleName("Backups")
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(["Made", "Holds", "Why", "Size"])
        for place, width in enumerate((150, 360, 150, 70)):
            self.table.setColumnWidth(place, width)
        self.table.addTopLevelItems([QTreeWidgetItem(backup_cells(*each)) for each in backups])
        readable = [place for place, (_, counts) in enumerate(backups) if counts]
        if first := readable and self.table.topLevelItem(readable[0]):
            self.table.setCurrentItem(first)
        if not backups:
            self.table.hide()
        self.go.setEnabled(bool(readable))
        about = (
            "The project goes back to that moment. Its present database is kept among the backups."
            if backups
            else "This project has no backup yet. One is made about every ten minutes while you work."
        )
        self.lay_out(
            *([plain_label(finding, "warning", wrap=True)] if finding else []),
            plain_label(about, wrap=True),
            self.table,
        )
        self.setMinimumWidth(810 if backups else 520)

    def submit(self) -> None:
        backup, _ = self._backups[self.table.currentIndex().row()]
        self.accept()
        self._restore(backup)
