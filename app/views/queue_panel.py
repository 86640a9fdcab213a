"""The queue: which one it is, the documents just seen, and those that come next."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QPainter
from PySide6.QtWidgets import QListView, QMenu, QSizePolicy, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import theme
from rubricator.app.widgets.common import as_caption, button, column, icon, make_plain_list, one_line, plain_label, row
from rubricator.app.widgets.painting import Index, paint_line, paint_rounded, smaller
from rubricator.app.wording.phrases import (
    QUEUE_NAMES,
    decided_names,
    label_names,
    queue_name,
    state_name,
    with_colleagues,
)
from rubricator.core.domain.deciders import Status
from rubricator.core.domain.documents import Document, State
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.review.queues import QueueKind
from rubricator.core.util.errors import RubricatorError

_SEEN_SHOWN = 60
_NEXT_SHOWN = 8
_SCORED_FIRST = 16
_GLYPHS = {State.UNSEEN: "", State.SKIPPED: "–", State.REVIEWED: "✓"}


@dataclass(frozen=True)
class _Row:
    snippet: str = ""
    state: State = State.UNSEEN
    caption: str = ""
    flagged: bool = False


class _Rows(QAbstractListModel):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self.ids: list[int] = []
        self._loaded: dict[int, _Row] = {}
        self._stale: set[int] = set()
        self._is_reading = False

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return self.row(index.row()).snippet if role == Qt.ItemDataRole.DisplayRole else None

    def row(self, place: int) -> _Row:
        return self._loaded.get(self.ids[place], _Row())

    def show(self, ids: list[int]) -> None:
        self.beginResetModel()
        self.ids, self._loaded = ids, {each: self._loaded[each] for each in ids if each in self._loaded}
        self.endResetModel()
        self._read_stale()

    def forget(self, document_ids: list[int] | None) -> None:
        """A row keeps its text until the new one is read, unless that may show a suggestion in blind mode."""
        if document_ids is None and self._session.is_blind:
            self._loaded = {}
            self.dataChanged.emit(self.index(0), self.index(len(self.ids) - 1))
        self._stale.update(self.ids if document_ids is None else set(document_ids).intersection(self.ids))
        self._read_stale()

    def _read_stale(self) -> None:
        session, ids = self._session, [each for each in self.ids if each in self._stale or each not in self._loaded]
        if ids and not self._is_reading:
            self._stale, self._is_reading = set(), True
            session.read(partial(self._read, ids), lambda found: self._take(ids, *found))

    def _read(self, ids: list[int]) -> tuple[list[Document], dict[int, Suggestion]]:
        with suppress(RubricatorError):  # the document on screen will say what is wrong
            return self._session.project.documents.many(ids), self._session.suggester.stored(ids)
        return [], {}

    def _take(self, ids: list[int], documents: list[Document], suggestions: dict[int, Suggestion]) -> None:
        tree, suggestions = self._session.tree, {} if self._session.is_blind else suggestions
        if not self._session.is_blind:
            self._session.scoring.inference.prefer([each for each in ids[-_SCORED_FIRST:] if each not in suggestions])
        self._loaded |= dict.fromkeys(ids, _Row())
        for document in documents:
            suggested = label_names(tree, suggestions[document.id].labels if document.id in suggestions else ())
            status = self._session.status_of(document)
            if document.disputed or (document.state is State.REVIEWED and Status.UNFINISHED in status):
                state, caption = State.UNSEEN, state_name(document, status)
            else:
                captions = {
                    State.REVIEWED: decided_names(document, status, tree),
                    State.SKIPPED: "Skipped",
                    State.UNSEEN: suggested and f"{suggested}?",
                }
                state, caption = document.state, captions[document.state]
            self._loaded[document.id] = _Row(one_line(document.text), state, caption, document.flagged)
        self._is_reading = False
        self.dataChanged.emit(self.index(0), self.index(len(self.ids) - 1))
        self._read_stale()


class QueuePanel(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.chooser = button("", "chooser")
        self.chooser.setAccessibleName("Queue")
        self.chooser.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        menu = QMenu(self.chooser)
        menu.addActions([actions[f"queue_{kind}"] for kind in QUEUE_NAMES if f"queue_{kind}" in actions])
        self.chooser.setMenu(menu)
        self.left = plain_label(look="muted", wrap=True)
        self.rows, self.list = _Rows(session, self), QListView()
        self.list.setModel(self.rows)
        self.list.setItemDelegate(_RowPainter(self.rows, self.list))
        make_plain_list(self.list, "Documents in the queue")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setMouseTracking(True)
        self.list.setUniformItemSizes(True)
        self.setLayout(
            column(column(self.chooser, row(4, self.left), margins=(10, 4, 10, 2), spacing=4), self.list, spacing=4)
        )
        self.list.clicked.connect(lambda index: session.review.open(self.rows.ids[index.row()]))
        # After the keypress has painted the document, and once for all the changes that it made.
        self._soon = QTimer(self, singleShot=True, interval=40)
        self._soon.timeout.connect(self._refresh)
        for changed in (session.queue.changed, session.changed):
            changed.connect(lambda: self._soon.isActive() or self._soon.start())
        session.rows_changed.connect(self.rows.forget)
        self._refresh()

    def _refresh(self) -> None:
        queue = self._session.queue
        name = queue_name(queue.spec, self._session.tree, is_blind=self._session.is_blind)
        self.chooser.setText(as_caption(name, 60))
        self.left.setText(self._what_is_left())
        place = queue.trail.index(queue.current) if queue.current in queue.trail else len(queue.trail)
        upcoming = [pick.document_id for pick in queue.upcoming[:_NEXT_SHOWN]]
        seen = [
            each for each in queue.trail[max(0, place - _SEEN_SHOWN) :] if each == queue.current or each not in upcoming
        ]
        ids = list(dict.fromkeys(seen + upcoming))
        if ids != self.rows.ids:
            self.rows.show(ids)
        if queue.current in ids:
            current = self.rows.index(ids.index(queue.current))
            self.list.setCurrentIndex(current)
            self.list.scrollTo(current, QListView.ScrollHint.PositionAtCenter)

    def _what_is_left(self) -> str:
        queue, counts = self._session.queue, self._session.state.counts
        if not counts.documents:
            return "Import documents to fill the queue."
        if (
            not queue.is_finished
            and queue.spec.kind in (QueueKind.MIXED, QueueKind.SHUFFLED)
            and self._session.finish.is_labelled
        ):
            return "The model has labelled the rest. You can go on, and correct its labels."
        if not queue.is_finished:
            away = f", and {queue.handed_out:,} with colleagues" if queue.handed_out else ""
            return f"{queue.left:,} to go{away}" if queue.is_settled or queue.upcoming else "Choosing…"
        if queue.handed_out:
            advice = "Merge their answers, or take the documents back, from the Team menu."
            return f"This queue is done. {with_colleagues(queue.handed_out)} {advice}"
        if queue.spec.kind == QueueKind.DISPUTES:
            return "No more disagreements in this queue. Choose another above."
        if counts.skipped and queue.spec.kind != QueueKind.SKIPPED:
            return (
                f"This queue is done. Choose “{QUEUE_NAMES[QueueKind.SKIPPED]}” above for the {counts.skipped:,} left."
            )
        if counts.open:
            return "This queue is done. Choose another above."
        if self._session.share_of:
            return "Every document is done. Hand back your answers from the Team menu."
        return "Every document is done. Export them, or import more."


class _RowPainter(QStyledItemDelegate):
    def __init__(self, rows: _Rows, parent: QWidget) -> None:
        super().__init__(parent)
        self._rows = rows
        self._flag = icon("flag")

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, option.fontMetrics.height() * 2 + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, colours = self._rows.row(index.row()), theme()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            back = QColor(colours.selected if selected else colours.hover)
            paint_rounded(painter, QRectF(option.rect).adjusted(6, 1, -2, -1), back, 6)
        line = option.rect.adjusted(30, 7, -8, 0)
        line.setHeight(option.fontMetrics.height())
        small = smaller(option.font)
        small.setItalic(row.state is State.UNSEEN)
        state_colour = colours.good if row.state is State.REVIEWED else colours.muted
        for area, text, font, colour in (
            (line.adjusted(-17, 0, 0, 0), _GLYPHS[row.state], option.font, state_colour),
            (line, row.snippet, option.font, colours.text),
            (line.translated(0, line.height()), row.caption, small, state_colour),
        ):
            paint_line(painter, area, text, font, colour)
        if row.flagged:
            self._flag.paint(painter, line.left() - 19, line.bottom() + 3, 13, 13)
        painter.restore()
