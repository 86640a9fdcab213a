"""When to stop batch review: what further batches teach the model, beside answers to random documents."""

import json
import random
import shutil
from contextlib import closing

from data_sets import add_shrink_flag, load, open_cache, parser, shrunk
from tables import print_table

from rubricator.core.analysis.metrics import Tally
from rubricator.core.batches import BatchHistory, BatchSource, plan_batch, save_batch
from rubricator.core.documents import State
from rubricator.core.formats.source import Source
from rubricator.core.importing import import_files
from rubricator.core.inference.predictor import Predictor
from rubricator.core.scoring import score_backlog
from rubricator.core.trainer_process import TrainerProcess
from rubricator.core.training.retrain import retrain
from rubricator.core.training.versions import activate

DOCUMENTS, RANDOM = 3000, 200
ROUNDS = (0, 0.5, 1, 2)  # batches a label
RETRAINS_A_ROUND = 4


class Person:
    """Gives a ticked row all its labels, and ticks an unticked one that belongs. Starts from the label names alone."""

    def __init__(self, project, trainer, truth):
        self.project, self.trainer, self.truth = project, trainer, truth
        self.history, self.rows, self.labels = BatchHistory(), 0, []
        self.belong = {True: [], False: []}  # for the rows of first batches, by whether they came ticked

    def learn(self):
        model = retrain(self.project, self.trainer)
        activate(self.project, model)
        return model

    def confirm_batches(self, until):
        score_backlog(self.project)
        while len(self.labels) < until and (batch := plan_batch(self.project, BatchSource(), self.history)):
            refused = [each for each in batch.document_ids if batch.label_id not in self.truth[each]]
            untouched = dict.fromkeys(batch.unlikely.intersection(refused))
            save_batch(self.project, batch, {each: self.truth[each] for each in batch.document_ids} | untouched)
            for each in () if batch.label_id in self.labels else batch.document_ids:
                self.belong[each not in batch.unlikely].append(each not in refused)
            self.history, self.rows = self.history.after(batch, refused, ()), self.rows + len(batch.document_ids)
            self.labels.append(batch.label_id)

    def try_random_answers(self, count):
        """Returns the model that they train. They are undone afterwards."""
        before, drawn = self.project.models.active(), self.project.documents.draw(count, State.UNSEEN, random.Random(0))
        for each in drawn:
            self.project.review(each, self.truth[each], drawn_at_random=True)
        model = self.learn()
        for _ in drawn:
            self.project.journal.undo()
        activate(self.project, before)
        return model


def measure(arguments, cache, trainer, name):
    data_set = load(arguments.data, name, tuning=True)
    examples = data_set.draw(shrunk(DOCUMENTS, arguments), 0)
    folder, file = arguments.work / f"batch-stopping-{name}", arguments.work / f"batch-stopping-{name}.jsonl"
    shutil.rmtree(folder, ignore_errors=True)
    file.write_text("".join(json.dumps({"text": each.text}) + "\n" for each in examples), encoding="utf-8")
    held_out = cache.encode([each.text for each in data_set.test])

    def micro_f1(model):
        predictor, tally = Predictor(folder / "models" / model.id, lambda: cache.encoder), Tally()
        for one, each in zip(predictor.predict_encoded(held_out, attention=False), data_set.test, strict=True):
            tally.add(frozenset(each.yes), frozenset(one.suggestion.labels), frozenset())
        return f"{100 * tally.metrics({label.id for label in data_set.tree})['micro_f1']:.1f}"

    leaves, rows = sum(data_set.tree.is_leaf(label.id) for label in data_set.tree), []
    with data_set.new_project(folder, arguments) as project:
        import_files(project, [Source(file)])
        person = Person(project, trainer, {number: frozenset(each.yes) for number, each in enumerate(examples, 1)})
        for step in range(ROUNDS[-1] * RETRAINS_A_ROUND + 1):
            if rounds := step / RETRAINS_A_ROUND:
                person.confirm_batches(rounds * leaves)
            model = person.learn()
            if rounds in ROUNDS:
                scores = micro_f1(model), micro_f1(person.try_random_answers(shrunk(RANDOM, arguments)))
                belong = (f"{sum(found)} of {len(found)}" for found in person.belong.values())
                rows.append([name, len(person.labels), len(set(person.labels)), person.rows, *scores, *belong])
                print(*rows[-1], flush=True)
    return rows


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="*", default=["banking77", "nhs-themes"])
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    cache = open_cache(arguments)
    arguments.work.mkdir(parents=True, exist_ok=True)
    header = ["Set", "Batches", "Labels reached", "Rows read", "Micro-F1", f"After {RANDOM} random answers more"]
    header += ["First batches: ticked rows that belong", "Unticked rows that belong"]
    with closing(TrainerProcess()) as trainer:
        print_table(header, [row for name in arguments.sets for row in measure(arguments, cache, trainer, name)])


if __name__ == "__main__":
    main()
