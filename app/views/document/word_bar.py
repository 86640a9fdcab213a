"""Under the text: what its shading means and the label's marked words, or the buttons that mark the selected words."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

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
)
from rubricator.app.widgets.legend import Entry, Legend
from rubricator.app.widgets.shading import AGAINST, FOR
from rubricator.app.wording.phrases import marked_words
from rubricator.core.domain.label_words import MAX_PHRASE_LENGTH
from rubricator.core.domain.labels import Label

_HINT = "Click a word, or select a phrase, to mark it as evidence or as no evidence."


class WordBar(QStackedWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.legend, self.words = Legend(), ElidedLabel(look="muted")
        self.switch = ActionButton(actions["attention"], "Attention", "link")
        self.phrase, self._question = ElidedLabel(look="title"), ElidedLabel(look="muted")
        self.evidence, self.no_evidence = (ActionButton(actions[name], "") for name in ("evidence", "no_evidence"))
        self.addWidget(frame(column(row(self.legend, self.switch), self.words, spacing=2)))
        asking = column(self.phrase, self._question, spacing=0)
        self.addWidget(frame(row(asking, STRETCH, self.evidence, self.no_evidence, spacing=6)))

    def refresh(self, *, is_shaded: bool) -> None:
        review, marker = self._session.review, self._session.words
        tree, selected = review.answer.tree, review.selected_label
        path, marked = (tree.path(selected), marked_words(tree[selected])) if selected else ("", "")
        self.setCurrentIndex(int(bool(marker.phrase and selected)))
        self.legend.show_entries(self._entries(tree[selected], is_shaded=is_shaded) if selected else [])
        self.switch.setText("Show for and against" if self._session.shading.shows_attention else "Show the attention")
        self.switch.setVisible(bool(review.prediction and selected))
        self.words.setText(marked or (_HINT if selected else ""))
        self.words.setToolTip(plain_tooltip(f"{marked}\nPress F2 to edit these words.") if marked else "")
        self.phrase.setText(f"“{one_line(marker.phrase, MAX_PHRASE_LENGTH)}”")
        self._question.setText(
            f"Is this evidence for {path}?" if marker.can_mark else "Select fewer words to mark them."
        )
        self.evidence.setText("Unmark  +" if marker.verdict is True else "Evidence  +")
        self.no_evidence.setText("Unmark  −" if marker.verdict is False else "No evidence  −")

    def _entries(self, label: Label, *, is_shaded: bool) -> list[Entry]:
        shading = self._session.shading
        if step := shading.step:
            return [(None, "Trying the text without each word" + f": {step.done} of {step.total}" * bool(step.total))]
        if not is_shaded:
            return [(None, label.name)] * bool(marked_words(label))
        if shading.shows_attention:
            return [(label_colour(label), f"Attention: where the model looked for {label.name}")]
        return [(FOR, f"Words for {label.name}"), (AGAINST, "Words against it")]
