"""The name that a person's answers are signed with."""

from PySide6.QtWidgets import QLineEdit, QWidget

from rubricator.app.dialogs.form import FormDialog
from rubricator.app.session.session import Session
from rubricator.app.widgets.common import plain_label


class NameDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Your name", "Save")
        self._session = session
        self.name = QLineEdit(session.project.annotator)
        self.name.setAccessibleName("Your name")
        self.name.selectAll()
        about = "Your new answers in this project are signed with this name. Earlier ones keep theirs."
        self.lay_out(self.name, plain_label(about, "muted"))
        self.name.setFocus()

    def submit(self) -> None:
        session, name = self._session, self.name.text()

        def done(_result: None) -> None:
            self.accept()
            session.status_message.emit(f"Your answers are now signed {session.project.annotator}.")

        self.hold()
        session.writes.submit(lambda _: session.project.sign_as(name), done, self.refuse)
