"""The table of commands as Qt actions in menus."""

from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from rubricator.app.actions.help import key_names, show_about, show_log, show_palette, show_shortcuts
from rubricator.app.actions.project_manager import ProjectManager
from rubricator.app.actions.spec import ActionSpec
from rubricator.app.actions.table import MENUS
from rubricator.app.dialogs.guide import GuideDialog
from rubricator.app.threads.gui_priority import gui_priority
from rubricator.app.widgets.common import icon, plain_tooltip

_HELP = (
    ActionSpec("guide", "User guide", (), lambda manager: GuideDialog(manager.window).show(), keywords="manual, docs"),
    ActionSpec(
        "palette",
        "Find a command…",
        ("Ctrl+K", "Ctrl+Shift+P"),
        lambda manager: show_palette(manager, ALL_MENUS),
        icon="search",
    ),
    ActionSpec("shortcuts", "Keyboard shortcuts", ("F1", "?"), lambda manager: show_shortcuts(manager, ALL_MENUS)),
    ActionSpec(
        "doctor",
        "Check this computer…",
        (),
        ProjectManager.check_computer,
        starts_group=True,
        keywords="doctor, GPU, CUDA, versions",
    ),
    ActionSpec("log", "Open the log folder", (), show_log, keywords="errors, bug report"),
    ActionSpec("about", "About Rubricator", (), show_about, keywords="version, credits, papers"),
)
ALL_MENUS: dict[str, tuple[ActionSpec, ...]] = MENUS | {"&Help": _HELP}
ACTIONS = [spec for specs in ALL_MENUS.values() for spec in specs]
_shown: WeakKeyDictionary[QAction, tuple[bool, str]] = WeakKeyDictionary()  # calls into Qt cost more than comparing


def install_actions(window: QMainWindow, manager: ProjectManager) -> dict[str, QAction]:
    actions: dict[str, QAction] = {}

    def run(spec: ActionSpec, _checked: bool = False) -> None:
        with gui_priority():
            spec.run(manager)
            refresh_actions(actions, manager)

    for title, specs in ALL_MENUS.items():
        menus: dict[str, QMenu] = {"": window.menuBar().addMenu(title)}
        for spec in specs:
            if spec.starts_group:
                menus[""].addSeparator()
            if spec.submenu not in menus:
                menus[spec.submenu] = menus[""].addMenu(spec.submenu)
            action = actions[spec.name] = QAction(spec.text, window, autoRepeat=False)  # a held key acts once
            action.setShortcuts([QKeySequence(key) for key in spec.keys])
            action.setCheckable(spec.checked is not None)
            if spec.icon:
                action.setIcon(icon(spec.icon))
                action.setIconVisibleInMenu(spec.checked is None)
            if spec.local:
                action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(partial(run, spec))
            menus[spec.submenu].addAction(action)
    return actions


def refresh_actions(actions: dict[str, QAction], manager: ProjectManager) -> None:
    for spec in ACTIONS:
        action = actions[spec.name]
        text = spec.text_for(manager.session)
        state = (spec.is_enabled(manager.session), text)
        if spec.checked:
            action.setChecked(spec.checked(manager))
        if state != _shown.get(action):
            _shown[action] = state
            action.setEnabled(state[0])
            action.setText(text.replace("&", "&&"))
            action.setToolTip(plain_tooltip(f"{text} ({key_names(spec)})" if spec.keys else text))
