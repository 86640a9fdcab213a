"""A document's shading as a figure, under one model or under two side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QPainter,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)

from rubricator.app.settings.theme import LIGHT
from rubricator.app.views.figures.colour_scale import ColourScale
from rubricator.app.views.figures.files import PRINT_WIDTH, save_figure
from rubricator.app.widgets.display_text import DisplayText
from rubricator.app.widgets.legend import Entry, paint_legend
from rubricator.app.widgets.shading import Shade
from rubricator.core.privacy.details import Detail

MOST_CHARACTERS = 6000  # about a page
_MARGIN, _GAP, _SCALE_WIDTH = 18, 14, 260  # pixels
_TITLE, _TEXT, _SMALL = 16, 14, 12  # the letters' sizes, in pixels
_SCREEN_DPI = 96


@dataclass(frozen=True)
class ShadedPanel:
    caption: str
    shades: Sequence[Shade]


@dataclass(frozen=True)
class ShadedText:
    title: str
    text: str
    panels: Sequence[ShadedPanel]
    legend: Sequence[Entry]
    scale: ColourScale
    masked: Sequence[Detail] = ()  # each is replaced by its placeholder

    def save(self, path: Path, family: str) -> None:
        width = (PRINT_WIDTH - 2 * _MARGIN - 2 * _GAP * (len(self.panels) - 1)) // len(self.panels)
        title = _paragraphs(_font(family, _TITLE, QFont.Weight.DemiBold), PRINT_WIDTH - 2 * _MARGIN, self.title)
        captions = [_paragraphs(_font(family, _SMALL), width, each.caption, LIGHT.muted) for each in self.panels]
        texts = [self._shaded(_font(family, _TEXT), width, each.shades) for each in self.panels]
        tops = [_MARGIN]
        for documents in ([title], captions, texts):
            tops.append(tops[-1] + round(max(each.size().height() for each in documents)) + _GAP // 2)
        line = QFontMetrics(_font(family, _SMALL)).height()
        foot = QRect(
            _MARGIN,
            tops[-1] + _GAP,
            PRINT_WIDTH - 2 * _MARGIN,
            max(ColourScale.height(line), (line + 4) * len(self.legend)),
        )

        def draw(painter: QPainter, _scale: float) -> None:
            for top, documents in zip(tops, ([title], captions, texts), strict=False):
                for place, document in enumerate(documents):
                    painter.save()
                    painter.translate(_MARGIN + place * (width + 2 * _GAP), top)
                    document.drawContents(painter)
                    painter.restore()
            painter.setFont(_font(family, _SMALL))
            for place, entry in enumerate(self.legend):
                beside = QRect(foot.left(), foot.top() + place * (line + 4), foot.width() - _SCALE_WIDTH - _GAP, line)
                paint_legend(painter, beside, [entry], LIGHT.text)
            scale = replace(self.scale, strongest=LIGHT.shade)
            scale.paint(painter, QRectF(foot.adjusted(foot.width() - _SCALE_WIDTH, 0, 0, 0)), LIGHT.muted)

        save_figure(path, self.title, QSize(PRINT_WIDTH, foot.bottom() + _MARGIN), _SCREEN_DPI, draw)

    def _shaded(self, font: QFont, width: int, shades: Sequence[Shade]) -> QTextDocument:
        display = DisplayText(self.text[:MOST_CHARACTERS] + " …" * (len(self.text) > MOST_CHARACTERS))
        document = _paragraphs(font, width, display.shown)
        cursor = QTextCursor(document)

        def select(start: int, end: int) -> None:
            cursor.setPosition(display.position(start))
            cursor.setPosition(display.position(min(end, MOST_CHARACTERS)), QTextCursor.MoveMode.KeepAnchor)

        for shade in reversed([each for each in shades if each.start < MOST_CHARACTERS]):  # a clause's tint lies below
            look = QTextCharFormat()
            look.setBackground(ColourScale("", 1, shade.colour, strongest=LIGHT.shade).shade(shade.strength))
            select(shade.start, shade.end)
            cursor.mergeCharFormat(look)
        for start, end, placeholder in reversed([each for each in self.masked if each.start < MOST_CHARACTERS]):
            select(start, end)
            cursor.insertText(placeholder)
        return document


def _font(family: str, pixels: int, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    font = QFont(family)
    font.setPixelSize(pixels)
    font.setWeight(weight)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that it is as wide at any resolution
    return font


def _paragraphs(font: QFont, width: int, text: str, ink: str = LIGHT.text) -> QTextDocument:
    document, look, spacing = QTextDocument(), QTextCharFormat(), QTextBlockFormat()
    document.setDefaultFont(font)
    document.setDocumentMargin(0)
    document.setTextWidth(width)
    look.setForeground(QColor(ink))
    spacing.setLineHeight(115, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
    cursor = QTextCursor(document)
    cursor.mergeBlockFormat(spacing)
    cursor.insertText(text, look)
    return document
