"""Every version of the model: compare two, go back to one, or pin it."""

from datetime import datetime

from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from rubricator.app.session.session import Session
from rubricator.app.views.insight.view import NO_MODEL, InsightView, table
from rubricator.app.views.plots import Bars
from rubricator.app.widgets.common import STRETCH, button, column, plain_label, row
from rubricator.core.analysis.intervals import Estimate
from rubricator.core.evaluation.assessment import measure_name
from rubricator.core.store.models import ModelInfo
from rubricator.core.training.held_out import held_out_examples
from rubricator.core.training.options import HEADS
from rubricator.core.training.versions import VERSIONS_KEPT, ModelComparison, also_read_by, is_kept
from rubricator.core.util.progress import Progress


class VersionsView(InsightView):
    def __init__(self, session: Session) -> None:
        about = (
            f"The project keeps the newest {VERSIONS_KEPT} models, and those that you pin. Each figure was measured "
            "when its model was trained. To compare two models on the same documents, select both, or select one "
            "to compare it with the model in use."
        )
        super().__init__(session, "Model history", about)
        self._models: list[ModelInfo] = []
        self._groups: dict[str, list[int]] = {}
        widths = {
            "Model": 70,
            "Made": 150,
            "Recipe": 170,
            "Examples": 90,
            measure_name(session.single_label): 140,
            "State": 100,
            "Also reads": 200,
        }
        self.table = table(session, "Versions", widths)
        self.table.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.use, self.pin, self.compare = button("Use this one"), button("Pin"), button("Compare")
        self.outcome = plain_label(look="verdict", wrap=True)
        self.bars = Bars("Two models compared", self._open_group, "Documents", "Which model was right")
        self.bars.setFixedHeight(150)
        self.lay_out(column(self.table, row(self.use, self.pin, self.compare, STRETCH), self.outcome, self.bars))
        self.bars.hide()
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
            cells = [
                str(model.number),
                f"{datetime.fromisoformat(model.created_at).astimezone():%Y-%m-%d %H:%M}",
                f"{HEADS[model.head]}, {model.recipe}{', cross-validated' if model.basis else ''}",
                f"{model.examples:,}",
                str(Estimate(*model.quality)) if model.quality else "too little data",
                ", ".join(name for name, is_so in marks.items() if is_so),
                ", ".join(also_read_by(project, model)),
            ]
            QTreeWidgetItem(self.table, cells).setSelected(model in selected)
        self._enable()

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
        session, (first, second) = self.session, self._pair()

        def work(progress: Progress) -> ModelComparison:
            return ModelComparison.of(
                *(
                    held_out_examples(session.project, each, session.insight_runner.predictor(each), progress)
                    for each in (first, second)
                )
            )

        def done(found: ModelComparison) -> None:
            self._groups = {
                "Both right": found.both_right,
                f"Only model {first.number} right": found.first_only,
                f"Only model {second.number} right": found.second_only,
                "Both wrong": found.neither,
            }
            self.outcome.setText(found.describe(first, second))
            counts = list(map(len, self._groups.values()))
            self.bars.show_bars(list(self._groups), counts, [f"{count:,}" for count in counts])
            self.bars.setVisible(bool(found.documents))

        self.run(work, done)

    def _open_group(self, place: int) -> None:
        name, ids = list(self._groups.items())[place]
        self.open_documents(ids, name)
