"""Looking after a project: checking it, and the size of its cache."""

from PySide6.QtWidgets import QWidget

from rubricator.app.dialogs.cache import CacheDialog
from rubricator.app.dialogs.messages import inform
from rubricator.app.dialogs.progress import ProgressDialog
from rubricator.app.session.session import Session
from rubricator.app.wording.phrases import SOUND
from rubricator.app.wording.remedies import for_window
from rubricator.core.diagnostics.project_check import check_project
from rubricator.core.inference.state_cache import cache_size, trim_cache


def check(window: QWidget, session: Session) -> None:
    ProgressDialog(window, "Check").run(
        session.writes.submit,
        lambda progress: check_project(session.project, progress),
        lambda problems: inform(window, "\n\n".join(map(for_window, problems)) or SOUND),
        failed=session.failed.emit,
    )


def choose_cache_size(window: QWidget, session: Session) -> None:
    project = session.project

    def apply(limit: int) -> None:
        trim_cache(project.cache_folder, limit)  # first, since the disk may be too full to take the setting
        project.set_setting("cache_limit", limit)

    def save(limit: int) -> None:
        session.read(lambda: apply(limit), lambda _: session.scoring.inference.fit_cache())

    session.read(
        lambda: (project.cache_limit, cache_size(project.cache_folder)),
        lambda sizes: CacheDialog(window, *sizes, save).open(),
    )
