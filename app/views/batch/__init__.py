"""Batch review: one label, and about twenty documents to confirm together."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QLabel, QStackedLayout

from rubricator.app.session.batch_controller import Sheet, Verdict
from rubricator.app.session.session import Session
from rubricator.app.settings.preferences import Preferences
from rubricator.app.settings.theme import label_colour
from rubricator.app.views.batch.rows import BatchRows
from rubricator.app.views.batch.side import SidePanel
from rubricator.app.views.batch.turns import TurnsStrip
from rubricator.app.widgets.busy import BusyStrip
from rubricator.app.widgets.common import (
    STRETCH,
    ActionButton,
    ElidedLabel,
    column,
    empty_state,
    frame,
    no_documents,
    plain_label,
    row,
    swatch,
)
from rubricator.app.widgets.keys import is_typing
from rubricator.app.wording.phrases import count_of
from rubricator.core.results.summaries import describe_spot_check


class BatchPage(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction], preferences: Preferences) -> None:
        super().__init__()
        self._session, self._batches = session, session.batches
        self.setProperty("look", "page")
        self._swatch, self.title, self.about = QLabel(), ElidedLabel(look="title"), ElidedLabel(look="muted")
        self.rows, self.side = BatchRows(session, actions, preferences), SidePanel(session, actions)
        self.confirm = ActionButton(actions["batch_confirm"], "", "primary")
        self.confirm.setMinimumWidth(190)
        self._busy, self._busy_when_empty = BusyStrip(), BusyStrip()
        self._busy.keep_room(False)
        self._busy.cancel.setProperty("look", "link")  # no taller than the title
        heading = row(self._swatch, self.title, 8, self.about, STRETCH, self._busy, margins=(16, 8, 12, 6))
        tools = row(
            ActionButton(actions["batch_choose"], "Choose a label…"),
            ActionButton(actions["undo"], "", "tool"),
            STRETCH,
            ActionButton(actions["batch_skip"], "Skip the batch"),
            self.confirm,
            margins=(16, 8, 16, 8),
        )
        self._sheet = frame(row(column(heading, self.rows, frame(tools, "footer"), spacing=0), self.side, spacing=0))
        self.why_empty = plain_label(look="verdict", wrap=True)
        self.why_empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.why_empty.setFixedWidth(620)
        self._ways_on = {
            name: ActionButton(actions[name], text)
            for name, text in (
                ("batch_all", "Review all labels"),
                ("page_review", "Go to Review"),
                ("page_discover", "Go to Discover"),
                ("page_results", "See the results"),
                ("spot_check", "Go on with the spot check"),
            )
        }
        self._empty = empty_state("", self.why_empty, self._busy_when_empty, *self._ways_on.values())
        self._no_documents = no_documents(actions)
        self.turns, self._pages = TurnsStrip(session, actions), QStackedLayout()
        for page in (self._empty, self._no_documents, self._sheet):
            self._pages.addWidget(page)
        self.setLayout(column(self.turns, self._pages, spacing=0, stretch=[0, 1]))
        self.setFocusProxy(self.rows)
        for busy in (self._busy, self._busy_when_empty):
            busy.cancel.clicked.connect(self._batches.cancel)
        for changed in (self._batches.changed, session.finish.changed, session.changed, session.model_status_changed):
            changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Each row has a letter."""
        if is_typing(event) and Qt.Key.Key_A <= event.key() <= Qt.Key.Key_Z and not event.isAutoRepeat():
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._batches.mark(Verdict.LATER, event.key() - Qt.Key.Key_A)
            else:
                self._batches.toggle(event.key() - Qt.Key.Key_A)
        else:
            super().keyPressEvent(event)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        session, batches, sheet = self._session, self._batches, self._batches.sheet
        is_shown = sheet and sheet.fits(session.tree)
        page = self._sheet if is_shown else self._empty if session.state.counts.documents else self._no_documents
        if page is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            self.setFocus()
        self.turns.refresh()
        for busy in (self._busy, self._busy_when_empty):
            busy.follow(batches.step)
        if sheet and is_shown:
            self._show(sheet)
            return
        self.why_empty.setText(self._why_empty())
        is_waiting = session.tree and (batches.is_stale or batches.is_busy)
        offered = "page_discover" if not session.tree else "batch_all" if batches.is_narrowed else "page_review"
        if batches.source.is_spot_check and (check := session.finish.check) and not check.is_void:
            offered = "spot_check" if check.waiting else "page_results"
        for name, way in self._ways_on.items():
            way.setVisible(name == offered and not is_waiting)
        self._busy_when_empty.keep_room(bool(is_waiting))

    def _show(self, sheet: Sheet) -> None:
        tree, batch, batches = self._session.tree, sheet.batch, self._batches
        self._swatch.setVisible(not batch.checked)
        if not batch.checked:
            self._swatch.setPixmap(swatch(label_colour(tree[batch.label_id])))
        self.title.setText("Spot check" if batch.checked else tree.path(batch.label_id))
        if check := batch.checked:
            wrong = "whose machine label is wrong" if self._session.single_label else "with a wrong or missing label"
            self.about.setText(
                f"{len(check.waiting):,} of {len(check.drawn):,} left. Press the letter of each row {wrong}."
            )
        elif batch.unlikely:
            self.about.setText("Rows that the model doubts start unticked. A row's letter ticks or unticks it.")
        elif batch.sorts_parent and batch.sorts_parent in tree:
            self.about.setText(
                f"You are sorting the documents of {tree[batch.sorts_parent].name}. Mark the exceptions."
            )
        else:
            adding = " A number adds another label." if batches.takes_several else ""
            self.about.setText(f"Press the letter of each row that does not belong.{adding}")
        fits = sum(map(sheet.is_ticked, range(len(sheet.documents))))
        saved = "Confirm " + count_of(len(sheet.documents) - len(sheet.marked(Verdict.LATER)), "row")
        saved = saved if batch.checked else f"Confirm {fits} of {len(sheet.documents)}"
        self.confirm.setText(f"Show {len(batches.unseen)} more  ↵" if batches.unseen else f"{saved}  ↵")
        self.rows.refresh()
        self.side.refresh()

    def _why_empty(self) -> str:
        session, batches = self._session, self._batches
        if not session.tree:
            return "Batch review needs labels. Discover can propose some from your documents."
        if batches.is_stale or batches.is_busy:
            return (
                "The model is learning the new labels."
                if session.model_loader.awaits_model
                else "The next batch is being chosen."
            )
        if batches.problem:
            return batches.problem
        if batches.source.is_spot_check:
            return describe_spot_check(session.finish.check, single_label=session.single_label, with_f1=False)
        if not session.model:
            return "Batch review sorts documents by the model's suggestions, and there is no model yet."
        source, later = batches.source, len(batches.history.later)
        label_id = batches.history.asked_for or source.label_id
        if source.document_ids is None and label_id and session.scoring.scored < session.state.counts.documents:
            doing = "Scoring is paused" if session.scoring.is_paused else "The model is still scoring the documents"
            said = f"{doing}. More may turn up for this label."
        elif source.caption or label_id in session.tree:
            said = f"No more documents are waiting in {source.caption or session.tree.path(label_id or 0)}."
        else:
            said = "No more documents are waiting for a batch."
            said += " Review has any that were marked as exceptions too often." if session.single_label else ""
        return f"{said} You left {count_of(later, 'document')} for later." if later else said
