"""The search field and the filters of Browse."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from rubricator.app.dialogs.picker import pick_label
from rubricator.app.session.session import Session
from rubricator.app.widgets.common import (
    STRETCH,
    ActionButton,
    button,
    column,
    frame,
    icon,
    one_line,
    plain_label,
    row,
    set_look,
)
from rubricator.core.change_set import ChangeSet
from rubricator.core.filters import Show
from rubricator.core.store.search import MAX_SEARCH_LENGTH

_SHOWN = {
    Show.ALL: "All documents",
    Show.UNSEEN: "Not reviewed",
    Show.OPEN: "Not reviewed, no machine label",
    Show.MACHINE: "Machine-labelled",
    Show.SKIPPED: "Skipped",
    Show.REVIEWED: "Reviewed",
    Show.NO_LABEL: "Reviewed, with no label",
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
        self.shown, self.column, self.operator = QComboBox(), QComboBox(), QComboBox()
        self.operator.addItems(["contains", "is"])
        self.column.setMaximumWidth(170)
        self.column.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.value = QLineEdit(placeholderText="value")
        self.value.setMaximumWidth(160)
        self.labels = {field: button("") for field in _LABEL_FILTERS}
        self.like = button("", "inviting")
        self.least, self.most = (QSpinBox(maximum=100, singleStep=5, suffix="%") for _ in range(2))
        self._clear = ActionButton(actions["clear_filter"], "Clear")
        for widget, name in (
            (self.search, "Search"),
            (self.shown, "State"),
            (self.column, "Column"),
            (self.operator, "Comparison"),
            (self.value, "Value of the column"),
            (self.least, "Lowest confidence"),
            (self.most, "Highest confidence"),
        ):
            widget.setAccessibleName(name)
        self._confidence = frame(
            row(plain_label("Confidence", "muted"), self.least, plain_label("to", "muted"), self.most, spacing=6)
        )
        self.setLayout(
            column(
                row(self.search, self.like, self.shown, self._clear),
                row(*self.labels.values(), 6, self._confidence, 6, self.column, self.operator, self.value, STRETCH),
            )
        )
        self._showing = False
        for typed in (self.search.textEdited, self.value.textEdited, self.least.valueChanged, self.most.valueChanged):
            typed.connect(lambda: self._apply(still_typing=True))
        for box in (self.shown, self.column, self.operator):
            box.activated.connect(lambda: self._apply())
        for field in (self.search, self.value):
            field.returnPressed.connect(self.entered)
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
            column=self.column.currentData(),
            value=self.value.text(),
            whole_value=bool(self.operator.currentIndex()),
        )
        if not self._showing:
            self._browser.use(wanted, still_typing=still_typing)

    def _show(self) -> None:
        wanted, tree, self._showing = self._browser.filter, self._session.tree, True
        for field, text in ((self.search, wanted.search), (self.value, wanted.value)):
            if field.text() != text:
                field.setText(text)
        offered = [show for show in _SHOWN if not (self._session.is_blind and show is Show.MACHINE)]
        if len(offered) != self.shown.count():
            self.shown.clear()
            for show in offered:
                self.shown.addItem(_SHOWN[show], show.value)
        self.shown.setCurrentIndex(self.shown.findData(str(wanted.show)))
        for box, share in ((self.least, wanted.least_confidence), (self.most, wanted.most_confidence)):
            if box.value() != round(100 * share):
                box.setValue(round(100 * share))
        columns = list(dict.fromkeys([None, *self._browser.columns, wanted.column]))
        self.column.clear()
        for name in columns:
            self.column.addItem("Any column" if name is None else one_line(name, 60), name)
        self.column.setCurrentIndex(columns.index(wanted.column))
        self.column.setVisible(len(columns) > 1)
        self.operator.setCurrentIndex(int(wanted.whole_value))
        for widget in (self.operator, self.value):
            widget.setVisible(wanted.column is not None)
        for name, chooser in self.labels.items():
            label_id = getattr(wanted, name)
            current = label_id and tree.successor(label_id)
            shown = one_line(tree[current].name, 24) if current else "removed" if label_id else "any"
            chooser.setText(f"{_LABEL_FILTERS[name]}: {shown}".replace("&", "&&"))
            set_look(chooser, "inviting" if label_id else "")
        for of_the_model in (self.labels["suggested"], self._confidence):
            of_the_model.setHidden(self._session.is_blind)
        like = self._session.project.documents.get(wanted.like) if wanted.like else None
        caption = f"Most like document {like.external_id}" if like else wanted.caption
        self.like.setText(f"{one_line(caption, 60)}  ✕".replace("&", "&&"))
        self.like.setVisible(wanted.like is not None or wanted.only is not None)
        self._showing = False
