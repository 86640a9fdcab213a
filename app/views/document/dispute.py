"""Each person's answer to a document that they disagree on, with the key that settles it their way."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QPushButton, QWidget

from rubricator.app.session.answer import SHORTLIST_LENGTH, Answer
from rubricator.app.session.session import Session
from rubricator.app.widgets.common import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    one_line,
    plain_label,
    plain_tooltip,
    row,
)

_WIDEST_NAMES = 170


class DisputePanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._review = session.review
        self._shown: object = None
        self.rows: list[tuple[QPushButton, ElidedLabel, QLabel]] = []
        self.setProperty("look", "section")
        self.agreed = plain_label(wrap=True)
        self._grid = QGridLayout()
        self._grid.setColumnStretch(2, 1)
        self._grid.setHorizontalSpacing(12)
        heading = row(
            plain_label("People disagree", "heading"),
            STRETCH,
            ElidedLabel("press a number to settle it that way", "muted"),
        )
        self.setLayout(column(heading, self.agreed, self._grid, margins=(24, 10, 24, 12), spacing=6))
        self._review.answer_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        answer = self._review.answer
        if (now := (answer.rivals, answer.tree)) != self._shown:
            self._shown = now
            self.setHidden(not answer.rivals)
            if answer.rivals:
                self._show(answer)

    def _show(self, answer: Answer) -> None:
        """Labels that everyone gave are listed once, so that the rows hold only what differs."""
        rivals, common = answer.rivals[:SHORTLIST_LENGTH], frozenset.intersection(*(r.labels for r in answer.rivals))

        def paths(label_ids: frozenset[int]) -> str:
            return one_line(", ".join(sorted(map(answer.tree.path, label_ids))))

        while len(self.rows) < len(rivals):
            self._add_row()
        for place, widgets in enumerate(self.rows):
            for widget in widgets:
                widget.setVisible(place < len(rivals))
        for rival, (key, people, labels) in zip(rivals, self.rows, strict=False):
            people.setText(one_line(", ".join(rival.people)))
            people.setToolTip(plain_tooltip("\n".join(rival.people)))
            labels.setText(paths(rival.labels - common) or ("Nothing more" if common else "No label"))
            key.setAccessibleName(f"Settle as {people.text()}: {labels.text()}")
        self.agreed.setText(f"Everyone gave {paths(common)}. Besides that:")
        self.agreed.setVisible(bool(common))

    def _add_row(self) -> None:
        place = len(self.rows)
        key, people, labels = button(str(place + 1), "inviting"), ElidedLabel(look="muted"), plain_label(wrap=True)
        key.clicked.connect(lambda: self._review.settle(place))
        people.setMaximumWidth(_WIDEST_NAMES)
        widgets: tuple[QWidget, ...] = (key, people, labels)
        for number, widget in enumerate(widgets):
            self._grid.addWidget(widget, place, number, Qt.AlignmentFlag.AlignVCenter)
        self.rows.append((key, people, labels))
