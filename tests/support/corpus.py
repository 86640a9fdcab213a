"""Generated messages that the tiny encoder understands."""

import json
import random

from tiny_encoder import FILLERS, TOPICS

from rubricator.core.domain.labels import parse_path
from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files

PATHS = {
    "refund": "Billing/Refund",
    "invoice": "Billing/Invoice",
    "delay": "Shipping/Delay",
    "damage": "Shipping/Damage",
    "praise": "Praise",
}
LABELS = {parse_path(path): "" for path in PATHS.values()}


def messages(count, seed=0, labelled=True):
    chance = random.Random(seed)
    rows = []
    for number in range(count):
        topic = list(TOPICS)[number % len(TOPICS)]
        words = chance.sample(TOPICS[topic].split(), 2) + chance.sample(FILLERS[:11], chance.randint(3, 8))
        chance.shuffle(words)
        rows.append({"id": f"m{seed}-{number}", "text": " ".join(words) + "."})
        if labelled:
            rows[-1]["labels"] = [PATHS[topic]]
    return rows


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def add(project, rows, **options):
    return import_files(project, [Source(write_jsonl(project.folder.parent / "rows.jsonl", rows))], **options)


def ids_of(project, *paths):
    tree = project.tree()
    return frozenset(tree.find(parse_path(path)).id for path in paths)


def contents(project):
    """Everything that people put into a project."""
    rows = project.rows.many(project.rows.ids())
    return list(project.tree()), project.tree().replaced_by, project.labels.seeds(), list(project.documents), rows
