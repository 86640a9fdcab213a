"""The search field and the filters of Browse."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QSpinBox, QWidget

from rubricator.app.actions.bulk import filter_by_column
from rubricator.app.dialogs.picker import pick_label
from rubricator.app.session.session import Session
from rubricator.app.widgets.common import (
    STRETCH,
    ActionButton,
    as_caption,
    button,
    column,
    frame,
    icon,
    one_line,
    plain_label,
    plain_tooltip,
    row,
    set_look,
)
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.filters import ColumnFilter, Show
from rubricator.core.store.imports import import_names
from rubricator.core.store.search import MAX_SEARCH_LENGTH

_SHOWN = {
    Show.ALL: "All documents",
    Show.UNSEEN: "Not reviewed",
    Show.OPEN: "Not reviewed, no machine label",
    Show.MACHINE: "Machine-labelled",
    Show.SKIPPED: "Skipped",
    Show.REVIEWED: "Reviewed",
    Show.PARTIAL: "Partly reviewed, with labels left open",
    Show.BULK: "Labelled in bulk",
    Show.NO_LABEL: "No label fits",
    Show.RANDOM: "Reviewed, drawn at random",
    Show.FLAGGED: "Flagged",
    Show.NOTED: "With a note",
    Show.DUPLICATES: "Exact duplicates",
    Show.DISPUTED: "People disagree",
}
_LABEL_FILTERS = {"label": "Label", "suggested": "Suggestion"}


class FilterBar(QWidget):
    entered = Signal()

    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._browser = session, session.browser
        self.search = QLineEdit(placeholderText="Search the text, ids and notes", maxLength=MAX_SEARCH_LENGTH)
        self.search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.shown = QComboBox()
        self.imported = QComboBox()
        self.imported.setMaximumWidth(220)
        self.add_column = ActionButton(actions["filter_column"], "Column…")
        self.column_chips: list[QPushButton] = []
        self._chips = row(spacing=6)
        self.labels = {field: button("") for field in _LABEL_FILTERS}
        self.like = button("", "inviting")
        self.least, self.most = (QSpinBox(maximum=100, singleStep=5, suffix="%") for _ in range(2))
        self._clear = ActionButton(actions["clear_filter"], "Clear")
        for widget, name in (
            (self.search, "Search"),
            (self.shown, "State"),
            (self.imported, "Import"),
            (self.least, "Lowest confidence"),
            (self.most, "Highest confidence"),
        ):
            widget.setAccessibleName(name)
        self._confidence = frame(
            row(plain_label("Confidence", "muted"), self.least, plain_label("to", "muted"), self.most, spacing=6)
        )
        self.setLayout(
            column(
                row(self.search, self.like, self.imported, self.shown, self._clear),
                row(*self.labels.values(), 6, self._confidence, 6, self._chips, self.add_column, STRETCH),
            )
        )
        self._showing = False
        for typed in (self.search.textEdited, self.least.valueChanged, self.most.valueChanged):
            typed.connect(lambda: self._apply(still_typing=True))
        self.shown.activated.connect(lambda: self._apply())
        self.imported.activated.connect(lambda: self._browser.change(imported=self.imported.currentData()))
        self.search.returnPressed.connect(self.entered)
        for name, chooser in self.labels.items():
            chooser.clicked.connect(partial(self._pick, name))
        self.like.clicked.connect(lambda: self._browser.change(like=None, only=None, caption=""))
        for changed in (self._browser.filter_changed, self._browser.columns_changed):
            changed.connect(self._show)
        session.changed.connect(self._follow_changes)
        self._show()

    def _follow_changes(self, changes: ChangeSet) -> None:
        if changes.labels or changes.settings:
            self._show()

    def _pick(self, field: str) -> None:
        title = f"{_LABEL_FILTERS[field]}, including its sub-labels"
        pick_label(
            self.window(), title, self._session.tree, lambda each: self._browser.change(**{field: each}), none="Any"
        )

    def _apply(self, *, still_typing: bool = False) -> None:
        wanted = replace(
            self._browser.filter,
            search=self.search.text(),
            show=self.shown.currentData(),
            least_confidence=self.least.value() / 100,
            most_confidence=self.most.value() / 100,
        )
        if not self._showing:
            self._browser.use(wanted, still_typing=still_typing)

    def _show(self) -> None:
        wanted, tree, self._showing = self._browser.filter, self._session.tree, True
        if self.search.text() != wanted.search:
            self.search.setText(wanted.search)
        offered = [show for show in _SHOWN if not (self._session.is_blind and show is Show.MACHINE)]
        if len(offered) != self.shown.count():
            self.shown.clear()
            for show in offered:
                self.shown.addItem(_SHOWN[show], show.value)
        self.shown.setCurrentIndex(self.shown.findData(str(wanted.show)))
        for box, share in ((self.least, wanted.least_confidence), (self.most, wanted.most_confidence)):
            if box.value() != round(100 * share):
                box.setValue(round(100 * share))
        self._show_imports(wanted.imported)
        self._show_column_filters(wanted.column_filters)
        for name, chooser in self.labels.items():
            label_id = getattr(wanted, name)
            current = label_id and tree.replacement(label_id)
            shown = one_line(tree[current].name, 24) if current else "removed" if label_id else "any"
            chooser.setText(f"{_LABEL_FILTERS[name]}: {shown}".replace("&", "&&"))
            set_look(chooser, "inviting" if label_id else "")
        for of_the_model in (self.labels["suggested"], self._confidence):
            of_the_model.setHidden(self._session.is_blind)
        like = self._session.project.documents.get(wanted.like) if wanted.like else None
        caption = f"Most like document {like.external_id}" if like else wanted.caption
        self.like.setText(f"{as_caption(caption, 61)}  ✕")
        self.like.setToolTip(plain_tooltip(caption))
        self.like.setVisible(wanted.like is not None or wanted.only is not None)
        self._showing = False

    def _show_imports(self, chosen: tuple[int, int] | None) -> None:
        found = self._browser.imports
        ranges = [None, *((each.first_id, each.last_id) for each in found)]
        self.imported.clear()
        for name, ids in zip(["Every import", *import_names(found)], ranges, strict=True):
            self.imported.addItem(one_line(name, 60), ids)
        self.imported.setCurrentIndex(ranges.index(chosen) if chosen in ranges else -1)
        self.imported.setVisible(len(found) > 1 or chosen is not None)

    def _show_column_filters(self, filters: Sequence[ColumnFilter]) -> None:
        """Each is a button that edits it. They shrink when there are many."""
        while len(self.column_chips) < len(filters):
            chip = button("", "inviting")
            chip.setMinimumWidth(60)
            chip.clicked.connect(partial(self._edit_column_filter, len(self.column_chips)))
            self._chips.addWidget(chip)
            self.column_chips.append(chip)
        for chip, each in zip(self.column_chips, filters, strict=False):
            chip.setText(as_caption(each.described, 48))
            chip.setToolTip(plain_tooltip(f"{each.described}\nClick to change or remove this filter."))
        for place, chip in enumerate(self.column_chips):
            chip.setVisible(place < len(filters))
        self.add_column.setVisible(bool(self._browser.columns))

    def _edit_column_filter(self, place: int) -> None:
        filter_by_column(self.window(), self._session, place)
