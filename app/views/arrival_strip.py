"""After an import: how the file was read, and the offer to label its documents."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import ActionButton, button, one_line, plain_label, row
from rubricator.app.wording.phrases import count_of

_MOST_NOTES = 5


class ArrivalStrip(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._imports, self._offer = session.imports, actions["label_arrival"]
        self.setProperty("look", "notice")
        self.message, self.dismiss = plain_label(wrap=True), button("Dismiss", "link")
        self.label = ActionButton(self._offer, "")
        self.again = ActionButton(actions["import_again"], "Import it another way…")
        self.setLayout(row(self.message, self.label, self.again, self.dismiss, margins=(16, 6, 12, 6), stretch=[1]))
        self.dismiss.clicked.connect(lambda: self._imports.announce(None))
        for changed in (self._imports.changed, self._offer.changed):
            changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        arrival, is_offered = self._imports.arrival, self._offer.isEnabled()
        if arrival:
            documents = count_of(arrival.unlabelled, "new document")
            offer = [f"The model can give the {documents} machine labels now."] if is_offered else []
            self.message.setText(one_line(" ".join([*arrival.notes[:_MOST_NOTES], *offer]), 900))
            self.label.setText(f"Label them ({self._offer.shortcut().toString()})")
            self.label.setVisible(is_offered)
            self.again.setVisible(bool(arrival.notes))
        self.setVisible(bool(arrival and (arrival.notes or is_offered)))
