"""One HTML file with each question's results, quality, methods and examples. It loads nothing and runs nothing."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

from rubricator.core.domain.labels import LabelTree
from rubricator.core.erasure.written_files import WrittenKind
from rubricator.core.estimation.finish_line import finish_line
from rubricator.core.estimation.grouping import Breakdown, date_columns, last_breakdown
from rubricator.core.evaluation.assessment import assess
from rubricator.core.inference.evidence import WordWeight
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.inference.predictor import Predictor
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.privacy.masker import Masker, is_placeholder_at, is_prose, mask_details
from rubricator.core.project import Project
from rubricator.core.redaction.masking import masker_for
from rubricator.core.results import sentiments, tables
from rubricator.core.results.counts import Results, count_results
from rubricator.core.results.methods import describe_methods
from rubricator.core.results.quotations import Quotation, propose_quotations
from rubricator.core.results.screening_progress import recall_goal, screening_progress
from rubricator.core.results.screening_summaries import (
    GUARANTEE,
    describe_found,
    describe_screening_method,
    describe_stopping,
    prisma_table,
)
from rubricator.core.results.sentiments import SentimentResults
from rubricator.core.results.summaries import (
    describe_deciders,
    describe_finish_line,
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
    sentiments: SentimentResults | None = None


def write_report(
    project: Project,
    target: Path,
    predictor: Predictor | None,
    progress: Progress = silent,
    breakdown: Breakdown | None = None,
    score: Score | None = None,
    quotations: Sequence[Quotation] | None = None,
    masker: Masker | None = None,
    *,
    alone: bool = False,
    scoring_of: Callable[[Project], Score] | None = None,
) -> None:
    """Of every question, or of this one `alone`. Without `quotations`, it takes the first proposed.

    `predictor`, `score` and `masker` are this question's, and `scoring_of` gives another question's `score`.
    """
    refuse_protected(project, target)
    scoring_of = scoring_of or partial(scoring_here, progress=progress)
    questions, sections = _questions(project, alone=alone), []
    for each in questions:
        if each is project:
            own = (predictor, score or scoring_of(each), masker or masker_for(each, progress))
        else:
            own = (_predictor_of(each, progress), scoring_of(each), masker_for(each, progress))
        asked = None if breakdown and breakdown.question and not alone else breakdown  # all are crossed anyway
        breakdowns = _breakdowns(each, asked, own[2], scoring_of, progress, is_strict=each is project)
        sections.append(_question(each, *own, quotations, breakdowns, progress))
    page = render(
        "report.html",
        title=project.name,
        questions=sections,
        has_several=project.questions.are_several(),
        crossings=[_crossing(*pair, scoring_of, progress) for pair in combinations(questions, 2)],
        tables=tables,
        felt=sentiments,
    )
    with explain_os_errors(f"write {target}"), replacing(target) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    project.note_written(target, WrittenKind.REPORT)


def _questions(project: Project, *, alone: bool) -> list[Project]:
    every = [project if each.question_id == project.question_id else each for each in project.each_question()]
    return [project] if alone else every


def quotations_to_offer(
    project: Project, masker: Masker, progress: Progress = silent, without: Collection[str] = (), *, alone: bool = False
) -> list[list[Quotation]]:
    """A few for each common label of each question. `masker` is this question's."""
    return [
        choices
        for each in _questions(project, alone=alone)
        for choices in propose_quotations(
            each, masker if each is project else masker_for(each, progress), progress, without
        )
    ]


def _predictor_of(project: Project, progress: Progress) -> Predictor | None:
    model = project.models.active()
    return load_predictor(project.models_folder / model.id, project.encoder, progress) if model else None


