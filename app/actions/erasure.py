"""Erasing rows for good."""

from functools import partial

from rubricator.app.actions.project_manager import ProjectManager
from rubricator.app.actions.spec import ActionSpec
from rubricator.app.dialogs.erasure import ConfirmErasureDialog, FindToEraseDialog
from rubricator.app.dialogs.progress import run_edit
from rubricator.core.erasure.plan import ErasurePlan, RowChoice, plan_erasure

KEYWORDS = "GDPR, right to erasure, forget a person, personal data, purge"


def erase_selected(manager: ProjectManager) -> None:
    if session := manager.session:
        choice = RowChoice(document_ids=session.browser.selected_ids())
        plan = partial(plan_erasure, session.project.database, choice)
        run_edit(manager.window, session.writes, "Erase rows for good", plan, partial(_confirm, manager))


def _find(manager: ProjectManager) -> None:
    if session := manager.session:
        FindToEraseDialog(manager.window, session, partial(_confirm, manager)).open()


def _confirm(manager: ProjectManager, plan: ErasurePlan) -> None:
    ConfirmErasureDialog(manager.window, plan, manager.erase).open()


FILE_ACTION = ActionSpec("erase", "Erase rows for good…", (), _find, lambda _: True, "delete", keywords=KEYWORDS)
