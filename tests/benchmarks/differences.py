"""How often a cross-table marks a cell, with and without a real difference, and whether the drivers' intervals hold."""

from statistics import mean

import numpy as np
from data_sets import Results, add_shrink_flag, open_cache, parser
from interval_cases import FEEDBACK, person_and_draw
from tables import print_table

from rubricator.core.estimation.autolabel import best_guesses
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.results.counts import count_results
from rubricator.core.results.drivers import find_drivers
from rubricator.core.scoring.scorer import scoring_here

DOCUMENTS, ANSWERS, LOW, HIGH = 1000, 200, 0.1, 0.2
NULL_GROUPS, PLANTED, RATINGS = (2, 5, 12) * 8, 20, 5  # columns
WAYS = ("people labelled all", "200 answers and a model")


def columns_for(labels, planted, commonest, chance):
    """In a planted column, a document's group depends only on whether it has the label."""
    in_high = HIGH / (LOW + HIGH) if planted in labels else (1 - HIGH) / (2 - LOW - HIGH)
    rating = 3 + 0.7 * (commonest in labels) - (planted in labels)
    return (
        {f"null {at}": f"group {chance.randrange(groups)}" for at, groups in enumerate(NULL_GROUPS)}
        | {f"planted {at}": "high" if chance.random() < in_high else "low" for at in range(PLANTED)}
        | {f"rating {at}": min(5, max(1, round(chance.gauss(rating, 1)))) for at in range(RATINGS)}
    )


def drivers_held(person, overall, rows, column):
    """Against the figures that the true labels give."""
    found, tree = find_drivers(person.project, overall, column), overall.tree
    ratings, ids = np.array([each[2][column] for each in rows], float), [label.id for label in tree]
    has = np.array([np.isin(ids, list(tree.with_ancestors(each[1]))) for each in rows])
    means = [
        (each.mean, ratings[has[:, each.place]].mean())
        for each in found.labels
        if each.mean and has[:, each.place].any()
    ]
    told = [(each.place, effect) for each, effect in found.with_effect if has[:, each.place].any()]
    if not found.is_adjusted:
        true = [ratings[has[:, at]].mean() - ratings[~has[:, at]].mean() for at, _ in told]
    else:
        true = np.linalg.lstsq(np.column_stack([has[:, [at for at, _ in told]], 0 * ratings + 1]), ratings)[0]
    effects = zip((effect for _, effect in told), true, strict=False)
    return [[bool(each.low <= value <= each.high) for each, value in pairs] for pairs in (means, effects)]


def measure(arguments, trainer, way, name, seed):
    with person_and_draw(arguments, trainer, name, seed) as (person, draw):
        project = person.project
        planted, chance = draw.label_to_plant(), person.chance
        rows = draw.mixed(DOCUMENTS, {}, (LOW + HIGH) / 2, lambda yes: planted in yes, chance)
        rows = [(text, labels, columns_for(labels, planted, draw.commonest[0], chance)) for text, labels, _ in rows]
        person.bring_in(rows, answered=way == WAYS[0])
        if way == WAYS[1]:
            for _ in range(2):
                person.answer(draw.shrunk(ANSWERS // 2))
            best_guesses(project, trainer).apply(project)
        overall = count_results(project, None, scoring_here(project))
        at = [label.id for label in overall.tree].index(planted)

        def table(column):
            return count_results(project, Breakdown(column), labelling=overall.labelling)

        rises = map(table, (f"planted {each}" for each in range(PLANTED)))
        held = [drivers_held(person, overall, rows, f"rating {each}") for each in range(RATINGS)]
        return {
            "null": [bool(table(f"null {each}").differs.any()) for each in range(len(NULL_GROUPS))],
            "planted": [bool(each.differs[each.groups.names.index("high"), at] > 0) for each in rises],
            "means": [one for each in held for one in each[0]],
            "effects": [one for each in held for one in each[1]],
        }


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=FEEDBACK)
    flags.add_argument("--seeds", type=int, nargs="+", default=range(3, 12), help="0 to 2 chose the correction")
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    open_cache(arguments)
    results, rows = Results(arguments.work / "differences.jsonl"), []
    with TrainerProcess() as trainer:
        for way, name in ((way, name) for way in WAYS for name in arguments.sets):
            runs = [
                results.get((way, name, seed), measure, arguments, trainer, way, name, seed) for seed in arguments.seeds
            ]
            joined = ([one for each in runs for one in each[part]] for part in ("null", "planted", "means", "effects"))
            rows.append([way, name, *(f"{mean(each):.0%} of {len(each)}" if each else "" for each in joined)])
    print_table(["Labelled by", "Set", "Null tables marked", "Rises marked", "Means held", "Effects held"], rows)


if __name__ == "__main__":
    main()
