"""One HTML file with a project's results, quality, methods and some examples. It loads nothing and runs nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from rubricator.core.domain.labels import LabelTree
from rubricator.core.erasure.written_files import WrittenKind
from rubricator.core.estimation.finish_line import finish_line
from rubricator.core.estimation.grouping import BREAKDOWN, Breakdown, date_columns
from rubricator.core.evaluation.assessment import assess
from rubricator.core.inference.evidence import WordWeight
from rubricator.core.inference.predictor import Predictor
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.privacy.masker import Masker, is_placeholder_at, is_prose, mask_details
from rubricator.core.project import Project
from rubricator.core.redaction.masking import masker_for
from rubricator.core.results import tables
from rubricator.core.results.counts import Results, count_results
from rubricator.core.results.quotations import Quotation, propose_quotations
from rubricator.core.results.screening_progress import recall_goal, screening_progress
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
    describe_non_answers,
    describe_spot_check,
    describe_weakest,
)
from rubricator.core.review.spot_check import current_spot_check
from rubricator.core.scoring.scorer import Score, scoring_here
from rubricator.core.screening.decisions import MOST_SCREENED, sought_labels
from rubricator.core.store.maintenance import update_cell_values
from rubricator.core.util.errors import Cancelled, RubricatorError, explain_os_errors
from rubricator.core.util.files import replacing
from rubricator.core.util.progress import Progress, Step, silent
from rubricator.core.util.templates import render
from rubricator.core.values.dates import Period

_MARKED_WORDS = 8
_MOST_GROUPS = 12


@dataclass(frozen=True)
class _BreakdownSection:
    heading: str
    note: str
    results: Results | None = None
    columns: dict[int, str] = field(default_factory=dict)  # the groups that are shown, with their masked names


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
    page = render(
        "report.html",
        title=project.name,
        summary=[
            f"{describe_deciders(counts)} {date.today()}.",
            describe_non_answers(project.documents.count_set_aside()),
            describe_finish_line(line, counts, single_label=single_label),
            describe_weakest(line) if line else "",
            describe_spot_check(current_spot_check(project), single_label=single_label),
        ],
        searches=list(_searches(project, progress)),
        results=results,
        breakdowns=list(_breakdowns(project, breakdown, masker, progress)),
        single_label=single_label,
        tables=tables,
        assessment=assessment,
        methods=describe_methods(project, assessment, line),
        examples=list(_examples(quotations, predictor, results.tree, progress)) if predictor else [],
    )
    with explain_os_errors(f"write {target}"), replacing(target) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    project.note_written(target, WrittenKind.REPORT)


def _searches(project: Project, progress: Progress) -> Iterator[dict[str, object]]:
    """For each label that the queue "Find all of a label" has served documents for."""
    recall = recall_goal(project)
    for label_id in sought_labels(project) if project.documents.counts().documents <= MOST_SCREENED else ():
        search = screening_progress(project, label_id, None, progress)
        yield {
            "search": search,
            "outcome": f"{describe_found(search)} {describe_stopping(search, recall)}",
            "prisma": prisma_table(project, search),
            "method": f"{describe_screening_method(search, recall)} {GUARANTEE}",
        }


def _breakdowns(
    project: Project, asked: Breakdown | None, masker: Masker, progress: Progress
) -> Iterator[_BreakdownSection]:
    """Unless one is asked for: the window's last, or the months of the first dates; and the imports, if several."""
    wanted = [asked or Breakdown(**project.setting(BREAKDOWN) or {})]
    if not asked:
        update_cell_values(project.database, progress)
        if not wanted[0].period:
            wanted += [column.fitting(Period.MONTH) for column in date_columns(project, progress)[:1]]
        wanted += [Breakdown(by_import=True)] * (len(project.imports.all()) > 1)
    for breakdown in (each for each in dict.fromkeys(wanted) if each.heading):
        if not asked and breakdown.column and masker.masks_whole(breakdown.column):
            yield _BreakdownSection(breakdown.heading, "This table is left out, because its column identifies people.")
            continue
        try:
            results = count_results(project, breakdown, None, progress)
        except RubricatorError as error:
            if asked or isinstance(error, Cancelled):
                raise
            yield _BreakdownSection(breakdown.heading, str(error))
            continue
        source = f"The dates are those of '{results.breakdown.column}'. " if breakdown.period else ""
        note = f"{source}Each figure is an estimate, with its 95% interval. {results.groups.note}"
        count, in_time = len(results.sizes), results.groups.in_time
        # The latest periods, or the commonest values.
        shown = [*range(max(0, in_time - _MOST_GROUPS), in_time), *range(in_time, count)][: _MOST_GROUPS + 1]
        yield _BreakdownSection(
            breakdown.heading, note, results, {each: _group_name(results, each, masker) for each in shown}
        )


def _group_name(results: Results, group: int, masker: Masker) -> str:
    """A number may be a product's, and a column of names was asked for."""
    name, breakdown = results.groups.names[group], results.breakdown
    if breakdown.period or breakdown.by_import or breakdown.column in masker.name_columns:
        return name
    return masker.mask(name) if is_prose(name) else mask_details(name, numbers=False)


def _examples(
    quotations: Sequence[Quotation], predictor: Predictor, tree: LabelTree, progress: Progress
) -> Iterator[tuple[Quotation, list[WordWeight]]]:
    """Each with the words to shade, the heaviest first."""
    predictor.follow(tree)
    for done, quoted in enumerate(each for each in quotations if each.label_id in predictor.tree):
        progress(Step("Shading the examples", done, len(quotations)))
        evidence = predictor.predict([quoted.text])[0].evidence(quoted.label_id)
        words = [word for word in evidence if not is_placeholder_at(quoted.text, word.start)]
        yield quoted, [word for word in words[: min(_MARKED_WORDS, 1 + len(words) // 5)] if word.weight]
