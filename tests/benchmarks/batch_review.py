"""Batch review in the real window: the keys that a simulated person needs, and the model that their answers train."""

import json
import os
import shutil
import time

from data_sets import add_shrink_flag, load, open_cache, parser, shrunk
from loop import seconds_until
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scoring import predictor_in
from tables import print_table

from rubricator.app.settings.theme import apply_theme
from rubricator.app.window import MainWindow
from rubricator.core.analysis.metrics import Tally
from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files
from rubricator.core.project import Project

DOCUMENTS = 3000
READING_SECONDS = 1.0  # a document; the script waits that long only while the app is training or scoring


class Person:
    """Knows each document's label. Starts from the label names alone, and leaves retraining to the app.

    An exception whose label is the next likeliest is only marked, since it comes back under that label.
    A row that came unticked, and does not belong, is left alone.
    """

    def __init__(self, window, truth):
        self.window, self.session, self.truth = window, window.manager.session, truth
        self.keys = self.batches = self.exceptions = self.searches = 0
        self.waits, self.marked = [], set()

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.keys += 1
        QTest.keyClick((QApplication.activePopupWidget() or self.window).focusWidget(), key, modifier)

    def search(self, label_id):
        self.searches += 1
        self.press("/")
        picker = QApplication.activePopupWidget()
        letters = iter(self.session.tree[label_id].name.lower())
        while (place := self.place_in(picker, label_id)) > 2 and (letter := next(letters, None)):
            self.press(letter)
        for _ in range(place):
            self.press(Qt.Key.Key_Down)
        self.press(Qt.Key.Key_Return)
        self.activate()  # which a window manager would do

    def activate(self):
        self.window.activateWindow()
        seconds_until(self.window.isActiveWindow)

    @staticmethod
    def place_in(picker, label_id):
        return [each.value for each in picker.found.choices].index(label_id)

    def batch(self):
        batches = self.session.batches
        sheet = batches.sheet
        for row, document in enumerate(sheet.documents):
            belongs = (label_id := self.truth[document.id]) == sheet.batch.label_id
            if belongs != sheet.is_ticked(row):
                self.exceptions += 1
                self.press(chr(ord("a") + row))
                is_next = batches.alternatives[:1] == [label_id] and document.id not in self.marked
                self.marked.add(document.id)
                if belongs or is_next or label_id in document.labels:
                    continue
                if label_id in batches.alternatives:
                    self.press(str(batches.alternatives.index(label_id) + 1))
                else:
                    self.search(label_id)
        while batches.takes_keys:
            self.press(Qt.Key.Key_Return)
        self.batches += 1

    def read(self, documents):
        session, read_at = self.session, time.monotonic() + READING_SECONDS * documents
        seconds_until(
            lambda: (
                time.monotonic() > read_at
                or (not session.training.is_training and session.scoring.scored == len(self.truth))
            )
        )

    def work(self):
        batches = self.session.batches
        while True:
            self.waits.append(seconds_until(lambda: not (batches.is_busy or batches.is_stale)))
            if not batches.sheet:
                return
            self.read(len(batches.sheet.documents))
            self.batch()


def micro_f1(session, cache, examples):
    """Of a model that is retrained now."""
    number = session.model.number
    session.training.train()
    seconds_until(lambda: not session.training.is_training)
    model = max(session.project.models.all(), key=lambda each: each.number)
    assert model.number > number
    predictor, tally = predictor_in(session.project.models_folder / model.id, cache), Tally()
    found = predictor.predict([each.text for each in examples])
    for one, each in zip(found, examples, strict=True):
        tally.add(frozenset(each.yes), frozenset(one.suggestion.labels), frozenset())
    return f"{100 * tally.metrics({label.id for label in session.tree})['micro_f1']:.1f}"


def measure(arguments, cache, kind):
    data_set = load(arguments.data, "banking77", tuning=arguments.tuning)
    examples = data_set.draw(shrunk(DOCUMENTS, arguments), 0)
    folder, file = arguments.work / "batch-review", arguments.work / "batch-review.jsonl"
    shutil.rmtree(folder, ignore_errors=True)
    file.write_text("".join(json.dumps({"text": each.text}) + "\n" for each in examples), encoding="utf-8")
    labels = {data_set.tree.names(each.id): "" for each in sorted(data_set.tree, key=lambda label: label.id)}
    with Project.create(folder, single_label=kind == "one", labels=labels, encoder=arguments.encoder) as project:
        import_files(project, [Source(file)])
    window = MainWindow()
    window.show()
    window.manager.open_project(folder)
    seconds_until(lambda: window.manager.session and window.manager.session.scoring.scored == len(examples))
    person = Person(window, {number: each.yes[0] for number, each in enumerate(examples, 1)})
    person.activate()
    person.press(Qt.Key.Key_6, Qt.KeyboardModifier.ControlModifier)
    person.work()
    score = micro_f1(person.session, cache, data_set.test)
    right = sum(each.labels == {person.truth[each.id]} for each in person.session.project.documents)
    window.close()
    waits = sorted(person.waits)
    counts = [right, person.batches, person.exceptions, person.searches]
    return [kind, *counts, f"{person.keys / len(examples):.2f}", f"{waits[len(waits) // 2]:.2f}", score]


def main():
    flags = parser(__doc__)
    flags.add_argument("--kinds", nargs="*", choices=["one", "many"], default=["one", "many"])
    flags.add_argument("--tuning", action="store_true", help="score on held-out training rows instead of the test rows")
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    cache = open_cache(arguments)
    arguments.work.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["XDG_CONFIG_HOME"] = str(arguments.work.resolve())  # keeps these projects out of the recent list
    apply_theme(QApplication([]))
    header = ["Labels a document", "Confirmed with their label", "Batches", "Exceptions", "Searches", "Keys a document"]
    header += ["Median wait (s)", "Micro-F1 at the end"]
    print_table(header, [measure(arguments, cache, kind) for kind in arguments.kinds])


if __name__ == "__main__":
    main()
