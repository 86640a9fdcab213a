"""The methods section for a paper or a report, with its references."""

from collections.abc import Iterator
from importlib.metadata import version

from rubricator.core.analysis.quality import tally_of
from rubricator.core.estimation.finish_line import FinishLine
from rubricator.core.evaluation.assessment import Assessment
from rubricator.core.inference.bundle import public_name
from rubricator.core.inference.manifest import Manifest
from rubricator.core.project import Project
from rubricator.core.results.summaries import (
    describe_deciders,
    describe_finish_line,
    describe_non_answers,
    describe_spot_check,
)
from rubricator.core.review.spot_check import current_spot_check
from rubricator.core.store.changes import MACHINE_RUNS
from rubricator.core.store.models import ModelInfo
from rubricator.core.team.agreement import measure_agreement
from rubricator.core.training.model_inputs import ModelInputs
from rubricator.core.training.options import HEADS
from rubricator.core.util.progress import Progress, silent

_SENTIMENT_METHOD = (
    "Each label of a document is positive, negative, neutral or mixed. People's sentiments count as given. A model's "
    "chances stand for the others, weighted by the chance that the label applies, adjusted to each label's and group's "
    "own mix (prior shift), and corrected by any sentiments that people checked at random. Their 95% intervals allow "
    "for chance, for the model's bias, and for documents whose label or sentiment is unknown."
)
_HEAD_CITATIONS = {"glen": "Bi et al., n.d.", "lguided": "Liu et al., 2020"}
_REFERENCES = {
    "Bi et al., n.d.": "Bi, S., Shi, P., Du, Y., Jin, B., & Yu, L. (n.d.). Mining knowledge within categories in "
    "global and "
    "local fashion for multi-label text classification.",
    "Krippendorff, 2018": (
        "Krippendorff, K. (2018). Content analysis: An introduction to its methodology (4th ed.). Sage."
    ),
    "Liu et al., 2020": "Liu, X., Wang, S., Zhang, X., You, X., Wu, J., & Dou, D. (2020). Label-guided learning "
    "for text "
    "classification. arXiv:2002.10772.",
    "Passonneau, 2006": "Passonneau, R. (2006). Measuring agreement on set-valued items (MASI) for semantic and "
    "pragmatic annotation. Proceedings of LREC 2006.",
    "Reimers & Gurevych, 2019": "Reimers, N., & Gurevych, I. (2019). Sentence-BERT: Sentence embeddings using Siamese "
    "BERT-networks. Proceedings of EMNLP 2019, 3982–3992.",
    "Saerens et al., 2002": "Saerens, M., Latinne, P., & Decaestecker, C. (2002). Adjusting the outputs of a "
    "classifier "
    "to new a priori probabilities: A simple procedure. Neural Computation, 14(1), 21–41.",
    "Wilson, 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209–212.",
}


def describe_methods(
    project: Project, found: Assessment | None, line: FinishLine | None, progress: Progress = silent
) -> str:
    """Paragraphs on the coding, the model and the estimates, then the works that they cite.

    `found` assesses the active model. No coder is named.
    """
    paragraphs = (_coding(project, progress), _model(project, found) if found else (), _estimates(project, line))
    text = "\n\n".join(filter(None, (" ".join(filter(None, each)) for each in paragraphs)))
    cited = [reference for citation, reference in _REFERENCES.items() if citation in text]
    return "\n".join([text, *["\nReferences"] * bool(cited), *cited])


def _coding(project: Project, progress: Progress) -> Iterator[str]:
    counts, tree, sources = project.documents.counts(), project.tree(), project.documents.answer_sources()
    yield (
        f"We sorted {counts.documents:,} documents into {sum(tree.is_leaf(label.id) for label in tree):,} labels with "
        f"Rubricator {version('rubricator')}, giving each document "
        f"{'one label' if project.single_label else 'any number of labels'}."
    )
    yield f"There were {describe_deciders(counts)}"
    yield describe_non_answers(project.documents.count_set_aside())
    if sources.coders:
        yield (
            f"{'One coder' if sources.coders == 1 else f'{sources.coders:,} coders'} answered documents in Rubricator."
        )
    ways = {
        "came with their labels": sources.imported,
        "drawn at random": sources.at_random,
        "chosen by active learning": sources.by_active_learning,
        "chosen in another way, or in a way that was not recorded": sources.otherwise,
    }
    if any(ways.values()):
        said = (
            f"{count:,} {'' if way.startswith('came') else 'was ' if count == 1 else 'were '}{way}"
            for way, count in ways.items()
            if count
        )
        yield f"Of the documents that people read, {'; '.join(said)}."
    if sources.by_active_learning:
        yield "Active learning chose documents that stood for many others, weighted by the model's uncertainty."
    if any(ways.values()):
        yield _agreement(project, progress)


