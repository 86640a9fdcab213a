"""One HTML file with a project's results, quality, methods and some examples. It loads nothing and runs nothing."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from html import escape
from pathlib import Path
from string import Template

from rubricator.core.analysis.quality import Outcomes
from rubricator.core.domain.labels import LabelTree
from rubricator.core.erasure.written_files import WrittenKind
from rubricator.core.estimation.finish_line import finish_line
from rubricator.core.estimation.grouping import BREAKDOWN, Breakdown, date_columns
from rubricator.core.evaluation.assessment import Assessment, assess
from rubricator.core.inference.evidence import WordWeight
from rubricator.core.inference.predictor import Predictor
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.privacy.columns import heads_contact_details
from rubricator.core.privacy.masker import Masker, is_placeholder_at, is_prose, mask_details
from rubricator.core.project import Project
from rubricator.core.redaction.masking import masker_for
from rubricator.core.results.counts import Results, count_results
from rubricator.core.results.quotations import Quotation, propose_quotations
from rubricator.core.results.screening_progress import ScreeningProgress, recall_goal, screening_progress
from rubricator.core.results.screening_summaries import (
    GUARANTEE,
    describe_found,
    describe_screening_method,
    describe_stopping,
    prisma_table,
)
from rubricator.core.results.summaries import (
    describe_deciders,
    describe_finish_line,
    describe_methods,
    describe_spot_check,
    describe_weakest,
)
from rubricator.core.results.tables import (
    ResultTable,
    changes_table,
    describe_base,
    describe_changes,
    describe_counts,
    describe_pairs,
    pairs_table,
)
from rubricator.core.review.spot_check import current_spot_check
from rubricator.core.scoring.scorer import Score, scoring_here
from rubricator.core.screening.decisions import MOST_SCREENED, sought_labels
from rubricator.core.store.maintenance import update_cell_values
from rubricator.core.util.errors import Cancelled, RubricatorError, explain_os_errors
from rubricator.core.util.files import replacing
from rubricator.core.util.progress import Progress, Step, silent
from rubricator.core.values.dates import Period
from rubricator.resources import RESOURCES

_MARKED_WORDS = 8
_MOST_GROUPS, _MOST_PAIRS = 12, 20


def write_report(
    project: Project,
    target: Path,
    predictor: Predictor | None,
    progress: Progress = silent,
    breakdown: Breakdown | None = None,
    score: Score | None = None,
    quotations: Sequence[Quotation] | None = None,
    masker: Masker | None = None,
) -> None:
    """`predictor` is the active model's, if there is one. Without `quotations`, it takes the first proposed."""
    refuse_protected(project, target)
    masker = masker or masker_for(project, progress)
    if quotations is None:
        quotations = [each[0] for each in propose_quotations(project, masker, progress)]
    counts, model, single_label = project.documents.counts(), project.models.active(), project.single_label
    score = score or scoring_here(project, progress)
    assessment = assess(project, model, predictor, progress) if model else None
    results, line = count_results(project, None, score, progress), finish_line(project, None, progress)
    parts = [
        _paragraph(f"{describe_deciders(counts)} {date.today()}."),
        _paragraph(describe_finish_line(line, counts, single_label=single_label)),
        _paragraph(describe_weakest(line) if line else ""),
        _paragraph(describe_spot_check(current_spot_check(project), single_label=single_label)),
        *_searches(project, progress),
        "<h2>Labels</h2>",
        _paragraph(describe_base(results)),
        _paragraph(f"{describe_counts(results)} The count of a parent label includes its sub-labels."),
        _label_table(results),
        *_breakdowns(project, breakdown, masker, progress),
    ]
    if not single_label:
        parts += ["<h2>Labels together</h2>", _paragraph(describe_pairs(results, single_label=False))]
        parts.append(_result_table(pairs_table(results), _MOST_PAIRS))
    parts += _quality(assessment) if assessment else ["<p>There is no model yet.</p>"]
    parts += ["<h2>Methods</h2>", _paragraph(describe_methods(project, assessment, line))]
    if predictor and quotations:
        predictor.follow(results.tree)
        parts += [
            "<h2>Examples</h2><p>Shading shows where the model looked. Words in square brackets replace names, "
            "addresses and numbers.</p>",
            *_examples(quotations, predictor, progress),
        ]
    page = Template((RESOURCES / "report.html").read_text(encoding="utf-8"))
    with explain_os_errors(f"write {target}"), replacing(target) as draft:
        draft.write_text(
            page.substitute(title=escape(project.name), body="\n".join(parts)), encoding="utf-8", errors="replace"
        )
    project.note_written(target, WrittenKind.REPORT)


