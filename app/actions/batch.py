"""The commands of batch review."""

from functools import partial

from PySide6.QtWidgets import QWidget

from rubricator.app.actions.spec import ActionSpec, on_session, with_window
from rubricator.app.actions.tree import pick_or_create_label
from rubricator.app.dialogs.picker import pick_label
from rubricator.app.session.batch_controller import Verdict
from rubricator.app.session.navigation import Page
from rubricator.app.session.session import Session
from rubricator.core.review.batches import ALTERNATIVES, BatchSource
from rubricator.core.review.queues import Queue, QueueKind

_PAGES = (Page.BATCH,)


def _takes_keys(session: Session) -> bool:
    return session.batches.takes_keys


def _marking(name: str, text: str, key: str, verdict: Verdict, icon: str = "") -> ActionSpec:
    return ActionSpec(name, text, (key,), on_session(lambda s: s.batches.mark(verdict)), _takes_keys, icon, _PAGES)


def _give_listed(place: int, session: Session) -> None:
    for label_id in session.batches.alternatives[place:][:1]:
        session.batches.give(label_id)


def _give_any(window: QWidget, session: Session) -> None:
    pick_or_create_label(window, session, "Give this document the label", session.batches.give)


def _open_in_review(session: Session) -> None:
    if document := session.batches.document:
        session.open_document(document.id)


def _choose_label(window: QWidget, session: Session) -> None:
    def chosen(label_id: int | None) -> None:
        session.review_in_batches(BatchSource(label_id))

    done = dict.fromkeys(filter(session.tree.is_leaf, session.batches.done), "✓ has had a batch")
    pick_label(window, "Review in batches", session.tree, chosen, none="All labels in turn", asides=done)


# fmt: off
ACTIONS = (
    ActionSpec("batch_confirm", "Confirm the batch", ("Return", "Enter"), on_session(lambda s: s.batches.confirm()),
            _takes_keys, "accept", _PAGES),
    ActionSpec("batch_skip", "Skip the batch", ("Ctrl+Right",), on_session(lambda s: s.batches.skip()), _takes_keys,
            "skip", _PAGES),
    ActionSpec("batch_mark", "Tick or untick the row", ("Space",), on_session(lambda s: s.batches.toggle()),
            _takes_keys, "minus", _PAGES, keywords="exception"),
    _marking("batch_later", "Leave the row for later", "Right", Verdict.LATER, "history"),
    _marking("batch_none", "No label fits the row", "0", Verdict.NO_LABEL_FITS),
    *(ActionSpec(f"batch_give_{n}", f"Number {n}", (str(n),), on_session(partial(_give_listed, n - 1)), _takes_keys,
              pages=_PAGES, submenu="Give the row a likely label", number=n) for n in range(1, ALTERNATIVES + 1)),
    ActionSpec("batch_give", "Give the row another label…", ("/", "Ctrl+L"), with_window(_give_any), _takes_keys,
            "search", _PAGES),
    ActionSpec("batch_open", "Open the row in Review", ("Ctrl+Return", "Ctrl+Enter"),
            on_session(_open_in_review), _takes_keys,
            "review", _PAGES),
    ActionSpec("batch_choose", "Choose the label to review…", ("Ctrl+U",), with_window(_choose_label), lambda s: s.tree,
            "labels", _PAGES, starts_group=True),
    ActionSpec("batch_all", "Review all labels in batches", (),
            on_session(lambda s: s.review_in_batches(BatchSource())),
            lambda s: s.tree and not s.is_blind, "batch"),
    ActionSpec("batch_random", "Answer random documents in Review", (),
            on_session(lambda s: s.work_through(Queue(QueueKind.SHUFFLED))), lambda s: s.state.counts.documents,
            pages=_PAGES),
)
# fmt: on
