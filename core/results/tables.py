"""The results as tables, which the window, the command and the report all show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np

from rubricator.core.estimation.label_matrices import Counts
from rubricator.core.estimation.unlabelled_sample import FEWEST_ANSWERS
from rubricator.core.formats.grid import distinct
from rubricator.core.formats.headings import listed
from rubricator.core.formats.plain_table import save_table
from rubricator.core.formats.stored_cells import Cell
from rubricator.core.results.counts import Crossing, Results
from rubricator.core.results.summaries import describe_unfamiliar
from rubricator.core.util.progress import Progress, Step, silent

CROSSING_METHOD = (
    "A row counts as people gave it. Where they did not, each model's calibrated scores stand in, joined by an odds "
    "ratio for each pair of labels, since a plain product would shrink the association. That ratio is estimated from "
    "the scores, and from people's answers against their held-out scores. The 95% intervals allow for the doubt about "
    "it, for chance, and for the bias of both models."
)


class Figure(StrEnum):
    ESTIMATE = "Estimated documents"
    SHARE = "Estimated share"
    PEOPLE = "People's answers"
    MACHINE = "Machine labels"


@dataclass(frozen=True)
class ResultTable:
    title: str
    headings: list[str]
    rows: list[list[Any]]
    shares: frozenset[int] = frozenset()  # the columns that hold fractions
    screen_order: tuple[list[int], list[int]] | None = None  # of its rows and its columns, if not their own

    def rearranged(self, rows: Sequence[int], columns: Sequence[int]) -> "ResultTable":
        cells = [[self.rows[row][column] for column in columns] for row in rows]
        shares = frozenset(place for place, column in enumerate(columns) if column in self.shares)
        return replace(
            self, headings=[self.headings[each] for each in columns], rows=cells, shares=shares, screen_order=None
        )

    def text(self, row: int, column: int) -> str:
        value = self.rows[row][column]
        if value is None or isinstance(value, str):
            return value or ""
        return f"{value:.1%}" if column in self.shares else f"{value:,}"

    def save(self, target: Path, progress: Progress = silent) -> None:
        def rows() -> Iterator[list[Any]]:
            yield distinct(self.headings)
            for done, row in enumerate(self.rows):
                progress(Step("Saving the table", done, len(self.rows)))
                yield [Cell(value, None, "0.0%") if place in self.shares else value for place, value in enumerate(row)]

        widths = {
            place: 36 if self.rows and isinstance(self.rows[0][place], str) else 14
            for place in range(len(self.headings))
        }
        save_table(target, rows(), title="Results", widths=widths)


def records(results: Results) -> list[dict[str, Any]]:
    """One for each group and label, as `results --json` prints them."""
    paths, is_grouped = [results.tree.path(label.id) for label in results.tree], bool(results.breakdown.heading)
    figures = (results.people, results.machine, results.estimate, results.low, results.high, *results.shares)
    return [
        {
            "label": path,
            "group": name if is_grouped else None,
            "people": round(people),
            "machine": round(machine),
            "estimate": round(estimate, 1),
            "low": round(low),
            "high": round(high + 0.499),
            "share": round(share, 4) if size else None,
            "share_low": round(share_low, 4) if size else None,
            "share_high": round(share_high, 4) if size else None,
            "documents": size,
        }
        for group, (name, size) in enumerate(zip(results.groups.names, results.sizes.tolist(), strict=True))
        for path, people, machine, estimate, low, high, share, share_low, share_high in zip(
            paths, *(each[group].tolist() for each in figures), strict=True
        )
    ]


def counts_table(results: Results) -> ResultTable:
    """A row for each group and label."""
    heading = results.breakdown.heading
    rows = [
        [
            *([each["group"], each["documents"]] if heading else []),
            *(each[name] for name in ("label", "people", "machine")),
            round(each["estimate"]),
            *(each[name] for name in ("low", "high", "share", "share_low", "share_high")),
        ]
        for each in records(results)
    ]
    headings = [*([heading, "Documents"] if heading else []), "Label", "People", "Machine", "Estimate", "Low", "High"]
    headings += ["Share", "Share, low", "Share, high"]
    return ResultTable("Counts", headings, rows, frozenset(range(len(headings) - 3, len(headings))))


def values_of(results: Results, figure: Figure) -> tuple[Counts, Counts, Counts]:
    """With the low and the high end of their intervals."""
    if figure in (Figure.PEOPLE, Figure.MACHINE):
        return (results.people if figure is Figure.PEOPLE else results.machine,) * 3
    return results.shares if figure is Figure.SHARE else (results.estimate, results.low, results.high)


def cross_table(results: Results, figure: Figure) -> ResultTable:
    """A row for each label, and a column for each group. The last row has the groups' sizes, or their whole."""
    is_share, values = figure is Figure.SHARE, values_of(results, figure)[0].T
    cells = values.round(4).tolist() if is_share else values.round().astype(int).tolist()
    if is_share:  # a group with no documents has none
        cells = [[each if size else None for each, size in zip(own, results.sizes, strict=True)] for own in cells]
    rows = [[results.tree.path(label.id), *own] for label, own in zip(results.tree, cells, strict=True)]
    rows += [] if is_share else [["All documents", *_group_sizes(results, figure)]]
    shares = frozenset(range(1, len(results.sizes) + 1) if is_share else ())
    table = ResultTable(f"{figure} by {results.breakdown.title}", ["Label", *results.groups.names], rows, shares)
    if not results.crossing:
        return table
    # Two label trees make a large table that is mostly zeros, so a screen begins with its largest rows and columns.
    down, across = (np.argsort(-each, kind="stable") for each in (results.estimate.sum(0), results.sizes))
    return replace(table, screen_order=([*down.tolist(), *range(len(down), len(rows))], [0, *(across + 1).tolist()]))


