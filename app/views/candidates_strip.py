"""A strip that offers the finished documents which probably need a new label."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import STRETCH, ActionButton, ElidedLabel, row
from rubricator.app.wording.phrases import count_of


class CandidatesStrip(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.setProperty("look", "notice")
        self.message, dismiss = ElidedLabel(), ActionButton(actions["dismiss_candidates"], "Not now")
        check = ActionButton(
            actions["review_candidates"], f"Review them ({actions['review_candidates'].shortcut().toString()})"
        )
        self.setLayout(row(self.message, STRETCH, check, dismiss, margins=(16, 6, 12, 6)))
        self.hide()
        session.candidates.changed.connect(self._refresh)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        candidates, tree = self._session.candidates, self._session.tree
        if candidates.label_id and candidates.label_id in tree:
            documents = count_of(len(candidates.document_ids), "document")
            self.message.setText(f"{documents} that you reviewed earlier may need {tree.path(candidates.label_id)}.")
        self.setVisible(candidates.label_id in tree)
