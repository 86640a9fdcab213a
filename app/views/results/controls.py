"""Choosing what the counts are broken down by, and how a column's dates are read."""

from PySide6.QtWidgets import QComboBox, QFrame

from rubricator.app.session.results_controller import ResultsController
from rubricator.app.widgets.common import STRETCH, button, one_line, plain_label, row
from rubricator.core.dates import AmbiguousDates, Period
from rubricator.core.insight.grouping import Breakdown
from rubricator.core.insight.result_tables import Figure

EVERY_FIGURE = "All figures, with intervals"


class BreakdownControls(QFrame):
    def __init__(self, results: ResultsController) -> None:
        super().__init__()
        self._results, self._offered = results, list[Breakdown]()
        self.by, self.every, self.figure = QComboBox(), QComboBox(), QComboBox()
        for box, name in ((self.by, "Count by"), (self.every, "Period"), (self.figure, "Figure")):
            box.setAccessibleName(name)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        for period in Period:
            self.every.addItem(f"Every {period}", period.value)
        self.figure.addItems([*Figure, EVERY_FIGURE])
        self.setLayout(row(plain_label("Count by", "muted"), self.by, self.every, self.figure))
        for box in (self.by, self.every):
            box.activated.connect(self._choose)
        results.changed.connect(self._refresh)
        self._refresh()

    def _choose(self) -> None:
        chosen = self._offered[self.by.currentIndex()]
        self._results.choose(Breakdown(chosen.column, self.every.currentData()) if chosen.period else chosen)

    def _refresh(self) -> None:
        choices, now = self._results.choices, self._results.breakdown
        current = Breakdown(now.column, Period.MONTH) if now.period else now
        over_time = [Breakdown(name, Period.MONTH) for name in choices.date_columns]
        others = [Breakdown(name) for name in choices.columns if name not in choices.date_columns]
        offered = list(dict.fromkeys([Breakdown(), *over_time, *others, Breakdown(by_import=True), current]))
        if offered != self._offered:
            self._offered = offered
            self.by.clear()
            self.by.addItems([_name(each) for each in offered])
        self.by.setCurrentIndex(offered.index(current))
        self.every.setCurrentIndex(self.every.findData(str(now.period or Period.MONTH)))
        self.every.setVisible(bool(now.period))


class DayOrderQuestion(QFrame):
    """It asks when the dates cannot tell, and afterwards shows the answer, which can be changed."""

    def __init__(self, results: ResultsController) -> None:
        super().__init__()
        self._results = results
        self.message, self.day_first, self.month_first = plain_label(), button("Day first"), button("Month first")
        self.setLayout(row(self.message, self.day_first, self.month_first, STRETCH))
        self.day_first.clicked.connect(lambda: results.read_dates_with(day_first=True))
        self.month_first.clicked.connect(lambda: results.read_dates_with(day_first=False))
        results.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        problem, breakdown = self._results.problem, self._results.breakdown
        said = self._results.day_first.get(breakdown.column or "") if breakdown.period else None
        if isinstance(problem, AmbiguousDates):
            self.message.setText(f"{one_line(problem.finding)} Which is it?")
        else:
            self.message.setText(f"These dates are read with the {'day' if said else 'month'} first. Change that to:")
        self.day_first.setVisible(said is not True)
        self.month_first.setVisible(said is not False)
        self.setVisible(isinstance(problem, AmbiguousDates) or said is not None)


def _name(breakdown: Breakdown) -> str:
    if breakdown.column is None:
        return "Import" if breakdown.by_import else "Label alone"
    return one_line(breakdown.column, 40) + (", over time" if breakdown.period else "")
