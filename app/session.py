"""An open project: the current document and the queue. It takes edits and says what changed."""

import contextlib
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from rubricator.app.answer import Answer
from rubricator.app.editor import Editor, Overview
from rubricator.app.learner import Learner
from rubricator.core.documents import Document, Origin, Review, State
from rubricator.core.errors import RubricatorError
from rubricator.core.inference.evidence import WordWeight
from rubricator.core.inference.predictor import Prediction
from rubricator.core.labels import Label
from rubricator.core.project import Project
from rubricator.core.store.journal import Entry

_PREFETCH = 2
_PREDICTIONS_KEPT = 16


class _NeedsConsent(Exception):
    pass


class Session(QObject):
    document_changed = Signal()  # another document is current
    answer_changed = Signal()  # its state, ticks, scores, evidence or selected label
    tree_changed = Signal()
    overview_changed = Signal()
    rows_changed = Signal(object)  # the ids of documents to repaint, or None if the list itself may have changed
    undo_would_remove_documents = Signal(str)
    told = Signal(str)
    failed = Signal(object)

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project
        self.single_label = project.single_label
        self.editor = Editor(project, self)
        self.learner = Learner(project, self)
        self.answer = Answer(self.overview.tree)
        self.scored = 0
        self._chosen_label: int | None = None
        self._stepping = 0  # undos and redos under way: a key pressed now is meant for the document they will show
        self._visited: list[int] = []
        self._predictions: dict[int, Prediction] = {}
        # What is on its way to the store, so that the window need not wait for the disk.
        self._unsaved: dict[int, Review] = {}
        self._writes: Counter[int] = Counter()
        self.editor.changed.connect(self._edited)
        self.learner.failed.connect(self.failed)
        self.learner.model_changed.connect(self._model_changed)
        self.learner.scoring.predicted.connect(self._predicted)
        self.learner.scoring.scored.connect(self._scored)
        self._show(project.setting("current_document"))
        self._tell_learner()
        self.learner.start()

    @property
    def overview(self) -> Overview:
        return self.editor.overview

    @property
    def document(self) -> Document | None:
        return self.answer.document

    @property
    def prediction(self) -> Prediction | None:
        return self._predictions.get(self.document.id) if self.document else None

    @property
    def selected_label(self) -> int | None:
        """Whose words are shaded: the person's choice, or else the top of the shortlist."""
        return self._chosen_label if self._chosen_label in self.answer.tree else next(iter(self.answer.shortlist), None)

    @property
    def can_confirm(self) -> bool:
        """Not while suggestions are on their way: a hasty Enter would record that no label fits."""
        answer = self.answer
        considered = (
            answer.suggestion or answer.edited is not None or answer.is_reviewed or not self.learner.will_suggest
        )
        return bool(self.document and answer.tree and considered)

    @property
    def can_go_back(self) -> bool:
        return bool(self._visited)

    def evidence(self) -> list[WordWeight]:
        return self.prediction.evidence(self.selected_label) if self.prediction and self.selected_label else []

    def open_document(self, document_id: int) -> None:
        if self.document and self.document.id != document_id:
            self._visited.append(self.document.id)
            self._show(document_id)

    def back(self) -> None:
        if self._visited:
            self._show(self._visited.pop())

    def select_label(self, label_id: int) -> None:
        self._chosen_label = label_id
        self.answer_changed.emit()

    def toggle(self, label_id: int) -> None:
        if self.document:
            self.answer = self.answer.toggled(label_id, single_label=self.single_label)
            self.select_label(label_id)

    def confirm(self) -> None:
        if self.document and self.can_confirm and not self._stepping:
            document_id, ticks, shown = self.document.id, self.answer.ticks, self._shown()
            horizon = self.answer.tree.newest_id
            self._save(State.REVIEWED, ticks, lambda: self.project.review(document_id, ticks, shown, horizon))

    def skip(self) -> None:
        if self._stepping:
            return
        if self.document and self.document.state is State.UNSEEN:
            document_id, shown = self.document.id, self._shown()
            self._save(State.SKIPPED, frozenset(), lambda: self.project.skip(document_id, shown))
        elif self.document:
            self._advance()

    def undo(self, *, even_an_import: bool = False) -> None:
        def step() -> Entry | None:
            entry = self.project.journal.next_undo()
            if entry and entry.added_documents and not even_an_import:
                raise _NeedsConsent(entry.description)
            return self.project.journal.undo()

        self._step("Undid", step)

    def redo(self) -> None:
        self._step("Redid", self.project.journal.redo)

    def add_label(self, path: str, refused: Callable[[Exception], object]) -> None:
        def done(label: Label) -> None:
            self.told.emit(f"Added {self.answer.tree.path(label.id)}.")
            self.select_label(label.id)

        self.editor.submit(lambda _: self.project.add_label(path), done, refused, touches=[])

    def close(self) -> None:
        self.editor.close()
        self.learner.close()
        if self.document:
            with contextlib.suppress(RubricatorError):  # only a convenience
                self.project.set_setting("current_document", self.document.id)
        self.project.close()

    def _shown(self) -> dict[str, Any] | None:
        suggestion = self.answer.suggestion
        if suggestion is None:
            return None
        scores = [round(suggestion.scores[label_id], 4) for label_id in self.answer.suggested]
        return {"model": suggestion.model_id, "labels": self.answer.suggested, "scores": scores}

    def _save(self, state: State, ticks: frozenset[int], write: Callable[[], None]) -> None:
        assert self.document
        document, edited = self.document, self.answer.edited

        def settle(_result: object = None) -> None:
            self._writes[document.id] -= 1
            if not self._writes[document.id]:
                del self._writes[document.id], self._unsaved[document.id]

        def not_saved(error: Exception) -> None:
            settle()
            self._show(document.id, edited)
            self.failed.emit(RubricatorError(f"Document {document.external_id} was not saved. {error}"))

        self._unsaved[document.id] = Review(self.project.annotator, state, Origin.APP, 0, yes=ticks)
        self._writes[document.id] += 1
        self.editor.submit(lambda _: write(), settle, not_saved, touches=[document.id])
        self._advance()

    def _advance(self) -> None:
        assert self.document
        if upcoming := self._upcoming(self.document.id, 1):
            self.open_document(upcoming[0])
        else:
            self._show(self.document.id)
            self.told.emit("No unseen document is left.")

    def _upcoming(self, current_id: int, count: int) -> list[int]:
        """The queue: unseen documents in import order from here, and then from the top."""
        limit = count + len(self._unsaved) + 1
        ids = (
            each
            for after in (current_id, 0)
            for each in self.project.documents.ids(State.UNSEEN, after=after, limit=limit)
        )
        return [each for each in dict.fromkeys(ids) if each != current_id and each not in self._unsaved][:count]

    def _load(self, document_id: int | None) -> Document | None:
        document = self.project.documents.get(document_id) if document_id else None
        return (
            replace(document, review=self._unsaved[document.id])
            if document and document.id in self._unsaved
            else document
        )

    def _show(self, document_id: int | None, edited: frozenset[int] | None = None) -> None:
        """If there is no such document, shows the head of the queue."""
        document = self._load(document_id) or self._load(
            next(iter(self._upcoming(0, 1) or self.project.documents.ids(limit=1)), None)
        )
        suggestion = self.project.models.suggestions([document.id]).get(document.id) if document else None
        edited = edited if document and document.id == document_id else None
        self.answer, self._chosen_label = Answer(self.overview.tree, document, suggestion, edited), None
        self.document_changed.emit()
        self.answer_changed.emit()
        self._request_predictions()

    def _request_predictions(self) -> None:
        if self.document:
            wanted = [self.document.id, *self._upcoming(self.document.id, _PREFETCH)]
            self.learner.scoring.want([each for each in wanted if each not in self._predictions])

    def _predicted(self, document_id: int, prediction: Prediction) -> None:
        if not self.learner.model or prediction.suggestion.model_id != self.learner.model.id:
            return
        self._predictions[document_id] = prediction
        if len(self._predictions) > _PREDICTIONS_KEPT:
            del self._predictions[
                next(each for each in self._predictions if not self.document or each != self.document.id)
            ]
        if self.document and self.document.id == document_id:
            self.answer = replace(self.answer, suggestion=prediction.suggestion)
            self.answer_changed.emit()
        self.rows_changed.emit([document_id])

    def _scored(self, document_ids: list[int], count: int) -> None:
        self.scored = count
        self.rows_changed.emit(document_ids)

    def _model_changed(self) -> None:
        self._predictions, self.scored = {}, 0
        self._request_predictions()
        self.learner.scoring.restart_backlog(self.document.id if self.document else 0)
        self.editor.submit(lambda _: None, lambda _: None, self.failed.emit, touches=[])  # recounts the new reviews

    def _edited(self, document_ids: list[int] | None) -> None:
        if list(self.overview.tree) != list(self.answer.tree):
            self.answer = replace(self.answer, tree=self.overview.tree)
            self.tree_changed.emit()
            self.answer_changed.emit()
        self.rows_changed.emit(document_ids)
        if document_ids is None:
            self._show(self.document.id if self.document else None, self.answer.edited)
            self.learner.scoring.restart_backlog(self.document.id if self.document else 0)
        self._tell_learner()
        self.overview_changed.emit()

    def _tell_learner(self) -> None:
        self.learner.follow(self.overview.tree, self.overview.counts)

    def _step(self, verb: str, step: Callable[[], Entry | None]) -> None:
        def done(entry: Entry | None) -> None:
            self._stepping -= 1
            if entry and entry.document_id:
                if self._visited[-1:] == [entry.document_id]:
                    self._visited.pop()
                self._show(entry.document_id)
            if entry:
                self.told.emit(f"{verb}: {entry.description}.")
            self.overview_changed.emit()

        def not_done(error: Exception) -> None:
            done(None)
            if isinstance(error, _NeedsConsent):
                self.undo_would_remove_documents.emit(str(error))
            else:
                self.failed.emit(error)

        self._stepping += 1
        self.editor.submit(lambda _: step(), done, not_done)
