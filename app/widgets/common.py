"""Small widgets that views and dialogs share. Each treats users' text as text, never as HTML."""

import html
import textwrap
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QEvent, QPoint, QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QKeyEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QButtonGroup,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from rubricator.app.widgets.keys import ENTER
from rubricator.core.util.progress import Step
from rubricator.resources import RESOURCES

STRETCH = None
Part = QWidget | QLayout | int | None  # a number is a gap
Margins = tuple[int, int, int, int]


def set_look(widget: QWidget, look: str) -> None:
    """Picks a rule of the style sheet."""
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def plain_label(text: str = "", look: str = "", *, wrap: bool = False) -> QLabel:
    label = QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    label.setProperty("look", look)
    return label


def plain_tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text[:1000])}</p>" if text else ""


def icon(name: str) -> QIcon:
    """In a grey that shows in both themes."""
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))


def swatch(colour: QColor) -> QPixmap:
    made = QPixmap(12, 12)
    made.fill(colour)
    return made


def one_line(text: str, length: int = 300) -> str:
    return " ".join(text[:length].split())


def shortened(text: str, length: int) -> str:
    """On one line, with an ellipsis if it is cut."""
    return one_line(text, length - 1) + "…" if len(text) > length else one_line(text)


def wrapped(text: str, length: int, lines: int) -> str:
    """In so many lines of that length at most, with an ellipsis if it is cut."""
    parts = textwrap.wrap(one_line(text), length)
    return "\n".join([*parts[: lines - 1], shortened(" ".join(parts[lines - 1 :]), length)]).strip()


def as_caption(text: str, length: int) -> str:
    """For a button or a menu, which would take an ampersand for the mark of a key."""
    return shortened(text, length).replace("&", "&&")


class ElidedLabel(QLabel):
    """One line that gives way, however long its text."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, text)


class Dialog(QDialog):
    """It is deleted when it closes."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)


class _Button(QPushButton):
    """With the focus, Space and Enter press it, and are no commands of the window."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in (*ENTER, Qt.Key.Key_Space):
            if event.type() == QEvent.Type.ShortcutOverride:
                event.accept()
                return True
            if event.type() == QEvent.Type.KeyPress and event.key() in ENTER:
                if not event.isAutoRepeat():
                    self.click()
                return True
        return super().event(event)


def button(text: str, look: str = "") -> QPushButton:
    """A click leaves the keyboard's focus where it was."""
    made = _Button(text)
    made.setAutoDefault(False)
    made.setProperty("look", look)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def tab_buttons(parent: QWidget, names: Sequence[str], chosen: Callable[[int], object]) -> list[QPushButton]:
    """The first starts as the chosen one."""
    group, made = QButtonGroup(parent), [button(name, "tab") for name in names]
    for place, each in enumerate(made):
        each.setCheckable(True)
        each.setChecked(not place)
        group.addButton(each, place)
    group.idClicked.connect(chosen)
    return made


class ActionButton(_Button):
    def __init__(self, action: QAction, text: str, look: str = "") -> None:
        super().__init__(text)
        self._action = action
        self.setProperty("look", look)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(text or action.text())
        self.setCheckable(action.isCheckable())
        if look not in ("primary", "tab"):
            self.setIcon(action.icon())
            self.setIconSize(QSize(20 if text else 16, 16))  # which leaves a gap before the text
        self.clicked.connect(self._trigger)
        action.changed.connect(self._follow)
        self._follow()

    def _trigger(self) -> None:
        self._action.trigger()
        self._follow()  # the click has toggled this button, whether or not the action followed

    def _follow(self) -> None:
        self.setEnabled(self._action.isEnabled())
        self.setChecked(self._action.isChecked())
        self.setToolTip(self._action.toolTip())


def make_plain_list(view: QAbstractItemView, name: str) -> None:
    view.setProperty("look", "plain")
    view.setAccessibleName(name)
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


def pop_up(parent: QWidget, actions: Sequence[QAction], place: QPoint) -> None:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.addActions(list(actions))
    menu.popup(place)


def show_step(bar: QProgressBar, step: Step) -> None:
    """In thousandths, since a bar's range is 32 bits and a file's size is not."""
    bar.setRange(0, 1000 if step.total else 0)
    bar.setValue(1000 * step.done // step.total if step.total else 0)


def row(*parts: Part, margins: Margins = (0, 0, 0, 0), spacing: int = 8, stretch: Sequence[int] = ()) -> QBoxLayout:
    """`stretch` holds the stretch factors of the first parts."""
    return _fill(QHBoxLayout(), parts, margins, spacing, stretch)


def column(*parts: Part, margins: Margins = (0, 0, 0, 0), spacing: int = 8, stretch: Sequence[int] = ()) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margins, spacing, stretch)


def frame(layout: QLayout, look: str = "") -> QFrame:
    made = QFrame()
    made.setProperty("look", look)
    made.setLayout(layout)
    return made


def heading(text: str, *parts: Part) -> QLayout:
    return column(plain_label(text, "heading"), *parts, spacing=2)


def empty_state(title: str, advice: str | QLabel, *buttons: QWidget) -> QFrame:
    """What a view shows when it has nothing: why, and what to do next."""
    lines = (plain_label(title, "title"), plain_label(advice, "muted") if isinstance(advice, str) else advice)
    return frame(
        column(STRETCH, *(row(STRETCH, line, STRETCH) for line in lines), 8, row(STRETCH, *buttons, STRETCH), STRETCH)
    )


def no_documents(actions: Mapping[str, QAction]) -> QFrame:
    importing = ActionButton(actions["import"], "Import documents…", "primary")
    return empty_state(
        "No documents yet", "Import a file, drop files or a folder on this window, or paste text.", importing
    )


def _fill(
    layout: QBoxLayout, parts: tuple[Part, ...], margins: Margins, spacing: int, stretch: Sequence[int]
) -> QBoxLayout:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        elif part is STRETCH:
            layout.addStretch(1)
        else:
            layout.addSpacing(part)
    for place, factor in enumerate(stretch):
        layout.setStretch(place, factor)
    return layout
