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
from rubricator.core.results.counts import SMALL_BASE, Crossing, Differs, PeriodChange, Results
from rubricator.core.results.summaries import describe_unfamiliar
from rubricator.core.util.progress import Progress, Step, silent

CROSSING_METHOD = (
    "People's labels count as given. For any other row, each model's calibrated scores stand in, joined by an odds "
    "ratio for each pair of labels, since a plain product would shrink the association. That ratio is estimated from "
    "the scores, and from people's answers against their held-out scores. The 95% intervals allow for the doubt about "
    "it, for chance, and for the bias of both models."
)


MARKS = {Differs.HIGHER: "▲", Differs.LOWER: "▼", None: ""}
SMALL_MARK, BASE_ROW, TOTAL = "*", "Base (all documents)", "All"
FEWEST_FOR_SHARE = 10  # documents
DIFFERENCES_METHOD = (
    "A cell's share is compared with that of all other groups together, and a period's with the other period's, by a "
    "likelihood-ratio test with Yates's correction. The variance from the model's errors weakens the test, as a design "
    "effect would. The cells of one table are held to a false discovery rate of 5% (Benjamini-Hochberg), each weighted "
    "by the square root of its label's count."
)


class Figure(StrEnum):
    SHARE = "Estimated share"
    ESTIMATE = "Estimated documents"
    PEOPLE = "People's answers"
    MACHINE = "Machine labels"


@dataclass(frozen=True)
class ResultTable:
    title: str
    headings: list[str]
    rows: list[list[Any]]
    shares: frozenset[int] = frozenset()  # the columns that hold fractions
    screen_order: tuple[list[int], list[int]] | None = None  # of its rows and its columns, if not their own
    marks: list[list[str]] | None = None  # what follows each figure, such as ▲
    bases: int = 0  # so many rows at the top hold counts, and stay there
    is_lower_better: bool = False  # which swaps the marks' colours

    def rearranged(self, rows: Sequence[int], columns: Sequence[int]) -> "ResultTable":
        def picked(cells: list[list[Any]]) -> list[list[Any]]:
            return [[cells[row][column] for column in columns] for row in rows]

        return replace(
            self,
            headings=[self.headings[each] for each in columns],
            rows=picked(self.rows),
            shares=frozenset(place for place, column in enumerate(columns) if column in self.shares),
            screen_order=None,
            marks=self.marks and picked(self.marks),
        )

    def is_share(self, row: int, column: int) -> bool:
        return column in self.shares and row >= self.bases

    def mark(self, row: int, column: int) -> str:
        return self.marks[row][column] if self.marks else ""

    def text(self, row: int, column: int) -> str:
        value = self.rows[row][column]
        if value is None or isinstance(value, str):
            return value or ""
        style = ".1%" if self.is_share(row, column) else ",.2f" if isinstance(value, float) and self.marks else ","
        return f"{self.mark(row, column)} {value:{style}}".strip()

    def cells(self) -> Iterator[list[Any]]:
        """With the headings. In a workbook, a mark is a part of the number's format, so the cell stays a number."""

        def cell(row: int, column: int) -> Any:
            value, mark = self.rows[row][column], self.mark(row, column)
            style = "0.0%" if self.is_share(row, column) else "General"
            return Cell(value, None, f'"{mark} "' * bool(mark) + style) if mark or style != "General" else value

        yield distinct(self.headings)
        for row in range(len(self.rows)):
            yield [cell(row, column) for column in range(len(self.headings))]

    @property
    def widths(self) -> dict[int, int]:
        """In a workbook, with room for each heading and its filter's button."""
        return {
            place: 36 if self.rows and isinstance(self.rows[0][place], str) else min(36, max(12, len(heading) + 5))
            for place, heading in enumerate(self.headings)
        }

    def save(self, target: Path, progress: Progress = silent) -> None:
        def rows() -> Iterator[list[Any]]:
            for done, row in enumerate(self.cells()):
                progress(Step("Saving the table", done, len(self.rows)))
                yield row

        save_table(target, rows(), title="Results", widths=self.widths)


