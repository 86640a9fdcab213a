"""A strip that offers the finished documents which probably need a new label."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from rubricator.app.session import Session
from rubricator.app.widgets import STRETCH, ActionButton, ElidedLabel, row
from rubricator.app.wording import count_of


class OfferStrip(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.setProperty("look", "notice")
        self.message, dismiss = ElidedLabel(), ActionButton(actions["dismiss_offer"], "Not now")
        check = ActionButton(actions["take_offer"], f"Check them ({actions['take_offer'].shortcut().toString()})")
        self.setLayout(row(self.message, STRETCH, check, dismiss, margins=(16, 6, 12, 6)))
        self.hide()
        session.offer.changed.connect(self._refresh)
        session.tree_changed.connect(self._refresh)

    def _refresh(self) -> None:
        offer, tree = self._session.offer, self._session.tree
        if offer.label_id and offer.label_id in tree:
            documents = count_of(len(offer.document_ids), "document")
            self.message.setText(f"{documents} that you finished earlier may need {tree.path(offer.label_id)}.")
        self.setVisible(offer.label_id in tree)
