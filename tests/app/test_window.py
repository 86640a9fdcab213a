import pytest
from corpus import add, messages
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMessageBox,
    QSpinBox,
)

from rubricator.app.dialogs.label import LabelDialog
from rubricator.app.session.pace import Pace
from rubricator.app.settings.theme import DARK, LIGHT, palette_colour, theme
from rubricator.app.widgets.shading import AGAINST, FOR
from rubricator.core.domain.labels import COLOURS


@pytest.fixture
def opened(person, new_project, offline):
    project = new_project(encoder="makers/absent")
    add(project, [{"text": "שלום עולם.\nHello."}, *messages(3, labelled=False)])
    person.start(project.folder)
    return person


def contrast(first, second):
    def luminance(parts):
        linear = [part / 12.92 if part < 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    darker, lighter = sorted(map(luminance, (first, second)))
    return lighter / darker


@pytest.mark.parametrize("colours", [LIGHT, DARK])
def test_text_is_readable_on_the_strongest_highlight_of_every_colour(colours):
    page, text = QColor(colours.page).getRgbF()[:3], QColor(colours.text).getRgbF()[:3]
    for colour in (FOR, AGAINST, *map(palette_colour, range(20 * len(COLOURS)))):
        pairs = zip(colour.getRgbF(), page, strict=False)
        assert contrast([colours.shade * over + (1 - colours.shade) * under for over, under in pairs], text) >= 4.5


def test_no_two_places_in_the_palette_have_one_colour():
    assert len({palette_colour(place).name() for place in range(300)}) == 300


def test_every_page_fits_a_small_screen_and_every_control_has_a_name(opened):
    opened.keys("Ctrl+Shift+H")
    for key in ("Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Ctrl+6", "Ctrl+1"):
        opened.keys(key)
        least = opened.window.minimumSizeHint()
        assert least.width() <= 1280 and least.height() <= 660
        for kind in (QAbstractButton, QAbstractItemView, QLineEdit, QComboBox, QSpinBox):
            for control in opened.bench.findChildren(kind):
                inner = isinstance(control, QHeaderView) or isinstance(control.parent(), QSpinBox | QLineEdit)
                named = control.accessibleName() or (kind is QAbstractButton and control.text())
                assert named or inner or not control.isVisible(), control


def test_zoom_and_theme_are_remembered_and_each_paragraph_has_its_own_direction(opened):
    pane = opened.bench.document.pane
    first = pane.document().firstBlock()
    assert (first.textDirection(), first.next().textDirection()) == (
        Qt.LayoutDirection.RightToLeft,
        Qt.LayoutDirection.LeftToRight,
    )
    opened.keys("Ctrl+=", "Ctrl+=")
    opened.command("theme dark")
    folder = opened.session.project.folder
    opened.quit()
    opened.start(folder)
    assert (opened.bench.document.pane.font().pointSize(), theme()) == (16, DARK)
    opened.command("theme system")
    assert theme() is LIGHT


def test_an_unexpected_error_is_shown_and_logged_without_the_text_that_it_quotes(opened, log):
    text = opened.document.text
    opened.session.writes.submit(lambda _: {}[text])
    assert str(log) in opened.dialog(QMessageBox).informativeText()
    logged = log.read_text(encoding="utf-8")
    assert "ERROR" in logged and "test_window.py" in logged and "KeyError" in logged
    assert "Hello" not in logged


def test_a_break_does_not_count_towards_the_pace():
    pace = Pace()
    for second in (0, 5, 10, 4000, 4005):
        assert pace.per_minute is None
        pace.answered(second)
    assert pace.per_minute == 12


def test_typing_in_a_new_label_goes_after_the_parent_s_path(opened):
    opened.click_label("Billing/Refund", on_box=False)
    opened.keys("Ctrl+Shift+N")
    dialog = opened.dialog(LabelDialog)
    opened.wait(dialog.name.hasFocus)
    opened.type("Tax")
    assert dialog.name.text() == "Billing/Tax"
    dialog.reject()
