"""The labelling loop on arXiv abstracts: quality at 0 and 200 examples, and waiting times in the real window."""

import argparse
import gzip
import json
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from rubricator.app.settings.theme import apply_theme
from rubricator.app.window import MainWindow
from rubricator.core.domain.labels import parse_path
from rubricator.core.formats.label_file import read_label_file
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.inference.encoder_files import DEFAULT_ENCODER
from rubricator.core.inference.predicting import evaluate_file, load_predictor, numbered_records, predict_records
from rubricator.core.io.importing import import_files
from rubricator.core.project import Project

EXAMPLES = 200


def seconds_until(condition):
    started, loop, timer = time.monotonic(), QEventLoop(), QTimer(interval=10)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    return time.monotonic() - started


def read_labels(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line)["labels"] for line in file]


def one_run(folder, scratch, seed, encoder):
    train, test = folder / "train.jsonl.gz", folder / "test.jsonl.gz"
    with Project.create(scratch / "project", labels=read_label_file(folder / "labels.csv"), encoder=encoder) as project:
        import_files(project, [Source(train, ReadOptions(label_columns=()))])
    window = MainWindow()
    window.show()
    window.manager.open_project(project.folder)
    figures = {
        "open to first suggestion, s": seconds_until(
            lambda: window.manager.session and window.manager.session.review.prediction
        )
    }
    session = window.manager.session
    project, tree = session.project, session.tree

    def retrain():
        number = session.model.number
        window.workbench.header.retrain.click()
        return seconds_until(lambda: session.model.number > number and session.review.prediction)

    from_names = project.models_folder / session.model.id
    answers = read_labels(train)
    for place in random.Random(seed).sample(range(len(answers)), EXAMPLES):
        project.review(place + 1, frozenset(tree.find(parse_path(path)).id for path in answers[place]))
    retrain()  # encodes the examples, which a person would have had on screen
    figures["click to new suggestion, s"] = retrain()
    from_examples = project.models_folder / session.model.id
    window.close()

    lines = predict_records(load_predictor(from_names), numbered_records(Source(test), print))
    right = [
        max(line["scores"], key=line["scores"].get) in given
        for line, given in zip(lines, read_labels(test), strict=True)
    ]
    figures["no examples, top leaf right"] = statistics.mean(right)
    figures[f"{EXAMPLES} examples, micro-F1"] = evaluate_file(load_predictor(from_examples), Source(test))["micro_f1"]
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    arguments = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    apply_theme(QApplication([]))
    runs = []
    for seed in range(3):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_CONFIG_HOME"] = scratch  # keeps these projects out of the recent list
            runs.append(one_run(arguments.data / "arxiv", Path(scratch), seed, arguments.encoder))
    for name in runs[0]:
        print(f"{name}: {', '.join(f'{run[name]:.3f}' for run in runs)}")


if __name__ == "__main__":
    main()
