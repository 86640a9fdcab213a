"""The sentiment of each theme: with no example, after answers and corrections, and how fast it is read."""

import gzip
import json
import random
import time
from dataclasses import dataclass
from functools import partial

import numpy as np
from data_sets import add_shrink_flag, open_cache, parser, shrunk
from scipy.optimize import minimize
from scipy.special import softmax
from tables import print_table

from rubricator.core.analysis.sentiment_model import UNANSWERED_SAMPLE, fit_sentiment_model
from rubricator.core.domain.labels import parse_path
from rubricator.core.inference.encoder_reader import EncoderReader
from rubricator.core.inference.entailment import Entailment, fetch_entailment_model
from rubricator.core.inference.runtime import core_count
from rubricator.core.inference.sentiment_reader import EVIDENCE, SentimentReader
from rubricator.core.util.progress import silent

POSITIVE, NEGATIVE, NEUTRAL, MIXED = range(4)
POLARITIES = {"positive": POSITIVE, "negative": NEGATIVE, "neutral": NEUTRAL, "conflict": MIXED}
NHS, NHS_NO_THEMES = "nhs-themes", ("Positive experience", "Negative experience", "Labelling not possible")
TRAINING_THEMES = {NHS: 900, "restaurant-reviews": 400}  # of the others, all are read


@dataclass(frozen=True)
class Themes:
    name: str
    pairs: list
    truth: np.ndarray
    has_both: np.ndarray  # whether the text has a positive and a negative theme
    sentences: list  # the spans that speak of each, where the set has them
    features: np.ndarray = None
    clauses: np.ndarray = None


def polarities_of(row):
    """An NHS comment has one sentiment, so only a comment with one theme tells that theme's."""
    if "polarity" in row:
        return {label: POLARITIES[word] for label, word in row["polarity"].items()}
    if len(row["labels"]) != 1 or not row["sentiment"] or row["labels"][0].startswith(NHS_NO_THEMES):
        return {}
    return {row["labels"][0]: POLARITIES[row["sentiment"].removeprefix("very ").removesuffix(" or mixed")]}


