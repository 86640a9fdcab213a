"""Finding planted mistakes."""

import random
import tempfile
from dataclasses import replace
from pathlib import Path

from data_sets import Results, add_shrink_flag, load, open_cache, parser, shrunk
from simulated_person import Person
from tables import print_table

from rubricator.core.evaluation.suspects import find_suspects
from rubricator.core.inference.trainer_process import TrainerProcess

LABELS, PLANTED = 2000, 100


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
    with (
        tempfile.TemporaryDirectory() as scratch,
        data_set.new_project(Path(scratch) / "project", arguments) as project,
    ):
        Person(project, trainer, 0).bring_in([(each.text, each.yes, {}) for each in examples], answered=True)
        found = [each.document_id - 1 in planted for each in find_suspects(project, trainer)]
    return len(found), sum(found)


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=["banking77", "r52", "ohsumed", "arxiv"])
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    open_cache(arguments)
    results, rows = Results(arguments.work / "suspects.jsonl"), []
    with TrainerProcess() as trainer:
        for name in arguments.sets:
            data_set = load(arguments.data, name)
            planted, clean = (
                results.get((name, each), planted_found, arguments, data_set, trainer, each) for each in (PLANTED, 0)
            )
            rows.append([name, *planted, clean[0]])
    print_table(["Set", "Listed, with planted mistakes", "Planted among them", "Listed, with clean labels"], rows)


if __name__ == "__main__":
    main()
