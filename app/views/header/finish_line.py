"""The header's line on how right the project is, and how far its goal is."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QMouseEvent

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import ElidedLabel, plain_tooltip, set_look
from rubricator.core.insight.summaries import describe_finish_line, describe_goal, with_interval
from rubricator.core.insight.unfinished import FEWEST_ANSWERS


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
        self.setToolTip(plain_tooltip(f"{said} {describe_goal(line, goal) if line and goal else ''}"))
        if not line:
            early = f"An estimate comes after {FEWEST_ANSWERS} answers" * (counts.read < FEWEST_ANSWERS)
            self.setText(early or "The estimate needs scores" if counts.unfinished else "No figure for bulk labels")
            set_look(self, "muted")
            return
        figure = f"{with_interval(line.right)} right" if session.single_label else f"F1 {with_interval(line.right)}"
        if line.is_rough:
            progress = "needs random answers"
        elif not goal:
            progress = "set a goal"
        elif not (left := line.answers_left(goal)):
            progress = "goal reached"
        else:
            progress = "answers no longer help" if line.has_plateaued else f"about {left:,} answers to go"
        self.setText(f"{figure}{'' if finish.is_labelled else ' if finished now'} · {progress}")
        set_look(self, "good" if goal and line.right.value >= goal and not line.is_rough else "")
