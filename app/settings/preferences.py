"""How the person likes the window, whatever the project."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication

from rubricator.app.settings.recent import app_settings
from rubricator.app.settings.theme import DARK, LIGHT, apply_theme

THEMES = {"system": None, "light": LIGHT, "dark": DARK}
_POINT_SIZES = (8, 9, 10, 11, 12, 14, 16, 18, 21, 24, 28, 32)
_USUAL_SIZE = 12


class Preferences(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        theme, size = (str(app_settings().value(key)) for key in ("theme", "text_size"))
        self.theme = theme if theme in THEMES else "system"
        self.text_size = next((each for each in _POINT_SIZES if str(each) == size), _USUAL_SIZE)
        self.shows_next_step = str(app_settings().value("next_step")) != "hidden"
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self._apply_theme()

    def choose_theme(self, name: str) -> None:
        self.theme = name
        app_settings().setValue("theme", name)
        self._apply_theme()

    def toggle_next_step(self) -> None:
        self.shows_next_step = not self.shows_next_step
        app_settings().setValue("next_step", "shown" if self.shows_next_step else "hidden")
        self.changed.emit()

    def zoom(self, steps: int) -> None:
        """No steps goes back to the usual size."""
        place = min(max(_POINT_SIZES.index(self.text_size) + steps, 0), len(_POINT_SIZES) - 1)
        self.text_size = _POINT_SIZES[place] if steps else _USUAL_SIZE
        app_settings().setValue("text_size", self.text_size)
        self.changed.emit()

    def _apply_theme(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        apply_theme(application, THEMES[self.theme])
        self.changed.emit()
