"""Above a batch: which labels have had one, and when to stop."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QPoint, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QToolTip, QWidget

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import theme
from rubricator.app.widgets.common import ActionButton, column, plain_label, plain_tooltip, row, set_look
from rubricator.app.widgets.painting import paint_rounded
from rubricator.app.wording.phrases import count_of
from rubricator.core.review.batches import BatchSource

_WIDEST, _NARROWEST, _HEIGHT, _GAP = 20, 8, 14, 2  # pixels, of a cell with its gap
_MOST_LINES = 3
_ANSWER_AT_RANDOM = "Next, answer random documents in Review, so that the estimate has a basis. Then label the rest."
_LABEL_THE_REST = "If the estimate in the header is high enough, label the rest. If not, go on in Review."


class LabelCells(QWidget):
    """A cell for each label that can have a batch, in the tree's order. A click makes that label's batch the next."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.labels: list[int] = []
        self.setAccessibleName("Labels that have had a batch")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_labels(self, labels: list[int]) -> None:
        self.labels = labels
        self.setFixedHeight(self._lines * _HEIGHT)
        self.update()

    def area(self, place: int) -> QRectF:
        in_a_line = -(-len(self.labels) // self._lines)
        width, (line, step) = min(_WIDEST, self.width() / in_a_line), divmod(place, in_a_line)
        return QRectF(step * width, line * _HEIGHT, width, _HEIGHT)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), plain_tooltip(self.describe(self._label_at(event.pos()))), self)
            return True
        if event.type() == QEvent.Type.Resize:
            self.show_labels(self.labels)
        return super().event(event)

    def describe(self, label_id: int | None) -> str:
        if not label_id:
            return ""
        state = "has had a batch" if label_id in self._session.batches.done else "has not had a batch yet"
        return f"{self._session.tree.path(label_id)} {state}. Click to review it now."

    def mousePressEvent(self, event: QMouseEvent) -> None:
        batches, label_id = self._session.batches, self._label_at(event.position().toPoint())
        is_shown = batches.sheet and batches.sheet.batch.label_id == label_id  # and its marks would be lost
        if label_id and event.button() == Qt.MouseButton.LeftButton and not (is_shown or batches.is_busy):
            batches.choose(BatchSource(), first_label=label_id)

    def paintEvent(self, event: QPaintEvent) -> None:
        batches, colours = self._session.batches, theme()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, label_id in enumerate(self.labels):
                area = self.area(place)
                area.adjust(0, 1, -min(_GAP, area.width() / 4), -1)
                paint_rounded(painter, area, QColor(colours.good if label_id in batches.done else colours.line), 2)
                if batches.sheet and batches.sheet.batch.label_id == label_id:
                    painter.setPen(QPen(QColor(colours.accent), 2))
                    painter.drawRoundedRect(area.adjusted(1, 1, -1, -1), 1, 1)

    @property
    def _lines(self) -> int:
        return min(_MOST_LINES, len(self.labels) * _NARROWEST // max(self.width(), 1) + 1)

    def _label_at(self, point: QPoint) -> int | None:
        found = (each for place, each in enumerate(self.labels) if self.area(place).contains(point))
        return next((each for each in found if each in self._session.tree), None)


class TurnsStrip(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.setProperty("look", "header")
        self.count, self.cells, self.advice = plain_label(), LabelCells(session), plain_label(wrap=True)
        self.random = ActionButton(actions["batch_random"], "Answer random documents", "inviting")
        self.finish = ActionButton(actions["finish"], "Label the rest…", "inviting")
        progress = row(self.count, self.cells, spacing=12, stretch=[0, 1])
        next_step = row(self.advice, self.random, self.finish, stretch=[1])
        self.setLayout(column(progress, next_step, margins=(16, 5, 12, 6), spacing=4))

    def refresh(self) -> None:
        session, batches, tree = self._session, self._session.batches, self._session.tree
        self.setVisible(bool(tree and session.state.counts.documents and not batches.source.is_spot_check))
        leaves = [label.id for label in tree if tree.is_leaf(label.id)]
        left = set(leaves) - batches.done
        self.cells.show_labels(leaves)
        self.count.setText(f"{len(leaves) - len(left):,} of {count_of(len(leaves), 'label')} done")
        set_look(self.count, "" if left else "good")
        why_stop, finish = self._why_stop(left), session.finish
        needs_random = not finish.line or finish.line.is_rough
        step = "" if finish.is_labelled else _ANSWER_AT_RANDOM if needs_random else _LABEL_THE_REST
        self.advice.setText(f"{why_stop} {step}" if why_stop else self._why_go_on(left))
        set_look(self.advice, "" if why_stop else "muted")
        self.random.setVisible(bool(why_stop) and step == _ANSWER_AT_RANDOM)
        self.finish.setVisible(bool(why_stop) and step == _LABEL_THE_REST)

    def _why_stop(self, left: set[int]) -> str:
        """Empty while some label still waits for its batch."""
        session, batches = self._session, self._session.batches
        if left <= session.tree.replacements(batches.history.shown_at):
            but = f", apart from the {len(left):,} that you skipped" if left else ""
            return f"Every label has had a batch{but}, so you can stop here."
        has_run_out = session.model and not (batches.sheet or batches.is_stale or batches.is_busy)
        return "No document is left for the other labels." if has_run_out and not batches.is_narrowed else ""

    def _why_go_on(self, left: set[int]) -> str:
        model, training = self._session.model, self._session.training
        if model and not training.is_training and (unknown := left.difference(model.label_ids)):
            return f"Retrain, so that the model can find a batch for {count_of(len(unknown), 'new label')}."
        return "Go on until every label has had one batch. Then answer random documents in Review, and label the rest."
