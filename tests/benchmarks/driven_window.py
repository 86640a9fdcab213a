"""The real command's window, worked by a script that times it. `scale.py` starts this, and reads its JSON lines.

A script is a generator. It yields seconds to let pass, or a condition to wait for.
"""

import gc
import json
import sys
import time
from pathlib import Path

from rubricator.app.cli import main

THINKING_SECONDS = 0.4  # between two keys: faster than anyone reads
HEARTBEAT = 10  # milliseconds


def say(name, value):
    print(json.dumps([name, value]), flush=True)


def drive(folder, shrink, steps):
    import numpy as np
    import psutil
    from PySide6.QtCore import QEvent, QObject, Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from rubricator.core.domain.filters import Filter

    class Probe(QObject):
        """Knows the longest stall, and when a widget was first painted with a condition met."""

        def __init__(self):
            super().__init__()
            self.stall, self._beat, self.painted_at, self._condition = 0, time.perf_counter(), None, None
            self._timer = QTimer(self, interval=HEARTBEAT, timerType=Qt.TimerType.PreciseTimer)
            self._timer.timeout.connect(self._tick)
            self._timer.start()

        def _tick(self):
            now = time.perf_counter()
            self.stall, self._beat = max(self.stall, now - self._beat - HEARTBEAT / 1000), now

        def take_stall(self):
            stall, self.stall = self.stall, 0
            return round(1000 * stall)

        def expect(self, widget, condition):
            self.painted_at, self._widget, self._condition = None, widget, condition
            widget.installEventFilter(self)
            return lambda: self.painted_at

        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint and self._condition and watched is self._widget and self._condition():
                self._condition = None
                QTimer.singleShot(0, lambda: setattr(self, "painted_at", time.perf_counter()))  # once the frame is done
            return False

    def label(count, name, going_on=lambda: True):
        waits = []
        while len(waits) < count / shrink and (going_on() or not waits):
            yield lambda: session.review.can_confirm
            yield THINKING_SECONDS
            before = session.review.document.id
            painted = probe.expect(
                bench.document.pane.viewport(),
                lambda: session.review.document.id != before and session.review.prediction,  # noqa: B023
            )
            started = time.perf_counter()
            QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_Return)
            yield painted
            waits.append(1000 * (probe.painted_at - started))
        say(f"{name}: keys, median, p95 (ms)", [len(waits), *np.percentile(waits, (50, 95)).round().tolist()])
        say(f"{name}: longest stall (ms)", probe.take_stall())

    def keys():
        yield from label(60, "while encoding")

    def resting():
        session.scoring.pause(True)
        yield from label(30, "with the backlog paused")
        session.scoring.pause(False)

    def training():
        def keep_training():
            session.training.train()
            return True

        yield from label(60, "while training", keep_training)
        yield lambda: not session.training.is_training

    def importing(path):
        from rubricator.core.formats.source import Source

        before = session.state.counts.documents
        session.imports.take(Source(Path(path)), lambda _: None)
        yield lambda: session.state.counts.documents > before
        probe.take_stall()
        yield from label(60, "while importing", lambda: session.imports.is_running)
        yield lambda: not session.imports.is_running

    def browsing():
        browser, table = session.browser, bench.browse.table
        session.browse(Filter())
        yield lambda: not browser.is_searching
        leaf = next(label.id for label in session.tree if session.tree.is_leaf(label.id))
        for name, wanted in {
            "search, a very common word": Filter(search="the"),
            "search, a common word": Filter(search="network"),
            "search, a rare word": Filter(search="zebrafish"),
            "search, a phrase": Filter(search='"monte carlo"'),
            "search, a common and a rare word": Filter(search="the zebrafish"),
            "filter, not reviewed": Filter(show="unseen"),
            "filter, reviewed": Filter(show="reviewed"),
            "filter, a suggestion": Filter(suggested=leaf),
            "filter, a common value": Filter(column="year", value="2004", whole_value=True),
            "filter, a rare value": Filter(column="source", value="feed 4242"),
            "sort, text": Filter(order="text"),
            "sort, a column": Filter(order="column", order_column="year", descending=True),
            "sort, confidence": Filter(order="confidence"),
            "sort, labels": Filter(order="labels"),
            "search and sort": Filter(search="graph", order="column", order_column="source"),
            "all again": Filter(),
        }.items():
            yield 0.3
            old = browser.ids
            painted = probe.expect(table.viewport(), lambda: browser.ids is not old or not browser.is_searching)  # noqa: B023
            started = time.perf_counter()
            browser.use(wanted)
            yield painted
            yield lambda: not browser.is_searching
            whole = time.perf_counter() - started
            say(
                f"{name}: first rows, all (ms), rows",
                [round(1000 * (probe.painted_at - started)), round(1000 * whole), len(browser.ids)],
            )
        yield 0.3
        painted, started = probe.expect(table.viewport(), lambda: True), time.perf_counter()
        table.verticalScrollBar().setValue(len(browser.ids) * 7 // 10)
        yield painted
        say("jump (ms)", round(1000 * (probe.painted_at - started)))
        say("browsing: longest stall (ms)", probe.take_stall())
        window.named_actions["page_review"].trigger()

    def retraining():
        training, seconds = session.training, []
        for _ in range(4):  # the first may encode
            yield lambda: training.can_train
            number, started = session.model.number, time.perf_counter()
            bench.header.retrain.click()
            yield lambda: session.model.number > number and session.review.prediction  # noqa: B023
            seconds.append(round(time.perf_counter() - started, 1))
        say(f"retrain on {session.model.examples} (s)", seconds[1:])
        say("retraining: longest stall (ms)", probe.take_stall())

    def rescoring():
        training, total = session.training, session.state.counts.documents
        yield lambda: session.scoring.scored == total and training.can_train
        number = session.model.number
        training.train()
        yield lambda: session.model.number > number
        started = time.perf_counter()
        yield lambda: session.scoring.scored == total
        say("rescoring (documents a second)", round(total / (time.perf_counter() - started)))

    def endurance(count):
        """Every tenth answer is a correction."""
        me = psutil.Process()
        session.training.retrain_after(10)
        for number in range(1, int(count) + 1):
            yield lambda: session.review.can_confirm and not session.queue.is_advancing
            if not number % 10:
                QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_2)
            QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_Return)
            yield 0.05
            if not number % 500 or number == int(count):
                on_disk = {
                    part.name: sum(file.stat().st_size for file in (part, *part.rglob("*")) if file.is_file()) // 10**6
                    for part in folder.iterdir()
                }
                trainer = sum(child.memory_info().rss for child in me.children()) // 10**6
                say(
                    f"after {number}",
                    {
                        "window MB": me.memory_info().rss // 10**6,
                        "trainer MB": trainer,
                        "threads": me.num_threads(),
                        "models": session.model.number,
                        "disk MB": on_disk,
                    },
                )

    def script():
        nonlocal window, session, bench
        (window,) = (each for each in QApplication.topLevelWidgets() if hasattr(each, "manager"))
        yield lambda: window.workbench
        session, bench = window.manager.session, window.workbench
        painted = probe.expect(bench.document.pane.viewport(), lambda: session.review.document)
        bench.document.pane.viewport().update()
        yield painted
        say("usable at", time.time() - (time.perf_counter() - probe.painted_at))
        probe.take_stall()
        yield lambda: session.review.prediction
        say("highlights at", time.time())
        window.activateWindow()  # Xvfb has no window manager, and keys do nothing in an inactive window
        yield lambda: window.isActiveWindow() and not session.training.is_training
        say("loading the model: longest stall (ms)", probe.take_stall())
        named = {
            each.__name__: each
            for each in (keys, resting, training, importing, browsing, retraining, rescoring, endurance)
        }
        for name, *arguments in (step.split("=") for step in steps):
            yield from named[name](*arguments)
        say("peak memory (MB)", peak_memory() // 10**6)
        say("torch imported", "torch" in sys.modules)
        window.close()

    def go_on(condition=lambda: True):
        if not condition():
            QTimer.singleShot(5, lambda: go_on(condition))
        elif callable(wanted := next(running, None)):
            go_on(wanted)
        elif wanted:
            QTimer.singleShot(round(1000 * wanted), go_on)

    window = session = bench = None
    probe, running = Probe(), script()
    QTimer.singleShot(0, go_on)


def peak_memory():
    """Of this process alone; `ru_maxrss` would take over its parent's."""
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024


if __name__ == "__main__":
    gc.disable()  # as the command does while it loads these modules
    from rubricator.app import launch

    watch = launch.switch_threads_often
    launch.switch_threads_often = lambda: (watch(), drive(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]))
    main([sys.argv[1]])
