"""The import dialog's two tables: what each column is used as, and the first rows as they will be stored."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QHeaderView, QTableWidget, QTableWidgetItem

from rubricator.app.settings.theme import theme
from rubricator.app.widgets.common import one_line
from rubricator.app.wording.phrases import value_text
from rubricator.app.wording.remedies import for_window
from rubricator.core.domain.documents import State
from rubricator.core.domain.labels import format_path
from rubricator.core.formats.record import Annotations, Record, RowKind, RowProblem
from rubricator.core.formats.source import Source

ROLES = ("Text", "Another question", "Labels", "Id", "Keep as it is", "Leave out")
TEXT, QUESTION, LABELS, ID, EXTRA, LEFT_OUT = ROLES
_MOST_COLUMNS = 300
_ROWS_IN_VIEW = 5


class _Table(QTableWidget):
    def __init__(self, name: str, widths: dict[str, int]) -> None:
        """The column of width 0 takes what is left."""
        super().__init__(0, len(widths))
        self.setAccessibleName(name)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalHeaderLabels(list(widths))
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.verticalHeader().hide()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        for place, width in enumerate(widths.values()):
            self.setColumnWidth(place, width)
            if not width:
                self.horizontalHeader().setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)


class ColumnRoles(_Table):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__("Columns", {"Column": 240, "Use as": 160, "First value": 0})
        self.boxes: dict[str, QComboBox] = {}
        self._touched = False
        self._unlisted_labels: tuple[str, ...] = ()

    def show_columns(self, source: Source, first_rows: Sequence[dict[str, Any]]) -> None:
        names, guess = source.table.columns, source.columns
        guessed = {guess.id: ID} | dict.fromkeys(guess.text, TEXT) | dict.fromkeys(source.question_columns, QUESTION)
        guessed |= dict.fromkeys(guess.labels, LABELS)
        # The guessed columns come first, in the order in which their texts are joined.
        names = list(dict.fromkeys([*filter(None, guessed), *names]))[:_MOST_COLUMNS]
        self.boxes, self._touched = {}, False
        self._unlisted_labels = tuple(name for name in guess.labels if name not in names)
        self.setRowCount(len(names))
        for place, name in enumerate(names):
            first = next((value for cells in first_rows if (value := cells.get(name)) not in (None, "", [], ())), "")
            box = self.boxes[name] = QComboBox()
            box.addItems(ROLES)
            box.setCurrentText(guessed.get(name, EXTRA))
            box.setAccessibleName(f"Use {name} as")
            box.currentTextChanged.connect(partial(self._role_changed, name))
            shown = "Annotators' decisions" if isinstance(first, Annotations) else value_text(first)
            self.setItem(place, 0, QTableWidgetItem(one_line(name)))
            self.setCellWidget(place, 1, box)
            self.setItem(place, 2, QTableWidgetItem(one_line(shown)))
        self.setFixedHeight(self.horizontalHeader().height() + min(len(names), _ROWS_IN_VIEW) * self.rowHeight(0) + 2)

    def chosen(self) -> dict[str, Any]:
        """Nothing until the person changes a role, so that each table of an archive gets its own guess."""
        if not self._touched:
            return {}
        return {
            "text_columns": self._named(TEXT),
            "question_columns": self._named(QUESTION),
            "label_columns": self._named(LABELS) + self._unlisted_labels,
            "id_column": next(iter(self._named(ID)), ""),
            "left_out": self._named(LEFT_OUT),
            "exact_columns": True,
        }

    def forget(self) -> None:
        self.boxes, self._touched = {}, False
        self.setRowCount(0)

    def _role_changed(self, name: str, role: str) -> None:
        for other in set(self._named(ID)) - {name} if role == ID else ():
            self.boxes[other].setCurrentText(EXTRA)
        self._touched = True
        self.changed.emit()

    def _named(self, role: str) -> tuple[str, ...]:
        return tuple(name for name, box in self.boxes.items() if box.currentText() == role)


class TablePreview(_Table):
    def __init__(self) -> None:
        super().__init__("The first rows", {"Row": 50, "Id": 130, "Text": 0, "Labels": 280})

    def show_rows(self, rows: Sequence[Record | RowProblem]) -> None:
        self.setRowCount(len(rows))
        for place, each in enumerate(rows):
            if isinstance(each, Record):
                cells, colour = [each.id or "", each.text, _decision(each)], theme().text
            elif each.kind is RowKind.BLANK:
                cells, colour = ["", "(no text; the row is kept)", ""], theme().muted
            else:
                cells = ["" if each.row else each.file, f"Will be rejected: {for_window(each.reason)}", ""]
                colour = theme().accent
            for number, text in enumerate([str(each.row or ""), *cells]):
                item = QTableWidgetItem(one_line(text))
                item.setForeground(QColor(colour))
                self.setItem(place, number, item)


def _decision(record: Record) -> str:
    if record.state is not State.REVIEWED and (record.machine_labels or record.machine_answered):
        return f"{'; '.join(map(format_path, record.machine_labels)) or 'No label'} (machine)"
    if record.state is not State.REVIEWED:
        return "(skipped)" if record.state is State.SKIPPED else ""
    refused = "; ".join(f"not {format_path(path)}" for path in record.no_labels or ())
    return "; ".join(map(format_path, record.labels)) or f"({refused or 'no label fits'})"
