"""How right the project is, and the goal that the person has set."""

from PySide6.QtWidgets import QCheckBox, QFrame

from rubricator.app.actions.finishing import review_at_random
from rubricator.app.session.session import Session
from rubricator.app.widgets.common import STRETCH, button, column, plain_label, plain_tooltip, row
from rubricator.app.widgets.percent_box import percent_box
from rubricator.core.domain.deciders import Status
from rubricator.core.formats.headings import listed
from rubricator.core.results.summaries import describe_finish_line, describe_goal, describe_rightness, describe_weakest

_USUAL_GOAL = 0.95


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
        self.at_random = button("Review some random documents")
        self.at_random.clicked.connect(lambda: review_at_random(session))
        self.setLayout(column(self.verdict, self.weakest, row(self.at_random, STRETCH), asking))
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
        counts = self._session.state.counts
        said = describe_finish_line(finish.line, counts, single_label=single_label)
        self.at_random.setVisible(bool(finish.line and (finish.line.is_rough or finish.line.unchecked_files)))
        self.verdict.setToolTip(plain_tooltip(said))
        if finish.line and finish.line.unfinished:
            said = describe_rightness(finish.line, single_label=single_label, is_labelled=finish.is_labelled)
            said += " That leaves out the labels that were given in bulk." * bool(counts.having(Status.BULK))
        self.verdict.setText("The estimate is being worked out." if finish.is_busy and not finish.line else said)
        weak = [each.path for each in finish.line.mostly_missed] if finish.line else []
        advice = "Reviewing more of their documents would help."
        self.weakest.setText(f"The model may miss most documents of {listed(weak, 3)}. {advice}" * bool(weak))
        self.weakest.setToolTip(plain_tooltip(describe_weakest(finish.line) if finish.line else ""))
        self.weakest.setVisible(bool(self.weakest.text()))
        unset = "" if finish.goal else "With a goal, the header shows roughly how many answers are left."
        self.forecast.setText(describe_goal(finish.line, finish.goal) if finish.line and finish.goal else unset)
