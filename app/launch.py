"""Starting the window. A desktop's launcher runs this module, since it has no terminal to show an error in."""

import gc
import logging
import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QApplication

from rubricator.app.settings.desktop_entry import DESKTOP_NAME
from rubricator.app.threads.gui_priority import switch_threads_often
from rubricator.app.window import MainWindow
from rubricator.core.formats.share_file import is_share
from rubricator.core.util.log import log_failure, start_logging


def run(folder: Path | None) -> None:
    application = QApplication(["rubricator"])
    application.setApplicationName("Rubricator")
    application.setDesktopFileName(DESKTOP_NAME)
    switch_threads_often()
    window = MainWindow()

    def report(_kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
        log_failure(logging.getLogger("rubricator.app.launch"), "The window", error)
        window.manager.fail(error)

    sys.excepthook = report  # Qt would only print an exception from a slot
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)  # Python's own handlers never get a turn in Qt's loop
    window.show()
    if folder:
        (window.manager.open_share if is_share(folder) else window.manager.open_project)(folder)
    gc.freeze()  # or each full collection would stall the window to look through every imported module
    gc.enable()
    application.exec()


if __name__ == "__main__":
    start_logging("The launcher")
    run(Path(sys.argv[1]) if sys.argv[1:] else None)
