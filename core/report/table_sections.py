"""The tables of one question, each with the sentences that explain it."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from rubricator.core.analysis.intervals import Estimate
from rubricator.core.domain.sentiment import SENTIMENTS
from rubricator.core.report.blocks import Block, Heading, Paragraph, Table
from rubricator.core.report.question_figures import CrossTable, QuestionFigures
from rubricator.core.results import tables
from rubricator.core.results.counts import Differs, Results
from rubricator.core.results.drivers import Drivers, describe_effects
from rubricator.core.results.sentiments import SentimentResults, net_text
from rubricator.core.results.tables import MARKS, Figure, ResultTable

_MOST_PAIRS = 10
_MOST_UNDIVIDED, _MAIN_THEMES = 20, 12
_WIDE = 8  # groups
_CHARACTERS_ACROSS, _LONGEST_HEADING = 72, 14  # that a page has for columns of figures, and that one takes at most
_NET = "Net sentiment is the percentage of a theme's texts that praise, less the percentage that blame."
_RANGE = "The true figure lies in the likely range 19 times in 20."


def question_tables(figures: QuestionFigures, level: int) -> Iterator[Block]:
    yield Heading("All themes", level)
    yield from _themes(figures.overall)
    if figures.sentiments:
        yield Heading("Praise and blame for each theme", level)
        yield from _sentiments(figures.sentiments)
    if figures.drivers and figures.drivers.with_effect:
        yield Heading("Each theme's rating", level)
        yield from _drivers(figures.drivers, figures.best_rating)
    for each in figures.tables:
        yield Heading(f"By {each.title}", level)
        yield from cross_table(each, figures.overall)
    if pairs := figures.overall.pairs()[:_MOST_PAIRS]:
        yield Heading("Themes that occur together", level)
        yield Paragraph("These are the commonest pairs of themes in one text, as people and the model labelled them.")
        headings = ["Theme", "With", "Texts", "Times as often as by chance"]
        name = figures.overall.tree.short_name
        rows = [[name(each.first), name(each.second), f"{each.documents:,}", f"{each.lift:.1f}"] for each in pairs]
        yield Table(headings, rows, (), 2)


def further_tables(figures: QuestionFigures, level: int) -> Iterator[Block]:
    for each in figures.tables:
        if blocks := list(rest_of_cross_table(each, figures.overall, level + 1)):
            yield from [Heading(f"By {each.title}", level), *blocks]


def main_places(overall: Results, table: Results | None = None) -> set[int]:
    """Of many themes, the body of a report has the largest, those that the table marks, and their parents.

    It has none of a wide table that marks nothing.
    """
    tree, leaves = overall.tree, overall.largest_leaves
    if table and table.is_known.any() and len(_shown_groups(table)) > _WIDE and not table.differs.any():
        return set()
    if len(leaves) <= _MOST_UNDIVIDED or not overall.is_known.any():
        return set(range(len(tree)))
    marked, ids = np.flatnonzero(table.differs.any(0)).tolist() if table else [], [label.id for label in tree]
    kept = tree.with_ancestors(ids[at] for at in (*leaves[:_MAIN_THEMES], *marked))
    return {at for at, each in enumerate(ids) if each in kept}


def cross_table(table: CrossTable, overall: Results) -> Iterator[Block]:
    if not (results := table.results):
        yield Paragraph(f"This table could not be made. {table.problem}")
        return
    if main := main_places(overall, results):
        yield from _explained(results, overall, main)
    else:
        none = f"No theme's share differs between the {'periods' if results.breakdown.period else 'groups'}"
        yield Paragraph(f"{none} by more than chance. The whole table is in the appendix.")


def rest_of_cross_table(table: CrossTable, overall: Results, level: int) -> Iterator[Block]:
    if not (results := table.results):
        return
    main, every = main_places(overall, results), set(range(len(results.tree)))
    if not main:
        yield from _explained(results, overall, every)
    elif rest := every - main:
        yield Paragraph("These are the smaller themes. The part “Tables” has the others, and explains the figures.")
        yield from _shares(results, rest)
    if found := table.sentiments:
        yield Heading("Net sentiment", level)
        yield Paragraph(f"{_NET} The brackets hold the likely range.")
        groups = _shown_groups(results)
        nets = [[_net(found, group, at) for group in groups] for at in range(len(results.tree))]
        yield from _by_label(results, [results.groups.names[each] for each in groups], nets)


def _explained(results: Results, overall: Results, places: Collection[int]) -> Iterator[Block]:
    about = "Each figure is the share of its column's texts that have the theme."
    if not results.is_known.any():
        about = "Each figure counts only the texts that people labelled, since there are too few for an estimate."
    dates = f"The periods come from the column '{results.breakdown.column}'." * bool(results.breakdown.period)
    both = f"The table covers the {results.whole:,} rows that answer both questions." * bool(results.crossing)
    others = "The appendix has the smaller themes." * (len(places) < len(results.tree))
    said = [about, dates, both, tables.describe_marks(results, "texts"), results.groups.note, others]
    if results.is_known.any() and not (results.crossing or np.allclose(results.estimate.sum(0), overall.estimate[0])):
        said.append(
            "“All” adds up the columns, which are estimated apart, so it can differ a little from “All themes”."
        )
    yield Paragraph(" ".join(filter(None, said)))
    yield from _shares(results, places)


def _shown_groups(results: Results) -> list[int]:
    """A period with no texts stays, as a gap in time. A group that the filter has emptied does not."""
    return [at for at, size in enumerate(results.sizes) if size or not results.where]


def _shares(results: Results, places: Collection[int]) -> Iterator[Table]:
    figure = Figure.SHARE if results.is_known.any() else Figure.PEOPLE
    made, columns = tables.cross_table(results, figure), [1, *(at + 2 for at in _shown_groups(results))]
    bases, *rows = (
        [(is_told and made.text(row, column)) or "–" for column in columns]
        for row, is_told in enumerate([True, *(results.is_known | (figure is Figure.PEOPLE))])
    )
    names = results.crossing.other.labelling.tree.short_names() if results.crossing else results.groups.names
    return _by_label(results, [tables.TOTAL, *(names[at] for at in _shown_groups(results))], rows, bases, places)


def as_table(table: ResultTable) -> Table:
    rows = [[table.text(row, column) for column in range(len(table.headings))] for row in range(len(table.rows))]
    return Table(table.headings, rows)


def _themes(results: Results) -> Iterator[Block]:
    rows, (_, low, high) = [], (each[0] for each in results.shares)
    for each, is_known in zip(tables.records(results), results.is_known & (results.whole > 0), strict=True):
        estimates = ["–"] * 3
        if is_known:  # rounded as in the window
            ends = each["share_low"], each["share_high"]
            spread = "exact" if ends[0] == ends[1] else f"{100 * ends[0]:.1f}–{ends[1]:.1%}"
            estimates = [f"{each['share']:.1%}", spread, f"{round(each['estimate']):,}"]
        rows.append([*estimates, f"{each['people']:,}", f"{each['machine']:,}"])
    nested = "A theme includes those that are indented under it." * (len(results.largest_leaves) < len(results.tree))
    corrected = (
        "“Share” and “Texts” are estimates that allow for the model's errors, so they can differ from the number "
        f"of texts that got the theme. {_RANGE}"
    )
    notes = [
        tables.describe_base(results, "texts"),
        nested,
        "“By people” counts the texts to which people gave the theme.",
        corrected * bool((low < high)[results.is_known].any()),
    ]
    yield Paragraph(" ".join(filter(None, notes)))
    headings = ["Share", "Likely range", "Texts", "By people", "By the model"]
    width = len(headings) - (not results.machine.any())
    yield from _by_label(results, headings[:width], [row[:width] for row in rows])


def _sentiments(found: SentimentResults) -> Iterator[Block]:
    yield Paragraph(f"The counts of texts are estimates. {_NET}")
    rows = [[*(f"{each:,.0f}" for each in own), _net(found, 0, at)] for at, own in enumerate(found.estimate[0])]
    yield from _by_label(found.results, [*(each.capitalize() for each in SENTIMENTS), "Net (likely range)"], rows)


def _net(found: SentimentResults, group: int, at: int) -> str:
    return " ".join(net_text(found, group, at)).strip() or "–"


def _drivers(found: Drivers, best: str) -> Iterator[Block]:
    def ranged(figure: Estimate | None, style: str) -> str:
        said = f"{figure.value:{style}} ({figure.low:{style}} to {figure.high:{style}})" if figure else "–"
        return said.replace("-", "−")

    told = sorted((each for each in found.labels if each.effect), key=lambda each: -each.share)
    yield Paragraph(f"{describe_effects(found, 'theme', 'texts')} The brackets hold the likely range.")
    rows = [
        [
            each.name,
            f"{round(each.share, 4):.1%}",
            ranged(each.mean, ".2f"),
            f"{MARKS[each.differs]} {ranged(each.effect, '+.2f')}".strip(),
        ]
        for each in told
    ]
    yield Table(["Theme", "Share", "Mean rating", "Effect"], rows, is_lower_better=best == Differs.LOWER)


def _by_label(
    results: Results,
    headings: Sequence[str],
    rows: Sequence[Sequence[str]],
    bases: Sequence[str] = (),
    places: Collection[int] = (),
) -> Iterator[Table]:
    """`rows` are in the tree's order, and are shown with the largest first. A table too wide for a page is divided.

    With `places`, it has only those rows, and a row whose parent is not among them is named by its path.
    """
    tree, labels = results.tree, list(results.tree)
    order = [at for at in results.largest_first if at in places or not places]
    shown, named, depths = {labels[at].id for at in order}, [("Base (texts)", bases)] * bool(bases), [0] * bool(bases)
    for at in order:
        depths.append(depth := len(shown.intersection(tree.ancestors(labels[at].id))))
        named.append((labels[at].name if depth else tree.path(labels[at].id), rows[at]))
    needed = sum(
        2 + max(min(len(heading), _LONGEST_HEADING), *(len(row[place]) for _, row in named), 0)
        for place, heading in enumerate(headings)
    )
    for part in np.array_split(np.arange(len(headings)), max(1, -(-needed // _CHARACTERS_ACROSS))):
        cells = [[name, *(row[each] for each in part)] for name, row in named]
        yield Table(["Theme", *(headings[each] for each in part)], cells, depths)
