"""Getting a project's encoder ready in the background, and knowing why it is not."""

import logging

from PySide6.QtCore import QObject, Signal

from rubricator.app.threads.worker import Task, Worker
from rubricator.app.wording.remedies import for_window
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import encoder_reference
from rubricator.core.inference.fetching import fetch_chosen, naming_download
from rubricator.core.project import Project
from rubricator.core.scoring.project_encoder import better_encoder, encoder_warning, project_encoder, why_better
from rubricator.core.util.errors import Cancelled, EncoderUnavailable
from rubricator.core.util.progress import Progress, Step

_CLOSING_PATIENCE = 5.0  # a stalled download cannot be interrupted, and must not hold the window
_log = logging.getLogger(__name__)


class EncoderLoader(QObject):
    changed = Signal()
    status_message = Signal(str)
    loaded = Signal(bool)  # whether it replaces another

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.current: Encoder | None = None
        self.reference = ""  # the project's name for it
        self.step: Step | None = None  # of a download or a conversion
        self.problem = ""
        self.warning = ""
        self._project = project
        self._worker = Worker("encoder", self)
        self._task: Task | None = None
        self._wanted: str | None = None
        self._checked_at = 0  # documents
        self._has_tried_better = False

    @property
    def is_loading(self) -> bool:
        return self._task is not None

    def require(self) -> Encoder:
        if self.current is None:
            raise EncoderUnavailable("The encoder is not loaded.")
        return self.current

    def load(self, name_or_folder: str | None = None) -> None:
        """The project switches to another encoder only if that one loads."""

        def work(progress: Progress) -> tuple[Encoder, bool]:
            project, before = self._project, self._project.encoder
            reference = encoder_reference(name_or_folder) if name_or_folder else before
            if reference == better_encoder(project):
                progress = naming_download(reference, why_better(project), progress)
            files = fetch_chosen(reference, progress) if name_or_folder else None
            encoder = Encoder(files) if files and reference != before else project_encoder(project, progress)
            if name_or_folder:
                project.use_encoder(reference)
            _log.info("Loaded %s on the %s, %s", reference, encoder.device, "int8" if encoder.is_int8 else "fp32")
            return encoder, reference != before

        self.problem, self._wanted = "", name_or_folder
        self._task = self._worker.submit(work, self._loaded, self._failed, self._stepped)
        self.changed.emit()

    def retry(self) -> None:
        self.load(self._wanted)

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    def dismiss(self) -> None:
        self.problem = self.warning = ""
        self.changed.emit()

    def follow_count(self, documents: int) -> None:
        """Many new documents may be in another language."""
        if abs(documents - self._checked_at) > self._checked_at // 10:
            self._checked_at = documents
            self._check()

    def close(self) -> None:
        self._worker.close(_CLOSING_PATIENCE if self.step else None)

    def _check(self) -> None:
        def work(_progress: Progress) -> tuple[str, str | None]:
            model = self._project.models.active()  # one with its own encoder took minutes to train
            better = None if model and model.has_own_encoder else better_encoder(self._project)
            return encoder_warning(self._project, files), better

        if self.current:
            files = self.current.files
            self._worker.submit(work, self._checked, self._failed)

    def _stepped(self, step: Step) -> None:
        self.step = step
        self.changed.emit()

    def _checked(self, found: tuple[str, str | None]) -> None:
        warning, better = found
        self.warning = for_window(warning)
        if better and not self._has_tried_better and not self.is_loading:
            self._has_tried_better = True
            self.status_message.emit(
                "Not all documents are in English, so the project changes to the multilingual encoder."
            )
            self.load(better)
        self.changed.emit()

    def _loaded(self, result: tuple[Encoder, bool]) -> None:
        self._task = self.step = None
        (self.current, switched), self.reference = result, self._project.encoder
        self.warning = ""
        self._check()
        self.loaded.emit(switched)
        self.changed.emit()

    def _failed(self, error: Exception) -> None:
        self._task = self.step = None
        self.problem = "The encoder's download was cancelled." if isinstance(error, Cancelled) else for_window(error)
        self.changed.emit()
