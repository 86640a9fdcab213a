"""What marked words gain. A simulated person gives each label the three words that best mark it in training rows."""

import re
from collections import Counter
from dataclasses import replace
from statistics import mean

from data_sets import Results, load, open_cache, parser
from scoring import score_of
from tables import print_table

from rubricator.core.analysis.function_words import is_function_word
from rubricator.core.training.job import TaughtWord
from rubricator.core.training.options import TrainOptions

WORDS_A_LABEL = 3
ROWS_READ = 2000


def chosen_words(data_set):
    """By the F1 of the rule "a text with this word has this label"."""
    read = [(set(re.findall(r"[a-z]{3,}", each.text.lower())), each.yes) for each in data_set.draw(ROWS_READ, 99)]
    everywhere, chosen = Counter(word for words, _ in read for word in words), []
    for label in data_set.tree:
        own = [words for words, labels in read if label.id in labels]
        here = Counter(word for words in own for word in words if not is_function_word(word))
        best = sorted(here, key=lambda word: (-here[word] / (everywhere[word] + len(own)), word))
        chosen += [TaughtWord(label.id, word, True) for word in best[:WORDS_A_LABEL]]
    return chosen


def measure(data_set, size, seed, words, cache):
    return score_of(
        data_set, replace(data_set.job(data_set.draw(size, seed), TrainOptions(seed=seed), cache), words=words), cache
    )


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=["r52", "ohsumed"])
    flags.add_argument("--sizes", nargs="+", type=int, default=[0, 20, 200])
    flags.add_argument("--tuning", action="store_true", help="score on held-out training rows instead of the test rows")
    arguments = flags.parse_args()
    cache, results, rows = open_cache(arguments), Results(arguments.work / "teaching.jsonl"), []
    for name in arguments.sets:
        data_set = load(arguments.data, name, tuning=arguments.tuning)
        for way, words in {"without": [], "with": chosen_words(data_set)}.items():
            scores = [
                mean(
                    results.get((name, arguments.tuning, way, size, seed), measure, data_set, size, seed, words, cache)
                    for seed in range(3 if size else 1)
                )
                for size in arguments.sizes
            ]
            rows.append([name, way, *(f"{score:.1f}" for score in scores)])
    print_table(["Set", "Words", *arguments.sizes], rows)


if __name__ == "__main__":
    main()
