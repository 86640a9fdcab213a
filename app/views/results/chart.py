"""The results as a chart: bars for the labels, diverging ones for sentiment, bars side by side, or lines over time."""

import html
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QColor

from rubricator.app.settings.theme import Theme, label_colour
from rubricator.app.views.figures.plots import Bars
from rubricator.app.widgets.common import shortened, wrapped
from rubricator.core.domain.labels import COLOURS as HUES
from rubricator.core.domain.sentiment import SENTIMENTS, Sentiment
from rubricator.core.project import Project
from rubricator.core.results.counts import Results
from rubricator.core.results.drivers import Drivers, drivers_table
from rubricator.core.results.sentiments import COLOURS, DivergingBars, SentimentResults, net_text
from rubricator.core.results.tables import Figure, ResultTable, values_of

_MOST_BARS, _USUAL_SERIES, _MOST_SERIES, _MOST_VALUES = 15, 5, 9, 8
_MOST_WRAPPED_BARS, _ROW_CHARACTERS = 9, 31  # a longer name takes two lines
_MOST_TICKS, _MOST_DOTS, _MOST_BANDS = 10, 60, 3
_LEGEND_ROW, _LEGEND_WIDTH = 22, 380  # pixels
_TICK_CHARACTERS, _KEY_CHARACTERS, _LEGEND_CHARACTERS = 17, 24, 60  # in a line
_AXIS = "#85827b"  # which shows in either theme
_LINES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)
_FILLS = (Qt.BrushStyle.SolidPattern, Qt.BrushStyle.BDiagPattern, Qt.BrushStyle.Dense6Pattern, Qt.BrushStyle.HorPattern)
_WHISKERS_APART = 0.03  # of the chart's width, for all the lines together


