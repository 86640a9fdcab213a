"""How right the project is, and the goal that the person has set."""

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFrame

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import column, plain_label, row
from rubricator.core.results.summaries import describe_finish_line, describe_goal, describe_weakest

_USUAL_GOAL = 0.95


def percent_box(name: str, value: float, least: int = 50, decimals: int = 1) -> QDoubleSpinBox:
    box = QDoubleSpinBox(minimum=least, maximum=100 - 10**-decimals, decimals=decimals, value=value, suffix="%")
    box.setAccessibleName(name)
    return box


class GoalPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._finish = session, session.finish
        self.verdict, self.forecast = plain_label(look="verdict", wrap=True), plain_label(wrap=True)
        self.weakest = plain_label(look="muted", wrap=True)
        self.has_goal = QCheckBox("My goal is")
        self.has_goal.setChecked(self._finish.goal is not None)
        self.goal = percent_box("Goal", 100 * (self._finish.goal or _USUAL_GOAL))
        self.goal.setKeyboardTracking(False)
        asking = row(self.has_goal, self.goal, 6, self.forecast)
        asking.setStretchFactor(self.forecast, 1)
        self.setLayout(column(self.verdict, self.weakest, asking))
        self.has_goal.toggled.connect(self._set_goal)
        self.goal.valueChanged.connect(
            lambda: self._set_goal() if self.has_goal.isChecked() else self.has_goal.toggle()
        )
        for changed in (self._finish.changed, session.changed):
            changed.connect(self._refresh)
        self._refresh()

    def _set_goal(self) -> None:
        self._finish.set_goal(round(self.goal.value() / 100, 3) if self.has_goal.isChecked() else None)

    def _refresh(self) -> None:
        finish, single_label = self._finish, self._session.single_label
        said = describe_finish_line(finish.line, self._session.state.counts, single_label=single_label)
        self.verdict.setText("The estimate is being worked out." if finish.is_busy and not finish.line else said)
        self.weakest.setText(describe_weakest(finish.line) if finish.line else "")
        self.weakest.setVisible(bool(self.weakest.text()))
        unset = "" if finish.goal else "With a goal, the header shows roughly how many answers are left."
        self.forecast.setText(describe_goal(finish.line, finish.goal) if finish.line and finish.goal else unset)
