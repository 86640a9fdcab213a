"""Insight: questions about the model and the answers, each with its views."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QStackedWidget

from rubricator.app.session.navigation import BLIND_INSIGHT
from rubricator.app.session.session import Session
from rubricator.app.settings.preferences import Preferences
from rubricator.app.views.insight.view import InsightView
from rubricator.app.widgets.common import ActionButton, column, frame, make_plain_list, row
from rubricator.app.wording.phrases import INSIGHT_VIEWS


class InsightPage(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction], preferences: Preferences) -> None:
        super().__init__()
        self._session, self._preferences = session, preferences
        self.views: dict[str, InsightView] = {}
        self._items: dict[str, QListWidgetItem] = {}
        self._about_the_model: list[QListWidgetItem] = []
        self.contents, self._stack = QListWidget(), QStackedWidget()
        make_plain_list(self.contents, "Views")
        line = self.fontMetrics().height()
        for question, views in INSIGHT_VIEWS.items():
            heading = QListWidgetItem(question, self.contents)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            font = heading.font()
            font.setBold(True)
            heading.setFont(font)
            heading.setSizeHint(QSize(0, 2 * line + 6))
            heading.setTextAlignment(Qt.AlignmentFlag.AlignBottom)
            for name, title in views.items():
                self._items[name] = QListWidgetItem(title, self.contents)
                self._items[name].setData(Qt.ItemDataRole.UserRole, name)
                self._items[name].setSizeHint(QSize(0, line + 13))
            if BLIND_INSIGHT not in views:
                self._about_the_model += [heading, *(self._items[name] for name in views)]
        side = frame(column(self.contents, ActionButton(actions["report"], "Save a report…"), margins=(8, 10, 8, 10)))
        side.setFixedWidth(200)
        self.setLayout(row(side, frame(column(self._stack), "page"), spacing=0))
        self.setFocusProxy(self.contents)
        self.contents.currentItemChanged.connect(self._choose)
        session.navigation.changed.connect(self._show_view)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_view()

    def _choose(self, item: QListWidgetItem | None) -> None:
        if item and (name := item.data(Qt.ItemDataRole.UserRole)) != self._session.navigation.insight:
            self._session.navigation.show_insight(name)

    def _show_view(self) -> None:
        name = self._session.navigation.insight
        if self.isVisible():
            if name not in self.views:
                self._stack.addWidget(self.views.setdefault(name, self._build(name)))
            self.contents.setCurrentItem(self._items[name])
            for item in self._about_the_model:
                item.setHidden(self._session.is_blind)
            self._stack.setCurrentWidget(self.views[name])

    def _build(self, name: str) -> InsightView:
        # pyqtgraph takes half a second to import, so that waits until a view is wanted.
        from rubricator.app.views.insight import (
            agreement,
            corpus_map,
            document,
            mistakes,
            quality,
            screening,
            versions,
            words,
        )

        kinds: dict[str, Callable[[Session], InsightView]] = {
            "document": partial(document.ExplanationView, preferences=self._preferences),
            "words": words.WordsView,
            "quality": quality.QualityView,
            "versions": versions.VersionsView,
            "map": corpus_map.MapView,
            "mistakes": mistakes.MistakesView,
            "search": screening.ScreeningView,
            "agreement": agreement.AgreementView,
        }
        return kinds[name](self._session)