def records(results: Results) -> list[dict[str, Any]]:
    """One for each group and label, as `results --json` prints them."""
    paths, is_grouped = [results.tree.path(label.id) for label in results.tree], bool(results.breakdown.heading)
    figures = (
        results.people,
        results.machine,
        results.estimate,
        results.low,
        results.high,
        *results.shares,
        results.differs,
    )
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
            "differs": Differs.of(differs),
        }
        for group, (name, size) in enumerate(zip(results.groups.names, results.sizes.tolist(), strict=True))
        for path, people, machine, estimate, low, high, share, share_low, share_high, differs in zip(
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
            *[each["differs"] or ""] * bool(heading),
        ]
        for each in records(results)
    ]
    headings = [*([heading, "Documents"] if heading else []), "Label", "People", "Machine", "Estimate", "Low", "High"]
    shares = frozenset(range(len(headings), len(headings) + 3))
    headings += ["Share", "Share, low", "Share, high", *["Differs"] * bool(heading)]
    order = None if heading else (results.largest_first, list(range(len(headings))))
    return ResultTable("Counts", headings, rows, shares, order)


def values_of(results: Results, figure: Figure) -> tuple[Counts, Counts, Counts]:
    """With the low and the high end of their intervals."""
    if figure in (Figure.PEOPLE, Figure.MACHINE):
        return (results.people if figure is Figure.PEOPLE else results.machine,) * 3
    return results.shares if figure is Figure.SHARE else (results.estimate, results.low, results.high)


def cross_table(results: Results, figure: Figure) -> ResultTable:
    """The bases, and then a row for each label. After the label come all groups together, and then each group."""
    is_share, is_estimate = figure is Figure.SHARE, figure in (Figure.SHARE, Figure.ESTIMATE)
    counts = results.totals
    totals = {Figure.PEOPLE: counts.people, Figure.MACHINE: counts.machine}.get(figure, counts.estimate).sum(0)
    values = np.column_stack([totals / max(1, results.whole) if is_share else totals, values_of(results, figure)[0].T])
    cells = values.round(4).tolist() if is_share else values.round().astype(int).tolist()
    if is_share:  # of a handful of documents, an estimated share is one that they could not have
        is_exact = (results.shares[1] == results.shares[2]).T
        has_share = (results.sizes > 0) & (is_exact | (results.sizes >= FEWEST_FOR_SHARE))
        told = np.column_stack([np.full(len(cells), results.whole > 0), has_share]).tolist()
        cells = [
            [each if is_told else None for each, is_told in zip(*own, strict=True)]
            for own in zip(cells, told, strict=True)
        ]
    rows = [[BASE_ROW, results.whole, *_group_sizes(results, figure)]]
    rows += [[results.tree.path(label.id), *own] for label, own in zip(results.tree, cells, strict=True)]
    marks = [["", "", *(SMALL_MARK * bool(each) for each in results.is_small)]]
    marks += [["", "", *(MARKS[Differs.of(each * is_estimate)] for each in own)] for own in results.differs.T.tolist()]
    headings = ["Label", TOTAL, *results.groups.names]
    # A large table is mostly zeros, so a screen begins with its largest rows, and with another question's largest.
    across = np.argsort(-results.sizes, kind="stable") if results.crossing else np.arange(len(results.sizes))
    order = [0, *(at + 1 for at in results.largest_first)], [0, 1, *(across + 2).tolist()]
    shares = frozenset(range(1, len(headings)) if is_share else ())
    return ResultTable(f"{figure} by {results.breakdown.title}", headings, rows, shares, order, marks, bases=1)


def _group_sizes(results: Results, figure: Figure) -> list[int]:
    """Another question's labels are counted in the same way as the cells below them."""
    if not results.crossing or figure in (Figure.ESTIMATE, Figure.SHARE):
        return list(results.sizes.tolist())
    given, carried = (each.sum(0) for each in (results.crossing.other.by_people, results.crossing.other.carried))
    return list((given if figure is Figure.PEOPLE else carried - given).tolist())


def describe_marks(results: Results, noun: str = "documents") -> str:
    groups = "periods" if results.breakdown.period else "groups"
    said = f"No share differs from the other {groups} by more than chance."
    if results.differs.any():
        said = f"▲ and ▼ mark a share that is higher or lower than in the other {groups} by more than chance."
    elif not results.is_known.any() or np.count_nonzero(results.sizes) < 2:
        said = ""
    if results.is_small.any():
        left_out = ", and charts of shares leave the smallest out" * bool(
            (results.is_small & ~results.is_plotted).any()
        )
        said += f" {SMALL_MARK} marks a base of under {SMALL_BASE} {noun}. Its shares are unsteady{left_out}."
        said += f" Under {FEWEST_FOR_SHARE}, a share is given only where it is exact." * bool(
            (results.low < results.high)[results.is_small & (results.sizes < FEWEST_FOR_SHARE)].any()
        )
    return said.strip()


