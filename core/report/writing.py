"""Proposing what a report shows, and writing it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rubricator.core.domain.filters import Operator
from rubricator.core.erasure.written_files import WrittenKind
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.privacy.masker import Masker
from rubricator.core.project import Project
from rubricator.core.redaction.masking import masker_for
from rubricator.core.report.question_figures import Scoring, count_question, offered_tables
from rubricator.core.results.choices import ResultChoices
from rubricator.core.results.column_kinds import ColumnKinds
from rubricator.core.results.counts import count_results
from rubricator.core.results.quotations import Quotation, propose_quotations
from rubricator.core.scoring.scorer import scoring_here
from rubricator.core.util.files import refuse_wrong_ending, writing
from rubricator.core.util.progress import Progress, silent

WORD, HTML = ".docx", ".html"


@dataclass(frozen=True)
class ReportProposal:
    """The person may keep or change each table and each quotation."""

    questions: list[Project]
    maskers: dict[int, Masker]  # by the question's id
    choices: ResultChoices
    tables: dict[Breakdown, bool]  # with whether it is shown unasked
    quotations: list[list[Quotation]]  # each place's first choice, and what may replace it
    rating: str | None  # the column


def propose_report(
    project: Project,
    choices: ResultChoices | None = None,
    progress: Progress = silent,
    without: Collection[str] = (),
    *,
    alone: bool = False,
) -> ReportProposal:
    """Of every question, or of this one `alone`. `without` holds the ids of documents that are not to be quoted."""
    every = [project if each.question_id == project.question_id else each for each in project.each_question()]
    questions, choices = [project] if alone else every, choices or ResultChoices.remembered(project)
    maskers, quotations = {each.question_id: masker_for(each, progress) for each in questions}, []
    for each in questions:
        results, masker = count_results(each, None, None, progress, where=choices.where), maskers[each.question_id]
        quotations += propose_quotations(each, results, masker, choices.quoted_columns, without, progress)
    kinds = ColumnKinds.of(project, progress)
    tables = offered_tables(project, kinds, maskers[project.question_id])
    narrowed = {each.column.casefold() for each in choices.where if each.comparison == Operator.IS}
    tables = {each: is_usual for each, is_usual in tables.items() if (each.column or "").casefold() not in narrowed}
    return ReportProposal(questions, maskers, choices, tables, quotations, kinds.rating(choices.rating))


def refuse_wrong_target(project: Project, target: Path) -> None:
    refuse_wrong_ending(target, WORD if target.suffix.lower() == WORD else HTML)
    refuse_protected(project, target)


def write_report(
    proposal: ReportProposal,
    target: Path,
    progress: Progress = silent,
    tables: Sequence[Breakdown] | None = None,
    quotations: Sequence[Quotation] | None = None,
    scoring_of: Scoring | None = None,
) -> None:
    """As Word if the name ends so, and otherwise as HTML. By default, it takes the proposal's first choices."""
    # Late, since the libraries for charts and for Word take a second to import.
    from rubricator.core.report.contents import contents
    from rubricator.core.report.html_format import write_html
    from rubricator.core.report.word_format import write_word

    first, maskers = proposal.questions[0], proposal.maskers
    refuse_wrong_target(first, target)
    scoring_of = scoring_of or partial(scoring_here, progress=progress)
    tables = [each for each, is_usual in proposal.tables.items() if is_usual] if tables is None else tables
    tables = [each for each in tables if each.question is None or not proposal.questions[1:]]  # all are crossed anyway
    quotations = [each[0] for each in proposal.quotations] if quotations is None else quotations
    figures = [
        count_question(each, tables, proposal.choices, maskers[each.question_id], scoring_of, progress)
        for each in proposal.questions
    ]
    blocks = list(contents(figures, quotations, maskers, scoring_of, progress))
    with writing(target) as out:
        (write_word if target.suffix.lower() == WORD else write_html)(out, first.name, blocks, progress)
    first.note_written(target, WrittenKind.REPORT)
