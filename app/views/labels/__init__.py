"""The labels beside the document: the likeliest on top, then a field that finds any, and the whole tree."""

from collections.abc import Mapping

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from rubricator.app.session.navigation import Page
from rubricator.app.session.session import Session
from rubricator.app.views.labels.finder import FinderField
from rubricator.app.views.labels.rows import LabelRows
from rubricator.app.widgets.common import STRETCH, column, plain_label, row
from rubricator.app.widgets.keys import key_name
from rubricator.core.domain.change_set import ChangeSet

_MOST_SHORTLIST_ROWS = 12
_TREE_AFTER = 30  # milliseconds


class LabelPanel(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.shortlist = LabelRows(session, actions, shortlist=True)
        self.tree = LabelRows(session, actions, shortlist=False)
        self.finder = FinderField(session)
        self.hint = plain_label(look="muted", wrap=True)
        self.hint.setContentsMargins(8, 0, 8, 4)
        self.sentiment_hint = plain_label(look="muted", wrap=True)
        self.sentiment_hint.setContentsMargins(8, 0, 8, 0)
        self._with_sentiment: set[int] = set()
        self._lower = QStackedWidget()
        self._lower.addWidget(self.tree)
        self._lower.addWidget(self.finder.found)
        self._heading = plain_label(look="heading")
        rule = plain_label(f"tick {'one at most' if session.single_label else 'any number'}", "muted")
        heading = row(self._heading, STRETCH, rule, margins=(8, 0, 8, 0))
        parts = (
            heading,
            self.hint,
            self.shortlist,
            self.sentiment_hint,
            2,
            self.finder,
            self.finder.refusal,
            self._lower,
        )
        self.setLayout(column(*parts, margins=(8, 12, 8, 8), spacing=6))
        self.setFocusProxy(self.shortlist)
        self.finder.textChanged.connect(lambda typed: self._lower.setCurrentIndex(int(bool(typed.strip()))))
        self.finder.finished.connect(self.setFocus)
        session.navigation.field_wanted.connect(self._focus_finder)
        session.changed.connect(self._follow_changes)
        # The next document and its likeliest labels are painted first, and the whole tree a moment later.
        self._tree_follows = QTimer(self, singleShot=True, interval=_TREE_AFTER)
        self._tree_follows.timeout.connect(self._follow_in_tree)
        session.review.document_changed.connect(self._tree_follows.start)
        session.review.answer_changed.connect(self._show_answer)
        session.review.upcoming_changed.connect(self._prepare)
        session.model_status_changed.connect(self._show_answer)
        session.sentiments.changed.connect(self._show_answer)
        session.sentiment_runner.changed.connect(self._show_sentiment_hint)
        self._show_tree()

    def start_finding(self, typed: str) -> None:
        self.finder.setFocus()
        self.finder.insert(typed)

    def move_selection(self, arrow: QKeyEvent) -> None:
        rows = self.shortlist if self._session.review.selected_label in self.shortlist.items_by_id else self.tree
        rows.keyPressEvent(arrow)
        arrow.accept()

    def _focus_finder(self) -> None:
        if self._session.navigation.page is Page.REVIEW:
            self.finder.setFocus()

    def _prepare(self) -> None:
        if self.isVisible() and (upcoming := self._session.review.upcoming):
            self.shortlist.prepare(upcoming[0])

    def _follow_changes(self, changes: ChangeSet) -> None:
        if changes.labels:
            self._show_tree()

    def _show_tree(self) -> None:
        self.tree.set_labels([label.id for label in self._session.tree])
        self.shortlist.set_labels([])
        self._show_answer()

    def _show_answer(self) -> None:
        review = self._session.review
        label_ids = review.answer.shortlist
        if label_ids != list(self.shortlist.items_by_id):
            self.shortlist.set_labels(label_ids)
        if (with_sentiment := set(self._session.sentiments.shown)) != self._with_sentiment:
            self._with_sentiment = with_sentiment
            self.shortlist.doItemsLayout()
        heights = [self.shortlist.sizeHintForRow(place) for place in range(min(len(label_ids), _MOST_SHORTLIST_ROWS))]
        self.shortlist.setFixedHeight(min(sum(heights), _MOST_SHORTLIST_ROWS * min(heights, default=0)) + 2)
        self._show_sentiment_hint()
        self._heading.setText("Likeliest" if review.answer.suggestion else "Labels")
        self.hint.setText(self._hint())
        self.hint.setVisible(bool(self.hint.text()))
        self.shortlist.follow_selection(scroll=True)
        if not self._tree_follows.isActive():
            self._follow_in_tree()

    def _follow_in_tree(self) -> None:
        review = self._session.review
        self.tree.follow_selection(scroll=review.selected_label not in review.answer.shortlist)

    def _show_sentiment_hint(self) -> None:
        if is_on := self._session.sentiments.is_on:
            self.sentiment_hint.setText(self._sentiment_hint())
        self.sentiment_hint.setVisible(is_on)

    def _sentiment_hint(self) -> str:
        chosen, keys = self._session.sentiment_runner.chosen, key_name("Alt+1")
        hint = f"To change a sentiment, click it, or press {keys} for label 1, and so on."
        if chosen and chosen.unserved:
            return f"{hint} No sentiment model reads {chosen.unserved}, so it learns from your answers alone."
        return hint if self._session.is_blind else f"{hint} Dashed ones are the model's."

    def _hint(self) -> str:
        answer = self._session.review.answer
        if not answer.tree:
            return "Type a name, such as Billing/Refund, and press Enter. Names are enough for the first suggestions."
        if self._session.is_blind:
            return "Blind mode: the model's suggestions are hidden."
        if answer.suggestion:
            return "" if answer.suggested else "The model suggests no label."
        if not answer.document:
            return "Suggestions appear here once there are documents."
        if self._session.model_loader.will_suggest:
            return "Suggestions are on their way. You can tick labels meanwhile."
        return "There are no suggestions. Tick labels here, or type to find one."
