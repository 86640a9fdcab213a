"""Topic discovery: agreement with the true classes, the names, labels made from topics, new subjects, and speed."""

import json
import random
import shutil
import subprocess
import sys
import time
from collections import Counter

from data_sets import add_shrink_flag, load, open_cache, parser, shrunk
from driven_window import peak_memory
from scoring import predictor_in
from sklearn.metrics import normalized_mutual_info_score
from tables import print_table

from rubricator.core.discovery.scopes import unplaced
from rubricator.core.discovery.topic_draft import Scope
from rubricator.core.discovery.topic_finder import SAMPLE, TopicFinder
from rubricator.core.formats.source import Source
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.fetching import fetch_encoder
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.io.importing import import_files
from rubricator.core.project import Project
from rubricator.core.scoring.embedder import Embedder
from rubricator.core.training.retrain import retrain
from rubricator.core.util.progress import silent

DOCUMENTS = {"banking77": 6000, "clinc150": 6000}
OTHER_SETS_DOCUMENTS = 3000
LABELLED = 600


def new_project(arguments, name, rows, *, single_label=True):
    """With no labels, and the benchmark's cache."""
    folder, file = arguments.work / f"discovery-{name}", arguments.work / "discovery.jsonl"
    shutil.rmtree(folder, ignore_errors=True)
    project = Project.create(folder, single_label=single_label, encoder=arguments.encoder)
    project.cache_folder = arguments.work
    with file.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(row) + "\n" for row in rows)
    import_files(project, [Source(file)])
    return project


def measure_topics(arguments, name, cache, trainer):
    """A document with several classes counts for its first, and one with two topics for its main one."""
    data_set = load(arguments.data, name, tuning=arguments.tuning)
    examples = data_set.draw(DOCUMENTS.get(name, OTHER_SETS_DOCUMENTS), 0)
    classes = {number: each.yes[0] for number, each in enumerate(examples, 1)}
    rows = ({"text": each.text} for each in examples)
    with new_project(arguments, name, rows, single_label=not arguments.multi_label) as project:
        draft = TopicFinder(project, Embedder(project, cache.encoder)).propose(Scope(), len(set(classes.values())))
        pairs = [(classes[each], topic.name) for topic in draft.topics for each in topic.main_ids]
        main = [Counter(map(classes.get, topic.document_ids)).most_common(1)[0][0] for topic in draft.topics]
        print(f"\n{name}")
        for topic, label_id in zip(draft.topics, main, strict=True):
            print(f"{len(topic.document_ids):>6}  {topic.group} / {topic.name}  [{data_set.tree.path(label_id)}]")
        meaning = dict(
            zip(project.labels.add_from_topics(draft.as_labels(draft.topics, project.tree())), main, strict=True)
        )
        model = retrain(project, trainer)
        assert not (model.examples or project.documents.counts().reviewed)
        predictor = predictor_in(project.models_folder / model.id, cache)
        test = data_set.test if name in DOCUMENTS else random.Random(0).sample(data_set.test, 400)
        found = predictor.predict([each.text for each in test])
    right = [meaning[one.suggestion.labels[0]] in each.yes for one, each in zip(found, test, strict=True)]
    agreement = normalized_mutual_info_score(*zip(*pairs, strict=True))
    return [name, len(examples), len(draft.topics), f"{100 * agreement:.1f}", f"{100 * sum(right) / len(right):.1f}"]


def print_names(arguments, name, cache):
    """Of the usual number of topics in all the training rows, each with its commonest class."""
    data_set = load(arguments.data, name)
    examples = data_set.draw(len(data_set.pool), 0)
    rows = ({"text": each.text} for each in examples)
    with new_project(arguments, name, rows, single_label=not arguments.multi_label) as project:
        draft = TopicFinder(project, Embedder(project, cache.encoder)).propose(Scope())
    table = []
    for topic in draft.topics:
        classes = Counter(data_set.tree.path(one) for each in topic.document_ids for one in examples[each - 1].yes)
        commonest, held = classes.most_common(1)[0] if classes else ("", 0)
        table.append([topic.group, topic.name, len(topic.document_ids), len(topic.second_ids), commonest, held])
    print_table(["Group", "Topic", "Documents", "As their second", "Commonest class", "With that class"], table)


