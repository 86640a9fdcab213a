"""After a label is added: the finished documents that probably need it."""

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.suggester import Suggester
from rubricator.app.session.write_queue import WriteQueue
from rubricator.core.inference.zero_shot import NameMatcher
from rubricator.core.project import Project
from rubricator.core.search.document_search import probably_needing


class NewLabelCandidates(QObject):
    changed = Signal()
    found_none = Signal(int)

    def __init__(self, project: Project, writes: WriteQueue, suggester: Suggester, parent: QObject) -> None:
        super().__init__(parent)
        self.label_id: int | None = None
        self.document_ids: list[int] = []
        self._project, self._writes, self._suggester = project, writes, suggester
        self._sought: tuple[int, bool] | None = None

    def look_for(self, label_id: int, *, say_if_none: bool = False) -> None:
        self._sought = (label_id, say_if_none)
        self._suggester.read_names()

    def dismiss(self) -> None:
        self.label_id, self.document_ids = None, []
        self.changed.emit()

    def follow_tree(self) -> None:
        if self.label_id not in self._writes.state.tree:
            self.dismiss()

    def use_names(self, names: NameMatcher | None) -> None:
        if self._sought is None or (names and names.newest_id < self._sought[0] in self._writes.state.tree):
            return
        (label_id, say_if_none), self._sought = self._sought, None

        def found(document_ids: list[int]) -> None:
            if self._writes.state.is_blind:
                return
            if document_ids:
                self.label_id, self.document_ids = label_id, document_ids
                self.changed.emit()
            elif say_if_none:
                self.found_none.emit(label_id)

        # On the writer, so that it sees every answer given so far.
        self._writes.submit(
            lambda _: probably_needing(self._project, names, label_id) if names else [],
            found,
        )
