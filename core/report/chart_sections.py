"""The charts of one question, each with the sentences that explain it."""

from collections.abc import Iterator, Sequence

import numpy as np

from rubricator.core.report import charts
from rubricator.core.report.blocks import Block, Chart, Heading, Paragraph, Table
from rubricator.core.report.question_figures import CrossTable, QuestionFigures
from rubricator.core.results.counts import Results
from rubricator.core.results.drivers import describe_ratings
from rubricator.core.results.tables import MARKS

_MOST_BARS, _MOST_PANELS, _MOST_GROUPS, _FEWEST_COMPARED = 20, 6, 12, 5


def question_charts(figures: QuestionFigures, level: int) -> Iterator[Block]:
    results = figures.overall
    if places := [at for at in results.largest_leaves if results.is_known[at] and results.estimate[0, at]]:
        yield Heading("The biggest themes", level)
        some = f"The chart shows the {_MOST_BARS} largest themes, and the tables show all." * (len(places) > _MOST_BARS)
        several = "A text may have several themes, so the shares can add up to over 100%."
        if said := " ".join(filter(None, [some, several * (not results.labelling.single_label)])):
            yield Paragraph(said)
        yield Chart(charts.share_bars(results, places[:_MOST_BARS]), "The share of each of the largest themes")
    if figures.sentiments:
        yield Heading("Praise and blame", level)
        if figures.sentiments.is_unchecked:
            yield Paragraph("These are the model's guesses, of which too few were checked.")
        bars = charts.sentiment_bars(figures.sentiments, results.largest_leaves[:_MOST_BARS])
        yield Chart(bars, "Each theme's praise and blame")
    for each in figures.tables:
        yield from _by_group(each, figures.periods, level)
    if (drivers := figures.drivers) and drivers.with_effect:
        yield Heading("What drives the rating", level)
        yield Paragraph(
            f"{describe_ratings(drivers, 'texts')} A theme further to the right is more common. One above the line "
            "goes with a higher value, and one below it with a lower. A grey theme's effect may be due to chance. "
            "The themes that matter most have numbers."
            + f" {figures.best_rating.capitalize()} is better."
            * bool(figures.best_rating)
        )
        yield Chart(
            charts.effects_against_shares(drivers, figures.best_rating),
            "Each theme's effect on the rating, against its share",
        )


def _by_group(table: CrossTable, periods: Sequence[str] | None, level: int) -> Iterator[Block]:
    """Over time, the themes that moved and then the largest. Otherwise, only those that differ."""
    if not (results := table.results):
        return
    between, is_dated = results.periods(periods), bool(results.breakdown.period)
    changes = results.changes(between)
    is_comparable = is_dated and not results.is_small[between].any()
    compared = results.changes(between, every=True)[: max(len(changes), _FEWEST_COMPARED * is_comparable)]
    groups = np.flatnonzero(results.is_plotted[: results.groups.in_time if is_dated else None]).tolist()
    places, moved = _moved_first(results, [each.label_id for each in changes])
    places = places[: _MOST_PANELS if is_dated else min(moved, _MOST_PANELS)]
    is_drawn = bool(places) and len(groups) > 1 and (is_dated or len(groups) <= _MOST_GROUPS)
    if is_drawn or compared:
        yield Heading(f"{'What changed' if results.groups.in_time else 'Who differs'}, by {table.title}", level)
    if is_drawn:
        which = "the themes that differ most"
        if is_dated:
            which = "the themes that stand out in some period, and then the largest" if moved else "the largest themes"
        small = " Those with few texts are left out." * bool((results.is_small & ~results.is_plotted).any())
        yield Paragraph(
            f"The charts show {which}. A {'band' if is_dated else 'line'} shows the likely range of a share."
            + small.replace("Those", "Periods" if is_dated else "Groups")
        )
        yield Chart(charts.shares_by_group(results, places, groups, results.groups.names), f"Shares by {table.title}")
    if compared:
        before, after = (results.groups.names[each] for each in between)
        marks = "▲ and ▼ mark a change beyond chance." if changes else "Each of these changes may be due to chance."
        yield Paragraph(f"These shares differ most between {before} and {after}. {marks}")
        rows = [
            [
                results.tree.short_name(each.label_id),
                *(f"{share:.1%}" for share in (each.before, each.after)),
                f"{MARKS[each.differs]} {100 * (each.after - each.before):+.1f}".replace("-", "−").strip(),
            ]
            for each in compared
        ]
        yield Table(["Theme", before, after, "Change, in points"], rows)


def _moved_first(results: Results, changed: Sequence[int]) -> tuple[list[int], int]:
    """The places of the leaves that have an estimate, with how many of them changed or differ."""
    has_moved = results.differs.any(0) | np.isin([label.id for label in results.tree], changed)
    places = [at for at in results.largest_leaves if results.is_known[at]]
    gaps = np.abs(results.shares[0] - results.totals.estimate.sum(0) / max(1, results.whole)) * (results.differs != 0)
    return sorted(places, key=lambda at: (not has_moved[at], -gaps[:, at].max(initial=0))), int(has_moved[places].sum())
