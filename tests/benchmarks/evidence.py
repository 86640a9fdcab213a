"""Whether deleting the words shown for a label lowers its score, and deleting those shown against it raises it."""

import random
import time
from statistics import mean, median

import numpy as np
from data_sets import Results, load, open_cache, parser
from scoring import trained
from tables import print_table

from rubricator.core.domain.words import without_words
from rubricator.core.training.options import TrainOptions

EXAMPLES = {"quick": 200, "deep": 400, "paper": 1000}
DOCUMENTS = 500
WORDS = 3


def chosen_words(prediction, label_id, chance):
    """By each way of choosing: the words, and whether deleting them should lower the score."""
    found, attended = prediction.contributions(label_id), prediction.evidence(label_id)
    at_random = chance.sample(attended, min(WORDS, len(attended)))
    return {
        "For": (found.in_favour[:WORDS], True),
        "Most attended": ([word for word in attended[:WORDS] if word.weight], True),
        "Random": (at_random, True),
        "Against": (found.against[:WORDS], False),
        "Least attended": (attended[-WORDS:], False),
        "Random, to raise": (at_random, False),
    }


def measure(arguments, name, recipe, cache):
    data_set, chance = load(arguments.data, name, tuning=arguments.tuning), random.Random(0)
    texts = [each.text for each in chance.sample(data_set.test, min(arguments.documents, len(data_set.test)))]
    job = data_set.job(data_set.draw(EXAMPLES[recipe], 0), TrainOptions(recipe=recipe), cache)
    changes, seconds = {}, []
    with trained(job, cache) as (predictor, *_):
        uncached = predictor.view_encoder.uncached()
        for text in texts:
            (encoded,), started = uncached.encode([text], view_tokens=True), time.perf_counter()
            prediction = predictor.explain_encoded(text, "", encoded)
            scores, leaves = prediction.suggestion.scores, filter(data_set.tree.is_leaf, prediction.suggestion.scores)
            ways = chosen_words(prediction, label_id := max(leaves, key=scores.get), chance)
            seconds.append(time.perf_counter() - started)
            for way, (words, lowers) in ways.items():
                changes.setdefault(way, [])
                if words:
                    shortened = uncached.encode([without_words(text, [(word.start, word.end) for word in words])])
                    change = predictor.predict_encoded(shortened)[0].suggestion.scores[label_id] - scores[label_id]
                    changes[way].append((change < 0 if lowers else change > 0, change))
    by_way = {
        way: f"{mean(right for right, _ in each):.1%} ({100 * mean(change for _, change in each):+.1f}) of {len(each)}"
        if each
        else "–"
        for way, each in changes.items()
    }
    return by_way | {"Milliseconds": f"{1000 * median(seconds):.0f} ({1000 * np.percentile(seconds, 95):.0f})"}


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=["arxiv", "banking77", "nhs-themes"])
    flags.add_argument("--recipe", choices=list(EXAMPLES), default="quick")
    flags.add_argument("--documents", type=int, default=DOCUMENTS)
    flags.add_argument("--tuning", action="store_true", help="use held-out training rows instead of the test rows")
    flags.add_argument("--results", default="evidence.jsonl", help="its name in the work folder")
    arguments = flags.parse_args()
    cache, results = open_cache(arguments), Results(arguments.work / arguments.results)
    found = [
        results.get((name, arguments.recipe, arguments.tuning), measure, arguments, name, arguments.recipe, cache)
        for name in arguments.sets
    ]
    print_table(["Words", *arguments.sets], [[way, *(each[way] for each in found)] for way in found[0]])


if __name__ == "__main__":
    main()
