"""Backing the open project up when that is due, and knowing whether its place is a safe one."""

import contextlib

from PySide6.QtCore import QObject, QTimer, Signal

from rubricator.app.session.import_controller import ImportController
from rubricator.app.threads.worker import Worker
from rubricator.core.project import Project
from rubricator.core.util.errors import RubricatorError, is_expected
from rubricator.core.util.location import place_warning

_LOOK_EVERY = 60_000  # milliseconds
_QUICK_TO_COPY = 50 * 10**6  # bytes; a larger project would hold up closing


class AutoBackup(QObject):
    changed = Signal()
    failed = Signal(object)

    def __init__(self, project: Project, imports: ImportController, parent: QObject) -> None:
        super().__init__(parent)
        self.warning = ""
        self._project, self._imports = project, imports
        self._worker = Worker("backup", self)
        self._dismissed = {""}
        self._timer = QTimer(self, singleShot=True, interval=_LOOK_EVERY)
        self._timer.timeout.connect(self.back_up_if_due)
        self._timer.start()
        self._worker.submit(lambda _: place_warning(project.folder), self._warn, self.failed.emit)

    def back_up_if_due(self) -> None:
        def not_done(error: Exception) -> None:
            if is_expected(error):
                self._warn(f"No backup was made. {error}")
                self._timer.start()
            else:
                self.failed.emit(error)

        if self._imports.is_running:
            self._timer.start()
        else:
            self._worker.submit(self._project.back_up_if_due, lambda _: self._timer.start(), not_done)

    def dismiss(self) -> None:
        self._dismissed.add(self.warning)
        self.warning = ""
        self.changed.emit()

    def close(self) -> None:
        self._timer.stop()
        self._worker.close()
        with contextlib.suppress(RubricatorError, OSError):  # it is tried again when the project is next open
            if self._project.database.path.stat().st_size < _QUICK_TO_COPY:
                self._project.back_up_if_due()

    def _warn(self, warning: str) -> None:
        if warning not in self._dismissed:
            self.warning = warning
            self.changed.emit()
