"""Small projects through the public API with no option set, so that any release can run it on the same draws."""

import argparse
import gzip
import json
import random
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

from tables import print_table

from rubricator.core import api

TONE = ("airline-sentiment", "nhs-sentiment", "emotion", "trec")
THEMES = ("nhs-themes", "restaurant-reviews")
GERMAN = ("restaurants-de", "gnad")
MULTI_LABEL = ("arxiv", "aapd", "nhs-themes", "restaurants", "restaurant-reviews", "restaurants-de")


def rows_of(arguments, name, split):
    with gzip.open(arguments.data / name / f"{split}.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = list(map(json.loads, file))
    rows = rows if arguments.repeats else list({row["text"].strip().casefold(): row for row in rows}.values())
    return random.Random(7).sample(rows, len(rows))


def drawn(arguments, name, seed):
    """The project's rows, and those that it is scored on."""
    train = rows_of(arguments, name, "val" if name == "aapd" else "train")
    if arguments.tuning:
        test, train = train[: (held_out := min(arguments.scored, len(train) // 3))], train[held_out:]
    else:
        seen = set() if arguments.repeats else {row["text"].strip().casefold() for row in train}
        test = [row for row in rows_of(arguments, name, "test") if row["text"].strip().casefold() not in seen]
    return random.Random(seed).sample(train, min(len(train), arguments.documents)), test[: arguments.scored]


def write_rows(path, rows, arguments):
    lines = ({"text": row["text"], "meta": {key: row[key] for key in arguments.context}} for row in rows)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return api.Source(path)


def micro_f1(project, scratch, test, arguments):
    """Which is the accuracy, where a document has one label."""
    from rubricator.core.inference import predicting

    predictor = predicting.load_predictor(project.models_folder / project.models.active().id)
    predictor = predictor.cached_in(arguments.work, project.cache_limit)
    records = write_rows(scratch / "test.jsonl", test, arguments).records()
    pairs = [
        ({api.parse_path(path) for path in row["labels"]}, {api.parse_path(path) for path in line["labels"]})
        for row, line in zip(test, predicting.predict_records(predictor, records), strict=True)
    ]
    return 200 * sum(len(true & said) for true, said in pairs) / sum(len(true) + len(said) for true, said in pairs)


def run_draw(arguments, name, seed, trainer):
    """For each number of answers, the score, and the seconds that a retrain takes once the texts are encoded."""
    rows, test = drawn(arguments, name, seed)
    options = {"labels": api.read_label_file(arguments.data / name / "labels.csv")}
    options |= {"single_label": name not in MULTI_LABEL} | ({"encoder": arguments.encoder} if arguments.encoder else {})
    with tempfile.TemporaryDirectory() as scratch, api.Project.create(Path(scratch, "project"), **options) as project:
        project.cache_folder = arguments.work
        project.set_setting("cache_limit", 10**11)
        api.import_files(project, [write_rows(Path(scratch, "rows.jsonl"), rows, arguments)])
        if arguments.context:
            project.context_columns = arguments.context
        ids, tree, answered = [document.id for document in project.documents], project.tree(), 0
        for size in arguments.sizes:
            for document_id, row in list(zip(ids, rows, strict=True))[answered:size]:
                project.review(document_id, frozenset(tree.find(api.parse_path(path)).id for path in row["labels"]))
            answered = size
            for _ in range(1 + arguments.timed):
                started = time.monotonic()
                model = api.retrain(project, trainer, api.TrainOptions(seed=seed))
            seconds = time.monotonic() - started
            manifest = json.loads((project.models_folder / model.id / "manifest.json").read_bytes())
            read_with = [manifest["encoder"].split("/")[-1], *(view["kind"] for view in manifest.get("views", ()))]
            yield size, round(micro_f1(project, Path(scratch), test, arguments), 2), round(seconds, 1), read_with


def main():
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("data", type=Path, help="the folder of data sets")
    flags.add_argument("--work", type=Path, required=True, help="a folder for cached states and results")
    flags.add_argument("--results", default="feedback.jsonl", help="its name in the work folder")
    flags.add_argument("--sets", nargs="+", default=[*TONE, *THEMES, *GERMAN])
    flags.add_argument("--sizes", nargs="+", type=int, default=[0, 50, 200])
    flags.add_argument("--draws", type=int, default=4)
    flags.add_argument("--documents", type=int, default=500, help="in the project")
    flags.add_argument("--scored", type=int, default=500)
    flags.add_argument("--encoder", help="chosen by hand")
    flags.add_argument("--context", nargs="+", default=[], help="keys of the rows that are picked as context")
    flags.add_argument("--repeats", action="store_true", help="keep repeated texts")
    flags.add_argument("--timed", action="store_true", help="train twice, and time the second run")
    flags.add_argument("--tuning", action="store_true", help="score on held-out training rows instead of the test rows")
    arguments = flags.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    (path := arguments.work / arguments.results).touch()
    known = {(name, seed): cells for name, seed, cells in map(json.loads, path.read_text().splitlines())}
    scores = defaultdict(list)
    with api.TrainerProcess() as trainer:
        for seed, name in ((seed, name) for seed in range(arguments.draws) for name in arguments.sets):
            if (name, seed) not in known:
                known[name, seed] = list(run_draw(arguments, name, seed, trainer))
                with path.open("a") as file:
                    print(line := json.dumps([name, seed, known[name, seed]]), file=file)
                print(line, flush=True)
            for size, score, *_ in known[name, seed]:
                scores[name, size].append(score)
    rows = [[name, *(f"{mean(scores[name, size]):.1f}" for size in arguments.sizes)] for name in arguments.sets]
    print_table(["Set", *map(str, arguments.sizes)], rows)


if __name__ == "__main__":
    main()
