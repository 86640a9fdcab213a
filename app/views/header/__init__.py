"""The strip above the workbench: the question, the pages in the job's order, how far it has come, and Retrain."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QMenu

from rubricator.app.session.navigation import JOB_PAGES, Page
from rubricator.app.session.session import Session
from rubricator.app.views.header.finish_line import FinishLineLabel
from rubricator.app.views.header.question_switch import QuestionSwitch
from rubricator.app.views.header.training_menu import TrainingMenu
from rubricator.app.widgets.common import STRETCH, ActionButton, ElidedLabel, button, column, plain_label, row, set_look
from rubricator.app.wording.phrases import count_of
from rubricator.core.domain.deciders import MIXED, LabelSource
from rubricator.core.results.summaries import describe_deciders


class Header(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.setProperty("look", "header")
        self.setMinimumHeight(2 * self.fontMetrics().height() + 12)
        self.done = ElidedLabel(look="muted")
        self.finish_line = FinishLineLabel(session, actions)
        for line in (self.done, self.finish_line):
            line.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.retrain = ActionButton(actions["retrain"], "")
        self.options = button("▼")
        self.options.setAccessibleName("Training options")
        self.options.setToolTip("Model, recipe and device")
        self.options.setProperty("look", "opener")
        self.menu = TrainingMenu(session, actions, self.options)
        self.options.setMenu(self.menu)
        tools = row(*(ActionButton(actions[name], "", "tool") for name in ("import", "export", "history")), spacing=0)
        self.tabs = {page: ActionButton(actions[f"page_{page}"], page.capitalize(), "tab") for page in JOB_PAGES}
        steps = [part for tab in self.tabs.values() for part in (plain_label("›", "muted"), tab)][1:]
        self.more = button("", "tab")
        self.more.setAccessibleName("More pages")
        self.more.setCheckable(True)
        self.more.setMenu(others := QMenu(self.more))
        others.addActions([actions[f"page_{page}"] for page in Page if page not in JOB_PAGES])
        self.question = QuestionSwitch(session, actions)
        self.setLayout(
            row(
                self.question,
                8,
                row(*steps, 10, self.more, spacing=2),
                STRETCH,
                column(self.done, self.finish_line, spacing=0),
                8,
                tools,
                row(self.retrain, self.options, spacing=2),
                margins=(16, 0, 12, 0),
            )
        )
        session.changed.connect(self._refresh)
        session.model_status_changed.connect(self._refresh)
        session.navigation.changed.connect(self._show_page)
        self._refresh()
        self._show_page()

    def _show_page(self) -> None:
        page = self._session.navigation.page
        self.more.setChecked(page not in JOB_PAGES)
        self.more.setText(f"{'More' if page in JOB_PAGES else page.capitalize()} ▾")

    def _refresh(self) -> None:
        counts, new = self._session.state.counts, self._session.state.new_reviews
        others = {
            "in bulk": counts.of(LabelSource.BULK, LabelSource.BULK_PARTIAL),
            "partly": counts.of(LabelSource.PARTIAL),
            "skipped": counts.skipped,
            "by machine": counts.of(LabelSource.MACHINE),
            "by both": counts.of(*MIXED),
        }
        skipped = "".join(f", {count:,} {how}" for how, count in others.items() if count)
        pace = (
            self._session.review.pace.per_minute if sum(map(bool, others.values())) < 3 else None
        )  # or it would not fit
        speed = "" if pace is None else f" · {pace:.0f} a minute" if pace >= 2 else f" · {60 * pace:.0f} an hour"
        self.done.setText(f"{counts.of(LabelSource.PERSON):,} of {counts.documents:,} reviewed{skipped}{speed}")
        self.done.setToolTip(describe_deciders(counts))
        training = self._session.training
        if training.is_training:
            self.retrain.setText("Retrain now" if training.is_in_background else "Training…")
        else:
            recipe = training.options.recipe
            verb = "Retrain" if recipe == "quick" else f"Retrain ({recipe})"
            self.retrain.setText(f"{verb} · {count_of(new, 'new answer')}" if new else verb)
        set_look(self.retrain, "inviting" if new else "")
