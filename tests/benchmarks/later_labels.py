"""January's count of a label that was added, or split off, only in February. Both months are drawn from one set."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
from data_sets import Results, add_shrink_flag, load, parser, shrunk

from rubricator.core.formats.source import Source
from rubricator.core.importing import import_files
from rubricator.core.insight.grouping import Breakdown
from rubricator.core.insight.results import count_results
from rubricator.core.insight.unfinished import scoring_here
from rubricator.core.project import Project
from rubricator.core.trainer_process import TrainerProcess
from rubricator.core.training.retrain import retrain

MONTH, LATER = 400, 4  # documents, and labels


def measure(arguments, trainer, data, how, seed):
    """For each later label: January's true count, its estimate and interval, and whether a change is announced."""
    size, folder = shrunk(MONTH, arguments), arguments.work / "later-labels"
    rows = [
        replace(each, yes=[data.tree[one].name.replace("/", " ") for one in each.yes])
        for each in data.draw(2 * size, seed)
    ]
    common = [name for name, _ in Counter(name for row in rows for name in row.yes).most_common()]
    later = common[1::2][:LATER] if len(common) > 2 * LATER else common[-2:]
    parents = (
        {name: " and ".join(later[place // 2 * 2 :][:2]) for place, name in enumerate(later)} if how == "split" else {}
    )
    then = {name: parents.get(name) for name in later}
    now = {name: f"{parent}/{name}" for name, parent in parents.items()}

    def bring_in(month, some, paths):
        lines = [
            {"id": f"{month}-{number}", "text": row.text, "machine_labels": [], "state": "reviewed"}
            | {"labels": sorted({paths.get(name, name) for name in row.yes} - {None})}
            for number, row in enumerate(some)
        ]
        (file := arguments.work / f"{month}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        import_files(project, [Source(file)], treat_as="new")

    shutil.rmtree(folder, ignore_errors=True)
    single_label = all(len(row.yes) == 1 for row in rows)
    labels = {(then.get(name, name),): "" for name in common if then.get(name, name)}
    with Project.create(folder, single_label=single_label, labels=labels, encoder=arguments.encoder) as project:
        project.cache_folder = arguments.work
        bring_in("january", rows[:size], then)
        bring_in("february", rows[size:], now)
        retrain(project, trainer)
        found = count_results(project, Breakdown(by_import=True), scoring_here(project))
    changed = {each.label_id for each in found.changes()}
    return [
        [sum(label.name in row.yes for row in rows[:size])]
        + [round(float(each[0, at]), 1) for each in (found.estimate, found.low, found.high)]
        + [label.id in changed]
        for at, label in enumerate(found.tree)
        if label.name in later
    ]


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="*", default=["nhs-themes", "restaurants", "banking77", "trec"])
    flags.add_argument("--seeds", type=int, nargs="*", default=[2, 3], help="the draws 0 and 1 chose the settings")
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    results = Results(arguments.work / "later-labels.jsonl")
    with TrainerProcess() as trainer:
        for name in arguments.sets:
            data = load(arguments.data, name, tuning=True)
            for how in ("add", "split"):
                runs = (
                    results.get((name, how, seed), measure, arguments, trainer, data, how, seed)
                    for seed in arguments.seeds
                )
                true, estimate, low, high, changed = np.concatenate(list(runs)).T
                print(
                    f"{name}, {how}: true {true.mean():.0f}, estimate {estimate.mean():.0f} ({low.mean():.0f} to "
                    f"{high.mean():.0f}); held {((low <= true) & (true <= high)).sum()} of {len(true)}; "
                    f"{changed.sum():.0f} changes announced"
                )


if __name__ == "__main__":
    main()