def rows_of(arguments, name, split):
    with gzip.open(arguments.data / name / f"{split}.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = list(map(json.loads, file))
    random.Random(0).shuffle(rows)
    return rows


def themes_of(arguments, name, split):
    rows = list(filter(polarities_of, rows_of(arguments, name, split)))
    if name == NHS:  # whose short texts recur
        seen = {row["text"].lower() for row in rows_of(arguments, name, "train")} if split == "test" else ()
        rows = list({row["text"].lower(): row for row in rows if row["text"].lower() not in seen}.values())
    found = [(row, label, truth) for row in rows for label, truth in polarities_of(row).items()]
    found = found[: shrunk(TRAINING_THEMES.get(name, len(found)) if split == "train" else len(found), arguments)]
    return Themes(
        name,
        [(row["text"], parse_path(label)) for row, label, _ in found],
        np.array([truth for *_, truth in found]),
        np.array([{POSITIVE, NEGATIVE} <= set(polarities_of(row).values()) for row, *_ in found]),
        [[each for each in row.get("sentences", ()) if label in each["polarity"]] for row, label, _ in found],
    )


def read(arguments, reader, name, split):
    """At half precision, as a project stores them."""
    themes = themes_of(arguments, name, split)
    path = arguments.work / f"sentiment-{reader.fingerprint}-{name}-{split}-{len(themes.pairs)}.npz"
    if not path.exists():
        readings = reader.read(themes.pairs)
        arguments.work.mkdir(parents=True, exist_ok=True)
        features = np.array([each.features for each in readings], np.float16)
        np.savez(path, features=features, clauses=[each.clause for each in readings])
    with np.load(path) as kept:
        return Themes(**vars(themes) | {"features": kept["features"].astype(np.float32), "clauses": kept["clauses"]})


def first(themes, count):
    return Themes(themes.name, *(values[:count] for values in list(vars(themes).values())[1:]))


def fitted(pool, order, answered, at_random):
    unanswered = np.setdiff1d(order[:UNANSWERED_SAMPLE], answered)
    return fit_sentiment_model(
        pool.features[answered], pool.truth[answered], [at_random] * len(answered), pool.features[unanswered]
    )


def after_answers(pool, order, sizes):
    return [fitted(pool, order, order[:size], True) for size in sizes]


def after_corrections(pool, order, sizes, refit_every):
    """A person goes through the themes, and answers only where the machine is wrong or silent."""
    corrected, model, models = [], fitted(pool, order, order[:0], False), []
    for place in order:
        chances = model.chances(pool.features[[place]])
        if chances is None or chances.argmax() != pool.truth[place]:
            corrected.append(place)
            if len(corrected) in sizes or len(corrected) % refit_every == 0:
                model = fitted(pool, order, np.array(corrected), False)
                models += [model] * (len(corrected) in sizes)
        if len(models) == len(sizes):
            break
    return models


def figures(model, test):
    """An answer of mixed is wrong in the third, and where the NHS set says "neutral or mixed", either is right."""
    if (chances := model.chances(test.features)) is None:
        return [np.nan] * 6
    chosen, truth, chances = chances.argmax(1), test.truth, chances.copy()
    if test.name == NHS:
        chosen, chances[:, NEUTRAL] = np.minimum(chosen, NEUTRAL), chances[:, NEUTRAL:].sum(1)
    is_right, is_polar, leans_right = chosen == truth, truth < NEUTRAL, chances[:, :NEUTRAL].argmax(1) == truth
    shares = [leans_right[is_polar], leans_right[is_polar & test.has_both], is_right[truth != MIXED], is_right]
    shares.append(chances[np.arange(len(truth)), chosen])
    loss = -np.log(chances[np.arange(len(truth)), truth] + 1e-9).mean()
    return [*(100 * each.mean() if len(each) else np.nan for each in shares), loss]


def report_accuracy(arguments, reader, name):
    pool = read(arguments, reader, name, "train")
    held_out = len(pool.truth) // 3 * arguments.tuning
    test = first(pool, held_out) if held_out else read(arguments, reader, name, "test")
    allowed = np.arange(held_out, len(pool.truth))
    orders = [np.random.default_rng(seed).permutation(allowed) for seed in range(arguments.draws)]
    found = {"No example": [figures(fitted(pool, allowed, allowed[:0], False), test)]}
    correcting = partial(after_corrections, refit_every=arguments.refit_every)
    for learn, what in ((after_answers, "random answers"), (correcting, "corrected errors")):
        draws = [learn(pool, order, arguments.sizes) for order in orders]
        for size, models in zip(arguments.sizes, zip(*draws, strict=False), strict=False):  # the errors may run out
            found[f"{size} {what}"] = [figures(model, test) for model in models]
    is_polar = test.truth < NEUTRAL
    print(f"\n{name}: {len(test.truth)} themes, {is_polar.sum()} of them positive or negative,", end=" ")
    print(f"{(is_polar & test.has_both).sum()} of those in texts with both.")
    print(f"The commonest sentiment has {np.bincount(test.truth).max() / len(test.truth):.1%}.\n")
    header = ["Positive or negative", "In texts with both", "With neutral", "All four", "Claimed", "Log loss"]
    rows = [
        [
            row,
            *(f"{each:.1f}" for each in np.mean(own, 0)[:-1]),
            f"{np.mean(own, 0)[-1]:.3f}",
            f"{np.min(own, 0)[2]:.1f}",
        ]
        for row, own in found.items()
    ]
    print_table(["", *header, "With neutral, worst draw"], rows)
    if any(test.sentences):
        hits = [
            any(each["start"] <= start < each["end"] for each in sentences)
            for (start, _), sentences in zip(test.clauses, test.sentences, strict=True)
        ]
        shares = [
            sum(each["end"] - each["start"] for each in sentences) / len(text)
            for (text, _), sentences in zip(test.pairs, test.sentences, strict=True)
        ]
        print(f"\nThe clause is in a sentence on the theme for {np.mean(hits):.1%} (by chance {np.mean(shares):.1%}).")
    answered, started = np.flatnonzero(pool.features[:, :4].argmax(1) != pool.truth)[:300], time.process_time()
    fitted(pool, orders[0], answered, False)
    print(f"\nA fit to {len(answered)} corrections takes {time.process_time() - started:.2f} CPU seconds.")


def report_speed(arguments, reader):
    """On every label of random test rows, each text once."""
    rows = []
    for name in arguments.sets:
        found = [
            (row["text"], parse_path(label)) for row in rows_of(arguments, name, "test") for label in row["labels"]
        ]
        pairs = list(dict.fromkeys(found))[: shrunk(300, arguments)]
        started = np.array([time.perf_counter(), time.process_time()])
        reader.read(pairs)
        wall, cpu = np.array([time.perf_counter(), time.process_time()]) - started
        words = np.mean([len(text.split()) for text, _ in pairs])
        rows.append([name, f"{words:.0f}", f"{len(pairs) / wall:.1f}", f"{len(pairs) / cpu:.1f}"])
    print_table(["", "Words a text", f"Themes a second on {core_count()} cores", "Themes a CPU second"], rows)


def report_int8(arguments, reader):
    pairs = [pair for name in arguments.sets for pair in themes_of(arguments, name, "train").pairs[:100]]
    exact = SentimentReader(Entailment(fetch_entailment_model(silent), int8=False))
    ours, theirs = (np.exp([each.features[:4] for each in own.read(pairs)]) for own in (reader, exact))
    print(
        f"Of {len(pairs)} themes, {np.mean(ours.argmax(1) == theirs.argmax(1)):.1%} keep their sentiment at full",
        end=" ",
    )
    print(f"precision. A theme's chances differ by at most {np.abs(ours - theirs).max(1).mean():.3f}, on average.")


def report_calibration(arguments, reader):
    """The reader's constants, from training rows. A set weighs as the root of its size."""
    sets = [read(arguments, reader, name, "train") for name in arguments.sets]
    inputs = np.vstack([np.c_[each.features[:, EVIDENCE], np.ones(len(each.truth))] for each in sets])
    weights = np.concatenate([(1 + each.has_both) * (1000 / len(each.truth)) ** 0.5 for each in sets])
    allowed = np.eye(4)[np.concatenate([each.truth for each in sets])]
    allowed[:, MIXED] += np.concatenate([(each.truth == NEUTRAL) & (each.name == NHS) for each in sets])

    def objective(flat):
        chances = softmax(inputs @ flat.reshape(-1, 4), 1)
        fitting = (chances * allowed).sum(1, keepdims=True)
        slopes = inputs.T @ (weights[:, None] * (chances - chances * allowed / fitting))
        return flat @ flat / 2 - weights @ np.log(fitting[:, 0]), flat + slopes.ravel()

    print(minimize(objective, np.zeros(inputs.shape[1] * 4), jac=True).x.reshape(-1, 4).round(2).tolist())


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=["restaurants", "restaurant-reviews", NHS])
    flags.add_argument("--steps", nargs="+", default=["accuracy"], choices=["accuracy", "speed", "int8", "calibration"])
    flags.add_argument("--sizes", nargs="+", type=int, default=[1, 5, 20, 50, 200])
    flags.add_argument("--draws", type=int, default=5)
    flags.add_argument("--refit-every", type=int, default=10, help="corrections")
    flags.add_argument("--tuning", action="store_true", help="score on a third of the training rows")
    flags.add_argument("--from-answers", action="store_true", help="read with --encoder, as for other languages")
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    reader = EncoderReader(open_cache(arguments)) if arguments.from_answers else SentimentReader.open()
    for name in arguments.sets if "accuracy" in arguments.steps else ():
        report_accuracy(arguments, reader, name)
    for step, report in (("speed", report_speed), ("int8", report_int8), ("calibration", report_calibration)):
        if step in arguments.steps:
            report(arguments, reader)


if __name__ == "__main__":
    main()
