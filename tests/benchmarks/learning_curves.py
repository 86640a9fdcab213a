"""The quick recipe beside three peers, on the same draws, from no examples to all."""

from pathlib import Path
from statistics import mean

from data_sets import Results, load, open_cache, parser
from peers import NAMES, PEERS, Peers
from scoring import calibration_error, quality, suggestions_for, trained
from tables import print_table

from rubricator.core.training.options import TrainOptions

SETS = ("arxiv", "aapd", "ohsumed", "banking77", "r52", "r8", "clinc150", "mr", "20ng")
SIZES = ("0", "10", "20", "50", "100", "200", "1000", "all")
PRODUCT = "Rubricator"


def measure_set(arguments, name, cache, results):
    data_set = load(arguments.data, name, tuning=arguments.tuning)
    peers = Peers(data_set, cache)

    def product(examples, seed):
        job = data_set.job(examples, TrainOptions(arguments.model, seed=seed), cache)
        with trained(job, cache) as (predictor, seconds, _):
            suggestions = suggestions_for(predictor, data_set.test)
        figures = quality(data_set, [suggestion.labels for suggestion in suggestions])
        return figures | {"calibration": calibration_error(data_set, suggestions), "seconds": round(seconds, 1)}

    def rival(peer, examples):
        return quality(data_set, peers.suggest(peer, examples))

    for size in arguments.sizes:
        for seed in range(3 if size != "all" and 0 < int(size) < 1000 else 1):
            examples = data_set.draw(None if size == "all" else int(size), seed)
            results.get((name, PRODUCT, size, seed), product, examples, seed)
            for peer in () if arguments.no_peers else [peer for peer in PEERS if (peer == NAMES) == (size == "0")]:
                results.get((name, peer, size, seed), rival, peer, examples)


def average(results, name, who, size, figure="score"):
    values = [
        value[figure] for key, value in results.known.items() if key[:3] == (name, who, "0" if who == NAMES else size)
    ]
    return mean(values) if values else None


def draw_curves(results, sets, sizes, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 2.7 * -(-len(sets) // 3)), layout="constrained")
    styles = {
        PRODUCT: ("#b3311f", "o-"),
        NAMES: ("#777777", ":"),
        PEERS[1]: ("#2f9bdb", "s--"),
        PEERS[2]: ("#009e73", "^--"),
    }
    for number, name in enumerate(sets, 1):
        axes = figure.add_subplot(-(-len(sets) // 3), 3, number, title=name, xlabel="examples", ylabel="%")
        for who, (colour, line) in styles.items():
            points = [(place, average(results, name, who, size)) for place, size in enumerate(sizes)]
            measured = [point for point in points if point[1] is not None]
            axes.plot(*zip(*measured, strict=True), line, color=colour, label=who, markersize=4)
        axes.set_xticks(range(len(sizes)), sizes)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=90)


def main():
    flags = parser(__doc__)
    flags.add_argument("--sets", nargs="+", default=SETS)
    flags.add_argument("--sizes", nargs="+", default=SIZES)
    flags.add_argument("--model", choices=["glen", "lguided"], help="by default, what a project of that kind gets")
    flags.add_argument("--tuning", action="store_true", help="score on held-out training rows instead of the test rows")
    flags.add_argument("--no-peers", action="store_true")
    flags.add_argument(
        "--results", default="curves.jsonl", help="its name in the work folder; delete it to start afresh"
    )
    flags.add_argument("--report-only", action="store_true", help="measure nothing, and show what is already there")
    flags.add_argument("--plot", type=Path)
    arguments = flags.parse_args()
    cache, results = open_cache(arguments), Results(arguments.work / arguments.results)
    for name in () if arguments.report_only else arguments.sets:
        measure_set(arguments, name, cache, results)

    def table(who_of, figure, digits):
        def cells(name, who):
            values = [average(results, name, who, size, figure) for size in arguments.sizes]
            return [name, who, *("" if value is None else f"{value:.{digits}f}" for value in values)]

        print(f"\n{figure}")
        print_table(["Set", "Model", *arguments.sizes], [cells(name, who) for name in arguments.sets for who in who_of])

    table([PRODUCT, *(() if arguments.no_peers else PEERS)], "score", 1)
    table([PRODUCT], "calibration", 3)
    if arguments.plot:
        draw_curves(results, arguments.sets, arguments.sizes, arguments.plot)


if __name__ == "__main__":
    main()
