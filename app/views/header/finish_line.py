"""The header's line on how right the project is, and how far its goal is."""

import math
from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QMouseEvent

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import ElidedLabel, plain_tooltip, set_look
from rubricator.app.wording.phrases import count_of
from rubricator.core.estimation.finish_line import FinishLine
from rubricator.core.estimation.unlabelled_sample import FEWEST_ANSWERS
from rubricator.core.results.summaries import describe_finish_line, describe_goal, describe_weakest


class FinishLineLabel(ElidedLabel):
    """Its tooltip has the interval, and a click opens Finish."""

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
        said = describe_finish_line(line, counts, single_label=session.single_label)
        more = [describe_weakest(line), describe_goal(line, goal) if goal else ""] if line else []
        self.setToolTip(plain_tooltip(" ".join(filter(None, [said, *more]))))
        if not line:
            self.setText(
                "" if counts.read < FEWEST_ANSWERS or counts.unfinished else "Labels given in bulk are unchecked"
            )
        elif line.is_rough or line.unchecked_files:
            self.setText("Not checked yet how often the model is right")
        else:
            figure = math.floor(100 * line.right.value + 1e-6)
            said = f"About {figure}% right" if session.single_label else f"Quality about {figure} of 100"
            self.setText(
                " · ".join(filter(None, [said + " if finished now" * (not finish.is_labelled), _outlook(line, goal)]))
            )
        self.setHidden(session.is_blind or not self.text() or bool(line and not line.unfinished))
        set_look(self, "good" if line and goal and line.reaches(goal) else "muted")


def _outlook(line: FinishLine, goal: float | None) -> str:
    if (missed := line.mostly_missed) and not (goal and line.answers_left(goal)):
        return f"weak on {count_of(len(missed), 'label')}"
    if not goal:
        return ""
    if line.reaches(goal):
        return "goal reached"
    return "answers no longer help" if line.has_plateaued else f"about {line.answers_left(goal):,} answers to go"
