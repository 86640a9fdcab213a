"""Two models side by side: which was right on the held-out documents, as a whole and for each label."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np
import pyqtgraph
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from rubricator.app.session.browse_controller import HeldOutSuggestions
from rubricator.app.session.session import Session
from rubricator.app.views.figures.plots import Bars
from rubricator.app.views.insight.view import table
from rubricator.app.views.table_export import Number, add_row
from rubricator.app.widgets.common import STRETCH, ActionButton, button, column, plain_label, plain_tooltip, row
from rubricator.app.widgets.legend import Legend
from rubricator.app.widgets.shading import AGAINST, FOR
from rubricator.core.domain.filters import Filter
from rubricator.core.evaluation.comparison import Comparison, LabelDifference
from rubricator.core.results.tables import ResultTable

_PLOTTED = 8
_COLOURS = (AGAINST, FOR)  # of the two models
_APART = 0.36  # of a row, between their bars


class ComparisonPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.found: Comparison | None = None
        self._plotted: list[LabelDifference] = []
        self.outcome, self.changes = plain_label(look="verdict", wrap=True), plain_label(look="muted", wrap=True)
        self.groups = [button("", "link") for _ in range(4)]
        widths = {"Label": 0, "F1": 62, "F1 ": 62, "Change": 64, "Became right": 96, "Became wrong": 100, "p": 52}
        self.labels = table(session, "Two models by label", widths)
        self.labels.headerItem().setToolTip(
            6, "The exact McNemar test, with Holm's correction for the number of labels."
        )
        self.chart = Bars(
            session.project,
            "Two models compared",
            lambda at: self._open_label(self._plotted[at], 0),
            "F1, %",
            "",
            empty="No label has enough held-out documents for a chart.",
        )
        self.legend = Legend()
        beside = column(
            row(self.legend, ActionButton(self.chart.save, "Save…", "link")), self.chart, spacing=0, stretch=[0, 1]
        )
        halves = row(self.labels, beside, spacing=14, stretch=[8, 5])
        self.setLayout(
            column(
                self.outcome,
                self.changes,
                row(*self.groups, STRETCH, spacing=4),
                halves,
                spacing=4,
                stretch=[0, 0, 0, 1],
            )
        )
        for place, link in enumerate(self.groups):
            link.clicked.connect(lambda _, place=place: self._open_group(place))
        for used in (self.labels.itemClicked, self.labels.itemActivated):
            used.connect(self._open_cell)

    def show_comparison(self, found: Comparison, changes: str) -> None:
        self.found, (first, second) = found, found.models
        clear = sum(each.is_clear for each in found.labels)
        by_label = f"{clear or 'No'} label{'s differ' if clear > 1 else ' differs'} by more than chance."
        self.outcome.setText(f"{found.overall.describe(first, second)} {by_label * bool(found.labels)}")
        self.changes.setText(f"What changed from model {first.number} to model {second.number}: {changes}")
        for link, (name, ids) in zip(self.groups, self._groups().items(), strict=True):
            link.setText(f"{name}: {len(ids):,}")
            link.setEnabled(bool(ids))
        self.labels.clear()
        for place, model in enumerate(found.models, 1):
            self.labels.headerItem().setText(place, f"F1 of {model.number}")
        for each in found.labels:
            self._add_row(found, each)
        self._plot(found)

    def _add_row(self, found: Comparison, difference: LabelDifference) -> None:
        before, after = difference.f1
        change = after.value - before.value if before and after else None
        item = add_row(
            self.labels,
            found.tree[difference.label_id].name,
            *(replace(Number.share(each), text=f"{each.value:.0%}" if each else "–") for each in difference.f1),
            Number("–" if change is None else f"{round(100 * change):+d}".replace("-", "−"), change, is_share=True),
            len(difference.second_only),
            len(difference.first_only),
            Number.decimal(difference.p, ".3f"),
        )
        item.setToolTip(0, plain_tooltip(found.tree.path(difference.label_id)))
        font = item.font(0)
        font.setBold(difference.is_clear)
        for place in range(item.columnCount()):
            item.setFont(place, font)

    def _plot(self, found: Comparison) -> None:
        """The labels that differ most clearly, each with a bar and an interval for each model."""
        self._plotted = [each for each in found.labels if all(each.f1)][:_PLOTTED]
        names, models = (
            [found.tree[each.label_id].name for each in self._plotted],
            [f"Model {each.number}" for each in found.models],
        )
        tips = [
            ", ".join(f"{model}: {f1}" for model, f1 in zip(models, each.f1, strict=True)) for each in self._plotted
        ]
        figures = 100 * np.array([[astuple(f1) for f1 in each.f1 if f1] for each in self._plotted]).reshape(-1, 2, 3)
        self.chart.show_bars(names, [0] * len(names), tips, rows=4, name_length=22)
        for side, colour in enumerate(_COLOURS if names else ()):
            (value, low, high), y = figures[:, side].T, np.arange(len(names)) + (side - 0.5) * _APART
            self.chart.addItem(pyqtgraph.BarGraphItem(x0=0, y=y, width=value, height=_APART, brush=colour, pen=None))
            self.chart.addItem(pyqtgraph.ErrorBarItem(x=value, y=y, left=value - low, right=high - value, beam=0.15))
        self.chart.setXRange(0, 100, padding=0.02)
        self.chart.colour_like(self.chart.colours)
        self.chart.title = f"F1 on {found.overall.documents:,} held-out documents, with 95% intervals"
        self.chart.key = list(zip(_COLOURS, models, strict=True))
        self.legend.show_entries(self.chart.key if names else ())
        headings = [f"{model}, F1 in %{end}" for model in models for end in ("", ", low", ", high")]
        rows = [[name, *own.ravel().tolist()] for name, own in zip(names, figures, strict=True)]
        self.chart.numbers = ResultTable("Two models compared", ["Label", *headings], rows)

    def _groups(self) -> dict[str, list[int]]:
        assert self.found
        overall, (first, second) = self.found.overall, self.found.models
        return {
            "Both right": overall.both_right,
            f"Only model {first.number} right": overall.first_only,
            f"Only model {second.number} right": overall.second_only,
            "Both wrong": overall.neither,
        }

    def _open_group(self, place: int) -> None:
        name, ids = list(self._groups().items())[place]
        self._browse(ids, name, erring=0 if place == 2 else 1)

    def _open_cell(self, item: QTreeWidgetItem, place: int) -> None:
        assert self.found
        self._open_label(self.found.labels[self.labels.indexOfTopLevelItem(item)], place)

    def _open_label(self, difference: LabelDifference, place: int) -> None:
        """The documents that became wrong, unless those that became right are asked for or are all there are."""
        assert self.found
        erring = 0 if place == 4 or (place != 5 and not difference.first_only) else 1
        caption = f"{self.found.tree[difference.label_id].name}: became {('right', 'wrong')[erring]}"
        self._browse((difference.second_only, difference.first_only)[erring], caption, erring, [difference.label_id])

    def _browse(self, ids: list[int], caption: str, erring: int, label_ids: Sequence[int] = ()) -> None:
        if ids and self.found:
            self._session.browse(
                Filter(only=tuple(ids), caption=caption), HeldOutSuggestions.of(self.found, erring, label_ids)
            )
