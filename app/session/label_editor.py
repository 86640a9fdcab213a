"""Adding and splitting labels, which leave the person something to review."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.new_label_candidates import NewLabelCandidates
from rubricator.app.session.review_controller import ReviewController
from rubricator.app.session.write_queue import WriteQueue
from rubricator.core.domain.labels import Label
from rubricator.core.project import Project


class LabelEditor(QObject):
    was_split = Signal(int)
    status_message = Signal(str)

    def __init__(
        self, project: Project, writes: WriteQueue, review: ReviewController, candidates: NewLabelCandidates
    ) -> None:
        super().__init__(writes)
        self._project, self._writes, self._review, self._candidates = project, writes, review, candidates
        candidates.found_none.connect(self._none_need)

    def add(
        self,
        path: str,
        description: str,
        added: Callable[[Label], object],
        refused: Callable[[Exception], object],
        *,
        guideline: str = "",
    ) -> None:
        def done(label: Label) -> None:
            self.status_message.emit(f"Added {self._writes.state.tree.path(label.id)}.")
            self._review.select_label(label.id)
            self._candidates.look_for(label.id)
            added(label)

        self._writes.submit(lambda _: self._project.add_label(path, description, guideline=guideline), done, refused)

    def split(
        self, label_id: int, names: list[str], done: Callable[[], object], refused: Callable[[Exception], object]
    ) -> None:
        def was_split(_children: list[int]) -> None:
            done()
            self.status_message.emit(
                f"Split {self._writes.state.tree.path(label_id)}. Its documents keep it until you sort them."
            )
            self.was_split.emit(label_id)

        self._writes.submit(lambda _: self._project.labels.split(label_id, names), was_split, refused)

    def _none_need(self, label_id: int) -> None:
        if label_id in self._writes.state.tree:
            self.status_message.emit(f"No reviewed document seems to need {self._writes.state.tree.path(label_id)}.")
