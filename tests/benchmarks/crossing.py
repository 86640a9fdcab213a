"""How often the intervals of crossed counts and of sentiment hold the truth, and how wide they are."""

import gzip
import json
import pickle
import random
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from data_sets import Results, add_shrink_flag, parser, shrunk
from simulated_person import Person
from tables import print_table

from rubricator.core.domain.labels import parse_path
from rubricator.core.domain.sentiment import SENTIMENTS, Sentiment
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.inference.encoder_reader import EncoderReader
from rubricator.core.inference.sentiment_reader import SentimentReader
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.project import Project
from rubricator.core.results.counts import count_results
from rubricator.core.results.sentiments import count_by_sentiment
from rubricator.core.review.sentiment_check import draw_sentiments
from rubricator.core.scoring.project_encoder import project_encoder
from rubricator.core.scoring.scorer import score_backlog, scoring_here
from rubricator.core.scoring.sentiment_scorer import SentimentScorer
from rubricator.core.training.retrain import retrain
from rubricator.core.util.progress import silent

MOST_ROWS, ANSWERS, CHECKED = 1200, 200, 200
COMMON = 10  # documents; the interval of a rarer count holds too easily
FOLLOW_UPS = {"FFT Why?": "How could we improve?", "What was good?": "What could we do better?"}
POLARITIES = {"conflict": "mixed", "neutral or mixed": "neutral"}


