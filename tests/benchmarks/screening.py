"""Find all of a label: how much reading the queue saves, and whether the stopping rule and the estimate hold."""

import tempfile
from itertools import accumulate
from math import ceil
from pathlib import Path
from statistics import mean

from data_sets import Results, load, open_cache, parser
from simulated_person import Person
from tables import print_table

from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.results.screening_progress import screening_progress

SETS = ("screening-adhd", "screening-ppi", "screening-software", "screening-nudging")
RECALL, LOWER_RECALL = 0.95, 0.8


def measure(arguments, trainer, name, seed):
    """The person knows one relevant and one irrelevant document, and then reads 10 at a time, or 5% of those read."""
    data_set = load(arguments.data, name)
    rows = data_set.draw(len(data_set.pool), seed)
    with (
        tempfile.TemporaryDirectory() as scratch,
        data_set.new_project(Path(scratch) / "project", arguments) as project,
    ):
        project.set_setting("retrain_every", 0)  # the ranking does not use the project's model
        person, label = Person(project, trainer, seed), [each.id for each in data_set.tree][-1]
        person.bring_in([(each.text, each.yes, {}) for each in rows])
        read = [next(each for each, yes in person.truth.items() if (label in yes) is side) for side in (True, False)]
        for each in read:
            project.review(each, person.truth[each])
        relevant, stops, estimates = sum(label in yes for yes in person.truth.values()), {}, []
        search = screening_progress(project, label)
        while str(RECALL) not in stops or search.found < RECALL * relevant:
            read += person.answer(max(10, len(read) // 20), "likely", label_id=label)
            search = screening_progress(project, label)
            for goal in filter(search.may_stop, (RECALL, LOWER_RECALL)):
                stops.setdefault(str(goal), [len(read) / len(rows), search.found / relevant])
            if search.is_from_curve and search.unread:
                estimates.append(search.total.low <= relevant <= search.total.high)
    found = list(accumulate(label in person.truth[each] for each in read))
    saved = 1 - (found.index(ceil(RECALL * relevant)) + 1) / len(rows) - (1 - RECALL)
    return {"wss": saved, "stops": stops, "held": mean(estimates or [1])}


def row_of(name, draws):
    stops = [[each["stops"][str(goal)] for each in draws] for goal in (RECALL, LOWER_RECALL)]
    return [
        name,
        len(draws),
        f"{100 * mean(each['wss'] for each in draws):.1f}",
        *(
            cell
            for goal, found in zip((RECALL, LOWER_RECALL), stops, strict=True)
            for cell in (
                f"{mean(read for read, _ in found):.0%}",
                f"{sum(recall >= goal for _, recall in found)} of {len(found)}",
            )
        ),
        f"{mean(each['held'] for each in draws):.0%}",
    ]


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=SETS, help="the last label of each is sought")
    flags.add_argument("--seeds", type=int, nargs="*", default=range(10))
    arguments = flags.parse_args()
    open_cache(arguments)
    results = Results(arguments.work / "screening.jsonl")
    with TrainerProcess() as trainer:
        for seed in arguments.seeds:
            for name in arguments.sets:
                results.get((name, seed), measure, arguments, trainer, name, seed)
    draws = {name: [found for key, found in results.known.items() if key[0] == name] for name in arguments.sets}
    header = ["Set", "Draws", "WSS@95", "Read on stopping at 95%", "Goal met", "At 80%", "Goal met", "Estimate held"]
    print_table(header, [row_of(*each) for each in [*draws.items(), ("All", list(results.known.values()))] if each[1]])


if __name__ == "__main__":
    main()
