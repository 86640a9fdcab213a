"""A strip that says when a file is unlike the answered documents, and leads to random answers from it."""

from PySide6.QtWidgets import QFrame

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import button, one_line, plain_label, row
from rubricator.core.domain.filters import Filter
from rubricator.core.estimation.unfamiliar import NewFile, draws_from
from rubricator.core.results.summaries import describe_unfamiliar
from rubricator.core.review.queues import QueueKind


class UnfamiliarStrip(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._dismissed = session, set[str]()
        self.setProperty("look", "notice")
        self.message, self.draw = plain_label(wrap=True), button("")
        self.see, self.dismiss = button("See what is new"), button("Dismiss", "link")
        self.setLayout(row(self.message, self.draw, self.see, self.dismiss, margins=(16, 6, 12, 6), stretch=[1]))
        self.draw.clicked.connect(self._draw)
        self.see.clicked.connect(self._browse)
        self.dismiss.clicked.connect(self._dismiss)
        for changed in (session.finish.changed, session.queue.changed):
            changed.connect(self._refresh)
        self.hide()

    @property
    def _file(self) -> NewFile | None:
        line = self._session.finish.line
        return next((each for each in line.unchecked_files if each.name not in self._dismissed), None) if line else None

    def _refresh(self) -> None:
        if file := self._file:
            self.message.setText(one_line(describe_unfamiliar([file]), 600))
            self.draw.setText(f"Answer {file.answers_needed:,} at random")
            self.draw.setVisible(self._session.queue.spec.kind != QueueKind.RANDOM)
        self.setHidden(file is None)

    def _draw(self) -> None:
        if file := self._file:
            session = self._session
            session.read(lambda: draws_from(session.project, [file], file.answers_needed), session.work_through)

    def _browse(self) -> None:
        if file := self._file:
            self._session.browse(Filter(only=tuple(file.most_novel), caption=f"Unlike the answers, from {file.name}"))

    def _dismiss(self) -> None:
        if file := self._file:
            self._dismissed.add(file.name)
        self._refresh()
