"""Beside a batch: the selected row's whole text, the other labels that it may get, and the guideline."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QSizePolicy

from rubricator.app.session.batch_controller import Sheet, Verdict
from rubricator.app.session.session import Session
from rubricator.app.settings.theme import label_colour
from rubricator.app.views.guideline import GuidelinePanel
from rubricator.app.widgets.choices import ChoiceList, label_choice
from rubricator.app.widgets.common import (
    ActionButton,
    ElidedLabel,
    column,
    frame,
    one_line,
    plain_label,
    plain_tooltip,
    row,
)
from rubricator.app.widgets.context_view import ContextView
from rubricator.app.widgets.reading_pane import ReadingPane
from rubricator.app.widgets.shading import attention_shades
from rubricator.core.domain.labels import LabelTree

_BUTTONS = {"batch_give": "Other  /", "batch_none": "None  0", "batch_later": "Later  →"}


class SidePanel(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._batches = session, session.batches
        self.setProperty("look", "side")
        self.setFixedWidth(340)
        self.title, self.pane = ElidedLabel(look="heading"), ReadingPane()
        self.context = ContextView()
        self.pane.setMinimumHeight(40)
        self.pane.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.alternatives = ChoiceList("Other likely labels")
        self.alternatives.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.guideline = GuidelinePanel(session, 14, with_hint=False)
        self._heading, self._hint = plain_label(look="heading"), plain_label(look="muted")
        self.outcome = plain_label(wrap=True)
        self._saved = frame(
            column(plain_label("What will be saved", "heading"), self.outcome, margins=(14, 6, 10, 2), spacing=2),
            "section",
        )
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
        document = column(
            row(self.title, margins=(20, 12, 14, 0)),
            row(self.context, margins=(20, 0, 14, 0)),
            self.pane,
            self._saved,
            spacing=0,
            stretch=[0, 0, 1],
        )
        # The text gives way to a longer outcome, so that the list does not slip from under the pointer.
        self.pane.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.setLayout(column(document, instead, self.guideline, margins=(1, 0, 0, 0), spacing=0, stretch=[2, 3]))
        self.alternatives.clicked.connect(
            lambda index: self._batches.give(self.alternatives.choices[index.row()].value)
        )

    def refresh(self) -> None:
        batches, tree = self._batches, self._session.tree
        if not ((sheet := batches.sheet) and (document := batches.document)):
            return
        self.title.setText(one_line(f"Document {document.external_id}"))
        self.context.show_context(sheet.contexts[document.id])
        self.pane.show_text(document.text)
        if label_id := sheet.shaded_label(batches.row):
            self.pane.shade(
                attention_shades(document.text, sheet.evidence.get(document.id, []), label_colour(tree[label_id]))
            )
        is_ticking, given = sheet.batch.checked and not self._session.single_label, sheet.given(batches.row) or ()
        self._saved.setVisible(batches.takes_several)
        self._hint.setVisible(not batches.takes_several)
        if batches.takes_several:
            self.outcome.setText(_outcome(sheet, batches.row, tree))
            self.outcome.setToolTip(plain_tooltip(self.outcome.text()))
        self._heading.setText(
            "Its labels"
            if is_ticking
            else "Add or take off other labels"
            if batches.takes_several
            else "Give it another label"
        )
        self._hint.setText(
            "A number adds a label, or takes it off."
            if is_ticking
            else "A wrong row needs its right label."
            if sheet.batch.checked
            else "If you give none, it comes back in a later batch."
        )
        picked = set(given) - {sheet.batch.label_id, *batches.alternatives} if batches.takes_several else ()
        choices = [label_choice(tree, each, "✓") for each in sorted(picked) if each in tree]
        choices += [
            label_choice(tree, each, f"✓  {number}" if each in given else str(number))
            for number, each in enumerate(batches.alternatives, 1)
        ]
        is_same_list = [each.value for each in choices] == [each.value for each in self.alternatives.choices]
        scrolled = self.alternatives.verticalScrollBar().value()
        if choices != self.alternatives.choices:
            self.alternatives.show_choices(choices)
        self.alternatives.setCurrentRow(next((at for at, each in enumerate(choices) if each.value in given), -1))
        if is_same_list:
            self.alternatives.doItemsLayout()
            self.alternatives.verticalScrollBar().setValue(scrolled)
        self.guideline.refresh()


def _outcome(sheet: Sheet, place: int, tree: LabelTree) -> str:
    """What Enter saves for that row of a multi-label batch."""

    def line(opening: str, label_ids: Iterable[int]) -> list[str]:
        names = "; ".join(tree[each].name for each in sorted(label_ids))
        return [f"{opening}: {names}"] if names else []

    mark, earlier = sheet.mark(place), sheet.earlier_labels(place, tree)
    if mark is Verdict.LATER:
        return "\n".join(["Nothing. The row is left for later.", *line("It already has", earlier)])
    if mark is Verdict.NO_LABEL_FITS:
        return "\n".join(["No to every label.", *line("It loses", earlier)])
    given = tree.most_specific(tree.replacements(sheet.given(place) or ()))
    refused = {sheet.batch.label_id} - tree.with_ancestors(given)
    return "\n".join([*line("Yes", given), *line("No", refused), *line("It already has", earlier)])
