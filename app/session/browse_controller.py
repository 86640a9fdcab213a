"""What Browse shows: a filter, the documents that match it, and those of them that are selected."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import MainThreadInvoker, Worker
from rubricator.app.wording.remedies import for_window
from rubricator.core.domain.filters import Filter
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.evaluation.comparison import Comparison
from rubricator.core.project import Project
from rubricator.core.search.document_search import find_documents
from rubricator.core.store.id_arrays import FEW
from rubricator.core.store.imports import Import
from rubricator.core.store.maintenance import keep_up
from rubricator.core.store.models import ModelInfo
from rubricator.core.util.errors import is_expected
from rubricator.core.util.progress import Progress, Step

_TYPING_PAUSE = 180  # milliseconds


@dataclass(frozen=True)
class HeldOutSuggestions:
    """Those behind a figure. Today's model has learned these documents, and mostly gets them right."""

    by_document: Mapping[int, Suggestion]
    models: tuple[ModelInfo, ...] = ()  # the one that made them, if it was kept, and any that it was compared with
    label_ids: Collection[int] = ()  # that the figure is about

    @classmethod
    def of(cls, compared: Comparison, shown: int, label_ids: Collection[int] = ()) -> "HeldOutSuggestions":
        """Those of its first model, or with 1, of its second."""
        return cls(compared.suggestions[shown], (compared.models[shown], compared.models[1 - shown]), label_ids)

    @property
    def heading(self) -> str:
        return f"Model {self.models[0].number}, when held out" if self.models else "Suggested when held out"


class BrowseController(QObject):
    filter_changed = Signal()
    ids_changed = Signal()
    columns_changed = Signal()
    changed = Signal()  # the selection, or how far the search has come
    reveal_wanted = Signal(int)  # a row
    select_all_wanted = Signal()
    failed = Signal(object)

    def __init__(self, project: Project, saved: dict[str, Any], parent: QObject) -> None:
        super().__init__(parent)
        self.filter = Filter(**saved)
        self.is_blind = False
        self.ids: list[int] = []
        self.columns: list[str] = []
        self.imports: list[Import] = []
        self.held_out: HeldOutSuggestions | None = None  # shown in place of today's suggestions, while `only` stays
        self.step: Step | None = None
        self.problem = ""
        self._project = project
        self._worker = Worker("browser", self)
        self._invoker = MainThreadInvoker(self)
        self._shown_filter: Filter | None = None
        self._selection: Sequence[range] = ()
        self._search, self._maintenance = LatestTask(), LatestTask()
        self._afterwards: Callable[[], object] | None = None
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE)
        self._pause.timeout.connect(self.refresh)

    @property
    def is_searching(self) -> bool:
        return self._search.is_running or self._pause.isActive()

    @property
    def selected_count(self) -> int:
        return sum(map(len, self._selection))

    def selected_ids(self) -> list[int]:
        return [each for rows in self._selection for each in self.ids[rows.start : rows.stop]]

    def select(self, rows: Sequence[range]) -> None:
        self._selection = rows
        self.changed.emit()

    def change(self, **fields: Any) -> None:
        self.use(replace(self.filter, **fields))

    def use(self, wanted: Filter, *, still_typing: bool = False) -> None:
        wanted = wanted.without_model() if self.is_blind else wanted
        if wanted != self.filter:
            if wanted.only != self.filter.only:
                self.show_held_out(None)
            self.filter = wanted
            self.filter_changed.emit()
            if still_typing:
                self._pause.start()
                self.changed.emit()
            else:
                self.refresh()

    def show_held_out(self, suggestions: HeldOutSuggestions | None) -> None:
        if suggestions != self.held_out:
            self.held_out = suggestions
            self.columns_changed.emit()

    def set_blind(self, is_blind: bool) -> None:
        """A selection from a plot goes too, since its caption may quote the model."""
        self.is_blind = is_blind
        if is_blind:
            self.change(only=None, caption="")
        else:
            self.change(people_only=False)

    def reveal(self, document_id: int) -> None:
        """Selects it, if it is among the matches."""

        def act() -> None:
            if document_id in self.ids:
                self.reveal_wanted.emit(self.ids.index(document_id))

        self._after_search(act)

    def select_all(self) -> None:
        self._after_search(self.select_all_wanted.emit)

    def keep_up(self) -> None:
        """Indexes ahead of the first search, and gives way to any."""
        work = partial(keep_up, self._project.database)
        self._maintenance.start(self._worker, work, lambda _: self._read_columns(), self.failed.emit)

    def refresh(self) -> None:
        self._maintenance.drop()
        self._pause.stop()
        wanted, is_new = self.filter, self.filter != self._shown_filter

        def find(progress: Progress) -> list[int]:
            documents = self._project.documents
            if is_new and wanted.like is None and documents.counts().documents > FEW:
                self._invoker.post(show_first, documents.first_matching(wanted, progress))
            return find_documents(self._project, wanted, progress)

        def show_first(ids: list[int]) -> None:
            if ids and not task.cancelled:
                self._show(ids, wanted)
                self.changed.emit()

        def done(ids: list[int], problem: str = "") -> None:
            self.step, self.problem = None, problem
            self._show(ids, wanted)
            if self._afterwards:
                self._after_search(self._afterwards)
            self.changed.emit()
            self._read_columns()
            self.keep_up()

        def failed(error: Exception) -> None:
            done([], for_window(error))
            if not is_expected(error):
                self.failed.emit(error)

        task = self._search.start(self._worker, find, done, failed, self._stepped)
        self.changed.emit()

    def close(self) -> None:
        self._pause.stop()
        self._invoker.close()
        self._worker.close()

    def _show(self, ids: list[int], wanted: Filter) -> None:
        self._shown_filter = wanted
        if ids != self.ids:
            self.ids, self._selection = ids, ()
            self.ids_changed.emit()

    def _after_search(self, act: Callable[[], object]) -> None:
        self._afterwards = act if self.is_searching else None
        if not self.is_searching:
            act()

    def _read_columns(self) -> None:
        def done(found: tuple[list[str], list[Import]]) -> None:
            if found != (self.columns, self.imports):
                self.columns, self.imports = found
                self.columns_changed.emit()

        project = self._project
        self._worker.submit(
            lambda _: (project.documents.indexed_columns(), project.imports.all()), done, self.failed.emit
        )

    def _stepped(self, step: Step) -> None:
        self.step = step if step.total else None
        self.changed.emit()