def _group_sizes(results: Results, figure: Figure) -> list[int]:
    """Another question's labels are counted in the same way as the cells above them."""
    if not results.crossing or figure is Figure.ESTIMATE:
        return list(results.sizes.tolist())
    given, carried = (each.sum(0) for each in (results.crossing.other.by_people, results.crossing.other.carried))
    return list((given if figure is Figure.PEOPLE else carried - given).tolist())


def changes_table(results: Results) -> ResultTable:
    names = [results.groups.names[each] for each in results.latest_two] or ["Before", "After"]
    rows = [
        [results.tree.path(each.label_id), "rose" if each.after > each.before else "fell"]
        + [round(float(share), 4) for share in (each.before, each.after, each.after - each.before)]
        for each in results.changes()
    ]
    return ResultTable("Changes", ["Label", "Its share", *names, "Difference"], rows, frozenset([2, 3, 4]))


def pairs_table(results: Results) -> ResultTable:
    path = results.tree.path
    rows = [[path(each.first), path(each.second), each.documents, round(each.lift, 1)] for each in results.pairs()]
    return ResultTable("Labels together", ["Label", "With", "Documents", "Times as often as by chance"], rows)


def describe_base(results: Results) -> str:
    """What the counts and the shares are of."""
    if results.crossing:
        return _describe_crossed_base(results, results.crossing)
    rows, documents = results.rows, int(results.sizes.sum())
    in_group = f" in its {results.breakdown.heading.lower()}" if results.groups.in_time else " in its group"
    within = in_group if results.breakdown.heading else ""
    if rows.rows == documents:
        return f"The base is {documents:,} rows, and each holds an answer. A share is of all the rows{within}."
    others = {
        f"{rows.blank:,} with no text": rows.blank,
        f"{rows.non_answers:,} with a non-answer": rows.non_answers,
        f"{rows.rejected:,} rejected": rows.rejected,
    }
    apart = f", beside {' and '.join(said for said, count in others.items() if count)}" if any(others.values()) else ""
    held = f"Of {rows.rows:,} rows, {rows.answered:,} hold an answer{apart}."
    if rows.answered == documents:
        return f"{held} A share is of the rows with an answer{within}, and not of all rows."
    return f"{held} Some rows repeat one answer, so a share is of the {documents:,} documents{within}, and not of rows."


def _describe_crossed_base(results: Results, crossing: Crossing) -> str:
    name, both = results.breakdown.heading, len(crossing.own.ids)
    own, other = (len(side.labelling.ids) - len(np.unique(side.ids)) for side in (crossing.own, crossing.other))
    apart = {"this one": own, f"'{name}'": other}
    left_out = " and ".join(
        f"{count:,} that answer{'s' * (count == 1)} only {which}" for which, count in apart.items() if count
    )
    overlap = "" if crossing.other.labelling.single_label else ", and a row may have several"
    return (
        f"The base is {both:,} row{'s' * (both != 1)} with an answer to both questions"
        f"{f', without {left_out}' * bool(left_out)}. A share is of the rows with that label of '{name}'{overlap}."
    )


def describe_counts(results: Results) -> str:
    if results.crossing and not results.crossing.counts.is_group_known.all():
        return (
            f"The estimates need {FEWEST_ANSWERS} answers to '{results.breakdown.heading}', and the scores of a model "
            "that has learned its labels. Until then, the intervals allow a label wherever nobody decided it."
        )
    if not results.is_estimated:
        return (
            f"The estimates need {FEWEST_ANSWERS} answers and the model's scores. Until then, the intervals allow "
            "a label for every document in which nobody decided it."
        )
    said = "An estimate covers every document, labelled or not, and its 95% interval allows for the model's errors."
    if results.crossing:
        said = "An estimate's 95% interval allows for both models' errors. “People” means that people gave both labels."
    return " ".join(filter(None, [said, describe_unlearned(results), describe_unfamiliar(results.unfamiliar)]))


def describe_unlearned(results: Results) -> str:
    tree = results.tree
    paths = [tree.path(each.id) for at, each in enumerate(tree) if tree.is_leaf(each.id) and not results.is_known[at]]
    return (
        f"The model has not learned {listed(paths)}, so the interval allows every document in which nobody decided "
        "that. Retrain for an estimate."
    ) * bool(paths)


def describe_changes(results: Results) -> str:
    if not results.latest_two:
        return "Comparing takes two periods or two imports. Count by a column of dates, or by import."
    before, after = (f"{results.groups.names[each]} ({results.sizes[each]:,} documents)" for each in results.latest_two)
    if not results.is_known.any():
        return f"Comparing {after} with {before} takes {FEWEST_ANSWERS} answers and the model's scores."
    lacking = [results.tree.path(each.id) for at, each in enumerate(results.tree) if not results.is_known[at]]
    left_out = f" There is no estimate to compare for {listed(lacking)}. Retrain the model for one." * bool(lacking)
    if not results.changes():
        return f"No label's share changed by more than chance from {before} to {after}.{left_out}"
    return f"These labels' estimated shares changed by more than chance from {before} to {after}.{left_out}"


def describe_pairs(results: Results, *, single_label: bool) -> str:
    if single_label:
        return "This project takes one label a document, so no labels occur together."
    if not results.pairs():
        return "No document has two labels yet."
    return "These labels occur in the same documents, by people's answers and machine labels."