def _agreement(project: Project, progress: Progress) -> str:
    found = measure_agreement(project, progress)
    if not found.documents:
        return "No document has independent answers by two coders, so their agreement is unknown."
    coders = len({person for pair in found.pairs for person in pair.people})
    basis = (
        f"On {found.documents:,} document{'s' * (found.documents > 1)} with answers by two or more of {coders:,} coders"
    )
    if not found.alpha:
        return f"{basis}, all answers were the same, so agreement cannot be told from chance."
    sets = "" if project.single_label else ", with the MASI distance between sets of labels (Passonneau, 2006)"
    return (
        f"{basis}, Krippendorff's alpha was {found.alpha.value:.2f} (95% interval {found.alpha.low:.2f} to "
        f"{found.alpha.high:.2f}; Krippendorff, 2018){sets}."
    )


def _model(project: Project, found: Assessment) -> Iterator[str]:
    folder, tree = project.models_folder / found.model.id, found.tree
    manifest, inputs = Manifest.load(folder), ModelInputs.load(folder)
    encoder = public_name(manifest.encoder)
    encoder += " (Reimers & Gurevych, 2019)" * encoder.startswith("sentence-transformers/")
    reads = {"quick": f"on the frozen encoder {encoder}", "deep": f"on the fine-tuned encoder {encoder}"}
    yield (
        f"The active model is {HEADS[manifest.head]} ({_HEAD_CITATIONS[manifest.head]}) "
        f"{reads.get(manifest.recipe, 'as its paper defines it')}, trained by the {manifest.recipe} recipe on "
        f"{manifest.examples:,} answers with the seed {manifest.seed}."
    )
    if elsewhere := found.elsewhere.examples:
        yield f"Of those answers, {elsewhere:,} were given in an earlier project."
    if inputs and inputs.words:
        evidence = sum(each.is_evidence for each in inputs.words)
        yield (
            f"It also learned from words and phrases that coders had marked: {evidence:,} as evidence for a label, and "
            f"{len(inputs.words) - evidence:,} as no evidence. Marks that were chosen after reading held-out documents "
            "make the held-out figures optimistic."
        )
    if project.documents.counts().machine_labelled and _is_newer_than_machine_labels(project, found.model):
        yield "The machine labels come from an earlier model."
    yield _held_out_figures(found, {label.id for label in tree if tree.is_leaf(label.id)}, project.single_label)


def _estimates(project: Project, line: FinishLine | None) -> Iterator[str]:
    yield describe_spot_check(current_spot_check(project), single_label=project.single_label)
    if line and line.unfinished:
        yield describe_finish_line(line, project.documents.counts(), single_label=project.single_label)
        yield (
            "Estimated counts add the model's calibrated scores to people's answers, after adjusting the scores to "
            "each group's own share of the label (Saerens et al., 2002). Intervals are at 95%."
        )
    yield _SENTIMENT_METHOD * project.sentiments.any()


def _is_newer_than_machine_labels(project: Project, model: ModelInfo) -> bool:
    return any(int(entry) < model.entry_id for entry in list(project.setting(MACHINE_RUNS) or {})[-1:])


def _held_out_figures(found: Assessment, leaves: set[int], single_label: bool) -> str:
    if not found.elsewhere.is_complete:
        return "It has no held-out figures, because the model that it started from has no record of its training texts."
    if not (figure := found.headline or found.overall.f1):
        return "Too few documents were held out to measure it."
    tally = tally_of(found.random_examples if found.headline else found.examples)
    chosen = "that were drawn at random or imported with labels" if found.headline else "that are no random sample"
    measure = "accuracy" if found.headline and single_label else "micro-F1"
    return (
        f"On {tally.documents:,} held-out documents {chosen}, its {measure} is {figure} and its macro-F1 is "
        f"{tally.metrics(leaves)['macro_f1']:.0%}. The brackets hold a 95% interval (Wilson, 1927)."
    )
