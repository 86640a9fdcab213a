"""A person who always knows the answer works through the default queue. Beside it: documents drawn at random."""

import json
import random
import tempfile
from pathlib import Path
from statistics import mean

from data_sets import Results, load, open_cache, parser
from scoring import predictor_in, quality, suggestions_for
from tables import print_table

from rubricator.app.session.answer import Answer
from rubricator.app.session.document_queue import PREFETCH
from rubricator.core.formats.source import Source
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.inference.zero_shot import as_words
from rubricator.core.io.importing import import_files
from rubricator.core.review.queues import POOL, Queue, plan_queue
from rubricator.core.scoring.scorer import Scorer
from rubricator.core.search.label_lookup import LabelFinder
from rubricator.core.store.database import chunks
from rubricator.core.training.policy import USUALLY_EVERY
from rubricator.core.training.retrain import retrain

DOCUMENTS = 3000
RUNS = {"queue": (280,), "random": (280, 400)}


def keys_needed(answer, right, finder):
    """Enter; or a digit and Enter; or letters of its name until it is found first, Enter, and Enter."""
    if right in answer.ticks:
        return 1
    if right in answer.shortlist:
        return 2
    name = as_words(answer.tree[right].name)
    lengths = range(1, len(name) + 1)
    return 2 + next((n for n in lengths if finder.find(name[:n], answer.suggestion.scores)[0] == right), len(name))


class Simulation:
    def __init__(self, project, answers, trainer, cache, seed):
        self.project, self.keys = project, []
        self._answers, self._trainer, self._cache, self._chance = answers, trainer, cache, random.Random(seed)

    def retrain(self):
        model = retrain(self.project, self._trainer)
        return Scorer(self.project, model, lambda: self._cache.encoder)

    def answer_at_random(self, size):
        for document_id in self._chance.sample(self.project.documents.ids("unseen"), size - len(self.keys)):
            self.project.review(document_id, frozenset(self._answers[document_id - 1]))
            self.keys.append(None)

    def follow_the_queue(self, size):
        """As in the window: it retrains after so many corrections, rescores its sample, and keeps the next picks."""
        project, tree, picks, corrections = self.project, self.project.tree(), [], USUALLY_EVERY
        finder = LabelFinder(tree)
        while len(self.keys) < size:
            if corrections >= USUALLY_EVERY:
                scorer, corrections, picks = self.retrain(), 0, picks[:PREFETCH]
                for some in chunks(project.models.unscored(scorer.model.id, limit=POOL + len(self.keys)), 100):
                    scorer.store(scorer.predict(some))
            if len(picks) <= PREFETCH:
                ahead, position = [pick.document_id for pick in picks], len(self.keys) + len(picks)
                picks += plan_queue(project, Queue(), 25, ahead=ahead, position=position, chance=self._chance).picks
            pick = picks.pop(0)
            (right,) = self._answers[pick.document_id - 1]
            scorer.store(predicted := scorer.predict([pick.document_id]))
            suggestion = predicted[pick.document_id].suggestion
            self.keys.append(keys_needed(Answer(tree, suggestion=suggestion), right, finder))
            corrections += self.keys[-1] > 1
            project.review(pick.document_id, frozenset([right]), drawn_at_random=pick.drawn_at_random)


def measure(arguments, data_set, order, seed, cache, trainer):
    examples, figures = data_set.draw(DOCUMENTS, seed), {}
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch) / "texts.jsonl").write_text(
            "".join(json.dumps({"text": each.text}) + "\n" for each in examples)
        )
        with data_set.new_project(Path(scratch) / "project", arguments) as project:
            import_files(project, [Source(file)])
            simulation = Simulation(project, [each.yes for each in examples], trainer, cache, seed)
            for size in RUNS[order]:
                (simulation.follow_the_queue if order == "queue" else simulation.answer_at_random)(size)
                predictor = predictor_in(project.models_folder / simulation.retrain().model.id, cache)
                figures[str(size)] = quality(
                    data_set, [each.labels for each in suggestions_for(predictor, data_set.test)]
                )["score"]
    if order == "queue":
        figures |= {
            "keys": round(mean(simulation.keys), 2),
            "one key": round(simulation.keys.count(1) / len(simulation.keys), 3),
        }
    return figures


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=["banking77", "ohsumed"])
    flags.add_argument("--draws", type=int, default=3)
    flags.add_argument("--tuning", action="store_true", help="score on held-out training rows instead of the test rows")
    flags.add_argument("--results", default="queue.jsonl", help="its name in the work folder")
    arguments = flags.parse_args()
    cache, results, rows = open_cache(arguments), Results(arguments.work / arguments.results), []
    columns = [("random", "280"), ("random", "400"), ("queue", "280"), ("queue", "keys"), ("queue", "one key")]
    with TrainerProcess() as trainer:
        for name in arguments.sets:
            data_set = load(arguments.data, name, tuning=arguments.tuning)
            runs = {
                order: [
                    results.get((name, order, seed), measure, arguments, data_set, order, seed, cache, trainer)
                    for seed in range(arguments.draws)
                ]
                for order in RUNS
            }
            rows.append([name, *(f"{mean(run[figure] for run in runs[order]):.2f}" for order, figure in columns)])
    print_table(["Set", *(" ".join(column) for column in columns)], rows)


if __name__ == "__main__":
    main()
