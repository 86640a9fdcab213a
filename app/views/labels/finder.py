"""The field that finds a label as one types, and offers to create one that is missing."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from rubricator.app.session.session import Session
from rubricator.app.widgets.choices import ChoiceList, creation_choices, label_choice
from rubricator.app.widgets.common import icon, plain_label
from rubricator.app.widgets.keys import KeepsEnter, SteersList
from rubricator.app.wording.remedies import for_window
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.labels import Label, parse_path
from rubricator.core.search.label_lookup import LabelFinder
from rubricator.core.util.errors import RubricatorError

_MOST_FOUND = 30


class FinderField(QLineEdit):
    finished = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(placeholderText="Type to find or create a label")
        self._session = session
        self._finder: LabelFinder | None = None
        self.setAccessibleName("Find or create a label")
        self.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.found = ChoiceList("Labels found")
        self.found.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.refusal = plain_label(look="warning", wrap=True)
        self.refusal.hide()
        KeepsEnter(self)
        SteersList(self, self.found)
        self.textChanged.connect(self._search)
        self.returnPressed.connect(self._choose)
        self.found.itemClicked.connect(self._choose)
        session.changed.connect(self._follow_changes)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape or (event.key() == Qt.Key.Key_Backspace and not self.text()):
            self._finish()
        else:
            super().keyPressEvent(event)
            event.accept()

    def _follow_changes(self, changes: ChangeSet) -> None:
        if changes.labels:
            self._finder = None
            self._search()

    def _search(self) -> None:
        tree, answer, typed = self._session.tree, self._session.review.answer, self.text()
        self.refusal.hide()
        if not typed.strip():
            self.found.show_choices([])
            return
        self._finder = self._finder or LabelFinder(tree)
        found = self._finder.find(typed, answer.suggestion.scores if answer.suggestion else None)[:_MOST_FOUND]
        try:
            path = parse_path(typed)
        except RubricatorError as error:
            self._refuse(error)
            path = ()
        if existing := tree.find(path):
            found = list(dict.fromkeys([existing.id, *found]))
        choices = [label_choice(tree, each, "ticked" if each in answer.ticks else "") for each in found]
        self.found.show_choices(choices + creation_choices(tree, path))

    def _choose(self) -> None:
        review, choice, typed = self._session.review, self.found.chosen, self.text()
        document = review.document
        self._finish()
        if choice is None:
            return
        if isinstance(choice.value, int):
            review.tick(choice.value)  # asking for a label by name means wanting it, so this never unticks
            review.select_label(choice.value)
            return

        def added(label: Label) -> None:
            if document and review.document and review.document.id == document.id:
                review.tick(label.id)
            review.release()

        def refused(error: Exception) -> None:
            review.release(replay=False)
            self.setText(self.text() or typed)
            self._refuse(error)

        review.hold()
        self._session.labels.add(choice.value, "", added, refused)

    def _refuse(self, error: Exception) -> None:
        self.refusal.setText(for_window(error))
        self.refusal.show()

    def _finish(self) -> None:
        self.clear()
        self.finished.emit()