def _question(
    project: Project,
    predictor: Predictor | None,
    score: Score,
    masker: Masker,
    quotations: Sequence[Quotation] | None,
    breakdowns: Iterable[_BreakdownSection],
    progress: Progress,
) -> dict[str, object]:
    if quotations is None:
        quotations = [each[0] for each in propose_quotations(project, masker, progress)]
    counts, model, single_label = project.documents.counts(), project.models.active(), project.single_label
    assessment = assess(project, model, predictor, progress) if model else None
    results, line = count_results(project, None, score, progress), finish_line(project, None, progress)
    found = _sentiments(project, results, progress)
    return {
        "name": project.questions.current().name,
        "summary": [
            f"{describe_deciders(counts)} {date.today()}.",
            describe_non_answers(project.documents.count_set_aside()),
            describe_finish_line(line, counts, single_label=single_label),
            describe_weakest(line) if line else "",
            describe_spot_check(current_spot_check(project), single_label=single_label),
        ],
        "searches": list(_searches(project, progress)),
        "results": results,
        "sentiments": found,
        "breakdowns": list(breakdowns),
        "single_label": single_label,
        "assessment": assessment,
        "methods": describe_methods(project, assessment, line, progress),
        "examples": list(_examples(quotations, predictor, results.tree, progress)) if predictor else [],
    }


def _sentiments(project: Project, results: Results, progress: Progress) -> SentimentResults | None:
    found = sentiments.with_sentiments(project, results, progress) if project.sentiments.any() else None
    return None if found is None or found.is_empty else found


def _crossing(
    first: Project, second: Project, scoring_of: Callable[[Project], Score], progress: Progress
) -> _BreakdownSection:
    """The question with fewer labels gives the columns."""
    rows, columns = sorted((first, second), key=lambda each: -len(each.tree()))
    section = _crossed(rows, columns.questions.current().name, scoring_of, progress)
    return replace(section, heading=f"“{rows.questions.current().name}” by {section.heading}")


def _crossed(
    project: Project, other: str, scoring_of: Callable[[Project], Score], progress: Progress
) -> _BreakdownSection:
    heading = f"“{other}”"
    try:
        results = count_results(project, Breakdown(question=other), scoring_of(project), progress, scoring_of)
    except Cancelled:
        raise
    except RubricatorError as error:
        return _BreakdownSection(heading, str(error))
    if not results.estimate.size:
        return _BreakdownSection(heading, "One of these questions has no labels yet.")
    shown = sorted(np.argsort(-results.sizes, kind="stable")[:_MOST_GROUPS].tolist())
    note = f"{tables.describe_base(results)} {tables.describe_counts(results)}"
    return _BreakdownSection(heading, note, results, {each: results.groups.names[each] for each in shown})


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
    project: Project,
    asked: Breakdown | None,
    masker: Masker,
    scoring_of: Callable[[Project], Score],
    progress: Progress,
    *,
    is_strict: bool,
) -> Iterator[_BreakdownSection]:
    """Unless one is asked for: the window's last, or the months of the first dates; and the imports, if several.

    With `is_strict`, it is an error if the one that was asked for cannot be counted.
    """
    if asked and asked.question:
        yield _crossed(project, asked.question, scoring_of, progress)
        return
    wanted = [asked or last_breakdown(project)]
    if not asked:
        update_cell_values(project.database, progress)
        if not wanted[0].period:
            wanted += [column.fitting(Period.MONTH) for column in date_columns(project, progress)[:1]]
        wanted += [Breakdown(by_import=True)] * (len(project.imports.all()) > 1)
    for breakdown in (each for each in dict.fromkeys(wanted) if each.heading and each.question is None):
        if not asked and breakdown.column and masker.masks_whole(breakdown.column):
            yield _BreakdownSection(breakdown.title, "This table is left out, because its column identifies people.")
            continue
        try:
            results = count_results(project, breakdown, None, progress)
        except RubricatorError as error:
            if (asked and is_strict) or isinstance(error, Cancelled):
                raise
            yield _BreakdownSection(breakdown.title, str(error))
            continue
        source = f"The dates are those of '{results.breakdown.column}'. " if breakdown.period else ""
        note = f"{source}Each figure is an estimate, with its 95% interval. {results.groups.note}"
        count, in_time = len(results.sizes), results.groups.in_time
        # The latest periods, or the commonest values.
        shown = [*range(max(0, in_time - _MOST_GROUPS), in_time), *range(in_time, count)][: _MOST_GROUPS + 1]
        columns = {each: _group_name(results, each, masker) for each in shown}
        yield _BreakdownSection(breakdown.title, note, results, columns, _sentiments(project, results, progress))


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
