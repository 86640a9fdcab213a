"""A list to choose one thing from: each row a name, a quieter detail, and perhaps a key."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from rubricator.app.settings.theme import theme
from rubricator.app.widgets.common import make_plain_list, one_line
from rubricator.app.widgets.painting import Index, paint_line, paint_rounded, paint_with_detail, smaller
from rubricator.core.domain.labels import LabelPath, LabelTree, format_path

_MOST_ROWS = 500


@dataclass(frozen=True)
class Choice:
    value: Any
    name: str
    detail: str = ""
    aside: str = ""  # at the right
    faded: bool = False


def label_choice(tree: LabelTree, label_id: int, aside: str = "") -> Choice:
    label = tree[label_id]
    details = (tree.path(label.parent_id) if label.parent_id else "", one_line(label.description))
    return Choice(label_id, label.name, " · ".join(filter(None, details)), aside)


def creation_choices(tree: LabelTree, path: LabelPath) -> list[Choice]:
    """The offer to create that label, if it is missing. Its value is the path as text."""
    return (
        [Choice(format_path(path), f"Create “{format_path(path)}”", "a new label")]
        if path and not tree.find(path)
        else []
    )


class ChoiceList(QListWidget):
    def __init__(self, accessible_name: str, *, two_lines: bool = False) -> None:
        super().__init__()
        self.choices: Sequence[Choice] = ()
        self.two_lines = two_lines
        make_plain_list(self, accessible_name)
        self.setMouseTracking(True)
        self.setUniformItemSizes(True)
        self.setItemDelegate(_Painter(self))

    @property
    def chosen(self) -> Choice | None:
        return self.choices[self.currentRow()] if 0 <= self.currentRow() < len(self.choices) else None

    def show_choices(self, choices: Sequence[Choice]) -> None:
        self.clear()
        self.choices = choices[:_MOST_ROWS]
        self.addItems([" ".join(filter(None, (each.name, each.detail, each.aside))) for each in self.choices])
        self.setCurrentRow(0)


class _Painter(QStyledItemDelegate):
    def __init__(self, owner: ChoiceList) -> None:
        super().__init__(owner)
        self._owner = owner

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, option.fontMetrics.height() * (2 if self._owner.two_lines else 1) + 10)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        choice, colours, small = self._owner.choices[index.row()], theme(), smaller(option.font)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            paint_rounded(painter, QRectF(option.rect), QColor(colours.selected if selected else colours.hover), 6)
        area, ink = option.rect.adjusted(10, 5, -10, -5), colours.muted if choice.faded else colours.text
        if choice.aside:
            painter.setPen(QColor(colours.muted))
            painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, choice.aside)
            area.adjust(0, 0, -option.fontMetrics.horizontalAdvance(choice.aside) - 12, 0)
        if self._owner.two_lines:
            area.setHeight(area.height() // 2)
            paint_line(painter, area, choice.name, option.font, ink)
            paint_line(painter, area.translated(0, area.height()), choice.detail, small, colours.muted)
        else:
            paint_with_detail(painter, area, choice.name, choice.detail, option.font, ink)
        painter.restore()
