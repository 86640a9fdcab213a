"""What the Results page holds."""

from collections.abc import Callable, Mapping
from enum import StrEnum

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication, QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QSplitter, QWidget

from rubricator.app.session.results_controller import Extra
from rubricator.app.session.session import Session
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.views.results.chart import ResultsChart
from rubricator.app.views.results.controls import (
    APART,
    EVERY_FIGURE,
    BreakdownControls,
    PeriodControls,
    QuotedColumns,
    RatingControls,
)
from rubricator.app.views.results.filter_chips import FilterChips
from rubricator.app.views.results.quotation_list import QuotationList
from rubricator.app.views.results.sentiment_cells import SentimentCells
from rubricator.app.views.results.table import ResultsTable
from rubricator.app.widgets.busy import BusyStrip
from rubricator.app.widgets.common import STRETCH, ActionButton, button, column, plain_label, row, tab_buttons
from rubricator.app.widgets.date_order_question import DateOrderQuestion
from rubricator.app.wording.phrases import masking_note
from rubricator.app.wording.remedies import for_window
from rubricator.core.domain.filters import Filter
from rubricator.core.domain.sentiment import Sentiment
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.evaluation.assessment import assess
from rubricator.core.results import tables
from rubricator.core.results.counts import LabelledBy, PeriodChange, Results
from rubricator.core.results.drivers import Drivers, describe_effects, describe_ratings, drivers_table
from rubricator.core.results.methods import describe_methods
from rubricator.core.results.quotations import quotations_table
from rubricator.core.results.sentiments import NET, SentimentResults, describe_sentiments
from rubricator.core.results.summaries import describe_deciders
from rubricator.core.results.tables import Figure, ResultTable
from rubricator.core.store.id_arrays import Ids
from rubricator.core.util.progress import Progress
from rubricator.core.values.dates import AmbiguousDates, Period

_WHOSE = {
    "People": LabelledBy.PEOPLE,
    "Machine": LabelledBy.MACHINE,
    Figure.PEOPLE: LabelledBy.PEOPLE,
    Figure.MACHINE: LabelledBy.MACHINE,
}
_CLICKING = "Click a figure to open its documents."
_PLOTTING = " Click a label to plot it, and hold Ctrl for several."
_NOT_ON = "A model can tell praise from blame for each label of a document, with no example."
_NOT_READ = "They appear here as the model reads your documents' labels, and as you give them in Review."
_NO_RATING = "Pick the column that holds a rating or a score, to see which labels go with a higher or a lower one."
_QUOTED = "These are typical documents of each label, as a report quotes them."
_CHART_WIDTH = 440  # pixels, which the table beside it leaves at least


class Tab(StrEnum):
    COUNTS = "Counts"
    CHANGES = "Changes"
    DRIVERS = "Drivers"
    SENTIMENT = "Sentiment"
    QUOTATIONS = "Quotations"
    TOGETHER = "Labels together"
    METHODS = "Methods"


_EXTRAS = {Tab.SENTIMENT: Extra.SENTIMENT, Tab.DRIVERS: Extra.DRIVERS, Tab.QUOTATIONS: Extra.QUOTATIONS}