def _searches(project: Project, progress: Progress) -> Iterator[str]:
    """For each label that the queue "Find all of a label" has served documents for."""
    recall = recall_goal(project)
    for label_id in sought_labels(project) if project.documents.counts().documents <= MOST_SCREENED else ():
        search = screening_progress(project, label_id, None, progress)
        yield f"<h2>The search for {escape(search.path)}</h2>"
        yield _paragraph(f"{describe_found(search)} {describe_stopping(search, recall)}")
        yield _found_against_read(search)
        yield "<h3>Figures for a PRISMA flow diagram</h3>" + _result_table(prisma_table(project, search))
        yield _paragraph(f"{describe_screening_method(search, recall)} {GUARANTEE}")


def _found_against_read(search: ScreeningProgress) -> str:
    documents, (read, found) = len(search.read) + search.unread, search.curve.T
    line = " ".join(
        f"{x:.1f},{y:.1f}"
        for x, y in zip(50 + 400 * read / documents, 150 - 140 * found / max(1, search.found), strict=True)
    )
    return (
        '<svg width="470" height="175" role="img" aria-label="Found against read"><path d="M50 10V150H450"/>'
        f'<polyline points="{line}"/><text x="45" y="15" text-anchor="end">{search.found:,}</text>'
        '<text x="45" y="85" text-anchor="end">Found</text><text x="45" y="150" text-anchor="end">0</text>'
        '<text x="250" y="168" text-anchor="middle">Read</text>'
        f'<text x="450" y="168" text-anchor="end">{documents:,}</text></svg>'
    )


def _breakdowns(project: Project, asked: Breakdown | None, masker: Masker, progress: Progress) -> Iterator[str]:
    """Unless one is asked for: the window's last, or the months of the first dates; and the imports, if several."""
    wanted = [asked or Breakdown(**project.setting(BREAKDOWN) or {})]
    if not asked:
        update_cell_values(project.database, progress)
        if not wanted[0].period:
            wanted += [column.fitting(Period.MONTH) for column in date_columns(project, progress)[:1]]
        wanted += [Breakdown(by_import=True)] * (len(project.imports.all()) > 1)
    for breakdown in (each for each in dict.fromkeys(wanted) if each.heading):
        yield f"<h2>By {escape(breakdown.heading.lower())}</h2>"
        if (
            not asked
            and (column := breakdown.column)
            and (column in masker.name_columns or heads_contact_details(column))
        ):
            yield _paragraph("This table is left out, because its column identifies people.")
            continue
        try:
            results = count_results(project, breakdown, None, progress)
        except RubricatorError as error:
            if asked or isinstance(error, Cancelled):
                raise
            yield _paragraph(str(error))
            continue
        source = f"The dates are those of '{results.breakdown.column}'. " if breakdown.period else ""
        yield _paragraph(f"{source}Each figure is an estimate, with its 95% interval. {results.groups.note}")
        yield _cross_table(results, masker)
        if results.latest_two:
            yield (
                "<h3>What changed</h3>" + _paragraph(describe_changes(results)) + _result_table(changes_table(results))
            )


def _cross_table(results: Results, masker: Masker) -> str:
    """The latest periods, or the commonest values. Over time, a row begins with a small chart of the label's share."""
    count, in_time = len(results.sizes), results.groups.in_time
    shown = [*range(max(0, in_time - _MOST_GROUPS), in_time), *range(in_time, count)][: _MOST_GROUPS + 1]
    shares = results.estimate[:in_time] / results.sizes[:in_time, None].clip(1)
    trend = ["Trend of its share"] if in_time > 2 else []
    rows = [
        [
            _indented(results.tree, label.id),
            *(_sparkline(shares[results.sizes[:in_time] > 0, at].tolist()) for _ in trend),
            *(_estimate(results, group, at) for group in shown),
        ]
        for at, label in enumerate(results.tree)
    ]
    rows.append(["All documents", *[""] * len(trend), *(f"{results.sizes[each]:,}" for each in shown)])
    cut = f"<p>This table shows {len(shown)} of {count:,} columns.</p>" if len(shown) < count else ""
    return _table(["Label", *trend, *(escape(_group_name(results, each, masker)) for each in shown)], rows) + cut


def _group_name(results: Results, group: int, masker: Masker) -> str:
    """A number may be a product's, and a column of names was asked for."""
    name, breakdown = results.groups.names[group], results.breakdown
    if breakdown.period or breakdown.by_import or breakdown.column in masker.name_columns:
        return name
    return masker.mask(name) if is_prose(name) else mask_details(name, numbers=False)