def changes_table(results: Results, between: Sequence[int], changes: Sequence[PeriodChange]) -> ResultTable:
    names = [results.groups.names[each] for each in between] or ["Before", "After"]
    verbs = {Differs.HIGHER: "rose", Differs.LOWER: "fell", None: "no clear change"}
    rows = [
        [results.tree.path(each.label_id), verbs[each.differs]]
        + [round(float(share), 4) for share in (each.before, each.after, each.after - each.before)]
        for each in changes
    ]
    marks = [[*[""] * 4, MARKS[each.differs]] for each in changes]
    return ResultTable("Changes", ["Label", "Change", *names, "Difference"], rows, frozenset([2, 3, 4]), marks=marks)


def pairs_table(results: Results) -> ResultTable:
    path = results.tree.path
    rows = [[path(each.first), path(each.second), each.documents, round(each.lift, 1)] for each in results.pairs()]
    return ResultTable("Labels together", ["Label", "With", "Documents", "Times as often as by chance"], rows)


def describe_base(results: Results, noun: str = "documents") -> str:
    """What the counts and the shares are of."""
    if results.crossing:
        return _describe_crossed_base(results, results.crossing)
    rows, documents = results.rows, int(results.sizes.sum())
    in_group = f" in its {results.breakdown.heading.lower()}" if results.groups.in_time else " in its group"
    within = in_group if results.breakdown.heading else ""
    if results.where:
        return (
            f"The base is the {documents:,} of {len(results.labelling.ids):,} {noun} where "
            f"{describe_filter(results)}. "
            f"A share is of those {noun}{within}."
        )
    if rows.rows == documents:
        return f"The base is {documents:,} rows, and each has a text. A share is of all the rows{within}."
    others = {
        f"{rows.blank:,} with no text": rows.blank,
        f"{rows.non_answers:,} with a non-answer": rows.non_answers,
        f"{rows.rejected:,} rejected": rows.rejected,
    }
    apart = " and ".join(said for said, count in others.items() if count)
    held = f"Of {rows.rows:,} rows, {rows.answered:,} are counted{f', which leaves out {apart}' * bool(apart)}."
    if rows.answered == documents:
        return f"{held} A share is of the counted rows{within}."
    return f"{held} Some rows repeat one text, so a share is of the {documents:,} {noun}{within}, and not of rows."


def describe_filter(results: Results) -> str:
    return " and ".join(each.described for each in results.where)


def _describe_crossed_base(results: Results, crossing: Crossing) -> str:
    name, both = results.breakdown.heading, len(crossing.own.ids)
    own, other = (len(side.labelling.ids) - len(np.unique(side.ids)) for side in (crossing.own, crossing.other))
    apart = {"this one": own, f"'{name}'": other}
    left_out = " and ".join(
        f"{count:,} that answer{'s' * (count == 1)} only {which}" for which, count in apart.items() if count
    )
    if results.where:
        left_out = f"those outside the filter, which keeps the rows where {describe_filter(results)}"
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


def describe_changes(results: Results, between: Sequence[int]) -> str:
    if not between:
        return "Comparing takes two periods or two imports. Count by a column of dates, or by import."
    before, after = (
        f"{results.groups.names[each]} ({results.sizes[each]:,} document{'s' * bool(results.sizes[each] != 1)})"
        for each in between
    )
    if not results.is_known.any():
        return f"Comparing {after} with {before} takes {FEWEST_ANSWERS} answers and the model's scores."
    lacking = [results.tree.path(each.id) for at, each in enumerate(results.tree) if not results.is_known[at]]
    left_out = f" There is no estimate to compare for {listed(lacking)}. Retrain the model for one." * bool(lacking)
    left_out += f" A base of under {SMALL_BASE} documents is too small to show much." * bool(
        results.is_small[list(between)].any()
    )
    if not (count := len(results.changes(between))):
        return f"No label's share changed by more than chance from {before} to {after}.{left_out}"
    whose = "The estimated share of one label" if count == 1 else f"The estimated shares of {count} labels"
    return f"{whose} changed by more than chance from {before} to {after}.{left_out}"


def describe_pairs(results: Results, *, single_label: bool) -> str:
    if single_label:
        return "This project takes one label a document, so no labels occur together."
    if not results.pairs():
        return "No document has two labels yet."
    return "These labels occur in the same documents, by people's answers and machine labels."
