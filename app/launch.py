"""Starting the window."""

import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QApplication

from rubricator.app.dialogs.messages import show_error
from rubricator.app.window import MainWindow


def run(folder: Path | None) -> None:
    # Painting calls Python hundreds of times, and each call would wait 5 ms for a busy background thread.
    sys.setswitchinterval(0.0002)
    application = QApplication(["rubricator"])
    application.setApplicationName("Rubricator")
    window = MainWindow()

    def report(_kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
        show_error(window, error)

    sys.excepthook = report  # Qt would only print an exception from a slot
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)  # Python's own handlers never get a turn in Qt's loop
    window.show()
    if folder:
        window.desk.open_project(folder)
    application.exec()
