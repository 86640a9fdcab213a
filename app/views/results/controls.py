"""Choosing what the counts are broken down by."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QFrame

from rubricator.app.session.results_controller import ResultsController
from rubricator.app.widgets.common import one_line, plain_label, row
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.results.tables import Figure
from rubricator.core.values.dates import Period

EVERY_FIGURE = "All figures, with intervals"
NET, SUMMARY, APART = "Net sentiment", "Estimates, with intervals", "All figures, with who gave them"


class BreakdownControls(QFrame):
    def __init__(self, results: ResultsController) -> None:
        super().__init__()
        self._results, self._offered, self._periods = results, list[Breakdown](), list[Period]()
        self.by, self.every, self.figure, self.of_sentiment = (QComboBox() for _ in range(4))
        boxes = {self.by: "Count by", self.every: "Period", self.figure: "Figure", self.of_sentiment: "Figures"}
        for box, name in boxes.items():
            box.setAccessibleName(name)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.figure.addItems([*Figure, EVERY_FIGURE])
        self.setLayout(row(plain_label("Count by", "muted"), *boxes))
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
        possible = [Breakdown(each.name, Period.MONTH) for each in choices.dated]
        crossed = [Breakdown(question=name) for name in choices.questions if not self._results.wants_sentiments]
        offered = [Breakdown(), *crossed, *over_time, *others, *possible, Breakdown(by_import=True), current]
        offered = list(dict.fromkeys(offered))
        if offered != self._offered:
            self._offered = offered
            self.by.clear()
            self.by.addItems([_name(each) for each in offered])
        self.by.setCurrentIndex(offered.index(current))
        shortest = Period(choices.fitted(Breakdown(now.column, Period.DAY)).period or Period.DAY)
        periods = [each for each in Period if each.rank >= shortest.rank or each == now.period or not now.period]
        if periods != self._periods:
            self._periods = periods
            self.every.clear()
            for period in periods:
                self.every.addItem(f"Every {period}", period.value)
        self.every.setCurrentIndex(self.every.findData(str(now.period or Period.MONTH)))
        self.every.setVisible(bool(now.period))
        figures = [*[NET] * bool(now.heading), SUMMARY, APART]
        if len(figures) != self.of_sentiment.count():
            with QSignalBlocker(self.of_sentiment):
                self.of_sentiment.clear()
                self.of_sentiment.addItems(figures)


def _name(breakdown: Breakdown) -> str:
    if breakdown.question is not None:
        return f"Question: {one_line(breakdown.question, 40)}"
    if breakdown.column is None:
        return "Import" if breakdown.by_import else "Label alone"
    return one_line(breakdown.column, 40) + (", over time" if breakdown.period else "")
