"""Predictions for the document on screen and the next few, in the terms of the tree as it is now.

Views get every suggestion from here, and so in blind mode they get none.
"""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.training_controller import TrainingController
from rubricator.core.inference.following import LabelRemapper
from rubricator.core.inference.names import NameMatcher
from rubricator.core.inference.predictor import Prediction
from rubricator.core.labels import LabelTree
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo
from rubricator.core.suggestion import Suggestion

_KEPT = 16


class Suggester(QObject):
    predicted = Signal(int)  # a document whose prediction is new
    names_ready = Signal(object)

    def __init__(self, project: Project, training: TrainingController, tree: LabelTree, parent: QObject) -> None:
        super().__init__(parent)
        self.is_blind = project.is_blind
        self._project, self._training = project, training
        self._tree = tree
        self._single_label = project.single_label
        self._wanted: list[int] = []  # the first is on screen
        self._made: dict[int, tuple[ModelInfo, Prediction]] = {}
        self._remappers: dict[str, LabelRemapper] = {}
        self._names: NameMatcher | None = None
        training.model_changed.connect(self._model_changed)
        training.scoring.predicted.connect(self._predicted)
        training.scoring.named.connect(self._named)

    def prediction(self, document_id: int) -> Prediction | None:
        if self.is_blind or document_id not in self._made:
            return None
        model, prediction = self._made[document_id]
        if model.id not in self._remappers:
            self._remappers[model.id] = model.remapper(self._tree, self._single_label)
        prediction = prediction.remapped(self._remappers[model.id])
        if self._names is None:
            return prediction
        extended = self._names.extend(prediction.suggestion, prediction.vector, self._tree, self._single_label)
        return replace(prediction, suggestion=extended)

    def stored(self, document_ids: Sequence[int]) -> dict[int, Suggestion]:
        """What the backlog has scored."""
        return {} if self.is_blind else self._project.models.suggestions(document_ids)

    def want(self, document_ids: list[int]) -> None:
        if document_ids[:1] != self._wanted[:1]:
            self._made = {each: made for each, made in self._made.items() if made[0] == self._training.model}
        self._wanted = document_ids
        self._training.scoring.want([each for each in document_ids if each not in self._made])

    def follow(self, tree: LabelTree) -> None:
        self._tree, self._remappers = tree, {}
        self._name_new_labels()

    def read_names(self) -> None:
        """Emits `names_ready` once the encoder has read the tree's names."""
        self._training.scoring.want_names(self._tree)

    def _name_new_labels(self) -> None:
        known = set(self._training.model.label_ids) if self._training.model else None
        if known is not None and any(label.id not in known for label in self._tree):
            self.read_names()

    def _model_changed(self) -> None:
        """An unasked model starts with the next document, so that nothing changes under a person's eyes."""
        on_screen = self._wanted[:1] if self._training.model_came_unasked else []
        self._made, self._remappers = {each: self._made[each] for each in on_screen if each in self._made}, {}
        self._names = self._names if self._made else None  # the encoder may be another
        self.want(self._wanted)
        self._name_new_labels()

    def _predicted(self, document_id: int, prediction: Prediction) -> None:
        model = self._training.model
        if model and prediction.suggestion.model_id == model.id and document_id not in self._made:
            self._made[document_id] = (model, prediction)
            if len(self._made) > _KEPT:
                del self._made[next(each for each in self._made if each not in self._wanted)]
            self.predicted.emit(document_id)

    def _named(self, model_id: str, names: NameMatcher | None) -> None:
        if not self._training.model or model_id != self._training.model.id:
            self.read_names()
            return
        self._names = names
        self.names_ready.emit(names)
        for document_id in self._wanted[:1]:
            self.predicted.emit(document_id)
