"""What the table says about one command."""

from collections.abc import Callable
from dataclasses import dataclass

from rubricator.app.actions.project_manager import ProjectManager
from rubricator.app.session.navigation import Page
from rubricator.app.session.session import Session


@dataclass(frozen=True)
class ActionSpec:
    name: str
    text: str
    keys: tuple[str, ...]
    run: Callable[[ProjectManager], object]
    enabled: Callable[[Session], object] | None = None  # None: it needs no project
    icon: str = ""
    pages: tuple[Page, ...] = tuple(Page)
    detail: Callable[[Session], str] | None = None  # what it would act on
    checked: Callable[[ProjectManager], bool] | None = None
    submenu: str = ""
    starts_group: bool = False
    local: bool = False  # its keys work only in the widgets that adopt it

    def is_enabled(self, session: Session | None) -> bool:
        if self.enabled is None:
            return True
        return bool(session and session.navigation.page in self.pages and self.enabled(session))

    @property
    def full_text(self) -> str:
        return f"{self.submenu}: {self.text}" if self.submenu else self.text
