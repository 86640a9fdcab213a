"""A question's findings in plain sentences. Each is made from a figure that the report shows further on."""

import math
import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from rubricator.core.domain.deciders import LabelSource, Status
from rubricator.core.domain.sentiment import SENTIMENTS, Sentiment
from rubricator.core.estimation.unlabelled_sample import FEWEST_ANSWERS
from rubricator.core.report.blocks import Paragraph
from rubricator.core.report.question_figures import QuestionFigures
from rubricator.core.results.counts import Differs, Results
from rubricator.core.results.summaries import describe_rightness

_FEWEST_FELT = 5  # documents with one sentiment, for a label to be named
_SHIFTED = 0.2  # of the texts, which would have to change their group for two mixes to be alike
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


class _Item(str):
    """A sentence that stands in a list, below the others of its finding."""


def findings(figures: QuestionFigures, most: int) -> list[Paragraph]:
    """Each names at the `most` so many things."""
    parts = {
        "The biggest themes.": _biggest(figures.overall, most + 1),
        "Praise and blame.": _praise_and_blame(figures, most),
        "What changed.": _changes(figures, most),
        "Who differs.": _differences(figures, most),
        "What drives the rating.": _drivers(figures, most),
        "How far to trust this.": _trust(figures),
    }
    blocks = []
    for lead, sentences in parts.items():
        if said := list(sentences):
            items = [each for each in said if isinstance(each, _Item)]
            blocks.append(Paragraph(" ".join(each for each in said if each not in items), lead))
            blocks += [Paragraph(each, is_item=True) for each in items]
    return blocks


def period_in_words(name: str) -> str:
    """Such as "March 2026" for a month. Any other period keeps its name."""
    month = re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])", name)
    return f"{_MONTHS[int(month[2]) - 1]} {month[1]}" if month else name


def _biggest(results: Results, most: int) -> Iterator[str]:
    share, names = results.shares[0][0], results.short_names
    if places := [at for at in results.largest_leaves if results.is_known[at] and round(results.estimate[0, at])][
        :most
    ]:
        is_exact = (results.low[0, places] == results.high[0, places]).all()
        yield (
            f"The most common theme is “{names[places[0]]}”, in "
            f"{'about ' * (not is_exact)}{_percent(share[places[0]])} "
            f"of the {results.whole:,} texts."
        )
        if others := [f"“{names[at]}” ({_percent(share[at])})" for at in places[1:]]:
            yield f"Next {'comes' if len(others) == 1 else 'come'} {_joined(others)}."
        if (empty := results.rows.blank + results.rows.non_answers) and not results.where:
            yield f"These figures leave out {empty:,} row{'s' * (empty > 1)} with no text or with a non-answer."
    elif results.where and not results.whole:
        yield "No text passes the filter."
    elif results.is_known.all():
        yield "No text has a theme."
    else:
        yield f"Too few texts are labelled to tell. An estimate takes {FEWEST_ANSWERS} that people read, and a model."


def _praise_and_blame(figures: QuestionFigures, most: int) -> Iterator[str]:
    if not (found := figures.sentiments):
        return
    if found.is_unchecked:
        yield "A chart shows the model's guesses. Too few of them were checked for the findings to name a theme."
        return
    results = found.results
    for sentiment, noun in ((Sentiment.POSITIVE, "praise"), (Sentiment.NEGATIVE, "blame")):
        counts = found.estimate[0, :, SENTIMENTS.index(sentiment)]
        told = (at for at in results.largest_leaves if results.is_known[at] and not np.isnan(found.net[0][0, at]))
        places = sorted((at for at in told if counts[at] >= _FEWEST_FELT), key=lambda at: -counts[at])[: min(most, 2)]
        if named := [f"“{results.short_names[at]}” (about {counts[at]:,.0f} texts)" for at in places]:
            yield f"Most {noun} goes to {_joined(named)}."


