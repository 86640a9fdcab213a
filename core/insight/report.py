"""One HTML file with a project's counts, its model's quality and some examples. It loads nothing and runs nothing."""

from collections.abc import Iterable, Iterator
from datetime import date
from html import escape
from pathlib import Path
from string import Template

from rubricator.core.analysis.quality import FEWEST_CASES, Outcomes
from rubricator.core.errors import explain_os_errors
from rubricator.core.exporting import refuse_own_database
from rubricator.core.files import replacing
from rubricator.core.filters import Filter, Order
from rubricator.core.inference.evidence import WordWeight
from rubricator.core.inference.predictor import Predictor
from rubricator.core.insight.assessment import Assessment, assess
from rubricator.core.labels import LabelTree
from rubricator.core.progress import Progress, Step, silent
from rubricator.core.project import Project
from rubricator.resources import RESOURCES

_EXAMPLES = 30
_EXAMPLE_CHARACTERS = 1200
_MARKED_WORDS = 8


def write_report(project: Project, target: Path, predictor: Predictor | None, progress: Progress = silent) -> None:
    """`predictor` is the active model's, if there is one."""
    refuse_own_database(project, target)
    tree, counts, model = project.tree(), project.documents.counts(), project.models.active()
    assessment = assess(project, model, predictor, progress) if model else None
    by_branch = project.documents.count_by_branch(tree)
    parts = [
        f"<p>{counts.documents:,} documents: {counts.reviewed:,} reviewed, {counts.skipped:,} skipped, "
        f"{counts.machine_labelled:,} labelled by the model. {date.today()}.</p>",
        *(_quality(assessment) if assessment else ["<p>There is no model yet.</p>"]),
        "<h2>Labels</h2><p>The count of a parent label includes its sub-labels.</p>",
        _label_table(tree, by_branch, assessment),
    ]
    if predictor:
        predictor.follow(tree)
        parts += [
            "<h2>Examples</h2><p>Shading shows where the model looked.</p>",
            *_examples(project, predictor, by_branch, progress),
        ]
    page = Template((RESOURCES / "report.html").read_text(encoding="utf-8"))
    with explain_os_errors(f"write {target}"), replacing(target) as draft:
        draft.write_text(
            page.substitute(title=escape(project.name), body="\n".join(parts)), encoding="utf-8", errors="replace"
        )


def _quality(found: Assessment) -> Iterator[str]:
    yield f"<h2>Quality of model {found.model.number}</h2><p>{escape(found.verdict)}</p>"
    if found.hamming_loss is not None:
        yield (
            f"<p>The figures below come from all {found.documents:,} held-out documents, "
            f"{found.documents - found.fair:,} of "
            f"them not drawn at random. Brackets hold 95% intervals, and a dash stands for under {FEWEST_CASES} cases. "
            f"Hamming loss is {found.hamming_loss:.4f}.</p>"
        )
        yield _table(["", "Support", "Precision", "Recall", "F1"], [["Overall", *_figures(found.overall)]])
    if found.confusions:
        rows = [
            [escape(found.tree.path(given)), escape(found.tree.path(other)), str(len(ids))]
            for given, other, ids in found.confusions[:10]
        ]
        yield "<h3>Most confused</h3>" + _table(["Given", "Suggested instead", "Documents"], rows)


def _label_table(tree: LabelTree, counts: dict[int, int], found: Assessment | None) -> str:
    most, measured = max(counts.values(), default=1), found if found and found.documents else None

    def row(label_id: int) -> list[str]:
        count = counts.get(label_id, 0)
        name = f'<span style="margin-left:{1.2 * len(tree.ancestors(label_id))}em">{escape(tree[label_id].name)}</span>'
        bar = f'<span class="bar" style="width:{120 * count / most:.0f}px"></span>{count:,}'
        return [name, bar, *(_figures(measured.by_label[label_id]) if measured else ())]

    headings = ["Label", "Documents", *(["Support", "Precision", "Recall", "F1"] if measured else [])]
    return _table(headings, [row(label.id) for label in tree])


def _figures(outcomes: Outcomes) -> list[str]:
    return [f"{outcomes.support:,}", *(str(each or "–") for each in (outcomes.precision, outcomes.recall, outcomes.f1))]


def _examples(project: Project, predictor: Predictor, counts: dict[int, int], progress: Progress) -> Iterator[str]:
    """One for each of the commonest labels: a document that people gave it, or else the surest that is suggested it."""
    tree = predictor.tree
    leaves = sorted((label.id for label in tree if tree.is_leaf(label.id)), key=lambda each: -counts.get(each, 0))[
        :_EXAMPLES
    ]
    for done, label_id in enumerate(leaves):
        progress(Step("Choosing examples", done, len(leaves)))
        given = project.documents.matching(Filter(label=label_id))
        ids = given or project.documents.matching(Filter(suggested=label_id, order=Order.CONFIDENCE, descending=True))
        for document in project.documents.many(ids[:1]):
            text = document.text[:_EXAMPLE_CHARACTERS]
            words = predictor.predict([text])[0].evidence(label_id)
            source = f"document {escape(document.external_id)}, {'as labelled' if given else 'only suggested'}"
            shown = _marked(text, words[: min(_MARKED_WORDS, 1 + len(words) // 5)]) + "…" * (text != document.text)
            yield (
                f'<h3>{escape(tree.path(label_id))} <small>{source}</small></h3><p class="text" dir="auto">{shown}</p>'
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
        "<table><tr>"
        + "".join(f"<th>{heading}</th>" for heading in headings)
        + "</tr>\n"
        + "\n".join(lines)
        + "</table>"
    )
