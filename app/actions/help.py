"""The Help menu's commands: the palette, the sheet of shortcuts, the log and About."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QGridLayout

from rubricator.app.actions.project_manager import ProjectManager
from rubricator.app.actions.spec import ActionSpec
from rubricator.app.dialogs.messages import inform
from rubricator.app.dialogs.picker import pick_among
from rubricator.app.widgets.choices import Choice
from rubricator.app.widgets.common import STRETCH, Dialog, column, plain_label, row
from rubricator.app.widgets.keys import key_name
from rubricator.core.util.log import log_path

Menus = Mapping[str, Sequence[ActionSpec]]
_SHEET_COLUMNS = 4
_ABOUT = (
    "Text classification with active learning, on your own computer. No text of yours leaves it.\n\n"
    "GLEN is from “Mining Knowledge within Categories in Global and Local Fashion for Multi-Label Text "
    "Classification”, by Bi, Shi, Du, Jin and Yu.\n\n"
    "LguidedLearn is from “Label-guided Learning for Text Classification”, by Liu, Wang, Zhang, You, Wu and Dou."
)


def key_names(spec: ActionSpec) -> str:
    """Its first key, as this system writes it."""
    return key_name(spec.keys[0]) if spec.keys else ""


def show_palette(manager: ProjectManager, menus: Menus) -> None:
    session, choices = manager.session, []
    for title, specs in menus.items():
        for spec in specs:
            if spec.is_enabled(session) and spec.name != "palette" and not spec.number:
                name = ": ".join(filter(None, (spec.submenu, spec.text_for(session))))
                detail = " · ".join(filter(None, (title.replace("&", ""), spec.keywords)))
                choices.append(Choice(spec, name, detail, key_names(spec)))

    def run(spec: ActionSpec) -> None:
        if spec.is_enabled(manager.session):
            spec.run(manager)

    pick_among(manager.window, "Find a command", choices, run)


def show_shortcuts(manager: ProjectManager, menus: Menus) -> None:
    sheet = Dialog(manager.window, "Keyboard shortcuts")
    sheet.setObjectName("shortcuts")
    grids, lengths = [QGridLayout() for _ in range(_SHEET_COLUMNS)], [0] * _SHEET_COLUMNS
    sections = {title.replace("&", ""): lines for title, specs in menus.items() if (lines := _lines(specs))}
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
        "In Review, type any letters to find a label, and press Enter to tick it. In Batch, a row's letter marks it as "
        "an exception, and Shift with the letter leaves it for later. Esc closes this.",
        "muted",
        wrap=True,
    )
    sheet.setLayout(column(columns, 6, hint, margins=(24, 12, 24, 16)))
    sheet.open()


def show_log(manager: ProjectManager) -> None:
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(log_path().parent)):
        inform(manager.window, f"The log is {log_path()}. It holds no document's text.")


def show_about(manager: ProjectManager) -> None:
    inform(manager.window, f"Rubricator {version('rubricator')}\n\n{_ABOUT}")


def _lines(specs: Sequence[ActionSpec]) -> list[tuple[str, str]]:
    return [
        (f"{key_names(spec)}–9", spec.submenu) if spec.number else (key_names(spec), spec.text.rstrip("…"))
        for spec in specs
        if spec.keys and spec.number <= 1
    ]