class ResultsChart(Bars):
    def __init__(self, project: Project, opened: Callable[[int, int, Sentiment | None], object]) -> None:
        """`opened` takes a label's place in the tree, a group, and perhaps a sentiment."""
        super().__init__(
            project, "Results", lambda index: opened(*self._cells[index]), empty="There is nothing to plot yet."
        )
        self._cells: list[tuple[int, int, Sentiment | None]] = []
        self._diverging: DivergingBars | None = None
        self._points, self._bar_width = np.zeros((0, 2)), 0.0
        item = self.getPlotItem()
        item.setContentsMargins(6, 10, 6, 0)
        item.legend = pyqtgraph.LegendItem(verSpacing=-4)
        item.layout.removeItem(item.getAxis("top"))  # the legend may take its place
        item.layout.addItem(item.legend, 2, 3)

    def show_results(self, results: Results, figure: Figure, chosen: Sequence[int]) -> None:
        """For the labels at those places in the tree, or else for the largest."""
        scale = 100 if figure is Figure.SHARE else 1
        places, groups = self._begin(results, chosen, with_empty=figure is not Figure.SHARE)
        figures = [scale * each[np.ix_(groups, places)].T for each in values_of(results, figure)]
        tips = [
            f"{_name_of(results, at, group)}: "
            + (f"{value:.1f}% ({least:.1f}–{most:.1f})" if scale > 1 else f"{value:,.0f} ({least:,.0f}–{most:,.0f})")
            for (at, group, _), value, least, most in zip(self._cells, *map(np.ravel, figures), strict=True)
        ]
        names, title = _names(results, places), f"{figure}, %" if scale > 1 else str(figure)
        if results.breakdown.heading:
            self.tips = tips
            self._show_series(results, title, places, groups, figures, (0, 1.05 * figures[2].max(initial=0) or 1))
        else:
            self.title_axes(title, _rows_title(results, places))
            value, least, most = (each.ravel().tolist() for each in figures)
            self.show_bars(
                names, value, tips, rows=8, intervals=list(zip(least, most, strict=True)), name_length=_ROW_CHARACTERS
            )
        self.set_empty(not figures[0].any())

    def show_drivers(self, results: Results, found: Drivers, best_rating: str) -> None:
        """Each label's effect on the rating, against its share."""
        self._begin(results, (), with_empty=False)
        item, shown = self.getPlotItem(), found.with_effect
        self._cells, self._bar_width = [(each.place, 0, None) for each, _ in shown], 0
        self._points = np.array([(100 * each.share, effect.value) for each, effect in shown]).reshape(-1, 2)
        self.tips = [
            f"{each.path}: {each.share:.1%} of the documents, effect {effect.value:+.2f} "
            f"({effect.low:+.2f} to {effect.high:+.2f})"
            for each, effect in shown
        ]
        self.numbers, widest = drivers_table(found), 1.06 * self._points[:, 0].max(initial=1)
        item.plot([0, widest], [0, 0], pen=pyqtgraph.mkPen(_AXIS))
        for (each, interval), (x, y) in zip(shown, self._points, strict=True):
            colour = each.colour(best_rating)
            item.plot([x, x], [interval.low, interval.high], pen=pyqtgraph.mkPen(colour))
            item.plot([x], [y], symbol="o", symbolSize=9, symbolBrush=colour, symbolPen=None)
        for number, each, effect in found.numbered:
            item.addItem(text := pyqtgraph.TextItem(str(number), anchor=(0, 1)))
            text.setPos(100 * each.share, effect)
            dot = pyqtgraph.ScatterPlotItem(brush=each.colour(best_rating), pen=None)
            item.legend.addItem(dot, _legend_text(f"{number}. {each.name}"))
        item.legend.setMaximumSize(-1, 2 * _LEGEND_ROW * len(found.numbered))
        self.title_axes("Share of the documents, %", f"Effect on {found.column}")
        step = next((each for each in (1, 2, 5, 10) if widest / each < 7), 20)
        self._set_axes([(each, str(each)) for each in range(0, int(widest) + 1, step)])
        self.setRange(xRange=(0, widest), yRange=found.reach, padding=0)
        self.colour_like(self.colours)
        self.set_empty(not shown)

    def colour_like(self, colours: Theme) -> None:
        super().colour_like(colours)
        for each in self.getPlotItem().items:
            if isinstance(each, pyqtgraph.TextItem):
                each.setColor(colours.text)

    def show_sentiments(self, found: SentimentResults, chosen: Sequence[int]) -> None:
        """Each label's praise and blame, or its net sentiment in each group."""
        results = found.results
        places, groups = self._begin(results, chosen, with_empty=False, usual=_MOST_BANDS)
        if not results.breakdown.heading:
            self._show_diverging(found, places)
            return
        figures = [100 * each[np.ix_(groups, places)].T for each in found.net]
        self.tips = [
            f"{_name_of(results, at, group)}: {' '.join(net_text(found, group, at))}" for at, group, _ in self._cells
        ]
        self._show_series(results, "Net sentiment, %", places, groups, figures, (-104, 104))
        self.getPlotItem().getAxis("left").setTicks([[(each, str(each)) for each in range(-100, 101, 50)]])
        self.addItem(pyqtgraph.InfiniteLine(0, 0, pen=pyqtgraph.mkPen(_AXIS)))
        self.set_empty(bool(np.isnan(figures[0]).all()))

    def index_at(self, place: QPointF) -> int | None:
        if bars := self._diverging:
            if not 0 <= (at := round(place.y())) < len(bars.starts):
                return None
            gaps = np.maximum(bars.starts[at] - place.x(), place.x() - bars.ends[at])
            return at * len(SENTIMENTS) + int(gaps.argmin())
        if not len(self._points):
            return super().index_at(place)
        if not self._bar_width:
            return self._nearest(self._points, place)
        gaps = np.abs(self._points[:, 0] - place.x())
        return int(gaps.argmin()) if gaps.min() <= self._bar_width / 2 else None

    def _begin(
        self, results: Results, chosen: Sequence[int], *, with_empty: bool, usual: int = _USUAL_SERIES
    ) -> tuple[list[int], list[int]]:
        """Clears the chart, and gives the labels' places and the groups that it has room for."""
        places = results.largest_leaves
        if results.breakdown.heading:
            places = list(chosen[:_MOST_SERIES]) or places[:usual]
        else:
            is_wrapped = any(len(name) > _ROW_CHARACTERS for name in _names(results, places[:_MOST_BARS]))
            places, self._name_lines = places[: _MOST_WRAPPED_BARS if is_wrapped else _MOST_BARS], 1 + is_wrapped
        count = results.groups.in_time if results.breakdown.period else min(len(results.sizes), _MOST_VALUES)
        start = max(0, results.groups.in_time - count)
        groups = [each for each in range(start, start + count) if results.is_plotted[each] or with_empty]
        if results.crossing:  # its labels come in their tree's order, and not the commonest first
            largest = np.argsort(-results.sizes, kind="stable")[:count].tolist()
            groups = sorted(each for each in largest if results.is_plotted[each] or with_empty)
        self._cells = [(at, group, None) for at in places for group in groups]
        self._points, self._diverging, item = np.zeros((0, 2)), None, self.getPlotItem()
        item.clear()
        self._name_length = 0  # until it names rows
        item.legend.clear()
        self._place_legend(is_above=False)
        item.getAxis("bottom").setTicks(None)
        return places, groups

    def _place_legend(self, *, is_above: bool) -> None:
        """In one line above the chart, or else in a column beside it. It takes no room until it is filled."""
        item = self.getPlotItem()
        item.layout.removeItem(item.legend)
        item.layout.addItem(item.legend, *((1, 0, 1, 2) if is_above else (2, 3)))
        item.layout.setAlignment(item.legend, Qt.AlignmentFlag.AlignRight if is_above else Qt.AlignmentFlag.AlignTop)
        item.legend.setColumnCount(len(COLOURS) if is_above else 1)
        item.legend.setMaximumSize(0, 0)

    def _show_diverging(self, found: SentimentResults, places: list[int]) -> None:
        item, results, rows = self.getPlotItem(), found.results, np.arange(len(places))
        bars = self._diverging = DivergingBars.of(found, places)
        self._cells = [(at, 0, each) for at in places for each in SENTIMENTS]
        self.tips = [
            f"{_name_of(results, at, 0)}, {each}: {found.estimate[0, at, kind]:,.0f} "
            f"({found.low[0, at, kind]:,.0f}–{found.high[0, at, kind]:,.0f})"
            for at in places
            for kind, each in enumerate(SENTIMENTS)
        ]
        self.numbers = ResultTable(
            "Sentiment",
            ["Label", "Sentiment", "Estimated documents", "Low", "High"],
            [
                [
                    _name_of(results, at, 0),
                    str(each),
                    *(float(own[0, at, kind]) for own in (found.estimate, found.low, found.high)),
                ]
                for at in places
                for kind, each in enumerate(SENTIMENTS)
            ],
        )
        self._place_legend(is_above=True)
        for sentiment, colour in COLOURS.items():
            start, end = (each[:, SENTIMENTS.index(sentiment)] for each in (bars.starts, bars.ends))
            item.addItem(bar := pyqtgraph.BarGraphItem(x0=start, x1=end, y=rows, height=0.62, brush=colour, pen=None))
            item.legend.addItem(bar, sentiment.capitalize())
        for left, right in bars.whiskers.values():
            item.addItem(pyqtgraph.ErrorBarItem(x=left, y=rows, left=0 * left, right=right - left, beam=0.3))
        for at in (0, bars.aside):
            item.addItem(pyqtgraph.InfiniteLine(at, 90, pen=pyqtgraph.mkPen(_AXIS)))
        item.legend.setMaximumSize(_LEGEND_WIDTH, _LEGEND_ROW + 12)
        item.getAxis("bottom").setTicks([[(at, f"{count:,}") for at, count in bars.ticks]])
        self.title_axes("Estimated documents", _rows_title(results, places))
        self._name_rows(_names(results, places), _ROW_CHARACTERS)
        self.setRange(xRange=(bars.left, bars.right), yRange=(-0.3, max(len(places), 6) - 0.7), padding=0.04)
        self.colour_like(self.colours)
        self.set_empty(not found.estimate[0, places].any())

    def _show_series(
        self,
        results: Results,
        title: str,
        places: list[int],
        groups: list[int],
        figures: list[Any],
        reach: tuple[float, float],
    ) -> None:
        """A figure that is NaN is left out."""
        item, points, as_lines = self.getPlotItem(), [np.zeros((0, 2))], bool(results.breakdown.period)
        names, labels = _names(results, places), [list(results.tree)[at] for at in places]
        self.numbers = ResultTable(
            "Results",
            ["Label", results.breakdown.heading, title, f"{title}, low", f"{title}, high"],
            [
                [
                    results.tree.path(label.id),
                    results.groups.names[group],
                    *(None if np.isnan(each) else float(each) for each in own),
                ]
                for label, *rows in zip(labels, *figures, strict=True)
                for group, *own in zip(groups, *rows, strict=True)
            ],
        )
        x = np.array(groups) if as_lines else np.arange(len(groups))
        ticks = [
            (at, wrapped(results.groups.names[each], _TICK_CHARACTERS, 2))
            for at, each in zip(x.tolist(), groups, strict=True)
        ]
        self.title_axes(results.breakdown.heading, title)
        self._bar_width = 0 if as_lines else 0.8 / max(1, len(names))
        has_bands = as_lines and len(names) <= _MOST_BANDS  # more would hide one another
        for number, (name, y, low, high) in enumerate(zip(names, *figures, strict=True)):
            apart = self._bar_width or (0 if has_bands else _WHISKERS_APART * min(len(x), 12) / len(names))
            # A label has one colour everywhere, so a pattern tells apart those of one hue.
            alike = sum(each.colour % len(HUES) == labels[number].colour % len(HUES) for each in labels[:number])
            colour, at = label_colour(labels[number]), x + (number - (len(names) - 1) / 2) * apart
            points.append(np.column_stack([np.where(np.isnan(y), np.inf, at), np.nan_to_num(y)]))
            at, y, low, high = (each[~np.isnan(y)] for each in (at, y, low, high))
            if has_bands:
                faint = QColor(colour)
                faint.setAlpha(40)
                item.addItem(
                    pyqtgraph.FillBetweenItem(*(pyqtgraph.PlotCurveItem(at, each) for each in (low, high)), faint)
                )
            if as_lines:
                dots = (
                    {"symbol": "o", "symbolSize": 6, "symbolBrush": colour, "symbolPen": None}
                    if len(x) <= _MOST_DOTS
                    else {}
                )
                shown = item.plot(
                    at,
                    y,
                    pen=pyqtgraph.mkPen(colour, width=2, style=_LINES[alike % len(_LINES)]),
                    antialias=True,
                    **dots,
                )
                if not has_bands:
                    item.addItem(_whiskers(at, y, low, high, pen=pyqtgraph.mkPen(colour), keeps_colour=True))
            else:
                item.addItem(
                    shown := pyqtgraph.BarGraphItem(
                        x=at,
                        height=y,
                        width=0.9 * self._bar_width,
                        brush=QBrush(colour, _FILLS[alike % len(_FILLS)]),
                        pen=colour,
                    )
                )
                item.addItem(_whiskers(at, y, low, high))
            item.legend.addItem(shown, html.escape(shortened(name, _LEGEND_CHARACTERS)))
        item.legend.setMaximumSize(-1, _LEGEND_ROW * len(names))
        self._points, step = np.concatenate(points), -(-len(x) // _MOST_TICKS) or 1
        self._set_axes(ticks[::step])
        self.setRange(xRange=(min(x, default=0) - 0.5, max(x, default=0) + 0.5), yRange=reach, padding=0)
        self.colour_like(self.colours)

    def _set_axes(self, ticks: Sequence[tuple[float, str]]) -> None:
        """With those ticks below, and numbers that rise at the left."""
        item = self.getPlotItem()
        item.getAxis("bottom").setTicks([ticks])
        item.getAxis("left").setTicks(None)
        item.getAxis("left").setWidth(None)
        item.invertY(False)


def _names(results: Results, places: list[int]) -> list[str]:
    return [results.short_names[at] for at in places]


def _legend_text(name: str) -> str:
    return html.escape(wrapped(name, _KEY_CHARACTERS, 3)).replace("\n", "<br>")


def _name_of(results: Results, place: int, group: int) -> str:
    path = results.tree.path(list(results.tree)[place].id)
    return f"{path}, {results.groups.names[group]}" if results.breakdown.heading else path


def _rows_title(results: Results, places: list[int]) -> str:
    return "Label" if len(places) == len(results.largest_leaves) else f"The {len(places)} largest labels"


def _whiskers(x: Any, y: Any, low: Any, high: Any, **options: Any) -> Any:
    return pyqtgraph.ErrorBarItem(x=x, y=y, top=high - y, bottom=y - low, **options)
