"""What the quick recipe gains by each departure from the papers: 200 examples, scored on held-out training rows."""

from contextlib import ExitStack
from statistics import mean
from unittest.mock import patch

from data_sets import Results, load, open_cache, parser, print_table
from scoring import quality, suggestions_for, trained

from rubricator.core.training.options import TrainOptions

EXAMPLES = 200
UNDONE = {
    "nothing": {},
    "the names": {"head_init._NAME_SCALE": 1e-3},
    "the TF-IDF term": {"head_init._TOKEN_SPREAD": (0.0, 0.0)},
    "the mean vector's term": {"glen.ATTENTION_SHARE": 0.999, "lguided.ATTENTION_SHARE": 0.999},
    "the shrinking in short texts": {"layers.SHORT_TEXT": 0.0},
    "the temperature": {"layers.TEMPERATURE": 1.0},
}


def measure(arguments, data_set, settings, seed, cache):
    job = data_set.job(data_set.draw(EXAMPLES, seed), TrainOptions(seed=seed), arguments.work, arguments.encoder)
    with ExitStack() as patches:
        for name, value in settings.items():
            patches.enter_context(patch(f"rubricator.trainer.{name}", value))
        predictor = patches.enter_context(trained(job, cache)).predictor
        suggestions = suggestions_for(predictor, cache.encode([each.text for each in data_set.test]))
    return quality(data_set, [each.labels for each in suggestions])["score"]


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=["arxiv", "banking77"])
    arguments = flags.parse_args()
    cache, results = open_cache(arguments), Results(arguments.work / "departures.jsonl")
    data_sets = [load(arguments.data, name, tuning=True) for name in arguments.sets]

    def score(data_set, name):
        runs = (
            results.get((data_set.name, name, seed), measure, arguments, data_set, UNDONE[name], seed, cache)
            for seed in range(2)
        )
        return f"{mean(runs):.1f}"

    print_table(["Without", *arguments.sets], [[name, *(score(each, name) for each in data_sets)] for name in UNDONE])


if __name__ == "__main__":
    main()
