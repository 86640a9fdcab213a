"""The top of Discover: which documents to look at, and how coarse the topics are."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSlider, QWidget

from rubricator.app.session.session import Session
from rubricator.app.widgets.busy import BusyStrip
from rubricator.app.widgets.common import STRETCH, button, frame, one_line, plain_label, row
from rubricator.app.wording.phrases import count_of


class Controls(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._discovery = session, session.discovery
        self.scope, self.busy, self.count = button("", "chooser"), BusyStrip(), plain_label(look="heading")
        menu = QMenu(self.scope)
        menu.addActions([actions[name] for name in ("topics_of_all", "topics_unplaced", "topics_inside")])
        self.scope.setMenu(menu)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setTracking(False)
        self.slider.setPageStep(1)
        self.slider.setAccessibleName("Number of topics")
        self.slider.setToolTip("The − and + keys move this too.")
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setFixedWidth(180)
        self.count.setMinimumWidth(self.fontMetrics().horizontalAdvance("000 topics") + 12)
        self._fineness = frame(
            row(plain_label("Coarser", "muted"), self.slider, plain_label("Finer", "muted"), 6, self.count)
        )
        self.setLayout(row(self.scope, STRETCH, self.busy, 12, self._fineness))
        self._counts: list[int] = []
        self.slider.sliderMoved.connect(lambda place: self.count.setText(count_of(self._counts[place], "topic")))
        self.slider.valueChanged.connect(lambda place: self._discovery.find(self._discovery.scope, self._counts[place]))
        self.busy.cancel.clicked.connect(self._discovery.cancel)

    def refresh(self) -> None:
        discovery, tree, under = self._discovery, self._session.tree, self._discovery.scope.under
        if under and under in tree:
            where = f"inside {one_line(tree[under].name, 40)}"
        else:
            where = "in the documents that no label fits" if discovery.scope.unplaced else "in all documents"
        self.scope.setText(f"Topics {where}    ".replace("&", "&&"))
        self.busy.follow(discovery.step if discovery.is_busy else None)
        self._fineness.setVisible(bool(discovery.count_in_use))
        if not self.slider.isSliderDown():
            self._counts = discovery.counts_on_offer
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, len(self._counts) - 1)
                self.slider.setValue(self._counts.index(discovery.count_in_use))
            self.count.setText(count_of(discovery.count_in_use, "topic"))