def _changes(figures: QuestionFigures, most: int) -> Iterator[str]:
    timed = [each.results for each in figures.tables if each.results and each.results.latest_two]
    # Those that the person picked come first, and then dates.
    timed.sort(key=lambda each: (not set(figures.periods or [""]) <= set(each.groups.names), each.breakdown.by_import))
    if not timed or not (results := timed[0]).is_known.any():
        return
    between, place = results.periods(figures.periods), {label.id: at for at, label in enumerate(results.tree)}
    span = "from {} to {}".format(*(period_in_words(results.groups.names[each]) for each in between))
    changes = results.changes(between)
    changes = [
        each for each in changes if not _repeats_a_child(results, each.label_id, [one.label_id for one in changes])
    ]
    said = [
        f"“{results.short_names[place[each.label_id]]}” {'rose' if each.differs is Differs.HIGHER else 'fell'} from "
        f"{_percent(each.before)} to {_percent(each.after)}"
        for each in changes[:most]
    ]
    is_latest = between == results.latest_two or figures.periods == tuple(
        results.groups.names[each] for each in between
    )
    skipped = "Later periods" if between[1] != results.latest_two[1] else "The periods between them"
    later = [f"{skipped} have too few texts to compare."] * (not is_latest)
    if said:
        yield f"F{span[1:]}, {_joined(said)}.{_further(len(changes) - most, 'change')}"
        yield from later
        yield from _shifted_mix(figures, results, between[1], between[:1])
        return
    sizes = " and ".join(f"{results.sizes[each]:,}" for each in between)
    if results.is_small[between].any():
        yield f"With {sizes} texts, there are too few to show a change {span}."
    else:
        yield f"No theme changed by more than chance {span} ({sizes} texts)."
    yield from later
    higher = results.differs[: results.groups.in_time] * results.is_plotted[: results.groups.in_time, None] > 0
    peaks = [
        (group, f"“{results.short_names[at]}” in {period_in_words(results.groups.names[group])}")
        for at in results.largest_leaves
        for group in np.flatnonzero(higher[:, at])[-1:]
    ]
    if peaks:
        yield f"Over the whole time, the share is unusually high for {_joined([each for _, each in peaks[:most]])}."
        yield from _shifted_mix(figures, results, peak := peaks[0][0], set(range(results.groups.in_time)) - {peak})


def _shifted_mix(figures: QuestionFigures, timed: Results, period: int, others: Collection[int]) -> Iterator[str]:
    """A theme's share also moves when the texts come from other groups than before."""
    periods, shifted = timed.groups.of[timed.ids], []
    for each in (table.results for table in figures.tables):
        if each and each.differs.any() and not (each.groups.in_time or each.crossing or _is_of_rating(figures, each)):
            sides = (periods == period, np.isin(periods, list(others)))
            one, other = (np.bincount(each.groups.of[timed.ids[side]], minlength=len(each.sizes)) for side in sides)
            if np.abs(one / max(1, one.sum()) - other / max(1, other.sum())).sum() / 2 >= _SHIFTED:
                shifted.append(each.breakdown.heading)
    if shifted:
        when = period_in_words(timed.groups.names[period])
        yield f"The mix of texts by {_joined(shifted)} was different in {when}, which may be the cause."


def _is_of_rating(figures: QuestionFigures, results: Results) -> bool:
    return bool(figures.drivers and results.breakdown.column == figures.drivers.column)


def _differences(figures: QuestionFigures, most: int) -> Iterator[str]:
    tables = [each.results for each in figures.tables if each.results and not each.results.groups.in_time]
    tables = [each for each in tables if each.is_known.any() and np.count_nonzero(each.sizes) > 1]
    tables = [each for each in tables if not _is_of_rating(figures, each)] or tables
    found: list[tuple[float, int, str]] = []
    for results in tables:
        totals, ids = results.totals.estimate.sum(0), [label.id for label in results.tree]
        for group, at in np.argwhere(results.differs).tolist():
            marked = [ids[each] for each in np.flatnonzero(results.differs[group] == results.differs[group, at])]
            if _repeats_a_child(results, ids[at], marked) or not results.is_plotted[group]:
                continue
            share, size = results.shares[0][group, at], results.sizes[group]
            rest = (totals[at] - results.estimate[group, at]) / (results.whole - size)
            said = (
                f"{results.groups.names[group]} ({results.breakdown.heading}): “{results.short_names[at]}” comes up in "
                f"{_percent(share)} of its texts, against {_percent(rest)} of all the others."
            )
            is_plain = share > rest and not results.groups.names[group].startswith("(")
            found.append((abs(share - rest) + is_plain, at, said))
    first_of_label = {at: said for _, at, said in sorted(found, key=lambda each: each[0])}
    ranked = [said for _, at, said in sorted(found, key=lambda each: -each[0]) if first_of_label[at] == said]
    if ranked:
        clearest = (
            "This is the clearest difference" if min(most, len(ranked)) == 1 else "These are the clearest differences"
        )
        yield f"{clearest}{', and the tables mark more' * (len(ranked) > most)}."
        yield from map(_Item, ranked[:most])
    elif any(each.differs.any() for each in tables):
        yield "Only groups with few texts differ. The tables mark them."
    elif tables:
        yield f"By {_joined([each.breakdown.heading for each in tables], 'or')}, no theme differs by more than chance."