def rows_of(arguments, name):
    with gzip.open(arguments.data / name / f"{arguments.split}.jsonl.gz", "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def tone(row):
    return row["sentiment"].removeprefix("very ")


def airline(arguments):
    rows = rows_of(arguments, "airline-sentiment")
    return [(each["text"], [each["reason"] or "no complaint"], None, each["labels"]) for each in rows], (True, True)


def nhs(arguments):
    rows = (each for each in rows_of(arguments, "nhs-themes") if each["sentiment"])
    return [(each["text"], each["labels"], None, [tone(each)]) for each in rows], (False, True)


def nhs_columns(arguments):
    """The themes of a patient's second answer, by the tone of the first."""
    said = {(each["respondent"], each["question"]): each for each in rows_of(arguments, "nhs-themes")}
    pairs = ((first, said.get((who, FOLLOW_UPS.get(asked)))) for (who, asked), first in said.items())
    rows = [
        (second["text"], second["labels"], first["text"], [tone(first)])
        for first, second in pairs
        if second and first["sentiment"] and second["sentiment"]
    ]
    return rows, (False, True)


def planted(arguments):
    """Two texts a row, which mostly have the same labels. A product of scores would shrink that association most."""
    rows, chance, alike = rows_of(arguments, arguments.planted), random.Random(0), defaultdict(list)
    for each in rows:
        alike[tuple(each["labels"]) if chance.random() < 0.7 else None].append(each)
    pairs = (pair for some in alike.values() for pair in zip(some, some[1:] + some[:1], strict=True))
    return [(one["text"], one["labels"], other["text"], other["labels"]) for one, other in pairs], (False, False)


# Each gives rows of a text, its labels, perhaps a second text, and the second question's labels; and the kinds.
CROSSINGS = {"airline": airline, "nhs": nhs, "nhs-columns": nhs_columns, "planted": planted}


def codebook(label_lists):
    return {parse_path(path): "" for path in sorted({path for each in label_lists for path in each})}


def ids_of(tree, paths):
    return frozenset(tree.find(parse_path(path)).id for path in paths)


def truth_matrix(person, ids):
    tree = person.project.tree()
    return np.array([[label.id in tree.with_ancestors(person.truth[each]) for label in tree] for each in ids], int)


@contextmanager
def new_project(arguments, single_label, labels):
    options = {"single_label": single_label, "labels": labels, "encoder": arguments.encoder}
    with tempfile.TemporaryDirectory() as scratch, Project.create(Path(scratch, "project"), **options) as project:
        project.cache_folder = arguments.work
        yield project


def teach(person, arguments, how, ids):
    count = shrunk(ANSWERS, arguments)
    if how == "queue":
        person.answer(count // 2)
        person.answer(count // 2)
    else:
        for each in ids[: count if how == "same rows" else None]:
            person.project.review(each, person.truth[each], drawn_at_random=True)
    if how != "all":
        retrain(person.project, person.trainer)


def cross(arguments, trainer, name, how, seed):
    rows, kinds = CROSSINGS[name](arguments)
    rows = random.Random(seed).sample(rows, min(len(rows), MOST_ROWS))
    with new_project(arguments, kinds[0], codebook(each[1] for each in rows)) as project:
        first, tree = Person(project, trainer, seed), project.tree()
        first.bring_in([(text, ids_of(tree, labels), {"more": more or ""}) for text, labels, more, _ in rows])
        labels = codebook(each[3] for each in rows)
        project.questions.add("Second", text=["more"] * bool(rows[0][2]), single_label=kinds[1], labels=labels)
        second = Person(other := project.question("Second"), trainer, seed + 1000)
        tree = other.tree()
        ids, other_ids = (each.tolist() for each in project.rows.partners(other))
        second.truth = {each: ids_of(tree, rows[own - 1][3]) for own, each in zip(ids, other_ids, strict=True)}
        teach(first, arguments, how, ids)
        teach(second, arguments, how, other_ids)
        found = count_results(project, Breakdown(question="Second"), scoring_here(project))
        own, groups = truth_matrix(first, ids), truth_matrix(second, other_ids)
    true, everyone = groups.T @ own, np.arange(len(ids))
    products = found.crossing.other.chances(everyone).now.T @ found.crossing.own.chances(everyone).now
    return {
        "rows": len(ids),
        "counts": cells(true, true, found.estimate, found.low, found.high),
        "shares": cells(true, true / groups.sum(0)[:, None].clip(1), *found.shares),
        "products": cells(true, true, products, products, products),
    }


class KeptReader:
    """The shipped reader, whose readings are kept in the work folder for the next draw."""

    def __init__(self, reader, work):
        self._reader, self.fingerprint, self._file = reader, reader.fingerprint, work / "readings.pickle"
        self._kept = pickle.loads(self._file.read_bytes()) if self._file.exists() else {}

    def read(self, pairs):
        if new := [each for each in pairs if (self.fingerprint, each) not in self._kept]:
            self._kept |= {(self.fingerprint, each): one for each, one in zip(new, self._reader.read(new), strict=True)}
            self._file.write_bytes(pickle.dumps(self._kept))
        return [self._kept[self.fingerprint, each] for each in pairs]


def polarities(row):
    """NHS comments have one sentiment, which stands for each of their themes."""
    said = row.get("polarity") or dict.fromkeys(row["labels"], row.get("sentiment") and tone(row))
    return {path: Sentiment(POLARITIES.get(each, each)) for path, each in said.items() if each}


def planted_columns(said, chance):
    """A month whose tone drifts a little, and stars that follow the tone closely."""
    lean = np.sign(sum((each is Sentiment.POSITIVE) - (each is Sentiment.NEGATIVE) for each in said.values()))
    month = np.digitize(chance.gauss(0.4 * lean, 1), [-0.8, -0.3, 0.15, 0.6, 1.1]) + 1
    return {"day": f"2026-0{month}-15", "stars": int(np.digitize(chance.gauss(lean, 0.6), [-0.5, 0.5])) + 1}


def feel(arguments, trainer, name, how, seed):
    chance = random.Random(seed)
    rows = [each for each in rows_of(arguments, name) if polarities(each)][:800]
    rows, figures = chance.sample(rows, len(rows)), {}
    with new_project(arguments, False, codebook(each["labels"] for each in rows)) as project:
        person, tree = Person(project, trainer, seed), project.tree()
        person.bring_in(
            [(each["text"], ids_of(tree, each["labels"]), planted_columns(polarities(each), chance)) for each in rows]
        )
        teach(person, arguments, how, list(person.truth))
        if project.models.active():
            score_backlog(project)
        truth = {
            (number, min(ids_of(tree, [path]))): said
            for number, row in enumerate(rows, 1)
            for path, said in polarities(row).items()
        }
        if arguments.from_answers:
            reader = EncoderReader(StateCache(arguments.work, project_encoder(project, silent), None))
        else:
            reader = KeptReader(SentimentReader.open(), arguments.work)
        scorer = SentimentScorer(project, reader)
        list(scorer.backlog(256))
        figures["0"] = judge_sentiments(project, truth)
        drawn = draw_sentiments(project, 2 * CHECKED, chance)
        for each, label in [pair for pair in drawn if pair in truth][: shrunk(CHECKED, arguments)]:
            project.sentiments.give(each, {label: truth[each, label]}, drawn_at_random=[label])
        if scorer.learn():
            list(scorer.update_chances())
        figures[str(CHECKED)] = judge_sentiments(project, truth)
    return figures


def judge_sentiments(project, truth):
    figures, places = {}, {label.id: at for at, label in enumerate(project.tree())}
    for name, breakdown in (("overall", None), ("month", Breakdown("day", "month")), ("stars", Breakdown("stars"))):
        found = count_by_sentiment(project, breakdown, scoring_here(project))
        true = np.zeros(found.estimate.shape)
        for (each, label), said in truth.items():
            true[found.results.groups.of[each], places[label], SENTIMENTS.index(said)] += 1
        sizes = true.sum(2)
        net = np.where(sizes > 0, (true[..., 0] - true[..., 1]) / sizes.clip(1), np.nan)
        figures[name] = {
            "counts": cells(true, true, found.estimate, found.low, found.high),
            "net": cells(sizes, net, *found.net),
        }
    return figures


def cells(*arrays):
    """The size, the truth, the estimate and its interval, of each cell that has them."""
    table = np.column_stack([each.ravel() for each in arrays]).round(4)
    return table[~np.isnan(table).any(1)].tolist()


def summary(draws, scale=1):
    """How many held, of all and of the common ones; and the mean error and half width of those."""
    size, true, value, low, high = np.array([cell for each in draws for cell in each]).reshape(-1, 5).T
    held, common = (low <= true) & (true <= high), size >= COMMON
    if not common.any():
        return ["", "", ""]
    error, half = (scale * each[common].mean() for each in (np.abs(value - true), (high - low) / 2))
    return [f"{100 * held.mean():.0f} ({100 * held[common].mean():.0f})", f"{error:.0f}", f"±{half:.0f}"]


def print_tables(known):
    runs = defaultdict(list)
    for (kind, name, how, _), figures in known.items():
        runs[kind, name, how].append(figures)
    crossed, felt = [], []
    for (kind, *case), draws in runs.items():
        if kind == "cross":
            counts, shares, products = ([each[part] for each in draws] for part in ("counts", "shares", "products"))
            figures = [*summary(counts), summary(products)[1], *summary(shares, 100)]
            crossed.append([*case, len(draws), draws[0]["rows"], *figures])
            continue
        for answers, by in ((answers, by) for answers, found in draws[0].items() for by in found):
            counts, nets = ([each[answers][by][part] for each in draws] for part in ("counts", "net"))
            felt.append([*case, len(draws), answers, by, *summary(counts), *summary(nets, 100)])
    both = ["Error", "Interval"]
    print_table(
        ["Set", "Answers", "Draws", "Rows", "Counts held", *both, "Error of products", "Shares", *both], crossed
    )
    print_table(["Set", "Labels", "Draws", "Checked", "By", "Counts held", *both, "Net held", *both], felt)


def main():
    flags = parser(__doc__)
    flags.add_argument("--crossings", nargs="*", choices=list(CROSSINGS), default=list(CROSSINGS))
    flags.add_argument("--sentiments", nargs="*", default=["restaurants", "nhs-themes"])
    flags.add_argument("--planted", default="restaurants", help="the set for that crossing")
    flags.add_argument("--from-answers", action="store_true", help="as for a language that no sentiment model reads")
    flags.add_argument("--split", default="test", help="the training rows chose the settings")
    flags.add_argument("--seeds", type=int, nargs="*", default=range(3))
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    results = Results(arguments.work / f"crossing-{arguments.split}{'-from-answers' * arguments.from_answers}.jsonl")
    cases = [(cross, name, how) for name in arguments.crossings for how in ("queue", "same rows")]
    cases += [(feel, name, how) for name in arguments.sentiments for how in ("queue", "all")]
    with TrainerProcess() as trainer:
        for seed in arguments.seeds:
            for measure, name, how in cases:
                results.get((measure.__name__, name, how, seed), measure, arguments, trainer, name, how, seed)
    print_tables(results.known)


if __name__ == "__main__":
    main()
