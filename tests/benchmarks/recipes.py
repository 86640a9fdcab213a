"""The deep and paper recipes on whole data sets. A stopped run resumes from its checkpoint."""

from dataclasses import replace

from data_sets import Results, load, open_cache, parser, print_table
from scoring import quality, trained

from rubricator.core.inference.fetching import fetch_weights
from rubricator.core.training.options import TrainOptions

RUNS = [
    *(f"{name}:paper{variant}" for name in ("mr", "r8", "r52", "ohsumed") for variant in ("", ":no-label-layer")),
    *(f"aapd:paper{variant}" for variant in ("", ":no-cnn", ":no-text-rnn", ":no-label-rnn")),
    "mr:deep",
    "ohsumed:deep",
]


def measure(arguments, run, cache):
    name, recipe, variant = [*run.split(":"), None][:3]
    data_set = load(arguments.data, name, tuning=arguments.tuning)
    options = TrainOptions(recipe=recipe, variant=variant, epochs=arguments.epochs)
    if recipe == "deep" or options.transformer_layers:
        fetch_weights(arguments.encoder)
    elif recipe == "paper" and options.head_for(data_set.single_label) == "lguided":
        options = replace(options, glove=arguments.glove)  # GLEN's paper starts from random vectors
    examples = replace(data_set, pool=data_set.everything).draw(arguments.examples, 0)
    with trained(data_set.job(examples, options, arguments.work, arguments.encoder), cache) as (predictor, seconds):
        texts = [each.text for each in data_set.test]
        steps = (predictor.predict(texts[start : start + 200]) for start in range(0, len(texts), 200))
        figures = quality(data_set, [prediction.suggestion.labels for step in steps for prediction in step])
    return figures | {"examples": len(examples), "minutes": round(seconds / 60, 1)}


def main():
    flags = parser(__doc__)
    flags.add_argument("--runs", nargs="+", default=RUNS, metavar="SET:RECIPE[:VARIANT]")
    flags.add_argument("--glove", help="word vectors for LguidedLearn")
    flags.add_argument("--examples", type=int, help="train on a random subset of this size")
    flags.add_argument("--epochs", type=int)
    flags.add_argument("--tuning", action="store_true", help="score on held-out training rows instead of the test rows")
    flags.add_argument("--results", default="recipes.jsonl", help="its name in the work folder")
    arguments = flags.parse_args()
    cache, results = open_cache(arguments), Results(arguments.work / arguments.results)
    rows = [[run, *results.get((run,), measure, arguments, run, cache).values()] for run in arguments.runs]
    print_table(["Run", "Score", "Hamming loss", "Examples", "Minutes"], rows)


if __name__ == "__main__":
    main()