def _sparkline(values: list[float]) -> str:
    top, step = max(values, default=0) or 1, 100 / max(1, len(values) - 1)
    points = " ".join(f"{2 + place * step:.1f},{20 - 18 * value / top:.1f}" for place, value in enumerate(values))
    return f'<svg width="104" height="22"><polyline points="{points}"/></svg>'


def _quality(found: Assessment) -> Iterator[str]:
    yield f"<h2>Quality of model {found.model.number}</h2>" + _paragraph(found.verdict)
    if found.documents:
        rows = [[name, *_figures(outcomes)] for name, outcomes in found.totals.items()]
        rows += [[_indented(found.tree, label.id), *_figures(found.by_label[label.id])] for label in found.tree]
        yield _paragraph(found.basis) + _table(["Label", "Support", "Precision", "Recall", "F1"], rows)
    if found.confusions:
        rows = [
            [escape(found.tree.path(given)), escape(found.tree.path(other)), str(len(ids))]
            for given, other, ids in found.confusions[:10]
        ]
        yield "<h3>Most confused</h3>" + _table(["Given", "Suggested instead", "Documents"], rows)


def _label_table(results: Results) -> str:
    most, documents = results.estimate.max(initial=1), max(1, results.sizes[0])
    rows = [
        [
            _indented(results.tree, label.id),
            f"{results.people[0, at]:,.0f}",
            f"{results.machine[0, at]:,.0f}",
            _estimate(results, 0, at),
            f'<span class="bar" style="width:{120 * results.estimate[0, at] / most:.0f}px"></span>'
            f"{results.estimate[0, at] / documents:.1%}",
        ]
        for at, label in enumerate(results.tree)
    ]
    return _table(["Label", "People", "Machine", "Estimate (low–high)", "Share"], rows)


def _estimate(results: Results, group: int, at: int) -> str:
    low, high = results.low[group, at], results.high[group, at]
    return f"{results.estimate[group, at]:,.0f}" + (f" <small>({low:,.0f}–{high:,.0f})</small>" if low < high else "")


def _indented(tree: LabelTree, label_id: int) -> str:
    return f'<span style="margin-left:{1.2 * len(tree.ancestors(label_id))}em">{escape(tree[label_id].name)}</span>'


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>" * bool(text)


def _result_table(table: ResultTable, most_rows: int | None = None) -> str:
    columns = range(len(table.headings))
    rows = [[escape(table.text(row, column)) for column in columns] for row in range(len(table.rows[:most_rows]))]
    return _table(map(escape, table.headings), rows) if rows else ""


def _figures(outcomes: Outcomes) -> list[str]:
    return [f"{outcomes.support:,}", *(str(each or "–") for each in (outcomes.precision, outcomes.recall, outcomes.f1))]


def _examples(quotations: Sequence[Quotation], predictor: Predictor, progress: Progress) -> Iterator[str]:
    for done, quoted in enumerate(each for each in quotations if each.label_id in predictor.tree):
        progress(Step("Shading the examples", done, len(quotations)))
        evidence = predictor.predict([quoted.text])[0].evidence(quoted.label_id)
        words = [word for word in evidence if not is_placeholder_at(quoted.text, word.start)]
        heaviest = [word for word in words[: min(_MARKED_WORDS, 1 + len(words) // 5)] if word.weight]
        source = "as labelled" if quoted.is_labelled else "only suggested"
        yield (
            f"<h3>{escape(predictor.tree.path(quoted.label_id))} <small>{source}</small></h3>"
            f'<p class="text" dir="auto">{_marked(quoted.text, heaviest)}</p>'
        )


def _marked(text: str, words: list[WordWeight]) -> str:
    parts, place = [], 0
    for word in sorted(words, key=lambda word: word.start):
        strength = 0.6 * (word.weight / (words[0].weight or 1)) ** 0.5
        parts.append(f'{escape(text[place : word.start])}<mark style="background:rgba(230,159,0,{strength:.2f})">')
        parts.append(f"{escape(text[word.start : word.end])}</mark>")
        place = word.end
    return "".join(parts) + escape(text[place:])


def _table(headings: Iterable[str], rows: Iterable[list[str]]) -> str:
    """The cells are HTML already."""
    lines = ["<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows]
    return (
        '<div class="wide"><table><tr>'
        + "".join(f"<th>{heading}</th>" for heading in headings)
        + "</tr>\n"
        + "\n".join(lines)
        + "</table></div>"
    )
