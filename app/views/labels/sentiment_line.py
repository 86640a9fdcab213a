"""Under a ticked label: its sentiment as a sign and a word, and the clause behind it."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen

from rubricator.app.session.sentiment_controller import ShownSentiment
from rubricator.app.settings.theme import theme
from rubricator.app.widgets.common import one_line
from rubricator.app.widgets.painting import paint_line, smaller
from rubricator.app.wording.sentiment import with_sign
from rubricator.core.domain.sentiment import Sentiment

_NONE = "Sentiment?"
_LONGEST_CLAUSE = 600


def line_height(font: QFont) -> int:
    return QFontMetrics(smaller(font)).height() + 9


def chip_area(line: QRect, font: QFont) -> QRect:
    """As wide as the longest word, so that it stays under the pointer when it changes."""
    widest = max(map(QFontMetrics(_bold(font)).horizontalAdvance, [_NONE, *map(with_sign, Sentiment)]))
    return QRect(line.left(), line.top(), widest + 16, line.height() - 5)


def clause_of(shown: ShownSentiment, text: str) -> str:
    return f"“{one_line(text[slice(*shown.clause)], _LONGEST_CLAUSE)}”" if shown.clause and shown.ranked else ""


def described(shown: ShownSentiment) -> str:
    whose = "a person's" if shown.given else "the model's"
    return f"{shown.sentiment} ({whose} sentiment)" if shown.sentiment else "no sentiment yet"


def paint_sentiment(painter: QPainter, line: QRect, shown: ShownSentiment, text: str, font: QFont) -> None:
    """As with ticks, the model's is hollow and dashed, and a person's is solid."""
    colours, chip = theme(), chip_area(line, font)
    hues = {Sentiment.POSITIVE: colours.good, Sentiment.NEGATIVE: colours.accent, Sentiment.MIXED: colours.warning}
    colour = QColor(hues.get(shown.sentiment or Sentiment.NEUTRAL, colours.muted))
    outline = QPen(colour if shown.sentiment else QColor(colours.line), 1.2)
    if shown.ranked and not shown.given:
        outline.setDashPattern([2, 2])
    painter.setPen(outline)
    painter.setBrush(colour if shown.given else QColor(colours.page))
    painter.drawRoundedRect(QRectF(chip).adjusted(0.5, 0.5, -0.5, -0.5), chip.height() / 2, chip.height() / 2)
    painter.setFont(_bold(font) if shown.given else smaller(font))
    painter.setPen(QColor(colours.page) if shown.given else colour)
    painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, with_sign(shown.sentiment) if shown.sentiment else _NONE)
    rest = QRect(chip.right() + 8, chip.top(), line.right() - chip.right() - 8, chip.height())
    paint_line(painter, rest, clause_of(shown, text), smaller(font), colours.muted)


def _bold(font: QFont) -> QFont:
    bold = smaller(font)
    bold.setWeight(QFont.Weight.DemiBold)
    return bold
