"""The command palette and the sheet of shortcuts."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout

from rubricator.app.choices import Choice
from rubricator.app.commands.command import Command
from rubricator.app.desk import Desk
from rubricator.app.dialogs.picker import pick_among
from rubricator.app.widgets import STRETCH, column, one_line, plain_label, row

Menus = Mapping[str, Sequence[Command]]
_ARROWS = {"Left": "←", "Right": "→", "Return": "Enter"}
_SHEET_COLUMNS = 3


def key_names(command: Command) -> str:
    """Its first key, as this system writes it."""
    written = QKeySequence(command.keys[0]).toString(QKeySequence.SequenceFormat.NativeText) if command.keys else ""
    for word, sign in _ARROWS.items():
        written = written.replace(word, sign)
    return written


def show_palette(desk: Desk, menus: Menus) -> None:
    session, choices = desk.session, []
    for title, commands in menus.items():
        for command in commands:
            if command.is_enabled(session) and command.name != "palette" and not command.name.startswith("tick_"):
                detail = command.detail(session) if session and command.detail else ""
                choices.append(
                    Choice(command, command.full_text, one_line(detail) or title.replace("&", ""), key_names(command))
                )

    def run(command: Command) -> None:
        if command.is_enabled(desk.session):
            command.run(desk)

    pick_among(desk.window, "Find a command", choices, run)


def show_shortcuts(desk: Desk, menus: Menus) -> None:
    sheet = QDialog(desk.window)
    sheet.setObjectName("shortcuts")
    sheet.setWindowTitle("Keyboard shortcuts")
    sheet.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    grids, lengths = [QGridLayout() for _ in range(_SHEET_COLUMNS)], [0] * _SHEET_COLUMNS
    sections = {title.replace("&", ""): _lines(commands) for title, commands in menus.items()}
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


def _lines(commands: Sequence[Command]) -> list[tuple[str, str]]:
    return [
        ("1–9", "Tick that likely label")
        if command.name == "tick_1"
        else (key_names(command), command.text.rstrip("…"))
        for command in commands
        if command.keys and (command.name == "tick_1" or not command.name.startswith("tick_"))
    ]
