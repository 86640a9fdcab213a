"""Have I found them all?"""

import pyqtgraph
from PySide6.QtCore import Qt

from rubricator.app.dialogs.picker import pick_label
from rubricator.app.session.session import Session
from rubricator.app.settings.theme import theme
from rubricator.app.views.figures.plots import BLUE, Points
from rubricator.app.views.insight.view import InsightView, table
from rubricator.app.views.table_export import add_row
from rubricator.app.widgets.common import (
    STRETCH,
    as_caption,
    button,
    column,
    heading,
    plain_label,
    plain_tooltip,
    row,
    set_look,
)
from rubricator.app.widgets.percent_box import percent_box
from rubricator.core.results.screening_progress import ScreeningProgress
from rubricator.core.results.screening_summaries import GUARANTEE, describe_found
from rubricator.core.results.tables import ResultTable
from rubricator.core.review.queues import Queue, QueueKind


class ScreeningView(InsightView):
    def __init__(self, session: Session) -> None:
        about = (
            "This page is for systematic reviews, audits and complaints. You read the likeliest documents first, and "
            "a stopping rule says when the rest can stay unread. Only people's answers count as found."
        )
        super().__init__(session, "Find all of a label", about)
        self._search = session.screening
        self.label, self.go_on = button(""), button("Read the likeliest", "primary")
        self.recall = percent_box("Recall", 100 * self._search.recall)
        self.recall.setKeyboardTracking(False)
        self.found, self.stopping = plain_label(look="verdict", wrap=True), plain_label(wrap=True)
        self.plot = Points(
            session.project,
            "Found against read",
            None,
            "Documents read",
            "Found",
            empty="The curve begins with your first answer.",
        )
        self.prisma = table(session, "PRISMA", {"Box of the flow diagram": 0, "Records": 70})
        halves = row(
            heading("Found against read", self.plot),
            heading("Figures for a PRISMA flow diagram", self.prisma),
            spacing=24,
            stretch=[6, 5],
        )
        asking = row(plain_label("Find at least"), self.recall, plain_label("of"), self.label, 6, self.go_on, STRETCH)
        body = column(4, asking, 4, self.found, self.stopping, 6, halves, plain_label(GUARANTEE, "muted", wrap=True))
        body.setStretchFactor(halves, 1)
        self.lay_out(body)
        self.label.clicked.connect(lambda: pick_label(self.window(), "Find all of", session.tree, self._search.choose))
        self.recall.valueChanged.connect(lambda value: self._search.set_recall(round(value / 100, 3)))
        self.go_on.clicked.connect(self._read_on)
        self._search.changed.connect(self.refresh)

    @property
    def is_busy(self) -> bool:
        return self._search.is_busy

    def refresh(self) -> None:
        figures = self._search.figures
        search, waiting = figures and figures.search, "Counting…" if self.is_busy else "Choose the label to find."
        self.say(self._search.problem)
        self.label.setText(as_caption(search.path, 60) if search else "a label…")
        self.go_on.setEnabled(bool(search and search.unread))
        self.found.setText(describe_found(search) if search else waiting)
        self.stopping.setText(figures.stopping if figures else "")
        set_look(self.stopping, "good" if figures and figures.may_stop else "")
        self.prisma.clear()
        for box, count in figures.prisma.rows if figures else ():
            add_row(self.prisma, box, count).setToolTip(0, plain_tooltip(box))
        self._plot(search if search and len(search.read) else None)

    def _plot(self, search: ScreeningProgress | None) -> None:
        """The estimate of the whole stands at the right edge, where every document would be read."""
        if search is None:
            self.plot.show_points([], [])
            return
        documents, total = len(search.read) + search.unread, search.total
        if total:
            tip = f"About {total.value:,.0f} in all ({total.low:,.0f}–{total.high:,.0f})"
            self.plot.show_points([(documents, total.value)], [tip], [(total.low, total.high)])
            dashed = pyqtgraph.mkPen(theme().muted, style=Qt.PenStyle.DashLine)
            self.plot.getPlotItem().plot([len(search.read), documents], [search.found, total.value], pen=dashed)
        else:
            self.plot.show_points([(len(search.read), search.found)], [f"{search.found:,} found so far"])
        self.plot.getPlotItem().plot(*search.curve.T, pen=pyqtgraph.mkPen(BLUE, width=2), antialias=True)
        self.plot.numbers = ResultTable("Found against read", list(self.plot.axis_titles), search.curve.tolist())
        self.plot.setRange(xRange=(0, documents), yRange=(0, max(1, total.high if total else 1.5 * search.found)))

    def _read_on(self) -> None:
        if figures := self._search.figures:
            self.session.work_through(Queue(QueueKind.LABEL, figures.search.label_id))
