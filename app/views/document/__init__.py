"""The current document, with the buttons that finish it."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QPixmap
from PySide6.QtWidgets import QFrame, QLabel, QStackedLayout

from rubricator.app.display_text import MAX_SHOWN
from rubricator.app.session import Session
from rubricator.app.theme import label_colour
from rubricator.app.views.document.reading_pane import ReadingPane
from rubricator.app.widgets import (
    STRETCH,
    ActionButton,
    ElidedLabel,
    column,
    frame,
    one_line,
    plain_label,
    plain_tooltip,
    row,
    set_look,
)
from rubricator.app.wording import value_text
from rubricator.core.documents import State

_STATE_NAMES = {State.UNSEEN: "Not reviewed", State.SKIPPED: "Skipped", State.REVIEWED: "✓ Confirmed"}


class DocumentView(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.setProperty("look", "page")
        self.title, self.meta = ElidedLabel(look="title"), ElidedLabel(look="muted")
        self.state = plain_label(look="chip")
        self.pane = ReadingPane()
        self._swatch, self.legend = QLabel(), ElidedLabel(look="muted")
        self.limit = plain_label(look="warning", wrap=True)
        self.confirm = ActionButton(actions["confirm"], "", "primary")
        self.confirm.setMinimumWidth(170)
        back, undo, skip = (ActionButton(actions[name], name.capitalize()) for name in ("back", "undo", "skip"))
        reading = column(
            column(row(self.title, STRETCH, self.state), self.meta, margins=(24, 16, 24, 4), spacing=2),
            self.pane,
            column(self.limit, row(self._swatch, self.legend, STRETCH), margins=(24, 4, 24, 10)),
            frame(row(back, undo, STRETCH, skip, self.confirm, margins=(24, 12, 24, 12)), "footer"),
            spacing=0,
        )
        empty = column(
            STRETCH,
            row(STRETCH, plain_label("No documents yet", "title"), STRETCH),
            row(STRETCH, plain_label("Import a CSV or JSONL file, or drop one on this window.", "muted"), STRETCH),
            8,
            row(STRETCH, ActionButton(actions["import"], "Import documents…", "primary"), STRETCH),
            STRETCH,
        )
        self._pages = QStackedLayout(self)
        self._pages.addWidget(frame(empty))
        self._pages.addWidget(frame(reading))
        session.document_changed.connect(self._show_document)
        session.answer_changed.connect(self._show_answer)
        session.learner.changed.connect(self._show_answer)
        self._show_document()
        self._show_answer()

    def _show_document(self) -> None:
        document = self._session.document
        self._pages.setCurrentIndex(int(document is not None))
        if document:
            self.title.setText(one_line(f"Document {document.external_id}"))
            details = [
                one_line(f"{name}: {value_text(value)}")
                for name, value in document.meta.items()
                if value not in ("", None)
            ]
            self.meta.setText("   ·   ".join(details))
            self.meta.setToolTip(plain_tooltip("\n".join(details)))
            self.pane.show_text(document.text)

    def _show_answer(self) -> None:
        session, answer = self._session, self._session.answer
        if answer.document is None:
            return
        changed = answer.is_reviewed and answer.ticks != answer.document.labels
        self.state.setText("Changed, not yet confirmed" if changed else _STATE_NAMES[answer.document.state])
        set_look(self.state, "good-chip" if answer.is_reviewed and not changed else "chip")
        self.confirm.setText("Confirm  ↵" if answer.ticks or not session.can_confirm else "No label fits  ↵")
        selected = session.selected_label
        colour = label_colour(answer.tree[selected]) if selected else QColor()
        self.pane.shade(session.evidence(), colour)
        swatch = QPixmap(12, 12)
        shaded = selected and self.pane.extraSelections()
        swatch.fill(colour if shaded else Qt.GlobalColor.transparent)
        self._swatch.setPixmap(swatch)
        self.legend.setText(f"Where the model looked for {answer.tree.path(selected)}" if selected and shaded else "")
        self.limit.setText(self._limits())
        self.limit.setVisible(bool(self.limit.text()))

    def _limits(self) -> str:
        prediction, notes = self._session.prediction, []
        if prediction and prediction.reached_limit:
            notes.append(f"The model read the first {prediction.read_up_to:,} characters of this document.")
        if not self.pane.display.is_whole:
            notes.append(f"Only the first {MAX_SHOWN:,} characters are shown; exports hold all of it.")
        return " ".join(notes)
