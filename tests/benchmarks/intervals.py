"""Whether the figures are true: how often each kind of interval holds, and how large a planted change is shown."""

from collections import Counter, defaultdict
from statistics import mean

from data_sets import Results, add_shrink_flag, open_cache, parser
from interval_cases import CASES, person_and_draw
from tables import print_table

from rubricator.core.domain.deciders import best_guess
from rubricator.core.domain.labels import parse_path
from rubricator.core.estimation.finish_line import finish_line
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.evaluation.assessment import assess
from rubricator.core.inference.trainer_process import TrainerProcess
from rubricator.core.results.counts import count_results
from rubricator.core.scoring.scorer import score_backlog, scoring_here

GOAL = 0.95
COMMON = 10  # documents; the interval of a rarer label holds too easily


def judge(person, planted):
    project, tree = person.project, person.project.tree()
    score, figures = scoring_here(project), {}
    for name, breakdown in (("overall", Breakdown()), ("by month", Breakdown("day", "month"))):
        results = count_results(project, breakdown, score)
        true = Counter(
            (results.groups.of[each], one) for each, yes in person.truth.items() for one in tree.with_ancestors(yes)
        )
        figures[name] = [
            [true[group, label.id], *(round(float(each[group, at]), 1) for each in vars_of(results))]
            for group in range(len(results.sizes))
            for at, label in enumerate(tree)
            if results.low[group, at] < results.high[group, at] or results.low[group, at] != true[group, label.id]
        ]
    figures["announced"] = any(planted in (None, each.label_id) for each in results.changes())
    if planted:
        before, after = results.estimate[:, [label.id for label in tree].index(planted)] / results.sizes
        figures["rise"] = after - before
    unfinished = project.arrays.unfinished().tolist()
    score_backlog(project, document_ids=unfinished)
    made, by_machine = project.models.suggestions(unfinished), project.documents.machine_answers(unfinished)
    reviews, final = project.documents.reviews(unfinished), dict(person.truth)
    for each in unfinished:
        guess = best_guess(made[each], reviews.get(each), tree, project.single_label)
        given = reviews[each].yes if each in reviews else frozenset()
        final[each] = tree.most_specific(given | (by_machine[each].labels if each in by_machine else guess))
    if line := finish_line(project, score):
        figures["finish line"] = [person.share_right(final), *vars(line.right).values()]
        figures["noticed"], figures["goal reached"] = bool(line.unfamiliar), line.reaches(GOAL)
        figures["recalls"] = [
            [recall_of(person, final, each.path), *vars(each.recall).values()] for each in line.weakest
        ]
    unread = {each: made[each].labels for each in unfinished if each not in reviews}
    if unread and (found := assess(project, project.models.active()).headline):
        figures["quality"] = [person.share_right(unread), *vars(found).values()]
    return figures


def recall_of(person, final, path):
    label = person.project.tree().find(parse_path(path)).id
    found = [label in final[each] for each, yes in person.truth.items() if label in yes]
    return mean(found) if found else None


def vars_of(results):
    return results.estimate, results.low, results.high


def measure(arguments, trainer, case, name, seed):
    with person_and_draw(arguments, trainer, name, seed) as (person, draw):
        return {title: judge(person, planted) for title, planted in CASES[case][0](person, draw)}


def held(rows):
    return f"{mean(low <= true <= high for true, _, low, high in rows):.0%}" if rows else ""


def print_tables(runs):
    """`runs` has the figures of each draw, by the case's title and the data set."""
    by_case = defaultdict(list)
    for (title, _), draws in runs.items():
        by_case[title] += draws
    rows = []
    for title, draws in by_case.items():
        lines = [each["finish line"] for each in draws if "finish line" in each]
        counts = [[cell for each in draws for cell in each[part]] for part in ("overall", "by month")]
        rows.append(
            [
                title,
                len(draws),
                held(lines),
                f"{100 * mean(value - true for true, value, *_ in lines):+.1f}" if lines else "",
                *(f"{held(cells)} ({held([each for each in cells if each[0] >= COMMON])})" for cells in counts),
                held([one for each in draws for one in each.get("recalls", ()) if one[0] is not None]),
                sum(each.get("noticed", False) for each in draws),
                sum(each.get("goal reached", False) and each["finish line"][0] < GOAL - 0.01 for each in draws),
            ]
        )
    header = ["Case", "Draws", "Finish line held", "Its mean error", "Counts held (common labels)", "By month"]
    print_table([*header, "Recalls", "A file was called unfamiliar", "A goal was wrongly reached"], rows)
    rows = [
        [
            title,
            name,
            f"{100 * mean(each['rise'] for each in draws):.1f}" if "rise" in draws[0] else "",
            f"{sum(each['announced'] for each in draws)} of {len(draws)}",
        ]
        for (title, name), draws in runs.items()
        if title.startswith(("a rise", "no change"))
    ]
    print_table(["Case", "Set", "Rise shown, points", "Draws that announce it, or with no change, any"], rows)
    rows = [
        [name, *(f"{100 * mean(each[place] for each in found):.1f}" for place in (0, 1)), held(found)]
        for (title, name), draws in runs.items()
        if title == "copies" and (found := [each["quality"] for each in draws if "quality" in each])
    ]
    print_table(["With copies", "True quality", "Quality shown", "Its interval held"], rows)


def main():
    flags = parser(__doc__)
    flags.add_argument("--cases", nargs="+", choices=list(CASES), default=list(CASES))
    flags.add_argument("--sets", nargs="+", help="in place of each case's own")
    flags.add_argument("--seeds", type=int, nargs="*", default=range(10), help="100 to 104 chose the settings")
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    open_cache(arguments)
    results, runs = Results(arguments.work / "intervals.jsonl"), defaultdict(list)
    with TrainerProcess() as trainer:
        for seed in arguments.seeds:
            for case in arguments.cases:
                for name in arguments.sets or CASES[case][1]:
                    results.get((case, name, seed), measure, arguments, trainer, case, name, seed)
    for (_, name, _), states in results.known.items():
        for title, figures in states.items():
            runs[title, name].append(figures)
    print_tables(runs)


if __name__ == "__main__":
    main()
