"""The deep and paper recipes on whole data sets. A stopped run resumes from its checkpoint."""

from dataclasses import replace

from data_sets import Results, load, open_cache, parser
from scoring import held_out_quality, quality, trained
from tables import print_table

from rubricator.core.inference.fetching import fetch_weights
from rubricator.core.training.options import TrainOptions

RUNS = [
    *(f"{name}:paper{end}" for name in ("mr", "r8", "r52", "ohsumed", "20ng") for end in ("", ":no-label-layer")),
    "aapd:paper",
    "mr:deep",
    "ohsumed:deep",
]
SETTINGS = {
    "raw": {},
    "raw-frozen": {"freeze_vectors": True, "dropout": 0.4},
    "clean": {"clean": True},
    "clean-frozen": {"clean": True, "freeze_vectors": True, "dropout": 0.4},
}


def measure(arguments, run, setting, cache):
    name, recipe, variant = [*run.split(":"), None][:3]
    data_set = load(arguments.data, name, tuning=arguments.tuning)
    options = TrainOptions(recipe=recipe, variant=variant, epochs=arguments.epochs)
    if setting:
        options = replace(options, glove=arguments.glove, **SETTINGS[setting])
    else:
        fetch_weights(arguments.encoder)
    examples = replace(data_set, pool=data_set.everything).draw(arguments.examples, 0)
    job, texts = (
        data_set.job(examples, options, cache),
        [each.text for each in data_set.test],
    )
    if setting:  # as in a project that holds the test documents, with no labels
        job = replace(job, corpus=[each.text for each in data_set.everything] + texts)
    with trained(job, cache) as model:
        steps = (model.predictor.predict(texts[start : start + 200]) for start in range(0, len(texts), 200))
        figures = quality(data_set, [prediction.suggestion.labels for step in steps for prediction in step])
        held_out = held_out_quality(data_set, job, model.folder)
    return figures | {"held out": held_out, "examples": len(examples), "minutes": round(model.seconds / 60, 1)}


def main():
    flags = parser(__doc__)
    flags.add_argument("--runs", nargs="+", default=RUNS, metavar="SET:RECIPE[:VARIANT]")
    flags.add_argument("--glove", help="word vectors for the paper recipe")
    flags.add_argument("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS), help="held-out rows pick one")
    flags.add_argument("--examples", type=int, help="train on a random subset of this size")
    flags.add_argument("--epochs", type=int)
    flags.add_argument("--tuning", action="store_true", help="score on held-out training rows instead of the test rows")
    flags.add_argument("--results", default="recipes.jsonl", help="its name in the work folder")
    arguments = flags.parse_args()
    cache, results, rows = open_cache(arguments), Results(arguments.work / arguments.results), []
    for run in arguments.runs:
        settings = arguments.settings if ":paper" in run and "transformer" not in run else [""]
        tried = {each: results.get((run, each), measure, arguments, run, each, cache) for each in settings}
        chosen = max(tried, key=lambda each: tried[each]["held out"])
        rows.append([run, chosen, *tried[chosen].values()])
    print_table(["Run", "Setting", "Score", "Hamming loss", "Held out", "Examples", "Minutes"], rows)


if __name__ == "__main__":
    main()
