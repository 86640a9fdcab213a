"""Choosing what the counts are broken down by, the periods to compare, the rating, and the columns to quote."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QLineEdit, QMenu

from rubricator.app.session.results_controller import Extra, ResultsController
from rubricator.app.widgets.common import as_caption, button, one_line, plain_label, row
from rubricator.app.wording.phrases import BEST_RATINGS
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.results.tables import Figure
from rubricator.core.util.errors import RubricatorError
from rubricator.core.values.bands import read_cuts, write_cuts
from rubricator.core.values.dates import Period

EVERY_FIGURE = "All figures, with intervals"
NET, SUMMARY, APART = "Net sentiment", "Estimates, with intervals", "All figures, with who gave them"


def _box(name: str) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    return box


def _offer(box: QComboBox, items: Mapping[str, str], chosen: str) -> None:
    """`items` has each one's data, with its text."""
    if list(items) != [box.itemData(at) for at in range(box.count())]:
        box.clear()
        for data, text in items.items():
            box.addItem(one_line(text, 40), data)
    box.setCurrentIndex(box.findData(chosen))


class BreakdownControls(QFrame):
    refused = Signal(str)

    def __init__(self, results: ResultsController) -> None:
        super().__init__()
        self._results, self._offered = results, list[Breakdown]()
        self.by, self.every, self.figure, self.of_sentiment = map(_box, ("Count by", "Period", "Figure", "Figures"))
        self.figure.addItems([*Figure, EVERY_FIGURE])
        self.in_bands, self.cuts = QCheckBox("In bands"), QLineEdit(placeholderText="18, 40, 65")
        self.cuts.setAccessibleName("Where the bands begin")
        self.cuts.setToolTip("Type the number at which each band begins, and press Enter.")
        self.cuts.setMaximumWidth(170)
        parts = (self.by, self.every, self.in_bands, self.cuts, self.figure, self.of_sentiment)
        self.setLayout(row(plain_label("Count by", "muted"), *parts))
        for box in (self.by, self.every):
            box.activated.connect(self._choose)
        self.in_bands.clicked.connect(lambda is_on: self._band(() if is_on else None))
        self.cuts.editingFinished.connect(self._read_cuts)
        results.changed.connect(self._refresh)
        self._refresh()

    def _choose(self) -> None:
        chosen = self._offered[self.by.currentIndex()]
        if chosen.period:
            chosen = Breakdown(chosen.column, self.every.currentData())
        elif chosen.column:
            chosen = self._results.kinds.by_value(chosen.column)
        self._results.choose(chosen)

    def _band(self, cuts: tuple[float, ...] | None) -> None:
        self._results.choose(replace(self._results.breakdown, bands=cuts))

    def _read_cuts(self) -> None:
        if self.cuts.isModified():
            try:
                cuts = read_cuts(self.cuts.text())
            except RubricatorError as error:
                self.refused.emit(str(error))
            else:
                self.cuts.setModified(False)
                self._band(cuts)

    def _refresh(self) -> None:
        kinds, now, found = self._results.kinds, self._results.breakdown, self._results.found
        current = Breakdown(now.column, Period.MONTH) if now.period else replace(now, bands=None)
        over_time = [Breakdown(name, Period.MONTH) for name in kinds.date_columns]
        others = [Breakdown(name) for name in kinds.columns if name not in kinds.date_columns]
        others.sort(key=lambda each: each.column not in kinds.categories)
        possible = [Breakdown(each.name, Period.MONTH) for each in kinds.dated]
        crossed = [Breakdown(question=name) for name in kinds.questions if self._results.wanted is not Extra.SENTIMENT]
        offered = [Breakdown(), *crossed, *over_time, *others, *possible, Breakdown(by_import=True), current]
        offered = list(dict.fromkeys(offered))
        if offered != self._offered:
            self._offered = offered
            self.by.clear()
            self.by.addItems([_name(each) for each in offered])
        self.by.setCurrentIndex(offered.index(current))
        shortest = Period(kinds.fitted(Breakdown(now.column, Period.DAY)).period or Period.DAY)
        periods = [each for each in Period if each.rank >= shortest.rank or each == now.period or not now.period]
        _offer(self.every, {each.value: f"Every {each}" for each in periods}, str(now.period or Period.MONTH))
        self.every.setVisible(bool(now.period))
        self.in_bands.setVisible(now.bands is not None or (now.column in kinds.numbers and not now.period))
        self.in_bands.setChecked(now.bands is not None)
        self.cuts.setVisible(now.bands is not None)
        if not self.cuts.isModified():
            self.cuts.setText(write_cuts(now.bands or (found.groups.cuts if found else ())))
        figures = [*[NET] * bool(now.heading), SUMMARY, APART]
        if len(figures) != self.of_sentiment.count():
            with QSignalBlocker(self.of_sentiment):
                self.of_sentiment.clear()
                self.of_sentiment.addItems(figures)


