"""How good is it? Overall, by label, in what it confuses, in its confidence, and as labels grow."""

from collections.abc import Collection

import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedLayout, QTreeWidgetItem

from rubricator.app.session.browse_controller import HeldOutSuggestions
from rubricator.app.session.session import Session
from rubricator.app.settings.theme import theme
from rubricator.app.views.figures.plots import Points
from rubricator.app.views.insight.confusion import ConfusionPanel
from rubricator.app.views.insight.view import NO_MODEL, InsightView, table
from rubricator.app.views.table_export import Number, add_row
from rubricator.app.widgets.common import (
    STRETCH,
    button,
    column,
    frame,
    heading,
    plain_label,
    plain_tooltip,
    row,
    tab_buttons,
)
from rubricator.core.analysis.metrics import Outcomes
from rubricator.core.evaluation.assessment import Assessment, assess
from rubricator.core.training.retrain import cross_validated_model
from rubricator.core.util.progress import Progress

_PAIRS = 100
_FIGURES = {"Support": 64, "Precision": 104, "Recall": 104, "F1": 104}


class QualityView(InsightView):
    def __init__(self, session: Session) -> None:
        about = (
            "This page measures the model alone, on documents that it did not learn from. Click any figure, row or "
            "point to open its documents. Right-click a table or a chart to save it."
        )
        super().__init__(session, "Quality", about)
        self.found: Assessment | None = None
        self._is_training = False
        self._outcomes: list[tuple[str, Outcomes, Collection[int]]] = []
        self.verdict, self.basis = plain_label(look="verdict", wrap=True), plain_label(look="muted", wrap=True)
        self.cross_validate = button("Cross-validate")
        self.cross_validate.setToolTip(
            "Measures the model on every answer, by holding each out once. It also draws the learning curve."
        )
        self.table = table(session, "Quality by label", {"Label": 0} | _FIGURES, nested=True)
        self.confused = table(session, "Confusions", {"Your label": 0, "The model's label": 0, "Count": 56})
        too_few = "There are too few held-out documents for this chart."
        self.calibration = Points(
            session.project, "Calibration", self._open_bin, "Confidence, %", "Right, %", empty=too_few
        )
        self.curve = Points(session.project, "Learning curve", self._open_point, empty=too_few)
        self.confusion = ConfusionPanel(session.project, self._open_held_out)
        plots = frame(
            column(
                heading("Is its confidence justified?", self.calibration),
                heading("Would more answers help?", self.curve),
            )
        )
        tables = QStackedLayout()
        self.tabs = tab_buttons(self, ["By label", "What it confuses", "Confusion matrix"], tables.setCurrentIndex)
        for beside in (plots, self.basis):  # the matrix needs their room
            self.tabs[-1].toggled.connect(beside.setHidden)
        for view in (self.table, self.confused, self.confusion):
            tables.addWidget(view)
        tabbed = column(row(*self.tabs, STRETCH, spacing=2), tables, self.basis, spacing=4)
        figures = row(tabbed, plots, spacing=14, stretch=[9, 4])
        self.lay_out(column(self.verdict, figures), self.cross_validate)
        self.cross_validate.clicked.connect(self._cross_validate)
        for view, opened in ((self.table, self._open_cell), (self.confused, self._open_pair)):
            view.itemClicked.connect(opened)
            view.itemActivated.connect(opened)

    def refresh(self) -> None:
        session, model = self.session, self.session.model
        self.body.setVisible(model is not None)
        self.cross_validate.setEnabled(bool(model and session.state.counts.reviewed))
        if model is None:
            self.say(NO_MODEL)
        elif not self._is_training:
            self.run(
                lambda progress: assess(session.project, model, session.insight_runner.predictor(model), progress),
                self._show,
            )

    def _cross_validate(self) -> None:
        train = self.session.insight_runner.with_trainer(cross_validated_model)

        def work(progress: Progress) -> Assessment:
            return assess(self.session.project, train(progress), progress=progress)

        self._is_training = True
        self.run(work, self._show, ended=lambda: setattr(self, "_is_training", False))

    def _show(self, found: Assessment) -> None:
        self.found, tree = found, found.tree
        self.verdict.setText(f"Model {found.model.number}. {found.verdict}")
        self.basis.setText(found.basis)
        self.table.clear()
        self._outcomes = []
        items: dict[int | None, QTreeWidgetItem] = {None: self.table.invisibleRootItem()}
        if found.documents:
            for name, outcomes in found.totals.items():
                total = self._add_row(items[None], name, outcomes)
                font = total.font(0)
                font.setBold(True)
                total.setFont(0, font)
            for label in tree:
                items[label.id] = self._add_row(
                    items[label.parent_id], label.name, found.by_label[label.id], tree.branch(label.id)
                )
        self.table.expandAll()
        self.confusion.show_assessment(found)
        self.confused.clear()
        for given, other, ids in found.confusions[:_PAIRS]:
            item = add_row(self.confused, tree[given].name, tree[other].name, len(ids))
            for place, label_id in enumerate((given, other)):
                item.setToolTip(place, plain_tooltip(tree.path(label_id)))
        self.calibration.show_points(
            [(100 * each.confidence, 100 * each.right.value) for each in found.calibration],
            [
                f"Of {len(each.document_ids):,} suggestions at about {each.confidence:.0%}, {each.right} are right"
                for each in found.calibration
            ],
            [(100 * each.right.low, 100 * each.right.high) for each in found.calibration],
        )
        self.calibration.getPlotItem().plot(
            [0, 100], [0, 100], pen=pyqtgraph.mkPen(theme().muted, style=Qt.PenStyle.DashLine)
        )
        self.calibration.setRange(xRange=(0, 100), yRange=(0, 100))
        self.curve.title_axes("Answers", f"{found.measure}, %")
        self.curve.show_points(
            [(each.examples, 100 * each.score.value) for each in found.curve],
            [f"{found.measure} with {each.examples:,} examples: {each.score}" for each in found.curve],
            [(100 * each.score.low, 100 * each.score.high) for each in found.curve],
        )
        self.curve.setXRange(0, max((each.examples for each in found.curve), default=100))

    def _add_row(
        self, parent: QTreeWidgetItem, name: str, outcomes: Outcomes, label_ids: Collection[int] = ()
    ) -> QTreeWidgetItem:
        item = add_row(
            parent, name, outcomes.support, *map(Number.share, (outcomes.precision, outcomes.recall, outcomes.f1))
        )
        item.setToolTip(0, plain_tooltip(name))
        item.setData(0, Qt.ItemDataRole.UserRole, len(self._outcomes))
        self._outcomes.append((name, outcomes, label_ids))
        return item

    def _open_cell(self, item: QTreeWidgetItem, place: int) -> None:
        """Precision opens the wrong suggestions, and recall the misses; where there are none, the hits."""
        name, outcomes, label_ids = self._outcomes[item.data(0, Qt.ItemDataRole.UserRole)]
        what, ids = {
            2: ("wrongly suggested", outcomes.extra),
            3: ("missed", outcomes.missed),
            4: ("all mistakes", outcomes.extra + outcomes.missed),
        }.get(place, ("", None))
        self._open_held_out(
            list(ids or outcomes.hits + outcomes.missed), f"{name}: {what if ids else 'held out'}", label_ids
        )

    def _open_held_out(self, ids: list[int], caption: str, label_ids: Collection[int] = ()) -> None:
        """With the scores that made the figure. Today's model has learned these documents, and gets them right."""
        assert self.found
        held_out = {example.document_id: example.suggestion for example in self.found.examples}
        self.open_documents(ids, caption, HeldOutSuggestions(held_out, (self.found.model,), label_ids))

    def _open_pair(self, item: QTreeWidgetItem) -> None:
        assert self.found
        given, other, ids = self.found.confusions[self.confused.indexOfTopLevelItem(item)]
        self._open_held_out(
            ids, f"{self.found.tree[given].name} taken for {self.found.tree[other].name}", (given, other)
        )

    def _open_bin(self, place: int) -> None:
        assert self.found
        chosen = self.found.calibration[place]
        self._open_held_out(chosen.document_ids, f"Held out, at about {chosen.confidence:.0%}")

    def _open_point(self, place: int) -> None:
        assert self.found
        point = self.found.curve[place]
        if point.wrong_ids:
            held_out = {example.document_id: example.suggestion for example in point.wrong}
            made_by = (self.found.model,) * (point.examples == self.found.model.examples)  # smaller fits are not kept
            self.open_documents(
                point.wrong_ids, f"Wrong with {point.examples:,} examples", HeldOutSuggestions(held_out, made_by)
            )
        else:
            self.session.navigation.show_insight("versions")
