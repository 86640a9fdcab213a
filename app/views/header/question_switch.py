"""The header's control for the question, which takes the place of the project's name when there are several."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import ElidedLabel, as_caption, button, plain_tooltip, row
from rubricator.core.domain.change_set import ChangeSet

_WIDTH, _PADDING = 200, 38  # pixels
_IN_MENU = ("next_question", "previous_question", "new_question", "rename_question", "remove_question")


class QuestionSwitch(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._actions = session, actions
        self.project_name, self.chooser = ElidedLabel(session.project.name, "title"), button("", "question")
        self.chooser.setAccessibleName("Question")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.chooser.setMenu(self.menu)
        self.setLayout(row(self.project_name, self.chooser))
        self.setMaximumWidth(_WIDTH)
        session.changed.connect(self._follow)
        self._follow(ChangeSet(questions=True))

    def _follow(self, changes: ChangeSet) -> None:
        if not changes.questions:
            return
        session, question = self._session, self._session.question
        self.project_name.setVisible(not session.has_several_questions)
        self.chooser.setVisible(session.has_several_questions)
        self.chooser.ensurePolished()
        shown = self.chooser.fontMetrics().elidedText(question.name, Qt.TextElideMode.ElideMiddle, _WIDTH - _PADDING)
        self.chooser.setText(shown.replace("&", "&&"))
        place = f"Question {session.state.questions.index(question) + 1} of {len(session.state.questions)}"
        key = self._actions["next_question"].shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.chooser.setToolTip(plain_tooltip(f"{place}: {question.name}\n{key} goes to the next."))

    def _fill_menu(self) -> None:
        self.menu.clear()
        for question in self._session.state.questions:
            action = self.menu.addAction(as_caption(question.name, 300))
            action.setCheckable(True)
            action.setChecked(question == self._session.question)
            action.triggered.connect(partial(self._choose, question.id))
        self.menu.addSeparator()
        self.menu.addActions([self._actions[name] for name in _IN_MENU])

    def _choose(self, question_id: int, _checked: bool = False) -> None:
        self._session.question_wanted.emit(question_id)
