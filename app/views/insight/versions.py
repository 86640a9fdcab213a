"""Every version of the model: compare two, go back to one, or pin it."""

from datetime import datetime
from itertools import pairwise

from PySide6.QtWidgets import QTreeWidget

from rubricator.app.session.session import Session
from rubricator.app.views.insight.comparison import ComparisonPanel
from rubricator.app.views.insight.task_strip import TaskStrip
from rubricator.app.views.insight.view import NO_MODEL, InsightView, table
from rubricator.app.views.table_export import Number, add_row
from rubricator.app.widgets.common import button, column, plain_tooltip
from rubricator.core.analysis.intervals import Estimate
from rubricator.core.evaluation.assessment import measure_name
from rubricator.core.evaluation.comparison import Comparison, compare_models
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.model_changes import describe_model_changes
from rubricator.core.training.options import HEADS
from rubricator.core.training.versions import VERSIONS_KEPT, also_read_by, is_kept
from rubricator.core.util.progress import Progress

_CHANGES = 7  # the column


class VersionsView(InsightView):
    def __init__(self, session: Session) -> None:
        about = (
            f"The project keeps the newest {VERSIONS_KEPT} models, and those that you pin. Each figure was measured "
            "when its model was trained. To compare two models on the same documents, select both, or select one "
            "to compare it with the model in use."
        )
        super().__init__(session, "Model history", about)
        self._models: list[ModelInfo] = []
        widths = {
            "Model": 54,
            "Made": 124,
            "Recipe": 130,
            "Examples": 74,
            measure_name(session.single_label): 100,
            "State": 70,
            "Also reads": 150,
            "What changed": 0,
        }
        self.table = table(session, "Versions", widths)
        self.table.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.use, self.pin, self.compare = button("Use this one"), button("Pin"), button("Compare")
        self.comparison, self._changes = ComparisonPanel(session), TaskStrip(self.show_failure)
        self.comparison.hide()
        self.table.setMinimumHeight(7 * self.fontMetrics().height())
        self._changes.keep_room(False)
        self.lay_out(
            column(self.table, self.comparison, stretch=[1, 3]), self._changes, self.use, self.pin, self.compare
        )
        self.table.itemSelectionChanged.connect(self._enable)
        self.use.clicked.connect(self._use)
        self.pin.clicked.connect(self._pin)
        self.compare.clicked.connect(self._compare)
        session.model_status_changed.connect(self.refresh_if_stale)

    def depends_on(self) -> object:
        return self.session.model, [(each.id, each.pinned) for each in self.session.project.models.all()]

    def refresh(self) -> None:
        project, selected = self.session.project, self._selected()
        self.table.clear()
        self._models = project.models.all()
        self.say("" if self._models else NO_MODEL)
        for model in self._models:
            marks = {
                "in use": model == self.session.model,
                "pinned": model.pinned,
                "pruned": not is_kept(project, model),
            }
            cells: list[str | int | Number] = [
                model.number,
                f"{datetime.fromisoformat(model.created_at).astimezone():%Y-%m-%d %H:%M}",
                f"{HEADS[model.head]}, {model.recipe}{', cross-validated' if model.basis else ''}",
                model.examples,
                Number.share(Estimate(*model.quality) if model.quality else None, "too little data"),
                ", ".join(name for name, is_so in marks.items() if is_so),
                ", ".join(also_read_by(project, model)),
            ]
            item = add_row(self.table, *cells)
            item.setSelected(model in selected)
            for place in range(item.columnCount()):
                item.setToolTip(place, plain_tooltip(item.text(place)))
        self._enable()
        pairs = list(pairwise(self._models))
        self._changes.run(
            self.session.insight_runner.quick,
            lambda _: [describe_model_changes(project, before, after) for after, before in pairs],
            self._show_changes,
        )

    def _show_changes(self, changes: list[str]) -> None:
        for place, said in enumerate([*changes, "The first model."]):
            if item := self.table.topLevelItem(place):
                item.setText(_CHANGES, said)
                item.setToolTip(_CHANGES, plain_tooltip(said))

    def _selected(self) -> list[ModelInfo]:
        places = sorted(map(self.table.indexOfTopLevelItem, self.table.selectedItems()))
        return [self._models[place] for place in places if 0 <= place < len(self._models)]

    def _pair(self) -> list[ModelInfo]:
        selected, active = self._selected(), self.session.model
        return [*selected, active] if len(selected) == 1 and active and active not in selected else selected

    def _enable(self) -> None:
        selected = self._selected()
        kept = bool(selected) and all(is_kept(self.session.project, model) for model in selected)
        self.use.setEnabled(kept and len(selected) == 1 and selected[0] != self.session.model)
        self.pin.setEnabled(kept and len(selected) == 1)
        self.pin.setText("Unpin" if selected and selected[0].pinned else "Pin")
        self.compare.setEnabled(kept and len(self._pair()) == 2)

    def _use(self) -> None:
        self.session.training.go_back_to(self._selected()[0])

    def _pin(self) -> None:
        session, (model,) = self.session, self._selected()
        session.writes.submit(lambda _: session.project.models.update(model, pinned=not model.pinned))

    def _compare(self) -> None:
        project, runner = self.session.project, self.session.insight_runner
        first, second = sorted(self._pair(), key=lambda model: model.number)

        def work(progress: Progress) -> tuple[Comparison, str]:
            return compare_models(project, runner.predictor, first, second, progress), describe_model_changes(
                project, first, second
            )

        def done(found: tuple[Comparison, str]) -> None:
            self.comparison.show_comparison(*found)
            self.comparison.show()

        self.run(work, done)