def measure_new_subjects(arguments, name, cache):
    """Every tenth class is never labelled."""
    data_set = load(arguments.data, name, tuning=arguments.tuning)
    examples = data_set.draw(DOCUMENTS[name], 0)
    new = set(sorted({each.yes[0] for each in examples})[::10])
    rows = [
        {
            "text": each.text,
            "labels": [] if each.yes[0] in new or number >= shrunk(LABELLED, arguments) else [str(each.yes[0])],
        }
        for number, each in enumerate(examples)
    ]
    with new_project(arguments, name, rows) as project:
        found = set(unplaced(project, Embedder(project, cache.encoder), project.documents.ids(), silent))
    truly = {number for number, each in enumerate(examples, 1) if each.yes[0] in new}
    hits = len(found & truly)
    return [name, f"{len(truly) / len(rows):.0%}", f"{hits / max(1, len(found)):.0%}", f"{hits / len(truly):.0%}"]


def time_topics(folder):
    """In a process of its own, for its memory. The first run includes importing scikit-learn."""
    with Project.open(folder) as project:
        embedder, seconds = Embedder(project, Encoder(fetch_encoder(project.encoder))), []
        first, second = TopicFinder(project, embedder), TopicFinder(project, embedder)
        for finder, count in ((first, None), (second, None), (second, 30)):
            started = time.perf_counter()
            finder.propose(Scope(), count)
            seconds.append(f"{time.perf_counter() - started:.1f}")
    print(json.dumps([*seconds, peak_memory() // 10**6]))


def measure_speed(arguments, count, cache):
    """Each document joins two Banking77 messages."""
    texts = [each.text for each in load(arguments.data, "banking77").pool]
    rows = ({"text": f"{texts[n % len(texts)]} {texts[(n // len(texts) + 7 * n) % len(texts)]}"} for n in range(count))
    with new_project(arguments, "speed", rows, single_label=not arguments.multi_label) as project:
        Embedder(project, cache.encoder).vectors(project.documents.sample(SAMPLE))
    line = [sys.executable, "-c", "import sys, discovery; discovery.time_topics(sys.argv[1])", project.folder.resolve()]
    return [count, *json.loads(subprocess.check_output(line, cwd=sys.path[0]))]


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="*", default=["banking77", "clinc150", "20ng", "arxiv"])
    flags.add_argument("--sizes", type=int, nargs="*", default=[10_000, 1_000_000])
    flags.add_argument("--tuning", action="store_true", help="score on held-out training rows instead of the test rows")
    flags.add_argument("--multi-label", action="store_true", help="use projects in which comments are cut into clauses")
    flags.add_argument("--names", metavar="SET", help="only print the topics of that set's training rows")
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    cache = open_cache(arguments)
    arguments.work.mkdir(parents=True, exist_ok=True)
    if arguments.names:
        print_names(arguments, arguments.names, cache)
        return
    with TrainerProcess() as trainer:
        rows = [measure_topics(arguments, name, cache, trainer) for name in arguments.sets]
    print_table(["Set", "Documents", "Topics", "NMI", "Other documents given their class's topic"], rows)
    rows = [measure_new_subjects(arguments, name, cache) for name in arguments.sets if name in DOCUMENTS]
    print_table(["Set", "New among all", "New among the unplaced", "Of the new, found"], rows)
    rows = [measure_speed(arguments, count, cache) for count in arguments.sizes]
    print_table(["Documents", "First time (s)", "Again (s)", "Another number of topics (s)", "Peak memory (MB)"], rows)


if __name__ == "__main__":
    main()
