"""A simulated person answers until the app says 95%: how right the project then is, and whether its intervals hold."""

import random
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean, median

from data_sets import Results, add_shrink_flag, load, open_cache, parser, shrunk
from precision import PRECISIONS, describe_proofs, proofs
from simulated_person import Person
from tables import print_table

from rubricator.core.domain.documents import State
from rubricator.core.estimation.autolabel import best_guesses
from rubricator.core.estimation.finish_line import finish_line
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.results.counts import count_results
from rubricator.core.review.spot_check import USUAL_SIZE, current_spot_check
from rubricator.core.scoring.scorer import score_backlog, scoring_here
from rubricator.core.training.retrain import retrain_if_behind

GOAL, ANSWERS_A_RETRAIN, COUNTED_AT, MONTHS, SPOT_CHECKS = 0.95, 100, 600, 6, 2
# The data set, its documents, and the answers at which the person gives up.
RUNS = {
    "banking77": ("banking77", 6000, 2000),
    "clinc150": ("clinc150", 6000, 2000),
    "r52": ("r52", 3000, 2000),
    "ohsumed": ("ohsumed", 3000, 600),
    "arxiv": ("arxiv", 1600, 600),
    "clinc150-all": ("clinc150", None, 4000),
}


class Finisher(Person):
    def look(self):
        project = self.project
        retrain_if_behind(project, self.trainer)
        if not (line := finish_line(project, scoring_here(project))):
            return None
        score_backlog(project, document_ids=(unseen := project.documents.ids(State.UNSEEN)))
        guesses = {each: made.labels for each, made in project.models.suggestions(unseen).items()}
        figures = {"answers": line.answers, "true": self.share_right(self.truth | guesses)}
        return figures | line.summary() | {"left": line.answers_left(GOAL), "reached": line.reaches(GOAL)}

    def count(self):
        tree, figures = self.project.tree(), {}
        for name, breakdown in (("labels", Breakdown()), ("months", Breakdown("day", "month"))):
            results = count_results(self.project, breakdown, scoring_here(self.project))
            true = Counter(
                (results.groups.of[each], label_id)
                for each, given in self.truth.items()
                for label_id in tree.with_ancestors(given)
            )
            cells = [(group, at, label.id) for group in range(len(results.sizes)) for at, label in enumerate(tree)]
            figures[name] = mean(
                bool(results.low[g, at] <= true[g, each] <= results.high[g, at]) for g, at, each in cells
            )
            if name == "labels":
                leaves = [(results.estimate[0, at], true[0, each]) for _, at, each in cells if tree.is_leaf(each)]
                figures["miscounted"] = sum(abs(one - other) for one, other in leaves) / 2 / sum(n for _, n in leaves)
        return figures

    def spot_checks(self, count, size):
        """Whether each held the truth. Its answers are undone before the next."""
        guesses, held = best_guesses(self.project, self.trainer), []
        guesses.apply(self.project)
        true = self.share_right(guesses.labels)
        for _ in range(count):
            self.project.set_setting("spot_check", None)
            answered = len(self.answer(size, "spot-check"))
            figure = current_spot_check(self.project).figure
            held.append(bool(figure.low <= true <= figure.high))
            for _ in range(answered):
                self.project.journal.undo()
        return held


def measure(arguments, run, seed, trainer):
    name, size, most = RUNS[run]
    data_set = load(arguments.data, name)
    everything = [*data_set.everything, *data_set.validation, *data_set.test]
    examples = data_set.draw(size, seed) if size else random.Random(seed).sample(everything, len(everything))
    chance, looks, counts, answers = random.Random(seed), [], None, 0
    rows = [(each.text, each.yes, {"day": f"2026-{chance.randint(1, MONTHS):02}-15"}) for each in examples]
    with (
        tempfile.TemporaryDirectory() as scratch,
        data_set.new_project(Path(scratch) / "project", arguments) as project,
    ):
        person, counted_at = Finisher(project, trainer, seed), shrunk(COUNTED_AT, arguments)
        person.bring_in(rows)
        while not counts or not (stop_of(looks) or answers >= shrunk(most, arguments)):
            answers += len(person.answer(ANSWERS_A_RETRAIN))
            looks += filter(None, [person.look()])
            counts = counts or (person.count() if answers >= counted_at else None)
        proved = proofs(person)
        checks = person.spot_checks(shrunk(SPOT_CHECKS, arguments), shrunk(USUAL_SIZE, arguments))
    return {"looks": looks, "counts": counts, "checks": checks, "proofs": proved}


def stop_of(looks):
    return next((each for each in looks if each["reached"]), None)


def spread(values, form):
    return f"{median(values):{form}} ({min(values):{form}}–{max(values):{form}})" if values else ""


def print_tables(draws):
    finish, honesty = [], []
    for run, runs in draws.items():
        stops = [(stop, each["looks"]) for each in runs if (stop := stop_of(each["looks"]))]
        truly = [next((one["answers"] for one in each["looks"] if one["true"] >= GOAL), None) for each in runs]
        halfway = [(stop, looks[looks.index(stop) // 2]) for stop, looks in stops]
        finish.append(
            [
                run,
                len(runs),
                spread([stop["answers"] for stop, _ in stops], ",.0f"),
                spread([100 * stop["true"] for stop, _ in stops], ".1f"),
                f"{sum(stop['true'] >= GOAL - 0.01 for stop, _ in stops)} of {len(stops)}",
                sum(map(bool, truly)),
                spread([(one["answers"] + (one["left"] or 0)) / stop["answers"] for stop, one in halfway], ".2f"),
            ]
        )
        looks, checks = ([one for each in runs for one in each[part]] for part in ("looks", "checks"))
        honesty.append(
            [
                run,
                f"{100 * mean(one['right'] - one['true'] for one in looks):+.1f}",
                f"{mean(one['low'] <= one['true'] <= one['high'] for one in looks):.0%}",
                f"{sum(checks)} of {len(checks)}",
                *(f"{mean(each['counts'][part] for each in runs):.0%}" for part in ("labels", "months")),
                spread([100 * each["counts"]["miscounted"] for each in runs], ".1f"),
            ]
        )
    header = ["Set", "Draws", "Answers until it says 95%", "Truly right then", "At least 94%", "Draws that reached 95%"]
    print_table([*header, "Forecast halfway ÷ answers"], finish)
    header = ["Set", "Mean error of the estimate", "Its interval held", "Spot checks held", "Counts held"]
    print_table([*header, "Monthly counts held", "Miscounted"], honesty)
    header = ["Set", *(f"A proved {each:.0%} at the end: held, and share accepted" for each in PRECISIONS)]
    print_table(header, [[run, *describe_proofs([each["proofs"] for each in runs])] for run, runs in draws.items()])


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", choices=list(RUNS), default=list(RUNS))
    flags.add_argument("--seeds", type=int, nargs="*", default=range(10), help="with none, it prints what it has")
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    open_cache(arguments)
    results = Results(arguments.work / "finishing.jsonl")
    with TrainerProcess() as trainer:
        for seed in arguments.seeds:
            for run in arguments.sets:
                results.get((run, seed), measure, arguments, run, seed, trainer)
    draws = {run: [found for (name, _), found in results.known.items() if name == run] for run in arguments.sets}
    print_tables({run: runs for run, runs in draws.items() if runs})


if __name__ == "__main__":
    main()
