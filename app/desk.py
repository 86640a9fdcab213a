"""Opening and closing projects, and bringing files in and out: everything that starts with a dialog."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from rubricator.app.dialogs.encoder import EncoderDialog
from rubricator.app.dialogs.export import ExportDialog
from rubricator.app.dialogs.files import choose_file, choose_folder
from rubricator.app.dialogs.importing import ImportDialog
from rubricator.app.dialogs.messages import ask, show_error, show_import_report
from rubricator.app.dialogs.new_project import NewProjectDialog
from rubricator.app.dialogs.progress import run_edit
from rubricator.app.preferences import Preferences
from rubricator.app.recent import remember_project
from rubricator.app.session import Session
from rubricator.app.wording import count_of, import_summary
from rubricator.app.worker import Worker
from rubricator.core.demo import ensure_demo
from rubricator.core.errors import RubricatorError
from rubricator.core.exporting import export_file
from rubricator.core.formats import SUFFIXES, format_of
from rubricator.core.formats.source import Source
from rubricator.core.importing import import_files
from rubricator.core.project import DATABASE_NAME, Project
from rubricator.core.store.import_edits import ImportReport

_DOCUMENT_FILES = f"Documents ({' '.join(f'*{suffix} *{suffix}.gz' for suffix in SUFFIXES)});;All files (*)"


class Desk(QObject):
    session_changed = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window = window
        self.session: Session | None = None
        self.preferences = Preferences(self)
        self._worker = Worker("desk", self)

    def new_project(self, files: Sequence[Path] = ()) -> None:
        dialog = NewProjectDialog(self.window, self._worker, files[0] if files else None)
        dialog.created.connect(lambda project: self._adopt(project, files))
        dialog.open()

    def choose_project(self) -> None:
        choose_folder(self.window, "Open a project's folder", self.open_project)

    def open_project(self, folder: Path) -> None:
        self._open(lambda: folder)

    def open_demo(self) -> None:
        self._open(ensure_demo)

    def close_project(self) -> None:
        self._replace_session(None)

    def take_dropped(self, paths: Sequence[Path]) -> None:
        if paths[0].is_dir() or paths[0].name == DATABASE_NAME:
            self.open_project(paths[0])
            return
        try:
            for path in paths:
                format_of(path)
        except RubricatorError as error:
            self.fail(error)
        else:
            (self.import_files if self.session else self.new_project)(paths)

    def choose_import(self) -> None:
        choose_file(self.window, "Import documents", _DOCUMENT_FILES, lambda path: self.import_files([path]))

    def import_files(self, paths: Sequence[Path]) -> None:
        """One preview after another."""
        if self.session and paths:
            session = self.session
            dialog = ImportDialog(self.window, self._worker, paths[0], single_label=session.single_label)
            dialog.chosen.connect(lambda source: self._import(session, source, paths[1:]))
            dialog.open()

    def choose_export(self, *, selected: bool = False) -> None:
        if session := self.session:
            ids = session.browser.selected_ids() if selected else None
            has_model = session.learner.model is not None
            dialog = ExportDialog(self.window, session.project.name, len(ids) if ids else None, has_model=has_model)
            dialog.chosen.connect(lambda path, predictions: self._export(session, path, predictions, ids))
            dialog.open()

    def choose_encoder(self) -> None:
        if session := self.session:
            dialog = EncoderDialog(self.window, session.project.encoder)
            dialog.chosen.connect(session.learner.encoder.load)
            dialog.open()

    def choose_encoder_folder(self) -> None:
        if session := self.session:
            choose_folder(self.window, "An encoder's folder", lambda folder: session.learner.encoder.load(str(folder)))

    def fail(self, error: Exception) -> None:
        show_error(self.window, error)

    def close(self) -> None:
        self._worker.close()
        self.close_project()

    def _open(self, locate: Callable[[], Path]) -> None:
        self._worker.submit(lambda _: Project.open(locate()), self._adopt, self.fail)

    def _adopt(self, project: Project, files: Sequence[Path] = ()) -> None:
        if self.session and self.session.project.folder == project.folder:
            project.close()
            return
        try:
            session = Session(project, self)
        except RubricatorError as error:
            project.close()
            self.fail(error)
            return
        session.failed.connect(self.fail)
        session.undo_would_remove_documents.connect(self._ask_before_undoing)
        remember_project(project.folder)
        self._replace_session(session)
        self.import_files(files)

    def _ask_before_undoing(self, description: str) -> None:
        if session := self.session:
            question = f"Undo “{description}”? Its documents will leave the project."
            ask(self.window, question, {"&Undo the import": lambda: session.undo(even_an_import=True)})

    def _replace_session(self, session: Session | None) -> None:
        old, self.session = self.session, session
        self.session_changed.emit()
        if old:
            old.close()
            old.deleteLater()

    def _import(self, session: Session, source: Source, waiting: Sequence[Path]) -> None:
        def done(report: ImportReport) -> None:
            session.told.emit(import_summary(report))
            self.import_files(waiting)
            if report.rejected or report.conflicts or not report.added:
                show_import_report(self.window, report)

        run_edit(
            self.window,
            session.editor,
            "Import",
            lambda progress: import_files(session.project, [source], progress=progress),
            done,
        )

    def _export(self, session: Session, path: Path, predictions: bool, ids: list[int] | None) -> None:
        run_edit(
            self.window,
            session.editor,
            "Export",
            lambda progress: export_file(
                session.project, path, predictions=predictions, progress=progress, document_ids=ids
            ),
            lambda count: session.told.emit(f"Wrote {count_of(count, 'document')} to {path}."),
            touches=[],
        )