class PeriodControls(QFrame):
    def __init__(self, results: ResultsController) -> None:
        super().__init__()
        self._results, self.before, self.after = results, _box("The earlier period"), _box("The later period")
        self.setLayout(row(plain_label("From", "muted"), self.before, plain_label("to", "muted"), self.after))
        for box in (self.before, self.after):
            box.activated.connect(self._choose)
        results.changed.connect(self._refresh)
        self._refresh()

    def _choose(self) -> None:
        """Picking the other box's period swaps the two."""
        names = [box.currentData() for box in (self.before, self.after)]
        if (found := self._results.found) and names[0] == names[1]:
            names = [found.groups.names[each] for each in reversed(self._results.periods)]
        self._results.compare(*names)

    def _refresh(self) -> None:
        if (found := self._results.found) and (between := self._results.periods):
            names = found.groups.names[: found.groups.in_time]
            filled = {name: name for name, size in zip(names, found.sizes, strict=False) if size}
            for box, group in zip((self.before, self.after), between, strict=True):
                _offer(box, filled, names[group])


class RatingControls(QFrame):
    def __init__(self, results: ResultsController) -> None:
        super().__init__()
        self._results, self.rating = results, _box("The column of ratings")
        self.best = _box("Which ratings are better")
        self.setLayout(row(plain_label("Ratings are in", "muted"), self.rating, self.best))
        self.best.activated.connect(lambda: results.say_best(self.best.currentData()))
        self.rating.activated.connect(lambda: results.rate_by(self.rating.currentData()))
        results.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        kinds = self._results.kinds
        chosen = kinds.rating(self._results.choices.rating) or ""
        _offer(self.rating, {name: name or "No column" for name in ("", *kinds.numbers, chosen)}, chosen)
        _offer(self.best, BEST_RATINGS, self._results.choices.best_rating)
        self.best.setVisible(bool(chosen))


class QuotedColumns(QFrame):
    def __init__(self, results: ResultsController) -> None:
        super().__init__()
        self._results, self.pick, self.menu = results, button(""), QMenu(self)
        self.pick.setMenu(self.menu)
        self.setLayout(row(plain_label("Beside each quotation, show", "muted"), self.pick))
        self.menu.aboutToShow.connect(self._fill)
        results.changed.connect(self._refresh)
        self._refresh()

    def _fill(self) -> None:
        self.menu.clear()
        picked = self._results.choices.quoted_columns
        for name in self._results.kinds.columns:
            toggled = [each for each in self._results.kinds.columns if (each in picked) != (each == name)]
            action = self.menu.addAction(as_caption(name, 40), partial(self._results.quote_with, toggled))
            action.setCheckable(True)
            action.setChecked(name in picked)

    def _refresh(self) -> None:
        self.pick.setText(as_caption(", ".join(self._results.choices.quoted_columns), 60) or "No column")
        self.pick.setEnabled(bool(self._results.kinds.columns))


def _name(breakdown: Breakdown) -> str:
    if breakdown.question is not None:
        return f"Question: {one_line(breakdown.question, 40)}"
    if breakdown.column is None:
        return "Import" if breakdown.by_import else "No column (totals)"
    return one_line(breakdown.column, 40) + (", over time" if breakdown.period else "")
