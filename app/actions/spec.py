"""What the table says about one command."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from rubricator.app.actions.project_manager import ProjectManager
from rubricator.app.session.navigation import Page
from rubricator.app.session.session import Session

# The key that a Mac laptop calls Delete is Backspace, and Qt's Ctrl is its Command.
DELETE_KEYS = ("Ctrl+Backspace", "Del") if sys.platform == "darwin" else ("Del",)


@dataclass(frozen=True)
class ActionSpec:
    name: str
    text: str
    keys: tuple[str, ...]
    run: Callable[[ProjectManager], object]
    enabled: Callable[[Session], object] | None = None  # None: it needs no project
    icon: str = ""
    pages: tuple[Page, ...] = tuple(Page)
    text_now: Callable[[Session], str] | None = None  # in place of `text`: it names what the command would act on
    checked: Callable[[ProjectManager], bool] | None = None
    submenu: str = ""
    starts_group: bool = False
    local: bool = False  # its keys work only in the widgets that adopt it
    moves_on: bool = False  # to another document, which is painted before the commands follow
    number: int = 0  # in a submenu of numbered keys, which the palette omits and the sheet lists once
    keywords: str = ""  # the field's terms for it, by which the palette also finds it

    def is_enabled(self, session: Session | None) -> bool:
        if self.enabled is None:
            return True
        return bool(session and session.navigation.page in self.pages and self.enabled(session))

    def text_for(self, session: Session | None) -> str:
        return (session and self.text_now and self.text_now(session)) or self.text


def on_session(run: Callable[[Session], object]) -> Callable[[ProjectManager], object]:
    return lambda manager: manager.session and run(manager.session)


def with_window(run: Callable[[QWidget, Session], object]) -> Callable[[ProjectManager], object]:
    return lambda manager: manager.session and run(manager.window, manager.session)
