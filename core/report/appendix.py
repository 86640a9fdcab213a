"""What a report holds for specialists: how the labels were made, how good the model is, and any systematic search."""

from collections.abc import Iterator

from rubricator.core.evaluation.assessment import Assessment, assess
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.project import Project
from rubricator.core.report import charts
from rubricator.core.report.blocks import Block, Chart, Heading, Paragraph, Table
from rubricator.core.report.question_figures import QuestionFigures
from rubricator.core.report.table_sections import as_table
from rubricator.core.results import screening_summaries as screening
from rubricator.core.results.methods import describe_methods
from rubricator.core.results.screening_progress import recall_goal, screening_progress
from rubricator.core.results.sentiments import describe_sentiments
from rubricator.core.results.summaries import describe_weakest
from rubricator.core.screening.decisions import MOST_SCREENED, sought_labels
from rubricator.core.util.progress import Progress


def searches(project: Project, level: int, progress: Progress) -> Iterator[Block]:
    """For each label that the queue "Find all of a label" has served documents for."""
    recall = recall_goal(project)
    for label_id in sought_labels(project) if project.documents.counts().documents <= MOST_SCREENED else ():
        search = screening_progress(project, label_id, None, progress)
        yield Heading(f"The search for {search.path}", level)
        yield Paragraph(f"{screening.describe_found(search)} {screening.describe_stopping(search, recall)}")
        yield Chart(charts.found_against_read(search), "Found against read")
        yield Heading("Figures for a PRISMA flow diagram", level + 1)
        yield as_table(screening.prisma_table(project, search))
        yield Paragraph(f"{screening.describe_screening_method(search, recall)} {screening.GUARANTEE}")


def methods(figures: QuestionFigures, level: int, progress: Progress) -> tuple[list[Block], list[str]]:
    """With the works that they cite."""
    project, found = figures.project, None
    if model := project.models.active():
        predictor = load_predictor(project.models_folder / model.id, project.encoder, progress)
        found = assess(project, model, predictor, progress)
    text, _, references = describe_methods(project, found, figures.line, progress).partition("\n\nReferences\n")
    weakest = describe_weakest(figures.line) if figures.line else ""
    if weakest and found:
        weakest += " These are estimates for the whole project, so they differ from the held-out figures."
    felt = describe_sentiments(figures.sentiments) if figures.sentiments else ""
    paragraphs = map(Paragraph, filter(None, [*text.splitlines(), weakest, felt]))
    return [*paragraphs, *(_quality(found, level) if found else ())], references.splitlines()


def _quality(found: Assessment, level: int) -> Iterator[Block]:
    yield Heading(f"Quality of model {found.model.number}", level)
    yield Paragraph(f"{found.verdict} {found.basis * bool(found.documents)}")
    if found.documents:
        named = [*found.totals.items(), *((label.name, found.by_label[label.id]) for label in found.tree)]
        rows = [
            [name, f"{each.support:,.0f}", *(str(one or "–") for one in (each.precision, each.recall, each.f1))]
            for name, each in named
        ]
        depths = [*(0 for _ in found.totals), *(len(found.tree.ancestors(label.id)) for label in found.tree)]
        yield Table(["Label", "Support", "Precision", "Recall", "F1"], rows, depths)
    if found.confusions:
        path = found.tree.path
        rows = [[path(given), path(other), f"{len(ids):,}"] for given, other, ids in found.confusions[:10]]
        yield Table(["Most confused: given", "Suggested instead", "Documents"], rows, (), 2)
