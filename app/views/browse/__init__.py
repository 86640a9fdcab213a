"""Browse: every document in a table, to search, filter, and edit many at once."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QSplitter

from rubricator.app.session.navigation import Page
from rubricator.app.session.session import Session
from rubricator.app.views.browse.column_reading import ColumnReading
from rubricator.app.views.browse.filter_bar import FilterBar
from rubricator.app.views.browse.preview import DocumentPreview
from rubricator.app.views.browse.table import DocumentTable
from rubricator.app.widgets.common import (
    STRETCH,
    ActionButton,
    ElidedLabel,
    column,
    empty_state,
    no_documents,
    plain_label,
    row,
)
from rubricator.app.wording.phrases import count_of
from rubricator.core.domain.filters import Filter
from rubricator.core.store.id_arrays import FEW

_BUTTONS = {
    "select_all": "Select all",
    "bulk_add": "Add label…",
    "bulk_remove": "Take off…",
    "bulk_accept": "Accept",
    "insight_document": "Why?",
    "like": "",
    "bulk_export": "",
    "bulk_delete": "",
}


class BrowsePage(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._browser = session, session.browser
        self.setProperty("look", "page")
        self.filters, self.table = FilterBar(session, actions), DocumentTable(session, actions)
        self.count, self.why_empty = ElidedLabel(), plain_label(look="muted")
        clear = ActionButton(actions["clear_filter"], "Clear the filters")
        self._no_match = empty_state("No document matches", self.why_empty, clear)
        self._no_documents = no_documents(actions)
        # Over the table and not in its place, so that it keeps the keyboard.
        self.table.viewport().setLayout(column(self._no_match, self._no_documents))
        buttons = [ActionButton(actions[name], text) for name, text in _BUTTONS.items()]
        tools = row(
            self.count, STRETCH, *buttons, 8, ActionButton(actions["queue_rows"], "Review these", "primary"), spacing=6
        )
        self.preview, rows = DocumentPreview(session), QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        rows.addWidget(self.table)
        rows.addWidget(self.preview)
        rows.setCollapsible(0, False)
        rows.setStretchFactor(0, 1)
        rows.setSizes([400, 120])
        self.table.selectionModel().currentRowChanged.connect(self._show_current)
        self.table.rows.modelReset.connect(self._show_current)
        self.reading = ColumnReading(session)
        layout = column(self.filters, self.reading, rows, tools, margins=(16, 12, 16, 10), spacing=10)
        layout.setStretchFactor(rows, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.table)
        self.filters.entered.connect(self.table.setFocus)
        session.navigation.field_wanted.connect(self._focus_search)
        for changed in (self._browser.changed, session.changed):
            changed.connect(self._refresh)
        self._refresh()

    def _show_current(self) -> None:
        current = self.table.currentIndex()
        self.preview.show_document(self.table.rows.ids[current.row()] if current.isValid() else None)

    def _focus_search(self) -> None:
        if self._session.navigation.page is Page.BROWSE:
            self.filters.search.setFocus()
            self.filters.search.selectAll()

    def _refresh(self) -> None:
        browser, total = self._browser, self._session.state.counts.documents
        if browser.step:
            self.count.setText(f"{browser.step.stage}: {browser.step.done:,} of {browser.step.total:,}")
        elif browser.is_searching and total > FEW:
            self.count.setText("Searching…")
        elif not browser.is_searching:
            matched = (
                f"{len(browser.ids):,} of {total:,} match" if browser.filter.narrows else count_of(total, "document")
            )
            self.count.setText(f"{matched} · {browser.selected_count:,} selected{self._caveat()}")
        self._no_documents.setVisible(not total)
        self._no_match.setVisible(
            bool(total and browser.filter.narrows and not browser.ids and not browser.is_searching)
        )
        self.why_empty.setText(browser.problem or "Try fewer words, or loosen a filter.")

    def _caveat(self) -> str:
        wanted, plain, session = self._browser.filter, Filter(), self._session
        model = session.model
        if model and not session.is_blind and session.tree.newest_id > max(model.label_ids):
            return " · retrain to suggest the newest labels here"
        fields = ("suggested", "least_confidence", "most_confidence", "like")
        needs_model = any(getattr(wanted, name) != getattr(plain, name) for name in fields)
        return " · still scoring" if needs_model and 0 < session.scoring.scored < session.state.counts.documents else ""
