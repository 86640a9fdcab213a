"""Predictions for the document on screen and the next few, in the terms of the tree as it is now.

Views get every suggestion from here, and so in blind mode they get none.
"""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.scoring_thread import ScoringThread
from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.after_painting import AfterPainting
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.inference.predictor import Prediction
from rubricator.core.inference.zero_shot import NameMatcher
from rubricator.core.project import Project
from rubricator.core.store.models import ModelInfo

_KEPT = 16


class Suggester(QObject):
    predicted = Signal(int)  # a document whose prediction is new
    names_ready = Signal(object)

    def __init__(self, project: Project, writes: WriteQueue, inference: ScoringThread, parent: QObject) -> None:
        super().__init__(parent)
        self._project, self._writes, self._inference = project, writes, inference
        self._single_label = project.single_label
        self._wanted: list[int] = []  # the first is on screen
        self._made: dict[int, tuple[ModelInfo, Prediction]] = {}
        self._names: NameMatcher | None = None
        self._soon = AfterPainting(self)
        inference.predicted.connect(self._predicted)
        inference.named.connect(self._named)

    def prediction(self, document_id: int) -> Prediction | None:
        state = self._writes.state
        if state.is_blind or document_id not in self._made:
            return None
        model, prediction = self._made[document_id]
        prediction = prediction.remapped(model.remapper(state.tree, self._single_label))
        if self._names is None:
            return prediction
        extended = self._names.extend(prediction.suggestion, prediction.vector, state.tree, self._single_label)
        return replace(prediction, suggestion=extended)

    def stored(self, document_ids: Sequence[int]) -> dict[int, Suggestion]:
        """What the backlog has scored."""
        return {} if self._writes.state.is_blind else self._project.models.suggestions(document_ids)

    def want(self, document_ids: list[int]) -> None:
        if document_ids[:1] != self._wanted[:1]:
            self._made = {each: made for each, made in self._made.items() if made[0] == self._writes.state.model}
        self._wanted = document_ids
        self._soon.call(lambda: self._inference.want([each for each in self._wanted if each not in self._made]))

    def follow_tree(self) -> None:
        model, tree = self._writes.state.model, self._writes.state.tree
        if model and {label.id for label in tree} - set(model.label_ids):
            self.read_names()

    def follow_model(self, *, from_next_document: bool) -> None:
        """An unasked model starts with the next document, so that nothing changes under a person's eyes."""
        on_screen = self._wanted[:1] if from_next_document else []
        self._made = {each: self._made[each] for each in on_screen if each in self._made}
        self._names = self._names if self._made else None  # the encoder may be another
        self.want(self._wanted)
        self.follow_tree()

    def read_names(self) -> None:
        """Emits `names_ready` once the encoder has read the tree's names."""
        self._inference.want_names(self._writes.state.tree)

    def _predicted(self, document_id: int, prediction: Prediction) -> None:
        model = self._writes.state.model
        if model and prediction.suggestion.model_id == model.id and document_id not in self._made:
            self._made[document_id] = (model, prediction)
            if len(self._made) > _KEPT:
                del self._made[next(each for each in self._made if each not in self._wanted)]
            self.predicted.emit(document_id)

    def _named(self, model_id: str, names: NameMatcher | None) -> None:
        model = self._writes.state.model
        if not model or model_id != model.id:
            self.read_names()
            return
        self._names = names
        self.names_ready.emit(names)
        for document_id in self._wanted[:1]:
            self.predicted.emit(document_id)
