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
        label_id, phrase = self._review.selected_label, self.phrase
        if not (label_id and self.can_mark):
            return
        self._review.select_label(label_id)  # so that it stays selected when the scores move
        self.select("")
        self.toggle(label_id, phrase, is_evidence=is_evidence)

    def toggle(self, label_id: int, *phrases: str, is_evidence: bool) -> None:
        """Marking phrases as they are marked already removes the marks."""
        tree = self._writes.state.tree
        is_marked = all(verdict_on(tree.require(label_id), each) is is_evidence for each in phrases)
        verdict = None if is_marked else is_evidence
        outcome = {True: "is evidence", False: "is no evidence", None: "is no longer marked"}[verdict]
        said = f"“{' '.join(phrases)}” {outcome} for {tree.path(label_id)}. The next retrain learns that."
        self._writes.submit(
            lambda _: self._project.labels.change(label_id, words=dict.fromkeys(phrases, verdict)),
            lambda _: self.status_message.emit(said),
        )
