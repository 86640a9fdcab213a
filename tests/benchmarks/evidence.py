"""Whether the highlighted words are content words, and whether they are the ones that matter."""

import math
import random
from statistics import mean

from data_sets import Results, load, open_cache, parser
from scoring import trained
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from tables import print_table

from rubricator.core.training.options import HEADS, TrainOptions

EXAMPLES = 200
DOCUMENTS = 150


def without(text, words):
    for word in sorted(words, key=lambda word: -word.start):
        text = text[: word.start] + text[word.end :]
    return text


def measure(arguments, name, head, cache):
    data_set, chance = load(arguments.data, name, tuning=arguments.tuning), random.Random(0)
    texts = [each.text for each in chance.sample(data_set.test, DOCUMENTS)]
    job = data_set.job(data_set.draw(EXAMPLES, 0), TrainOptions(head), cache)
    stop_words, wins = [], []
    with trained(job, cache) as (predictor, *_):
        for text, prediction in zip(texts, predictor.predict(texts), strict=True):
            label_id = prediction.suggestion.labels[0]
            words = prediction.evidence(label_id)
            is_stop = {word: text[word.start : word.end].lower() in ENGLISH_STOP_WORDS for word in words}
            stop_words += [is_stop[word] for word in words[:5] if word.weight]
            count = math.ceil(len(words) / 10)
            others = [word for word in words[count:] if not is_stop[word]]
            if len(others) >= count:
                top, rest = predictor.predict(
                    [without(text, words[:count]), without(text, chance.sample(others, count))]
                )
                wins.append(top.suggestion.scores[label_id] < rest.suggestion.scores[label_id])
    return [round(100 * mean(stop_words), 1), round(100 * mean(wins), 1)]


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=["arxiv", "ohsumed", "r52", "banking77"])
    flags.add_argument("--tuning", action="store_true", help="use held-out training rows instead of the test rows")
    flags.add_argument("--results", default="evidence.jsonl", help="its name in the work folder")
    arguments = flags.parse_args()
    cache, results = open_cache(arguments), Results(arguments.work / arguments.results)
    rows = [
        [name, HEADS[head], *results.get((name, head), measure, arguments, name, head, cache)]
        for name in arguments.sets
        for head in HEADS
    ]
    print_table(["Set", "Model", "Stop words in the top five, %", "Deleting the top tenth costs more, %"], rows)


if __name__ == "__main__":
    main()
