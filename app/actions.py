"""The one table of commands. Menus, keys and buttons all come from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from rubricator.app.desk import Desk
from rubricator.app.session import Session
from rubricator.app.widgets import one_line, plain_tooltip


@dataclass(frozen=True)
class Command:
    name: str
    menu: str
    text: str
    keys: tuple[str, ...]
    run: Callable[[Desk], object]
    enabled: Callable[[Session], object] | None = None  # None: it needs no project
    detail: Callable[[Session], str] | None = None  # what it would act on
    starts_group: bool = False


def _with_session(run: Callable[[Session], object]) -> Callable[[Desk], object]:
    return lambda desk: desk.session and run(desk.session)


def _always(session: Session) -> bool:
    return True


def _is_idle(session: Session) -> bool:
    return not (session.learner.is_training or session.learner.encoder.is_loading)


def _toggle_selected(session: Session) -> None:
    if session.selected_label:
        session.toggle(session.selected_label)


def _toggle_listed(place: int, session: Session) -> None:
    for label_id in session.answer.shortlist[place : place + 1]:
        session.toggle(label_id)


COMMANDS = (
    Command("new", "&File", "New project…", ("Ctrl+N",), Desk.new_project),
    Command("open", "&File", "Open project…", ("Ctrl+O",), Desk.choose_project),
    Command("demo", "&File", "Open the demo", (), Desk.open_demo),
    Command("import", "&File", "Import documents…", ("Ctrl+I",), Desk.choose_import, _always, starts_group=True),
    Command("export", "&File", "Export…", ("Ctrl+E",), Desk.choose_export, lambda s: s.overview.counts.documents),
    Command("close", "&File", "Close project", ("Ctrl+W",), Desk.close_project, _always, starts_group=True),
    Command("quit", "&File", "Quit", ("Ctrl+Q",), lambda desk: desk.window.close()),
    Command(
        "undo",
        "&Edit",
        "Undo",
        ("Ctrl+Z",),
        _with_session(Session.undo),
        lambda s: s.overview.undo or s.editor.unfinished,
        lambda s: s.overview.undo.description if s.overview.undo else "",
    ),
    Command(
        "redo",
        "&Edit",
        "Redo",
        ("Ctrl+Shift+Z", "Ctrl+Y"),
        _with_session(Session.redo),
        lambda s: s.overview.redo,
        lambda s: s.overview.redo.description if s.overview.redo else "",
    ),
    Command(
        "confirm",
        "&Document",
        "Confirm and go on",
        ("Return", "Enter"),
        _with_session(Session.confirm),
        lambda s: s.can_confirm,
    ),
    Command("skip", "&Document", "Skip", ("S",), _with_session(Session.skip), lambda s: s.document),
    Command("back", "&Document", "Back", ("B", "Alt+Left"), _with_session(Session.back), lambda s: s.can_go_back),
    Command("add_label", "&Labels", "Add a label", ("Ctrl+L",), lambda desk: desk.label_wanted.emit(), _always),
    Command(
        "toggle",
        "&Labels",
        "Tick the selected label",
        ("Space",),
        _with_session(_toggle_selected),
        lambda s: s.document and s.selected_label,
        starts_group=True,
    ),
    *(
        Command(
            f"toggle_{n}",
            "&Labels",
            f"Tick likeliest label {n}",
            (str(n),),
            _with_session(partial(_toggle_listed, n - 1)),
            lambda s: s.document,
        )
        for n in range(1, 10)
    ),
    Command(
        "retrain",
        "&Model",
        "Retrain",
        ("Ctrl+R",),
        _with_session(lambda s: s.learner.train()),
        lambda s: s.learner.can_train,
    ),
    Command(
        "cancel",
        "&Model",
        "Cancel training",
        (),
        _with_session(lambda s: s.learner.cancel_training()),
        lambda s: s.learner.is_training,
    ),
    Command("encoder", "&Model", "Choose the encoder…", (), Desk.choose_encoder, _is_idle, starts_group=True),
    Command("encoder_folder", "&Model", "Use a local encoder…", (), Desk.choose_encoder_folder, _is_idle),
)


def install_actions(window: QMainWindow, desk: Desk) -> dict[str, QAction]:
    menus: dict[str, QMenu] = {}
    actions = {}
    for command in COMMANDS:
        if command.menu not in menus:
            menus[command.menu] = window.menuBar().addMenu(command.menu)
        if command.starts_group:
            menus[command.menu].addSeparator()
        action = actions[command.name] = QAction(command.text, window, autoRepeat=False)  # a held key acts once
        action.setShortcuts([QKeySequence(key) for key in command.keys])
        action.triggered.connect(partial(lambda run, _checked=False: run(desk), command.run))
        menus[command.menu].addAction(action)
    return actions


def refresh_actions(actions: dict[str, QAction], session: Session | None) -> None:
    for command in COMMANDS:
        action = actions[command.name]
        action.setEnabled(command.enabled is None or bool(session and command.enabled(session)))
        detail = one_line(command.detail(session), 60) if session and command.detail else ""
        text = f"{command.text}: {detail}" if detail else command.text
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setText(text.replace("&", "&&"))
        action.setToolTip(plain_tooltip(f"{text} ({keys})" if keys else text))
