"""Colours, light and dark, and the style sheet made from them."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from rubricator.core.domain.labels import Label
from rubricator.resources import RESOURCES


@dataclass(frozen=True)
class Theme:
    page: str
    panel: str
    line: str
    hover: str
    selected: str
    text: str
    muted: str
    accent: str
    on_accent: str
    good: str
    warning: str
    warning_back: str
    shade: float  # the strongest highlight, as an opacity that keeps text readable on every label colour


LIGHT = Theme(
    page="#ffffff",
    panel="#f6f5f2",
    line="#dedbd4",
    hover="#eeece7",
    selected="#e4e1d9",
    text="#22201d",
    muted="#6b675f",
    accent="#b3311f",
    on_accent="#ffffff",
    good="#1c7347",
    warning="#6b4a00",
    warning_back="#fdf1d2",
    shade=0.62,
)
DARK = Theme(
    page="#1b1b1d",
    panel="#242427",
    line="#404046",
    hover="#2e2e32",
    selected="#3a3a40",
    text="#ecebe8",
    muted="#a5a39d",
    accent="#f0806b",
    on_accent="#1b1b1d",
    good="#6fcf9a",
    warning="#f3d58a",
    warning_back="#40351a",
    shade=0.53,
)
# Okabe and Ito's colour-blind-safe hues, and a few more, in the order of core's COLOURS.
_LABEL_COLOURS = ("#e69f00", "#2f9bdb", "#009e73", "#cc79a7", "#e0662b", "#8577dd", "#8fa626", "#20a8b0", "#b8834f")


@cache
def theme() -> Theme:
    return DARK if QGuiApplication.palette().color(QPalette.ColorRole.Base).name() == DARK.page else LIGHT


def label_colour(label: Label) -> QColor:
    return palette_colour(label.colour)


def palette_colour(place: int) -> QColor:
    """Past the first round, each is a shade of its own. Irrational steps spread them evenly, and never repeat."""
    round_, hue = divmod(place, len(_LABEL_COLOURS))
    base = QColor(_LABEL_COLOURS[hue])
    if not round_:
        return base
    turn, fade = (round_ * 0.618034 + 0.5) % 1 - 0.5, round_ * 0.754878 % 1
    shade = QColor.fromHslF(
        (base.hslHueF() + 0.11 * turn) % 1, base.hslSaturationF() * (1 - 0.6 * fade), base.lightnessF()
    )
    return shade.darker(round(100 * _brightness(shade) / _brightness(base)))  # so that text is as readable on it


def _brightness(colour: QColor) -> float:
    return float(
        (0.2126 * colour.redF() ** 2.2 + 0.7152 * colour.greenF() ** 2.2 + 0.0722 * colour.blueF() ** 2.2) ** (1 / 2.2)
    )


def rgba(colour: QColor) -> tuple[int, int, int, int]:
    return colour.red(), colour.green(), colour.blue(), colour.alpha()


def apply_theme(application: QApplication, chosen: Theme | None = None) -> None:
    """By default, the one that matches the system."""
    chosen = chosen or (DARK if application.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT)
    if application.styleSheet() and chosen is theme():
        return
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.panel), QColor(chosen.panel))
    for colour, roles in (
        (chosen.page, (role.Base, role.AlternateBase, role.ToolTipBase)),
        (chosen.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (chosen.muted, (role.PlaceholderText,)),
        (chosen.accent, (role.Highlight, role.Accent, role.Link)),
        (chosen.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.muted))
    application.setStyle("Fusion")
    theme.cache_clear()
    application.setPalette(palette)
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(chosen), icons=(RESOURCES / "icons").as_posix()))
