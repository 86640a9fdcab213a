"""Choosing the columns that are the texts' context."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from rubricator.app.dialogs.form import FormDialog
from rubricator.app.session.session import Session
from rubricator.app.widgets.column_list import ColumnList
from rubricator.app.widgets.common import plain_label
from rubricator.app.wording.phrases import context_summary

_ABOUT = (
    "Tick each column that changes what a text means, such as the question that it answers. “Nothing” is praise under "
    "“How could we improve?”, and a complaint under “What was good?”."
)
_EFFECT = (
    "Review and Batch show the context with each text. Equal texts are answered together only in the same context."
)


class ContextDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, columns: Sequence[str]) -> None:
        super().__init__(parent, "Context columns", "Save")
        self._session = session
        self.columns = ColumnList(columns, session.state.context_columns)
        self.columns.setCurrentRow(0)
        self.lay_out(plain_label(_ABOUT, wrap=True), self.columns, plain_label(_EFFECT, "muted", wrap=True))
        self.setMinimumWidth(520)

    def submit(self) -> None:
        session, columns = self._session, self.columns.ticked
        self.work(
            session.writes.submit,
            partial(session.project.choose_context, columns),
            lambda reopened: session.status_message.emit(context_summary(columns, reopened)),
        )
