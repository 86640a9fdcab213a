"""Do people agree? Overall, on each label, and in each pair."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidgetItem

from rubricator.app.session.session import Session
from rubricator.app.views.insight.view import InsightView, table
from rubricator.app.views.table_export import Number, add_row
from rubricator.app.widgets.common import button, column, frame, heading, one_line, plain_label, plain_tooltip, row
from rubricator.app.wording.phrases import agreement_summary, count_of
from rubricator.core.review.queues import Queue, QueueKind
from rubricator.core.team.agreement import Agreement, measure_agreement

_ABOUT = (
    "Inter-annotator agreement is 1 when people always agree, and 0 when they agree only by chance. "
    "The lowest figures come first. "
    "Click a row to open the documents on which the answers differ."
)


class AgreementView(InsightView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Agreement", _ABOUT)
        self.verdict, self.settle = plain_label(look="verdict", wrap=True), button("", "primary")
        self.labels = table(session, "Agreement by label", {"Label": 320, "Alpha": 60, "Given on": 76, "Differ on": 70})
        self.pairs = table(session, "Agreement by pair", {"Pair": 170, "Kappa": 62, "In common": 90, "Differ on": 70})
        tables = row(heading("Each label", self.labels), heading("Each pair", self.pairs), spacing=14, stretch=[4, 3])
        self._tables = frame(tables)
        body = column(self.verdict, self._tables, margins=(0, 6, 0, 0), spacing=12, stretch=[0, 1])
        body.addStretch(0)
        self.lay_out(body, self.settle)
        for widget in (self.settle, self._tables):
            widget.hide()
        self.settle.clicked.connect(lambda: session.work_through(Queue(QueueKind.DISPUTES)))
        for rows in (self.labels, self.pairs):
            rows.setTextElideMode(Qt.TextElideMode.ElideMiddle)
            rows.itemClicked.connect(self._open)
            rows.itemActivated.connect(self._open)

    def depends_on(self) -> object:
        return self.session.state.undo, self.session.state.counts

    def refresh(self) -> None:
        self.run(partial(measure_agreement, self.session.project), self._show)

    def _show(self, found: Agreement) -> None:
        self.verdict.setText(agreement_summary(found.alpha, found.documents))
        self.settle.setText(f"Settle {count_of(found.disputes, 'disagreement')}")
        self.settle.setVisible(bool(found.disputes))
        self._tables.setVisible(bool(found.documents))
        by_label = [
            (found.tree.path(each.label_id), Number.decimal(each.alpha), each.given, each.differing)
            for each in found.labels
        ]
        by_pair = [
            (" and ".join(each.people), Number.decimal(each.kappa), each.documents, each.differing)
            for each in found.pairs
        ]
        for rows, figures in ((self.labels, by_label), (self.pairs, by_pair)):
            rows.clear()
            for name, value, count, differing in sorted(
                figures, key=lambda each: 1 if each[1].value is None else each[1].value
            ):
                item = add_row(rows, one_line(name), value, count, len(differing))
                item.setToolTip(0, plain_tooltip(name))
                item.setData(0, Qt.ItemDataRole.UserRole, differing)

    def _open(self, item: QTreeWidgetItem) -> None:
        self.open_documents(item.data(0, Qt.ItemDataRole.UserRole) or (), f"{item.text(0)}: answers differ")
