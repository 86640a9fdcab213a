"""Choosing the shares to hand out, and where to keep one that was given."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLayout, QLineEdit, QSpinBox, QWidget

from rubricator.app.dialogs.files import choose_folder, documents_folder, projects_folder
from rubricator.app.dialogs.form import FormDialog, form_layout
from rubricator.app.session.session import Session
from rubricator.app.threads.worker import Worker
from rubricator.app.widgets.column_list import ColumnList
from rubricator.app.widgets.common import button, one_line, plain_label, row
from rubricator.app.wording.phrases import count_of, taken_back
from rubricator.core.formats.share_file import SHARE_SUFFIX, ShareHeader
from rubricator.core.team.sharing import USUAL_OVERLAP, Share, hand_out, open_share, take_back
from rubricator.core.util.progress import Progress

SHARE_FILES = f"Shares (*{SHARE_SUFFIX});;All files (*)"


class HandOutDialog(FormDialog):
    written = Signal(object)  # the shares

    def __init__(self, parent: QWidget, session: Session, columns: Sequence[str]) -> None:
        super().__init__(parent, "Hand out shares", "Write the shares")
        self._session = session
        self.people = QLineEdit(placeholderText="Their names, with commas between")
        self.documents = QSpinBox(maximum=10**7, singleStep=50)
        self.documents.setSpecialValueText("Split all the documents that are left")
        self.overlap = QSpinBox(maximum=100, singleStep=5, suffix="%", value=round(100 * USUAL_OVERLAP))
        self.blind = QCheckBox("&Blind: they see no suggestions, so the model cannot sway them")
        self.folder = QLineEdit(str(documents_folder() / f"{session.project.name} shares"))
        about = (
            "Everyone gets the documents in the overlap, which measure inter-annotator agreement.\n"
            "With one colleague, the overlap comes from documents that you have already reviewed."
        )
        form = form_layout(spacing=12)
        form.addRow("&Colleagues", self.people)
        form.addRow("&Documents each", self.documents)
        form.addRow("&Overlap", self.overlap)
        form.addRow("", plain_label(about, "muted"))
        form.addRow("", self.blind)
        self.columns = ColumnList(columns, session.state.context_columns, keeps_ticked=True)
        if self.columns.count():
            context = " with its context" * bool(session.state.context_columns)
            form.addRow("Co&lumns to send", self.columns)
            form.addRow(
                "", plain_label(f"Colleagues get the text{context}, and only the columns that you tick.", "muted")
            )
        form.addRow("Write them to", _with_chooser(self, self.folder, lambda folder: folder))
        self.lay_out(form, 6)
        self.setMinimumWidth(620)

    def submit(self) -> None:
        people, project = [name for name in self.people.text().split(",") if name.strip()], self._session.project
        size, overlap, blind = self.documents.value() or None, self.overlap.value() / 100, self.blind.isChecked()
        folder = Path(self.folder.text().strip()).expanduser()
        columns = self.columns.ticked

        def write(progress: Progress) -> list[Share]:
            return hand_out(
                project, people, folder, size=size, overlap=overlap, blind=blind, columns=columns, progress=progress
            )

        self.work(self._session.writes.submit, write, self.written.emit)


class TakeBackDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, counts: dict[str, int]) -> None:
        super().__init__(parent, "Take back documents", "Take them back")
        self._session = session
        self.colleague = QComboBox()
        self.colleague.addItem("Every colleague", "")
        for name in filter(None, counts):
            self.colleague.addItem(f"{one_line(name)}: {count_of(counts[name], 'unanswered document')}", name)
        about = (
            "Your queues will serve the documents that have no answer yet.\n"
            "If a colleague hands back answers later, you can still merge them."
        )
        form = form_layout(("&From", self.colleague))
        self.lay_out(form, plain_label(about, "muted"), 6)

    def submit(self) -> None:
        session, name = self._session, self.colleague.currentData()

        def write(_progress: Progress) -> str:
            count = take_back(session.project, [name] if name else [])
            return taken_back(count, len(session.project.handed_out.ids()))

        self.work(session.writes.submit, write, session.status_message.emit)


class JoinDialog(FormDialog):
    created = Signal(object)  # the project

    def __init__(self, parent: QWidget, worker: Worker, file: Path, head: ShareHeader) -> None:
        super().__init__(parent, "Open a share", "Open")
        self._worker, self._file = worker, file
        self.folder = QLineEdit(str(projects_folder() / file.stem))
        self.about = plain_label(
            f"{count_of(head.documents, 'document')} of {one_line(head.project)}, for {one_line(head.annotator)}"
            f"{' to label blind' if head.blind else ''}.",
            "verdict",
            wrap=True,
        )
        advice = "It becomes a project of your own. When you are done, hand back your answers from the Team menu."
        form = form_layout(("Keep it in", _with_chooser(self, self.folder, lambda folder: folder / file.stem)))
        self.lay_out(self.about, plain_label(advice, "muted"), 4, form, 6)
        self.setMinimumWidth(620)

    def submit(self) -> None:
        folder = Path(self.folder.text().strip()).expanduser()
        self.work(self._worker.submit, partial(open_share, self._file, folder, None), self.created.emit)


def _with_chooser(dialog: QWidget, field: QLineEdit, within: Callable[[Path], Path]) -> QLayout:
    chooser = button("Choose…")
    field.setAccessibleName("Folder")
    chooser.clicked.connect(lambda: choose_folder(dialog, "Folder", lambda path: field.setText(str(within(path)))))
    return row(field, chooser)
