"""Whether a proved precision holds, through the code of `autolabel --precision`."""

import tempfile
from pathlib import Path
from statistics import mean

from data_sets import Results, add_shrink_flag, load, open_cache, parser, shrunk
from interval_cases import Draw, with_copies
from simulated_person import Person
from tables import print_table

from rubricator.core.estimation.autolabel_precision import precision_curve
from rubricator.core.inference.trainer_process import TrainerProcess

PRECISIONS = (0.95, 0.9, 0.8)
# The data set, its random answers, and whether each is there twice.
RUNS = {
    "banking77": ("banking77", 800, False),
    "r52": ("r52", 800, False),
    "ohsumed": ("ohsumed", 800, False),
    "restaurants-copies": ("restaurants", 300, True),
    "trec-copies": ("trec", 300, True),
}
UNLABELLED = 1000


def proofs(person):
    """For each precision, the share of the rest that is accepted, and the share of that which is right."""
    curve, tree, found = precision_curve(person.project, person.trainer), person.project.tree(), []
    for precision in PRECISIONS:
        accepted = curve.at(precision).accepted
        right = [tree.with_ancestors(person.truth[each]).issuperset(labels) for each, labels in accepted.items()]
        found.append([len(right) / max(1, curve.unreviewed), mean(right) if right else None])
    return found


def describe_proofs(draws):
    """A cell for each precision."""
    cells = []
    for precision, found in zip(PRECISIONS, zip(*draws, strict=True), strict=True):
        right = [each >= precision for _, each in found if each is not None]
        cells.append(f"{sum(right)} of {len(right)}, {mean(each for each, _ in found):.0%}")
    return cells


def measure(arguments, trainer, run, seed):
    name, answers, twice = RUNS[run]
    data_set = load(arguments.data, name)
    with (
        tempfile.TemporaryDirectory() as scratch,
        data_set.new_project(Path(scratch) / "project", arguments) as project,
    ):
        person, draw = Person(project, trainer, seed), Draw(data_set, seed, lambda count: shrunk(count, arguments))
        answered = draw.rows(answers, {})
        person.bring_in(with_copies(answered, person.chance) if twice else answered, "answered", answered=True)
        person.bring_in(draw.rows(UNLABELLED, {}))
        return proofs(person)


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", choices=list(RUNS), default=list(RUNS))
    flags.add_argument("--seeds", type=int, nargs="*", default=range(20))
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    open_cache(arguments)
    results = Results(arguments.work / "precision.jsonl")
    with TrainerProcess() as trainer:
        for seed in arguments.seeds:
            for run in arguments.sets:
                results.get((run, seed), measure, arguments, trainer, run, seed)
    draws = {run: [found for key, found in results.known.items() if key[0] == run] for run in arguments.sets}
    header = ["Set", "Draws", *(f"At {each:.0%}: held, and share accepted" for each in PRECISIONS)]
    print_table(header, [[run, len(found), *describe_proofs(found)] for run, found in draws.items() if found])


if __name__ == "__main__":
    main()
