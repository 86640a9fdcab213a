"""Finding the rows to erase, and showing what will go."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QTreeWidget, QTreeWidgetItem, QWidget

from rubricator.app.dialogs.form import FormDialog, form_layout
from rubricator.app.session.session import Session
from rubricator.app.widgets.common import one_line, plain_label, plain_tooltip
from rubricator.app.wording.erasure import NO_UNDO, what_goes, what_stays
from rubricator.app.wording.phrases import count_of
from rubricator.core.erasure.plan import ErasurePlan, RowChoice, plan_erasure
from rubricator.core.store.imports import import_names

_BY_TEXT, _BY_ID, _BY_IMPORT = "That contain a text", "With these ids", "Of a whole import"
_HINTS = {_BY_TEXT: "A name, an e-mail address or a phone number", _BY_ID: "Ids, with commas between"}
_ABOUT = (
    "Erasing removes rows from every file of the project, for example when a person asks you to. "
    "You will see the rows before anything is erased. To pick single documents, select them in Browse."
)


class FindToEraseDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, found: Callable[[ErasurePlan], object]) -> None:
        super().__init__(parent, "Erase rows for good", "Find the rows")
        self._session, self._found, self._imports = session, found, session.project.imports.with_rows()
        self.way, self.sought, self.file = QComboBox(), QLineEdit(), QComboBox()
        self.way.addItems([_BY_TEXT, _BY_ID, *[_BY_IMPORT] * bool(self._imports)])
        self._form = form_layout(("&Rows", self.way), ("&Look for", self.sought), ("&From", self.file), spacing=12)
        self.lay_out(plain_label(_ABOUT, "muted", wrap=True), self._form, 6)
        self.way.currentIndexChanged.connect(self._follow_way)
        self._follow_way()
        self.sought.setFocus()
        self.setMinimumWidth(560)

    def submit(self) -> None:
        way, typed, place = self.way.currentText(), self.sought.text(), self.file.currentData()
        imported = None if place is None or way == _BY_TEXT else self._imports[place]
        choice = RowChoice(typed.split(",") if way == _BY_ID else (), typed if way == _BY_TEXT else None, (), imported)
        self.work(
            self._session.writes.submit, partial(plan_erasure, self._session.project.database, choice), self._found
        )

    def _follow_way(self) -> None:
        way = self.way.currentText()
        self.sought.setPlaceholderText(_HINTS.get(way, ""))
        self.file.clear()
        if way == _BY_ID:
            self.file.addItem("Any import", None)
        for place, name in enumerate(import_names(self._imports)):
            self.file.addItem(one_line(name, 80), place)
        self._form.setRowVisible(self.sought, way != _BY_IMPORT)
        self._form.setRowVisible(self.file, way != _BY_TEXT)


class ConfirmErasureDialog(FormDialog):
    def __init__(self, parent: QWidget, plan: ErasurePlan, erase: Callable[[ErasurePlan], object]) -> None:
        verb = f"Erase {count_of(plan.rows, 'row')} for good" if plan.rows else "Clear what is left"
        super().__init__(parent, "Erase rows for good", verb)
        self._plan, self._erase = plan, erase
        self.rows = QTreeWidget()
        self.rows.setProperty("look", "table")
        self.rows.setAccessibleName("Rows to erase")
        self.rows.setRootIsDecorated(False)
        self.rows.setHeaderLabels(["Id", "From", "Row"])
        for row in plan.shown:
            excerpt = f"(deleted or undone) {row.excerpt}" if row.is_hidden else row.excerpt
            item = QTreeWidgetItem(self.rows, [one_line(row.id, 40), one_line(row.file, 40), excerpt])
            item.setToolTip(2, plain_tooltip(excerpt))
        if more := plan.rows - len(plan.shown):
            QTreeWidgetItem(self.rows, ["", "", f"…and {more:,} more"])
        for place in range(2):
            self.rows.resizeColumnToContents(place)
        self.stays = QPlainTextEdit("\n".join(what_stays(plan.out_of_reach)), readOnly=True, tabChangesFocus=True)
        self.stays.setProperty("look", "field")
        self.stays.setAccessibleName("What stays out of reach")
        self.stays.setFixedHeight(6 * self.fontMetrics().lineSpacing() + 24)
        self.about = plain_label(" ".join(what_goes(plan)), wrap=True)
        warning = plain_label(NO_UNDO, "warning", wrap=True)
        self.lay_out(self.about, self.rows, self.stays, warning)
        for widget, is_shown in ((self.rows, plan.rows), (self.stays, self.stays.toPlainText()), (warning, plan.rows)):
            widget.setVisible(bool(is_shown))
        self.make_cancel_default()
        self.resize(*(860, 540) if plan.rows else (520, 120))

    def submit(self) -> None:
        self.accept()
        self._erase(self._plan)
