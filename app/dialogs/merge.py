"""A merge, and its report."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from rubricator.app.dialogs.progress import run_edit
from rubricator.app.session.session import Session
from rubricator.app.widgets.common import STRETCH, Dialog, button, column, frame, plain_label, row
from rubricator.app.wording.phrases import merge_summary
from rubricator.core.review.queues import Queue, QueueKind
from rubricator.core.store.merge_edits import MergeReport
from rubricator.core.team.merging import merge


def run_merge(window: QWidget, session: Session, others: Sequence[Path]) -> None:
    def done(report: MergeReport) -> None:
        session.training.corrected(sum(report.answers.values()) + report.withdrawn)
        MergeReportDialog(window, session, report).open()

    run_edit(window, session.writes, "Merge", partial(merge, session.project, others), done)


class MergeReportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, report: MergeReport) -> None:
        super().__init__(parent, "Merge")
        self.summary = plain_label(merge_summary(report), "verdict", wrap=True)
        self.notes = QPlainTextEdit("\n\n".join(report.notes), readOnly=True, tabChangesFocus=True)
        self.notes.setAccessibleName("What could not be reconciled")
        notes = frame(column(plain_label(self.notes.accessibleName(), "heading"), self.notes, spacing=4))
        self.undo, self.dismiss = button("Undo the merge"), button("Close")
        self.settle = button("Settle disagreements", "primary")
        buttons = row(self.undo, STRETCH, self.dismiss, self.settle)
        self.setLayout(column(self.summary, notes, 4, buttons, margins=(20, 20, 20, 16), spacing=12))
        self.setMinimumWidth(600)
        for widget, is_wanted in ((notes, report.notes), (self.undo, report.changed), (self.settle, report.disputes)):
            widget.setVisible(bool(is_wanted))
        self.dismiss.clicked.connect(self.accept)
        self.undo.clicked.connect(lambda: self._close_and(partial(session.history.undo, even_an_import=True)))
        self.settle.clicked.connect(lambda: self._close_and(partial(session.work_through, Queue(QueueKind.DISPUTES))))
        (self.settle if report.disputes else self.dismiss).setFocus()

    def _close_and(self, act: Callable[[], object]) -> None:
        self.accept()
        act()
