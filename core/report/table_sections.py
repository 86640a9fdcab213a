"""The tables of one question, each with the sentences that explain it."""

from collections.abc import Iterator, Sequence

import numpy as np

from rubricator.core.analysis.intervals import Estimate
from rubricator.core.domain.sentiment import SENTIMENTS
from rubricator.core.report.blocks import Block, Heading, Paragraph, Table
from rubricator.core.report.question_figures import CrossTable, QuestionFigures
from rubricator.core.results import tables
from rubricator.core.results.counts import Results
from rubricator.core.results.drivers import Drivers, describe_effects
from rubricator.core.results.sentiments import SentimentResults, net_text
from rubricator.core.results.tables import MARKS, Figure, ResultTable

_MOST_PAIRS = 10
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
        yield from _drivers(figures.drivers)
    for each in figures.tables:
        yield Heading(f"By {each.title}", level)
        yield from cross_table(each, figures.overall, level + 1)
    if pairs := tables.pairs_table(figures.overall).rows[:_MOST_PAIRS]:
        yield Heading("Themes that occur together", level)
        yield Paragraph("These are the commonest pairs of themes in one text, as people and the model labelled them.")
        headings = ["Theme", "With", "Texts", "Times as often as by chance"]
        yield Table(headings, [[one, other, f"{count:,}", f"{lift}"] for one, other, count, lift in pairs], (), 2)


def cross_table(table: CrossTable, overall: Results, level: int) -> Iterator[Block]:
    if not (results := table.results):
        yield Paragraph(f"This table could not be made. {table.problem}")
        return
    figure = Figure.SHARE if results.is_known.any() else Figure.PEOPLE
    about = "Each figure is the share of its column's texts that have the theme."
    if figure is Figure.PEOPLE:
        about = "Each figure counts only the texts that people labelled, since there are too few for an estimate."
    dates = f"The periods come from the column '{results.breakdown.column}'." * bool(results.breakdown.period)
    both = f"The table covers the {results.whole:,} rows that answer both questions." * bool(results.crossing)
    yield Paragraph(
        " ".join(filter(None, [about, dates, both, tables.describe_marks(results, "texts"), results.groups.note]))
    )
    made = tables.cross_table(results, figure)
    # A period with no texts stays, as a gap in time. A group that the filter has emptied does not.
    groups = [at for at, size in enumerate(results.sizes) if size or not results.where]
    columns = [1, *(at + 2 for at in groups)]
    bases, *rows = (
        [(is_told and made.text(row, column)) or "–" for column in columns]
        for row, is_told in enumerate([True, *(results.is_known | (figure is Figure.PEOPLE))])
    )
    yield from _by_label(results, [made.headings[each] for each in columns], rows, bases)
    if figure is Figure.SHARE and not (results.crossing or np.allclose(results.estimate.sum(0), overall.estimate[0])):
        said = "“All” adds up the columns, which are estimated apart, so it can differ a little from the first table."
        yield Paragraph(said, is_note=True)
    if found := table.sentiments:
        yield Heading("Net sentiment", level)
        yield Paragraph(f"{_NET} The brackets hold the likely range.")
        nets = [[_net(found, group, at) for group in groups] for at in range(len(results.tree))]
        yield from _by_label(results, [results.groups.names[each] for each in groups], nets)


def as_table(table: ResultTable, first: str = "", text_columns: int = 1) -> Table:
    rows = [[table.text(row, column) for column in range(len(table.headings))] for row in range(len(table.rows))]
    return Table([first or table.headings[0], *table.headings[1:]], rows, (), text_columns)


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
        f"The estimate corrects for the model's errors, so it can differ from the two columns after it. {_RANGE}"
    )
    notes = [tables.describe_base(results, "texts"), nested, corrected * bool((low < high)[results.is_known].any())]
    yield Paragraph(" ".join(filter(None, notes)))
    headings = ["Share", "Likely range", "Texts, estimated", "Labelled by people", "Labelled by the model"]
    yield from _by_label(results, headings, rows)


def _sentiments(found: SentimentResults) -> Iterator[Block]:
    yield Paragraph(f"The counts of texts are estimates. {_NET}")
    rows = [[*(f"{each:,.0f}" for each in own), _net(found, 0, at)] for at, own in enumerate(found.estimate[0])]
    yield from _by_label(found.results, [*(each.capitalize() for each in SENTIMENTS), "Net (likely range)"], rows)


def _net(found: SentimentResults, group: int, at: int) -> str:
    return " ".join(net_text(found, group, at)).strip() or "–"


def _drivers(found: Drivers) -> Iterator[Block]:
    def ranged(figure: Estimate | None, style: str) -> str:
        said = f"{figure.value:{style}} ({figure.low:{style}} to {figure.high:{style}})" if figure else "–"
        return said.replace("-", "−")

    told = sorted((each for each in found.labels if each.effect), key=lambda each: -each.share)
    yield Paragraph(f"{describe_effects(found, 'theme', 'texts')} The brackets hold the likely range.")
    rows = [
        [
            each.name,
            f"{each.share:.1%}",
            ranged(each.mean, ".2f"),
            f"{MARKS[each.differs]} {ranged(each.effect, '+.2f')}".strip(),
        ]
        for each in told
    ]
    yield Table(["Theme", "Share", "Mean rating", "Effect"], rows)


def _by_label(
    results: Results, headings: Sequence[str], rows: Sequence[Sequence[str]], bases: Sequence[str] = ()
) -> Iterator[Table]:
    """`rows` are in the tree's order, and are shown with the largest first. A table too wide for a page is divided."""
    tree, labels, order = results.tree, list(results.tree), results.largest_first
    named = [*[("Base (texts)", bases)] * bool(bases), *((labels[at].name, rows[at]) for at in order)]
    depths = [*[0] * bool(bases), *(len(tree.ancestors(labels[at].id)) for at in order)]
    needed = sum(
        2 + max(min(len(heading), _LONGEST_HEADING), *(len(row[place]) for _, row in named), 0)
        for place, heading in enumerate(headings)
    )
    for part in np.array_split(np.arange(len(headings)), max(1, -(-needed // _CHARACTERS_ACROSS))):
        cells = [[name, *(row[each] for each in part)] for name, row in named]
        yield Table(["Theme", *(headings[each] for each in part)], cells, depths)
