"""The table of commands as Qt actions in menus."""

from contextlib import nullcontext
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from rubricator.app.actions.help import key_names, show_about, show_log, show_palette, show_shortcuts
from rubricator.app.actions.project_manager import ProjectManager
from rubricator.app.actions.spec import ActionSpec
from rubricator.app.actions.table import MENUS
from rubricator.app.dialogs.guide import GuideDialog
from rubricator.app.threads.after_painting import AfterPainting
from rubricator.app.threads.gui_priority import gui_priority, moving_on, once_at_the_end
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


class Commands:
    """The window's actions, by name."""

    def __init__(self, window: QMainWindow, manager: ProjectManager) -> None:
        self.actions: dict[str, QAction] = {}
        self._manager = manager
        self._shown: dict[str, tuple[bool, str]] = {}  # calls into Qt cost more than comparing
        self._after_painting = AfterPainting(window)
        for title, specs in ALL_MENUS.items():
            menus: dict[str, QMenu] = {"": window.menuBar().addMenu(title)}
            for spec in specs:
                if spec.starts_group:
                    menus[""].addSeparator()
                if spec.submenu not in menus:
                    menus[spec.submenu] = menus[""].addMenu(spec.submenu)
                menus[spec.submenu].addAction(self._make(spec, window))

    def refresh(self) -> None:
        once_at_the_end(self._refresh)

    def catch_up(self) -> None:
        """Before a key is matched to a command, which may have been disabled until now."""
        self._after_painting.flush()

    def _make(self, spec: ActionSpec, window: QMainWindow) -> QAction:
        action = self.actions[spec.name] = QAction(spec.text, window, autoRepeat=False)  # a held key acts once
        action.setShortcuts([QKeySequence(key) for key in spec.keys])
        action.setCheckable(spec.checked is not None)
        if spec.icon:
            action.setIcon(icon(spec.icon))
            action.setIconVisibleInMenu(spec.checked is None)
        if spec.local:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(partial(self._run, spec))
        return action

    def _run(self, spec: ActionSpec, _checked: bool = False) -> None:
        with moving_on() if spec.moves_on else nullcontext(), gui_priority():
            spec.run(self._manager)
            self.refresh()

    def _refresh(self) -> None:
        self._after_painting.call_if_moving_on(self._update_actions)

    def _update_actions(self) -> None:
        session = self._manager.session
        for spec in ACTIONS:
            action, state = self.actions[spec.name], (spec.is_enabled(session), text := spec.text_for(session))
            if spec.checked:
                action.setChecked(spec.checked(self._manager))
            if state != self._shown.get(spec.name):
                self._shown[spec.name] = state
                action.setEnabled(state[0])
                action.setText(text.replace("&", "&&"))
                action.setToolTip(plain_tooltip(f"{text} ({key_names(spec)})" if spec.keys else text))
