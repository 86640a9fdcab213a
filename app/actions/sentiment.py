"""Turning sentiment on, correcting it, and checking it at random."""

from functools import partial

from PySide6.QtWidgets import QWidget

from rubricator.app.actions.project_manager import ProjectManager
from rubricator.app.actions.spec import ActionSpec, on_session, with_window
from rubricator.app.dialogs.messages import ask, inform
from rubricator.app.dialogs.sentiment_check import SentimentCheckDialog
from rubricator.app.session.navigation import Page
from rubricator.app.session.session import Session
from rubricator.app.wording.sentiment import offer, with_sign
from rubricator.core.domain.sentiment import Sentiment
from rubricator.core.inference.entailment import is_downloaded
from rubricator.core.review.sentiment_check import draw_sentiments
from rubricator.core.scoring.project_reader import unserved_languages
from rubricator.core.store.current_labels import Pair

_REVIEW = (Page.REVIEW,)


def _turn(window: QWidget, session: Session) -> None:
    def show(question: str) -> None:
        ask(window, question, {"Turn on": lambda: session.sentiments.turn(on=True)}, default="Turn on")

    if session.sentiments.is_on:
        session.sentiments.turn(on=False)
    else:
        session.read(lambda: offer(unserved_languages(session.project), is_downloaded=is_downloaded()), show)


def check_at_random(manager: ProjectManager) -> None:
    def show(drawn: list[Pair]) -> None:
        if session and drawn:
            SentimentCheckDialog(manager.window, session, drawn, manager.preferences.text_size).open()
        else:
            inform(manager.window, "No label of a document is left to check.")

    if session := manager.session:
        session.read(partial(draw_sentiments, session.project), show)


def _correct_listed(place: int, session: Session) -> None:
    answer = session.review.answer
    session.sentiments.correct(dict(enumerate(answer.shortlist, len(answer.rivals))).get(place))


def _choose(sentiment: Sentiment, session: Session) -> None:
    session.sentiments.choose(session.sentiments.label_in_view or 0, sentiment)


def _has_ticks(session: Session) -> bool:
    return bool(session.sentiments.shown)


# fmt: off
DOCUMENT_ACTIONS = (
    ActionSpec("correct_sentiment", "Change the selected label's sentiment", (".",),
            on_session(lambda s: s.sentiments.correct(s.sentiments.label_in_view)), _has_ticks, pages=_REVIEW),
    *(ActionSpec(f"correct_sentiment_{n}", f"Number {n}", (f"Alt+{n}",), on_session(partial(_correct_listed, n - 1)),
            _has_ticks, pages=_REVIEW, submenu="Change a likely label's sentiment", number=n) for n in range(1, 10)),
    *(ActionSpec(f"sentiment_{each}", with_sign(each), (), on_session(partial(_choose, each)), _has_ticks,
            pages=_REVIEW, submenu="Set the selected label's sentiment") for each in Sentiment),
)
MODEL_ACTIONS = (
    ActionSpec("sentiment", "Sentiment for each label…", (), with_window(_turn), lambda s: s.state.counts.documents,
            checked=lambda manager: bool(manager.session and manager.session.sentiments.is_on), starts_group=True,
            keywords="aspect-based sentiment analysis, praise, blame, positive, negative"),
    ActionSpec("check_sentiments", "Check sentiments at random…", (), check_at_random, lambda s: s.sentiments.is_on,
            keywords="audit, random sample, narrow the intervals"),
)
# fmt: on
