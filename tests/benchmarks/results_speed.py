"""How soon the Results page of a large project is filled, and the longest that the window stalls meanwhile."""

import json
import os
import random
import time
from datetime import datetime, timedelta
from itertools import pairwise

from data_sets import load, open_cache, parser
from loop import seconds_until
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from tables import print_table

from rubricator.app.session.navigation import Page
from rubricator.app.settings.theme import apply_theme
from rubricator.app.window import MainWindow
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.estimation.unlabelled_sample import sample_unlabelled
from rubricator.core.formats.source import Source
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.io.importing import import_files
from rubricator.core.project import is_project
from rubricator.core.scoring.scorer import scoring_here
from rubricator.core.store.maintenance import keep_up
from rubricator.core.training.retrain import retrain

ANSWERS = 600
BREAKDOWNS = {
    "Label alone": Breakdown(),
    "A column": Breakdown("channel"),
    "Month": Breakdown("opened", "month"),
    "Day": Breakdown("opened", "day"),
    "Import": Breakdown(by_import=True),
}


def build(arguments, folder):
    """Each document joins two Banking77 messages, and has the first one's label, from a person or the machine."""
    data_set, chance = load(arguments.data, "banking77"), random.Random(0)
    firsts, file = chance.choices(data_set.pool, k=arguments.size), arguments.work / "results.jsonl"
    with file.open("w", encoding="utf-8") as out:
        for number, first in enumerate(firsts):
            row = {
                "text": f"{first.text} {chance.choice(data_set.pool).text}",
                "opened": str(datetime(2025, 1, 1) + timedelta(seconds=chance.randrange(2 * 365 * 86400))),
                "channel": chance.choice(["chat", "e-mail", "phone"]),
                "labels": [data_set.tree.path(first.yes[0])] * (number < min(ANSWERS, arguments.size // 2)),
            }
            print(json.dumps(row), file=out)
    with data_set.new_project(folder, arguments) as project, TrainerProcess() as trainer:
        import_files(project, [Source(file)])
        keep_up(project.database)
        retrain(project, trainer)
        project.bulk.replace_machine_labels(dict(enumerate((each.yes for each in firsts), 1)), "")
        while not sample_unlabelled(project, scoring_here(project)).is_complete:
            pass


def main():
    flags = parser(__doc__)
    flags.add_argument("--size", type=int, default=1_000_000)
    arguments = flags.parse_args()
    open_cache(arguments)
    arguments.work.mkdir(parents=True, exist_ok=True)
    if not is_project(folder := arguments.work / f"results-{arguments.size}"):
        build(arguments, folder)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["XDG_CONFIG_HOME"] = str(arguments.work.resolve())  # keeps this project out of the recent list
    apply_theme(QApplication([]))
    window, ticks, rows = MainWindow(), [], []
    window.show()
    window.manager.open_project(folder)
    seconds_until(lambda: window.manager.session and window.manager.session.finish.line)
    session, timer = window.manager.session, QTimer(interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    for name, breakdown in [("Opening the page", Breakdown()), *BREAKDOWNS.items()]:
        ticks[:] = [started := time.perf_counter()]
        session.results.choose(breakdown)
        session.navigation.show(Page.RESULTS)
        seconds_until(lambda: session.results.found)
        window.repaint()
        ticks.append(time.perf_counter())
        rows.append([name, f"{ticks[-1] - started:.1f}", f"{1000 * max(b - a for a, b in pairwise(ticks)):.0f}"])
        seconds_until(lambda: not (session.results.is_stale or session.results._counting.is_running))
    session.navigation.show(Page.REVIEW)
    window.close()
    print_table(["Counted by", "Seconds", "Longest stall (ms)"], rows)


if __name__ == "__main__":
    main()
