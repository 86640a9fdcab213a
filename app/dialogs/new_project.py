"""Naming a new project and choosing its kind."""

from itertools import count
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QRadioButton, QWidget

from rubricator.app.dialogs.files import LABEL_FILES, choose_file, choose_folder, documents_folder
from rubricator.app.dialogs.form import FormDialog
from rubricator.app.threads.worker import Worker
from rubricator.app.widgets.common import button, column, row
from rubricator.core.delivery.exported import start_from
from rubricator.core.formats.label_file import read_label_file
from rubricator.core.inference.encoder_files import ENCODERS_ON_OFFER
from rubricator.core.progress import Progress
from rubricator.core.project import Project


class NewProjectDialog(FormDialog):
    created = Signal(object)

    def __init__(self, parent: QWidget, worker: Worker, first_file: Path | None) -> None:
        super().__init__(parent, "New project", "Create")
        self._window, self._worker = parent, worker
        stem = Path(first_file.name.removesuffix(".gz")).stem if first_file else "My project"
        names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        self.name = QLineEdit(next(name for name in names if not (documents_folder() / name).exists()))
        self.name.selectAll()
        self.location = QLineEdit(str(documents_folder()))
        self.labels = QLineEdit(placeholderText="Optional: a CSV file, or one path a line")
        self.model = QLineEdit(placeholderText="Optional: an exported model, which brings its labels")
        self.multi_label = QRadioButton("Any number of labels")
        self.multi_label.setChecked(True)
        self.single_label = QRadioButton("One label at most")
        self.encoder = QComboBox()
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
        form = self._form = QFormLayout()
        form.setSpacing(12)
        form.addRow("&Name", self.name)
        form.addRow("Keep it in", row(self.location, browse_location))
        form.addRow("Start from", row(self.model, browse_model))
        self._first_row_without_model = form.rowCount()
        form.addRow("Label list", row(self.labels, browse_labels))
        form.addRow("&Encoder", self.encoder)
        form.addRow("A document takes", column(self.multi_label, self.single_label, spacing=4))
        self.lay_out(form)
        self.setMinimumWidth(560)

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
            return Project.create(folder, single_label=single_label, labels=tree, encoder=encoder)

        if model:
            self.work(self._worker.submit, create, self._created)
        else:
            self.hold()
            self._worker.submit(create, self._created, self.refuse)

    def _follow_model(self, written: str) -> None:
        for place in range(self._first_row_without_model, self._form.rowCount()):
            self._form.setRowVisible(place, not written.strip())
        QTimer.singleShot(0, self, lambda: self.resize(self.width(), self.sizeHint().height()))  # once laid out

    def _created(self, project: Project) -> None:
        self.accept()
        self._window.activateWindow()  # when two dialogs close at once, a window manager may focus nothing
        self.created.emit(project)
