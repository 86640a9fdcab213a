"""Going from one question to another, and adding, renaming and removing questions."""

import sys
from functools import partial

from PySide6.QtWidgets import QWidget

from rubricator.app.actions.spec import ActionSpec, on_session, with_window
from rubricator.app.dialogs.line import LineDialog
from rubricator.app.dialogs.messages import ask
from rubricator.app.dialogs.question import QuestionDialog
from rubricator.app.session.navigation import Page
from rubricator.app.session.session import Session
from rubricator.app.wording.phrases import count_of
from rubricator.core.domain.questions import checked_question_name

_CONTROL = "Meta" if sys.platform == "darwin" else "Ctrl"  # there, Qt's Ctrl is Command, and the system has its Tab


def _go(step: int, session: Session) -> None:
    every = session.state.questions
    session.question_wanted.emit(every[(every.index(session.question) + step) % len(every)].id)


def _add(window: QWidget, session: Session) -> None:
    def columns() -> list[str]:
        return session.project.question(session.state.questions[0].id).documents.indexed_columns()

    session.read(columns, lambda found: QuestionDialog(window, session, found).open())


def _rename(window: QWidget, session: Session) -> None:
    question = session.question

    def save(written: str) -> None:
        name = checked_question_name(written, [each for each in session.state.questions if each != question])
        session.writes.submit(lambda _: session.project.questions.rename(question.name, name))

    hint = "The name heads this question's columns in your table, and its part of the report."
    LineDialog(window, "Rename the question", "Rename", question.name, hint, save).open()


def _remove(window: QWidget, session: Session) -> None:
    name, reviewed = session.question.name, count_of(session.state.counts.reviewed, "reviewed document")
    said = f"Remove the question “{name}”, with its labels, its models and its {reviewed}?"
    remove = partial(session.writes.submit, lambda _: session.project.questions.remove(name))
    ask(window, f"{said} The rows stay in your table, and you can undo it.", {"&Remove": remove})


def _has_several(session: Session) -> bool:
    return session.has_several_questions


# fmt: off
ACTIONS = (
    ActionSpec("next_question", "Next question", (f"{_CONTROL}+Tab", "Ctrl+PgDown"), on_session(partial(_go, 1)),
            _has_several, keywords="switch the question"),
    ActionSpec("previous_question", "Previous question", (f"{_CONTROL}+Shift+Tab", "Ctrl+PgUp"),
            on_session(partial(_go, -1)), _has_several),
    ActionSpec("other_answers", "Show the row's other answers", ("Ctrl+Shift+O",),
            on_session(lambda s: s.navigation.toggle_other_answers()), _has_several, pages=(Page.REVIEW,),
            checked=lambda m: bool(m.session and _has_several(m.session) and m.session.navigation.shows_other_answers)),
    ActionSpec("new_question", "New question…", (), with_window(_add),
            lambda s: not (s.share_of or s.imports.is_running), "add", starts_group=True,
            keywords="second column, another label set, task, variable, open-ended"),
    ActionSpec("rename_question", "Rename the question…", (), with_window(_rename), _has_several, "edit"),
    ActionSpec("remove_question", "Remove the question…", (), with_window(_remove), lambda s: not s.question.is_first,
            "delete"),
)
# fmt: on
