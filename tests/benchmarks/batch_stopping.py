"""When to stop batch review: what further batches teach the model, beside answers to random documents."""

import random
import shutil
from contextlib import closing

from data_sets import add_shrink_flag, load, open_cache, parser, shrunk
from scoring import predictor_in, suggestions_for
from simulated_person import Person
from tables import print_table

from rubricator.core.analysis.metrics import Tally
from rubricator.core.domain.documents import State
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.training.retrain import retrain
from rubricator.core.training.versions import activate

DOCUMENTS, RANDOM = 3000, 200
ROUNDS = (0, 0.5, 1, 2)  # batches a label
RETRAINS_A_ROUND = 4


class BatchPerson(Person):
    """Starts from the label names alone."""

    def learn(self):
        model = retrain(self.project, self.trainer)
        activate(self.project, model)
        return model

    def first_batches(self):
        """How many of their rows belong: of those that came ticked, and of the others."""
        firsts = {batch.label_id: batch for batch in reversed(self.batches)}.values()
        rows = [(each in one.unlikely, one.label_id in self.truth[each]) for one in firsts for each in one.document_ids]
        return [f"{rows.count((side, True))} of {sum(each == side for each, _ in rows)}" for side in (False, True)]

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
    folder = arguments.work / f"batch-stopping-{name}"
    shutil.rmtree(folder, ignore_errors=True)

    def micro_f1(model):
        predictor, tally = predictor_in(folder / "models" / model.id, cache), Tally()
        for one, each in zip(suggestions_for(predictor, data_set.test), data_set.test, strict=True):
            tally.add(frozenset(each.yes), frozenset(one.labels), frozenset())
        return f"{100 * tally.metrics({label.id for label in data_set.tree})['micro_f1']:.1f}"

    leaves, rows = sum(data_set.tree.is_leaf(label.id) for label in data_set.tree), []
    with data_set.new_project(folder, arguments) as project:
        person = BatchPerson(project, trainer, 0)
        person.bring_in([(each.text, each.yes, {}) for each in examples])
        for step in range(ROUNDS[-1] * RETRAINS_A_ROUND + 1):
            if rounds := step / RETRAINS_A_ROUND:
                person.confirm_batches(rounds * leaves)
            score, batches = micro_f1(person.learn()), person.batches
            more = micro_f1(person.try_random_answers(shrunk(RANDOM, arguments))) if rounds in ROUNDS else ""
            reached, read = len({each.label_id for each in batches}), sum(len(each.document_ids) for each in batches)
            rows.append([name, len(batches), reached, read, score, more, *person.first_batches()])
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
