"""Opening and closing projects."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from rubricator.app.actions.import_export import ImportExport
from rubricator.app.dialogs.backups import BackupsDialog, Listed
from rubricator.app.dialogs.diagnosis import DiagnosisDialog
from rubricator.app.dialogs.encoder import EncoderDialog
from rubricator.app.dialogs.files import choose_file, choose_folder
from rubricator.app.dialogs.merge import run_merge
from rubricator.app.dialogs.messages import ask, inform, show_error
from rubricator.app.dialogs.new_project import NewProjectDialog
from rubricator.app.dialogs.progress import ProgressDialog
from rubricator.app.dialogs.shares import SHARE_FILES, JoinDialog
from rubricator.app.session.navigation import Page
from rubricator.app.session.session import Session
from rubricator.app.settings.device import restore_device
from rubricator.app.settings.preferences import Preferences
from rubricator.app.settings.recent import remember_project
from rubricator.app.threads.worker import Worker
from rubricator.app.wording.erasure import what_stays, what_went
from rubricator.core.diagnostics.doctor import diagnose
from rubricator.core.erasure.erasing import Erasure, erase, finish_erasure, is_unfinished
from rubricator.core.erasure.plan import ErasurePlan
from rubricator.core.formats.share_file import ShareFile, is_share, read_share
from rubricator.core.io.demo import ensure_demo
from rubricator.core.project import DATABASE_NAME, Project, is_project, project_folder
from rubricator.core.store.backups import Backup, list_backups, restore
from rubricator.core.store.setting_names import OPEN_QUESTION
from rubricator.core.util.errors import Cancelled, DamagedProject
from rubricator.core.util.locks import WINDOW, holding
from rubricator.core.util.log import log_failure
from rubricator.core.util.progress import Progress

_log = logging.getLogger(__name__)


class ProjectManager(QObject):
    session_changed = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window = window
        self.session: Session | None = None
        self._lock = ExitStack()  # on the open project, against a second window
        self._is_choosing_backup = False
        self.preferences = Preferences(self)
        self._worker = Worker("projects", self)
        self.import_export = ImportExport(window, self._worker)

    def new_project(self, files: Sequence[Path] = ()) -> None:
        dialog = NewProjectDialog(self.window, self._worker, files)
        dialog.created.connect(self._adopt)
        dialog.open()

    def choose_project(self) -> None:
        choose_folder(self.window, "Open a project's folder", self.open_project)

    def open_project(self, folder: Path) -> None:
        if is_unfinished(home := folder.parent if folder.name == DATABASE_NAME else folder):
            self._run_erasure(home, lambda progress: finish_erasure(project_folder(home) / DATABASE_NAME, progress))
        else:
            self._open(lambda: folder)

    def open_demo(self, *, with_labels: bool = True) -> None:
        self._open(partial(ensure_demo, with_labels=with_labels))

    def choose_share(self) -> None:
        choose_file(self.window, "Open a share", SHARE_FILES, self.open_share)

    def open_share(self, file: Path) -> None:
        def show(share: ShareFile) -> None:
            dialog = JoinDialog(self.window, self._worker, file, share.head)
            dialog.created.connect(self._adopt)
            dialog.open()

        self._worker.submit(lambda _: read_share(file), show, self.fail)

    def finish_writing(self) -> bool:
        """Returns False if an edit could not be saved. The person is told, and the project must stay open."""
        return self.session is None or self.session.finish_writing()

    def close_project(self) -> bool:
        if is_saved := self.finish_writing():
            self._replace_session(None)
        return is_saved

    def switch_question(self, question_id: int) -> None:
        if not (session := self.session) or question_id == session.project.question_id:
            return
        is_removed = session.question.id != session.project.question_id
        is_long_run = session.training.is_training and session.training.recipe_in_training != "quick"
        if session.imports.is_running and not is_removed:
            session.status_message.emit("Wait for the import to end, and then go to the other question.")
        elif is_long_run and not is_removed:
            said = "A model is being trained for this question. Stop it, and go to the other question?"
            ask(
                self.window,
                f"{said} Retrain goes on from there, unless you begin another long run first.",
                {"&Stop": partial(self._switch, question_id)},
            )
        else:
            self._switch(question_id)

    def take_dropped(self, paths: Sequence[Path]) -> None:
        if is_project(paths[0]) or paths[0].name == DATABASE_NAME:
            self.open_project(paths[0])
        elif shares := list(filter(is_share, paths)):
            self._take_shares(shares)
        elif self.session:
            self.import_export.import_files(self.session, paths)
        else:
            self.new_project(paths)

    def choose_encoder(self) -> None:
        if session := self.session:
            dialog = EncoderDialog(
                self.window, session.project.encoder, has_base=bool(session.state.inherited_examples)
            )
            dialog.chosen.connect(session.encoder.load)
            dialog.open()

    def choose_encoder_folder(self) -> None:
        if session := self.session:
            choose_folder(self.window, "An encoder's folder", lambda folder: session.encoder.load(str(folder)))

    def choose_backup(self, folder: Path | None = None, finding: str = "") -> None:
        """Offers the backups of the project in `folder`, or else those of the open project."""
        folder = folder or (self.session.project.folder if self.session else None)
        if not folder or self._is_choosing_backup:
            return
        database, self._is_choosing_backup = folder / DATABASE_NAME, True

        def show(listed: Listed) -> None:
            dialog = BackupsDialog(self.window, listed, partial(self._restore, database), finding)
            dialog.finished.connect(lambda: setattr(self, "_is_choosing_backup", False))
            dialog.open()

        def failed(error: Exception) -> None:
            self._is_choosing_backup = False
            self.fail(error)

        self._worker.submit(lambda _: [(each, each.counts()) for each in list_backups(database)], show, failed)

    def erase(self, plan: ErasurePlan) -> None:
        """The project is closed meanwhile, so that no page and no thread keeps what is erased."""
        if (session := self.session) and self.close_project():
            self._run_erasure(session.project.folder, partial(erase, session.project.database.path, plan))

    def check_computer(self) -> None:
        restore_device()
        ProgressDialog(self.window, "Check this computer").run(
            self._worker.submit, diagnose, lambda found: DiagnosisDialog(self.window, found).open(), self.fail
        )

    def fail(self, error: BaseException) -> None:
        if isinstance(error, DamagedProject):
            self.choose_backup(error.folder, error.finding)
        elif not isinstance(error, Cancelled):
            show_error(self.window, error)

    def close(self) -> None:
        self._worker.close()
        self._replace_session(None)

    def _take_shares(self, files: Sequence[Path]) -> None:
        if not (session := self.session):
            self.open_share(files[0])
            return
        answers = {"&Merge": partial(run_merge, self.window, session, files)}
        if len(files) == 1:
            answers["&Open as a new project"] = partial(self.open_share, files[0])
        ask(self.window, f"Merge {', '.join(file.name for file in files)} into {session.project.name}?", answers)

    def _open(self, locate: Callable[[], Path]) -> None:
        def open_last_question(_progress: Progress) -> Project:
            project = Project.open(locate())
            last = project.setting(OPEN_QUESTION)
            return project.question(last) if any(each.id == last for each in project.questions.all()) else project

        self._worker.submit(open_last_question, self._adopt, self.fail)

    def _switch(self, question_id: int) -> None:
        """The page in front stays, if the other question has labels. The window keeps its lock meanwhile."""
        if not ((old := self.session) and self.finish_writing()):
            return
        project, page, lock = old.project.question(question_id), old.navigation.page, self._lock.pop_all()
        old.close()  # first, since both would run the model
        self.session = None
        if self._start(project, lock) and (session := self.session):
            session.writes.submit(lambda _: project.remember(OPEN_QUESTION, question_id))
            if session.tree and page is not Page.DISCOVER:
                session.navigation.show(page)
        else:
            self.session_changed.emit()
        old.deleteLater()

    def _restore(self, database: Path, backup: Backup) -> None:
        was_open = self.session and self.session.project.database.path == database
        if was_open and not self.close_project():
            return

        def reopen() -> None:
            if was_open:
                self.open_project(database)

        def not_done(error: Exception) -> None:
            self.fail(error)
            reopen()

        work = partial(restore, database, backup)
        ProgressDialog(self.window, "Restore").run(
            self._worker.submit, work, lambda _: self.open_project(database), not_done, reopen
        )

    def _run_erasure(self, folder: Path, work: Callable[[Progress], Erasure | None]) -> None:
        def done(erasure: Erasure | None) -> None:
            self.open_project(folder)
            if erasure:
                inform(
                    self.window,
                    "\n".join([" ".join(what_went(erasure)), "", *what_stays(erasure.out_of_reach)]).strip(),
                )

        def not_done(error: Exception) -> None:
            self.fail(error)
            if not is_unfinished(folder):
                self.open_project(folder)

        def stopped() -> None:
            inform(self.window, f"The erasure is not finished. It goes on when you next open {folder.name}.")

        ProgressDialog(self.window, "Erase rows for good").run(self._worker.submit, work, done, not_done, stopped)

    def _adopt(self, project: Project, files: Sequence[Path] = ()) -> None:
        if (self.session and self.session.project.folder == project.folder) or not self.finish_writing():
            project.close()
            return
        if self._start(project, None) and self.session:
            self.import_export.import_files(self.session, files)

    def _start(self, project: Project, held: ExitStack | None) -> bool:
        lock = held or ExitStack()
        try:
            if not held:
                lock.enter_context(holding(project.folder, WINDOW, "another window"))
            session = Session(project, self)
        except Exception as error:
            log_failure(_log, "Opening a project", error)
            lock.close()
            project.close()
            self.fail(error)
            return False
        session.question_wanted.connect(self.switch_question, Qt.ConnectionType.QueuedConnection)
        session.failed.connect(self.fail)
        session.history.would_remove_documents.connect(self._ask_before_undoing)
        remember_project(project.folder)
        self._replace_session(session)
        self._lock = lock
        return True

    def _ask_before_undoing(self, description: str) -> None:
        if session := self.session:
            going = "Its documents will leave the project."
            if description.startswith("Add the question"):
                going = "The question will leave the project, and the rows will stay."
            question = f"Undo “{description}”? {going}"
            verb = "&Undo the import" if description.startswith("Import") else "&Undo"
            ask(self.window, question, {verb: lambda: session.history.undo(even_an_import=True)})

    def _replace_session(self, session: Session | None) -> None:
        old, self.session = self.session, session
        self.session_changed.emit()
        if old:
            old.close()
            old.deleteLater()
        self._lock.close()
