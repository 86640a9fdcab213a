"""The quick recipe with one part switched off at a time."""

from contextlib import ExitStack
from dataclasses import replace
from statistics import mean
from unittest.mock import patch

import torch
from data_sets import Results, load, open_cache, parser
from scoring import score_of
from tables import print_table

from rubricator.core.training.options import HEADS, TrainOptions
from rubricator.trainer.blending import _PRIOR_WEIGHTS
from rubricator.trainer.glen import Glen
from rubricator.trainer.smoothing import smooth_corpus

LONG_TEXTS = ["arxiv", "aapd", "ohsumed", "r52", "r8", "20ng"]


def unsmoothed(vectors, width, _labels):
    return smooth_corpus(torch.frombuffer(bytearray(vectors), dtype=torch.float32).reshape(-1, width), labels=10**6)


def silenced(forward):
    def without_a_score(head, text):
        logits, attention = forward(head, text)
        return 0 * logits, attention

    return without_a_score


NO_ATTENTION = {
    "quick.fit_attention": lambda *_: None,
    "glen.Glen.forward": silenced(Glen.forward),
    "clause_attention.CLAUSE_SHARE": 0.0,
    "blending._PRIOR_ATTENTION": 0.0,
    "blending.LEAST_ATTENTION": 0.0,
}
ONE_FIT = {"blending._PRIOR_WEIGHTS": dict.fromkeys(_PRIOR_WEIGHTS, (0, 0, 0, 0))}
# By name, the head and what is patched in the trainer.
WAYS = {
    **{head: (head, {}) for head in HEADS},
    "linear": ("glen", NO_ATTENTION),
    "one-linear-fit": ("glen", NO_ATTENTION | ONE_FIT),
    "glen-no-category-extractors": ("glen", {"glen.LOCAL_RANK": 0}),
    "lguided-one-vector": ("lguided", {"lguided.VECTORS_A_LABEL": 1}),
    "default": (None, {}),
    "no-names": (None, {"linear_fit.NAME_SCALE": 1e-3}),
    "no-smoothing": (None, {"encoded_dataset._smoothed": unsmoothed}),
    "no-tf-idf": (None, {"layers.TokenReader.tf_idf": lambda _reader, _ids, _kinds, repeats: 0 * repeats}),
    "no-blend": (None, ONE_FIT),
}


def measure(data_set, way, size, seed, cache):
    head, patched = WAYS[way]
    job = data_set.job(data_set.draw(size, seed), TrainOptions(head, seed=seed), cache)
    with ExitStack() as patches:
        for name, value in patched.items():
            patches.enter_context(patch(f"rubricator.trainer.{name}", value))
        return score_of(data_set, job, cache)


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=LONG_TEXTS)
    flags.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    flags.add_argument("--examples", type=int, default=1000)
    flags.add_argument("--draws", type=int, default=1)
    flags.add_argument("--tuning", action="store_true", help="score on held-out training rows instead of the test rows")
    arguments = flags.parse_args()
    cache, results, size = open_cache(arguments), Results(arguments.work / "ablations.jsonl"), arguments.examples
    scores = {way: [] for way in arguments.ways}
    for name in arguments.sets:
        data_set = load(arguments.data, name, tuning=arguments.tuning)
        if size > len(data_set.pool):
            data_set = replace(data_set, pool=data_set.everything)
        for way, row in scores.items():
            keys = [(name, arguments.tuning, way, size, seed) for seed in range(arguments.draws)]
            row.append(mean(results.get(key, measure, data_set, *key[2:], cache) for key in keys))
    rows = [[way, *(f"{score:.1f}" for score in (*row, mean(row)))] for way, row in scores.items()]
    print_table(["", *arguments.sets, "Mean"], rows)


if __name__ == "__main__":
    main()
