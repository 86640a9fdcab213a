"""Under the text: what its shading means and the label's marked words, or the buttons that mark the selected words."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QLabel, QSizePolicy, QStackedWidget

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import label_colour
from rubricator.app.widgets.common import (
    STRETCH,
    ActionButton,
    ElidedLabel,
    column,
    frame,
    one_line,
    plain_tooltip,
    row,
    swatch,
)
from rubricator.app.wording.phrases import marked_words
from rubricator.core.domain.label_words import MAX_PHRASE_LENGTH

_HINT = "Click a word, or select a phrase, to mark it as evidence or as no evidence."


class WordBar(QStackedWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._swatch, self.legend, self.words = QLabel(), ElidedLabel(look="muted"), ElidedLabel(look="muted")
        self.phrase, self._question = ElidedLabel(look="title"), ElidedLabel(look="muted")
        self.evidence, self.no_evidence = (ActionButton(actions[name], "") for name in ("evidence", "no_evidence"))
        self.addWidget(frame(column(row(self._swatch, self.legend, STRETCH), self.words, spacing=2)))
        asking = column(self.phrase, self._question, spacing=0)
        self.addWidget(frame(row(asking, STRETCH, self.evidence, self.no_evidence, spacing=6)))

    def refresh(self, *, is_shaded: bool) -> None:
        review, marker = self._session.review, self._session.words
        tree, selected = review.answer.tree, review.selected_label
        path, marked = (tree.path(selected), marked_words(tree[selected])) if selected else ("", "")
        self.setCurrentIndex(int(bool(marker.phrase and selected)))
        colour = label_colour(tree[selected]) if selected and is_shaded else QColor(Qt.GlobalColor.transparent)
        self._swatch.setPixmap(swatch(colour))
        self.legend.setText(f"Where the model looked for {path}" if is_shaded else path if marked else "")
        self.words.setText(marked or (_HINT if selected else ""))
        self.words.setToolTip(plain_tooltip(f"{marked}\nPress F2 to edit these words.") if marked else "")
        self.phrase.setText(f"“{one_line(marker.phrase, MAX_PHRASE_LENGTH)}”")
        self._question.setText(
            f"Is this evidence for {path}?" if marker.can_mark else "Select fewer words to mark them."
        )
        self.evidence.setText("Unmark  +" if marker.verdict is True else "Evidence  +")
        self.no_evidence.setText("Unmark  −" if marker.verdict is False else "No evidence  −")
