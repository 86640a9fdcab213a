"""The journal, newest first."""

from collections.abc import Mapping
from datetime import datetime

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QFrame

from rubricator.app.session.session import Session
from rubricator.app.widgets.choices import Choice, ChoiceList
from rubricator.app.widgets.common import STRETCH, ActionButton, column, one_line, plain_label, plain_tooltip, row
from rubricator.app.widgets.keys import KeepsEnter
from rubricator.core.store.journal import Entry

_PAGE = 100
_MOST = 500


class HistoryPanel(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self._limit = _PAGE
        self.setProperty("look", "side")
        self.setFixedWidth(270)
        self.entries = ChoiceList("History", two_lines=True)
        self.hint = plain_label(look="muted", wrap=True)
        steps = (ActionButton(actions["undo"], "", "tool"), ActionButton(actions["redo"], "", "tool"))
        heading = row(8, plain_label("History", "heading"), STRETCH, *steps, spacing=2)
        self.setLayout(column(heading, self.entries, row(8, self.hint), margins=(6, 8, 6, 10), spacing=6))
        KeepsEnter(self.entries)
        self.entries.itemClicked.connect(self._show_subject)
        self.entries.itemActivated.connect(self._show_subject)
        self.entries.verticalScrollBar().valueChanged.connect(self._read_more)
        session.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._session.read(lambda: self._session.project.journal.recent(self._limit), self._show)

    def _read_more(self, scrolled: int) -> None:
        at_the_end = scrolled == self.entries.verticalScrollBar().maximum()
        if at_the_end and len(self.entries.choices) == self._limit < _MOST:
            self._limit += _PAGE
            self._refresh()

    def _show(self, entries: list[Entry]) -> None:
        scrolled = self.entries.verticalScrollBar().value()
        self.entries.show_choices([_choice(entry) for entry in entries])
        for place, entry in enumerate(entries):
            self.entries.item(place).setToolTip(plain_tooltip(entry.description))
        self.entries.setCurrentRow(next((place for place, entry in enumerate(entries) if not entry.undone), -1))
        self.entries.doItemsLayout()
        self.entries.verticalScrollBar().setValue(scrolled)
        self.hint.setText(
            "Choose an edit to see what it changed."
            if entries
            else "There are no edits yet. Every edit will be listed here."
        )

    def _show_subject(self) -> None:
        if choice := self.entries.chosen:
            self._session.read(
                lambda: self._session.project.journal.subject_of(choice.value), self._session.history.show_subject
            )


def _choice(entry: Entry) -> Choice:
    made = datetime.fromisoformat(entry.created_at).astimezone()
    when = f"{made:%H:%M}" if made.date() == datetime.now().date() else f"{made:%Y-%m-%d %H:%M}"
    detail = " · ".join([*(["undone"] if entry.undone else []), when, one_line(entry.annotator)])
    return Choice(entry, one_line(entry.description), detail, faded=entry.undone)
