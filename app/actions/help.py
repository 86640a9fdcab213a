"""The command palette and the sheet of shortcuts."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout

from rubricator.app.actions.project_manager import ProjectManager
from rubricator.app.actions.spec import ActionSpec
from rubricator.app.dialogs.picker import pick_among
from rubricator.app.widgets.choices import Choice
from rubricator.app.widgets.common import STRETCH, column, one_line, plain_label, row

Menus = Mapping[str, Sequence[ActionSpec]]
_ARROWS = {"Left": "←", "Right": "→", "Return": "Enter"}
_SHEET_COLUMNS = 3


def key_names(spec: ActionSpec) -> str:
    """Its first key, as this system writes it."""
    written = QKeySequence(spec.keys[0]).toString(QKeySequence.SequenceFormat.NativeText) if spec.keys else ""
    for word, sign in _ARROWS.items():
        written = written.replace(word, sign)
    return written


def show_palette(manager: ProjectManager, menus: Menus) -> None:
    session, choices = manager.session, []
    for title, specs in menus.items():
        for spec in specs:
            if spec.is_enabled(session) and spec.name != "palette" and not spec.name.startswith("tick_"):
                detail = spec.detail(session) if session and spec.detail else ""
                choices.append(
                    Choice(spec, spec.full_text, one_line(detail) or title.replace("&", ""), key_names(spec))
                )

    def run(spec: ActionSpec) -> None:
        if spec.is_enabled(manager.session):
            spec.run(manager)

    pick_among(manager.window, "Find a command", choices, run)


def show_shortcuts(manager: ProjectManager, menus: Menus) -> None:
    sheet = QDialog(manager.window)
    sheet.setObjectName("shortcuts")
    sheet.setWindowTitle("Keyboard shortcuts")
    sheet.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    grids, lengths = [QGridLayout() for _ in range(_SHEET_COLUMNS)], [0] * _SHEET_COLUMNS
    sections = {title.replace("&", ""): _lines(specs) for title, specs in menus.items()}
    for title, lines in sorted(sections.items(), key=lambda section: -len(section[1])):
        shortest = lengths.index(min(lengths))
        grid, top = grids[shortest], lengths[shortest]
        heading = plain_label(title, "title")
        heading.setContentsMargins(0, 8, 0, 2)
        grid.addWidget(heading, top, 0, 1, 2)
        grid.setVerticalSpacing(4)
        for number, (keys, text) in enumerate(lines, top + 1):
            grid.addWidget(plain_label(keys, "key"), number, 0, Qt.AlignmentFlag.AlignLeft)
            grid.addWidget(plain_label(text), number, 1)
        lengths[shortest] += len(lines) + 1
    columns = row(*(column(grid, STRETCH) for grid in grids), spacing=28)
    hint = plain_label(
        "While reviewing, type any letters to find a label, and press Enter to tick it. Esc closes this.", "muted"
    )
    sheet.setLayout(column(columns, 6, hint, margins=(24, 12, 24, 16)))
    sheet.open()


def _lines(specs: Sequence[ActionSpec]) -> list[tuple[str, str]]:
    return [
        ("1–9", "Tick that likely label") if spec.name == "tick_1" else (key_names(spec), spec.text.rstrip("…"))
        for spec in specs
        if spec.keys and (spec.name == "tick_1" or not spec.name.startswith("tick_"))
    ]