class ResultsContent(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._results, self.tab = session, session.results, Tab.COUNTS
        self._shown: tuple[object, ...] = ()
        self._changes: list[PeriodChange] = []  # the table's rows
        self._before_changes: tuple[Breakdown, Breakdown] | None = None  # the person's, and what that tab took for it
        self._describing = LatestTask()
        self.tabs = dict(zip(Tab, tab_buttons(self, list(Tab), lambda at: self._choose(list(Tab)[at])), strict=True))
        self.controls, self.question = BreakdownControls(self._results), DateOrderQuestion()
        self.periods, self.ratings = PeriodControls(self._results), RatingControls(self._results)
        self.filters, self.quoted = FilterChips(session), QuotedColumns(self._results)
        self.base, self.about = plain_label(wrap=True), plain_label(look="muted", wrap=True)
        self.problem, self.methods = plain_label(look="warning", wrap=True), QPlainTextEdit(readOnly=True)
        self.methods.setProperty("look", "field")
        self.methods.setAccessibleName("Methods")
        self.methods.setTabChangesFocus(True)
        self.table, self.quotations = ResultsTable(session.project), QuotationList()
        self.chart = ResultsChart(session.project, self._open_plotted)
        self._busy = BusyStrip()
        self._busy.keep_room(False)
        self._both = QSplitter(childrenCollapsible=False, handleWidth=1)
        for part in (self.table, self.chart):
            self._both.addWidget(part)
        self._both.hide()
        self.copy_methods = button("Copy the text")
        self._for_table = [ActionButton(each, each.text()) for each in (self.table.export.copy, self.table.export.save)]
        self._save_chart = ActionButton(self.chart.save, self.chart.save.text())
        self.turn_on = ActionButton(actions["sentiment"], "Turn sentiment on…", "primary")
        self.check = ActionButton(actions["check_sentiments"], "Check sentiments at random…")
        handing_over = (ActionButton(actions["report"], "Save a report…"), ActionButton(actions["export"], "Export…"))
        layout = column(
            row(row(*self.tabs.values(), spacing=2), STRETCH, self._busy, self.filters),
            row(self.controls, self.periods, self.ratings, self.quoted, STRETCH, spacing=16),
            self.base,
            self.about,
            row(self.turn_on, STRETCH),
            self.question,
            self.problem,
            self.methods,
            self.quotations,
            self._both,
            margins=(16, 10, 16, 8),
            spacing=6,
        )
        for filling in (self._both, self.methods, self.quotations):
            layout.setStretchFactor(filling, 1)
        layout.addStretch(0)
        layout.addLayout(row(*self._for_table, self._save_chart, self.copy_methods, self.check, STRETCH, *handing_over))
        self.setLayout(layout)
        for each in (
            self.periods,
            self.ratings,
            self.quoted,
            self.copy_methods,
            self.check,
            self.controls.of_sentiment,
        ):
            each.hide()  # or all of them together would widen the window
        self.setFocusProxy(self.table)
        self.table.export.copy.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
        self.table.opened.connect(self._open_cell)
        self.question.answered.connect(
            lambda order: self._results.read_dates_with(self._results.breakdown.column or "", order)
        )
        self.controls.refused.connect(self._show_problem)
        self.table.selectionModel().selectionChanged.connect(self._show_chart)
        self.copy_methods.clicked.connect(lambda: QGuiApplication.clipboard().setText(self.methods.toPlainText()))
        self._busy.cancel.clicked.connect(self._results.cancel)
        self._results.stepped.connect(self._busy.follow)
        figures = (each.currentIndexChanged for each in (self.controls.figure, self.controls.of_sentiment))
        for changed in (self._results.changed, session.finish.changed, session.sentiments.changed, *figures):
            changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @property
    def _figure(self) -> Figure | None:
        """Of a table with a column for each group."""
        chosen = self.controls.figure.currentText()
        return Figure(chosen) if self._results.breakdown.heading and chosen != EVERY_FIGURE else None

    @property
    def _sentiments(self) -> SentimentCells | None:
        found = self._results.extras
        return (
            SentimentCells(found, self.controls.of_sentiment.currentText())
            if isinstance(found, SentimentResults)
            else None
        )

    def _choose(self, tab: Tab) -> None:
        self.tab, now = tab, self._results.breakdown
        self._results.want(_EXTRAS.get(tab))
        if tab is Tab.CHANGES and not (now.period or now.by_import):
            dated = [Breakdown(name, Period.MONTH) for name in self._results.kinds.date_columns]
            self._results.choose([*dated, Breakdown(by_import=True)][0])
            self._before_changes = now, self._results.breakdown
        elif tab is not Tab.CHANGES and self._before_changes:
            (earlier, proposed), self._before_changes = self._before_changes, None
            if now == proposed:
                self._results.choose(earlier)
        self._refresh()

    def _show_problem(self, said: str) -> None:
        self.problem.setText(said)
        self.problem.setVisible(bool(said))

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        session, results, tab = self._session, self._results, self.tab
        found, problem, felt, is_on = results.found, results.problem, self._sentiments, session.sentiments.is_on
        self.base.setText(self._describe_base(found) if found and len(found.labelling.ids) else "")
        self.question.show_state(problem if isinstance(problem, AmbiguousDates) else None, results.date_order)
        said = "" if isinstance(problem, AmbiguousDates) else for_window(problem) or "Cancelled."
        self._show_problem(said if problem else found.groups.note if found else "")
        line = tab is Tab.METHODS and session.finish.line
        if (
            now := (found, problem, tab, self._figure, felt, is_on, results.periods, results.choices, line)
        ) != self._shown:
            self._shown = now
            self._show(found)
        had_no_rows = self._both.isHidden()
        has_rows = bool(found and tab is not Tab.METHODS and self.table.rows.order)
        is_felt, is_counted = tab is Tab.SENTIMENT, tab in (Tab.COUNTS, Tab.CHANGES)
        shown: dict[QWidget, bool] = {
            self.base: bool(self.base.text()) and tab is not Tab.METHODS,
            self.controls: is_counted or (is_felt and not (felt and felt.found.is_empty)),
            self.controls.of_sentiment: is_felt,
            self.controls.figure: tab is Tab.COUNTS and bool(results.breakdown.heading),
            self.periods: tab is Tab.CHANGES and bool(results.periods),
            self.ratings: tab is Tab.DRIVERS,
            self.quoted: tab is Tab.QUOTATIONS,
            self.filters: tab is not Tab.METHODS,
            self.turn_on: is_felt and not is_on,
            self.check: is_felt and is_on,
            self.quotations: has_rows and tab is Tab.QUOTATIONS,
            self._both: has_rows and tab is not Tab.QUOTATIONS,
            **dict.fromkeys(self._for_table, has_rows),
            **dict.fromkeys((self.methods, self.copy_methods), tab is Tab.METHODS),
            **dict.fromkeys((self.chart, self._save_chart), has_rows and tab not in (Tab.TOGETHER, Tab.QUOTATIONS)),
        }
        for widget, is_shown in shown.items():
            widget.setVisible(is_shown)
        if has_rows and had_no_rows and not isinstance(self.window().focusWidget(), QComboBox | QLineEdit):
            self.table.setFocus()
        elif not (has_rows or had_no_rows) and self.turn_on.isVisible():
            self.turn_on.setFocus()

    def _describe_base(self, found: Results) -> str:
        if isinstance(drivers := self._results.extras, Drivers):
            return describe_ratings(drivers)
        if self.tab is Tab.COUNTS and not found.breakdown.heading:
            return f"{tables.describe_base(found)} {describe_deciders(found.counts)}"
        return tables.describe_base(found) * bool(self.tab in (Tab.COUNTS, Tab.CHANGES) or found.where)

    def _show(self, found: Results | None) -> None:
        if self.tab is Tab.METHODS:
            self._describe_methods()
        elif found and not (found.tree and len(found.labelling.ids)):
            self._show_only("Results need documents and labels. Import a file, and find its labels in Discover.")
        elif not found:
            self.about.setText("" if self._results.problem else "The labels are being counted.")
        elif not len(found.ids):
            self._show_only("No document passes the filter. Click the filter to remove it.")
        elif self.tab is Tab.COUNTS and not found.groups.names:
            self._show_only(f"'{found.breakdown.heading}' has no labels yet.")
        elif self.tab is Tab.SENTIMENT:
            self._show_sentiments(found)
        elif self.tab is Tab.DRIVERS:
            self._show_drivers(found)
        elif self.tab is Tab.QUOTATIONS:
            quotations = self._results.extras if isinstance(self._results.extras, list) else []
            self.about.setText(f"{_QUOTED} {masking_note(())}" if quotations else "No document has a label yet.")
            self.quotations.show_quotations(quotations)
            self.table.show_table(quotations_table(quotations))
        elif self.tab is Tab.CHANGES:
            between = self._results.periods
            self._changes = found.changes(between, every=True)
            self.about.setText(tables.describe_changes(found, between))
            self._lay_out(tables.changes_table(found, between, self._changes), found)
        elif self.tab is Tab.TOGETHER:
            self.about.setText(tables.describe_pairs(found, single_label=self._session.single_label))
            self._lay_out(tables.pairs_table(found), found)
        else:
            is_grouped, figure = bool(found.breakdown.heading), self._figure
            marks = tables.describe_marks(found) * (figure in (Figure.SHARE, Figure.ESTIMATE))
            is_due = not found.is_estimated and found.could_score_more and self._results.is_counting
            estimates = (
                "The estimates follow when the model has scored the documents."
                if is_due
                else tables.describe_counts(found)
            )
            self.about.setText(f"{marks} {estimates} {_CLICKING}{_PLOTTING * is_grouped}".strip())
            self._lay_out(tables.cross_table(found, figure) if figure else tables.counts_table(found), found)

    def _show_only(self, sentence: str) -> None:
        self.about.setText(sentence)
        self.table.show_table(ResultTable("", [], []))

    def _show_sentiments(self, found: Results) -> None:
        if not (felt := self._sentiments) or felt.found.is_empty:
            none = _NOT_READ if self._session.sentiments.is_on else _NOT_ON
            self._show_only(f"No label has a sentiment yet. {none}" if felt else "The sentiments are being counted.")
            return
        plotting = _PLOTTING * bool(found.breakdown.heading)
        self.about.setText(f"{NET} {describe_sentiments(felt.found)} {_CLICKING}{plotting}")
        self._lay_out(felt.table(), found)

    def _show_drivers(self, found: Results) -> None:
        if not isinstance(drivers := self._results.extras, Drivers):
            self._show_only(_NO_RATING)
        elif not found.is_known.any():
            self._show_only(tables.describe_counts(found))
        else:
            self.about.setText(describe_effects(drivers))
            self._lay_out(drivers_table(drivers, self._results.choices.best_rating), found)

    def _lay_out(self, table: ResultTable, found: Results) -> None:
        felt = self._sentiments

        def interval(at: int, place: int) -> str:
            if felt:
                return felt.tip(at, place)
            if not (self.tab is Tab.COUNTS and (figure := self._figure) and at and place > 1):
                return ""
            _, low, high = (each[place - 2, at - 1] for each in tables.values_of(found, figure))
            ends = f"{low:.1%} to {high:.1%}" if figure is Figure.SHARE else f"{low:,.0f} to {high:,.0f} documents"
            return f"The truth is probably {ends}." * bool(low < high)

        is_new = table.headings != self.table.rows.table.headings
        is_wide = bool(found.breakdown.heading) or self.tab is Tab.TOGETHER or bool(felt and felt.figure == APART)
        room = self.width() - 32
        self.table.show_table(table, 440 if is_wide else 300, room - _CHART_WIDTH * (not is_wide), interval)
        if is_new:
            self._both.setOrientation(Qt.Orientation.Vertical if is_wide else Qt.Orientation.Horizontal)
            beside = max(room // 2, min(self.table.full_width, room - _CHART_WIDTH))
            self._both.setSizes([1200, 1000] if is_wide else [beside, room - beside])
        self._show_chart()

    def _show_chart(self) -> None:
        if felt := self._sentiments:
            chosen = [felt.cell(each, 0)[0] for each in self.table.selected_rows()]
            self.chart.show_sentiments(felt.found, list(dict.fromkeys(chosen)))
        if (found := self._results.found) and isinstance(drivers := self._results.extras, Drivers):
            self.chart.show_drivers(found, drivers, self._results.choices.best_rating)
        if not found or self.tab not in (Tab.COUNTS, Tab.CHANGES):
            return
        is_change = self.tab is Tab.CHANGES
        rows = self.table.selected_rows() or [at for at, each in enumerate(self._changes) if is_change and each.differs]
        places = [cell[0] for each in rows if (cell := self._cell_of(found, each, 0))]
        figure = Figure.SHARE if is_change else self._figure or Figure.ESTIMATE
        self.chart.show_results(found, figure, list(dict.fromkeys(places)))

    def _cell_of(self, found: Results, at: int, place: int) -> tuple[int, int | None, LabelledBy] | None:
        """From the table's row and column to a label's place in the tree, a group, and whose labels it counts."""
        if self.tab is Tab.CHANGES:
            label_id, (before, after) = self._changes[at].label_id, self._results.periods
            return [label.id for label in found.tree].index(label_id), before if place == 2 else after, LabelledBy.ANY
        if self.tab is Tab.DRIVERS:
            return at, None, LabelledBy.ANY
        if figure := self._figure:  # the bases come first, and so do all groups together
            return (at - 1, place - 2 if place > 1 else None, _WHOSE.get(figure, LabelledBy.ANY)) if at else None
        group, label_place = divmod(at, len(found.tree))
        return label_place, group, _WHOSE.get(self.table.rows.table.headings[place], LabelledBy.ANY)

    def _open_cell(self, at: int, place: int) -> None:
        if not (found := self._results.found):
            return
        if felt := self._sentiments:
            self._open_felt(felt.found, *felt.cell(at, place))
        elif self.tab is Tab.TOGETHER:
            pair = found.pairs()[at]
            caption = f"{found.tree[pair.first].name} with {found.tree[pair.second].name}"
            self._browse(lambda: found.documents_with(pair), caption)
        elif cell := self._cell_of(found, at, place):
            self._open_counted(*cell)

    def _open_plotted(self, label_place: int, group: int, sentiment: Sentiment | None) -> None:
        if felt := self._sentiments:
            self._open_felt(felt.found, label_place, group, sentiment, LabelledBy.ANY)
        else:
            self._open_counted(label_place, group)

    def _open_counted(self, label_place: int, group: int | None, whose: LabelledBy = LabelledBy.ANY) -> None:
        if found := self._results.found:
            label_id, caption = list(found.tree)[label_place].id, _caption(found, label_place, group, None, whose)
            self._browse(lambda: found.documents(self._session.project, label_id, group, whose), caption)

    def _open_felt(
        self, found: SentimentResults, place: int, group: int | None, sentiment: Sentiment | None, whose: LabelledBy
    ) -> None:
        caption = _caption(found.results, place, group, sentiment, whose)
        self._browse(lambda: found.documents(place, group, sentiment, whose), caption)

    def _browse(self, find: Callable[[], Ids], caption: str) -> None:
        def done(ids: Ids) -> None:
            if len(ids):
                self._session.browse(Filter(only=tuple(ids.tolist()), caption=caption))
            else:
                self._session.status_message.emit(f"No document is counted under {caption}.")

        self._session.read(find, done)

    def _describe_methods(self) -> None:
        session, model, line = self._session, self._session.model, self._session.finish.line

        def describe(progress: Progress) -> str:
            found = assess(session.project, model, session.insight_runner.predictor(model), progress) if model else None
            return describe_methods(session.project, found, line, progress)

        self.about.setText("This text describes how the labels were made, for a paper or a report.")
        self._describing.start(
            session.insight_runner.slow,
            describe,
            self.methods.setPlainText,
            lambda error: self.methods.setPlainText(for_window(error)),
        )


def _caption(found: Results, place: int, group: int | None, sentiment: Sentiment | None, whose: LabelledBy) -> str:
    by = {LabelledBy.PEOPLE: "by people", LabelledBy.MACHINE: "by the machine"}.get(whose)
    parts = (list(found.tree)[place].name, None if group is None else found.groups.names[group], sentiment, by)
    return ", ".join(filter(None, parts))
