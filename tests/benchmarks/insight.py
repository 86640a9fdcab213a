"""Finding planted mistakes, and whether a promised precision holds."""

import json
import random
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np
import torch
from data_sets import Results, add_shrink_flag, load, open_cache, parser, shrunk
from tables import print_table

from rubricator.core.analysis.queue_order import most_informative, uncertainty
from rubricator.core.analysis.threshold import Sample
from rubricator.core.formats.source import Source
from rubricator.core.importing import import_files
from rubricator.core.insight.finishing import precision_curve
from rubricator.core.insight.suspects import find_suspects
from rubricator.core.progress import silent
from rubricator.core.queues import POOL, RANDOM_EVERY
from rubricator.core.trainer_process import TrainerProcess
from rubricator.core.training.options import TrainOptions
from rubricator.trainer.blending import SMOOTHED
from rubricator.trainer.calibration import calibrate
from rubricator.trainer.encoded_dataset import EncodedDataset
from rubricator.trainer.jobs import train_context
from rubricator.trainer.quick import THOROUGH_FOLDS

LABELS, PLANTED, PRECISION = 2000, 100, 0.95
UNLABELLED = 1500
QUEUE_STEP = 250


@contextmanager
def project_with(arguments, data_set, labelled, unlabelled=()):
    rows = [{"text": each.text, "labels": list(map(data_set.tree.path, each.yes))} for each in labelled]
    with tempfile.TemporaryDirectory() as scratch:
        lines = (json.dumps(row) + "\n" for row in (*rows, *({"text": each.text} for each in unlabelled)))
        (file := Path(scratch) / "rows.jsonl").write_text("".join(lines))
        with data_set.new_project(Path(scratch) / "project", arguments) as project:
            import_files(project, [Source(file)])
            yield project


def planted_found(arguments, data_set, trainer, mistakes):
    labelled, mistakes = min(shrunk(LABELS, arguments), len(data_set.pool)), shrunk(mistakes, arguments)
    examples, chance = data_set.draw(labelled, 0), random.Random(0)
    leaves, planted = (
        [label.id for label in data_set.tree if data_set.tree.is_leaf(label.id)],
        chance.sample(range(labelled), mistakes),
    )
    for place in planted:
        examples[place] = replace(
            examples[place], yes=[chance.choice([each for each in leaves if each not in examples[place].yes])]
        )
    with project_with(arguments, data_set, examples) as project:
        found = [each.document_id - 1 in planted for each in find_suspects(project, trainer)]
    return {"listed": len(found), "planted among them": sum(found)}


def whole_path(arguments, data_set, trainer):
    """One draw through `autolabel`'s own code. The rest are further rows of the training file."""
    labelled = shrunk(LABELS, arguments)
    examples = data_set.draw(labelled + shrunk(UNLABELLED, arguments), 0)
    with project_with(arguments, data_set, examples[:labelled], examples[labelled:]) as project:
        accepted = precision_curve(project, trainer).at(PRECISION).accepted
    right = [list(labels) == examples[each - 1].yes for each, labels in accepted.items()]
    return {"accepted": len(right) / len(examples[labelled:]), "precision": mean(right) if right else None}


class LinearDraws:
    """Many draws are affordable with one of the quick recipe's linear fits alone, on features that are pooled once."""

    def __init__(self, arguments, data_set, cache):
        job = data_set.job(data_set.draw(6000, 0), TrainOptions(), cache)
        context = train_context(job, arguments.work, silent)
        self._dataset, self._targets = EncodedDataset(context, cache), context.targets
        self._labelled, self._step = shrunk(LABELS, arguments), shrunk(QUEUE_STEP, arguments)

    def logits(self, rows):
        problem = self._dataset.problem(rows, self._dataset.prototypes(rows))
        return problem.fit(SMOOTHED, lambda _: None).logits(self._dataset.features)

    def by_queue(self, shuffled):
        """As the default queue picks, but retraining only every so many answers. Returns them, and the random ones."""
        rows, fair, vectors = [], [], self._dataset.features.summaries.numpy()
        while len(rows) < self._labelled:
            taken, draws = set(rows), self._step // RANDOM_EVERY
            left = [each for each in shuffled if each not in taken]
            drawn = random.Random(len(rows) + shuffled[0]).sample(left, draws)
            pool = [each for each in left if each not in drawn][: POOL // 2]
            weights = (
                uncertainty(self.logits(torch.tensor(rows))[pool].softmax(1).numpy(), True)
                if rows
                else np.ones(len(pool), "f")
            )
            rows += drawn + [
                pool[each] for each in most_informative(vectors[pool], weights, vectors[rows], self._step - draws)
            ]
            fair += drawn
        return rows, fair

    def measure(self, order, seed):
        shuffled = random.Random(seed).sample(range(len(self._targets)), len(self._targets))
        rows, fair = self.by_queue(shuffled) if order == "queue" else (shuffled[: self._labelled],) * 2
        rest, rows = sorted(set(shuffled) - set(rows)), torch.tensor(random.Random(seed).sample(rows, len(rows)))
        held_out = torch.zeros_like(self._targets.yes)
        for fold in rows.tensor_split(THOROUGH_FOLDS):
            held_out[fold] = self.logits(rows[~torch.isin(rows, fold)])[fold]
        calibration, truth = calibrate(held_out[rows], self._targets[rows]), self._targets.yes.argmax(1)
        sure, said = calibration.probabilities(held_out[fair]).max(1)
        threshold = Sample(sure.double().numpy(), (said == truth[fair]).numpy()).threshold(PRECISION)
        sure, said = calibration.probabilities(self.logits(rows)[rest]).max(1)
        right = (said == truth[rest])[sure >= (threshold or 2)].tolist()
        return {"accepted": len(right) / len(rest), "precision": mean(right) if right else None}


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=["banking77", "r52", "ohsumed"])
    flags.add_argument("--parts", nargs="+", default=["suspects", "clean", "whole", "random", "queue"])
    flags.add_argument("--draws", type=int, default=20)
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    cache, results, rows = open_cache(arguments), Results(arguments.work / "insight.jsonl"), []
    with TrainerProcess() as trainer:
        for name in arguments.sets:
            data_set, draws = load(arguments.data, name), None
            for part in arguments.parts:
                if part in ("suspects", "clean", "whole"):
                    mistakes = PLANTED if part == "suspects" else 0
                    measure = whole_path if part == "whole" else partial(planted_found, mistakes=mistakes)
                    rows.append([name, part, results.get((name, part), measure, arguments, data_set, trainer)])
                    continue
                draws = draws or LinearDraws(arguments, data_set, cache)
                runs = [results.get((name, part, seed), draws.measure, part, seed) for seed in range(arguments.draws)]
                kept = sum(run["precision"] is None or run["precision"] >= PRECISION for run in runs)
                refused = sum(run["precision"] is None for run in runs)
                accepted = mean(run["accepted"] for run in runs)
                rows.append(
                    [name, part, f"held in {kept} of {len(runs)} ({refused} accepted none); {accepted:.0%} accepted"]
                )
    print_table(["Set", "What", "Result"], rows)


if __name__ == "__main__":
    main()
