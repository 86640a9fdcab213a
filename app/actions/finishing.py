"""The commands that let the model label the rest, and that check its labels."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtWidgets import QWidget

from rubricator.app.actions.spec import ActionSpec, on_session, with_window
from rubricator.app.dialogs.progress import ProgressDialog, run_edit
from rubricator.app.session.navigation import Page
from rubricator.app.session.next_step import RANDOM_ANSWERS
from rubricator.app.session.session import Session
from rubricator.app.wording.phrases import guesses_summary
from rubricator.core.estimation.autolabel import BestGuesses, best_guesses
from rubricator.core.estimation.unfamiliar import draws_from
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.project import Project
from rubricator.core.review.batches import BatchSource
from rubricator.core.review.queues import random_draws
from rubricator.core.review.spot_check import start_spot_check
from rubricator.core.util.progress import Progress

T = TypeVar("T")

_TITLE = "Label the rest"


def work_out(
    window: QWidget,
    session: Session,
    work: Callable[[Project, TrainerProcess, Progress], T],
    done: Callable[[T], object],
) -> None:
    """For work that may train a model and score every document."""
    scoring, dialog, holder = session.scoring, ProgressDialog(window, _TITLE), object()
    scoring.hold_backlog(holder, True)  # or two models would score the documents in turns
    dialog.finished.connect(lambda: session.writes.collect(lambda: scoring.hold_backlog(holder, False)))
    dialog.run(session.insight_runner.slow.submit, session.insight_runner.with_trainer(work), done)


def label_best_guesses(window: QWidget, session: Session, **which: Any) -> None:
    """`which` goes to `best_guesses`."""

    def apply(guesses: BestGuesses) -> None:
        def done(_nothing: None) -> None:
            session.status_message.emit(f"{guesses_summary(guesses, is_done=True)} Undo takes that back.")
            session.imports.announce(None)  # its offer has been taken up

        run_edit(window, session.writes, _TITLE, partial(guesses.apply, session.project), done)

    work_out(window, session, partial(best_guesses, **which), apply)


def review_at_random(session: Session) -> None:
    """From the file that is unlike the answered documents, if there is one."""
    project, line = session.project, session.finish.line
    if file := next(iter(line.unchecked_files), None) if line else None:
        session.read(partial(draws_from, project, [file], file.answers_needed), session.work_through)
    else:
        session.read(partial(random_draws, project, RANDOM_ANSWERS), session.work_through)


def draw_spot_check(session: Session, size: int) -> None:
    session.writes.submit(lambda _: start_spot_check(session.project, size), lambda _: review_spot_check(session))


def review_spot_check(session: Session) -> None:
    session.review_in_batches(BatchSource(is_spot_check=True))


def _spot_check(session: Session) -> None:
    if (check := session.finish.check) and check.is_under_way:
        review_spot_check(session)
    else:
        session.navigation.show(Page.FINISH)


def _can_label_arrival(session: Session) -> bool:
    arrival = session.imports.arrival
    return bool(arrival and arrival.unlabelled and session.model and session.model.examples and not session.is_blind)


def _label_arrival(window: QWidget, session: Session) -> None:
    if arrival := session.imports.arrival:
        label_best_guesses(window, session, between=arrival.documents, only_unlabelled=True)


# fmt: off
ACTIONS = (
    ActionSpec("finish", "Label the rest…", ("F8",), on_session(lambda s: s.navigation.show(Page.FINISH)),
            lambda s: not s.is_blind, "accept", starts_group=True, keywords="goal, finish line, best guess"),
    ActionSpec("spot_check", "Spot check…", (), on_session(_spot_check), lambda s: not s.is_blind,
            keywords="audit, random sample, validation"),
    ActionSpec("label_arrival", "Label the documents just imported", ("F9",), with_window(_label_arrival),
            _can_label_arrival),
)
# fmt: on
