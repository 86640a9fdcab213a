"""The public data sets, and what every benchmark does with them."""

import argparse
import gzip
import json
import math
import random
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from feedback import MULTI_LABEL

from rubricator.core.domain.labels import LabelTree, parse_path
from rubricator.core.formats.label_file import read_label_file
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.encoder_files import DEFAULT_ENCODER
from rubricator.core.inference.fetching import fetch_encoder
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.project import Project
from rubricator.core.store.database import chunks
from rubricator.core.training.job import Example, Job
from rubricator.core.training.snapshot import CORPUS_SAMPLE, CORPUS_VECTORS

SOURCES = {"nhs-themes": "trust", "airline-sentiment": "airline"}  # the key that says where a text comes from


@dataclass(frozen=True)
class DataSet:
    name: str
    tree: LabelTree
    pool: list[Example]  # what draws come from
    everything: list[Example]
    test: list[Example]
    validation: list[Example] = field(default_factory=list)
    sources: dict[int, str] = field(default_factory=dict)  # by the `id` of a training example

    @property
    def single_label(self):
        return self.name not in MULTI_LABEL

    def draw(self, size, seed):
        """A larger draw holds the smaller one with the same seed, as a person's labels would. None takes all."""
        return self.everything if size is None else random.Random(seed).sample(self.pool, len(self.pool))[:size]

    def new_project(self, folder, arguments):
        """With the same label ids, and the benchmark's cache."""
        labels = {
            self.tree.names(label.id): label.description for label in sorted(self.tree, key=lambda label: label.id)
        }
        project = Project.create(folder, single_label=self.single_label, labels=labels, encoder=arguments.encoder)
        project.cache_folder = arguments.work
        return project

    def job(self, examples, options, cache):
        """As `train` makes it in a project that holds the training file."""
        chosen = random.Random(99).sample(self.everything, min(len(self.everything), CORPUS_VECTORS))
        texts, name = [each.text for each in chosen], cache.encoder.files.name
        job = Job(
            "benchmark",
            options,
            self.single_label,
            list(self.tree),
            examples,
            texts[:CORPUS_SAMPLE],
            name,
            str(cache.work),
        )
        return replace(job, corpus_vectors=cache.vectors(texts)) if options.recipe == "quick" else job


def load(data, name, *, tuning=False):
    """With `tuning`, a third of the training rows stands in for the test rows, which are not read."""
    with tempfile.TemporaryDirectory() as scratch:
        labels = read_label_file(data / name / "labels.csv")
        with Project.create(Path(scratch) / "labels", labels=labels) as project:
            # Random uids would make every run a new job, which no checkpoint resumes.
            tree = LabelTree(replace(label, uid=str(label.id)) for label in project.tree())

    def rows_of(split):
        with gzip.open(data / name / f"{split}.jsonl.gz", "rt", encoding="utf-8") as file:
            return list(map(json.loads, file))

    def read(split):
        return [
            Example(row["text"], [tree.find(parse_path(path)).id for path in row["labels"]]) for row in rows_of(split)
        ]

    train = read("train")
    rows = rows_of("train") if name in SOURCES else ()
    sources = {id(each): row[SOURCES[name]] for each, row in zip(train, rows, strict=False)}
    validation = read("val") if (data / name / "val.jsonl.gz").exists() else []
    pool = validation if name == "aapd" else train  # AAPD's training file has other label shares than its test file
    if not tuning:
        has_test = (data / name / "test.jsonl.gz").exists()  # a screening set is read whole
        return DataSet(name, tree, pool, train, read("test") if has_test else [], validation, sources)
    pool = random.Random(7).sample(pool, len(pool))
    held_out = min(len(pool) // 3, 1000)
    return DataSet(name, tree, pool[held_out:], pool[held_out:], pool[:held_out])


def parser(description):
    made = argparse.ArgumentParser(description=description)
    made.add_argument("data", type=Path, help="the folder of data sets")
    made.add_argument("--work", type=Path, required=True, help="a folder for cached states and results")
    made.add_argument("--encoder", default=DEFAULT_ENCODER)
    return made


def add_shrink_flag(flags):
    flags.add_argument("--shrink", type=int, default=1, help="divide the fixed sizes by this, only to see that it runs")


def shrunk(count, arguments):
    return math.ceil(count / arguments.shrink)


class WorkCache(StateCache):
    """It keeps every text's states in the work folder, and their vectors in memory."""

    def __init__(self, work, encoder):
        super().__init__(work, encoder, size_limit=None)
        self.work, self._vectors = work, {}

    def vectors(self, texts):
        for some in chunks([text for text in dict.fromkeys(texts) if text not in self._vectors], 1000):
            self._vectors.update(zip(some, (each.vector for each in self.encode(some)), strict=True))
        return np.array([self._vectors[text] for text in texts])


def open_cache(arguments):
    return WorkCache(arguments.work, Encoder(fetch_encoder(arguments.encoder)))


class Results:
    """Kept in a file as they come, so that a stopped benchmark goes on where it was."""

    def __init__(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path
        lines = path.read_text().splitlines() if path.exists() else []
        self.known = {tuple(key): value for key, value in map(json.loads, lines)}

    def get(self, key, measure, *arguments):
        if key not in self.known:
            self.known[key] = measure(*arguments)
            with self._path.open("a") as file:
                file.write(json.dumps([key, self.known[key]]) + "\n")
            print(key, str(self.known[key])[:300], flush=True)
        return self.known[key]
