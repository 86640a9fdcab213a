"""The results as a chart: bars for the labels, bars side by side for a column's values, or lines over time."""

import html
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, Qt

from rubricator.app.settings.theme import palette_colour
from rubricator.app.views.plots import Bars
from rubricator.app.widgets.common import one_line
from rubricator.core.results.counts import Results
from rubricator.core.results.tables import Figure, values_of

_MOST_BARS, _USUAL_SERIES, _MOST_SERIES, _MOST_VALUES = 15, 5, 9, 8
_MOST_TICKS, _MOST_DOTS, _MOST_BANDS = 10, 60, 3
_LEGEND_ROW = 22  # pixels
_WHISKERS_APART = 0.03  # of the chart's width, for all the lines together


class ResultsChart(Bars):
    def __init__(self, opened: Callable[[int, int], object]) -> None:
        """`opened` takes a label's place in the tree, and a group."""
        super().__init__("Results", lambda index: opened(*self._cells[index]), empty="There is nothing to plot yet.")
        self._cells: list[tuple[int, int]] = []
        self._points, self._bar_width = np.zeros((0, 2)), 0.0
        item = self.getPlotItem()
        item.setContentsMargins(6, 10, 6, 0)
        item.legend = pyqtgraph.LegendItem(verSpacing=-4)
        item.layout.addItem(item.legend, 2, 3)
        item.layout.setAlignment(item.legend, Qt.AlignmentFlag.AlignTop)

    def show_results(self, results: Results, figure: Figure, chosen: Sequence[int]) -> None:
        """For the labels at those places in the tree, or else for the largest."""
        tree, (values, low, high) = results.tree, values_of(results, figure)
        scale, is_grouped = 100 if figure is Figure.SHARE else 1, bool(results.breakdown.heading)
        labels, totals = list(tree), results.estimate.sum(0)
        largest = sorted((at for at, each in enumerate(labels) if tree.is_leaf(each.id)), key=lambda at: -totals[at])
        places = (list(chosen[:_MOST_SERIES]) or largest[:_USUAL_SERIES]) if is_grouped else largest[:_MOST_BARS]
        names, title = [labels[at].name for at in places], f"{figure}, %" if scale > 1 else str(figure)
        count = results.groups.in_time if results.breakdown.period else min(len(results.sizes), _MOST_VALUES)
        start = max(0, results.groups.in_time - count)
        groups = [each for each in range(start, start + count) if results.sizes[each] or figure is not Figure.SHARE]
        self._cells = [(at, group) for at in places for group in groups]
        figures = [scale * each[np.ix_(groups, places)].T for each in (values, low, high)]
        tips = [
            f"{tree.path(labels[at].id)}{f', {results.groups.names[group]}' if is_grouped else ''}: "
            + (f"{value:.1f}% ({least:.1f}–{most:.1f})" if scale > 1 else f"{value:,.0f} ({least:,.0f}–{most:,.0f})")
            for (at, group), value, least, most in zip(self._cells, *(each.ravel() for each in figures), strict=True)
        ]
        item = self.getPlotItem()
        item.clear()
        item.legend.clear()
        item.legend.setMaximumSize(0, 0)
        if is_grouped:
            self.tips = tips
            self.title_axes(results.breakdown.heading, title)
            self._show_series(
                names, np.array(groups), results.groups.names, figures, as_lines=bool(results.breakdown.period)
            )
        else:
            self._points = np.zeros((0, 2))
            self.title_axes(title, "Label" if len(places) == len(largest) else f"The {len(places)} largest labels")
            item.getAxis("bottom").setTicks(None)
            value, least, most = (each.ravel().tolist() for each in figures)
            self.show_bars(names, value, tips, rows=8, intervals=list(zip(least, most, strict=True)))
        self.set_empty(not figures[0].any())

    def index_at(self, place: QPointF) -> int | None:
        if not len(self._points):
            return super().index_at(place)
        if not self._bar_width:
            return self._nearest(self._points, place)
        gaps = np.abs(self._points[:, 0] - place.x())
        return int(gaps.argmin()) if gaps.min() <= self._bar_width / 2 else None

    def _show_series(self, names: list[str], x: Any, ticks: list[str], figures: list[Any], *, as_lines: bool) -> None:
        item, points = self.getPlotItem(), [np.zeros((0, 2))]
        self._bar_width = 0 if as_lines else 0.8 / max(1, len(names))
        has_bands = as_lines and len(names) <= _MOST_BANDS  # more would hide one another
        for number, (name, y, low, high) in enumerate(zip(names, *figures, strict=True)):
            apart = self._bar_width or (0 if has_bands else _WHISKERS_APART * min(len(x), 12) / len(names))
            colour, at = palette_colour(number), x + (number - (len(names) - 1) / 2) * apart
            if has_bands:
                faint = palette_colour(number)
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
                shown = item.plot(at, y, pen=pyqtgraph.mkPen(colour, width=2), antialias=True, **dots)
                if not has_bands:
                    item.addItem(_whiskers(at, y, low, high, pen=pyqtgraph.mkPen(colour), keeps_colour=True))
            else:
                item.addItem(
                    shown := pyqtgraph.BarGraphItem(x=at, height=y, width=0.9 * self._bar_width, brush=colour, pen=None)
                )
                item.addItem(_whiskers(at, y, low, high))
            item.legend.addItem(shown, html.escape(one_line(name, 44)))
            points.append(np.column_stack([at, y]))
        item.legend.setMaximumSize(-1, _LEGEND_ROW * len(names))
        self._points, step = np.concatenate(points), -(-len(x) // _MOST_TICKS) or 1
        item.getAxis("bottom").setTicks([[(each, one_line(ticks[each], 18)) for each in x[::step].tolist()]])
        item.getAxis("left").setTicks(None)
        item.getAxis("left").setWidth(None)
        item.invertY(False)
        across = (x.min(initial=len(ticks)) - 0.5, x.max(initial=0) + 0.5)
        self.setRange(xRange=across, yRange=(0, 1.05 * figures[2].max(initial=0) or 1), padding=0)
        self.colour_like(self.colours)


def _whiskers(x: Any, y: Any, low: Any, high: Any, **options: Any) -> Any:
    return pyqtgraph.ErrorBarItem(x=x, y=y, top=high - y, bottom=y - low, **options)
