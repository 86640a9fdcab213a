"""A search for all of a label in sentences, and as the figures of a PRISMA flow diagram."""

from rubricator.core.analysis.stopping import RISK
from rubricator.core.project import Project
from rubricator.core.results.screening_progress import FEWEST_FINDS, FEWEST_READ, ScreeningProgress
from rubricator.core.results.tables import ResultTable
from rubricator.core.store.imports import import_names

GUARANTEE = (
    f"Of searches that stop when the rule allows it, {1 - RISK:.0%} or more are expected to reach their recall. "
    "That holds as long as the queue finds the label at least as fast as reading at random would."
)


def describe_found(search: ScreeningProgress) -> str:
    said = (
        f"People have found {search.path} in {search.found:,} of the {len(search.read):,} documents that they decided."
    )
    if not search.unread:
        return f"{said} No document is unread."
    if not search.total:
        return (
            f"{said} An estimate of how many remain takes {FEWEST_READ} answers from the queue “Find all of a label”, "
            f"with {FEWEST_FINDS} finds among them."
        )
    value, low, high = (max(0, round(each) - search.found) for each in vars(search.total).values())
    basis = "the rate of finds so far" if search.is_from_curve else "the model's scores"
    return f"{said} By {basis}, the {search.unread:,} unread documents hold about {value:,} more ({low:,}–{high:,})."


def describe_stopping(search: ScreeningProgress, recall: float) -> str:
    wanted = f"{100 * recall:g}%"
    if not search.unread:
        return "The search is complete."
    if search.may_stop(recall):
        return f"You may stop: with {1 - RISK:.0%} confidence, at least {wanted} of them are found."
    if (left := search.reading_left(recall)) is None:
        return (
            f"A recall of {wanted} cannot be shown while {search.set_aside:,} of the unread documents are skipped or "
            "with colleagues. Decide those too."
        )
    proved = search.proved_recall()
    so_far = f" So far it shows {proved:.0%} or more." * (proved >= 0.5)
    return (
        f"The stopping rule cannot show a recall of {wanted} yet.{so_far} If you find no more, it will let you stop "
        f"after another {left:,}."
    )


def describe_screening_method(search: ScreeningProgress, recall: float) -> str:
    """For a paper."""
    said = (
        f"We screened for {search.path} with Rubricator, which ranks the unread records by support vector machines on "
        "their words and their embeddings, and ranks them again as answers come in."
    )
    if not search.unread:
        return f"{said} Every record was screened."
    rule = "the stopping rule of Callaghan and Müller-Hansen (2020)"
    if search.may_stop(recall):
        return f"{said} By {rule}, recall is at least {100 * recall:g}% (p < {RISK})."
    return f"{said} So far, {rule} does not show a recall of {100 * recall:g}%."


def prisma_table(project: Project, search: ScreeningProgress) -> ResultTable:
    """The boxes of the PRISMA 2020 flow diagram, down to the records that go on to retrieval."""
    files, rows, documents = project.imports.all(), project.rows.counts(), len(search.read) + search.unread
    deleted = sum(project.documents.count_deleted(each.first_id, each.last_id) for each in files)
    names = ", ".join(import_names(files))
    counts = {
        f"Records identified{f', in {names}' * bool(names)}": max(rows.rows, documents) + deleted,
        "Removed before screening: rows that repeat a record": max(0, rows.answered - documents),
        "Removed before screening: rows with no text, or rejected": rows.blank + rows.rejected,
        **({"Removed before screening: non-answers": rows.non_answers} if rows.non_answers else {}),
        "Removed by hand, as duplicates or for other reasons": deleted,
        "Left unread": search.unread - search.set_aside,
        "Skipped, or with colleagues": search.set_aside,
        "Records screened by people": len(search.read),
        "Records excluded": len(search.read) - search.found,
        f"Records included as {search.path}": search.found,
    }
    return ResultTable("PRISMA", ["Box of the flow diagram", "Records"], [list(each) for each in counts.items()])
