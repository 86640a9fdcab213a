"""Driving the real window as a person does: with keys and clicks."""

import os

import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from rubricator.app.settings.theme import apply_theme
from rubricator.app.window import MainWindow
from rubricator.core.domain.labels import parse_path
from rubricator.core.project import Project
from rubricator.core.review.queues import Queue, QueueKind
from rubricator.core.util.errors import EncoderUnavailable

PATIENCE = int(os.environ.get("RUBRICATOR_TEST_PATIENCE", "90")) * 1000


class Person:
    def __init__(self, qtbot):
        self._qtbot = qtbot
        self.window = None

    @property
    def session(self):
        return self.window.manager.session

    @property
    def bench(self):
        return self.window.workbench

    @property
    def document(self):
        return self.session.review.document

    def start(self, folder=None, queue=QueueKind.FILE):
        """A project that was never open starts with that queue."""
        if folder and queue:
            with Project.open(folder) as project:
                if not project.setting("place"):
                    project.set_setting("place", {"queue": {"queue": Queue(queue).as_json()}})
        self.window = MainWindow()
        self.window.show()
        if folder:
            self.window.manager.open_project(folder)
            self.wait(lambda: self.bench and self.session.queue.is_settled)

    def quit(self):
        if self.window:
            self.window.close()
            self.window.deleteLater()
            self.window = None

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def wait_for_model(self, number):
        session = self.session
        self.wait(lambda: session.model and session.model.number == number and session.review.prediction)

    def wait_until_saved(self):
        self.wait(lambda: not self.session or self._is_saved(self.session))

    def _is_saved(self, session):
        return (
            not (session.writes.unfinished or session.browser.is_searching or session.imports.is_running)
            and session.queue.is_settled
            and not (self.bench and self.bench.queue._soon.isActive())  # it follows a moment after a key
        )

    def keys(self, *written):
        """Such as "Ctrl+Z". Each waits for what the last one started."""
        for each in written:
            combination = QKeySequence(each)[0]
            self.press(combination.key(), combination.keyboardModifiers())
            self.wait_until_saved()

    def hold(self, key, repeats):
        self.press(key)
        for _ in range(repeats):
            self.wait_until_saved()
            repeated = QKeyEvent(QEvent.Type.KeyPress, key, Qt.KeyboardModifier.NoModifier, "", True)
            QApplication.sendEvent(self._focused(), repeated)

    def pick(self, typed):
        """In the list that is open, or from the label finder."""
        self.type(typed)
        self.keys("Return")

    def command(self, typed):
        self.keys("Ctrl+K")
        self.pick(typed)

    def answer_question(self, key):
        box = self.dialog(QMessageBox)
        text = box.text()
        QTest.keyClick(box, key)
        self.wait(lambda: not self.open_dialogs(QMessageBox))
        self.wait_until_saved()
        return text

    def table(self, heading):
        rows = self.bench.browse.table.rows
        return [rows.data(rows.index(place, rows.headings.index(heading))) for place in range(rows.rowCount())]

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(self._focused(), key, modifier)

    def type(self, text):
        for letter in text:
            QTest.keyClicks(self._focused(), letter)

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton)

    def click_label(self, path, *, on_box):
        rows = self.bench.labels.tree
        item = rows.items_by_id[self.session.review.answer.tree.find(parse_path(path)).id]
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
        answer = self.session.review.answer
        return {answer.tree.path(label_id): answer.mark(label_id).name for label_id in answer.ticks}

    def shaded(self):
        """The shaded words, heaviest first, as the widget itself has them."""
        selections = self.bench.document.pane.extraSelections()
        return [
            each.cursor.selectedText()
            for each in selections
            if each.format.background().style() != Qt.BrushStyle.NoBrush
        ]

    def _focused(self):
        if popup := QApplication.activePopupWidget():
            return popup.focusWidget() or popup
        front = QApplication.activeModalWidget() or self.window
        if QApplication.activeWindow() is not front:
            front.activateWindow()
            self.wait(lambda: QApplication.activeWindow() is front)
        return front.focusWidget() or front


@pytest.fixture(scope="session")
def themed(qapp):
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    apply_theme(qapp)


@pytest.fixture
def offline(monkeypatch):
    def refuse(*_):
        raise EncoderUnavailable("Cannot download the encoder (no network).")

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("rubricator.core.inference.fetching.download", refuse)


@pytest.fixture
def person(qtbot, themed, no_leaked_threads):
    made = Person(qtbot)
    yield made
    made.quit()
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # or a dialog left open takes the next test's keys
