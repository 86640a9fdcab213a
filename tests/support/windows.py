"""Driving the real window as a person does: with keys and clicks."""

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from rubricator.app.theme import apply_theme
from rubricator.app.window import MainWindow
from rubricator.core.labels import parse_path

PATIENCE = 90_000


class Person:
    def __init__(self, qtbot):
        self._qtbot = qtbot
        self.window = None

    @property
    def session(self):
        return self.window.desk.session

    @property
    def bench(self):
        return self.window.workbench

    def start(self, folder=None):
        self.window = MainWindow()
        self.window.show()
        if folder:
            self.window.desk.open_project(folder)
            self.wait(lambda: self.bench)

    def quit(self):
        if self.window:
            self.window.close()
            self.window.deleteLater()
            self.window = None

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def wait_for_model(self, number):
        learner = self.session.learner
        self.wait(lambda: learner.model and learner.model.number == number and self.session.prediction)

    def wait_until_saved(self):
        self.wait(lambda: not self.session.editor.unfinished)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(self._focused(), key, modifier)

    def type(self, text):
        QTest.keyClicks(self._focused(), text)

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton)

    def click_label(self, path, *, on_box):
        rows = self.bench.labels.tree
        item = rows.items_by_id[self.session.answer.tree.find(parse_path(path)).id]
        rows.scrollToItem(item)
        area = rows.visualItemRect(item)
        place = QPoint(area.left() + (14 if on_box else 70), area.center().y())
        QTest.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, pos=place)

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        how = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(300, 300), *how))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(300, 300), *how))

    def dialog(self, kind):
        self.wait(lambda: self.open_dialogs(kind))
        return self.open_dialogs(kind)[-1]

    def open_dialogs(self, kind):
        return [each for each in self.window.findChildren(kind) if each.isVisible()]

    def choose_path(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def ticked(self):
        answer = self.session.answer
        return {answer.tree.path(label_id): answer.mark(label_id).name for label_id in answer.ticks}

    def shaded(self):
        """The shaded words, heaviest first, as the widget itself has them."""
        return [each.cursor.selectedText() for each in self.bench.document.pane.extraSelections()]

    def _focused(self):
        if not self.window.isActiveWindow():
            with self._qtbot.waitActive(self.window):
                self.window.activateWindow()
        return self.window.focusWidget() or self.window


@pytest.fixture(scope="session")
def themed(qapp):
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    apply_theme(qapp)


@pytest.fixture
def person(qtbot, themed, no_leaked_threads):
    made = Person(qtbot)
    yield made
    made.quit()
