"""The words that are selected in the document, and marking them as evidence for the selected label."""

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.review_controller import ReviewController
from rubricator.app.session.write_queue import WriteQueue
from rubricator.core.domain.label_words import MAX_PHRASE_LENGTH, verdict_on
from rubricator.core.project import Project


class WordMarker(QObject):
    changed = Signal()
    status_message = Signal(str)

    def __init__(self, project: Project, writes: WriteQueue, review: ReviewController, parent: QObject) -> None:
        super().__init__(parent)
        self.phrase = ""
        self._project, self._writes, self._review = project, writes, review

    @property
    def can_mark(self) -> bool:
        return bool(self._review.selected_label) and 0 < len(self.phrase) <= MAX_PHRASE_LENGTH

    @property
    def verdict(self) -> bool | None:
        """Whether the selected phrase is marked as evidence for the selected label, or as no evidence."""
        label_id = self._review.selected_label
        return verdict_on(self._review.answer.tree[label_id], self.phrase) if label_id else None

    def select(self, phrase: str) -> None:
        if phrase != self.phrase:
            self.phrase = phrase
            self.changed.emit()

    def mark(self, *, is_evidence: bool) -> None:
        """Marking a phrase as it is marked already removes the mark."""
        label_id, phrase = self._review.selected_label, self.phrase
        if not (label_id and self.can_mark):
            return
        verdict, path = None if self.verdict is is_evidence else is_evidence, self._review.answer.tree.path(label_id)
        outcome = {True: "is evidence", False: "is no evidence", None: "is no longer marked"}[verdict]
        self._review.select_label(label_id)  # so that it stays selected when the scores move
        self.select("")
        self._writes.submit(
            lambda _: self._project.labels.change(label_id, words={phrase: verdict}),
            lambda _: self.status_message.emit(f"“{phrase}” {outcome} for {path}. The next retrain learns that."),
        )
