"""Adding a question to the project."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QLineEdit, QRadioButton, QWidget

from rubricator.app.dialogs.form import FormDialog, form_layout
from rubricator.app.session.session import Session
from rubricator.app.widgets.common import column, one_line, plain_label
from rubricator.core.domain.questions import Question, name_from_heading
from rubricator.core.util.progress import Progress

_SHOWN = 70  # characters of a heading


class QuestionDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, columns: Sequence[str]) -> None:
        """`columns` are those that it may read, beside the first question's."""
        super().__init__(parent, "New question", "Add")
        self._session, questions = session, session.state.questions
        self.name, self.text, self.labels = QLineEdit(placeholderText="Such as Urgency"), QComboBox(), QComboBox()
        self.text.addItem(f"The same text as “{one_line(questions[0].name, _SHOWN)}”", "")
        for name in columns:
            self.text.addItem(f"The column “{one_line(name, _SHOWN)}”", name)
        self.text.currentIndexChanged.connect(self._name_after_column)
        self.labels.addItem("No labels, so that Discover proposes some", None)
        for each in questions:
            self.labels.addItem(f"A copy of the labels of “{one_line(each.name, _SHOWN)}”", each.name)
        self.multi_label, self.single_label = QRadioButton("&Any number of labels"), QRadioButton("One &label at most")
        self.multi_label.setChecked(True)
        about = (
            "A question has its own labels, answers and models, over the same rows. Results can cross it with another."
        )
        self.lay_out(
            plain_label(about, "muted", wrap=True),
            form_layout(
                ("&Name", self.name),
                ("It &reads", self.text),
                ("It &starts with", self.labels),
                ("A document takes", column(self.multi_label, self.single_label, spacing=4)),
                spacing=12,
            ),
        )
        self.setMinimumWidth(560)
        self.name.setFocus()

    def submit(self) -> None:
        session, name, text = self._session, self.name.text(), list(filter(None, [self.text.currentData()]))
        single_label, lender = self.single_label.isChecked(), self.labels.currentData()

        def add(progress: Progress) -> Question:
            return session.project.questions.add(
                name, text=text, single_label=single_label, labels_from=lender, progress=progress
            )

        self.work(session.writes.submit, add, lambda added: session.question_wanted.emit(added.id))

    def _name_after_column(self) -> None:
        if not self.name.isModified():
            self.name.setText(name_from_heading(self.text.currentData()))
