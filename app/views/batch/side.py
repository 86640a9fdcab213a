"""Beside a batch: the selected row's whole text, the labels that it may get instead, and the guideline."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import label_colour
from rubricator.app.views.guideline import GuidelinePanel
from rubricator.app.widgets.choices import ChoiceList, label_choice
from rubricator.app.widgets.common import ActionButton, ElidedLabel, column, one_line, plain_label, row
from rubricator.app.widgets.reading_pane import ReadingPane

_BUTTONS = {"batch_give": "Other  /", "batch_none": "None  0", "batch_later": "Later  →"}


class SidePanel(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._batches = session, session.batches
        self.setProperty("look", "side")
        self.setFixedWidth(340)
        self.title, self.pane = ElidedLabel(look="heading"), ReadingPane()
        self.pane.setMinimumHeight(60)
        self.pane.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.alternatives = ChoiceList("Other likely labels")
        self.alternatives.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.guideline = GuidelinePanel(session, 14)
        self._heading, self._hint = plain_label(look="heading"), plain_label(look="muted")
        instead = column(
            row(10, self._heading),
            row(10, self._hint),
            self.alternatives,
            row(
                *(ActionButton(actions[name], text) for name, text in _BUTTONS.items()), margins=(8, 0, 8, 0), spacing=4
            ),
            margins=(4, 6, 4, 8),
            spacing=4,
        )
        layout = column(
            row(self.title, margins=(20, 12, 14, 0)),
            self.pane,
            instead,
            self.guideline,
            margins=(1, 0, 0, 0),
            spacing=0,
        )
        layout.setStretch(1, 1)
        layout.setStretch(2, 2)
        self.setLayout(layout)
        self.alternatives.clicked.connect(
            lambda index: self._batches.give(self.alternatives.choices[index.row()].value)
        )

    def refresh(self) -> None:
        batches, tree = self._batches, self._session.tree
        if not ((sheet := batches.sheet) and (document := batches.document)):
            return
        self.title.setText(one_line(f"Document {document.external_id}"))
        self.pane.show_text(document.text)
        if label_id := sheet.shaded_label(batches.row):
            self.pane.shade(sheet.evidence.get(document.id, []), label_colour(tree[label_id]))
        is_ticking, given = sheet.batch.checked and not self._session.single_label, sheet.given(batches.row) or ()
        self._heading.setText("Its labels" if is_ticking else "Give it another label")
        self._hint.setText(
            "A number adds a label, or takes it off."
            if is_ticking
            else "A wrong row needs its right label."
            if sheet.batch.checked
            else "If you give none, it comes back in a later batch."
        )
        choices = [
            label_choice(tree, each, f"✓  {number}" if each in given else str(number))
            for number, each in enumerate(batches.alternatives, 1)
        ]
        if choices != self.alternatives.choices:
            self.alternatives.show_choices(choices)
        self.alternatives.setCurrentRow(next((at for at, each in enumerate(choices) if each.value in given), -1))
        self.guideline.refresh()
