"""Learning on from a base model, beside that model and beside a model trained from scratch on the new answers."""

import random
from collections import Counter
from dataclasses import replace
from statistics import mean

from data_sets import Results, load, open_cache, parser
from scoring import quality, suggestions_for, trained
from tables import print_table

from rubricator.core.domain.labels import LabelTree
from rubricator.core.training.base_model import described_base
from rubricator.core.training.options import TrainOptions

_CORPUS = 600  # documents in each of the two projects, beside the answered ones
_TEST = 1000


def measure_set(arguments, name, cache, results):
    data_set = load(arguments.data, name, tuning=arguments.tuning)
    data_set = replace(data_set, test=random.Random(0).sample(data_set.test, min(_TEST, len(data_set.test))))
    drawn = data_set.draw(arguments.base + _CORPUS, 0)
    earlier, later = drawn[: arguments.base], drawn[arguments.base :]
    first = data_set
    if arguments.new_labels:  # the base model never saw those labels, or their documents
        ranked = [label_id for label_id, _ in Counter(each for one in earlier for each in one.yes).most_common()]
        new = set(ranked[2::5])
        first = replace(data_set, tree=LabelTree(label for label in data_set.tree if label.id not in new))
        earlier = [each for each in earlier if new.isdisjoint(each.yes)]

    def score(model):
        suggestions = suggestions_for(model.predictor, data_set.test)
        return quality(data_set, [each.labels for each in suggestions])["score"]

    with trained(replace(first, everything=earlier).job(earlier, TrainOptions(), cache), cache) as exported:
        results.get((name, "base model", 0, 0), score, exported)
        base = described_base(exported.folder, data_set.tree)

        def retrained(size, seed, base):
            answers = random.Random(seed).sample(later, len(later))[:size]
            job = replace(data_set, everything=later).job(answers, TrainOptions(seed=seed), cache)
            with trained(replace(job, base=base), cache) as model:
                return score(model)

        for size in arguments.sizes:
            for seed in range(arguments.seeds if size else 1):
                results.get((name, "learning on", size, seed), retrained, size, seed, base)
                results.get((name, "from scratch", size, seed), retrained, size, seed, None)


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=["banking77", "arxiv"])
    flags.add_argument("--base", type=int, default=600, help="the base model's examples")
    flags.add_argument("--sizes", nargs="+", type=int, default=[0, 3, 20, 200], help="new answers")
    flags.add_argument("--seeds", type=int, default=3)
    flags.add_argument("--new-labels", action="store_true", help="the base model lacks a fifth of the labels")
    flags.add_argument("--tuning", action="store_true", help="score on held-out training rows instead of the test rows")
    arguments = flags.parse_args()
    kind = f"{arguments.base}{'-new-labels' * arguments.new_labels}{'-tuning' * arguments.tuning}"
    cache, results = open_cache(arguments), Results(arguments.work / f"base-model-{kind}.jsonl")
    for name in arguments.sets:
        measure_set(arguments, name, cache, results)

    def cell(*wanted):
        values = [value for key, value in results.known.items() if key[:3] == wanted]
        return f"{mean(values):.1f} (least {min(values):.1f})" if values else ""

    rows = [
        [name, who, *(cell(name, who, size) for size in arguments.sizes)]
        for name in arguments.sets
        for who in ("base model", "learning on", "from scratch")
    ]
    print_table(["Set", "Model", *map(str, arguments.sizes)], rows)


if __name__ == "__main__":
    main()
