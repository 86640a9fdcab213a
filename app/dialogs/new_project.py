"""A new project's documents, name and kind."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QRadioButton, QWidget

from rubricator.app.dialogs.files import (
    DOCUMENT_FILES,
    LABEL_FILES,
    choose_file,
    choose_files,
    choose_folder,
    projects_folder,
)
from rubricator.app.dialogs.form import FormDialog, form_layout
from rubricator.app.dialogs.messages import inform
from rubricator.app.threads.worker import Worker
from rubricator.app.widgets.common import STRETCH, ElidedLabel, button, column, plain_label, row, set_look
from rubricator.core.deployment.model_export import start_from
from rubricator.core.formats.label_file import read_label_file
from rubricator.core.inference.encoder_files import ENCODERS_ON_OFFER
from rubricator.core.project import Project
from rubricator.core.util.progress import Progress


class NewProjectDialog(FormDialog):
    created = Signal(object, object)  # the project, and the files to import into it

    def __init__(self, parent: QWidget, worker: Worker, files: Sequence[Path]) -> None:
        super().__init__(parent, "New project", "Create")
        self._window, self._worker = parent, worker
        self._notes: list[str] = []  # what was guessed about the label file
        self.name, self.documents = QLineEdit(), ElidedLabel()
        self._take_files(files)
        self.choose_files, choose_documents_folder = button("&Files…"), button("F&older…")
        self.choose_files.clicked.connect(lambda: choose_files(self, "Documents", DOCUMENT_FILES, self._take_files))
        choose_documents_folder.clicked.connect(
            lambda: choose_folder(self, "A folder of documents", lambda folder: self._take_files([folder]))
        )
        self.location = QLineEdit(str(projects_folder()))
        self.labels = QLineEdit(placeholderText="Optional: without one, Discover proposes labels")
        self.model = QLineEdit(placeholderText="Optional: an exported model, which brings its labels")
        self.multi_label = QRadioButton("&Any number of labels")
        self.multi_label.setChecked(True)
        self.single_label = QRadioButton("One &label at most")
        self.encoder = QComboBox()
        self.encoder.addItem("Automatic, by the documents' language")
        for reference, description in ENCODERS_ON_OFFER.items():
            self.encoder.addItem(description, reference)
        browse_location, browse_model, browse_labels = (button("Choose…") for _ in range(3))
        browse_model.clicked.connect(self.choose_model)
        self.model.textChanged.connect(self._follow_model)
        browse_location.clicked.connect(
            lambda: choose_folder(self, "Keep the project in", lambda path: self.location.setText(str(path)))
        )
        browse_labels.clicked.connect(
            lambda: choose_file(self, "Labels", LABEL_FILES, lambda path: self.labels.setText(str(path)))
        )
        form = self._form = form_layout(spacing=12)
        form.addRow("Documents", row(self.documents, STRETCH, self.choose_files, choose_documents_folder))
        form.addRow("&Name", self.name)
        form.addRow("Keep it in", row(self.location, browse_location))
        form.addRow("Start from", row(self.model, browse_model))
        self._first_row_without_model = form.rowCount()
        form.addRow("Label list", row(self.labels, browse_labels))
        form.addRow("Languag&e", self.encoder)
        finality = plain_label("You cannot change this choice after the project is created.", "warning")
        form.addRow("A document takes", column(self.multi_label, self.single_label, finality, spacing=4))
        self.lay_out(form)
        self.setMinimumWidth(640)
        self.name.setFocus()

    def choose_model(self) -> None:
        choose_folder(self, "An exported model's folder", lambda path: self.model.setText(str(path)))

    def submit(self) -> None:
        name, labels, single_label = self.name.text().strip(), self.labels.text().strip(), self.single_label.isChecked()
        if name in ("", ".", "..") or Path(name).name != name:
            self.show_problem("Give the project a name, without slashes.")
            return
        folder = Path(self.location.text().strip()).expanduser() / name
        encoder, model = self.encoder.currentData(), self.model.text().strip()

        def create(progress: Progress) -> Project:
            if model:
                return start_from(Path(model).expanduser(), folder, progress)
            tree = read_label_file(Path(labels).expanduser()) if labels else None
            self._notes = tree.notes if tree else []
            return Project.create(folder, single_label=single_label, labels=tree, encoder=encoder)

        if model:
            self.work(self._worker.submit, create, self._created)
        else:
            self.hold()
            self._worker.submit(create, self._created, self.refuse)

    def _take_files(self, files: Sequence[Path]) -> None:
        """The first names the project, unless the person has."""
        self._files = list(files)
        self.documents.setText(", ".join(file.name for file in files) or "Choose them now, or import them later")
        set_look(self.documents, "" if files else "muted")
        stem = Path(files[0].name.removesuffix(".gz")).stem if files else "My project"
        names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        if not self.name.isModified():
            self.name.setText(next(name for name in names if not (projects_folder() / name).exists()))
            self.name.selectAll()

    def _follow_model(self, written: str) -> None:
        for place in range(self._first_row_without_model, self._form.rowCount()):
            self._form.setRowVisible(place, not written.strip())
        QTimer.singleShot(0, self, lambda: self.resize(self.width(), self.sizeHint().height()))  # once laid out

    def _created(self, project: Project) -> None:
        self.accept()
        self._window.activateWindow()  # when two dialogs close at once, a window manager may focus nothing
        self.created.emit(project, self._files)
        if self._notes:
            inform(self._window, " ".join(self._notes))
