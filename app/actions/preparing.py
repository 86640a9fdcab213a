"""Saying how a table's texts are to be read: which columns are context, and which texts are non-answers."""

from functools import partial

from PySide6.QtWidgets import QWidget

from rubricator.app.actions.spec import ActionSpec, with_window
from rubricator.app.dialogs.context import ContextDialog
from rubricator.app.dialogs.messages import inform
from rubricator.app.dialogs.non_answers import NonAnswersDialog
from rubricator.app.dialogs.progress import run_edit
from rubricator.app.session.session import Session
from rubricator.app.wording.non_answers import outcome
from rubricator.core.review.non_answers import NonAnswers, StockText, find_non_answers, set_aside


def choose_context(window: QWidget, session: Session) -> None:
    if (columns := session.project.documents.indexed_columns()) or session.state.context_columns:
        ContextDialog(window, session, columns).open()
    else:
        inform(window, "The documents have no columns beside the text, so none can be context.")


def choose_non_answers(window: QWidget, session: Session) -> None:
    def save(found: NonAnswers, ticked: list[StockText]) -> None:
        reviewed = session.state.counts.reviewed

        def done(counts: tuple[int, int]) -> None:
            session.non_answers.dismiss()
            session.status_message.emit(outcome(*counts))
            session.training.corrected(abs(session.state.counts.reviewed - reviewed))

        run_edit(window, session.writes, "Non-answers", partial(set_aside, session.project, found, ticked), done)

    def show(found: NonAnswers) -> None:
        if found.texts:
            NonAnswersDialog(window, found, partial(save, found)).open()
        else:
            inform(window, "No text looks like a non-answer, and no text occurs twice.")

    run_edit(window, session.writes, "Non-answers", partial(find_non_answers, session.project), show)


# fmt: off
ACTIONS = (
    ActionSpec("context", "Context columns…", ("Ctrl+Shift+X",), with_window(choose_context),
            lambda s: s.state.counts.documents, starts_group=True, keywords="question, prompt, metadata"),
    ActionSpec("non_answers", "Non-answers…", ("Ctrl+Shift+A",), with_window(choose_non_answers), lambda s: True,
            keywords="set aside, bring back, n/a, no comment, did not answer, missing values"),
)
# fmt: on
