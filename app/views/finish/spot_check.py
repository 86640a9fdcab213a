"""Starting a spot check, and what the last one found."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QFrame

from rubricator.app.actions.finishing import draw_spot_check, review_spot_check
from rubricator.app.session.next_step import FIRST_SPOT_CHECK
from rubricator.app.session.session import Session
from rubricator.app.widgets.common import STRETCH, button, column, plain_label, plain_tooltip, row
from rubricator.core.domain.deciders import Status
from rubricator.core.domain.filters import Filter
from rubricator.core.results.summaries import describe_spot_check
from rubricator.core.review.spot_check import SIZES, margin

_HOW = "You confirm or correct machine labels that are drawn at random. That measures them, whatever the scores say."


class SpotCheckPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._finish = session, session.finish
        self.outcome, self.sizes = plain_label(wrap=True), QComboBox()
        self.sizes.setAccessibleName("Size of the spot check")
        self.sizes.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        for size in SIZES:
            self.sizes.addItem("", size)
        self.sizes.setCurrentIndex(SIZES.index(FIRST_SPOT_CHECK))
        self.start = button("")
        self.go_on = button("Go on with it", "primary")
        self.see_wrong = button("See the wrong ones")
        self.setLayout(column(self.outcome, row(self.go_on, self.see_wrong, self.sizes, self.start, STRETCH)))
        self.start.clicked.connect(lambda: draw_spot_check(session, self.sizes.currentData()))
        self.go_on.clicked.connect(lambda: review_spot_check(session))
        self.see_wrong.clicked.connect(self._browse_wrong)
        for changed in (self._finish.changed, session.changed):
            changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        check, labelled = self._finish.check, self._session.state.counts.having(Status.MACHINE)
        expected = self._finish.expected[-1].value if self._finish.expected else 0.5  # which gives the widest interval
        for place, size in enumerate(SIZES):
            points = f"about ±{100 * margin(size, expected):.0f} points"
            self.sizes.setItemText(
                place, f"All {labelled:,}: exact" if 0 < labelled <= size else f"{size:,} documents: {points}"
            )
        describe = partial(describe_spot_check, check, single_label=self._session.single_label)
        self.outcome.setText(describe(with_f1=False) if check else _HOW)
        self.outcome.setToolTip(plain_tooltip(describe()))
        self.start.setText(
            "Check more" if check and check.figure else "Start a new one" if check else "Start a spot check"
        )
        self.start.setEnabled(bool(labelled))
        self.go_on.setVisible(bool(check and check.is_under_way))
        self.see_wrong.setVisible(bool(check and check.figure and check.wrong_ids))

    def _browse_wrong(self) -> None:
        if check := self._finish.check:
            self._session.browse(Filter(only=tuple(check.wrong_ids), caption="Corrected in the spot check"))
