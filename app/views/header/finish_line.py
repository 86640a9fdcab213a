"""The header's line on how right the project is, and how far its goal is."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QMouseEvent

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import ElidedLabel, one_line, plain_tooltip, set_look
from rubricator.core.estimation.finish_line import FinishLine
from rubricator.core.estimation.unlabelled_sample import FEWEST_ANSWERS
from rubricator.core.results.summaries import describe_finish_line, describe_goal, describe_weakest, with_interval


class FinishLineLabel(ElidedLabel):
    """A click opens Label the rest."""

    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._open = session, actions["finish"]
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        for changed in (session.finish.changed, session.changed):
            changed.connect(self._refresh)
        self._refresh()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._open.trigger()

    def _refresh(self) -> None:
        session, finish = self._session, self._session.finish
        line, goal, counts = finish.line, finish.goal, session.state.counts
        self.setHidden(
            session.is_blind or not (session.tree and counts.documents) or bool(line and not line.unfinished)
        )
        said = describe_finish_line(line, counts, single_label=session.single_label)
        more = [describe_weakest(line), describe_goal(line, goal) if goal else ""] if line else []
        self.setToolTip(plain_tooltip(" ".join(filter(None, [said, *more]))))
        if not line:
            early = f"An estimate comes after {FEWEST_ANSWERS} answers" * (counts.read < FEWEST_ANSWERS)
            self.setText(early or "The estimate needs scores" if counts.unfinished else "No figure for bulk labels")
            set_look(self, "muted")
            return
        figure = f"{with_interval(line.right)} right" if session.single_label else f"F1 {with_interval(line.right)}"
        self.setText(f"{figure}{'' if finish.is_labelled else ' if finished now'} · {_next_step(line, goal)}")
        set_look(self, "good" if goal and line.reaches(goal) else "")


def _next_step(line: FinishLine, goal: float | None) -> str:
    if line.is_rough or line.unchecked_files:
        return "needs random answers"
    if (missed := line.mostly_missed) and not (goal and line.answers_left(goal)):
        return f"may miss {one_line(missed[0].path, 16) if len(missed) == 1 else f'{len(missed):,} labels'}"
    if not goal:
        return "set a goal"
    if line.reaches(goal):
        return "goal reached"
    return "answers no longer help" if line.has_plateaued else f"about {line.answers_left(goal):,} answers to go"
