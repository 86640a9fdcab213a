"""The main window: the welcome screen, or the workbench of the open project."""

from PySide6.QtCore import QByteArray, QEvent, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from rubricator.app.actions.menus import Commands
from rubricator.app.actions.project_manager import ProjectManager
from rubricator.app.dialogs.files import local_paths
from rubricator.app.settings.recent import app_settings, recent_projects
from rubricator.app.threads.gui_priority import gui_priority
from rubricator.app.views.welcome import Welcome
from rubricator.app.views.workbench import Workbench
from rubricator.resources import RESOURCES

_FRAME = QSize(16, 40)  # about what a title bar and borders take


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.manager = ProjectManager(self)
        self._commands = Commands(self, self.manager)
        self.named_actions = self._commands.actions
        self.welcome = Welcome(self.named_actions)
        self.workbench: Workbench | None = None
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        self.setAcceptDrops(True)
        self.resize(QSize(1280, 720).boundedTo(self.screen().availableSize() - _FRAME))
        if isinstance(geometry := app_settings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self.welcome.recent_chosen.connect(self.manager.open_project)
        self.manager.preferences.changed.connect(self._refresh_actions)
        self.manager.session_changed.connect(self._show_session)
        self._show_session()

    def event(self, event: QEvent) -> bool:
        if (kind := event.type()) == QEvent.Type.ShortcutOverride:
            self._commands.catch_up()
        if kind != QEvent.Type.UpdateRequest:
            return super().event(event)
        with gui_priority():
            return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := local_paths(event.mimeData()):
            self.manager.take_dropped(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.manager.finish_writing():
            event.ignore()
            return
        app_settings().setValue("geometry", self.saveGeometry())
        self.hide()  # a long run may take a few seconds to write its checkpoint
        self.manager.close()
        super().closeEvent(event)

    def _show_session(self) -> None:
        session = self.manager.session
        if self.workbench:
            self._pages.removeWidget(self.workbench)
            self.workbench.deleteLater()
        self.workbench = Workbench(session, self.named_actions, self.manager.preferences) if session else None
        self._refresh_actions()
        self.setWindowTitle(f"{session.project.name} — Rubricator" if session else "Rubricator")
        if session and self.workbench:
            self._pages.setCurrentIndex(self._pages.addWidget(self.workbench))
            self.workbench.setFocus()
            for part in (
                session.navigation,
                session.browser,
                session.candidates,
                session.queue,
                session.discovery,
                session.batches,
                session.finish,
                session.imports,
                session.words,
                session.shading,
                session.sentiments,
                session.guide,
            ):
                part.changed.connect(self._refresh_actions)
            for changed in (session.review.answer_changed, session.changed, session.model_status_changed):
                changed.connect(self._refresh_actions)
        else:
            self.welcome.show_recent(recent_projects())

    def _refresh_actions(self) -> None:
        self._commands.refresh()