def _drivers(figures: QuestionFigures, most: int) -> Iterator[str]:
    if not (found := figures.drivers) or not found.with_effect:
        return
    best = figures.best_rating
    yield (
        f"“{found.column}” runs from {found.scale[0]:g} to "
        f"{found.scale[1]:g}{f', where {best} is better' * bool(best)}, "
        f"and its average for these texts is {found.mean:.1f}."
    )
    marked = [(each, effect) for each, effect in found.with_effect if each.differs]
    for differs in dict.fromkeys(each.differs for each, _ in marked):
        named = [
            f"“{each.name}” (by {abs(effect.value):.{1 if abs(effect.value) >= 0.1 else 2}f})"
            for each, effect in marked
            if each.differs is differs
        ]
        verdict = differs if not best else "better" if differs == best else "worse"
        yield f"It is {verdict} in texts about {_joined(named[:most])}."
    if not marked:
        yield "Allowing for the number of themes, none goes with a higher or a lower value by more than chance."


def _trust(figures: QuestionFigures) -> Iterator[str]:
    results, line, check = figures.overall, figures.line, figures.spot_check
    counts = results.counts
    read, in_bulk, left = counts.of(LabelSource.PERSON), counts.having(Status.BULK), counts.of(None)
    if results.where:
        yield "The labels were made for all texts, and not only for those of this report."
    if read == counts.documents:
        yield f"People labelled all {read:,} texts, so the counts are exact." if read else "There are no texts."
        return
    others = {
        "a model labelled {:,}": counts.having(Status.MACHINE),
        "{:,} were labelled in bulk without being read": in_bulk,
        "{:,} have no label yet": left,
    }
    *first, last = [
        f"People labelled {read:,} of the {counts.documents:,} texts"
        + f" ({counts.copies:,} are repeats)" * bool(counts.copies),
        *(said.format(count) for said, count in others.items() if count),
    ]
    yield f"{', '.join(first)}, and {last}." if first else f"{last}."
    if check and check.figure and not check.is_void:
        right = len(check.drawn) - len(check.wrong_ids)
        yield f"A person checked {len(check.drawn):,} of the model's texts at random, and agreed with {right:,}."
    elif line and line.unfinished:
        yield describe_rightness(line, single_label=results.labelling.single_label, is_labelled=not left, noun="texts")
        if counts.having(Status.MACHINE) and not line.is_rough:
            yield "That is an estimate, since nobody has spot-checked the model's labels."
    if in_bulk:
        yield "The figures take the labels that were given in bulk as right."
    if places := [at for at in results.largest_leaves[:5] if results.is_known[at]]:
        share, least, most = (each[0, places] for each in results.shares)
        if points := math.ceil(100 * np.maximum(share - least, most - share).max() - 1e-6):
            yield (
                "The shares allow for the model's errors, and those of the biggest themes may be off by up to "
                f"{points} percentage point{'s' * (points > 1)}."
            )
    if unknown := sum(not results.is_known[at] for at in results.largest_leaves) * bool(places):
        yield f"The model has not learned {unknown} of the themes, so these findings leave those out."
    if results.unfamiliar:
        yield "Many of the newer texts are unlike those that people read, and may be about themes that are missing."


def _repeats_a_child(results: Results, label_id: int, named: Sequence[int]) -> bool:
    """A parent is not named where a label under it says the same more exactly."""
    return any(label_id in results.tree.ancestors(each) for each in named)


def _further(count: int, noun: str) -> str:
    return f" The report lists {count} further {noun}{'s' * (count > 1)}." * (count > 0)


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 or share < 0.0005 else f"{share:.1%}"


def _joined(parts: Sequence[str], word: str = "and") -> str:
    return ", ".join(parts[:-1]) + f" {word} " * (len(parts) > 1) + parts[-1]
