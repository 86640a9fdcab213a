"""How good is it? Overall, by label, in what it confuses, in its confidence, and as labels grow."""

import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidgetItem

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import theme
from rubricator.app.views.insight.view import NO_MODEL, InsightView, heading, table
from rubricator.app.views.plots import Bars, Points
from rubricator.app.widgets.common import button, column, plain_label, row
from rubricator.app.wording.phrases import count_of
from rubricator.core.analysis.quality import FEWEST_CASES, Outcomes
from rubricator.core.insight.assessment import Assessment, assess
from rubricator.core.progress import Progress
from rubricator.core.training.retrain import thorough_model

_PAIRS = 7


class QualityView(InsightView):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session, "Quality", "Click any figure, bar or point to open its documents. Right-click a plot to save it."
        )
        self.found: Assessment | None = None
        self._is_training = False
        self._outcomes: list[tuple[str, Outcomes]] = []
        self.verdict, self.basis = plain_label(look="verdict", wrap=True), plain_label(look="muted", wrap=True)
        self.thorough = button("Cross-validate")
        self.thorough.setToolTip(
            "Measures the model on every answer, by holding each out once. It also draws the learning curve."
        )
        self.table = table(
            "Quality by label", {"Label": 176, "Support": 60, "Precision": 100, "Recall": 100, "F1": 60}, nested=True
        )
        self.confused = Bars("Most confused labels", self._open_pair)
        self.calibration = Points("Calibration", self._open_bin, "its confidence, %", "right, %")
        self.curve = Points("Learning curve", self._open_point, "reviewed documents", "%")
        plots = column(
            heading("Confusions: your label → the model's", self.confused),
            row(
                heading("Is its confidence justified?", self.calibration),
                heading("Would more answers help?", self.curve),
            ),
        )
        figures = row(column(self.table, self.basis, spacing=4), plots, spacing=14)
        figures.setStretch(0, 6)
        figures.setStretch(1, 5)
        self.lay_out(column(self.verdict, figures), self.thorough)
        self.thorough.clicked.connect(self._measure_thoroughly)
        self.table.itemClicked.connect(self._open_cell)
        self.table.itemActivated.connect(self._open_cell)

    def refresh(self) -> None:
        session, model = self.session, self.session.model
        self.body.setVisible(model is not None)
        self.thorough.setEnabled(bool(model and session.state.counts.reviewed))
        if model is None:
            self.say(NO_MODEL)
        elif not self._is_training:
            self.run(
                lambda progress: assess(session.project, model, session.insight_runner.predictor(model), progress),
                self._show,
            )

    def _measure_thoroughly(self) -> None:
        train = self.session.insight_runner.with_trainer(thorough_model)

        def work(progress: Progress) -> Assessment:
            return assess(self.session.project, train(progress), progress=progress)

        self._is_training = True
        self.run(work, self._show, ended=lambda: setattr(self, "_is_training", False))

    def _show(self, found: Assessment) -> None:
        self.found, tree = found, found.tree
        self.verdict.setText(f"Model {found.model.number}. {found.verdict}")
        hard = found.documents - found.fair
        self.basis.setText(
            f"From {count_of(found.documents, 'held-out document')}"
            + (f", {hard:,} of them not drawn at random, so these figures may run low" if hard > 0 else "")
            + (
                f". Brackets hold 95% intervals; a dash means under {FEWEST_CASES} cases. Hamming loss "
                f"{found.hamming_loss:.4f}."
            )
            if found.documents
            else "Review more documents, and figures for each label will appear here."
        )
        self.table.clear()
        self._outcomes = []
        items = {None: self.table.invisibleRootItem()}
        if found.documents:
            self._add_row(items[None], "Overall", found.overall)
            for label in tree:
                items[label.id] = self._add_row(items[label.parent_id], label.name, found.by_label[label.id])  # type: ignore[index]
        self.table.expandAll()
        pairs = found.confusions[:_PAIRS]
        self.confused.show_bars(
            [f"{tree[given].name[:19]} → {tree[other].name}" for given, other, _ in pairs],
            [len(ids) for _, _, ids in pairs],
            [
                f"{count_of(len(ids), 'document')} of {tree.path(given)} taken for {tree.path(other)}"
                for given, other, ids in pairs
            ],
            rows=_PAIRS,
        )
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
        self.curve.show_points(
            [(each.examples, 100 * each.score.value) for each in found.curve],
            [f"{found.measure} with {each.examples:,} examples: {each.score}" for each in found.curve],
            [(100 * each.score.low, 100 * each.score.high) for each in found.curve],
        )
        self.curve.setXRange(0, max((each.examples for each in found.curve), default=100))

    def _add_row(self, parent: QTreeWidgetItem, name: str, outcomes: Outcomes) -> QTreeWidgetItem:
        figures = (str(each or "–") for each in (outcomes.precision, outcomes.recall, outcomes.f1))
        item = QTreeWidgetItem(parent, [name, f"{outcomes.support:,}", *figures])
        item.setData(0, Qt.ItemDataRole.UserRole, len(self._outcomes))
        self._outcomes.append((name, outcomes))
        return item

    def _open_cell(self, item: QTreeWidgetItem, place: int) -> None:
        """Precision opens the wrong suggestions, and recall the misses; where there are none, the hits."""
        name, outcomes = self._outcomes[item.data(0, Qt.ItemDataRole.UserRole)]
        what, ids = {
            2: ("wrongly suggested", outcomes.extra),
            3: ("missed", outcomes.missed),
            4: ("all mistakes", outcomes.extra + outcomes.missed),
        }.get(place, ("", []))
        self.open_documents(ids or outcomes.hits + outcomes.missed, f"{name}: {what if ids else 'held out'}")

    def _open_pair(self, place: int) -> None:
        assert self.found
        given, other, ids = self.found.confusions[place]
        self.open_documents(ids, f"{self.found.tree[given].name} taken for {self.found.tree[other].name}")

    def _open_bin(self, place: int) -> None:
        assert self.found
        chosen = self.found.calibration[place]
        self.open_documents(chosen.document_ids, f"Held out, at about {chosen.confidence:.0%}")

    def _open_point(self, place: int) -> None:
        assert self.found
        point = self.found.curve[place]
        if point.wrong_ids:
            self.open_documents(point.wrong_ids, f"Wrong with {point.examples:,} examples")
        else:
            self.session.navigation.show_insight("versions")
