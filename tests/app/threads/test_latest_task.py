import threading
from contextlib import closing

from PySide6.QtCore import QObject

from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.core.util.errors import Cancelled
from rubricator.core.util.progress import Step


def test_only_the_latest_task_reports_and_a_cancelled_one_says_so(qapp):
    parent, latest, told, go_on = QObject(), LatestTask(), [], threading.Event()
    with closing(Worker("reader", parent)) as worker:

        def start(name):
            def work(progress):
                go_on.wait(60)
                progress(Step(name))
                return name

            latest.start(worker, work, told.append, told.append, told.append)

        for name in ("a", "ab", "abc"):
            start(name)
        go_on.set()
        worker.drain()
        assert told == [Step("abc"), "abc"] and not latest.is_running

        go_on.clear()
        start("abcd")
        latest.cancel()
        go_on.set()
        worker.drain()
        assert [type(each) for each in told[2:]] == [Cancelled]
