"""What every view of Insight has: a title, a line that explains it, and work in the background that can be stopped."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtGui import QColor, QIcon, QShowEvent
from PySide6.QtWidgets import QHeaderView, QLayout, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from rubricator.app.session.browse_controller import HeldOutSuggestions
from rubricator.app.session.session import Session
from rubricator.app.threads.worker import Worker
from rubricator.app.views.insight.task_strip import TaskStrip
from rubricator.app.views.table_export import TableExport, shown_in
from rubricator.app.widgets.common import STRETCH, Part, as_caption, column, frame, plain_label, row, swatch
from rubricator.app.wording.remedies import for_window
from rubricator.core.domain.filters import Filter
from rubricator.core.domain.labels import Label
from rubricator.core.util.errors import RubricatorError, is_expected
from rubricator.core.util.progress import Progress

T = TypeVar("T")

NO_MODEL = "There is no model yet. Import documents and add labels, and a zero-shot model is made from their names."


class InsightView(QWidget):
    def __init__(self, session: Session, title: str, about: str) -> None:
        super().__init__()
        self.session = session
        self.message = plain_label(look="warning", wrap=True)
        self.message.hide()
        self._title, self._about = plain_label(title, "title"), plain_label(about, "muted", wrap=True)
        self._busy = TaskStrip(self.show_failure)
        self._shown_for: object = None
        session.changed.connect(self.refresh_if_stale)

    @property
    def is_busy(self) -> bool:
        return any(each.is_running for each in (self._busy, *self.findChildren(TaskStrip)))

    def lay_out(self, body: QLayout, *tools: Part) -> None:
        self.body = frame(body)
        top = row(self._title, STRETCH, self._busy, *tools)
        layout = column(top, self._about, self.message, self.body, margins=(20, 10, 16, 10), spacing=6)
        layout.setStretchFactor(self.body, 1)
        layout.addStretch(0)
        self.setLayout(layout)

    def depends_on(self) -> object:
        """The view is worked out again when this changes."""
        state = self.session.state
        return self.session.model, state.undo, state.counts

    def refresh(self) -> None:
        raise NotImplementedError

    def refresh_if_stale(self) -> None:
        if self.isVisible() and (now := self.depends_on()) != self._shown_for:
            self._shown_for = now
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh_if_stale()

    def describe(self, about: str) -> None:
        self._about.setText(about)

    def say(self, message: str) -> None:
        self.message.setText(message)
        self.message.setVisible(bool(message))

    def open_documents(
        self, document_ids: Iterable[int], caption: str, held_out: HeldOutSuggestions | None = None
    ) -> None:
        if ids := tuple(dict.fromkeys(document_ids)):
            self.session.browse(Filter(only=ids, caption=caption), held_out)

    def run(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        worker: Worker | None = None,
        ended: Callable[[], object] = lambda: None,
    ) -> None:
        """In place of whatever this view was working on. `ended` is called however it ends."""
        self.say("")
        self._busy.run(worker or self.session.insight_runner.slow, work, done, ended)

    def show_failure(self, error: Exception) -> None:
        self._shown_for = None if isinstance(error, RubricatorError) else self._shown_for
        if is_expected(error):
            self.say(for_window(error) or "Cancelled.")
        else:
            self.session.failed.emit(error)


def table(session: Session, name: str, widths: dict[str, int], *, nested: bool = False) -> QTreeWidget:
    """The columns of width 0 share what is left, or else the last one takes it."""
    made = QTreeWidget()
    TableExport(made, lambda: shown_in(made), session.project)
    made.header().setStretchLastSection(all(widths.values()))
    made.setProperty("look", "table")
    made.setAccessibleName(name)
    made.setHeaderLabels(list(widths))
    made.setUniformRowHeights(True)
    made.setRootIsDecorated(nested)
    made.setIndentation(14)
    for place, width in enumerate(widths.values()):
        made.setColumnWidth(place, width)
        if not width:
            made.header().setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
    return made


def show_label(chooser: QPushButton, label: Label | None, instead: str = "") -> None:
    """On a button that picks one."""
    chooser.setText(f"{as_caption(label.name, 38) if label else instead}  ▾")


def fit_rows(view: QTreeWidget, rows: int) -> None:
    """Makes the table as high as that many rows."""
    probe = QTreeWidgetItem(view, ["0"])
    probe.setIcon(0, QIcon(swatch(QColor())))
    view.ensurePolished()
    view.setFixedHeight(view.header().sizeHint().height() + rows * view.sizeHintForRow(0) + 4)
    view.takeTopLevelItem(view.indexOfTopLevelItem(probe))
