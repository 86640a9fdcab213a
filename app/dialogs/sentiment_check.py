"""Checking the sentiments of labels that were drawn at random, one key each."""

from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton, QWidget

from rubricator.app.session.sentiment_controller import ShownSentiment
from rubricator.app.session.session import Session
from rubricator.app.settings.theme import label_colour
from rubricator.app.widgets.common import (
    STRETCH,
    Dialog,
    ElidedLabel,
    button,
    column,
    frame,
    plain_label,
    row,
    set_look,
)
from rubricator.app.widgets.context_view import ContextView
from rubricator.app.widgets.reading_pane import ReadingPane
from rubricator.app.wording.sentiment import with_sign
from rubricator.core.domain.context import context_of
from rubricator.core.domain.sentiment import SENTIMENTS, Sentiment
from rubricator.core.store.current_labels import Pair

_AHEAD = 3
_CLAUSE_STRENGTH = 0.3


class SentimentCheckDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, drawn: list[Pair], text_size: int) -> None:
        super().__init__(parent, "Check sentiments")
        self._session, self._drawn, self._place = session, drawn, 0
        self._checked: set[Pair] = set()
        self.shown = ShownSentiment()
        self.question, self.count, self.verdict = ElidedLabel(look="title"), plain_label(look="muted"), ElidedLabel()
        self.context, self.pane = ContextView(), ReadingPane(centred=False)
        self.pane.set_size(text_size)
        self.choices = {
            each: self._button(f"{with_sign(each)}  ({key})", key) for key, each in zip("1234", SENTIMENTS, strict=True)
        }
        for sentiment, choice in self.choices.items():
            choice.clicked.connect(partial(lambda chosen, _checked=False: self._give(chosen), sentiment))
        self.agree = self._button("Accept  ↵", "Return", "Enter")
        self.back, self.skip = self._button("Back  ←", "Left"), self._button("The label does not fit  →", "Right")
        done = button("Done")
        set_look(self.agree, "primary")
        self.agree.clicked.connect(lambda: self._give(self.shown.sentiment))
        self.back.clicked.connect(lambda: self._move(-1))
        self.skip.clicked.connect(lambda: self._move(1))
        done.clicked.connect(self.accept)
        why = "These are drawn at random, so they measure the model. Each one that you check narrows the intervals."
        self.setLayout(
            column(
                row(self.question, STRETCH, self.count),
                plain_label(why, "muted", wrap=True),
                frame(column(self.context, self.pane, margins=(16, 4, 16, 4), spacing=0), "page"),
                self.verdict,
                row(*self.choices.values(), stretch=[1] * len(SENTIMENTS)),
                row(self.back, self.skip, STRETCH, done, self.agree),
                margins=(20, 16, 20, 16),
                spacing=10,
                stretch=[0, 0, 1],
            )
        )
        self.resize(720, 460)
        self.pane.setFocus()
        session.sentiment_runner.read.connect(self._show_sentiment)
        self.finished.connect(self._sum_up)
        self._move(0)

    def _button(self, text: str, *keys: str) -> QPushButton:
        made = button(text)
        for key in keys:
            QShortcut(QKeySequence(key), self, autoRepeat=False).activated.connect(made.click)
        return made

    def _give(self, sentiment: Sentiment | None) -> None:
        if sentiment:
            self._checked.add(self._drawn[self._place])
            self._session.sentiments.give(self._drawn[self._place], sentiment, drawn_at_random=True)
            self._move(1)

    def _move(self, by: int) -> None:
        session, place = self._session, self._place + by
        if place >= len(self._drawn):
            self.accept()
            return
        self._place, (document_id, label_id) = place, self._drawn[place]
        if not (document := session.project.documents.get(document_id)) or label_id not in session.tree:
            del self._drawn[place]
            self._move(0)
            return
        self.question.setText(f"What does this say about {session.tree.path(label_id)}?")
        self.count.setText(f"{place + 1:,} of {len(self._drawn):,}")
        self.context.show_context(context_of(document.meta, session.state.context_columns))
        self.pane.show_text(document.text)
        self.back.setEnabled(bool(place))
        session.sentiment_runner.want(dict.fromkeys(each for each, _ in self._drawn[place : place + _AHEAD]))
        self.shown = ShownSentiment()
        self._show_sentiment()

    def _show_sentiment(self) -> None:
        if self.shown.ranked or self._place >= len(self._drawn):  # it must not change under the person's key
            return
        session, (document_id, label_id) = self._session, self._drawn[self._place]
        if label_id not in session.tree:
            return
        shown = self.shown = session.sentiments.look_up(document_id, [label_id])[label_id]
        whose = "A person said" if shown.given else "The model says"
        self.verdict.setText(f"{whose} {shown.sentiment}." if shown.sentiment else "Choose one.")
        self.agree.setEnabled(bool(shown.sentiment))
        for sentiment, choice in self.choices.items():
            set_look(choice, "inviting" if sentiment is shown.sentiment else "")
        colour = label_colour(session.tree[label_id])
        self.pane.setExtraSelections(
            [self.pane.text.shaded(*shown.clause, colour, _CLAUSE_STRENGTH)] if shown.clause else []
        )

    def _sum_up(self) -> None:
        if self._checked:
            self._session.status_message.emit(f"Sentiments checked at random: {len(self._checked):,}.")
