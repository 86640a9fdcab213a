"""A label's row as a picture, which can be drawn before it is shown: a tick, a name and a confidence bar."""

import math
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QPixmap

from rubricator.app.session.answer import SHORTLIST_LENGTH, Answer, Mark
from rubricator.app.settings.theme import Theme, palette_colour
from rubricator.app.widgets.common import wrapped
from rubricator.app.widgets.painting import paint_line, paint_rounded, paint_with_detail

MARK_NAMES = {Mark.SUGGESTED: "suggested", Mark.TICKED: "your tick", Mark.CONFIRMED: "confirmed"}
TICK_AREA = 32
_BOX, _BAR, _KEY = 16, 40, 18
_SMALL = 0.85  # of the font, for a name that would be cut
_LONG_WORD = 8  # characters


class Back(Enum):
    PLAIN = auto()
    HOVERED = auto()
    SELECTED = auto()


class RowLook(NamedTuple):
    name: str
    parent: str
    needs_parent: bool  # since another label has that name
    colour: int
    mark: Mark
    percent: int | None
    digit: int | None  # only rows of the shortlist have one, and only the first nine show it
    back: Back

    @classmethod
    def of(cls, answer: Answer, label_id: int, place: int | None, back: Back) -> "RowLook":
        """`place` is in the shortlist."""
        label, score = answer.tree[label_id], answer.score(label_id)
        return cls(
            label.name,
            answer.tree.path(label.parent_id) if place is not None and label.parent_id else "",
            label.name in answer.tree.shared_names,
            label.colour,
            answer.mark(label_id),
            None if score is None else round(100 * score),
            None if place is None else len(answer.rivals) + place + 1,
            back,
        )


@lru_cache(maxsize=128)
def row_picture(look: RowLook, width: int, height: int, below: int, font: str, ratio: float, colours: Theme) -> QPixmap:
    """So many pixels `below` stay empty. It is opaque, since only then is text as sharp as on the screen."""
    made, parsed = QPixmap(math.ceil(width * ratio), math.ceil(height * ratio)), QFont()
    parsed.fromString(font)
    made.setDevicePixelRatio(ratio)
    made.fill(QColor(colours.panel))
    with QPainter(made) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if look.back is not Back.PLAIN:
            back = colours.selected if look.back is Back.SELECTED else colours.hover
            paint_rounded(painter, QRectF(0, 0, width, height), QColor(back), 6)
        _paint_row(painter, look, width - 8, height - below, parsed, colours)
    return made


def _paint_row(painter: QPainter, look: RowLook, right: int, height: int, font: QFont, colours: Theme) -> None:
    middle, colour, name_font = (height - 1) // 2, palette_colour(look.colour), QFont(font)
    if look.mark in MARK_NAMES:
        name_font.setWeight(QFont.Weight.DemiBold)
    _paint_box(painter, QRectF(8, middle + 1 - _BOX // 2, _BOX, _BOX), look.mark, colour, colours)
    painter.setFont(font)
    if look.digit is not None:
        right -= _KEY + 8
        if look.digit <= SHORTLIST_LENGTH:
            _paint_key(painter, QRectF(right + 7, middle + 1 - _KEY // 2, _KEY, _KEY), look.digit, colours)
    if look.percent is not None:
        painter.setPen(QColor(colours.muted))
        at_the_right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(QRect(0, 0, right, height), at_the_right, f"{look.percent}%")
        right -= QFontMetrics(font).horizontalAdvance("100%") + 6
        if (
            TICK_AREA + QFontMetrics(name_font).horizontalAdvance(look.name) < right - _BAR - 8
        ):  # else it needs the room
            paint_rounded(painter, track := QRectF(right - _BAR, middle - 2, _BAR, 6), QColor(colours.line), 3)
            track.setWidth(round(_BAR * look.percent / 100))
            paint_rounded(painter, track, colour, 3)
            right -= _BAR + 8
    name_area = QRect(TICK_AREA, 0, right - TICK_AREA, height)
    if QFontMetrics(name_font).horizontalAdvance(look.name) > name_area.width():
        name_font.setPointSizeF(_SMALL * font.pointSizeF())
        if look.digit is not None:  # such a row is tall enough for two small lines
            first, _, second = wrapped(look.name, len(look.name) // 2 + _LONG_WORD, 2).partition("\n")
            for top, line in ((0, first), (middle, second)):
                paint_line(painter, QRect(TICK_AREA, top, name_area.width(), middle + 2), line, name_font, colours.text)
            return
    both = QFontMetrics(name_font).horizontalAdvance(f"{look.name} {look.parent}")
    parent = look.parent if look.needs_parent or both <= name_area.width() else ""
    paint_with_detail(painter, name_area, look.name, parent, name_font, colours.text)


def _paint_box(painter: QPainter, box: QRectF, mark: Mark, colour: QColor, colours: Theme) -> None:
    """The model's tick is hollow and dashed; a person's is solid."""
    solid = mark in (Mark.TICKED, Mark.CONFIRMED)
    outline = QPen(QColor(colours.muted) if mark is Mark.NONE else colour, 1 if mark is Mark.NONE else 1.6)
    if mark is Mark.SUGGESTED:
        outline.setDashPattern([1.2, 2])
    painter.setPen(outline)
    painter.setBrush(colour if solid else QColor(colours.page))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(
        QPen(QColor("white") if solid else colour, 2.2, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    )
    if mark is not Mark.NONE:
        points = [(5, 8), (11, 8)] if mark is Mark.IMPLIED else [(4, 8.5), (7, 11.5), (12, 5)]
        painter.drawPolyline([box.topLeft() + QPointF(x, y) for x, y in points])


def _paint_key(painter: QPainter, area: QRectF, digit: int, colours: Theme) -> None:
    painter.setPen(QColor(colours.line))
    painter.setBrush(QColor(colours.page))
    painter.drawRoundedRect(area, 4, 4)
    painter.setPen(QColor(colours.muted))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, str(digit))
